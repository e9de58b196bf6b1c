"""A graph that takes new edges one by one, and refuses those that would close a cycle."""

from collections import deque
from collections.abc import Container, Mapping

from buildgen._graph.search import components, reversed_edges

_DOWN, _UP = 1, -1


class Acyclic:
    """A graph whose nodes have heights, such that no edge leads upwards.

    So a new edge that descends needs no search, and any other only a search of the heights between
    its ends. Rounding may make heights equal, which costs time but changes no answer.
    """

    def __init__(self, edges: dict[str, list[str]]) -> None:
        """Every node is a key of `edges`, which may have cycles already."""
        self._forward = edges
        self._backward = reversed_edges(edges)
        order = components(edges, edges.__getitem__)
        self._heights = {node: float(n) for n, nodes in enumerate(order) for node in nodes}

    def try_to_add(self, tail: str, *heads: str) -> bool:
        """Add an edge to each head, or to none if one of them would close a cycle."""
        for count, head in enumerate(heads):
            if not self._make_room(tail, head):
                for _ in range(count):
                    self._backward[self._forward[tail].pop()].pop()
                return False
            self._forward[tail].append(head)
            self._backward[head].append(tail)
        return True

    def _make_room(self, tail: str, head: str) -> bool:
        """Move nodes until `head` lies below `tail`. False if it leads to `tail`."""
        heights = self._heights
        if heights[tail] <= heights[head]:
            # From both ends in turn, so that the cost is that of the smaller side.
            near = _Search(head, self._forward, heights, heights[tail], _DOWN)
            far = _Search(tail, self._backward, heights, heights[head], _UP)
            while near.pending:
                if near.step_meets(far.seen):
                    return False
                near, far = far, near
            near.move_beyond_limit()
        return True


class _Search:
    """Spreads from a node as far as the height `limit`."""

    def __init__(
        self,
        start: str,
        edges: Mapping[str, list[str]],
        heights: dict[str, float],
        limit: float,
        direction: int,
    ) -> None:
        self.pending = deque([start])
        self.seen = {start}
        self._edges = edges
        self._heights = heights
        self._limit = limit
        self._direction = direction
        self._nearer = max if direction == _DOWN else min
        self._bound = limit - direction
        """Beyond the limit, but no further than the nearest neighbour there."""

    def step_meets(self, others: Container[str]) -> bool:
        for node in self._edges[self.pending.popleft()]:
            if node in others:
                return True
            if node in self.seen:
                continue
            if (self._limit - self._heights[node]) * self._direction > 0:
                self._bound = self._nearer(self._bound, self._heights[node])
            else:
                self.seen.add(node)
                self.pending.append(node)
        return False

    def move_beyond_limit(self) -> None:
        """Squeeze all that it found between the limit and the bound, in the same order."""
        old = sorted({self._heights[node] for node in self.seen}, reverse=self._direction == _DOWN)
        step = (self._bound - self._limit) / (len(old) + 1)
        new = {height: self._limit + step * number for number, height in enumerate(old, 1)}
        for node in self.seen:
            # A tiny step rounds up so far that its multiples would pass the bound.
            self._heights[node] = self._nearer(self._bound, new[self._heights[node]])
