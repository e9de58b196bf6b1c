"""What today's targets show about the conventions of a workspace."""

from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property
from typing import TypeVar

from buildgen._bazel.label import absolute
from buildgen._graph.search import reachable
from buildgen._resolve.dep_graph import is_removable
from buildgen._resolve.imports import HELPER_PREFIX
from buildgen._resolve.index import Index
from buildgen._resolve.matching import TargetDeps
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, join, parent

Habit = TypeVar("Habit")

_SUBTREE_MINIMUM = 10
_CLEAR_MAJORITY = 0.75


class Evidence:
    """The targets to learn from, under the policy that has been learned so far."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.targets: list[Target] = [
            target
            for target in index.targets.by_label.values()
            if target.sources and not index.policies.is_excluded(target.sources[0])
        ]
        self.matches = [index.matches.of(target.label) for target in self.targets]
        self.witnesses = [match for match in self.matches if _shows_habits(match)]
        """The targets whose deps someone has filled in. The others say nothing about deps."""
        self.reached = cache(lambda label: frozenset(reachable([label], index.graph.runtime_deps)))
        """All that a target depends on, however indirectly."""

    def unexplained(self, match: TargetDeps) -> list[str]:
        """The deps that no import explains yet."""
        labels = (dep.label for dep in match.deps if dep.attr and dep.label not in match.served)
        return [label for label in dict.fromkeys(labels) if not label.startswith(HELPER_PREFIX)]

    def imports(self, match: TargetDeps) -> list[ResolvedImport]:
        """One need for each module that a target imports."""
        imports = (item for item in match.imports if item.origin == "import")
        return list({item.resolution.module: item for item in imports}.values())

    def home(self, item: ResolvedImport) -> str | None:
        """The import root that has the first part of a module's name, if any has."""
        top, roots = item.resolution.module.partition(".")[0], self.index.roots
        candidates = (*roots.above(parent(item.path)), *roots.offering(top))
        folders = self.index.tree.python_folders
        return next((root for root in candidates if join(root, top) in folders), None)

    def is_outside(self, item: ResolvedImport) -> bool:
        found = item.resolution
        is_own = found.files or found.labels or found.module.startswith(".")
        return bool(found.wheels) or not (is_own or self.home(item) is not None)

    def is_testonly(self, label: str) -> bool:
        if target := self.index.targets.by_label.get(label):
            return target.is_testonly
        rule = self.index.packages.rule(label)
        return bool(rule and rule.text("testonly") == "True")

    def as_written(self, label: str) -> str:
        """The alias or spelling by which the workspace usually names a target."""
        return self._spellings[label].most_common(1)[0][0] if label in self._spellings else label

    @cached_property
    def _spellings(self) -> dict[str, Counter[str]]:
        found: dict[str, Counter[str]] = {}
        for match in self.witnesses:
            for dep in match.deps:
                if isinstance(dep.element, str):
                    written = absolute(dep.element, match.target.package)
                    found.setdefault(dep.label, Counter())[written] += 1
        return found


def _shows_habits(match: TargetDeps) -> bool:
    return any(is_removable(match.target, dep) for dep in match.deps)


def usual(
    habits: Iterable[Habit], minimum: int = 3, majority: float = _CLEAR_MAJORITY
) -> tuple[Habit, int, int] | None:
    """The habit of a clear majority, with its count and the total."""
    counts = Counter(habits)
    if counts.total() < minimum:
        return None
    habit, count = counts.most_common(1)[0]
    return (habit, count, counts.total()) if count >= majority * counts.total() else None


def by_subtree(
    observed: Iterable[tuple[str, Habit]], default: Habit, majority: float = _CLEAR_MAJORITY
) -> dict[str, tuple[Habit, int, int]]:
    """The folders whose clear habit differs from what they would inherit, outermost first."""
    below: dict[str, list[Habit]] = {}
    for folder, habit in observed:
        for above in ancestors(folder):
            below.setdefault(above, []).append(habit)
    found = {}
    in_force: dict[str, Habit] = {}
    for folder, habits in sorted(below.items()):
        inherited = in_force[folder] = in_force[parent(folder)] if folder else default
        clear = usual(habits, _SUBTREE_MINIMUM if folder else 2, majority)
        if clear and clear[0] != inherited:
            found[folder], in_force[folder] = clear, clear[0]
    return found
