"""What is kept of the last plan for a whole workspace."""

from buildgen._facts.inputs import Inputs
from buildgen._findings import Finding
from buildgen._history.change import Change
from buildgen._plan.footprints import Footprint
from buildgen._plan.plan import Plan
from buildgen._record import Record
from buildgen._resolve.dep_graph import Dep
from buildgen._resolve.index import Index
from buildgen._resolve.summary import Summary
from buildgen._resolve.trail import Trail
from buildgen._workspace.cache import Table
from buildgen._workspace.encoding import decoded, encoded
from buildgen._workspace.files import digest_of

_SUMMARY, _STATE = "summary of the last plan", "state of the last plan"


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
    summary_digest: str = ""
    """Empty unless the summary is stored."""

    @classmethod
    def of(cls, index: Index, plan: Plan) -> "Memory | None":
        """None unless a later plan could build on this one."""
        if not (work := plan.workings):
            return None
        state = State(
            Inputs.of(index.facts),
            History.of(index.change),
            work.findings,
            work.workspace_findings,
            work.footprints,
            work.trail,
            list(work.spellings.items()),
            work.framework_users,
        )
        return cls(work.summary, state)

    @classmethod
    def load(cls, table: Table) -> "Memory | None":
        summary, data = table.get_all([_SUMMARY, _STATE])
        if not (summary and data):
            return None
        digest, state = decoded(data, tuple[str, State])
        # Checkouts of one name share the table, and so the two may be from different plans.
        return (
            cls(decoded(summary, Summary), state, digest) if digest == digest_of(summary) else None
        )

    def stored_in(self, table: Table) -> "Memory":
        if not (digest := self.summary_digest):
            table.put(_SUMMARY, data := encoded(self.summary))
            digest = digest_of(data)
        table.put(_STATE, encoded((digest, self.state)))
        return Memory(self.summary, self.state, digest)
