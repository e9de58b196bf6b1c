"""What is kept of the last plan."""

from buildgen._facts.inputs import Inputs
from buildgen._findings import Finding
from buildgen._history.change import Change
from buildgen._plan.footprints import Footprint
from buildgen._plan.plan import Plan
from buildgen._plan.scope import Scope
from buildgen._record import Record
from buildgen._resolve.dep_graph import Dep
from buildgen._resolve.index import Index
from buildgen._resolve.summary import Summary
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
        paths = change.added, change.deleted, change.orphaned, change.moves
        return cls(earlier, digest_of(encoded(list(map(sorted, paths)))))


class State(Record, frozen=True):
    """All that changes with imports, deps and visibility."""

    paths: frozenset[str]
    summary: str
    """The digest of the summary that goes with it."""
    inputs: Inputs
    history: History
    findings: list[Finding]
    workspace_findings: list[Finding]
    """Those of the steps that only a whole plan takes."""
    footprints: dict[str, Footprint]
    trail: Trail
    spellings: list[tuple[Dep, int]]
    framework_users: set[str]


class Memory(Record, frozen=True):
    """The summary is stored apart, as only a whole plan makes a new one."""

    summary: Summary
    state: State
    new_summary: bytes = b""
    """Encoded, unless it has come from the cache."""

    @classmethod
    def of(cls, index: Index, scope: Scope, plan: Plan) -> "Memory | None":
        """None unless a later plan could build on this one."""
        if not (work := plan.workings):
            return None
        state = State(
            scope.paths,
            digest_of(summary := encoded(work.summary)),
            Inputs.of(index.facts),
            History.of(index.change),
            work.findings,
            work.workspace_findings,
            work.footprints,
            work.trail,
            list(work.spellings.items()),
            work.framework_users,
        )
        return cls(work.summary, state, summary)

    @classmethod
    def load(cls, table: Table, paths: frozenset[str]) -> "Memory | None":
        summary, data = table.get_all(_keys(paths))
        state: State | None = decoded(data, State) if data else None
        # Checkouts of one name share the table, and so the two may be from different plans.
        if not (summary and state and (state.paths, state.summary) == (paths, digest_of(summary))):
            return None
        return cls(decoded(summary, Summary), state)

    def store(self, table: Table) -> None:
        for_summary, for_state = _keys(self.state.paths)
        table.put(for_state, encoded(self.state))
        if self.new_summary:
            table.put(for_summary, self.new_summary)


def _keys(paths: frozenset[str]) -> tuple[str, str]:
    """There is room for one plan of the whole workspace, and for one of some PATHS."""
    extent = "all" if "" in paths else "some"
    return f"summary of the plan for {extent}", f"state of the plan for {extent}"
