"""Edits many BUILD files, in worker processes where that pays."""

import importlib
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple, Self

from buildgen._bazel.edits import Edit
from buildgen._edit.error import EditError

if TYPE_CHECKING:
    from buildgen._workspace.pool import Pool

_MOST_WORKERS = 4
_IMPORT_IN_EDITS = 100


class Job(NamedTuple):
    original: bytes | None
    edits: Sequence[Edit]
    model: bytes


class Editor:
    """Importing libcst takes as long as many edits, so workers do it while the plan is made."""

    def __init__(self, workers: int) -> None:
        self._workers = min(workers, _MOST_WORKERS)
        self._pool = _started(self._workers) if workers else None

    def edited(self, jobs: list[Job]) -> Iterator[bytes | EditError]:
        if self._pool is None:
            return map(_edited, jobs)
        # This process has libcst still to import, and so takes a little less than a worker.
        totals = list(accumulate(len(job.edits) for job in jobs))
        own_share = bisect(totals, (sum(totals[-1:]) - _IMPORT_IN_EDITS) / (self._workers + 1))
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
