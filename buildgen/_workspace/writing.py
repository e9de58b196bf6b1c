"""Writes files so that each is whole at every moment, old or new."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from buildgen._errors import BuildgenError

TEMPORARY_SUFFIX = ".buildgen-tmp"


def stage_file(path: Path, data: bytes) -> Path:
    """Write beside `path` a file that a rename can put in its place."""
    staged = path.with_name(f".{path.name}.{os.getpid()}{TEMPORARY_SUFFIX}")
    staged.unlink(missing_ok=True)
    try:
        with open(staged, "xb") as file:
            file.write(data)
        if path.exists():
            _take_owner_and_mode(staged, path.stat())
    except BaseException:
        staged.unlink(missing_ok=True)
        raise
    return staged


def _take_owner_and_mode(staged: Path, old: os.stat_result) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):  # only root, as in a container, may give a file away
            os.chown(staged, old.st_uid, old.st_gid)
    staged.chmod(stat.S_IMODE(old.st_mode))


def replace_file(path: Path, data: bytes) -> None:
    staged = stage_file(path, data)
    try:
        staged.replace(path)
    except BaseException:
        staged.unlink(missing_ok=True)
        raise


def destination(root: Path, path: str) -> Path:
    """Where writing to a workspace path leads once links are followed."""
    real = Path(os.path.realpath(root / path))
    # Some file systems take `.GIT` for `.git`.
    if not real.is_relative_to(root) or ".git" in map(str.lower, real.relative_to(root).parts):
        raise BuildgenError(f"{path} is a link that leads out of the workspace's sources")
    return real


def write_settings(root: Path, path: str, text: str) -> None:
    try:
        replace_file(destination(root, path), text.encode("utf-8", "surrogateescape"))
    except OSError as error:
        raise BuildgenError(f"cannot write {path}: {error.strerror}") from error


@contextlib.contextmanager
def sole_writer(root: Path) -> Iterator[None]:
    """Wait for any other sync of this workspace. The system ends the lock with the process."""
    if sys.platform == "win32":
        yield  # folders cannot be locked; the check before each rename remains
        return
    import fcntl

    folder = os.open(root, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # some network file systems have no locks
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
