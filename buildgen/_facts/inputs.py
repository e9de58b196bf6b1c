"""All that a run has read, from which a later one tells what has changed."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from buildgen._record import Record
from buildgen._workspace.files import Files
from buildgen._workspace.tree import Tree

if TYPE_CHECKING:
    from buildgen._facts.facts import Facts


class Inputs(Record, frozen=True):
    """The fields are those of `Facts`, with digests for the tree and the files."""

    tree: str
    digests: dict[str, str]
    folder_stamps: dict[str, str]
    loaders: tuple[str, ...]
    audited: set[str]
    searches: list[tuple[tuple[str, ...], set[str]]]

    @classmethod
    def of(cls, facts: "Facts") -> "Inputs":
        return cls(
            facts.tree.digest,
            {path: stamp.digest for path, stamp in facts.files.stamps.items()},
            dict(facts.folder_stamps),
            facts.loaders,
            set(facts.audited),
            [(words, set(paths)) for words, paths in facts.searches.items()],
        )

    def hand_over(self, facts: "Facts") -> None:
        """A run that builds on the results of this one has in effect read the same."""
        facts.loaders = self.loaders
        facts.folder_stamps |= self.folder_stamps
        facts.audited |= self.audited
        for words, paths in self.searches:
            facts.searches.setdefault(words, set()).update(paths)

    def changes(
        self, tree: Tree, files: Files, get_facts: Callable[[], "Facts"]
    ) -> dict[str, str] | None:
        """The files that now say something else, each with its old digest.

        None if files have come or gone. Most edits to a source are no change, as its imports stay.
        """
        if tree.digest != self.tree or self._has_other_metadata(files):
            return None
        changed = files.changed_since(self.digests)
        scanned = {
            path: old
            for path, old in changed.items()
            if path in tree.python_files and not self._needs_its_text(path, files)
        }
        if scanned:
            for path in get_facts().scanned_as_before(scanned, self.loaders):
                del changed[path]
        return changed

    def _has_other_metadata(self, files: Files) -> bool:
        if not self.folder_stamps:
            return False
        from buildgen._pip.metadata import metadata_stamp

        stamps = self.folder_stamps.items()
        return any(metadata_stamp(Path(files.root, name)) != old for name, old in stamps)

    def _needs_its_text(self, path: str, files: Files) -> bool:
        sought = [
            word.encode() for words, paths in self.searches if path in paths for word in words
        ]
        if path in self.audited or not sought:
            return path in self.audited
        data, _ = files.read_stamped(path)
        return isinstance(data, OSError) or any(word in data for word in sought)
