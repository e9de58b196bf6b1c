"""What the sources of a target import, and the targets that could serve each import."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal

from buildgen._bazel.label import absolute
from buildgen._findings import Place
from buildgen._python.source import OPTIONAL
from buildgen._record import Record
from buildgen._resolve.imports import Resolution
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, join, parent

if TYPE_CHECKING:
    from buildgen._resolve.index import Index

Origin = Literal["import", "comment", "conftest", "parent"]

_WORDS: dict[Origin, str] = {
    "import": "imports {}",
    "comment": "asks for {} in a comment",
    "conftest": "is a test below {}",
    "parent": "runs after {}",
}


class ResolvedImport(Record, frozen=True):
    """An import, or what counts as one, with the targets that own its module."""

    path: str
    line: int
    kind: int
    resolution: Resolution
    owners: tuple[str, ...]
    """Canonical labels, any of which will do."""
    origin: Origin = "import"

    @property
    def place(self) -> Place:
        return Place(self.path, self.line)

    @property
    def is_implied(self) -> bool:
        """Python or pytest runs the file although no line names it."""
        return self.origin in ("conftest", "parent")

    def describe(self) -> str:
        return f"{self.path}:{self.line} {_WORDS[self.origin].format(self.resolution.module)}"


class TargetImports:
    """Lists the imports of a file or a target."""

    def __init__(self, index: "Index") -> None:
        self._index = index
        self._has_conftests = any(path.endswith("conftest.py") for path in index.targets.owners)
        self._owners = cache(self._owners_of)

    def of_file(self, path: str) -> list[ResolvedImport]:
        return [
            ResolvedImport(path, item.line, item.kind, resolution, self._owners(resolution))
            for item, resolution in self._index.resolver.imports_of(path)
        ]

    def of(self, target: Target) -> list[ResolvedImport]:
        index, found = self._index, []
        for path in target.sources:
            found += self.of_file(path)
            for text, line in index.sources[path].extra_deps:
                label = absolute(text, target.package)
                resolution, owners = Resolution(label, chosen=(label,)), (index.canonical(label),)
                found.append(ResolvedImport(path, line, 0, resolution, owners, "comment"))
        with_parents = target.is_managed or index.policies.at(target.package).parent_inits
        with_conftests = target.role == "test" and self._has_conftests
        if with_parents or with_conftests:
            for path in {parent(path): path for path in target.sources}.values():
                if with_parents:
                    found += self._implied(path, index.parent_inits(path), "parent")
                if with_conftests:
                    found += self._implied(path, self._conftests(target, path), "conftest")
        return found

    def _owners_of(self, resolution: Resolution) -> tuple[str, ...]:
        index = self._index
        listing = [x for path in resolution.files for x in index.targets.owners.get(path, ())]
        labels = [*map(index.canonical, resolution.chosen), *listing, *resolution.labels]
        if resolution.files and not labels:  # a stray file hides no wheel
            return index.wheels.owners(resolution.module, parent(resolution.files[0]))
        return tuple(dict.fromkeys([*labels, *resolution.wheels]))

    def _conftests(self, target: Target, path: str) -> Iterator[str]:
        index = self._index
        reach = index.policies.at(target.package).conftests
        wishes = {index.sources[source].wants_conftest for source in target.sources} - {None}
        if False in wishes or (reach == "none" and not wishes):
            return
        folders = ancestors(parent(path)) if reach == "all" else [parent(path)]
        yield from (join(folder, "conftest.py") for folder in folders)

    def _implied(self, path: str, files: Iterator[str], origin: Origin) -> Iterator[ResolvedImport]:
        for file in files:
            if owners := self._index.targets.owners.get(file):
                yield ResolvedImport(path, 1, OPTIONAL, Resolution(file, (file,)), owners, origin)
