"""Holds the memories of earlier plans, and tries each in turn."""

from collections.abc import Callable

from buildgen._errors import WholePlanNeeded
from buildgen._facts.facts import Facts
from buildgen._history.change import Change
from buildgen._plan.incremental.memory import Memory
from buildgen._plan.incremental.replanner import Replanner
from buildgen._plan.plan import Plan
from buildgen._plan.scope import Scope
from buildgen._resolve.index import Index
from buildgen._resolve.partial import PartialIndexes
from buildgen._workspace.cache import Table


class Recollection:
    """The stored memory outlasts a newer one, as it may be that of the base of `--since`."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._stored = Memory.load(table)
        self._newest: Memory | None = None
        self._indexes: PartialIndexes | None = None

    def plan(
        self, facts: Facts, change: Change, scope: Scope, stage: Callable[[str], None]
    ) -> tuple[Plan, Index] | None:
        """None if it takes a whole plan. The index answers only for single keys."""
        for memory in filter(None, (self._newest, self._stored)):
            stage("plan what has changed")
            try:
                replanner = self._replanner(memory, facts)
                plan = replanner.whole(change)
                if not facts.files.overlay:
                    self.keep(replanner.memory)
                return plan if scope.is_everything else replanner.within(scope), replanner.index
            except WholePlanNeeded as reason:
                stage(f"start over, as {reason}")
            if self._stored and memory.summary is self._stored.summary:
                break
        return None

    def keep(self, memory: Memory | None) -> None:
        self._newest = memory or self._newest

    def store(self) -> None:
        if self._newest:
            self._stored, self._newest = self._newest.stored_in(self._table), None

    def _replanner(self, memory: Memory, facts: Facts) -> Replanner:
        inputs, known = memory.state.inputs, self._indexes
        if (changed := inputs.changes(facts.tree, facts.files, lambda: facts)) is None:
            raise WholePlanNeeded("files have come or gone")
        Replanner.require_everyday(facts, memory, changed)
        inputs.hand_over(facts)
        if not (known and known.facts is facts and known.summary is memory.summary):
            self._indexes = known = PartialIndexes(facts, memory.summary)
        return Replanner(memory, known, changed)
