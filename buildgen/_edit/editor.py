"""Edits many BUILD files, in worker processes where that pays."""

from collections.abc import Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from buildgen._bazel.edits import Edit
from buildgen._edit import apply
from buildgen._edit.error import EditError

_WORTH_A_POOL = 50


class Job(NamedTuple):
    """The arguments of `apply_edits` for one file."""

    original: bytes | None
    edits: Sequence[Edit]
    model: bytes


def edit_files(jobs: list[Job], workers: int) -> list[bytes | EditError]:
    if workers > 1 and len(jobs) >= _WORTH_A_POOL:
        from buildgen._workspace.pool import CANNOT_START, Pool

        with suppress(*CANNOT_START), closing(Pool(workers)) as pool:
            return list(pool.start(_edited, jobs))
    return list(map(_edited, jobs))


def _edited(job: Job) -> bytes | EditError:
    try:
        return apply.apply_edits(*job)
    except EditError as error:
        return error
