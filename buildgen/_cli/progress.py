"""Shows the stage of a slow run on a terminal, and times the stages for `--profile`."""

import os
import sys
import threading
import time
from typing import Self, TextIO

import click

from buildgen._report.result import printable

_QUIET_SECONDS = 1.0


def is_terminal(stream: TextIO | None) -> bool:
    """Python has None for a stream that was closed before it started."""
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


class Progress:
    def __init__(self, *, profile: bool) -> None:
        self._profile = profile
        self._stage = "start"
        self._began = self._since = time.perf_counter()
        self._seconds: dict[str, float] = {}
        self._done = threading.Event()
        self._display = threading.Thread(target=self._show, daemon=True)

    def stage(self, name: str) -> None:
        now = time.perf_counter()
        self._seconds[self._stage] = self._seconds.get(self._stage, 0) + now - self._since
        self._stage, self._since = name, now

    def __enter__(self) -> Self:
        if is_terminal(sys.stderr):
            self._display.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stage("done")
        self._done.set()
        if self._display.is_alive():
            self._display.join()
        if self._profile:
            for name, seconds in [*self._seconds.items(), ("total", self._since - self._began)]:
                click.echo(f"{seconds:7.3f} s  {printable(name)}", err=True)

    def _show(self) -> None:
        # Unbuffered writes take no lock that a forked worker could inherit.
        width, pause = 0, _QUIET_SECONDS
        while not self._done.wait(pause):
            line = f"buildgen: {printable(self._stage)} ({time.perf_counter() - self._began:.1f} s)"
            os.write(sys.stderr.fileno(), f"\r{line:{width}}".encode())
            width, pause = len(line), 0.1
        if width:
            os.write(sys.stderr.fileno(), f"\r{'':{width}}\r".encode())
