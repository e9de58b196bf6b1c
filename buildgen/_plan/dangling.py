"""Recognises a label of this workspace that provably names nothing."""

from functools import cache

from buildgen._bazel.label import is_external, matches, name_of, package_of
from buildgen._bazel.rules import Package, Rule
from buildgen._guess.rules import is_plain_rule, names_after_call
from buildgen._plan.draft import Draft
from buildgen._plan.git_paths import GitPaths
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, is_within, join
from buildgen._workspace.root import ROOT_MARKERS
from buildgen._workspace.tree import BUILD_NAMES


class Dangling:
    """What cannot be seen or evaluated may be there, and so is never missing."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._index = draft.index
        self._git = GitPaths(draft.index)
        self._from_full_reading: dict[str, str] = {}
        self.is_missing = cache(self._find_missing)

    def has(self, user: Target, label: str) -> bool:
        """Whether a dep is missing, and not asked for by one who may know of other checkouts."""
        is_missing = self.is_missing(label)
        if build_file := self._from_full_reading.get(self._index.as_declared(label)):
            self._index.trail.read(user.label, [build_file])
        if not is_missing or label in self._draft.references.outside_starlark:
            return False
        imports = (x for path in user.sources for _, x in self._index.resolver.imports_of(path))
        return not (
            any(matches(x, label) for x in self._draft.policy(user.package).keep_deps)
            or any(label in resolution.chosen for resolution in imports)
        )

    def forgotten_file(self, label: str) -> str:
        """Under `--tracked-only`: the BUILD file of a label, if it only lacks a `git add`."""
        label = self._index.as_declared(label)
        if is_external(label) or package_of(label) in self._index.tree.build_files:
            return ""
        paths = (join(package_of(label), name) for name in BUILD_NAMES)
        return next(filter(None, map(self._git.to_be_added, paths)), "")

    def _find_missing(self, label: str) -> bool:
        index = self._index
        if (call := index.targets.by_label.get(label)) and call.real_labels:
            is_real = label in call.real_labels
            return not is_real and self._lacks(self._draft.package(call.package), name_of(label))
        label = index.as_declared(label)
        if is_external(label) or label in index.targets.by_label or label in self._draft.removed:
            return False
        name, home = name_of(label), package_of(label)
        if (package := index.packages.get(home)) is None:
            return not (self._may_have_build_file(home) or self.forgotten_file(label))
        if index.packages.rule(label) or "." in name or name in index.tree.folders.get(home, ()):
            return False
        # Most such labels are what a macro makes of the name of its call, and need no closer look.
        calls = (x for x in package.rules if x.load and not x.expansion)
        if any(x.name in name and not is_plain_rule(x.symbol) for x in calls):
            return False
        self._from_full_reading[label] = package.build_file
        return self._lacks(index.packages.in_full(home) or package, name)

    def _may_have_build_file(self, folder: str) -> bool:
        if folder in self._index.tree.bazelrc.deleted_packages:
            return False
        exists = self._index.facts.files.exists
        build_files = [join(folder, name) for name in BUILD_NAMES]
        return (
            any(is_within(folder, gap.path) for gap in self._index.tree.gaps)
            or any(exists(path) or self._git.is_ignored(path) for path in build_files)
            or self._git.is_in_absent_submodule(folder)
            or any(exists(join(x, name)) for x in ancestors(folder) if x for name in ROOT_MARKERS)
        )

    def _lacks(self, package: Package, name: str) -> bool:
        if package.problem or package.has_unknown_names:
            return False
        if f"//{package.name}:{name}" in self._index.generated.providers(package.name):
            return False
        return not any(
            self._may_declare(package, x, name) for x in package.rules + package.hidden_rules
        )

    def _may_declare(self, package: Package, rule: Rule, name: str) -> bool:
        outputs = (x for attr, held in rule.attrs.items() if "out" in attr for x in held.values)
        names = rule.expansion.names if rule.expansion else ()
        if name in (*outputs, *(names or [rule.name])):
            return True
        load, symbol = rule.load, rule.symbol
        if rule.expansion and rule.expansion.symbol:
            load, symbol = rule.expansion.load, rule.expansion.symbol
        if not load or self._index.macros.is_own(load) or is_plain_rule(symbol):
            return False
        # Another repository's macro is out of sight, and may call its targets anything.
        policy = self._index.policies.at(package.name)
        is_tame = self._index.macros.declared(load, symbol, policy) or names_after_call(symbol)
        return not is_tame or rule.name in name
