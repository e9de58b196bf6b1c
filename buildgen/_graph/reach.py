"""Answers for many nodes at once whether each reaches its goals, with a bit for each question."""

from collections.abc import Collection, Iterator, Sequence

from buildgen._graph.search import Edge, Edges, components

Demand = tuple[str, tuple[str, ...]]
"""A node, and the goals of which it has to reach any."""

_BITS_AT_ONCE = 16_384  # every node holds a number of this size, so it bounds the memory

_Batch = list[tuple[tuple[str, ...], list[str]]]
"""Each set of goals, in the order of their bits, with the nodes that ask for it."""


def met_demands(demands: Collection[Demand], edges: Edges) -> set[Demand]:
    order = components((node for node, _ in demands), edges)
    met: set[Demand] = set()
    for batch in _batches(demands):
        reached = _goals_reached(order, edges, batch)
        for bit, (goals, nodes) in enumerate(batch):
            met.update((node, goals) for node in nodes if reached[node] >> bit & 1)
    return met


def on_the_way(
    candidates: Collection[Edge], demands: Sequence[Demand], edges: Edges
) -> dict[Edge, Demand]:
    """The candidates on some path from a demand's node to its goals, each with the first such."""
    order = components((node for node, _ in demands), edges)
    found: dict[Edge, Demand] = {}
    for start in range(0, len(demands), _BITS_AT_ONCE):
        batch = [(goals, [node]) for node, goals in demands[start : start + _BITS_AT_ONCE]]
        reached = _goals_reached(order, edges, batch)
        sought = _goals_sought(order, edges, batch)
        for tail, head in candidates:
            if bits := sought.get(tail, 0) & reached.get(head, 0):
                found.setdefault((tail, head), demands[start + (bits & -bits).bit_length() - 1])
    return found


def _batches(demands: Collection[Demand]) -> Iterator[_Batch]:
    by_goals: dict[tuple[str, ...], list[str]] = {}
    for node, goals in demands:
        by_goals.setdefault(goals, []).append(node)
    items = list(by_goals.items())
    for start in range(0, len(items), _BITS_AT_ONCE):
        yield items[start : start + _BITS_AT_ONCE]


def _goals_reached(order: list[list[str]], edges: Edges, batch: _Batch) -> dict[str, int]:
    reached: dict[str, int] = {}
    for bit, (goals, _) in enumerate(batch):
        for goal in goals:
            reached[goal] = reached.get(goal, 0) | 1 << bit
    for component in order:
        bits = 0
        for node in component:
            for other in (node, *edges(node)):
                bits |= reached.get(other, 0)
        reached.update(dict.fromkeys(component, bits))
    return reached


def _goals_sought(order: list[list[str]], edges: Edges, batch: _Batch) -> dict[str, int]:
    """For each node, the goals of those that reach it."""
    sought: dict[str, int] = {}
    for bit, (_, nodes) in enumerate(batch):
        for node in nodes:
            sought[node] = sought.get(node, 0) | 1 << bit
    for component in reversed(order):
        bits = 0
        for node in component:
            bits |= sought.get(node, 0)
        for node in component:
            for successor in edges(node):
                sought[successor] = sought.get(successor, 0) | bits
    return sought
