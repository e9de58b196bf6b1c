"""Finds the saved files that are half written or half typed."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from buildgen._python import text
from buildgen._python.source import Problem
from buildgen._python.syntax import MAX_PARSED_CHARS, syntax_problem
from buildgen._starlark import parse as starlark
from buildgen._starlark.limits import StarlarkError
from buildgen._watch.names import is_python, is_starlark
from buildgen._workspace.files import read_stamped

# An editor may move a file away, or empty it, before it writes the new text.
_SAVING_SECONDS = 1.0
# After that long nobody is typing, and the sync treats the file as it does any broken one.
_TYPING_SECONDS = 30.0
# More come from a tool, and parsing them all would take longer than the sync.
_MOST_PARSED = 100


class _Wait(NamedTuple):
    until: float
    reason: str


class Unfinished:
    """The changed files for which a sync should wait."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._unseen: set[str] = set()
        self._waits: dict[str, _Wait] = {}

    def note(self, paths: Iterable[str]) -> None:
        self._unseen.update(paths)

    def awaited(self) -> str | None:
        """What there is to wait for: None if nothing, and empty if it will be over in a moment."""
        are_few = len(self._unseen) <= _MOST_PARSED
        while self._unseen:
            path = self._unseen.pop()
            self._waits[path] = self._wait_for(path, parse=are_few)
        now = time.monotonic()
        self._waits = {path: wait for path, wait in self._waits.items() if wait.until > now}
        return max((wait.reason for wait in self._waits.values()), default=None)

    def _wait_for(self, path: str, *, parse: bool) -> _Wait:
        file, now = self._root / path, time.monotonic()
        data, _ = read_stamped(str(file))
        if isinstance(data, OSError) or not data:
            return _Wait(now + _SAVING_SECONDS, "")
        if parse and (problem := _syntax_problem(path, data)):
            with suppress(OSError):
                age = abs(time.time() - file.stat().st_mtime)
                reason = f"{path} to parse (line {problem.line}: {problem.message})"
                return _Wait(now + _TYPING_SECONDS - age, reason)
        return _Wait(now, "")


def _syntax_problem(path: str, data: bytes) -> Problem | None:
    if len(data) > MAX_PARSED_CHARS:
        return None
    if is_python(path):
        code, problem = text.decode(data)
        return problem or syntax_problem(text.unix_lines(code))
    if is_starlark(path):
        try:
            starlark.parse(starlark.decode(data))
        except StarlarkError as error:
            return Problem(error.line or 1, error.reason)
    return None
