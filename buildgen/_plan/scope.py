"""The part of a workspace that a run may edit and report on."""

from collections.abc import Iterable, Mapping, Sequence

from buildgen._errors import BuildgenError
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors


class Scope:
    """PATHS, and the targets that `--since` selects."""

    def __init__(self, paths: Iterable[str] = ("",), labels: Iterable[str] = ()) -> None:
        self.locked: set[str] = set()
        """BUILD files that turned out not to be writable."""
        self.changed: Sequence[str] | None = None
        """Under `--since`, the files that have changed."""
        self.paths = frozenset([""] if "" in (paths := list(paths)) else paths)
        self.labels = frozenset(labels)
        self.is_everything = "" in self.paths

    def lock(self, build_files: list[str]) -> None:
        """Leave these files out of later plans."""
        if self.locked.issuperset(build_files):
            raise BuildgenError(f"cannot write {build_files[0]}, on which other edits depend")
        self.locked.update(build_files)

    def with_moves(self, moves: Mapping[str, str]) -> "Scope":
        """A move is one change, so either of its paths stands for both."""
        pairs = (pair for pair in moves.items() if any(map(self.covers, pair)))
        wider = Scope(self.paths.union(*pairs), self.labels)
        wider.locked = self.locked
        return wider

    def covers(self, path: str) -> bool:
        return self.is_everything or not self.paths.isdisjoint(ancestors(path))

    def covered(self, paths: Iterable[str]) -> list[str]:
        folders = tuple(path and f"{path}/" for path in self.paths)
        return [path for path in paths if path in self.paths or path.startswith(folders)]

    def covers_target(self, target: Target) -> bool:
        paths = (target.build_file, *target.sources, *target.absent)
        return target.label in self.labels or any(map(self.covers, paths))
