"""Turns the edits of a plan into new BUILD files, in memory or on disk."""

import contextlib
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from buildgen._errors import BuildgenError
from buildgen._facts.survey import Survey
from buildgen._findings import Finding
from buildgen._plan.plan import Plan
from buildgen._workspace.transaction import Transaction
from buildgen._workspace.writing import TEMPORARY_SUFFIX, destination


class Rewrite(NamedTuple):
    path: str
    old: bytes | None
    new: bytes


def render(survey: Survey, plan: Plan) -> tuple[list[Rewrite], list[Finding]]:
    """The files as they will be, and a finding for each that cannot be edited."""
    if not plan.edits:
        return [], []
    from buildgen._edit.apply import EditError, apply_edits

    rewrites, failures = [], []
    for path, edits in plan.edits.items():
        try:
            old = survey.files.read(path) if survey.tree.has_file(path) else None
            rewrites.append(Rewrite(path, old, apply_edits(old, edits)))
        except (EditError, OSError) as error:
            failures.append(
                _failure(path, str(error), "Make the change by hand; `check` lists it.")
            )
    return rewrites, failures


def write(survey: Survey, rewrites: list[Rewrite]) -> list[Finding]:
    """Write all the files, or none and return a finding for each that stands in the way."""
    transaction = Transaction(survey.root)
    try:
        failures = list(_stage(survey, rewrites, transaction))
        if survey.files.changed_meanwhile:
            raise BuildgenError("files changed during the sync; nothing was written")
        if not failures:
            transaction.commit()
        return failures
    finally:
        transaction.discard()


def remove_leftovers(survey: Survey) -> None:
    """Delete what a killed sync had staged."""
    for path in survey.tree.ending_in(TEMPORARY_SUFFIX):
        with contextlib.suppress(OSError):
            os.unlink(survey.root / path)


def _stage(survey: Survey, rewrites: list[Rewrite], transaction: Transaction) -> Iterator[Finding]:
    links = (
        [path for path in survey.tree.build_files.values() if os.path.islink(survey.root / path)]
        if rewrites
        else []
    )
    linked_to = Counter(Path(os.path.realpath(survey.root / path)) for path in links)
    for path, _, new in rewrites:
        try:
            real = destination(survey.root, path)
            is_build_file = (
                real.relative_to(survey.root).as_posix() in survey.tree.build_files.values()
                if real in linked_to
                else False
            )
            if linked_to[real] + is_build_file > 1:
                raise BuildgenError("several packages share it through a symlink")
            transaction.stage(real, new, survey.files.digest(path))
        except (OSError, BuildgenError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            yield _failure(path, str(reason), "Remove the cause, and sync again.")


def _failure(path: str, reason: str, remedy: str) -> Finding:
    return Finding("write-failed", path, 1, f"this file was not changed: {reason}", remedy=remedy)
