"""`buildgen bot`."""

import sys
from functools import partial
from pathlib import Path

import click

from buildgen._cli.options import examples
from buildgen._facts.survey import Settings
from buildgen._workspace.root import find_root, relative_paths

_EXAMPLES = examples(
    "buildgen bot --dry-run",
    "buildgen bot",
    "buildgen bot --branch buildgen/payments payments billing",
    "buildgen bot --forge gitea --api-url https://git.example.com/api/v1 --repo team/shop",
)


@click.command(epilog=_EXAMPLES)
@click.argument("paths", nargs=-1, type=click.Path())
@click.option("--branch", default="buildgen/sync", show_default=True, help="The bot's own branch.")
@click.option("--base", default="", metavar="BRANCH", help="The branch to sync and to merge into.")
@click.option("--remote", default="origin", show_default=True, help="The git remote to use.")
@click.option("--forge", default="", metavar="github|gitlab|gitea", help="The kind of forge.")
@click.option("--api-url", default="", metavar="URL", help="The root of the forge's REST API.")
@click.option("--repo", default="", metavar="OWNER/NAME", help="The repository on the forge.")
@click.option(
    "--dry-run", is_flag=True, help="Print the pull request and its diff. Needs no token."
)
def bot(paths: tuple[str, ...], dry_run: bool, **names: str) -> None:
    """Keep one pull request that syncs the base branch.

    The bot works in a temporary clone, and leaves this checkout alone. It opens the pull request,
    updates it, and closes it when the drift is gone. It stops once a person commits to the branch.

    The token is read from BUILDGEN_TOKEN. Base, forge, API and repository are detected from the
    remote and from CI variables. PATHS limit the edits.
    """
    from buildgen._bot.run import Options, run_bot
    from buildgen._pipeline import sync_workspace

    start = Path.cwd()
    root = find_root(start)
    options = Options(paths=relative_paths(root, start, paths), dry_run=dry_run, **names)
    # The clone is new each time, so its cache would only crowd out those of real checkouts.
    outcome = run_bot(root, options, partial(sync_workspace, settings=Settings(use_cache=False)))
    click.echo(outcome.report)
    sys.exit(1 if outcome.needs_person else 0)
