"""The dep graph as the questions show it: with no aliases, and with the line of each edge."""

from buildgen._findings import Place
from buildgen._resolve.index import Index


def declared_edges(index: Index, label: str) -> list[str]:
    return list(dict.fromkeys(map(index.graph.canonical, index.graph.edges(label))))


def declared_at(index: Index, user: str, dep: str = "") -> Place | None:
    """Where a rule or its dep stands. Nowhere, if it is external or a macro derives its name."""
    place = index.place(user) if index.packages.rule(user) else None
    lines = [x.line for x in index.graph.deps(user) if x.label == dep and x.line]
    return place._replace(line=lines[0]) if place and lines else place
