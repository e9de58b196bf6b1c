"""Finds the targets through which others are meant to reach a library that they cannot see."""

from collections.abc import Callable, Iterator

from buildgen._bazel.label import package_of
from buildgen._graph.search import reachable
from buildgen._resolve.index import Index
from buildgen._resolve.targets import Target
from buildgen._resolve.trail import users_of
from buildgen._workspace.paths import ancestors, basename


class Facades:
    """A facade has no code but an `__init__.py`, and lies in or above the library's package."""

    def __init__(self, index: Index, may_add: Callable[[Target, str], bool]) -> None:
        self._index = index
        self._targets = index.targets.by_label
        self._may_add = may_add

    def of(self, owners: list[str], user: Target) -> Iterator[str]:
        """Nearest first. For a strict target, only those that stand for an owner itself."""
        index = self._index
        folders = dict.fromkeys(x for owner in owners for x in ancestors(package_of(owner)))
        packages = filter(index.packages.python.__contains__, folders)
        labels = (f"//{x}:{name}" for x in packages for name in index.packages.rules(x))
        facades = [label for label in labels if label not in owners and self._has_no_code(label)]
        index.trail.read(user.label, facades)
        if user.is_strict:
            members = index.umbrellas.members
            yield from (x for x in facades if set(owners).intersection(members(x, user.package)))
        elif facades:
            above = reachable(owners, self._libraries_above)
            index.trail.read(user.label, [*above, *map(users_of, above)])
            yield from filter(set(facades).__contains__, above)

    def _has_no_code(self, label: str) -> bool:
        target = self._targets.get(label)
        if not (target and target.role == "library" and target.is_complete):
            return False
        return all(basename(path) == "__init__.py" for path in target.sources)

    def _libraries_above(self, label: str) -> list[str]:
        """Those that depend on it, or are about to: else a second sync would find more."""
        graph, matches = self._index.graph, self._index.matches
        users = {x for x in graph.dependents.get(label, ()) if label in graph.runtime_deps(x)}
        lacking = (x for x in matches.lacking.get(label, ()) if label in matches.needs(x))
        users.update(x for x in lacking if self._may_add(self._targets[x], label))
        return sorted(x for x in users if self._targets[x].role == "library")
