"""Shortest paths."""

from collections.abc import Iterable, Mapping

from buildgen._graph.search import Edges, reversed_edges


class Routes:
    """Finds shortest paths, from both ends at once. Of equals, the earliest edges win."""

    def __init__(self, nodes: Iterable[str], edges: Edges) -> None:
        """The paths keep to `nodes`."""
        inside = dict.fromkeys(nodes)
        self._forward = {node: [x for x in edges(node) if x in inside] for node in inside}
        self._backward = reversed_edges(self._forward)

    def shortest(self, start: str, goal: str) -> list[str]:
        """Its nodes, with both ends; empty if there is no path."""
        from_start, to_goal = {start: 0}, {goal: 0}
        outer, inner = [start], [goal]
        meeting = [start] if start == goal else []
        while not meeting:
            if not (outer and inner):
                return []
            if len(outer) <= len(inner):
                newest = outer = _spread(outer, self._forward, from_start)
            else:
                newest = inner = _spread(inner, self._backward, to_goal)
            meeting = [node for node in newest if node in from_start and node in to_goal]
        # Measure the nodes on the first half of each shortest path from the goal too.
        length = from_start[meeting[0]] + to_goal[meeting[0]]
        for node in meeting:
            for earlier in self._backward[node]:
                if from_start.get(earlier) == from_start[node] - 1 and earlier not in to_goal:
                    to_goal[earlier] = to_goal[node] + 1
                    meeting.append(earlier)
        path = [start]
        for left in reversed(range(length)):
            path.append(next(x for x in self._forward[path[-1]] if to_goal.get(x) == left))
        return path


def _spread(layer: list[str], edges: Mapping[str, list[str]], steps: dict[str, int]) -> list[str]:
    """The nodes one step further, which it also enters in `steps`."""
    found = []
    for node in layer:
        for neighbour in edges[node]:
            if neighbour not in steps:
                steps[neighbour] = steps[node] + 1
                found.append(neighbour)
    return found
