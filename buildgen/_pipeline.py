"""The stages in order: list -> read -> index -> plan -> apply.

Later stages are imported where they begin, so that a run that the cache answers loads none of them.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from buildgen._facts.survey import Settings, Survey
from buildgen._findings import Finding

if TYPE_CHECKING:
    from buildgen._apply import Rewrite
    from buildgen._plan.planner import Planner

_DEFAULTS = Settings()


class Synced(NamedTuple):
    rewrites: tuple["Rewrite", ...]
    findings: tuple[Finding, ...]

    @property
    def written(self) -> tuple[str, ...]:
        return tuple(rewrite.path for rewrite in self.rewrites)


def check_workspace(
    root: Path, paths: Sequence[str], since: str | None = None, settings: Settings = _DEFAULTS
) -> list[Finding]:
    def findings() -> list[Finding]:
        from buildgen._plan.planner import Planner

        return Planner(survey.facts, settings.stage, paths, since).plan().findings

    with Survey(root, settings) as survey:
        if since is not None:  # the answer depends on git too
            return findings()
        return [Finding.from_json(row) for row in survey.result(list(paths), findings)]


def sync_workspace(
    root: Path,
    paths: Sequence[str],
    since: str | None = None,
    settings: Settings = _DEFAULTS,
    *,
    dry_run: bool = False,
) -> Synced:
    from buildgen._apply import remove_leftovers
    from buildgen._plan.planner import Planner
    from buildgen._workspace.transaction import finish_interrupted
    from buildgen._workspace.writing import sole_writer

    settings.stage("wait for other syncs")
    with sole_writer(root):
        if not dry_run:
            finish_interrupted(root)
        with Survey(root, settings) as survey:
            if not dry_run:
                remove_leftovers(survey)
            planner = Planner(survey.facts, settings.stage, paths, since)
            return _apply_plan(survey, planner, settings, dry_run=dry_run)


def _apply_plan(survey: Survey, planner: "Planner", settings: Settings, *, dry_run: bool) -> Synced:
    from buildgen._apply import render, write

    failed: list[Finding] = []
    while True:
        plan = planner.plan()
        settings.stage("edit")
        rewrites, failures = render(survey, plan)
        if not (failures or dry_run):
            settings.stage("write")
            failures = write(survey, rewrites)
        if not failures:
            return Synced(tuple(rewrites), (*plan.findings, *failed))
        # Other edits may count on those that failed, so plan again without them.
        planner.lock([failure.path for failure in failures])
        failed += failures
