"""Keeps the unused deps through which some target reaches an import that it has no dep for."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import product

from buildgen._graph.reach import Demand, met_demands, on_the_way
from buildgen._graph.search import Edge, Edges, by_tail, reachable
from buildgen._guess.labels import bears_name, library_name
from buildgen._plan.verdict import Certainty, Reason, Verdict
from buildgen._resolve.index import Index
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import join, parent


def kept_for_transitive_use(
    index: Index,
    unused: Mapping[Edge, Verdict],
    in_question: set[Edge],
    unserved: list[Verdict],
    accepted: list[Verdict],
) -> dict[Edge, Verdict]:
    """The imports of `unserved` get no direct dep, and the deps of `accepted` will be there."""
    losers, targets = {user for user, _ in unused}, index.targets.by_label
    imports = [(verdict.target.label, item) for verdict in unserved for item in verdict.imports]
    if not (in_question and (imports := [*imports, *_unseen_imports(index, losers)])):
        return {}
    imports += _behind_refusals(index, [x for x in unserved if x.target.label in losers])
    before = _runtime_graph(index, accepted)

    def after(node: str) -> Iterable[str]:
        edges = before(node)
        return [x for x in edges if (node, x) not in unused] if node in losers else edges

    at_stake = set(reachable((label for _, label in in_question), before))
    unknown = sorted(x for x in at_stake if x not in targets or not targets[x].sources)

    @cache
    def namesakes(name: str) -> tuple[str, ...]:
        """An unresolved import is taken to come from any unknown target that bears its name."""
        return tuple(label for label in unknown if bears_name(label, name))

    demands: dict[Demand, ResolvedImport] = {}
    for user, item in imports:
        goals = item.owners or namesakes(library_name(item.resolution.module))
        if not at_stake.isdisjoint(goals):
            demands.setdefault((user, goals), item)
    cut_off = demands.keys() - met_demands(demands, after)
    at_run_time = [(x, y) for x in losers for y in before(x) if (x, y) in in_question]
    kept = {}
    for edge, demand in on_the_way(at_run_time, sorted(cut_off), before).items():
        item, (target, dep) = demands[demand], (unused[edge].target, unused[edge].dep)
        reason = Reason(f"{demand[0]} reaches {item.resolution.module} through it", item.place)
        is_proven = item.owners and item.path in index.targets.owners
        certainty: Certainty = "proven" if is_proven else "guessed"
        kept[edge] = Verdict(target, dep, "keep", reason, (), certainty)
    return kept


def _runtime_graph(index: Index, accepted: list[Verdict]) -> Edges:
    """Every edge that may bring a module along."""
    added = by_tail(x.edge for x in accepted if x.action == "add" and x.dep.attr != "pyi_deps")

    @cache
    def edges(label: str) -> list[str]:
        if label not in index.targets.by_label:
            return index.graph.other_edges(label)
        return index.graph.runtime_deps(label) + added.get(label, [])

    return edges


def looks_behind(refusal: Verdict) -> bool:
    """Whether its target may have taken the deps of the module that it cannot have."""
    return refusal.reason.code in ("not-visible", "cycle", "lazy-cycle")


def _behind_refusals(index: Index, refused: list[Verdict]) -> Iterator[tuple[str, ResolvedImport]]:
    """A target that cannot have a file's owner may have taken that file's own deps instead."""
    imported = index.resolver.files_imported_by
    # An addition among them is one that would close a cycle.
    for verdict in (x for x in refused if x.action == "add" or looks_behind(x)):
        files = [
            file for item in verdict.imports if not item.kind for file in item.resolution.files
        ]
        for path in filter(index.sources.__contains__, reachable(files, imported)):
            yield from product([verdict.target.label], index.matches.imports.of_file(path))


def unseen_imports_of(index: Index, target: Target) -> list[ResolvedImport]:
    """Those of the unowned files in its package that it may own, for all that can be read."""
    package = index.packages.python[target.package]
    if target.is_complete or not package.has_unknown_sources:
        return []
    paths = (join(package.name, name) for name in index.tree.package_files(package.name))
    unowned = (x for x in paths if x in index.sources and x not in index.targets.owners)
    return [item for path in unowned for item in index.matches.imports.of_file(path)]


def _unseen_imports(index: Index, losers: set[str]) -> Iterator[tuple[str, ResolvedImport]]:
    """The imports of files whose owner cannot be read, with each target that may be that owner."""
    for path in sorted(index.sources.keys() - index.targets.owners.keys()):
        name = index.tree.package_of[parent(path)]
        package = None if name is None else index.packages.python.get(name)
        if package and (package.problem or package.has_unknown_sources):
            labels = (f"//{name}:{rule.name}" for rule in package.rules)
            targets = filter(None, map(index.targets.by_label.get, labels))
            unsure = [target.label for target in targets if not target.is_complete]
            users = sorted(losers) if package.problem else unsure
            yield from product(users, index.matches.imports.of_file(path))
