"""Replaces many files as one step: a journal lets the next run finish what a killed one began."""

import contextlib
import errno
import json
from pathlib import Path

from buildgen._errors import BuildgenError
from buildgen._workspace.files import read_stamped
from buildgen._workspace.writing import TEMPORARY_SUFFIX, destination, replace_file, stage_file

_JOURNAL = f".journal{TEMPORARY_SUFFIX}"


class Transaction:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._staged: list[tuple[str, str, str]] = []

    def stage(self, path: Path, data: bytes, old_digest: str) -> None:
        """Raises OSError if the file cannot be replaced."""
        if path.exists() and not path.stat().st_mode & 0o222:
            raise PermissionError(errno.EACCES, "It is read-only")
        self._staged.append((str(stage_file(path, data)), str(path), old_digest))

    def commit(self) -> None:
        """Write every staged file, or none if one has changed since it was read."""
        for _, path, old_digest in self._staged:
            if read_stamped(path)[1].digest != old_digest:
                raise BuildgenError(f"{path} changed during the sync; nothing was written")
        if self._staged:
            # The folder's inode shows that the journal was written here, and not checked out.
            journal = json.dumps([self._root.stat().st_ino, self._staged])
            try:
                replace_file(self._root / _JOURNAL, journal.encode())
            except OSError as error:
                raise BuildgenError(f"cannot write in {self._root}: {error.strerror}") from error
            self._staged = []
            finish_interrupted(self._root)

    def discard(self) -> None:
        for staged, _, _ in self._staged:
            Path(staged).unlink(missing_ok=True)
        self._staged = []


def finish_interrupted(root: Path) -> None:
    data, _ = read_stamped(str(root / _JOURNAL))
    if isinstance(data, OSError):
        return
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        inode, entries = json.loads(data)
        for staged, path, old_digest in entries if inode == root.stat().st_ino else ():
            is_pending = Path(staged).exists() and read_stamped(path)[1].digest == old_digest
            if is_pending and staged.endswith(TEMPORARY_SUFFIX):
                destination(root, staged).replace(destination(root, path))
    (root / _JOURNAL).unlink()
