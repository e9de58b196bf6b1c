"""The patterns that policies use: gitignore syntax for paths, and wildcards for modules."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from buildgen._policy.schema import as_list
from buildgen._regex import regex

MOST_WILDCARDS = 4
"""With more in one name, matching can take time without end."""
_MOST_PARTS = 100
_NAME = r"\*?+[\w.-]++(?:\*[\w.-]++)*\*?+"
_PLAIN_PATH = regex(rf"/?{_NAME}(?:(?:/\*\*)?/{_NAME})*/?")
_PLACEHOLDER = regex(r"\{([\w.]+)\}")


def has_few_wildcards(pattern: str) -> bool:
    return len(re.findall(r"\*+", pattern.removeprefix("**/"))) <= MOST_WILDCARDS


class PathPatterns:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        # A path can match only if it holds some of a pattern's plain text. Most paths hold none.
        self._hints = re.compile("|".join(map(_hint, lines)))

    @cached_property
    def match(self) -> Callable[[str], object]:
        """Making it raises ValueError or re.error for a malformed pattern."""
        if plain := plain_paths(self._lines):
            return plain.match
        from pathspec import GitIgnoreSpec

        # Left to choose, it takes RE2, which refuses file names that are not UTF-8.
        return GitIgnoreSpec.from_lines(self._lines, backend="simple").match_file

    def __contains__(self, path: str) -> bool:
        return self._hints.search(path) is not None and bool(self.match(path))


def plain_paths(lines: Sequence[str]) -> re.Pattern[str] | None:
    """One expression for patterns of the usual form, which spares the slow import of pathspec."""
    if not (lines and all(map(_PLAIN_PATH.fullmatch, lines))):
        return None
    choices = []
    for line in lines:
        names = re.escape(line.strip("/")).replace(r"/\*\*/", "(?:/.+)?/").replace(r"\*", "[^/]*")
        start = "" if "/" in line.removesuffix("/") else "(?:.+/)?"
        choices.append(start + names + ("/" if line.endswith("/") else "(?:/|$)"))
    # As in pathspec, a `/` or `./` at the start of a path does not count.
    return re.compile(rf"(?>\.?/|)(?:{'|'.join(choices)})")


def _hint(pattern: str) -> str:
    pieces = re.split(r"\[.*\]|[*?/\\!\s]", pattern)
    if pattern.startswith("/") and pieces[1]:
        return f"^{re.escape(pieces[1])}"
    return re.escape(max(pieces, key=len))


def path_matches(lines: Sequence[str], path: str) -> bool:
    return bool(lines) and path in _compiled(tuple(lines))


_compiled = cache(PathPatterns)


def escaped(path: str) -> str:
    return re.sub(r"([\\*?\[\]!#])", r"\\\1", path)


def rebased(pattern: str, folder: str) -> str:
    """A pattern written in `folder`, as it would be written at the root."""
    if not folder:
        return pattern
    sign, body = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    depth = "" if "/" in body.rstrip("/") else "**/"
    return f"{sign}/{escaped(folder)}/{depth}{body.removeprefix('/')}"


def filled(template: str, values: Mapping[str, str]) -> str:
    """Unlike `str.format`, this reaches no attribute of a value."""
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), template)


def dotted_prefixes(module: str) -> list[str]:
    """The module and the packages above it, longest first."""
    found = []
    module = ".".join(module.split(".", _MOST_PARTS)[:_MOST_PARTS])
    while module:
        found.append(module)
        module = module.rpartition(".")[0]
    return found


class Match(NamedTuple):
    """A pattern of policy that matches a module, and the labels that it gives for that one."""

    pattern: str
    labels: tuple[str, ...]


class ModulePatterns:
    """`*` stands for text within one part of a name and `**` for any; the longest pattern wins."""

    def __init__(self, table: Mapping[str, str | list[str]]) -> None:
        self._table = table
        wild = sorted((key for key in table if "*" in key), key=lambda key: (-len(key), key))
        self._wild = [(key, key.partition("*")[0]) for key in wild]
        self._beginnings = tuple(key.partition("*")[0] for key in table)
        self.match = cache(self._match)

    def may_cover(self, module: str) -> bool:
        """False if no pattern matches the module or a package above it. Quicker than `match`."""
        return module.startswith(self._beginnings)

    def _match(self, module: str) -> Match | None:
        if not self.may_cover(module):
            return None
        if module in self._table:
            return Match(module, tuple(as_list(self._table[module])))
        for key, beginning in self._wild:
            if module.startswith(beginning) and (found := _as_regex(key).fullmatch(module)):
                return Match(key, _with_captures(as_list(self._table[key]), found.groups()))
        return None


@cache
def _as_regex(pattern: str) -> re.Pattern[str]:
    wildcards = {"*": "([^.]*)", "**": "(.*)"}
    parts = re.split(r"(\*+)", pattern)
    return re.compile("".join(wildcards.get(part) or re.escape(part) for part in parts))


def _with_captures(labels: list[str], captures: Iterable[str]) -> tuple[str, ...]:
    values = {str(n): text.replace(".", "/") for n, text in enumerate(captures, start=1)}
    return tuple(filled(label, values) for label in labels)
