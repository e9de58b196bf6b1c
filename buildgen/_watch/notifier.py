"""The system's reports of changed files, through watchfiles.

This uses its documented `RustNotify`, since `watchfiles.watch` begins only once it is waited for,
and drops any event that arrives just as it times out.
"""

import os
import sys
from collections.abc import Collection
from pathlib import Path

from watchfiles import Change
from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

from buildgen._errors import BuildgenError


class EventsLost(Exception):
    """The notifier has missed changes, and a new one is needed."""


class Notifier:
    """Collects events from the moment that it is made, in a thread that runs no Python."""

    def __init__(self, root: Path, folders: Collection[Path]) -> None:
        # Linux has no recursive watch. Its imitation would follow `bazel-out` and every other
        # symlink, and spend a watch on each folder there. Elsewhere one watch serves a whole tree.
        is_recursive = sys.platform != "linux"
        paths = [str(root)] if is_recursive else list(filter(_can_watch, map(str, folders)))
        try:
            self._notify = RustNotify(paths, False, False, 300, is_recursive, False)
        except (FileNotFoundError, PermissionError) as error:  # a folder has just changed
            raise EventsLost from error
        except (OSError, WatchfilesRustInternalError) as error:
            raise BuildgenError(_explain(str(error), len(paths))) from error

    def take(self) -> list[tuple[Path, bool]]:
        """Each place with an event since the last call, and whether it came or went."""
        try:
            events = self._notify.watch(0, 0, 0, _Impatience())
        except TimeoutError:
            return []
        except WatchfilesRustInternalError as error:  # as for a file name that is not UTF-8
            raise EventsLost from error
        if isinstance(events, str):  # it has swallowed the exception of a signal handler
            raise KeyboardInterrupt
        return [(Path(place), change != Change.modified) for change, place in events]

    def close(self) -> None:
        self._notify.close()


class _Impatience:
    """Ends a wait by raising, the one way that does not discard the events collected so far."""

    def __init__(self) -> None:
        self._looks = 0

    def is_set(self) -> bool:
        self._looks += 1
        if self._looks > 3:  # events that are there already take two looks
            raise TimeoutError
        return False


def _can_watch(folder: str) -> bool:
    try:
        folder.encode()
    except UnicodeEncodeError:  # watchfiles takes no such name, and no label can hold it
        return False
    return os.access(folder, os.R_OK)


def _explain(error: str, folders: int) -> str:
    if "MaxFilesWatch" in error:
        return (
            f"cannot watch {folders:,} folders: the system's limit of inotify watches is reached.\n"
            "Raise fs.inotify.max_user_watches with sysctl, "
            "or list folders that Bazel does not need in .bazelignore."
        )
    if "Too many open files" in error:
        return (
            "cannot watch: the system's limit of inotify instances or of open files is reached.\n"
            "Raise fs.inotify.max_user_instances with sysctl, or `ulimit -n`."
        )
    return f"cannot watch the workspace: {error}"
