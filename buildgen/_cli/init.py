"""`buildgen init` and `buildgen schema`."""

import json
from pathlib import Path

import click

from buildgen._cli.options import Run, echo, examples, reads_workspace


@click.command(
    epilog=examples(
        "buildgen init", "buildgen init --module", "buildgen init --force", "buildgen init --print"
    )
)
@click.option("--force", is_flag=True, help="Replace the buildgen.toml that is there.")
@click.option("--print", "to_stdout", is_flag=True, help="Print the policy, and write nothing.")
@click.option(
    "--module", is_flag=True, help="Start a workspace: write MODULE.bazel for the lock file."
)
@reads_workspace
def init(run: Run, force: bool, to_stdout: bool, module: bool) -> None:
    """Learn buildgen.toml from the BUILD files that exist.

    Each learned line says its evidence. No BUILD file is changed.
    """
    from buildgen._learn.module_file import project_root
    from buildgen._learn.run import initialise

    root = project_root(Path.cwd()) if module else run.root
    with run.working() as settings:
        learned = initialise(root, settings, write=not to_stdout, force=force, with_module=module)
    if to_stdout:
        click.echo(learned.policy, nl=False)
    echo(learned.report, err=to_stdout)


@click.command(epilog=examples("buildgen schema > buildgen.schema.json"))
def schema() -> None:
    """Print the JSON Schema of buildgen.toml, for editors."""
    from buildgen._policy.validation import json_schema

    click.echo(json.dumps(json_schema(), indent=2))
