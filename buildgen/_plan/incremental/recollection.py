"""Holds the memories of earlier plans, and tries each in turn."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from msgspec.structs import replace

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
    """The memories that serve some PATHS: of a plan for the same, or for the whole workspace."""

    def __init__(self, table: Table, paths: Sequence[str]) -> None:
        self._table = table
        self._paths = Scope(paths or [""]).paths
        self._stored = cache(partial(Memory.load, table))
        self._newest: Memory | None = None
        self._is_stored = True
        self._indexes: PartialIndexes | None = None

    def plan(
        self, facts: Facts, change: Change, scope: Scope, stage: Callable[[str], None]
    ) -> tuple[Plan, Index] | None:
        """None if it takes a whole plan. The index answers only for single keys."""
        stage("plan what has changed")
        for memory in self._memories(scope):
            try:
                replanner = self._replanner(memory, facts)
                plan = replanner.renewed(change)
                if not facts.files.overlay:
                    self.keep(replanner.memory)
                is_its_scope = scope.paths == memory.state.paths and not scope.labels
                return plan if is_its_scope else replanner.within(scope), replanner.index
            except WholePlanNeeded as reason:
                stage(f"start over, as {reason}")
        return None

    def wants(self, scope: Scope) -> bool:
        return scope.paths == self._paths and not (scope.labels or scope.locked)

    def keep(self, memory: Memory | None) -> None:
        if memory:
            self._newest, self._is_stored = memory, False

    def store(self) -> None:
        if self._newest and not self._is_stored:
            self._newest.store(self._table)
            self._newest, self._is_stored = replace(self._newest, unstored=b""), True

    def _memories(self, scope: Scope) -> Iterator[Memory]:
        """One of each origin. A stored one that is out of date may suit the base of `--since`."""
        tried = set()
        for paths in dict.fromkeys([None, self._paths, Scope().paths]):
            memory = self._newest if paths is None else self._stored(paths)
            if memory and (key := (memory.state.paths, memory.state.origin)) not in tried:
                tried.add(key)
                if "" in memory.state.paths or self.wants(scope):
                    yield memory

    def _replanner(self, memory: Memory, facts: Facts) -> Replanner:
        inputs, known = memory.state.inputs, self._indexes
        if (changed := inputs.changes(facts.tree, facts.files, lambda: facts)) is None:
            raise WholePlanNeeded("files have come or gone")
        Replanner.require_everyday(facts, memory, changed)
        inputs.hand_over(facts)
        if not (known and known.facts is facts and known.summary is memory.summary):
            self._indexes = known = PartialIndexes(facts, memory.summary)
        return Replanner(memory, known, changed)
