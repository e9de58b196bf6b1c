"""Checks the values of directives, as no schema stands between them and the policy."""

import keyword
import re

from buildgen._policy.patterns import has_few_wildcards
from buildgen._regex import regex

_MOST_ALTERNATIVES = 100

_PATH = r"""[^\s:\\"'{}$*\0-\x1f\x7f]"""
LABEL = regex(rf"@@?[\w.~+-]+|((@@?[\w.~+-]*)?//{_PATH}*)(:{_PATH}+)?|:?(?![@/]){_PATH}+")
LABEL_CONVENTION = regex(r"[\w.+/:-]*(\{name\}[\w.+/:-]*)+", re.ASCII)
MODULE = regex(r"\.*\w+(\.\w+)*")
_BRACES = regex(r"\{([^{}]*)\}")


class UnsupportedError(Exception):
    """A directive that bears on Python and cannot be followed. Its text, if any, says why."""


def globs(pattern: str) -> list[str]:
    """Gitignore patterns for one of Gazelle's, which may hold alternatives as in `{a,b}`."""
    done, pending = [], [pattern]
    while pending:
        text = pending.pop()
        if braces := _BRACES.search(text):
            before, after = text[: braces.start()], text[braces.end() :]
            pending += [before + choice + after for choice in braces[1].split(",")]
        else:
            done.append(text)
        if len(done) + len(pending) > _MOST_ALTERNATIVES:
            raise UnsupportedError
    if not all(map(_is_glob, done)):
        raise UnsupportedError
    return done


def _is_glob(pattern: str) -> bool:
    """Whether it is sure to compile, and to match quickly."""
    ranges = (x for chars in re.findall(r"\[(.*?)\]", pattern) for x in re.findall(".-.", chars))
    outside_classes = re.sub(r"\[[!^]?(\w(-\w)?|\.)+\]", "", pattern)
    return (
        has_few_wildcards(pattern)
        and pattern.isprintable()
        and not re.search(r"[\\\[\]{}]", outside_classes)
        and all(low <= high for low, _, high in map(tuple, ranges))
    )


def identifier(name: str) -> str:
    if not (name.isascii() and name.isidentifier()) or keyword.iskeyword(name) or name == "load":
        raise UnsupportedError
    return name


def one_of(text: str, *choices: str) -> str:
    if text not in choices:
        raise UnsupportedError(f"it should be one of {', '.join(choices)}")
    return text


def valid(form: re.Pattern[str], text: str) -> str:
    if not form.fullmatch(text):
        raise UnsupportedError
    return text
