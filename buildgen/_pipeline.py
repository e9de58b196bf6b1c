"""The stages in order: list -> read -> index -> plan -> apply.

Later stages are imported where they begin, so that a run that the cache answers loads none of them.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from buildgen._errors import BuildgenError
from buildgen._facts.survey import Settings, Survey
from buildgen._findings import Finding
from buildgen._plan.request import Request
from buildgen._workspace.git import head_commit
from buildgen._workspace.tree import BUILD_NAMES

if TYPE_CHECKING:
    from buildgen._apply import Rewrite
    from buildgen._history.repository import Repository
    from buildgen._plan.incremental.last_plans import LastPlans
    from buildgen._plan.planner import Planner

_DEFAULTS = Settings()


class Synced(NamedTuple):
    """What a sync wrote, or would write, and what it found."""

    rewrites: tuple["Rewrite", ...]
    findings: tuple[Finding, ...]

    @property
    def written(self) -> tuple[str, ...]:
        return tuple(rewrite.path for rewrite in self.rewrites)

    @property
    def build_files_written(self) -> int:
        """The test runner is written too, but is no BUILD file."""
        return sum(path.rpartition("/")[2] in BUILD_NAMES for path in self.written)


def check_workspace(
    root: Path, paths: Sequence[str], since: str | None = None, settings: Settings = _DEFAULTS
) -> list[Finding]:
    with _Visit(root, settings, since) as visit:
        if since is None and (findings := visit.survey.recall(paths)) is not None:
            return findings
        planner = visit.planner(Request(paths, since))
        findings = planner.plan().findings
        if planner.is_repeatable:
            visit.survey.memorise(paths, findings)
        return findings


def sync_workspace(
    root: Path,
    paths: Sequence[str],
    since: str | None = None,
    settings: Settings = _DEFAULTS,
    *,
    dry_run: bool = False,
    commits: int = 0,
) -> Synced:
    """That many `commits` before HEAD count as part of the change."""
    with _sole_sync(root, settings, dry_run=dry_run), _Visit(root, settings, since) as visit:
        if not dry_run:
            visit.remove_leftovers()
        findings = visit.survey.recall(paths) if since is None and not commits else None
        if findings is not None and not any(finding.is_drift for finding in findings):
            return Synced((), tuple(findings))
        planner = visit.planner(Request(paths, since, commits))
        return _plan_and_apply(visit.survey, planner, paths, dry_run=dry_run)


class Resident:
    """Syncs one workspace again and again, and keeps in memory what it knows of it."""

    def __init__(self, root: Path, paths: Sequence[str], settings: Settings = _DEFAULTS) -> None:
        self._root = root
        self._paths = paths
        self._settings = settings
        self._last: _Visit | None = None
        self._has_work_ahead = False

    def sync(self, touched: Collection[str] | None = None) -> Synced:
        """`touched` has every path that may have changed since the last sync, if that is known."""
        return self._sync(touched, dry_run=False)

    def get_ready(self, touched: Collection[str] | None) -> None:
        """Do now what the next sync would have to do after one that planned everything.

        That is another whole plan if it made or removed targets, and then a first partial one.
        """
        with suppress(BuildgenError, OSError):  # the next sync will report it
            for _ in range(2):
                if self._has_work_ahead:
                    self._sync(touched, dry_run=True)
        self._has_work_ahead = False

    def _sync(self, touched: Collection[str] | None, *, dry_run: bool) -> Synced:
        with _sole_sync(self._root, self._settings, dry_run=dry_run):
            last, self._last = self._last, None  # after an error, nothing of it is trusted
            if not (last and touched is not None and last.look_again(touched)):
                last = _Visit(self._root, self._settings)
                last.remove_leftovers()
            with last as visit:
                planner = visit.planner(Request(self._paths))
                synced = _plan_and_apply(visit.survey, planner, self._paths, dry_run=dry_run)
                self._has_work_ahead = visit.has_work_ahead(has_edits=bool(synced.rewrites))
            self._last = None if visit.survey.files.changed_meanwhile else visit
            return synced


class _Visit:
    """What is known of a workspace from its files, from git, and from earlier plans."""

    def __init__(self, root: Path, settings: Settings, since: str | None = None) -> None:
        self._root = root
        if since is not None:  # git is sure to be needed
            self._repository.ask_ahead(head_commit(root), since)
        self.survey = Survey(root, settings)
        self._last_plans: LastPlans | None = None

    @cached_property
    def _repository(self) -> "Repository":
        from buildgen._history.repository import Repository

        return Repository(self._root)

    def planner(self, request: Request) -> "Planner":
        survey = self.survey
        self._repository.ask_ahead(survey.head, request.since)
        from buildgen._plan.incremental.last_plans import LastPlans
        from buildgen._plan.planner import Planner

        if survey.is_cached and not self._last_plans:
            self._last_plans = LastPlans(survey.table, request.paths)
        self._repository.wait()
        return Planner(survey, request, self._repository, self._last_plans)

    def look_again(self, touched: Collection[str]) -> bool:
        self._repository.note_edits(list(filter(self.survey.tree.has_file, touched)))
        return self.survey.look_again(touched)

    def has_work_ahead(self, *, has_edits: bool) -> bool:
        """Whether it has planned everything, and can build on that or on the plan after it."""
        plans = self._last_plans
        return bool(plans and self.survey.facts.has_read_all and (plans.has_news or has_edits))

    def remove_leftovers(self) -> None:
        from buildgen._workspace.transaction import remove_leftovers

        remove_leftovers(self.survey.root, self.survey.tree)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._last_plans and not error[0]:
            self._last_plans.store()
        self.survey.finish(is_sound=not error[0])


@contextmanager
def _sole_sync(root: Path, settings: Settings, *, dry_run: bool) -> Iterator[None]:
    from buildgen._workspace.transaction import finish_interrupted
    from buildgen._workspace.writing import sole_writer

    settings.stage("wait for other syncs")
    with sole_writer(root):
        if not dry_run:
            finish_interrupted(root)
        yield


def _plan_and_apply(
    survey: Survey, planner: "Planner", paths: Sequence[str], *, dry_run: bool
) -> Synced:
    from buildgen._apply import render, write

    failed: list[Finding] = []
    while True:
        plan = planner.plan()
        if planner.is_repeatable and not failed and (dry_run or not plan.edits):
            survey.memorise(paths, plan.findings)
        survey.stage("edit")
        survey.facts.close()  # editing forks its own workers, which is unsafe beside a live pool
        rewrites, failures = render(survey, plan)
        if not (failures or dry_run):
            survey.stage("write")
            failures = write(survey, rewrites)
        if not failures:
            return Synced(tuple(rewrites), (*plan.findings, *failed))
        # Other edits may count on those that failed, so plan again without them.
        planner.lock([failure.path for failure in failures])
        failed += failures
