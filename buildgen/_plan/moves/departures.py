"""Tells which files have left each package, and whether they were all of it."""

from collections.abc import Container, Iterator

from buildgen._graph.search import by_tail
from buildgen._resolve.index import Index
from buildgen._workspace.paths import ancestors, is_hidden, is_within, parent, relative
from buildgen._workspace.tree import BUILD_NAMES


class Departures:
    def __init__(self, index: Index, former_packages: Container[str]) -> None:
        self._tree, self._change, self._former = index.tree, index.change, former_packages
        self.files = dict(self._latest_moves())
        """For each package, the files that were the last to move out of it."""
        self.whole = dict(self._moved_whole())
        """For each package of which all files have gone to one folder, that folder."""

    def is_shared(self, old: str, new: str, *, with_subfolders: bool) -> bool:
        """Whether a folder has also got files from outside the old one, since it got those."""
        change = self._change
        own = [x for x in change.moves if is_within(x, old)]
        age = min(map(change.deleted.__getitem__, own))
        return any(
            is_within(path, new) if with_subfolders else parent(path) == new
            for origin, path in change.moves.items()
            if change.deleted[origin] <= age and not is_within(origin, old)
        )

    def _latest_moves(self) -> Iterator[tuple[str, list[str]]]:
        change = self._change
        for package, paths in by_tail((self._old_package(x), x) for x in change.moves).items():
            age = min(map(change.deleted.__getitem__, paths))
            yield package, [path for path in paths if change.deleted[path] == age]

    def _old_package(self, path: str) -> str:
        known = self._former, self._tree.build_files
        return next((x for x in ancestors(parent(path)) if any(x in each for each in known)), "")

    def _moved_whole(self) -> Iterator[tuple[str, str]]:
        moves = self._change.moves
        for old, paths in self.files.items():
            depths = ((moves[path], relative(path, old).count("/") + 1) for path in paths)
            new, *others = {"/".join(path.split("/")[:-depth]) for path, depth in depths}
            left = (x for x in self._tree.folders.get(old, ()) if x not in BUILD_NAMES)
            if old and not others and all(map(is_hidden, left)):
                yield old, new
