"""The rules of a workspace by label. A package that is not about Python is read when asked for."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from functools import cache

from buildgen._bazel.label import absolute
from buildgen._bazel.rules import Package, Rule


class Packages:
    """Each package by its name, and each rule by its label."""

    def __init__(
        self, python: Mapping[str, Package], read: Callable[..., Iterator[Package]]
    ) -> None:
        self.python = python
        """Those that hold Python files or speak of Python."""
        self.read = read
        """Reads those of some packages that exist, `in_full` if asked to."""
        self._others: dict[str, Package | None] = {}
        self.in_full = cache(lambda name: next(read([name], in_full=True), None))
        """A package with every call of a macro expanded."""
        self.rules = cache(self._rules)
        """The calls, by name. An overlay changes these, while each `Package` stays as it was."""
        self.hidden_rules = cache(self._hidden_rules)

    def copy(self) -> "Packages":
        """One whose packages and calls can be changed. What has been read is shared."""
        other = copy(self)
        other.python, other.rules = copy(self.python), cache(other._rules)
        other.hidden_rules = cache(other._hidden_rules)
        return other

    def get(self, name: str) -> Package | None:
        if not self.is_read(name):
            self._others[name] = next(self.read([name]), None)
        return self.python.get(name) or self._others[name]

    def is_read(self, name: str) -> bool:
        return name in self.python or name in self._others

    def _rules(self, package: str) -> Mapping[str, Rule]:
        found = self.get(package)
        return {rule.name: rule for rule in found.rules} if found else {}

    def _hidden_rules(self, package: str) -> Mapping[str, Rule]:
        found = self.get(package)
        return {rule.name: rule for rule in found.hidden_rules} if found else {}

    def rule(self, label: str) -> Rule | None:
        """The call of this name, else what a macro declares under it."""
        package, _, name = label.partition(":")
        if not package.startswith("//"):
            return None
        return self.rules(package[2:]).get(name) or self.hidden_rules(package[2:]).get(name)

    def declared(self, label: str) -> Rule | None:
        """As `rule`, but a call gives way to the rule that its macro gives the same name."""
        rule = self.rule(label)
        if rule and rule.expansion and not rule.expansion.symbol:
            return self.hidden_rules(label[2:].partition(":")[0]).get(rule.name, rule)
        return rule

    def through_aliases(self, label: str) -> str:
        seen = set()
        while label not in seen and (rule := self.declared(label)) and rule.kind == "alias":
            seen.add(label)
            if actual := rule.text("actual"):
                label = absolute(actual, label[2:].partition(":")[0])
        return label
