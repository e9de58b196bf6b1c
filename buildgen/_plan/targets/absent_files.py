"""Tells a deleted file from one that is absent because something will make it."""

import re
from collections.abc import Iterable
from functools import cache

from buildgen._bazel.label import absolute, is_external, package_of, path_of
from buildgen._bazel.rules import Attribute, Package, Rule
from buildgen._graph.search import reachable
from buildgen._guess.labels import is_protoc_output, may_name_output
from buildgen._guess.rules import (
    generates_files,
    generates_no_source,
    is_about_python,
    is_plain_rule,
)
from buildgen._plan.draft import Draft
from buildgen._plan.git_paths import GitPaths
from buildgen._workspace.paths import basename, is_within, parent

_NOT_ARGUMENTS = ("deps", "visibility", "tags", "testonly")


class Absence:
    """Says of a path that a rule lists whether its file is gone for good."""

    def __init__(self, draft: Draft) -> None:
        self._index = draft.index
        self._package, self._strings = draft.package, draft.references.strings
        self._git = GitPaths(draft.index)
        self.to_be_added = self._git.to_be_added
        self._files_named_by_macros = cache(self._find_files_named)
        self._writers_in = cache(self._find_writers)

    def is_deleted(self, path: str) -> bool:
        index = self._index
        if index.tree.has_file(path) or index.facts.files.exists(path) or self.to_be_added(path):
            return False
        if any(is_within(path, gap.path) for gap in index.tree.gaps):
            return False
        if self._git.is_ignored(path) or self._git.is_in_absent_submodule(path):
            return False
        name = index.tree.enclosing_package(parent(path))
        package = None if name is None else index.packages.get(name)
        if package is None or path in index.change.orphaned:
            return True
        return not self._may_generate(package, path)

    def _may_generate(self, package: Package, path: str) -> bool:
        if package.problem or package.has_unknown_sources:
            return True
        stem = path.rpartition(".")[0]
        if any(x not in self._index.targets.by_label for x in self._index.generated.labels(stem)):
            return True
        if basename(path) in self._files_named_by_macros(package.name):
            return True
        return any(
            self._may_write(package.name, rule, path) for rule in self._writers_in(package.name)
        )

    def _find_writers(self, name: str) -> list[Rule]:
        """The rules that may write any file at all. Of thousands in one package, few do."""
        package = self._package(name)
        return [x for x in package.rules + package.hidden_rules if self._is_writer(name, x)]

    def _is_writer(self, package: str, rule: Rule) -> bool:
        if _outputs(rule):
            return True
        found = rule.expansion
        if found and found.is_whole and is_plain_rule(found.symbol):
            return False  # its hidden rules speak for the rest
        if not rule.load or is_plain_rule(rule.symbol) or generates_no_source(rule.symbol):
            return False
        is_target = f"//{package}:{rule.name}" in self._index.targets.by_label
        is_plain = is_target and is_about_python(rule.symbol)
        return not is_plain or generates_files(rule.symbol)

    def _may_write(self, package: str, rule: Rule, path: str) -> bool:
        """`rule` is one of the package's writers."""
        stem = basename(path).rpartition(".")[0]
        if outputs := _outputs(rule):
            is_named = any(may_name_output(text, stem) for held in outputs for text in held.values)
            return is_named or not all(held.complete for held in outputs)
        if generates_files(rule.symbol):
            return True
        if rule.symbol == "py_pytest_main":  # its usual name, `__test__`, is like that of any test
            return stem == rule.name or stem.startswith("__test__")
        if target := self._index.targets.by_label.get(f"//{package}:{rule.name}"):
            # Any unknown rule with a Python input passes for a library.
            return path not in target.absent and may_name_output(rule.name, stem)
        if is_protoc_output(path):
            return True
        # A macro may derive the name of its output from its own name or any of its arguments.
        return any(may_name_output(text, stem) for text in self._arguments(package, rule))

    def _arguments(self, package: str, rule: Rule) -> list[str]:
        """Those that name a Python target are inputs, and say nothing of outputs."""
        targets = self._index.targets.by_label
        held = [held for attr, held in rule.attrs.items() if attr not in _NOT_ARGUMENTS]
        texts = [text for attribute in held for text in attribute.values]
        return [rule.name, *(text for text in texts if absolute(text, package) not in targets)]

    def _find_files_named(self, name: str) -> set[str]:
        """File names in the `.bzl` files that a package loads, directly or not."""
        loaded = reachable((load.label for load in self._package(name).loads), self._loaded_by)
        texts = (text for label in loaded for text in self._strings_of(label))
        return {re.split("[/:]", text)[-1] for text in texts}

    def _loaded_by(self, label: str) -> list[str]:
        texts = (text for text in self._strings_of(label) if text.endswith(".bzl"))
        return [absolute(text, package_of(label)) for text in texts]

    def _strings_of(self, label: str) -> Iterable[str]:
        is_ours = not is_external(label) and path_of(label) in self._index.facts.loadable
        return self._strings(path_of(label)) if is_ours else []


def _outputs(rule: Rule) -> list[Attribute]:
    return [held for attr, held in rule.attrs.items() if attr.startswith("out")]
