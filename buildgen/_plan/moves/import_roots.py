"""Keeps the `imports` attribute of a moved rule on the folder that its importers count from."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property

from buildgen._bazel.edits import Replacement
from buildgen._bazel.outline import Statement
from buildgen._plan.moves.labels import replacing
from buildgen._resolve.index import Index
from buildgen._workspace.paths import imports_entry, is_within, relative


class ImportRoots:
    """A root has either moved with the package, or stayed where it was."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def respelled(
        self, rule: Statement, old: str, new: str, files: Sequence[str], *, is_sure: bool
    ) -> Iterator[Replacement]:
        """Unless it `is_sure` that an entry was written for `old`, an import has to show that."""
        for token in rule.argument("imports"):
            if not token.string:
                continue
            stayed, moved = (_root(package, token.string) for package in (old, new))
            if stayed.startswith("..") or self._is_in_use(moved, files):
                continue
            is_above = stayed != old and is_within(new, stayed)
            if moved.startswith("..") or self._is_in_use(stayed, files) or (is_sure and is_above):
                entry = imports_entry(new, stayed if is_within(new, stayed) else "")
                if entry != token.string:
                    yield replacing(token, entry)

    def _is_in_use(self, root: str, files: Sequence[str]) -> bool:
        stems = (
            relative(path, root).removesuffix(".py") for path in files if is_within(path, root)
        )
        return any(x.removesuffix("/__init__").replace("/", ".") in self._imported for x in stems)

    @cached_property
    def _imported(self) -> set[str]:
        imports = (x for source in self._index.sources.values() for x in source.imports)
        return {y for x in imports if not x.level for y in (x.module, f"{x.module}.{x.name}")}


def _root(package: str, entry: str) -> str:
    root = posixpath.normpath(posixpath.join(package, entry))
    return "" if root == "." else root
