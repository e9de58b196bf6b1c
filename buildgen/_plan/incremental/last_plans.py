"""Holds the earlier plans that a run may build on, and tries each in turn."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from msgspec.structs import replace

from buildgen._errors import WholePlanNeeded
from buildgen._facts.facts import Facts
from buildgen._history.change import Change
from buildgen._plan.incremental.difference import require_everyday
from buildgen._plan.incremental.replanner import Replanner
from buildgen._plan.incremental.stored_plan import StoredPlan
from buildgen._plan.plan import Plan
from buildgen._plan.scope import Scope
from buildgen._resolve.index import Index
from buildgen._resolve.partial import PartialIndexes
from buildgen._workspace.cache import Table


class LastPlans:
    """Those that serve some PATHS: the last for the same, and the last for the whole workspace."""

    def __init__(self, table: Table, paths: Sequence[str]) -> None:
        self._table = table
        self._paths = Scope(paths or [""]).paths
        self._stored = cache(partial(StoredPlan.load, table))
        self._newest: StoredPlan | None = None
        self.has_news = False
        """Whether the newest is yet to be stored."""
        self._indexes: PartialIndexes | None = None

    def plan(
        self, facts: Facts, change: Change, scope: Scope, stage: Callable[[str], None]
    ) -> tuple[Plan, Index] | None:
        """None if it takes a whole plan. The index answers only for single keys."""
        stage("plan what has changed")
        reason = "no earlier plan was kept"
        for last in self._candidates(scope):
            try:
                replanner = self._replanner(last, facts)
                plan = replanner.renewed(change)
                if not facts.files.overlay:
                    self.keep(replanner.last)
                is_its_scope = scope.paths == last.state.paths and not scope.labels
                return plan if is_its_scope else replanner.within(scope), replanner.index
            except WholePlanNeeded as error:
                self._indexes = None  # they may have read what has just been turned down
                reason = str(error)
        stage(f"start over, as {reason}")
        return None

    def wants(self, scope: Scope) -> bool:
        return scope.paths == self._paths and not (scope.labels or scope.locked)

    def keep(self, last: StoredPlan | None) -> None:
        if last:
            self._newest, self.has_news = last, True

    def store(self) -> None:
        if self._newest and self.has_news:
            self._newest.store(self._table)
            self._newest, self.has_news = replace(self._newest, unstored=b""), False

    def _candidates(self, scope: Scope) -> Iterator[StoredPlan]:
        """One of each origin. A stored one that is out of date may suit the base of `--since`."""
        tried = set()
        for paths in dict.fromkeys([None, self._paths, Scope().paths]):
            last = self._newest if paths is None else self._stored(paths)
            if last and (key := (last.state.paths, last.state.origin)) not in tried:
                tried.add(key)
                if "" in last.state.paths or self.wants(scope):
                    yield last

    def _replanner(self, last: StoredPlan, facts: Facts) -> Replanner:
        inputs, known = last.state.inputs, self._indexes
        if (changed := inputs.changes(facts.tree, facts.files, lambda: facts)) is None:
            raise WholePlanNeeded("files have come or gone")
        require_everyday(facts.tree, last.summary, changed)
        inputs.hand_over(facts)
        if not (known and known.facts is facts and known.summary is last.summary):
            self._indexes = known = PartialIndexes(facts, last.summary)
        return Replanner(last, known, changed)
