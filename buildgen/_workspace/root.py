"""Finds the workspace, and places the paths that a user names within it."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from buildgen._errors import BuildgenError

ROOT_MARKERS = ("MODULE.bazel", "REPO.bazel", "WORKSPACE", "WORKSPACE.bazel")
_OWN_DECLARATION = re.compile(r"^(?:module|workspace)\(([^)]*)", re.MULTILINE)
_ARGUMENT = re.compile(r"""(\w+)\s*=\s*["']([^"']*)""")


def find_root(start: Path) -> Path:
    start = start.resolve()
    for folder in (start, *start.parents):
        if any((folder / marker).is_file() for marker in ROOT_MARKERS):
            return folder
    raise BuildgenError(
        f"{start} is in no Bazel workspace: no folder at or above it has "
        f"{', '.join(ROOT_MARKERS[:-1])} or {ROOT_MARKERS[-1]}.\n"
        "To start one, run `buildgen init --module` to create a MODULE.bazel with rules_python."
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


def own_prefixes(exists: Callable[[str], bool], text_of: Callable[[str], str]) -> tuple[str, ...]:
    """How a label starts that calls this repository by its name."""
    texts = map(text_of, filter(exists, ROOT_MARKERS))
    calls = [dict(_ARGUMENT.findall(x)) for t in texts for x in _OWN_DECLARATION.findall(t)]
    return tuple(f"@{call.get('repo_name') or call.get('name')}//" for call in calls)
