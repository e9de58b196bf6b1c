"""The deps that the BUILD files declare, and the import lines behind them."""

from buildgen._findings import Place
from buildgen._python.source import DEFERRED, DYNAMIC, OPTIONAL, TYPE_ONLY
from buildgen._resolve.index import Index

_TRAITS = {TYPE_ONLY: "type-only", DEFERRED: "lazy", OPTIONAL: "optional", DYNAMIC: "dynamic"}


class Declared:
    """The graph as the questions show it: with no aliases, and with the line of each edge."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.deps = index.graph.deps

    def edges(self, label: str) -> list[str]:
        """What a rule depends on, as canonical labels. Its files are left out."""
        others = map(self.index.canonical, self.index.graph.other_edges(label))
        return list(dict.fromkeys([*(dep.label for dep in self.deps(label)), *others]))

    def place(self, label: str) -> Place | None:
        """Where a rule is declared. Nowhere, if it is external or a macro derives its name."""
        return self.index.place(label) if self.index.packages.rule(label) else None

    def place_of_edge(self, user: str, label: str) -> Place | None:
        place = self.place(user)
        lines = [dep.line for dep in self.deps(user) if dep.label == label and dep.line]
        return place._replace(line=lines[0]) if place and lines else place


def traits(kind: int) -> list[str]:
    """The words for the bits of `Import.kind`."""
    return [word for bit, word in _TRAITS.items() if kind & bit]
