"""What today's targets show about the conventions of a workspace."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar

from buildgen._bazel.label import absolute
from buildgen._resolve.imports import HELPER_PREFIX
from buildgen._resolve.index import Index
from buildgen._resolve.ledger import Ledger, Ledgers, is_kept
from buildgen._resolve.needs import Need
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, parent

Habit = TypeVar("Habit")

_SUBTREE_MINIMUM = 10
_CLEAR_MAJORITY = 0.75


class Evidence:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.ledgers = Ledgers(index)
        self.targets: list[Target] = [
            target
            for target in index.targets.by_label.values()
            if target.sources and not index.policies.is_excluded(target.sources[0])
        ]
        ledgers = (self.ledgers.by_label[target.label] for target in self.targets)
        self.witnesses = [ledger for ledger in ledgers if _shows_habits(ledger)]
        """The targets whose deps someone has filled in. The others say nothing about deps."""

    def idle(self, ledger: Ledger) -> list[str]:
        """The deps that no import explains yet."""
        labels = (dep.label for dep in ledger.deps if dep.attr and dep.label not in ledger.served)
        return [label for label in dict.fromkeys(labels) if not label.startswith(HELPER_PREFIX)]

    def imports(self, ledger: Ledger) -> list[Need]:
        """One need for each module that a target imports."""
        needs = (need for need in ledger.needs if need.reason == "import")
        return list({need.resolution.module: need for need in needs}.values())

    def as_written(self, label: str) -> str:
        """The alias or spelling by which the workspace usually names a target."""
        return self._spellings[label].most_common(1)[0][0] if label in self._spellings else label

    @cached_property
    def _spellings(self) -> dict[str, Counter[str]]:
        found: dict[str, Counter[str]] = {}
        for ledger in self.witnesses:
            for dep in ledger.deps:
                if isinstance(dep.element, str):
                    written = absolute(dep.element, ledger.target.package)
                    found.setdefault(dep.label, Counter())[written] += 1
        return found


def _shows_habits(ledger: Ledger) -> bool:
    return any(dep.line and not is_kept(ledger.target, dep) for dep in ledger.deps)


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
