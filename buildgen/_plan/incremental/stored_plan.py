"""What is kept of the last plan."""

import os

from buildgen._facts.inputs import Inputs
from buildgen._findings import Finding
from buildgen._history.change import Change
from buildgen._plan.footprints import Footprint
from buildgen._plan.incremental.graph import PackedGraph
from buildgen._plan.plan import Plan
from buildgen._plan.scope import Scope
from buildgen._record import Record
from buildgen._resolve.dep_graph import Dep
from buildgen._resolve.index import Index
from buildgen._resolve.summary import IndexSummary
from buildgen._resolve.trail import Trail
from buildgen._workspace.cache import Table
from buildgen._workspace.encoding import decoded, encoded
from buildgen._workspace.files import digest_of


class History(Record, frozen=True):
    """As much of a `Change` as tells it from another."""

    earlier: dict[str, list[str]]
    """The digests of what each changed source held."""
    arrivals_and_losses: str

    @classmethod
    def of(cls, change: Change) -> "History":
        earlier = {path: list(map(digest_of, texts)) for path, texts in change.earlier.items()}
        halfway = [*change.untracked_moves, *change.untracked_moves.values()]
        paths = change.added, change.deleted, change.orphaned, change.moves, halfway
        return cls(earlier, digest_of(encoded(list(map(sorted, paths)))))


class PlanState(Record, frozen=True):
    """All that changes with imports, deps and visibility."""

    paths: frozenset[str]
    origin: str
    """Tells the summary and the graph that go with it from all others."""
    inputs: Inputs
    history: History
    findings: list[Finding]
    workspace_findings: list[Finding]
    """Those of the steps that only a whole plan takes."""
    footprints: dict[str, Footprint]
    """The `newer` ones of a `Graph`."""
    unexplored: set[str]
    trail: Trail
    spellings: list[tuple[Dep, int]]
    framework_users: set[str]


class StoredPlan(Record, frozen=True):
    """The summary and the graph are stored apart, as only a whole plan makes new ones."""

    summary: IndexSummary
    graph: PackedGraph
    state: PlanState
    unstored: bytes = b""
    """The two, encoded, unless they have come from the cache."""

    @classmethod
    def of(cls, index: Index, scope: Scope, plan: Plan) -> "StoredPlan | None":
        """None unless a later plan could build on this one."""
        if not (record := plan.record):
            return None
        graph = PackedGraph.of(record.footprints)
        state = PlanState(
            scope.paths,
            origin := os.urandom(8).hex(),
            Inputs.of(index.facts),
            History.of(index.change),
            record.findings,
            record.workspace_findings,
            {node: x for node, x in record.footprints.items() if x.removable or x.pending},
            record.unexplored,
            record.trail,
            list(record.spellings.items()),
            record.framework_users,
        )
        return cls(record.summary, graph, state, encoded((origin, record.summary, graph)))

    @classmethod
    def load(cls, table: Table, paths: frozenset[str]) -> "StoredPlan | None":
        of_origin, data = table.get_all(_keys(paths))
        state: PlanState | None = decoded(data, PlanState) if data else None
        if not (of_origin and state and state.paths == paths):
            return None
        origin, summary, graph = decoded(of_origin, tuple[str, IndexSummary, PackedGraph])
        # Checkouts of one name share the table, and so the two may be from different plans.
        return cls(summary, graph, state) if origin == state.origin else None

    def store(self, table: Table) -> None:
        for_origin, for_state = _keys(self.state.paths)
        table.put(for_state, encoded(self.state))
        if self.unstored:
            table.put(for_origin, self.unstored)


def _keys(paths: frozenset[str]) -> tuple[str, str]:
    """There is room for one plan of the whole workspace, and for one of some PATHS."""
    extent = "all" if "" in paths else "some"
    return f"origin of the plan for {extent}", f"state of the plan for {extent}"
