"""`buildgen sync`, `check` and `baseline`."""

import importlib
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from buildgen._baseline import BASELINE_FILE, Baseline, Identity, write_baseline
from buildgen._cli.options import Run, echo, examples, reads_workspace, wants_colour
from buildgen._findings import Finding
from buildgen._pipeline import Synced, check_workspace, sync_workspace
from buildgen._report import text
from buildgen._report.result import Result, counted
from buildgen._workspace.paths import is_within

_FORMATS = ("text", "diff", "json", "github", "sarif")

_paths = click.argument("paths", nargs=-1, type=click.Path(readable=False))
_since = click.option(
    "--since",
    metavar="REV",
    help="Only what changed since the merge base with REV, and its effects.",
)


@click.command(
    epilog=examples(
        "buildgen sync",
        "buildgen sync --diff",
        "buildgen sync shop/cart.py billing",
        "buildgen sync --since origin/main",
    )
)
@_paths
@click.option("--diff", is_flag=True, help="Show the edits, and write nothing.")
@_since
@reads_workspace
def sync(run: Run, paths: tuple[str, ...], diff: bool, since: str | None) -> None:
    """Bring BUILD files in step with the imports.

    PATHS, files or folders that may have been deleted, limit the edits and findings. The status is
    1 if errors remain for a person to settle; all safe edits are written all the same.
    """
    known = Baseline(run.root)
    with run.working() as settings:
        synced = sync_workspace(run.root, run.paths(paths), since, settings, dry_run=diff)
    drift = [finding for finding in synced.findings if finding.is_drift]
    left = [finding for finding in synced.findings if not finding.is_drift]
    new = known.new(left)
    result = Result(drift + new, _fix_command(paths, since), len(left) - len(new))
    if diff:
        _print_diff(synced, result)
    else:
        # A file that could not be written was not checked either.
        is_sure = all(finding.code != "write-failed" for finding in left)
        if is_sure and (fixed := _fixed(known, left, run.paths(paths), since)):
            write_baseline(run.root, known.entries - fixed)
            echo(f"Pruned {counted(len(fixed), 'fixed finding')} from {BASELINE_FILE}.")
        echo(text.render_synced(result))
    sys.exit(_status(new))


@click.command(
    epilog=examples(
        "buildgen check",
        "buildgen check --format diff shop",
        "buildgen check --format github --since origin/main",
    )
)
@_paths
@click.option("--format", "form", type=click.Choice(_FORMATS), default="text", show_default=True)
@_since
@click.option("--no-baseline", is_flag=True, help="Report the findings in the baseline too.")
@reads_workspace
def check(
    run: Run, paths: tuple[str, ...], form: str, since: str | None, no_baseline: bool
) -> None:
    """Fail if BUILD files have drifted from the imports. Writes nothing.

    The status is 0 if all is in step, 1 for drift or other errors, and 2 if buildgen cannot run.
    """
    with run.working() as settings:
        if form == "diff":
            synced = sync_workspace(run.root, run.paths(paths), since, settings, dry_run=True)
        else:
            synced = Synced((), tuple(check_workspace(run.root, run.paths(paths), since, settings)))
    findings = new = list(synced.findings)
    stale: list[Finding] = []
    if not no_baseline:
        known = Baseline(run.root)
        new = known.new(findings)
        stale = known.stale_findings(_fixed(known, findings, run.paths(paths), since))
    prefix = _prefix_in_repository(run.root)
    result = Result(new + stale, _fix_command(paths, since), len(findings) - len(new), prefix)
    if form == "diff":
        _print_diff(synced, result)
    else:
        echo(importlib.import_module(f"buildgen._report.{form}").render(result))
    sys.exit(_status(new))


@click.command(epilog=examples("buildgen baseline", "buildgen baseline --prune"))
@click.option("--prune", is_flag=True, help="Only drop the findings that are fixed; add none.")
@reads_workspace
def baseline(run: Run, prune: bool) -> None:
    """Record today's findings, so that only new ones fail `check`."""
    with run.working() as settings:
        entries: set[Identity] = {f.identity for f in check_workspace(run.root, (), None, settings)}
    if prune:
        entries &= Baseline(run.root).entries
    write_baseline(run.root, entries)
    echo(f"{BASELINE_FILE} holds {counted(len(entries), 'finding')}.")


def _fixed(
    known: Baseline, findings: Sequence[Finding], paths: Sequence[str], since: str | None
) -> set[Identity]:
    def was_checked(path: str) -> bool:
        return since is None and any(is_within(path, folder) for folder in paths or [""])

    return known.fixed(findings, was_checked)


def _print_diff(synced: Synced, result: Result) -> None:
    """The patch alone goes to stdout, so that it can be applied."""
    from buildgen._report.diff import unified_diff

    drifting = {finding.build_file for finding in result.findings}
    for rewrite in synced.rewrites:
        if not result.in_baseline or rewrite.path in drifting:
            click.echo(unified_diff(*rewrite, colour=wants_colour()), nl=False)
    last_line = text.summary(result, "needed") + text.fix_hint(result)
    echo("\n".join([*text.for_a_person(result.findings), last_line]), err=True)


def _fix_command(paths: Sequence[str], since: str | None) -> str:
    folder = click.get_current_context().find_root().params.get("folder")
    words = ["buildgen", *(["-C", folder] if folder else []), "sync"]
    words += ["--since", since] if since is not None else []
    words += ["--"] * any(path.startswith("-") for path in paths)
    return shlex.join([*words, *paths])


def _prefix_in_repository(root: Path) -> str:
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    return "".join(f"{part}/" for part in root.relative_to(top).parts)


def _status(findings: Sequence[Finding]) -> int:
    return int(any(finding.severity == "error" for finding in findings))
