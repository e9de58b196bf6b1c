"""The rules of a workspace by label. A package that is not about Python is read when asked for."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache

from buildgen._bazel.label import absolute
from buildgen._bazel.rules import Package, Rule


class Packages:
    """Each package by its name, and each rule by its label."""

    def __init__(self, python: Iterable[Package], read: Callable[[str], Package | None]) -> None:
        self.python: Mapping[str, Package] = {package.name: package for package in python}
        """Those that hold Python files or speak of Python."""
        self._read = cache(read)
        self.rules = cache(self._rules)
        """By name. An overlay changes these, while each `Package` stays as it was read."""

    def get(self, name: str) -> Package | None:
        return self.python.get(name) or self._read(name)

    def _rules(self, package: str) -> Mapping[str, Rule]:
        found = self.get(package)
        return {rule.name: rule for rule in found.rules} if found else {}

    def rule(self, label: str) -> Rule | None:
        package, _, name = label.partition(":")
        return self.rules(package[2:]).get(name) if package.startswith("//") else None

    def through_aliases(self, label: str) -> str:
        seen = set()
        while label not in seen and (rule := self.rule(label)) and rule.kind == "alias":
            seen.add(label)
            if actual := rule.text("actual"):
                label = absolute(actual, label[2:].partition(":")[0])
        return label
