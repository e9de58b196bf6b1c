"""Reads a change from git."""

import os
import re
from contextlib import suppress
from pathlib import Path
from posixpath import splitext

from buildgen._errors import BuildgenError
from buildgen._history.change import Change
from buildgen._history.moves import find_moves
from buildgen._workspace.files import Files, digest_of
from buildgen._workspace.git import git, read_blobs, untracked_files
from buildgen._workspace.paths import basename
from buildgen._workspace.tree import BUILD_NAMES, Tree

MOST_COMMITS = 200
"""How far a run may look back."""

# Unlike `git diff`, the commands that take these neither write the index nor run a diff driver.
_RAW = ("--raw", "-r", "-z", "--no-renames", "--relative", "--ignore-submodules")
_RAW_ENTRY = re.compile(rb":\d+ \d+ (\w+) \w+ (\w)\0([^\0]*)\0")

_Version = tuple[str, str]
"""A path, and the id of the blob that it held before some change; empty if it did not exist."""


def read_change(tree: Tree, files: Files, base: str, commits: int = 0) -> Change:
    """From the commit `base` to the files on disk, with as many `commits` before as git has.

    History only lets a sync do more, so a failure of git is no failure of the run.
    """
    root = Path(files.root)
    with suppress(BuildgenError):
        if base:
            versions = _versions(git(root, "diff-index", *_RAW, base, "--"))
            versions += [(path, "") for path in untracked_files(root)]
            return _change(tree, files, versions + _in_commits(root, base, commits))
    return Change()


def _in_commits(root: Path, last: str, count: int) -> list[_Version]:
    """Newest first. The oldest commit of a shallow clone has no parent, and shows no change."""
    if not count:
        return []
    lines = git(root, "rev-list", "--first-parent", "--parents", f"-{count}", last).splitlines()
    pairs = b"".join(b" ".join(line.split()[:2]) + b"\n" for line in lines)
    return _versions(git(root, "diff-tree", "--stdin", "--no-commit-id", *_RAW, stdin=pairs))


def _versions(raw: bytes) -> list[_Version]:
    entries = _RAW_ENTRY.findall(raw)
    return [(os.fsdecode(path), "" if x == b"A" else blob.decode()) for blob, x, path in entries]


def _change(tree: Tree, files: Files, versions: list[_Version]) -> Change:
    added = {path for path, blob in versions if not blob and tree.has_file(path)}
    last = {path: blob for path, blob in reversed(versions) if blob and not tree.has_file(path)}
    deleted = {path for path in last if not files.exists(path)}
    # A move keeps the suffix, which spares reading most other files.
    suffixes = set(map(_suffix, added)) & set(map(_suffix, deleted))
    gone = {path: last[path] for path in deleted if _suffix(path) in suffixes}
    watched = [(path, blob) for path, blob in versions if _is_watched(path)]
    wanted = {*gone.values(), *(blob for _, blob in watched if blob)}
    blobs = read_blobs(Path(files.root), sorted(wanted)) if wanted else {}

    earlier: dict[str, list[bytes]] = {}
    for path, blob in watched:
        # Git also lists the files that were only touched.
        if not blob or (blob in blobs and digest_of(blobs[blob]) != files.digest(path)):
            earlier.setdefault(path, []).append(blobs.get(blob, b""))
    come = {path: files.read_stamped(path)[0] for path in added if _suffix(path) in suffixes}
    moves = find_moves(
        {path: blobs[blob] for path, blob in gone.items() if blob in blobs},
        {path: data for path, data in come.items() if isinstance(data, bytes)},
    )
    return Change(earlier, frozenset(added), frozenset(deleted), moves)


def _suffix(path: str) -> str:
    return splitext(path)[1]


def _is_watched(path: str) -> bool:
    return path.endswith(".py") or basename(path) in BUILD_NAMES
