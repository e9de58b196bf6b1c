"""The footprints of all nodes, of which a run decodes and rewrites only those that it needs."""

from collections.abc import Mapping
from functools import cache

from buildgen._graph.search import by_tail
from buildgen._plan.footprints import Footprint
from buildgen._record import Record
from buildgen._workspace.encoding import decoded, encoded

_NONE = Footprint()


class PackedGraph(Record, frozen=True):
    """As a whole plan has left it. Each entry is encoded by itself."""

    footprints: dict[str, bytes]
    users: dict[str, bytes]

    @classmethod
    def of(cls, footprints: Mapping[str, Footprint]) -> "PackedGraph":
        users = by_tail((head, node) for node, x in footprints.items() for head in x.ends)
        return cls(
            {node: encoded(footprint) for node, footprint in footprints.items()},
            {node: encoded(each) for node, each in users.items()},
        )


class Graph:
    """A packed graph, with the footprints that have since replaced some of its own."""

    def __init__(self, packed: PackedGraph, newer: Mapping[str, Footprint]) -> None:
        self.newer = newer
        """They include all that have a removable or pending dep."""
        self._packed = packed
        self._newer_users = by_tail((head, node) for node, x in newer.items() for head in x.ends)
        self.footprint = cache(self._footprint)

    def __contains__(self, node: object) -> bool:
        return node in self.newer or node in self._packed.footprints

    def users(self, node: str) -> list[str]:
        """At least those that lead to it now."""
        data = self._packed.users.get(node)
        return [*(decoded(data) if data else ()), *self._newer_users.get(node, ())]

    def _footprint(self, node: str) -> Footprint:
        if node in self.newer:
            return self.newer[node]
        data = self._packed.footprints.get(node)
        return decoded(data, Footprint) if data else _NONE
