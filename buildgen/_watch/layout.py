"""The folders that must be watched to see every change to a workspace."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from buildgen._facts.repo_file import ignored_patterns
from buildgen._workspace.files import Files
from buildgen._workspace.links import is_link_entry
from buildgen._workspace.paths import is_within, join, parent
from buildgen._workspace.tree import BORDER_MARKERS, walk


class Layout:
    """The folders that a sync lists, and the places on disk that they stand for."""

    def __init__(self, root: Path) -> None:
        self._root = root
        files = Files(str(root))
        tree = walk(files, ignored_patterns(files))
        self.settings = set(files.stamps)
        """The files that have decided what is listed, whether or not they exist."""
        self.folders = tree.folders
        self.links: set[str] = set()
        self._folders_at: dict[Path, list[str]] = {}
        self._files_at: dict[Path, list[str]] = {}
        for folder in tree.folders:
            place = _real(root / folder) if folder in tree.links else root / folder
            self._folders_at.setdefault(place, []).append(folder)
            with suppress(OSError), os.scandir(place) as entries:
                for entry in entries:
                    if not entry.is_file(follow_symlinks=False):
                        self._add_special(join(folder, entry.name), entry)
        for path in self.settings:
            if parent(path) not in self.folders and os.path.isdir(root / parent(path)):
                self._files_at.setdefault(_real(root / path), []).append(path)

    def _add_special(self, path: str, entry: os.DirEntry[str]) -> None:
        if is_link_entry(entry):
            self.links.add(path)
            if not os.path.isdir(entry):
                self._files_at.setdefault(_real(entry), []).append(path)
        elif path not in self.folders:
            # Without its marker, a nested workspace becomes a part of this one.
            for marker in BORDER_MARKERS:
                if os.path.isfile(file := Path(entry, marker)):
                    self._files_at.setdefault(file, []).append(join(path, marker))

    @property
    def places(self) -> set[Path]:
        """The folders on disk to watch, each without its subfolders."""
        return {*self._folders_at, *(file.parent for file in self._files_at)}

    def paths_of(self, place: Path) -> list[str]:
        """The workspace's names for a place on disk: none if it is ignored, more with symlinks."""
        if place == self._root:
            return [""]
        paths = [join(folder, place.name) for folder in self._folders_at.get(place.parent, ())]
        return paths + self._files_at.get(place, [])

    def files_in(self, folder: str) -> Iterator[str]:
        """Those that a folder had when it was listed, without its subfolders."""
        return (join(folder, name) for name in self.folders[folder])

    def files_below(self, top: str) -> Iterator[str]:
        folders = (folder for folder in self.folders if is_within(folder, top))
        return (path for folder in folders for path in self.files_in(folder))


def _real(path: os.PathLike[str]) -> Path:
    return Path(os.path.realpath(path))
