"""Plans the part of a workspace that PATHS and `--since` select."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from buildgen._bazel.label import package_of
from buildgen._errors import BuildgenError
from buildgen._facts.facts import Facts
from buildgen._facts.survey import Survey
from buildgen._findings import Finding
from buildgen._graph.search import reachable
from buildgen._history.change import Change
from buildgen._history.reading import MOST_COMMITS, Span, read_change
from buildgen._history.repository import Repository
from buildgen._plan.incremental.last_plans import LastPlans
from buildgen._plan.incremental.stored_plan import StoredPlan
from buildgen._plan.moves.repeated import with_repeated_moves
from buildgen._plan.plan import Plan, in_order, make_plan
from buildgen._plan.request import Request
from buildgen._plan.rounds import Prepared, prepare, with_runner
from buildgen._plan.scope import Scope
from buildgen._resolve.index import Index, build_index
from buildgen._workspace.git import read_at
from buildgen._workspace.paths import ancestors, basename, parent
from buildgen._workspace.tree import BUILD_NAMES


class Planner:
    """Makes plans from one index: again and again, if some BUILD files cannot be written."""

    def __init__(
        self,
        survey: Survey,
        request: Request,
        repository: Repository,
        last_plans: LastPlans | None,
    ) -> None:
        self._facts, self._stage, head = survey.facts, survey.stage, survey.head
        self._repository = repository
        self._last_plans = last_plans
        self._request = request
        self._scope = Scope(request.paths or [""])
        self._span = Span(head, head, request.commits, move_commits=1)
        self._changed: Sequence[str] | None = None
        if request.since is not None:
            base, self._changed = repository.since(request.since)
            self._span = Span(head, base)
        self.is_repeatable = request.since is None and not request.commits
        """Whether the same files and HEAD, as far as the cache sees them, give the same plan."""

    @cached_property
    def _change(self) -> Change:
        return self._read_change()

    def _read_change(self) -> Change:
        self._stage("read the change")
        return read_change(self._repository, self._facts.tree, self._facts.files, self._span)

    @cached_property
    def _index(self) -> Index:
        return _with_change(build_index(self._facts, self._stage), self._change)

    def plan(self) -> Plan:
        if self._changed == ():
            return Plan({}, [])
        plan, index = self._plan_for_request()
        suspects = _may_come_from_moves(plan.findings) if self._span.base else set()
        if suspects and self._request.since is None and self._span.move_commits < MOST_COMMITS:
            # The move may be in an older commit that was made without a sync.
            self._span, known = self._span._replace(move_commits=MOST_COMMITS), index.change
            change = _with_change(index, self._read_change()).change
            news = (change.deleted.keys() - known.deleted.keys()).union(change.moves.values())
            if change != known and any(not suspects.isdisjoint(ancestors(x)) for x in news):
                self._index, self._last_plans = replace(self._index, change=change), None
                plan, index = self._plan_for_request()
        # What is a move depends on all that the files hold, and the cache sees only their imports.
        self.is_repeatable &= not (suspects and index.change.deleted)
        self.is_repeatable &= not index.change.untracked_moves
        return plan

    def lock(self, build_files: list[str]) -> None:
        self._scope.lock(build_files)

    def _plan_for_request(self) -> tuple[Plan, Index]:
        """With the index that it starts from."""
        if recalled := self._recall(self._facts, self._change, self._scope):
            (plan, index), scope, prepared = recalled, self._scope, None
        else:
            index, scope = self._index, self._scope.with_moves(self._index.change.moves)
            plan, prepared = self._plan_in_rounds(scope)
        if self._changed is not None:
            after_rounds = prepared.index if prepared else index
            plan = self._narrowed(plan, after_rounds, prepared, scope, self._changed)
        done = prepared or Prepared(index)
        return Plan(plan.edits, in_order([*done.findings, *plan.findings]), done.contents), index

    def _recall(self, facts: Facts, change: Change, scope: Scope) -> tuple[Plan, Index] | None:
        if not self._last_plans or scope.locked:
            return None
        return self._last_plans.plan(facts, change, scope, self._stage)

    def _plan_in_rounds(self, scope: Scope) -> tuple[Plan, Prepared]:
        scope.changed = self._changed
        prepared = prepare(self._index, scope, self._stage)
        while (plan := self._plan_for(prepared, scope)).wanted_files:
            prepared = with_runner(prepared, plan.wanted_files, self._stage)
        self.is_repeatable &= not prepared.contents
        return plan, prepared

    def _plan_for(self, prepared: Prepared, scope: Scope) -> Plan:
        self._stage("plan")
        index, last_plans = prepared.index, self._last_plans
        is_as_on_disk = index.facts is self._facts and not index.change.moves
        is_kept = last_plans and is_as_on_disk and last_plans.wants(scope)
        plan = make_plan(index, scope, prepared.carried, is_recorded=bool(is_kept))
        if index.facts.is_large:
            gc.collect()  # the collector is off, and the parts of a draft refer to each other
        if last_plans:
            last_plans.keep(StoredPlan.of(index, scope, plan))
        return plan._replace(record=None)

    def _narrowed(
        self,
        whole: Plan,
        index: Index,
        prepared: Prepared | None,
        scope: Scope,
        changed: Sequence[str],
    ) -> Plan:
        """For the targets of the changed files, and those with a finding that the base lacks."""
        # A changed BUILD file does not select all its targets: sync itself changes such files,
        # so each run would reach further than the one before.
        files = {p for p in changed if basename(p) not in BUILD_NAMES and scope.covers(p)}
        is_plain = all(finding.path in files for finding in whole.findings)
        old = set() if is_plain else self._identities_at_base(changed, scope)
        new = [f for f in whole.findings if f.path in files or f.identity not in old]
        if len(new) == len(whole.findings):
            return whole
        files.update(finding.path for finding in new if finding.code == "missing-target")
        unowned = _unowned_imports(index, [*files, *(finding.path for finding in new)])
        files.update(filter(scope.covers, unowned))
        narrow = Scope(files, [finding.target for finding in new])
        narrow.locked = scope.locked
        recalled = self._recall(index.facts, index.change, narrow)
        plan = (
            recalled[0] if recalled else self._plan_for(prepared or Prepared(self._index), narrow)
        )
        # No target in the scope would bring these up.
        about_files = [finding for finding in new if not (finding.target or finding.is_drift)]
        return plan._replace(findings=[*plan.findings, *about_files])

    def _identities_at_base(self, changed: Sequence[str], scope: Scope) -> set[tuple[str, ...]]:
        root = Path(self._facts.files.root)
        facts = self._facts.as_if(dict.fromkeys(changed) | read_at(root, self._span.base, changed))
        try:
            if recalled := self._recall(facts, Change(), scope):
                plan = recalled[0]
            else:
                plan = self._plan_for(Prepared(build_index(facts, self._stage)), scope)
        except BuildgenError:
            return set()  # the policy of the base cannot be read, so all is new
        return {finding.identity for finding in plan.findings}


def _with_change(index: Index, change: Change) -> Index:
    index = replace(index, change=change)
    return replace(index, change=with_repeated_moves(index))


def _may_come_from_moves(findings: Iterable[Finding]) -> set[str]:
    """The new files, and the packages that have lost something."""
    found = set()
    for x in findings:
        if x.code in ("deleted-source", "empty-target"):
            found.add(parent(x.path))
        elif x.code == "missing-target":
            found.add(x.path)
        elif x.code in ("unused-dep", "cannot-edit") and x.subject.startswith("//"):
            found.add(package_of(x.subject))
    return found


def _unowned_imports(index: Index, paths: Iterable[str]) -> list[str]:
    """The files without a target that these import, and so on: no dep can lead to them yet."""

    def imported(path: str) -> Iterator[str]:
        for _, resolution in index.resolver.imports_of(path) if path in index.sources else ():
            yield from (file for file in resolution.files if file not in index.targets.owners)

    return reachable([file for path in paths for file in imported(path)], imported)
