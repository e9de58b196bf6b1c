"""Checks cycles and transitive uses from the changed edges, on the footprints of the last plan."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import reduce
from operator import or_

from buildgen._errors import WholePlanNeeded
from buildgen._graph.reach import reached_by
from buildgen._graph.search import by_tail, components, reachable
from buildgen._guess.labels import bears_name
from buildgen._plan.footprints import BY_NAME, Footprint, Labels
from buildgen._plan.incremental.graph import Graph

_MOST_WANTING = 4000  # every node gets a bit for each


class EdgeChecks:
    """The graphs of the last plan and of a new one, which has judged some targets alone."""

    def __init__(self, old: Graph) -> None:
        self._old = old
        self._judged: Mapping[str, Footprint] = {}
        self._new: Mapping[str, Footprint] = {}
        self._new_users: Mapping[str, list[str]] = {}

    def renew(self, judged: Mapping[str, Footprint]) -> dict[str, set[str]]:
        """Returns the nodes whose footprint is another, each with the heads that differ."""
        self._judged = judged
        self._new = new = {node: x for node, x in judged.items() if x != self._old.footprint(node)}
        self._new_users = by_tail((head, node) for node in new for head in new[node].ends)
        return {node: new[node].heads_differing_from(self._old.footprint(node)) for node in new}

    def users(self, node: str) -> Sequence[str]:
        return self._old.users(node) + self._new_users.get(node, [])

    def above(self, nodes: Iterable[str]) -> set[str]:
        return set(reachable(nodes, self.users))

    def reaches_the_same(self, node: str, heads: set[str]) -> bool:
        """Whether sure deps lead to these anyway, so that an edge to them changes no closure."""
        return heads.issubset(reachable([node], self._sure))

    def require_untangled(
        self,
        nodes: Collection[str],
        heads: Iterable[str],
        is_idle: Callable[[str], bool] = lambda node: False,
    ) -> None:
        """That no cycle passes through these nodes, and no transitive use through these heads.

        Idle targets are out of scope, and so neither get nor lose a dep.
        """
        above = self.above(nodes)
        found = components(nodes, lambda node: above.intersection(self._ends(node)))
        if tangled := [x for each in found if len(each) > 1 for x in each if x in nodes]:
            raise WholePlanNeeded(f"{min(tangled)} may lie on a cycle")
        if user := self._leaning_on(heads, above, is_idle):
            raise WholePlanNeeded(f"{user} may reach an import through an unused dep")

    def _leaning_on(
        self, heads: Iterable[str], above: set[str], is_idle: Callable[[str], bool]
    ) -> str:
        """A target for which the way to an import may both pass a head and need an unused dep.

        A changed edge alters only the ways to what lies below its head. Those matter only for a
        target that can reach such a node, and cannot be sure to. Say `top` imports `low` and has no
        dep on it. If sure deps lead there, no edit below matters to it. If the only way is through
        an unused dep of `mid`, an edit to anything on the way may decide whether that dep stays.

        The tables have, for each node, a bit for each of the `starts` that reaches it.
        """
        losers = [node for node in self._with_removable_deps() if not is_idle(node)]
        unserved = {x: each for x in above if losers and (each := self._unserved(x, is_idle(x)))}
        if not (starts := sorted(unserved)) or len(starts) > _MOST_WANTING:
            return next(iter(starts), "")
        may_reach, is_sure = reached_by(starts, self._edges), reached_by(starts, self._sure)
        below = set(reachable(heads, self._ends_and_names))
        at_stake = set(_meant(below, may_reach))

        def any_of(table: Mapping[str, int], nodes: Iterable[str]) -> int:
            return reduce(or_, (table.get(node, 0) for node in nodes), 0)

        has_loser = any_of(may_reach, losers)
        doubts = reduce(or_, (may_reach.get(x, 0) & ~is_sure.get(x, 0) for x in at_stake), 0)
        for bit, node in enumerate(starts):
            if not (has_loser & doubts) >> bit & 1:
                continue
            if not is_idle(node) and any(x.may_use_all_below for x in self._versions(node)):
                return node
            for wanted in unserved[node]:
                goals = _meant(wanted, may_reach)
                # Of namesakes only some count, so that reaching one proves nothing.
                is_met = not wanted[0].startswith(BY_NAME) and any_of(is_sure, goals) >> bit & 1
                may_be_met = any_of(may_reach, goals) >> bit & 1
                if may_be_met and not (is_met or at_stake.isdisjoint(goals)):
                    return node
        return ""

    def _with_removable_deps(self) -> list[str]:
        """Those that the last plan was to remove are gone, or else have been judged again."""
        kept = (node for node, x in self._old.newer.items() if {*x.removable} - {*x.pending})
        return [*kept, *(node for node, x in self._judged.items() if x.removable)]

    def _unserved(self, node: str, is_idle: bool) -> list[Labels]:
        return [goals for x in self._versions(node) for goals in x.unserved + x.excused * is_idle]

    def _versions(self, node: str) -> tuple[Footprint, ...]:
        old = self._old.footprint(node)
        return (old, self._new[node]) if node in self._new else (old,)

    def _ends(self, node: str) -> list[str]:
        return [head for x in self._versions(node) for head in x.ends]

    def _ends_and_names(self, node: str) -> list[str]:
        return self._ends(node) + [x for goals in self._unserved(node, is_idle=True) for x in goals]

    def _edges(self, node: str) -> Labels:
        old = self._old.footprint(node).edges
        return old + self._new[node].edges if node in self._new else old

    def _sure(self, node: str) -> Iterable[str]:
        old = self._old.footprint(node).sure
        return set(old).intersection(self._new[node].sure) if node in self._new else old


def _meant(goals: Collection[str], labels: Iterable[str]) -> list[str]:
    """With each name replaced by the labels that bear it."""
    found = [goal for goal in goals if not goal.startswith(BY_NAME)]
    for name in (goal.removeprefix(BY_NAME) for goal in goals if goal.startswith(BY_NAME)):
        found += (label for label in labels if bears_name(label, name))
    return found
