"""What the commands share."""

import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click

from buildgen._cli.progress import Progress, is_terminal
from buildgen._facts.survey import Settings
from buildgen._report.result import printable
from buildgen._workspace.root import find_root, relative_paths

Command = Callable[..., None]

_JOBS = click.IntRange(1, 61 if sys.platform == "win32" else None)  # Windows can wait for no more


class Run(NamedTuple):
    """A command's workspace, and how to read it."""

    no_cache: bool
    jobs: int | None
    profile: bool

    @property
    def root(self) -> Path:
        return find_root(Path.cwd())

    def paths(self, given: tuple[str, ...]) -> tuple[str, ...]:
        return relative_paths(self.root, Path.cwd(), given)

    @contextmanager
    def working(self, *, tracked_only: bool = False) -> Iterator[Settings]:
        with Progress(profile=self.profile) as progress:
            yield Settings(not self.no_cache, self.jobs, progress.stage, tracked_only)


def reads_workspace(command: Command) -> Command:
    """Adds the options for reading a workspace, and passes a `Run` as the first argument."""

    @click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
    @click.option("-j", "--jobs", type=_JOBS, help="Processes. Default: all cores.")
    @click.option("--profile", is_flag=True, help="Print the time of each stage.")
    @functools.wraps(command)
    def with_run(no_cache: bool, jobs: int | None, profile: bool, **others: Any) -> None:
        command(Run(no_cache, jobs, profile), **others)

    return with_run


def examples(*commands: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  {command}" for command in commands)


def wants_colour(*, err: bool = False) -> bool:
    return is_terminal(sys.stderr if err else sys.stdout) and not os.environ.get("NO_COLOR")


def echo(text: str, *, err: bool = False) -> None:
    click.echo(text, err=err, color=wants_colour(err=err))


def say(message: str) -> None:
    # Each line gets the prefix, so that no name from the workspace can begin a line of a CI log.
    for line in message.split("\n"):
        click.echo(f"buildgen: {printable(line)}", err=True)
