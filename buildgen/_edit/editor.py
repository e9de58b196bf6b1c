"""Edits many BUILD files, in worker processes where that pays."""

import importlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

from buildgen._bazel.edits import Edit
from buildgen._edit.error import EditError

if TYPE_CHECKING:
    from buildgen._workspace.pool import Pool

_MOST_WORKERS = 4
_WORTH_HELPING = 30


class Job(NamedTuple):
    original: bytes | None
    edits: Sequence[Edit]
    model: bytes


class Editor:
    """Importing libcst takes as long as 200 edits, so workers do it while the plan is made."""

    def __init__(self, workers: int) -> None:
        self._workers = min(workers, _MOST_WORKERS)
        self._pool = _started(self._workers) if workers else None

    def edited(self, jobs: list[Job]) -> Iterator[bytes | EditError]:
        if self._pool is None:
            return map(_edited, jobs)
        own_share = len(jobs) // (self._workers + 2) if len(jobs) >= _WORTH_HELPING else 0
        theirs = self._pool.start(_edited, jobs[own_share:])
        return iter([*map(_edited, jobs[:own_share]), *theirs])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool:
            self._pool.close()


def _started(workers: int) -> "Pool | None":
    from buildgen._workspace.pool import CANNOT_START, Pool

    try:
        pool = Pool(workers, _load_libcst)
        pool.start(_edited, [Job(b"", (), b"")] * workers)  # only work makes them start
    except CANNOT_START:
        return None
    return pool


def _load_libcst() -> None:
    importlib.import_module("buildgen._edit.concrete")


def _edited(job: Job) -> bytes | EditError:
    from buildgen._edit.apply import apply_edits

    try:
        return apply_edits(*job)
    except EditError as error:
        return error
