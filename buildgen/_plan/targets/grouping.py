"""Decides which files share a library: an import cycle always, a package by policy."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from buildgen._graph.search import components
from buildgen._plan.access.forbid import forbids_import
from buildgen._plan.draft import Draft
from buildgen._plan.targets.roles import Roles
from buildgen._python.source import TYPE_ONLY
from buildgen._resolve.index import Index
from buildgen._workspace.paths import basename

_Imports = dict[str, list[str]]


def imported_files(index: Index, path: str) -> Iterator[str]:
    """What running a file runs in turn. Type-only imports give way, and so close no cycle."""
    for item, resolution in index.resolver.imports_of(path):
        if not item.kind & TYPE_ONLY and not resolution.chosen:
            yield from resolution.files


class Grouping:
    def __init__(
        self, draft: Draft, roles: Roles, files: list[str], ties: Iterable[tuple[str, ...]]
    ) -> None:
        """The files of each tie stay together, whatever they import."""
        self._draft = draft
        self._testonly = set(filter(roles.is_testonly, files))
        self._unit = {path: self._unit_of(path) for path in files}
        imports = {path: self._imports_of(path) for path in files}
        for tie in ties:
            for path, other in pairwise((*tie, tie[0])):
                imports[path].append(other)
        self.groups = sorted(map(sorted, self._grouped(imports)))

    def is_whole_package(self, number: int) -> bool:
        """Whether a group is what package mode asks for."""
        return number in self._whole

    @cached_property
    def _whole(self) -> set[int]:
        sizes = Counter(self._unit.values())
        return {
            number
            for number, group in enumerate(self.groups)
            if (unit := self._unit[group[0]]) != group[0]
            and sizes[unit] == len(group) == sum(self._unit[path] == unit for path in group)
        }

    def _unit_of(self, path: str) -> str:
        """What a file would like to share a library with: its package, or just itself."""
        home = self._draft.home_of(path)
        mode, is_new = self._draft.policy(home).generate.mode, home in self._draft.carried.opened
        if mode == "auto" and is_new and self._draft.neighbours.has_one_library_each(home):
            mode = "package"
        if mode != "package" or basename(path) == "conftest.py":
            return path
        return f"//{home}:{'tests' if path in self._testonly else 'code'}"

    def _imports_of(self, path: str) -> list[str]:
        draft = self._draft
        files = list(imported_files(draft.index, path))
        home = draft.home_of(path)
        policy = draft.policy(home)
        if draft.is_managed(home) or policy.parent_inits:
            files += draft.index.parent_inits(path)
        files = [file for file in files if file in self._unit]
        # One target for two files would hide an import that has to be reported.
        if self._testonly and path not in self._testonly:
            files = [file for file in files if file not in self._testonly]
        if policy.forbid:
            files = [file for file in files if not forbids_import(draft, path, file)]
        return files

    def _grouped(self, imports: _Imports) -> Iterator[list[str]]:
        """Packages that would form a cycle fall apart into import cycles and single files."""
        if all(path == unit for path, unit in self._unit.items()):
            yield from components(imports, imports.__getitem__)
            return
        members: dict[str, list[str]] = {}
        for path, unit in self._unit.items():
            members.setdefault(unit, []).append(path)

        def imported_units(unit: str) -> list[str]:
            return [self._unit[other] for path in members[unit] for other in imports[path]]

        for units in components(members, imported_units):
            files = [path for unit in units for path in members[unit]]
            if len(units) > 1 and any(unit not in imports for unit in units):
                self._draft.index.trail.read_everything()  # the targets do not show this cycle
            yield from _import_cycles(files, imports) if len(units) > 1 else [files]


def _import_cycles(files: list[str], imports: _Imports) -> list[list[str]]:
    inside = set(files)
    return components(files, lambda path: [other for other in imports[path] if other in inside])
