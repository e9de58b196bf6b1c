"""Walks a graph whose edges are given by a function."""

from collections.abc import Callable, Iterable, Iterator, Mapping

Edge = tuple[str, str]
Edges = Callable[[str], Iterable[str]]


def components(starts: Iterable[str], edges: Edges) -> list[list[str]]:
    """The strongly connected components, each after all that it reaches (Tarjan's algorithm)."""
    found: list[list[str]] = []
    order: dict[str, int] = {}
    lowest: dict[str, int] = {}  # of the nodes whose component is still open
    open_nodes: list[str] = []
    trail: list[tuple[str, Iterator[str], int]] = []

    def enter(node: str) -> None:
        order[node] = lowest[node] = len(order)
        trail.append((node, iter(edges(node)), len(open_nodes)))
        open_nodes.append(node)

    for start in starts:
        if start not in order:
            enter(start)
        while trail:
            node, successors, position = trail[-1]
            for successor in successors:
                if successor not in order:
                    enter(successor)
                    break
                if successor in lowest and order[successor] < lowest[node]:
                    lowest[node] = order[successor]
            else:
                trail.pop()
                if lowest[node] == order[node]:
                    found.append(open_nodes[position:])
                    del open_nodes[position:]
                    for member in found[-1]:
                        del lowest[member]
                else:
                    caller = trail[-1][0]
                    lowest[caller] = min(lowest[caller], lowest[node])
    return found


def reachable(starts: Iterable[str], edges: Edges) -> list[str]:
    queue = list(dict.fromkeys(starts))
    seen = set(queue)
    for node in queue:
        for successor in edges(node):
            if successor not in seen:
                seen.add(successor)
                queue.append(successor)
    return queue


def reversed_edges(edges: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Every node is a key of `edges`."""
    found: dict[str, list[str]] = {node: [] for node in edges}
    for node, successors in edges.items():
        for successor in successors:
            found[successor].append(node)
    return found


def by_tail(edges: Iterable[Edge]) -> dict[str, list[str]]:
    """The heads of the edges that leave each node."""
    found: dict[str, list[str]] = {}
    for tail, head in edges:
        found.setdefault(tail, []).append(head)
    return found
