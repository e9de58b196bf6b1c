"""The `buildgen` command."""

import contextlib
import gc
import io
import os
import sys
from typing import Any, NoReturn

import click

from buildgen import __version__
from buildgen._cli.bot import bot
from buildgen._cli.init import init, schema
from buildgen._cli.interrupts import interruptible
from buildgen._cli.options import examples, say
from buildgen._cli.questions import QUESTIONS
from buildgen._cli.sync import baseline, check, sync
from buildgen._errors import BuildgenError, describe

_CANNOT_RUN = 2
# What a shell reports for a program that SIGINT or SIGPIPE ends.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with interruptible():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except BrokenPipeError:
            ctx.exit(_PIPE_CLOSED)
        except (BuildgenError, OSError) as error:
            _give_up(describe(error))


def _give_up(message: str) -> NoReturn:
    with contextlib.suppress(OSError):
        say(message)
    sys.exit(_CANNOT_RUN)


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
    if sys.getfilesystemencoding() != "utf-8":
        # Python would misread file names with accents, and their targets would look deleted.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them is slow
    gc.disable()  # a run makes millions of small objects, and keeps nearly all of them
    for stream in _open_streams():
        stream.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="buildgen")
    except MemoryError:
        _give_up("out of memory")
    except Exception as error:  # Python's own status for this, 1, would pass for drift
        if sys.flags.dev_mode:
            raise
        _give_up(f"internal error: {error!r}\nRun again with PYTHONDEVMODE=1 to see where.")
    finally:
        gc.freeze()  # else Python would walk through them all once more as it exits
        _drop_unwritable_output()


def _open_streams() -> list[io.TextIOWrapper]:
    return [stream for stream in (sys.stdout, sys.stderr) if isinstance(stream, io.TextIOWrapper)]


def _drop_unwritable_output() -> None:
    """Otherwise Python tries again as it exits, and complains."""
    for stream in _open_streams():
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
