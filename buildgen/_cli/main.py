"""The `buildgen` command."""

import gc
import io
import os
import sys
from typing import Any

import click

from buildgen import __version__
from buildgen._cli.bot import bot
from buildgen._cli.init import init, schema
from buildgen._cli.options import examples
from buildgen._cli.questions import QUESTIONS
from buildgen._cli.sync import baseline, check, sync
from buildgen._errors import BuildgenError

_CANNOT_RUN = 2
_INTERRUPTED = 130


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly
        except (BuildgenError, OSError) as error:
            click.echo(f"buildgen: {error}", err=True)
            ctx.exit(_CANNOT_RUN)


@click.group(
    cls=_Group,
    commands=[sync, check, baseline, init, schema, bot, *QUESTIONS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples("buildgen init", "buildgen sync --diff", "buildgen check --since origin/main"),
)
@click.version_option(__version__, prog_name="buildgen", message="%(prog)s %(version)s")
@click.option(
    "-C", "folder", type=click.Path(exists=True, file_okay=False), help="Start in this folder."
)
def cli(folder: str | None) -> None:
    """Keep Bazel BUILD files in step with Python imports.

    buildgen works from any folder of a workspace, and runs neither Bazel nor your code.
    """
    if folder:
        os.chdir(folder)


def main() -> None:
    gc.disable()  # a run makes millions of small objects, and keeps nearly all of them
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    cli(prog_name="buildgen")
