"""`buildgen sync`, `check` and `baseline`."""

import importlib
import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from buildgen._baseline import BASELINE_FILE, Baseline, Identity, write_baseline
from buildgen._cli.options import Run, echo, examples, reads_workspace, wants_colour
from buildgen._errors import BuildgenError
from buildgen._findings import Finding
from buildgen._pipeline import Synced, check_workspace, sync_workspace
from buildgen._report import text
from buildgen._report.result import Result, counted, place, printable

if TYPE_CHECKING:
    from buildgen._apply import Rewrite

_FORMATS = ("text", "diff", "json", "github", "gitlab", "sarif")

_paths = click.argument("paths", nargs=-1, type=click.Path(readable=False))
_since = click.option(
    "--since",
    metavar="REV",
    help="Only what changed since the merge base with REV, and its effects.",
)
_tracked_only = click.option(
    "--tracked-only/--no-tracked-only",
    # The hooks pass no flag, as a user's own `args` would replace it.
    default=lambda: os.environ.get("PRE_COMMIT") == "1",
    help="See only the files that git tracks or has staged. On by default under pre-commit.",
)


@click.command(
    epilog=examples(
        "buildgen sync",
        "buildgen sync --diff",
        "buildgen sync shop/cart.py billing",
        "buildgen sync --since origin/main",
        "buildgen sync --watch",
    )
)
@_paths
@click.option("--diff", is_flag=True, help="Show the edits, and write nothing.")
@_since
@click.option("--watch", is_flag=True, help="Keep running, and sync whenever a file is saved.")
@_tracked_only
@reads_workspace
def sync(
    run: Run, paths: tuple[str, ...], diff: bool, since: str | None, watch: bool, tracked_only: bool
) -> None:
    """Bring BUILD files in step with the imports.

    PATHS, files or folders that may have been deleted, limit the edits and findings. The status is
    1 if errors remain for a person to settle; all safe edits are written all the same.
    """
    if watch:
        given = {"--diff": diff, "--since": since is not None, "--tracked-only": tracked_only}
        if clash := next(filter(given.get, given), None):
            raise click.UsageError(f"--watch cannot be used with {clash}.")
        from buildgen._cli.watch import sync_on_save

        sync_on_save(run, paths)
        return
    known = Baseline.read(run.root)
    with run.working(tracked_only=tracked_only) as settings:
        synced = sync_workspace(run.root, run.paths(paths), since, settings, dry_run=diff)
    drift = [finding for finding in synced.findings if finding.is_drift]
    left = [finding for finding in synced.findings if not finding.is_drift]
    new = known.new(left)
    result = Result(run.root, drift + new, _fix_command(paths, since), len(left) - len(new))
    if diff:
        _print_diff(synced.rewrites, result)
    else:
        if _is_whole(run, paths, since) and (fixed := known.fixed(left)):
            write_baseline(run.root, known.entries - fixed)
            echo(f"Pruned {counted(len(fixed), 'fixed finding')} from {BASELINE_FILE}.")
        echo(text.render_synced(result._replace(files_written=synced.build_files_written)))
        # pre-commit stops a commit if a tracked file has changed, but overlooks a new one.
        if tracked_only and (created := [x.path for x in synced.rewrites if x.old is None]):
            echo(f"Add the new files to the commit: {_add_command(run.root, created)}")
            sys.exit(1)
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
@_tracked_only
@reads_workspace
def check(
    run: Run,
    paths: tuple[str, ...],
    form: str,
    since: str | None,
    no_baseline: bool,
    tracked_only: bool,
) -> None:
    """Fail if BUILD files have drifted from the imports. Writes nothing.

    The status is 0 if all is in step, 1 for drift or other errors, and 2 if buildgen cannot run.
    """
    known = Baseline() if no_baseline else Baseline.read(run.root)
    with run.working(tracked_only=tracked_only) as settings:
        if form == "diff":
            synced = sync_workspace(run.root, run.paths(paths), since, settings, dry_run=True)
        else:
            synced = Synced((), tuple(check_workspace(run.root, run.paths(paths), since, settings)))
    new = known.new(synced.findings)
    stale = known.stale_findings(synced.findings) if _is_whole(run, paths, since) else []
    in_baseline = len(synced.findings) - len(new)
    result = Result(run.root, new + stale, _fix_command(paths, since), in_baseline)
    if form == "diff":
        accepted = {f.build_file for f in synced.findings} - {f.build_file for f in new}
        rewrites = [rewrite for rewrite in synced.rewrites if rewrite.path not in accepted]
        _print_diff(rewrites if result.drift else [], result)
    else:
        echo(importlib.import_module(f"buildgen._report.{form}").render(result))
    sys.exit(_status(new))


@click.command(epilog=examples("buildgen baseline", "buildgen baseline --prune"))
@click.option("--prune", is_flag=True, help="Only drop the findings that are fixed; add none.")
@reads_workspace
def baseline(run: Run, prune: bool) -> None:
    """Record today's findings, so that only new ones fail `check`."""
    with run.working() as settings:
        findings = check_workspace(run.root, (), None, settings)
    entries = _pruned(run.root, findings) if prune else {f.identity for f in findings}
    write_baseline(run.root, entries)
    echo(f"{BASELINE_FILE} holds {counted(len(entries), 'finding')}.")


def _pruned(root: Path, findings: Sequence[Finding]) -> set[Identity]:
    if not (root / BASELINE_FILE).exists():
        raise BuildgenError(f"there is no {BASELINE_FILE}; record one with `buildgen baseline`")
    known = Baseline.read(root)
    if blockers := known.blockers(findings):
        raise BuildgenError(
            f"{place(blockers[0])}: {blockers[0].code}: repair this first, since the findings "
            "that it hides would be pruned"
        )
    return known.entries - known.fixed(findings)


def _is_whole(run: Run, paths: tuple[str, ...], since: str | None) -> bool:
    """Only a run on everything can tell that a finding of the baseline is fixed."""
    return since is None and (not paths or "" in run.paths(paths))


def _print_diff(rewrites: Sequence["Rewrite"], result: Result) -> None:
    """The patch alone goes to stdout, so that it can be applied."""
    from buildgen._report.diff import unified_diff

    for rewrite in rewrites:
        click.echo(unified_diff(*rewrite, colour=wants_colour()), nl=False)
    echo("\n".join([*text.for_a_person(result), text.last_line(result)]), err=True)


def _fix_command(paths: Sequence[str], since: str | None) -> str:
    words = ["buildgen", *_folder_option(), "sync"]
    if click.get_current_context().params["tracked_only"]:
        words.append("--tracked-only")
    if since is not None:
        words += ["--since", since]
    if any(path.startswith("-") for path in paths):
        words.append("--")
    return shlex.join([*words, *paths])


def _add_command(root: Path, paths: Sequence[str]) -> str:
    from_here = (os.path.relpath(root / path) for path in paths)
    return printable(shlex.join(["git", *_folder_option(), "add", "--", *from_here]))


def _folder_option() -> list[str]:
    folder = click.get_current_context().find_root().params.get("folder")
    return ["-C", folder] if folder else []


def _status(findings: Sequence[Finding]) -> int:
    return int(any(finding.severity == "error" for finding in findings))
