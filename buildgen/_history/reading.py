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
from buildgen._workspace.paths import basename, parent
from buildgen._workspace.tree import BUILD_NAMES, Tree

MOST_COMMITS = 200
"""How far a run may look back."""

# Unlike `git diff`, the commands that take these neither write the index nor run a diff driver.
_RAW = ("--raw", "-r", "-z", "--no-renames", "--relative", "--ignore-submodules")
_ENTRY = re.compile(rb":\d+ \d+ (\w+) \w+ (\w)\0([^\0]*)\0")
_COMMIT = re.compile(rb"\w+\0((?::[^\0]*\0[^\0]*\0)*)")

_Step = dict[str, str]
"""For each path that one change touched, the id of the blob that it held; empty if it is new."""


def read_change(tree: Tree, files: Files, base: str, commits: int = 0, depth: int = 0) -> Change:
    """From the commit `base` to the files on disk, with as many `commits` before as git has.

    Moves and deletions are also taken from a `depth` of commits.
    History only lets a sync do more, so a failure of git is no failure of the run.
    """
    root = Path(files.root)
    with suppress(BuildgenError):
        if base:
            on_disk = dict.fromkeys(untracked_files(root), "")
            on_disk |= _step(git(root, "diff-index", *_RAW, base, "--"))
            steps = [_without_touched(files, on_disk), *_commits(root, base, max(commits, depth))]
            return _change(tree, files, steps, steps[: commits + 1])
    return Change()


def _commits(root: Path, last: str, count: int) -> list[_Step]:
    """Newest first. The oldest commit of a shallow clone has no parent, and shows no change."""
    if not count:
        return []
    lines = git(root, "rev-list", "--first-parent", "--parents", f"-{count}", last).splitlines()
    pairs = b"".join(b" ".join(line.split()[:2]) + b"\n" for line in lines)
    raw = git(root, "diff-tree", "--stdin", "--always", *_RAW, stdin=pairs)
    return [_step(found[1]) for found in _COMMIT.finditer(raw)]


def _step(raw: bytes) -> _Step:
    entries = _ENTRY.findall(raw)
    return {os.fsdecode(path): "" if x == b"A" else blob.decode() for blob, x, path in entries}


def _without_touched(files: Files, step: _Step) -> _Step:
    """Git also lists the files of which only the times have changed."""
    watched = {path: blob for path, blob in step.items() if blob and _is_watched(path)}
    blobs = read_blobs(Path(files.root), watched.values())
    same = {x for x, blob in watched.items() if digest_of(blobs.get(blob, b"")) == files.digest(x)}
    return {path: blob for path, blob in step.items() if path not in same}


def _is_watched(path: str) -> bool:
    return path.endswith(".py") or basename(path) in BUILD_NAMES


def _change(tree: Tree, files: Files, steps: list[_Step], recent: list[_Step]) -> Change:
    gone: list[_Step] = []
    deleted: set[str] = set()
    orphaned: set[str] = set()
    touched: set[str] = set()
    for step in steps:
        lost = {x: blob for x, blob in step.items() if blob and x not in touched}
        gone.append(
            {x: blob for x, blob in lost.items() if not (tree.has_file(x) or files.exists(x))}
        )
        deleted.update(gone[-1])
        touched.update(step)
        orphaned.update(x for x in gone[-1] if _build_file(tree, x) not in touched)
    sources = [(x, blob) for step in recent for x, blob in step.items() if x.endswith(".py")]
    blobs = read_blobs(Path(files.root), filter(None, (blob for _, blob in sources)))
    earlier: dict[str, list[bytes]] = {}
    for path, blob in sources:
        if not blob or blob in blobs:
            earlier.setdefault(path, []).append(blobs.get(blob, b""))
    added = (x for step in recent for x, blob in step.items() if not blob and tree.has_file(x))
    moves = _moves(tree, files, steps, gone)
    return Change(earlier, frozenset(added), frozenset(deleted), frozenset(orphaned), moves)


def _build_file(tree: Tree, path: str) -> str:
    package = tree.enclosing_package(parent(path))
    return "" if package is None else tree.build_files[package]


def _moves(tree: Tree, files: Files, steps: list[_Step], gone: list[_Step]) -> dict[str, str]:
    """Step by step from the newest, so that a file that has moved twice is followed to its end."""
    come = [[path for path, blob in step.items() if not blob] for step in steps]
    # A move keeps the suffix, which spares reading most other files.
    suffixes = [{*map(_suffix, a)} & {*map(_suffix, b)} for a, b in zip(gone, come, strict=True)]
    wanted = (
        b
        for lost, x in zip(gone, suffixes, strict=True)
        for p, b in lost.items()
        if _suffix(p) in x
    )
    blobs, moves = read_blobs(Path(files.root), wanted), dict[str, str]()
    for lost, added, shared in zip(gone, come, suffixes, strict=True):
        now = {path: moves.get(path, path) for path in added if _suffix(path) in shared}
        read = {x: files.read_stamped(path)[0] for x, path in now.items() if tree.has_file(path)}
        found = find_moves(
            {path: blobs[blob] for path, blob in lost.items() if blob in blobs},
            {path: data for path, data in read.items() if isinstance(data, bytes)},
        )
        moves |= {old: now[new] for old, new in found.items()}
    return moves


def _suffix(path: str) -> str:
    return splitext(path)[1]
