"""Answers for many nodes at once whether each reaches its goals, with a bit for each question."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import TypeVar

from buildgen._graph.search import Edge, Edges, components

Demand = tuple[str, tuple[str, ...]]
"""A node, and the goals of which it has to reach any."""

_BITS_AT_ONCE = 16_384  # every node holds a number of this size, so it bounds the memory
_Item = TypeVar("_Item")


def met_demands(demands: Collection[Demand], edges: Edges) -> set[Demand]:
    order = components((node for node, _ in demands), edges)
    met: set[Demand] = set()
    for batch in _batches(list(dict.fromkeys(goals for _, goals in demands))):
        reached, bits = _goals_reached(order, edges, batch), dict(zip(batch, count()))
        met.update((node, x) for node, x in demands if x in bits and reached[node] >> bits[x] & 1)
    return met


def on_the_way(
    candidates: Collection[Edge], demands: Sequence[Demand], edges: Edges
) -> dict[Edge, Demand]:
    """The candidates on some path from a demand's node to its goals, each with the first such."""
    order = components((node for node, _ in demands), edges)
    found: dict[Edge, Demand] = {}
    for batch in _batches(demands):
        reached = _goals_reached(order, edges, [goals for _, goals in batch])
        sought = _goals_sought(order, edges, [node for node, _ in batch])
        for tail, head in candidates:
            if bits := sought.get(tail, 0) & reached.get(head, 0):
                found.setdefault((tail, head), batch[(bits & -bits).bit_length() - 1])
    return found


def reached_by(starts: list[str], edges: Edges) -> dict[str, int]:
    """For each node, a bit for each of the starts that reaches it."""
    return _goals_sought(components(starts, edges), edges, starts)


def _batches(items: Sequence[_Item]) -> Iterator[Sequence[_Item]]:
    return (items[n : n + _BITS_AT_ONCE] for n in range(0, len(items), _BITS_AT_ONCE))


def _goals_reached(
    order: list[list[str]], edges: Edges, batch: Sequence[tuple[str, ...]]
) -> dict[str, int]:
    """For each node, a bit for each set of goals of which it reaches any."""
    reached: dict[str, int] = {}
    for bit, goals in enumerate(batch):
        for goal in goals:
            reached[goal] = reached.get(goal, 0) | 1 << bit
    for component in order:
        bits = 0
        for node in component:
            for other in (node, *edges(node)):
                bits |= reached.get(other, 0)
        reached.update(dict.fromkeys(component, bits))
    return reached


def _goals_sought(order: list[list[str]], edges: Edges, starts: list[str]) -> dict[str, int]:
    """For each node, a bit for each of the starts that reaches it."""
    sought: dict[str, int] = {}
    for bit, node in enumerate(starts):
        sought[node] = sought.get(node, 0) | 1 << bit
    for component in reversed(order):
        bits = 0
        for node in component:
            bits |= sought.get(node, 0)
        for node in component:
            for successor in edges(node):
                sought[successor] = sought.get(successor, 0) | bits
    return sought
