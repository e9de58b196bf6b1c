"""Matches the imports of each target with the deps that it declares."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgen._bazel.label import absolute, name_of, path_of
from buildgen._graph.search import by_tail
from buildgen._guess.labels import bears_name, library_name
from buildgen._memo import recent
from buildgen._python.source import OPTIONAL, TYPE_ONLY
from buildgen._record import Record
from buildgen._resolve.dep_graph import Dep
from buildgen._resolve.target_imports import ResolvedImport, TargetImports
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import join, parent, relative

if TYPE_CHECKING:
    from buildgen._resolve.index import Index


class TargetDeps(Record, frozen=True):
    """The deps and the imports of one target, and which serves which."""

    target: Target
    deps: list[Dep]
    imports: list[ResolvedImport]
    served: dict[str, list[ResolvedImport]]
    """By the label of each dep that serves any."""
    served_by_guess: list[ResolvedImport]
    unmet: list[ResolvedImport]


class Matches:
    """The `TargetDeps` of each target, worked out when first asked for."""

    def __init__(self, index: "Index") -> None:
        self._index = index
        self.imports = TargetImports(index)
        self.of = recent(self._match)
        self.needs = cache(self._needs)
        """The deps that a target has at run time, or that its top-level imports will bring."""

    def all(self) -> list[TargetDeps]:
        return list(map(self.of, self._index.targets.by_label))

    def _needs(self, label: str) -> list[str]:
        if (target := self._index.targets.by_label.get(label)) is None:
            return []
        takes_guarded = self._index.policies.at(target.package).guarded_imports is True
        kinds = (0, OPTIONAL) if takes_guarded else (0,)
        unmet = (x for x in self.of(label).unmet if x.kind in kinds and x.origin == "import")
        plain = (x.owners[0] for x in unmet if len(x.owners) == 1 and not target.borrows(x.path))
        return [*self._index.graph.runtime_deps(label), *plain]

    @cached_property
    def lacking(self) -> Mapping[str, Sequence[str]]:
        """For each label, the targets that import a module of it and have no dep for that."""
        unmet = ((match.target.label, item) for match in self.all() for item in match.unmet)
        return by_tail((owner, user) for user, item in unmet for owner in item.owners)

    @cached_property
    def feature_switches(self) -> Mapping[str, tuple[str, int]]:
        """For each owner of a module with no code, where an import of that module may fail."""
        if self._index.part:
            return self._index.part.summary.feature_switches
        sources = self._index.sources
        return {
            owner: item.place
            for match in self.all()
            for item in match.imports
            if item.kind & OPTIONAL
            if any(not (x in sources and sources[x].has_code) for x in item.resolution.files)
            for owner in item.owners
        }

    def _match(self, label: str) -> TargetDeps:
        target = self._index.targets.by_label[label]
        deps, imports = self._index.graph.deps(label), self.imports.of(target)
        match = TargetDeps(target, deps, imports, {}, [], [])
        (at_run_time, for_types), served = self._offered(match), match.served
        for item in imports:
            offered, is_met = for_types if item.kind & TYPE_ONLY else at_run_time, False
            for owner in item.owners:
                if owner in offered:
                    served.setdefault(offered[owner], []).append(item)
                    is_met = True
            if not (is_met or (label in item.owners and not _is_in_another_test(target, item))):
                self._match_without_owner(match, item, offered)
        return match

    def _offered(self, match: TargetDeps) -> tuple[dict[str, str], dict[str, str]]:
        """What its deps give a target at run time and for types, each with the dep that does."""
        target, umbrellas = match.target, self._index.umbrellas
        runtime = {dep.label: dep.label for dep in match.deps if dep.attr != "pyi_deps"}
        for_types = runtime
        if "pyi_deps" in target.rule.attrs:
            for_types = {dep.label: dep.label for dep in match.deps}
        for dep in match.deps:
            if umbrellas.is_umbrella(dep.label) and dep.attr:
                for member in umbrellas.members(dep.label, target.package):
                    for_types.setdefault(member, dep.label)
                    if dep.attr != "pyi_deps":
                        runtime.setdefault(member, dep.label)
        return runtime, for_types

    def _match_without_owner(
        self, match: TargetDeps, item: ResolvedImport, offered: dict[str, str]
    ) -> None:
        target, listing = match.target, self._index.targets.owners.get(item.path, ())
        labels = listing if item.resolution.files or item.resolution.labels else offered
        for label in labels:
            if label in offered and self.stands_in(label, target, item):
                match.served.setdefault(offered[label], []).append(item)
                if label not in listing:
                    match.served_by_guess.append(item)
                return
        if not _holds_as_data(target, item):
            match.unmet.append(item)

    def stands_in(self, label: str, user: Target, item: ResolvedImport) -> bool:
        """Whether a dep serves an import although it does not own the module."""
        index, found = self._index, item.resolution
        if item.origin == "import" and label in index.targets.owners[item.path]:
            # It lists the importing file too, and so answers for that file's imports.
            return not user.is_managed
        if found.files or found.labels or found.chosen:
            return False
        # Else it may be a copy, wrapper or marker of an outside library, and named after it.
        name = library_name(found.module)
        if not bears_name(label, name) or index.wheels.parse(label) or index.wheels.lacking(label):
            return False
        roots = index.roots.above(parent(item.path))
        if any(join(root, name) in index.tree.python_folders for root in roots):
            return False
        target = index.targets.by_label.get(label)
        if target and target.is_umbrella and "data" not in target.rule.attrs:
            return self._is_marker_or_wrapper(label, name, item)
        return name_of(label).lower() == name or not index.packages.rule(label)

    def _is_marker_or_wrapper(self, label: str, name: str, item: ResolvedImport) -> bool:
        """An empty target says that a library is installed, which no one means of a hub's wheel."""
        if self._index.graph.deps(label):
            return name_of(label).lower() == name
        return not item.resolution.wheels


def _is_in_another_test(target: Target, item: ResolvedImport) -> bool:
    apart = target.rule.expansion.separate_sources if target.rule.expansion else ()
    files = item.resolution.files
    if not (apart and files) or item.path in files:
        return False
    return all(relative(path, target.package) in apart for path in (item.path, *files))


def _holds_as_data(target: Target, item: ResolvedImport) -> bool:
    """What starts from the workspace root needs no more than to be among the runfiles."""
    found = item.resolution
    if (target.is_strict or found.root) if found.files else not found.labels:
        return False
    held = (absolute(text, target.package) for text in target.rule.values("data"))
    stems = {label.removesuffix(".so") for label in held}
    # Once some library holds an extension too, that library is its owner, and not its own rule.
    is_own_file = not found.files and found.module.replace(".", "/") in map(path_of, stems)
    return is_own_file or not stems.isdisjoint(item.owners)
