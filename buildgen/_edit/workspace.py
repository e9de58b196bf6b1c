"""Makes the edits of a plan, in memory."""

import contextlib
import re
from collections.abc import Mapping, Sequence

from buildgen._bazel.edits import Edit, RemoveFile
from buildgen._edit.editor import Job, edit_files
from buildgen._findings import Finding
from buildgen._workspace.files import Files
from buildgen._workspace.root import ROOT_MARKERS
from buildgen._workspace.tree import Tree

TRY_AGAIN = "Remove the cause, and sync again."


def edited_files(
    tree: Tree, files: Files, edits: Mapping[str, Sequence[Edit]], workers: int
) -> tuple[dict[str, bytes | None], list[Finding]]:
    """The files as they will be, with None for one that goes; and why the others cannot be had."""
    jobs: dict[str, Job] = {}
    contents: dict[str, bytes | None] = {}
    failures = []
    model = b"" if all(map(tree.has_file, edits)) else _model(tree, files)
    for path, own in edits.items():
        try:
            if any(isinstance(edit, RemoveFile) for edit in own):
                contents[path] = None
            else:
                jobs[path] = Job(files.read(path) if tree.has_file(path) else None, own, model)
        except OSError as error:
            failures.append(failure(path, error.strerror, TRY_AGAIN))
    for path, new in zip(jobs, edit_files(list(jobs.values()), workers), strict=True):
        if isinstance(new, bytes):
            contents[path] = new
        else:
            failures.append(failure(path, new, "Make the change by hand; `check` lists it."))
    return contents, failures


def failure(path: str, reason: object, remedy: str) -> Finding:
    return Finding("write-failed", path, 1, f"this file was not changed: {reason}", remedy=remedy)


def _model(tree: Tree, files: Files) -> bytes:
    """A line whose ending new BUILD files copy."""
    for path in filter(tree.has_file, (*tree.build_files.values(), *ROOT_MARKERS)):
        with contextlib.suppress(OSError):
            if ending := re.search(rb"\r?\n", files.read(path)):
                return ending[0]
    return b""
