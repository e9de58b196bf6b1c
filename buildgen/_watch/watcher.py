"""The loop of `sync --watch`: notice changes, let them settle, sync."""

import gc
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from buildgen._baseline import BASELINE_FILE, Baseline
from buildgen._errors import BuildgenError, ChangedMeanwhile
from buildgen._facts.survey import Settings
from buildgen._pipeline import Resident, Synced
from buildgen._watch.events import Events
from buildgen._watch.git_state import git_activity
from buildgen._watch.names import is_code, is_scratch
from buildgen._watch.unfinished import Unfinished
from buildgen._workspace.files import read_stamped
from buildgen._workspace.root import ROOT_MARKERS

SETTLING_SECONDS = 0.05
"""How long all code must have been left alone before a sync."""
# Other files do not put a sync off, or a log that grows all the time would do so for ever.
_OTHER_FILES_SECONDS = 0.5
_TICK_SECONDS = 0.01
_SILENT_WAIT_SECONDS = 0.5
_IDLE_SECONDS = 3.0
_MOST_SYNCS_UNCOLLECTED = 25


class Done(NamedTuple):
    """A sync, and the baseline as it stood."""

    synced: Synced
    baseline: Baseline


class Waiting(NamedTuple):
    """A sync is due, and has been held up for more than a moment."""

    reason: str


class Failed(NamedTuple):
    """A sync could not run. The next change brings another try."""

    error: BuildgenError | OSError


News = Done | Waiting | Failed


class Watcher:
    """Syncs a workspace at once, and then whenever it has changed."""

    def __init__(
        self,
        root: Path,
        paths: Sequence[str],
        settings: Settings,
        working: Callable[[], AbstractContextManager[Settings]],
    ) -> None:
        """Each sync runs within `working`, and tells its stages to that."""
        self._root = root
        self._working = working
        self._tell_stage = settings.stage
        self._events = Events(root)  # before the first sync, so that no change falls between
        self._resident = Resident(root, paths, settings._replace(stage=self._stage))
        self._unfinished = Unfinished(root)
        self._baseline = Baseline()
        self._touched: set[str] | None = None
        self._written: dict[str, bytes | None] = {}
        self._due: float | None = time.monotonic()
        self._uncollected = 0
        self._last_sync = 0.0

    def run(self) -> Iterator[News]:
        while True:
            while self._due is None:
                self._resident.get_ready(self._touched)
                self._collect_garbage()
                time.sleep(_TICK_SECONDS)
                self._notice(self._events.take())
            yield from self._wait_until_settled()
            if news := self._try_sync():
                yield news

    def distrust_events(self) -> None:
        self._events.are_complete = False

    def close(self) -> None:
        self._events.close()

    def _notice(self, paths: set[str]) -> bool:
        """Set the time of the next sync, and tell whether somebody has changed code."""
        if self._touched is not None:
            self._touched |= paths
        waking = [path for path in paths if not is_scratch(path) and not self._is_own_write(path)]
        if code := list(filter(is_code, waking)):
            self._unfinished.note(code)
            self._due = time.monotonic() + SETTLING_SECONDS
        elif self._due is None and (waking or not self._events.are_complete):
            self._due = time.monotonic() + _OTHER_FILES_SECONDS
        return bool(code)

    def _is_own_write(self, path: str) -> bool:
        if self._written and (file := self._real(path)) in self._written:
            data, _ = read_stamped(file)
            if self._written[file] == (None if isinstance(data, OSError) else data):
                return True
            del self._written[file]
        return False

    def _real(self, path: str) -> str:
        return os.path.realpath(self._root / path)

    def _wait_until_settled(self) -> Iterator[Waiting]:
        began, told = time.monotonic(), ""
        while True:
            # Asked before the sync is due, so that parsing takes place within the settling delay.
            awaited = self._awaited()
            if awaited is None and not self._seconds_left():
                return
            if awaited and awaited != told and time.monotonic() - began > _SILENT_WAIT_SECONDS:
                yield Waiting(told := awaited)
            time.sleep(min(self._seconds_left() or _TICK_SECONDS, _TICK_SECONDS))
            self._notice(self._events.take())

    def _seconds_left(self) -> float:
        return max((self._due or 0) - time.monotonic(), 0)

    def _awaited(self) -> str | None:
        if (activity := git_activity(self._root)) is not None:
            self._touched = None
            return activity
        if not (self._events.are_complete or self._seconds_left()):
            self._touched = None
            self._notice(self._events.renew())
        return self._unfinished.awaited()

    def _try_sync(self) -> Done | Failed | None:
        touched = self._touched if self._events.are_complete else None
        self._touched, self._due = set(), None
        try:
            synced = self._sync(touched)
        except ChangedMeanwhile:
            self._touched = None
            self._due = self._due or time.monotonic() + _OTHER_FILES_SECONDS
            return None
        except (BuildgenError, OSError) as error:
            self._touched = None
            return Failed(error)
        finally:
            self._uncollected += 1
            self._last_sync = time.monotonic()
        self._written = {self._real(rewrite.path): rewrite.new for rewrite in synced.rewrites}
        self._touched.update(synced.written)
        return Done(synced, self._baseline)

    def _sync(self, touched: set[str] | None) -> Synced:
        if not any((self._root / marker).is_file() for marker in ROOT_MARKERS):
            raise BuildgenError(f"{self._root} is no Bazel workspace any more")
        if touched is None or BASELINE_FILE in touched:
            self._baseline = Baseline.read(self._root)
        with self._working() as settings:
            self._tell_stage = settings.stage
            return self._resident.sync(touched)

    def _stage(self, name: str) -> None:
        self._tell_stage(name)
        # If a save or a checkout has begun since the sync did, it may have read half of that.
        if name == "write" and (
            self._notice(self._events.take()) or git_activity(self._root) is not None
        ):
            raise ChangedMeanwhile("files changed during the sync; nothing was written")

    def _collect_garbage(self) -> None:
        """The collector is off, so that it never runs between a save and the write."""
        is_idle = time.monotonic() - self._last_sync > _IDLE_SECONDS
        if self._uncollected >= (1 if is_idle else _MOST_SYNCS_UNCOLLECTED):
            gc.collect()
            self._uncollected = 0
