"""What a file's name says about how much a change to it matters.

Any file can matter, as data, as a lock file or to a `glob`. So only known scratch files are passed
over, and not the `node_modules` or `.idea` of watchfiles' own filter, which Bazel would enter.
"""

import re

from buildgen._workspace.paths import basename
from buildgen._workspace.root import ROOT_MARKERS
from buildgen._workspace.tree import BUILD_NAMES, TOOL_FOLDERS
from buildgen._workspace.writing import TEMPORARY_SUFFIX

_SCRATCH = re.compile(
    rf"""
      .*~ | \..*\.sw[a-px] | 4913      # Vim: backups, swap files, its test that it may write
    | \.\#.* | \#.*\# | flycheck_.*    # Emacs
    | .*___jb_(?:tmp|old)___ | .*\.kate-swp | \.goutputstream-.*
    | \.DS_Store | .*\.pyc | .*{re.escape(TEMPORARY_SUFFIX)} | .*\.buildgen-cache
    """,
    re.VERBOSE,
)


def is_scratch(path: str) -> bool:
    return is_tool_folder(path) or _SCRATCH.fullmatch(basename(path)) is not None


def is_tool_folder(path: str) -> bool:
    return basename(path) in TOOL_FOLDERS


def is_python(path: str) -> bool:
    return path.endswith((".py", ".pyi"))


def is_starlark(path: str) -> bool:
    return path.endswith(".bzl") or basename(path) in (*BUILD_NAMES, *ROOT_MARKERS)


def is_code(path: str) -> bool:
    """Whether it is of a kind that people type, and that a sync reads."""
    return is_python(path) or is_starlark(path) or path.endswith((".proto", ".toml"))
