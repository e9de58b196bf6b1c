"""The part of a workspace that a run may edit and report on."""

from collections.abc import Iterable

from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors


class Scope:
    """PATHS, and the targets that `--since` selects."""

    def __init__(self, paths: Iterable[str] = ("",), labels: Iterable[str] = ()) -> None:
        self.locked: set[str] = set()
        """BUILD files that turned out not to be writable."""
        self._paths = frozenset(paths)
        self._labels = frozenset(labels)
        self.is_everything = "" in self._paths

    def covers(self, path: str) -> bool:
        return self.is_everything or not self._paths.isdisjoint(ancestors(path))

    def covers_target(self, target: Target) -> bool:
        paths = (target.build_file, *target.sources, *target.absent)
        return target.label in self._labels or any(map(self.covers, paths))
