"""Replaces many files as one step: a journal lets the next run finish what a killed one began."""

import contextlib
import errno
import json
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from buildgen._errors import BuildgenError, ChangedMeanwhile
from buildgen._workspace.files import read_stamped
from buildgen._workspace.tree import Tree
from buildgen._workspace.writing import TEMPORARY_SUFFIX, destination, replace_file, stage_file

_JOURNAL = f".journal{TEMPORARY_SUFFIX}"


class _Rename(NamedTuple):
    """Paths are relative to the workspace."""

    staged: str
    path: str
    old_digest: str
    deletes: bool = False


class Transaction:
    """New contents that are staged beside their files, and then renamed together."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._renames: list[_Rename] = []
        self._new_folders: list[Path] = []

    def stage(self, path: str, data: bytes | None, old: bytes | None) -> None:
        """None deletes the file. `old` is what it held when it was read.

        Raises OSError if the file cannot be replaced.
        """
        file = self._root / path
        if file.exists() and not file.stat().st_mode & 0o222:
            raise PermissionError(errno.EACCES, "It is read-only")
        for folder in reversed([x for x in file.parents if not x.exists()]):
            folder.mkdir()
            self._new_folders.append(folder)
        # Staging also shows that the folder can be written to.
        staged = stage_file(file, data or b"").relative_to(self._root)
        self._renames.append(_Rename(staged.as_posix(), path, _digest(old), data is None))

    def commit(self) -> None:
        """Write every staged file, or none if one has changed since it was read."""
        for rename in self._renames:
            if not _is_as_read(self._root, rename):
                raise ChangedMeanwhile(
                    f"{rename.path} changed during the sync; nothing was written"
                )
        if len(self._renames) < 2:  # one rename is one step already
            _carry_out(self._root, self._renames)
            return
        try:
            self._hand_over_to_journal()
            finish_interrupted(self._root)
        except KeyboardInterrupt:
            finish_interrupted(self._root)  # what is left takes a moment
            raise

    def discard(self) -> None:
        for rename in self._renames:
            (self._root / rename.staged).unlink(missing_ok=True)
        for folder in reversed(self._new_folders):
            with contextlib.suppress(OSError):  # it stays if it has its file
                folder.rmdir()

    def _hand_over_to_journal(self) -> None:
        # The folder's inode shows that the journal was written here, and not checked out.
        journal = json.dumps([self._root.stat().st_ino, self._renames])
        try:
            replace_file(self._root / _JOURNAL, journal.encode())
        except OSError as error:
            raise BuildgenError(
                f"cannot write in {self._root}: {error.strerror}; nothing was written"
            ) from error
        self._renames = []


def finish_interrupted(root: Path) -> None:
    data, _ = read_stamped(str(root / _JOURNAL))
    if not isinstance(data, OSError):
        _carry_out(root, _journal_entries(root, data))
        (root / _JOURNAL).unlink()


def _journal_entries(root: Path, data: bytes) -> list[_Rename]:
    """Nothing, unless the journal is one that a sync of this folder could have written."""
    try:
        inode, rows = json.loads(data)
        renames = [_Rename(str(a), str(b), str(c), rest == [True]) for a, b, c, *rest in rows]
        is_sound = all(_is_beside_its_file(root, rename) for rename in renames)
    except (ValueError, TypeError, RecursionError, BuildgenError):
        return []
    return renames if is_sound and inode == root.stat().st_ino else []


def _is_beside_its_file(root: Path, rename: _Rename) -> bool:
    staged, file = destination(root, rename.staged), destination(root, rename.path)
    return staged.parent == file.parent and staged.name.endswith(TEMPORARY_SUFFIX)


def _carry_out(root: Path, renames: Iterable[_Rename]) -> None:
    for rename in renames:
        try:
            if (root / rename.staged).exists() and _is_as_read(root, rename):
                if rename.deletes:
                    (root / rename.path).unlink()
                    (root / rename.staged).unlink()
                else:
                    (root / rename.staged).replace(root / rename.path)
        except OSError as error:
            raise BuildgenError(
                f"cannot replace {rename.path}: {error.strerror}. "
                "Remove the cause, and sync again to finish"
            ) from error


def _is_as_read(root: Path, rename: _Rename) -> bool:
    data, _ = read_stamped(str(root / rename.path))
    if isinstance(data, FileNotFoundError):
        return rename.old_digest == _digest(None)
    return not isinstance(data, OSError) and rename.old_digest == _digest(data)


def _digest(data: bytes | None) -> str:
    """Not the cache's digest, which may change: a later release has to finish this journal."""
    return f"error {errno.ENOENT}" if data is None else sha256(data).hexdigest()[:32]


def remove_leftovers(root: Path, tree: Tree) -> None:
    """Delete what a killed sync had staged."""
    for path in tree.ending_in(TEMPORARY_SUFFIX):
        with contextlib.suppress(OSError):
            (root / path).unlink()
