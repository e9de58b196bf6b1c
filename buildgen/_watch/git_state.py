"""Tells from the files in git's own folder whether git is in the middle of something."""

import os
import time
from contextlib import suppress
from pathlib import Path

# A checkout unlocks the index before it moves HEAD, and a script runs one command after another.
_AFTERMATH_SECONDS = 0.5

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase or `git am`",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisection",
}
_LOCKS = ("index.lock", "HEAD.lock")


def git_activity(root: Path) -> str | None:
    """What there is to wait for: None if nothing, and empty if it will be over in a moment."""
    with suppress(OSError):
        if folder := _git_folder(root):
            return _activity(folder)
    return None


def _activity(folder: Path) -> str | None:
    names = set(os.listdir(folder))
    for name, operation in _OPERATIONS.items():
        if name in names:
            return f"git's {operation} to end"
    for name in names.intersection(_LOCKS):
        return f"git to release {folder / name}. If no git is running, delete that file"
    times = [(folder / name).stat().st_mtime for name in names & {"index", "HEAD"}]
    return "" if any(abs(time.time() - then) < _AFTERMATH_SECONDS for then in times) else None


def _git_folder(root: Path) -> Path | None:
    for folder in (root, *root.parents):
        entry = folder / ".git"
        if entry.is_dir():
            return entry
        if entry.is_file():  # in a worktree or a submodule
            return folder / os.fsdecode(entry.read_bytes().removeprefix(b"gitdir:").strip())
    return None
