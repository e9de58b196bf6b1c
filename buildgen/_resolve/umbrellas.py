"""Targets that only gather others, and so stand for them."""

from functools import cache
from typing import TYPE_CHECKING

from buildgen._bazel.label import absolute, package_of
from buildgen._memo import recent
from buildgen._resolve.targets import AVOID_TAG
from buildgen._resolve.trail import WORKSPACE, visibility_of

if TYPE_CHECKING:
    from buildgen._resolve.index import Index


class Umbrellas:
    """Tells which targets a dep stands for."""

    def __init__(self, index: "Index") -> None:
        self._index = index
        self.named = {label for folder in index.policies.distinct for label in self.uses(folder)}
        """Those that any policy names."""
        self.is_umbrella = cache(
            lambda x: x in self.named or self.gathers(x) or any(self._choices(x))
        )
        self.members = recent(self._members)

    def uses(self, package: str) -> dict[str, str]:
        """Whether a package's policy would `accept` or `prefer` each umbrella that it names."""
        named = self._index.policies.at(package).umbrellas
        return {self._index.graph.canonical(absolute(x, "")): use for x, use in named.items()}

    def gathers(self, label: str) -> bool:
        target = self._index.targets.by_label.get(label)
        return bool(target and target.is_umbrella and AVOID_TAG not in target.rule.values("tags"))

    def _members(self, label: str, viewer: str) -> list[str]:
        """A dep, and the targets that it stands for in the package `viewer`.

        An umbrella stands for those that cannot be had directly: what has no source files, what
        is not visible, what a `select` picks, and its only member. By policy it may stand for all.
        """
        if not self.is_umbrella(label):
            return [label]
        found, accepted = [label], self.uses(viewer)
        for member in found:
            is_gathering = member in accepted or self.gathers(member)
            deps = self._index.graph.deps(member) if is_gathering else []
            found += [
                dep.label
                for dep in deps
                if dep.label not in found and dep.attr != "pyi_deps"
                if member in accepted or len(deps) == 1 or not self._is_at_hand(dep.label, viewer)
            ]
            found += [choice for choice in self._choices(member) if choice not in found]
        return found

    def _choices(self, label: str) -> list[str]:
        """What an alias or umbrella picks by `select`: a direct dep would be on every platform."""
        rule = self._index.packages.rule(label)
        if rule is None or not (rule.kind == "alias" or self.gathers(label)):
            return []
        held = rule.attrs.get("actual") or rule.attrs.get("deps")
        texts = held.conditional if held else ()
        return [self._index.graph.canonical(absolute(text, package_of(label))) for text in texts]

    def _is_at_hand(self, label: str, viewer: str) -> bool:
        target = self._index.targets.by_label.get(label)
        self._index.trail.read(WORKSPACE, [visibility_of(label)])
        return bool(target and target.sources) and not self._index.sight.is_hidden(label, viewer)
