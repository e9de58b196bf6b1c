"""Tells from its expansion whether a new call of a macro would give a build that works."""

import re
from collections.abc import Container, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import filterfalse
from typing import cast

from buildgen._bazel.edits import Value
from buildgen._bazel.label import absolute, is_external, name_of, package_of, path_of
from buildgen._bazel.rules import Expansion, Rule
from buildgen._bazel.visibility import lists_package
from buildgen._graph.search import reachable
from buildgen._guess.rules import is_python_target
from buildgen._plan.dangling import Dangling
from buildgen._plan.draft import Draft
from buildgen._plan.naming import declared_names
from buildgen._policy.schema import Role
from buildgen._regex import regex
from buildgen._workspace.paths import parent

_LOAD_VISIBILITY = regex(r"^visibility\(([^)]*)\)", re.MULTILINE)


@dataclass
class MacroFit:
    """What a new target asks of its macro."""

    draft: Draft
    package: str
    role: Role
    files: list[str]
    attrs: Mapping[str, Value]
    taken: Container[str]
    """The names in use in the package, with the one that was claimed for this call."""

    def accepts(self, rules: Sequence[Rule], *, is_blind_ok: bool) -> bool:
        """`rules` are the call and its hidden rules."""
        call, found = rules[0], rules[0].expansion
        if found is None or found.fails or not found.deps_attr or not self._may_load(call.load):
            return False
        if not found.symbol:
            return is_blind_ok and all(map(call.takes, self.attrs))
        names = declared_names(rules)
        return (
            set(cast(tuple[str, ...], self.attrs["srcs"])) <= set(call.values("srcs"))
            and not any(name in self.taken for name in names - {call.name})
            and not self._wants_other_files(rules, names)
            and (self.role == "test" or "testonly" in self.attrs or not found.is_testonly)
            and not self._would_be_second_library(found)
            and not self._would_be_hidden(rules, (found.names or [call.name])[0])
            and not unfit_dep(self.draft, self.package, rules, self._users())
        )

    def _may_load(self, load: str) -> bool:
        """By the `visibility()` of its file."""
        index, load = self.draft.index, self.draft.index.as_declared(load)
        stated = _LOAD_VISIBILITY.search(index.facts.files.text(path_of(load)))
        if not stated or package_of(load) == self.package:
            return True
        specifications = tuple(re.findall(r"""["'](.*?)["']""", stated[1]))
        is_loaded_here = any(x.label == load for x in self.draft.package(self.package).loads)
        return is_loaded_here or lists_package(specifications, self.package)

    def _wants_other_files(self, rules: Sequence[Rule], names: set[str]) -> bool:
        """Such as a test of the same name, which may be absent or get a target of its own."""
        python = (x for x in rules if x.expansion or is_python_target(x.symbol))
        made = names | {
            text for x in rules for attr in x.attrs if attr != "srcs" for text in x.values(attr)
        }
        labels = {absolute(text, self.package) for rule in python for text in rule.values("srcs")}
        return any(
            label.endswith(".py") and path_of(label) not in self.files
            for label in labels
            if package_of(label) == self.package and name_of(label) not in made
        )

    def _importers(self) -> list[str]:
        importers = self.draft.index.resolver.importers
        return [user for path in self.files for user, _ in importers(path)]

    def _users(self) -> set[str]:
        owners = self.draft.index.targets.owners
        return {label for path in self._importers() for label in owners.get(path, ())}

    def _would_be_second_library(self, found: Expansion) -> bool:
        owners = (x for path in self.files for x in self.draft.index.targets.owning(path))
        return self.role != "library" and found.has_library and any(x.has_library for x in owners)

    def _would_be_hidden(self, rules: Sequence[Rule], name: str) -> bool:
        """Whether another package imports it, and its macro has no way to let that one in."""
        index, default = self.draft.index, self.draft.package(self.package).default_visibility
        if self.role != "library" or default:
            return False
        if any(rule.name == name and "visibility" in rule.attrs for rule in rules):
            return False
        homes = {index.tree.package_of[parent(user)] for user in self._importers()}
        is_shared = bool(homes - {self.package})
        return is_shared and not index.macros.hands_on_visibility(self.package, rules[0], name)


def unfit_dep(draft: Draft, package: str, rules: Sequence[Rule], users: Set[str]) -> str:
    """A dep of a new call's macro that is missing, out of sight, or leads to one of `users`."""
    index, found, dangling = draft.index, rules[0].expansion, Dangling(draft)
    own = declared_names(rules) - {rules[0].name}
    sure = [x for x in found.implicit_deps if x not in found.conditional_deps] if found else []
    for label in filterfalse(is_external, sure):
        if package_of(label) == package and name_of(label) in own:
            continue
        if dangling.is_missing(label) or index.sight.is_hidden(label, package):
            return label
        below = reachable([index.canonical(label)], index.graph.runtime_deps) if users else ()
        if not users.isdisjoint(below):
            return label
    return ""
