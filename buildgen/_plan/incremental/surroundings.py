"""Checks cycles and transitive uses from the changed edges, on the footprints of the last plan."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from buildgen._errors import WholePlanNeededError
from buildgen._graph.reach import Demand, met_demands, on_the_way
from buildgen._graph.search import by_tail, components, reachable
from buildgen._guess.labels import bears_name
from buildgen._plan.footprints import BY_NAME, Footprint, Labels

_NONE = Footprint()


class Surroundings:
    """A graph with every edge that the last plan or the new one has. Firm is what is in both."""

    def __init__(self, old: Mapping[str, Footprint]) -> None:
        self._old = old
        self._new: Mapping[str, Footprint] = {}
        self._new_users: Mapping[str, list[str]] = {}

    def renew(self, footprints: Mapping[str, Footprint]) -> dict[str, set[str]]:
        """Returns the nodes whose footprint is another, each with the heads of its changed edges."""
        self._new = new = {x: y for x, y in footprints.items() if y != self._old.get(x)}
        self._new_users = by_tail((head, node) for node in new for head in new[node].edges)
        return {node: new[node].heads_differing_from(self._old.get(node, _NONE)) for node in new}

    def users(self, node: str) -> Sequence[str]:
        old = self._old_users.get(node, [])
        return old + self._new_users[node] if node in self._new_users else old

    def above(self, nodes: Iterable[str]) -> set[str]:
        return set(reachable(nodes, self.users))

    def reaches_the_same(self, node: str, heads: set[str]) -> bool:
        """Whether firm deps lead to these anyway, so that an edge to them changes no closure."""
        return heads.issubset(reachable([node], self._firm))

    def require_untangled(self, nodes: Collection[str], left_alone: Collection[str] | None) -> None:
        """These were judged as if no cycle or transitive use bore on them, or theirs on others.

        With `left_alone`, only some targets are in scope, and it has all the others.
        """
        above = self.above(nodes)
        found = components(nodes, lambda node: above.intersection(self._edges(node)))
        if tangled := [x for each in found if len(each) > 1 for x in each if x in nodes]:
            raise WholePlanNeededError(f"{tangled[0]} may lie on a cycle")
        if self._may_keep_a_dep(nodes, above, left_alone or ()):
            raise WholePlanNeededError("an import may be reached through an unused dep")

    def _may_keep_a_dep(self, nodes: Iterable[str], above: set[str], idle: Collection[str]) -> bool:
        """Whether some import's way to its module leads through these and through an unused dep."""
        wanting = [(node, x) for node in above for x in self._versions(node) if x.wants or x.waives]
        if any(x.wants_all and node not in idle for node, x in wanting):
            return True
        wants = {(n, goals) for n, x in wanting for goals in x.wants + x.waives * (n in idle)}
        unused = [(node, x) for node, x in self._unused() if node not in idle] if wants else []
        if not unused:
            return False
        below = set(reachable(nodes, self._edges))
        owned = {x for x in wants if not below.isdisjoint(x[1])}
        demands = [*owned - met_demands(owned, self._firm), *_namesakes(wants, below)]
        return bool(demands and on_the_way(unused, demands, self._edges))

    def _unused(self) -> Iterator[tuple[str, str]]:
        for footprints in (self._old, self._new):
            yield from ((node, head) for node, x in footprints.items() for head in x.unused)

    def _versions(self, node: str) -> tuple[Footprint, ...]:
        old = self._old.get(node, _NONE)
        return (old, self._new[node]) if node in self._new else (old,)

    def _edges(self, node: str) -> Labels:
        old = self._old.get(node, _NONE).edges
        return old + self._new[node].edges if node in self._new else old

    def _firm(self, node: str) -> Iterable[str]:
        old = self._old.get(node, _NONE).firm
        return set(old).intersection(self._new[node].firm) if node in self._new else old

    @cached_property
    def _old_users(self) -> dict[str, list[str]]:
        return by_tail((head, node) for node, x in self._old.items() for head in x.edges)


def _namesakes(wants: Iterable[Demand], labels: Collection[str]) -> Iterator[Demand]:
    named = by_tail((goals[0], node) for node, goals in wants if goals[0].startswith(BY_NAME))
    for goal, nodes in named.items():
        if goals := tuple(x for x in labels if bears_name(x, goal.removeprefix(BY_NAME))):
            yield from ((node, goals) for node in nodes)
