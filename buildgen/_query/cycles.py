"""Import cycles among files, and cycles among declared targets.

That Python first runs a parent `__init__.py` is no edge here.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from buildgen._bazel.label import package_of
from buildgen._findings import Place
from buildgen._graph.cuts import Line, cut_cycle
from buildgen._graph.routes import Routes
from buildgen._graph.search import components
from buildgen._plan.scope import Scope
from buildgen._python.source import DEFERRED, TYPE_ONLY, Import, traits
from buildgen._query.declared import declared_at, declared_edges
from buildgen._resolve.index import Index


class Break(NamedTuple):
    path: str
    line: int
    imports: list[str]
    traits: list[str]


class ImportCycle(NamedTuple):
    files: list[str]
    targets: list[str]
    breaks: list[Break]
    exact: bool
    """True if no fewer lines would do."""


class Step(NamedTuple):
    target: str
    dep: str
    declared_at: Place | None


class TargetCycle(NamedTuple):
    targets: list[str]
    chain: list[Step]
    """The shortest way from the first of them back to itself."""


class Cycles(NamedTuple):
    rings: list[ImportCycle]
    """The name that JSON version 1 has for them."""
    target_cycles: list[TargetCycle]


def find_cycles(index: Index, paths: Sequence[str]) -> Cycles:
    """Those with a member within `paths`, largest first."""
    scope = Scope(paths or [""])
    of_files = sorted(_import_cycles(index, scope), key=lambda c: (-len(c.files), c.files))
    cycles = sorted(_target_cycles(index, scope), key=lambda c: (-len(c.targets), c.targets))
    return Cycles(of_files, cycles)


def _import_cycles(index: Index, scope: Scope) -> Iterator[ImportCycle]:
    starts = [p for p in index.sources if scope.covers(p) and not index.policies.is_excluded(p)]
    wanted = set(starts)
    for files in components(starts, lambda path: (file for _, file in _imports(index, path))):
        if len(files) > 1 and not wanted.isdisjoint(files):
            yield _import_cycle(index, sorted(files))


def _imports(index: Index, path: str) -> Iterator[tuple[Import, str]]:
    for item, resolution in index.resolver.imports_of(path):
        for file in resolution.files:
            if file != path and file in index.sources:
                yield item, file


def _import_cycle(index: Index, files: list[str]) -> ImportCycle:
    members = set(files)
    imported: dict[Place, set[str]] = {}
    kinds: dict[Place, int] = {}
    for path in files:
        for item, file in _imports(index, path):
            if file in members:
                place = Place(path, item.line)
                imported.setdefault(place, set()).add(file)
                kinds[place] = kinds.get(place, item.kind) & item.kind
    lines = [
        Line(*place, tuple(sorted(imported[place])), bool(kinds[place] & (DEFERRED | TYPE_ONLY)))
        for place in sorted(imported)
    ]
    cut = cut_cycle(files, lines)
    breaks = [
        Break(x.path, x.line, list(x.imported), traits(kinds[Place(x.path, x.line)]))
        for x in cut.lines
    ]
    targets = {label for path in files for label in index.targets.owners.get(path, ())}
    return ImportCycle(files, sorted(targets), breaks, cut.is_least)


def _target_cycles(index: Index, scope: Scope) -> Iterator[TargetCycle]:
    starts = [
        label for label, target in index.targets.by_label.items() if scope.covers_target(target)
    ]
    wanted = set(starts)
    for labels in components(starts, partial(declared_edges, index)):
        is_cycle = len(labels) > 1 or labels[0] in declared_edges(index, labels[0])
        is_wanted = any(x in wanted or scope.covers(package_of(x)) for x in labels)
        if is_cycle and is_wanted:
            yield TargetCycle(sorted(labels), _shortest_cycle(index, set(labels)))


def _shortest_cycle(index: Index, members: set[str]) -> list[Step]:
    first, back = min(members), ""  # the way back to the first ends at a node of its own

    def edges(label: str) -> list[str]:
        return [
            back if dep == first else dep for dep in declared_edges(index, label) if dep in members
        ]

    path = [label or first for label in Routes([*members, back], edges).shortest(first, back)]
    return [Step(user, dep, declared_at(index, user, dep)) for user, dep in pairwise(path)]
