"""The deps that the BUILD files declare, and the import lines behind them."""

from typing import NamedTuple

from buildgen._bazel.label import package_of
from buildgen._python.source import DEFERRED, DYNAMIC, OPTIONAL, TYPE_ONLY
from buildgen._resolve.index import Index
from buildgen._resolve.ledger import Dep, Ledgers

_TRAITS = {TYPE_ONLY: "type-only", DEFERRED: "lazy", OPTIONAL: "optional", DYNAMIC: "dynamic"}


class Place(NamedTuple):
    path: str
    line: int


class Declared:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.ledgers = Ledgers(index)

    def deps(self, label: str) -> list[Dep]:
        ledger = self.ledgers.by_label.get(label)
        return ledger.deps if ledger else []

    def edges(self, label: str) -> list[str]:
        """What a rule depends on, as canonical labels. Its files are left out."""
        others = map(self.index.canonical, self.ledgers.other_edges(label))
        return list(dict.fromkeys([*(dep.label for dep in self.deps(label)), *others]))

    def place(self, label: str) -> Place | None:
        """Where a rule is declared. Nowhere, if it is external or a macro derives its name."""
        rule = self.index.packages.rule(label)
        if rule is None:
            return None
        return Place(self.index.tree.build_files[package_of(label)], rule.line)

    def place_of_edge(self, user: str, label: str) -> Place | None:
        place = self.place(user)
        lines = [dep.line for dep in self.deps(user) if dep.label == label and dep.line]
        return place._replace(line=lines[0]) if place and lines else place


def traits(kind: int) -> list[str]:
    """The words for the bits of `Import.kind`."""
    return [word for bit, word in _TRAITS.items() if kind & bit]
