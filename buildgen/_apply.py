"""Turns the edits of a plan into new BUILD files, in memory or on disk."""

import errno
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from buildgen._edit.workspace import TRY_AGAIN, edited_files, failure
from buildgen._errors import BuildgenError, ChangedMeanwhile
from buildgen._facts.survey import Survey
from buildgen._findings import Finding
from buildgen._plan.plan import Plan
from buildgen._workspace.transaction import Transaction
from buildgen._workspace.writing import destination

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Rewrite(NamedTuple):
    """One BUILD file before and after. A new one has no `old`, and one that goes no `new`."""

    path: str
    old: bytes | None
    new: bytes | None


def render(survey: Survey, plan: Plan) -> tuple[list[Rewrite], list[Finding]]:
    """The files as they will be, and a finding for each that cannot be edited."""
    facts = survey.facts.as_if(plan.prepared) if plan.prepared else survey.facts
    contents, failures = edited_files(facts.tree, facts.files, plan.edits, survey.jobs)
    rewrites = []
    for path, new in ({**plan.prepared, **contents}).items():
        old = survey.files.read(path) if survey.tree.has_file(path) else None
        if new != old:
            rewrites.append(Rewrite(path, old, new))
    return rewrites, failures


def write(survey: Survey, rewrites: list[Rewrite]) -> list[Finding]:
    """Write all the files, or none and return a finding for each that stands in the way."""
    if not rewrites:
        return []
    if survey.files.changed_meanwhile:
        raise ChangedMeanwhile("files changed during the sync; nothing was written")
    transaction = Transaction(survey.root)
    try:
        failures = list(_stage(survey, rewrites, transaction))
        if not failures:
            transaction.commit()
        return failures
    finally:
        transaction.discard()


def _stage(survey: Survey, rewrites: list[Rewrite], transaction: Transaction) -> Iterator[Finding]:
    shared = _shared_build_files(survey)
    for path, old, new in rewrites:
        if old is None and survey.files.is_untracked(path):
            yield failure(path, "git does not track it", "Add it with `git add`, or delete it.")
            continue
        try:
            real = destination(survey.root, path)
            if real in shared:
                raise BuildgenError("several packages share it through a symlink")
            real_path = path if new is None else real.relative_to(survey.root).as_posix()
            transaction.stage(real_path, new, old)
        except BuildgenError as error:
            yield failure(path, error, "Make the change by hand, or add the file to `exclude`.")
        except OSError as error:
            if error.errno in _NO_ROOM:  # leaving this one file out would not help
                message = f"cannot write {path}: {error.strerror}; nothing was written"
                raise BuildgenError(message) from error
            yield failure(path, error.strerror, TRY_AGAIN)


def _shared_build_files(survey: Survey) -> set[Path]:
    """Where an edit for one package would change another too."""
    users: Counter[str] = Counter()
    for package, path in survey.tree.build_files.items():
        if package not in survey.tree.links:
            file = f"{survey.root}/{path}"
            users[os.path.realpath(file) if os.path.islink(file) else os.path.normpath(file)] += 1
    return {Path(file) for file, count in users.items() if count > 1}
