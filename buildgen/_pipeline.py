"""The stages in order: list -> read -> index -> plan -> apply.

Later stages are imported where they begin, so that a run that the cache answers loads none of them.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from buildgen._facts.survey import Settings, Survey
from buildgen._findings import Finding
from buildgen._plan.request import Request

if TYPE_CHECKING:
    from buildgen._apply import Rewrite
    from buildgen._plan.planner import Planner

_DEFAULTS = Settings()


class Synced(NamedTuple):
    """What a sync wrote, or would write, and what it found."""

    rewrites: tuple["Rewrite", ...]
    findings: tuple[Finding, ...]

    @property
    def written(self) -> tuple[str, ...]:
        return tuple(rewrite.path for rewrite in self.rewrites)


def check_workspace(
    root: Path, paths: Sequence[str], since: str | None = None, settings: Settings = _DEFAULTS
) -> list[Finding]:
    with Survey(root, settings) as survey:
        if since is None and (findings := survey.recall(paths)) is not None:
            return findings
        with _planner(survey, settings, Request(paths, since)) as planner:
            findings = planner.plan().findings
        if planner.is_repeatable:
            survey.memorise(paths, findings)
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
    from buildgen._workspace.transaction import finish_interrupted, remove_leftovers
    from buildgen._workspace.writing import sole_writer

    settings.stage("wait for other syncs")
    with sole_writer(root):
        if not dry_run:
            finish_interrupted(root)
        with Survey(root, settings) as survey:
            if not dry_run:
                remove_leftovers(root, survey.tree)
            findings = survey.recall(paths) if since is None and not commits else None
            if findings is not None and not any(finding.is_drift for finding in findings):
                return Synced((), tuple(findings))
            with _planner(survey, settings, Request(paths, since, commits)) as planner:
                return _plan_and_apply(survey, settings, planner, paths, dry_run=dry_run)


@contextmanager
def _planner(survey: Survey, settings: Settings, request: Request) -> Iterator["Planner"]:
    from buildgen._plan.incremental.recollection import Recollection
    from buildgen._plan.planner import Planner

    recollection = Recollection(survey.table) if survey.is_cached else None
    yield Planner(survey.facts, settings.stage, survey.head, request, recollection)
    if recollection:
        recollection.store()


class Resident:
    """Syncs one workspace again and again."""

    def __init__(self, root: Path, paths: Sequence[str], settings: Settings = _DEFAULTS) -> None:
        self._root = root
        self._paths = paths
        self._settings = settings

    def sync(self, touched: Collection[str] | None = None) -> Synced:
        """`touched` has every path that may have changed since the last sync, if that is known."""
        return sync_workspace(self._root, self._paths, None, self._settings)

    def close(self) -> None:
        """Save the cache."""


def _plan_and_apply(
    survey: Survey, settings: Settings, planner: "Planner", paths: Sequence[str], *, dry_run: bool
) -> Synced:
    from buildgen._apply import render, write

    failed: list[Finding] = []
    while True:
        plan = planner.plan()
        if planner.is_repeatable and not failed and (dry_run or not plan.edits):
            survey.memorise(paths, plan.findings)
        settings.stage("edit")
        survey.facts.close()  # editing forks its own workers, which is unsafe beside a live pool
        rewrites, failures = render(survey, plan)
        if not (failures or dry_run):
            settings.stage("write")
            failures = write(survey, rewrites)
        if not failures:
            return Synced(tuple(rewrites), (*plan.findings, *failed))
        # Other edits may count on those that failed, so plan again without them.
        planner.lock([failure.path for failure in failures])
        failed += failures
