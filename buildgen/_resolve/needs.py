"""What the sources of a target need, and the targets that could serve each need."""

from collections.abc import Iterator
from functools import cache
from typing import Literal

from buildgen._bazel.label import absolute
from buildgen._python.source import OPTIONAL, TYPE_ONLY
from buildgen._record import Record
from buildgen._resolve.imports import Resolution
from buildgen._resolve.index import Index
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, join, parent

Reason = Literal["import", "comment", "conftest", "parent"]

_NOT_PLAIN = OPTIONAL | TYPE_ONLY


class Need(Record, frozen=True):
    path: str
    line: int
    kind: int
    resolution: Resolution
    providers: tuple[str, ...]
    """Canonical labels, any of which will do."""
    reason: Reason = "import"

    @property
    def is_implied(self) -> bool:
        return self.reason in ("conftest", "parent")

    def describe(self) -> str:
        subject = self.resolution.module
        action = {
            "import": f"imports {subject}",
            "comment": f"asks for {subject} in a comment",
            "conftest": f"is a test below {subject}",
            "parent": f"runs after {subject}",
        }
        return f"{self.path}:{self.line} {action[self.reason]}"


def parent_inits(index: Index, path: str) -> Iterator[str]:
    """The `__init__.py` files with code that Python runs before this file."""
    return (init for init in index.inits_above(parent(path)) if init != path)


class Needs:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._has_conftests = any(path.endswith("conftest.py") for path in index.targets.owners)
        self._providers = cache(self._providers_of)

    def of(self, target: Target, *, with_parents: bool) -> list[Need]:
        index, providers = self._index, self._providers
        needs = []
        for path in target.sources:
            needs += [
                Need(path, item.line, item.kind, resolution, providers(resolution))
                for item, resolution in index.resolver.imports_of(path)
            ]
            for text, line in index.sources[path].extra_deps:
                label = absolute(text, target.package)
                resolution = Resolution(label, chosen=(label,))
                needs.append(Need(path, line, 0, resolution, (index.canonical(label),), "comment"))
        return needs + self._implied(target, with_parents=with_parents)

    def plain_providers(
        self, target: Target, *, with_parents: bool
    ) -> list[tuple[str, ...]] | None:
        """The providers of each need, if all are unguarded run-time imports."""
        found: list[tuple[str, ...]] = []
        for path in target.sources:
            source = self._index.sources[path]
            if source.extra_deps or [x for x in source.imports if x.kind & _NOT_PLAIN]:
                return None
            found += [self._providers(r) for _, r in self._index.resolver.imports_of(path)]
        return None if self._implied(target, with_parents=with_parents) else found

    def _implied(self, target: Target, *, with_parents: bool) -> list[Need]:
        needs: list[Need] = []
        with_conftests = target.role == "test" and self._has_conftests
        if not (with_parents or with_conftests):
            return needs
        for path in {parent(path): path for path in target.sources}.values():
            if with_parents:
                needs += self._on_files(path, parent_inits(self._index, path), "parent")
            if with_conftests:
                needs += self._on_files(path, self._conftests(target, path), "conftest")
        return needs

    def of_unowned(self, path: str) -> list[Need]:
        return [
            Need(path, item.line, item.kind, resolution, self._providers(resolution))
            for item, resolution in self._index.resolver.imports_of(path)
        ]

    def _providers_of(self, resolution: Resolution) -> tuple[str, ...]:
        index = self._index
        owners = [
            label for path in resolution.files for label in index.targets.owners.get(path, ())
        ]
        labels = [*map(index.canonical, resolution.chosen), *owners, *resolution.labels]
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

    def _on_files(self, path: str, files: Iterator[str], reason: Reason) -> Iterator[Need]:
        for file in files:
            if owners := self._index.targets.owners.get(file):
                yield Need(path, 1, OPTIONAL, Resolution(file, (file,)), tuple(owners), reason)
