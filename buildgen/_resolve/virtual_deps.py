"""The `virtual_deps` of Aspect's rules_py, which name a distribution and no label.

A binary or test supplies each through `resolutions`. Both attributes reach all dependents.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from buildgen._bazel.label import absolute
from buildgen._bazel.rules import Rule
from buildgen._graph.search import reachable
from buildgen._resolve.targets import Target
from buildgen._wheel_name import is_valid, normalize

if TYPE_CHECKING:
    from buildgen._resolve.index import Index
    from buildgen._resolve.target_imports import ResolvedImport


def resolving_labels(rule: Rule, package: str) -> list[str]:
    """The values of `resolutions`. They are read together with its keys, which are no labels."""
    return [absolute(text, package) for text in rule.values("resolutions") if not is_valid(text)]


def _named_distributions(rule: Rule) -> frozenset[str]:
    texts = rule.values("virtual_deps") + rule.values("resolutions")
    return frozenset(map(normalize, filter(is_valid, texts)))


class VirtualDeps:
    """Finds the virtual deps and the resolutions that a target has or inherits."""

    def __init__(self, index: "Index") -> None:
        self._index = index

    @cached_property
    def names(self) -> Mapping[str, frozenset[str]]:
        """For each target that has either attribute, the distributions that it names there."""
        if self._index.part:
            return self._index.part.summary.virtual_deps
        return {
            label: _named_distributions(target.rule)
            for label, target in self._index.targets.by_label.items()
            if "virtual_deps" in target.rule.attrs or "resolutions" in target.rule.attrs
        }

    def providers(self, user: Target, item: "ResolvedImport") -> tuple[str, ...]:
        """The target, or else those below it, whose virtual deps serve an import."""
        if not self.names or item.origin == "comment":
            return ()
        able = {x for x, names in self.names.items() if self._serves(names, item, user.package)}
        if user.label in able:
            return (user.label,)
        return tuple(sorted(self._reached(user, user.label, able)))

    def resolver_behind(self, user: Target, dep: str) -> str:
        """A target with `resolutions` that a dep is or leads to; empty if there is none."""
        targets = self._index.targets.by_label
        able = {x for x in self.names if "resolutions" in targets[x].rule.attrs}
        return min(self._reached(user, dep, able - {user.label}), default="")

    def _reached(self, user: Target, start: str, goals: set[str]) -> set[str]:
        if not goals:
            return goals
        self._index.trail.read_everything(user.label)
        return goals.intersection(reachable([start], self._index.matches.needs))

    def _serves(self, names: frozenset[str], item: "ResolvedImport", folder: str) -> bool:
        found = item.resolution
        if found.files or found.labels:  # a mere likeness hides no module of the workspace
            return normalize(found.module.partition(".")[0]) in names
        return self._index.wheels.is_among(found.module, folder, names)
