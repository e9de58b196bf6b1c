"""What a rule's `args` and `env`, or a configuration file, say that a framework may act on."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from buildgen._python.clues import Clue
from buildgen._regex import regex
from buildgen._resolve.targets import Target
from buildgen._wheel_name import normalize

_SETTING = regex(r"""[ \t"']*(\w+)[ \t]*[=:][ \t"']*([\w.:]+)""")


def line_of(target: Target, attr: str) -> int:
    held = target.rule.attrs.get(attr)
    return held.line if held else target.rule.line


def rule_clues(target: Target) -> list[Clue]:
    found: list[Clue] = []
    if args := target.rule.values("args"):
        # Bazel splits each argument as a shell would.
        words, line = _words(" ".join(args)), line_of(target, "args")
        found += [*_options(words, line), *(Clue("strings", "", line, (x,)) for x in words)]
    if env := target.rule.values("env"):  # the values of a dict are its keys and values in turn
        found += [Clue("settings", x, line_of(target, "env"), (y,)) for x, y in pairwise(env)]
    return found


def config_clues(options: Mapping[str, list[str]]) -> Iterator[Clue]:
    """For pytest's configuration, where a key counts as an option. Their lines are left at 1."""
    yield from _options(_words(" ".join(options.get("addopts", ()))), 1)
    for key, values in options.items():
        if key == "filterwarnings":  # ACTION:MESSAGE:CATEGORY, and pytest imports the category
            values = [x for value in values for x in value.split(":")[2:3] if "." in x]
        elif key == "required_plugins":
            values = [normalize(re.split(r"[^\w.-]", value)[0]) for value in values]
        yield Clue("options", key, 1, tuple(values))


def file_clues(text: str) -> Iterator[Clue]:
    """INI and TOML are alike enough for this. Sections are not read, so no clue is sure."""
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.lstrip().startswith(("#", ";")):
            found = [*_options(_words(line), number)]
            if setting := _SETTING.match(line):
                found.append(Clue("settings", setting[1], number, (setting[2],)))
            yield from (Clue(x.kind, x.name, number, x.values, is_sure=False) for x in found)


def _words(text: str) -> list[str]:
    return re.findall(r"""[^\s"',\[\]=]+""", text)


def _options(words: Sequence[str], line: int) -> Iterator[Clue]:
    for word, following in pairwise([*words, ""]):
        if word.startswith("--") or (word.startswith("-") and len(word) == 2):
            yield Clue("options", word, line, (following,))
        elif word.startswith("-"):
            yield Clue("options", word[:2], line, (word[2:],))
