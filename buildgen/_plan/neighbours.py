"""Finds the hand-written packages and targets that a new one should look like."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, TypeVar

from buildgen._graph.search import by_tail
from buildgen._policy.schema import Role
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, basename, parent

if TYPE_CHECKING:
    from buildgen._plan.draft import Draft

Habit = TypeVar("Habit")

_MOST_MODELS = 20
_FEWEST_PEERS = 2
_FEWEST_ELSEWHERE = 3
_NEARLY_ALL = 0.8
_ADOPTION = 5
"""With more folders to build than this for each hand-written package, those set no example."""


def shared(habits: Sequence[Habit | None]) -> Habit | None:
    """What nearly all have."""
    for habit, count in Counter(habits).most_common(1):
        return habit if count >= _NEARLY_ALL * len(habits) else None
    return None


class Neighbours:
    """Answers from the workspace as it was read, so that new targets set no example."""

    def __init__(self, draft: "Draft") -> None:
        self._draft = draft
        self._index = draft.base
        self.packages = cache(self._find_packages)
        self.peers = cache(self._find_peers)

    def targets(self, package: str) -> list[Target]:
        return self._by_package.get(package, [])

    def _find_packages(self, folder: str) -> list[str]:
        """Its siblings, else the nearest others. None if those are managed, or there are none."""
        if self._index.policies.at(folder).managed or self._is_being_adopted:
            return []
        for above in ancestors(parent(folder)):
            near = [x for x in self._below.get(above, ()) if x != folder]
            if not near:
                continue
            alike = [x for x in near if basename(x) == basename(folder)]
            depth = min((x.count("/") for x in near if x != above), default=0)
            siblings = [x for x in near if x != above and x.count("/") == depth]
            chosen = alike if alike[1:] else siblings or near
            written = [x for x in chosen if not self._draft.is_managed(x)]
            return written[:_MOST_MODELS] if 2 * len(written) > len(chosen) else []
        return []

    def _find_peers(self, package: str, role: Role, symbol: str = "") -> list[Target]:
        """The targets of a role, and of a macro if given: in the package, if it has enough."""

        def among(packages: Iterable[str]) -> list[Target]:
            targets = (x for name in packages for x in self.targets(name) if x.role == role)
            return [x for x in targets if symbol in ("", x.rule.symbol)]

        if self._draft.is_managed(package):
            return []
        if len(own := among([package])) >= _FEWEST_PEERS:
            return own
        found = own + among(self.packages(package))
        return found if len(found) >= _FEWEST_ELSEWHERE else []

    def lists_empty_inits(self, folder: str) -> bool:
        """Whether most packages like this folder have a target for an empty `__init__.py`."""
        index = self._index
        inits = [f"{name}/__init__.py" for name in self.packages(folder)]
        inits = [path for path in inits if path not in index.change.added]
        inits = list(filter(index.is_empty_init, inits)) or list(filter(index.tree.has_file, inits))
        return 2 * sum(map(index.targets.owners.__contains__, inits)) > len(inits)

    @cached_property
    def _by_package(self) -> dict[str, list[Target]]:
        found: dict[str, list[Target]] = {}
        for target in self._index.targets.by_label.values():
            is_new = target.package in self._draft.opened
            if (target.sources or target.absent) and target.rule.editable and not is_new:
                found.setdefault(target.package, []).append(target)
        return found

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        return by_tail((above, name) for name in self._by_package for above in ancestors(name))

    @cached_property
    def _is_being_adopted(self) -> bool:
        index = self._index
        unowned = index.sources.keys() - index.targets.owners.keys()
        folders = {parent(path) for path in unowned if not index.is_empty_init(path)}
        return len(folders - index.tree.build_files.keys()) > _ADOPTION * len(self._by_package)
