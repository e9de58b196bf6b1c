"""Which paths of a workspace have changed, and whether that is all of them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from buildgen._errors import BuildgenError
from buildgen._watch.layout import Layout
from buildgen._watch.names import is_scratch, is_tool_folder
from buildgen._watch.notifier import EventsLost, Notifier
from buildgen._workspace.links import is_link
from buildgen._workspace.paths import basename
from buildgen._workspace.tree import BORDER_MARKERS, is_bazel_output

# watchfiles does not tell when the kernel's queue overflows, so a flood is taken for a sign of it.
_FLOOD = 1000


class Events:
    """Watches the folders that a sync lists."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._layout = Layout(root)
        self._notifier: Notifier | None = None
        self.are_complete = False
        """False if changes may go unreported until `renew`."""
        self._begin()

    def take(self) -> set[str]:
        """The paths with an event since the last call. It does not wait."""
        try:
            events = self._notifier.take() if self._notifier else []
        except EventsLost:
            self.close()
            return set()
        if len(events) > _FLOOD:
            self.are_complete = False
        return {
            changed
            for place, came_or_went in events
            for path in self._layout.paths_of(place)
            for changed in self._changed_by(path, place, came_or_went)
        }

    def renew(self) -> set[str]:
        """Watch the folders that there are now, and return the files in the new ones."""
        if not os.access(self._root, os.R_OK):
            raise BuildgenError(f"the workspace {self._root} is gone")
        known = self._layout.folders
        with suppress(BuildgenError):  # unreadable settings, which the sync will report
            self._layout = Layout(self._root)
        missed = self.take()
        self._begin()
        new = self._layout.folders.keys() - known.keys()
        return missed | {path for folder in new for path in self._layout.files_in(folder)}

    def close(self) -> None:
        if self._notifier:
            self._notifier.close()
        self._notifier, self.are_complete = None, False

    def _begin(self) -> None:
        self.close()  # first, so as not to need twice the watches
        places = self._layout.places
        with suppress(EventsLost):
            self._notifier = Notifier(self._root, places)
            self.are_complete = True
        # No event tells of a folder that was made between the listing and the watch.
        with suppress(BuildgenError):
            if Layout(self._root).places != places:
                self.are_complete = False

    def _changed_by(self, path: str, place: Path, came_or_went: bool) -> Iterator[str]:
        if self._is_bazel_output(path):
            return
        yield path
        if path in self._layout.settings or (came_or_went and self._shapes_layout(path, place)):
            self.are_complete = False
            if path in self._layout.folders:  # a folder that is moved away gives one event for all
                yield from self._layout.files_below(path)

    def _is_bazel_output(self, path: str) -> bool:
        if not is_bazel_output(path) or path in self._layout.folders:
            return False
        file = self._root / path
        return is_link(file) or (path in self._layout.links and not os.path.exists(file))

    def _shapes_layout(self, path: str, place: Path) -> bool:
        file = self._root / path
        if path in self._layout.folders or os.path.isdir(file):
            return not is_tool_folder(path)
        if path in self._layout.links or is_link(file):
            is_its_target = is_link(file) and os.path.realpath(file) == str(place)
            return not (is_its_target or is_scratch(path))  # Emacs locks a file with a symlink
        return basename(path) in BORDER_MARKERS
