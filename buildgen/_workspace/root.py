"""Finds the workspace, and places the paths that a user names within it."""

import os
from collections.abc import Sequence
from pathlib import Path

from buildgen._errors import BuildgenError

ROOT_MARKERS = ("MODULE.bazel", "REPO.bazel", "WORKSPACE", "WORKSPACE.bazel")


def find_root(start: Path) -> Path:
    start = start.resolve()
    for folder in (start, *start.parents):
        if any((folder / marker).is_file() for marker in ROOT_MARKERS):
            return folder
    raise BuildgenError(
        f"{start} is in no Bazel workspace: no folder at or above it has "
        f"{', '.join(ROOT_MARKERS[:-1])} or {ROOT_MARKERS[-1]}.\n"
        "To start one, create a MODULE.bazel with a bazel_dep on rules_python."
    )


def relative_paths(root: Path, start: Path, paths: Sequence[str]) -> tuple[str, ...]:
    """Workspace-relative forms of `paths`, which need not exist. The root itself is ""."""
    return tuple(sorted({_relative_path(root, start, path) for path in paths}))


def _relative_path(root: Path, start: Path, path: str) -> str:
    named = Path(os.path.normpath(start.resolve() / path))
    # A link within the workspace keeps its own name; only the way to the workspace is resolved.
    for folder in reversed((named, *named.parents)):
        if Path(os.path.realpath(folder)) == root:
            return "/".join(named.relative_to(folder).parts)
    raise BuildgenError(f"{path} is outside the workspace {root}")
