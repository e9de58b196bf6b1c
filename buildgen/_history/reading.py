"""Reads a change from git."""

from collections.abc import Iterator
from contextlib import suppress
from posixpath import splitext
from typing import NamedTuple

from msgspec.structs import replace

from buildgen._errors import BuildgenError
from buildgen._history.change import Change
from buildgen._history.moves import find_moves
from buildgen._history.repository import Repository, Step
from buildgen._workspace.files import Files, digest_of, read_stamped
from buildgen._workspace.paths import basename, parent
from buildgen._workspace.tree import BUILD_NAMES, Tree

MOST_COMMITS = 200
"""How far a run may look back."""


class Span(NamedTuple):
    """How far back a change starts."""

    head: str
    base: str
    """The commit that the files on disk are compared with."""
    import_commits: int = 0
    """How many commits up to the base count too, for the imports that came or went."""
    move_commits: int = 0
    """The same for moves and deletions."""


def read_change(repository: Repository, tree: Tree, files: Files, span: Span) -> Change:
    """History only lets a sync do more, so a failure of git is no failure of the run."""
    with suppress(BuildgenError):
        if span.base:
            untracked = dict.fromkeys(repository.untracked(), "")
            since_base, *since_head = (
                _without_touched(repository, files, untracked | repository.differing(commit))
                for commit in dict.fromkeys((span.base, span.head))
            )
            commits = repository.commits(span.base, max(span.import_commits, span.move_commits))
            recent = [since_base, *_unsettled(tree, commits[: span.import_commits])]
            earlier = _earlier_sources(repository, [*since_head, *recent])
            added = (x for step in recent for x in step if not step[x] and tree.has_file(x))
            halfway = _untracked_moves(repository, tree, files, since_base)
            settled = {path: blob for path, blob in since_base.items() if path not in halfway}
            losses = _losses(repository, tree, files, [settled, *commits])
            return replace(losses, earlier=earlier, added=frozenset(added), untracked_moves=halfway)
    return Change()


def _without_touched(repository: Repository, files: Files, step: Step) -> Step:
    """Git also lists the files of which only the times have changed."""
    watched = {path: blob for path, blob in step.items() if blob and _is_watched(path)}
    blobs = repository.blobs(watched.values())
    same = {x for x, blob in watched.items() if digest_of(blobs.get(blob, b"")) == files.digest(x)}
    return {path: blob for path, blob in step.items() if path not in same}


def _is_watched(path: str) -> bool:
    return path.endswith(".py") or basename(path) in BUILD_NAMES


def _unsettled(tree: Tree, commits: list[Step]) -> Iterator[Step]:
    """Who changes a source and its BUILD file at once has settled its deps up to there."""
    settled: set[str] = set()
    for commit in commits:
        settled.update(path for path in commit if _build_file(tree, path) in commit)
        yield {path: blob for path, blob in commit.items() if path not in settled}


def _earlier_sources(repository: Repository, steps: list[Step]) -> dict[str, list[bytes]]:
    versions = [(x, blob) for step in steps for x, blob in step.items() if x.endswith(".py")]
    blobs = {"": b""} | repository.blobs(blob for _, blob in versions if blob)
    earlier: dict[str, list[bytes]] = {}
    for path, blob in versions:
        if blob in blobs:
            earlier.setdefault(path, []).append(blobs[blob])
    return earlier


def _losses(repository: Repository, tree: Tree, files: Files, steps: list[Step]) -> Change:
    """The files that were deleted or moved."""
    gone: list[Step] = []
    orphaned: set[str] = set()
    touched: set[str] = set()
    for step in steps:
        missing = (x for x in step if step[x] and x not in touched and not tree.has_file(x))
        gone.append({path: step[path] for path in missing if not files.exists(path)})
        touched.update(step)
        orphaned.update(path for path in gone[-1] if _build_file(tree, path) not in touched)
    deleted = {path: blob for step in gone for path, blob in step.items()}
    moves = _moves(repository, tree, files, steps, gone)
    changed = (deleted if moves else {}) | steps[0]
    build_files = {x: blob for x, blob in changed.items() if blob and basename(x) in BUILD_NAMES}
    blobs = repository.blobs(build_files.values())
    return Change(
        deleted={path: age for age, step in enumerate(gone) for path in step},
        orphaned=frozenset(orphaned),
        moves=moves,
        build_files={x: blobs[blob] for x, blob in build_files.items() if blob in blobs},
    )


def _build_file(tree: Tree, path: str) -> str:
    package = tree.enclosing_package(parent(path))
    return "" if package is None else tree.build_files[package]


def _moves(
    repository: Repository, tree: Tree, files: Files, steps: list[Step], gone: list[Step]
) -> dict[str, str]:
    """Step by step from the newest, so that a file that has moved twice is followed to its end."""
    candidates = list(map(_candidates, steps, gone))
    blobs = repository.blobs((x for lost, _ in candidates for x in lost.values()))
    moves: dict[str, str] = {}
    for lost, added in candidates:
        now = {path: moves.get(path, path) for path in added}
        read = {x: files.read_stamped(path)[0] for x, path in now.items() if tree.has_file(path)}
        found = find_moves(
            {path: blobs[blob] for path, blob in lost.items() if blob in blobs},
            {path: data for path, data in read.items() if isinstance(data, bytes)},
        )
        moves |= {old: now[new] for old, new in found.items()}
    return moves


def _untracked_moves(
    repository: Repository, tree: Tree, files: Files, step: Step
) -> dict[str, str]:
    """As `mv` and `git commit --all` leave them."""
    if not files.unseen:
        return {}
    gone = {x: blob for x, blob in step.items() if blob and not tree.has_file(x)}
    lost, added = _candidates(step, {x: blob for x, blob in gone.items() if not files.exists(x)})
    blobs = repository.blobs(lost.values())
    read = {path: read_stamped(f"{files.root}/{path}")[0] for path in added}
    found = find_moves(
        {path: blobs[blob] for path, blob in lost.items() if blob in blobs},
        {path: data for path, data in read.items() if isinstance(data, bytes)},
    )
    return {old: new for old, new in found.items() if files.is_untracked(new)}


def _candidates(step: Step, gone: Step) -> tuple[Step, list[str]]:
    """Deleted and added files. A move keeps the suffix, which spares reading most others."""
    added = [path for path, blob in step.items() if not blob]
    suffixes = set(map(_suffix, gone)) & set(map(_suffix, added))
    lost = {path: blob for path, blob in gone.items() if _suffix(path) in suffixes}
    return lost, [path for path in added if _suffix(path) in suffixes]


def _suffix(path: str) -> str:
    return splitext(path)[1]
