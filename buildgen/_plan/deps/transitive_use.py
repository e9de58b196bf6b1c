"""Holds on to unused deps through which some other target reaches what it imports."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache

from buildgen._graph.reach import met_demands, on_the_way
from buildgen._graph.search import Edge, Edges, reachable
from buildgen._guess.labels import bears_name, library_name
from buildgen._resolve.index import Index
from buildgen._resolve.needs import Need, Needs
from buildgen._workspace.paths import parent


def unseen_needs(index: Index, losers: Collection[str]) -> dict[str, list[Need]]:
    """The imports of files whose owner cannot be read, by each target that they may go through."""
    found: dict[str, list[Need]] = {}
    needs = Needs(index)
    for path in index.sources.keys() - index.targets.owners.keys() if losers else ():
        name = index.tree.package_of[parent(path)]
        package = None if name is None else index.packages.python.get(name)
        if package and (package.problem or package.has_unknown_sources):
            labels = (f"//{name}:{rule.name}" for rule in package.rules)
            targets = filter(None, map(index.targets.by_label.get, labels))
            for user in (
                losers if package.problem else [t.label for t in targets if not t.is_complete]
            ):
                found.setdefault(user, []).extend(needs.of_unowned(path))
    return found


def relied_on(
    unserved: Mapping[str, list[Need]],
    removals: Collection[Edge],
    before: Edges,
    is_unknown: Callable[[str], bool],
) -> set[Edge]:
    """The removals that lie on a way from a target to an import for which it has no direct dep."""
    if not (removals and unserved):
        return set()
    losers = {user for user, _ in removals}

    def after(node: str) -> Iterable[str]:
        edges = before(node)
        return [x for x in edges if (node, x) not in removals] if node in losers else edges

    at_stake = set(reachable((label for _, label in removals), before))
    unknown = sorted(filter(is_unknown, at_stake))

    @cache
    def namesakes(name: str) -> tuple[str, ...]:
        """An unresolved import is taken to come from any unknown target that bears its name."""
        return tuple(label for label in unknown if bears_name(label, name))

    demands = {
        (user, need.providers or namesakes(library_name(need.resolution.module)))
        for user, needs in unserved.items()
        for need in needs
    }
    demands = {demand for demand in demands if not at_stake.isdisjoint(demand[1])}
    cut_off = met_demands(demands - met_demands(demands, after), before)
    return on_the_way(removals, cut_off, before)
