"""Matches clues with the entries of `[[frameworks]]`."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from buildgen._policy.schema import Framework, as_list
from buildgen._python.clues import Clue, Kind


class Sign(NamedTuple):
    """A name of an entry that a clue may match."""

    entry: Framework
    kind: Kind
    pattern: str

    @property
    def frameworks(self) -> list[str]:
        return as_list(self.entry.name)

    @property
    def scanned(self) -> list[str]:
        """The modules that it loads from an app, as paths from the app's folder."""
        inner = (x[3:] for x in self.entry.loads if x.startswith("{}."))
        return [x.removesuffix(".*").replace(".", "/") for x in inner]

    @property
    def words(self) -> list[str]:
        """A source can match only if it holds one of these."""
        wanted = [x for x in self.entry.values if not x.startswith("!")]
        if wanted and all("=" not in x and len(_literal(x)) > 3 for x in wanted):
            return list(map(_literal, wanted))
        return [_literal(self.pattern.rpartition(".")[2])]

    def values_of(self, clue: Clue) -> list[str] | None:
        """What `{}` stands for; None if the values of the clue do not fit."""
        vetoes = [x[1:] for x in self.entry.values if x.startswith("!")]
        wanted = [x for x in self.entry.values if not x.startswith("!")]
        if any(fits(value, x) for value in clue.values for x in vetoes):
            return None
        if not wanted:
            return [value.rpartition("=")[2] for value in clue.values]
        found = [value for value in clue.values if any(fits(value, x) for x in wanted)]
        return [value.rpartition("=")[2] for value in found] or None


class Signs:
    """Some signs, and the words by which to search a source for them."""

    def __init__(self, signs: Iterable[Sign]) -> None:
        self.all = list(signs)
        words = {word for x in self.all if x.kind != "options" for word in x.words}
        self.words = tuple(sorted(words))
        self._named = cache(self._with_name)

    def matching(self, clue: Clue) -> Iterator[tuple[Sign, list[str]]]:
        for sign in self._named(clue.kind, clue.name):
            if (values := sign.values_of(clue)) is not None:
                yield sign, values

    def _with_name(self, kind: Kind, name: str) -> list[Sign]:
        return [x for x in self.all if x.kind == kind and fits(name, x.pattern)]


def signs_of(entries: Iterable[Framework]) -> Iterator[Sign]:
    kinds: tuple[Kind, ...] = ("settings", "uses", "fixtures", "options")
    for entry in entries:
        signs = [Sign(entry, kind, name) for kind in kinds for name in getattr(entry, kind)]
        yield from signs or [Sign(entry, "strings", "*")] * bool(entry.values)


def fits(text: str, pattern: str) -> bool:
    """Looks for the plain part first, which spares compiling most patterns."""
    return _literal(pattern) in text and fnmatchcase(text, pattern)


@cache
def _literal(pattern: str) -> str:
    return max(re.split(r"\[.*\]|[*?]", pattern), key=len)
