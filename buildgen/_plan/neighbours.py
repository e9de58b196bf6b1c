"""Finds the hand-written packages and targets that a new one should look like."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, TypeVar

from buildgen._graph.search import by_tail
from buildgen._guess.labels import holds_others_code
from buildgen._policy.schema import Role
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, basename, join, parent, relative

if TYPE_CHECKING:
    from buildgen._plan.draft import Draft

Habit = TypeVar("Habit")

_MOST_MODELS = 20
_FEWEST_PEERS = 2
_NEARLY_ALL = 0.8
_ADOPTION = 5
"""With more folders to build than this for each hand-written package, those set no example."""


def shared(habits: Sequence[Habit | None]) -> Habit | None:
    """What nearly all have."""
    for habit, count in Counter(habits).most_common(1):
        return habit if count >= _NEARLY_ALL * len(habits) else None
    return None


def most(habits: Iterable[object]) -> bool:
    """Whether more than half are true."""
    votes = list(map(bool, habits))
    return 2 * sum(votes) > len(votes)


class Neighbours:
    """Answers from the workspace as it was read, so that new targets set no example."""

    def __init__(self, draft: "Draft") -> None:
        self._draft = draft
        self._index = draft.base
        self.packages = cache(self._find_packages)
        self.peers = cache(self._find_peers)
        self.lists_empty_inits = cache(self._lists_empty_inits)
        self.builds_subfolders = cache(self._builds_subfolders)
        self.has_one_library_each = cache(self._has_one_library_each)

    def targets(self, package: str) -> list[Target]:
        return self._by_package.get(package, [])

    def _find_packages(self, folder: str) -> list[str]:
        """Its siblings, else the nearest others. None if those are managed, or there are none."""
        if self._index.policies.at(folder).managed or self._is_being_adopted:
            return []
        for above in ancestors(parent(folder)):
            near = [x for x in self._below.get(above, ()) if x != folder]
            near = [x for x in near if not holds_others_code(relative(x, above))]
            if not near:
                continue
            alike = [x for x in near if basename(x) == basename(folder)]
            depth = min((x.count("/") for x in near if x != above), default=0)
            siblings = [x for x in near if x != above and x.count("/") == depth]
            chosen = alike if len(alike) > 1 else siblings or near
            written = [x for x in chosen if not self._draft.is_managed(x)]
            is_stranger = len(chosen) == 1 and above not in (chosen[0], parent(chosen[0]))
            is_example = 2 * len(written) > len(chosen) and not is_stranger
            return written[:_MOST_MODELS] if is_example else []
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
        return found if len(found) >= _FEWEST_PEERS else []

    def _lists_empty_inits(self, package: str) -> bool:
        """Whether most empty `__init__.py` files in it, or else in its like, have a target."""
        index = self._index
        for packages in ([package] if self.targets(package) else [], self.packages(package)):
            paths = (join(x, name) for x in packages for name in index.tree.package_files(x))
            inits = [
                x for x in paths if basename(x) == "__init__.py" and x not in index.change.added
            ]
            if inits := list(filter(index.is_empty_init, inits)) or inits:
                return most(map(index.targets.owners.__contains__, inits))
        return False

    def _has_one_library_each(self, folder: str) -> bool:
        """Whether its like have one library for all their files."""
        sizes = [[len(x.sources) for x in self._libraries(name)] for name in self.packages(folder)]
        habits = [len(each) == 1 for each in sizes if sum(each) > 1]
        return len(habits) > 1 and bool(shared(habits))

    def _builds_subfolders(self, package: str) -> bool:
        """Whether a package, or else its like at that depth, has most sources in subfolders."""
        alike = [x for x in self.packages(package) if x.count("/") == package.count("/")]
        is_there = package in self._index.tree.build_files
        habits = [
            most(parent(path) != name for x in self._libraries(name) for path in x.sources)
            for name in ([package] if is_there else alike)
            if self._libraries(name) and not self._draft.is_managed(name)
        ]
        return len(habits) > (0 if is_there else 1) and bool(shared(habits))

    def _libraries(self, package: str) -> list[Target]:
        return [target for target in self.targets(package) if target.role == "library"]

    @cached_property
    def _by_package(self) -> dict[str, list[Target]]:
        found: dict[str, list[Target]] = {}
        for target in self._index.targets.by_label.values():
            is_new = target.package in self._draft.carried.opened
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
