"""The part of the declared dep graph that some targets reach."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from buildgen._query.declared import declared_edges
from buildgen._resolve.index import Index


class Node(NamedTuple):
    name: str
    kind: str
    """`library`, `binary`, `test`, `package`, `external` or `other`."""


class Edge(NamedTuple):
    user: str
    dep: str
    deps: int
    """How many deps it stands for."""
    type_only: bool


class Graph(NamedTuple):
    by: str
    nodes: list[Node]
    edges: list[Edge]


def target_graph(index: Index, starts: Iterable[str], depth: int | None) -> Graph:
    seen = set(starts)
    frontier, edges, steps = sorted(seen), [], 0
    while frontier and steps != depth:
        found = [edge for label in frontier for edge in _edges(index, label)]
        frontier = sorted({edge.dep for edge in found} - seen)
        seen.update(frontier)
        edges += found
        steps += 1
    edges += [edge for label in frontier for edge in _edges(index, label) if edge.dep in seen]
    nodes = [Node(label, _kind(index, label)) for label in sorted(seen)]
    return Graph("target", nodes, sorted(edges))


def package_graph(graph: Graph) -> Graph:
    counts = Counter((_package(edge.user), _package(edge.dep)) for edge in graph.edges)
    at_run_time = {(_package(e.user), _package(e.dep)) for e in graph.edges if not e.type_only}
    edges = [
        Edge(user, dep, count, (user, dep) not in at_run_time)
        for (user, dep), count in sorted(counts.items())
        if user != dep
    ]
    names = sorted({_package(node.name) for node in graph.nodes})
    nodes = [Node(name, "external" if name.startswith("@") else "package") for name in names]
    return Graph("package", nodes, edges)


def _edges(index: Index, label: str) -> list[Edge]:
    deps = index.graph.deps(label)
    for_types = {dep.label for dep in deps if dep.attr == "pyi_deps"}
    for_types -= {dep.label for dep in deps if dep.attr != "pyi_deps"}
    return [Edge(label, dep, 1, dep in for_types) for dep in declared_edges(index, label)]


def _kind(index: Index, label: str) -> str:
    if target := index.targets.by_label.get(label):
        return target.role
    return "external" if label.startswith("@") else "other"


def _package(label: str) -> str:
    return label.partition(":")[0]
