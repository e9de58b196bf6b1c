"""The Python targets of a workspace, and the files that each owns."""

import posixpath
from collections.abc import Mapping
from copy import copy
from functools import cache
from itertools import filterfalse
from typing import cast

from buildgen._bazel.label import absolute, is_external, package_of, path_of
from buildgen._bazel.packages import Packages
from buildgen._bazel.rules import Attribute, Package, Rule
from buildgen._guess.rules import is_about_python, is_python_target, names_outputs
from buildgen._policy.policies import Policies
from buildgen._policy.schema import Macro, Policy, Role
from buildgen._record import Record
from buildgen._resolve.macros import Macros
from buildgen._workspace.paths import is_within, join
from buildgen._workspace.tree import Tree

AVOID_TAG = "avoid_dep"

_Paths = tuple[str, ...]


class Target(Record, frozen=True):
    """A Python library, binary or test."""

    label: str
    package: str
    build_file: str
    rule: Rule
    macro: Macro
    role: Role
    sources: tuple[str, ...]
    """Its Python files that are on disk."""
    generated: tuple[str, ...]
    absent: tuple[str, ...]
    """Files that it lists, which are neither on disk nor plainly generated."""
    is_complete: bool
    """False if it may have other sources than these."""
    is_testonly: bool
    roots: tuple[str, ...]
    """The import roots that its `imports` attribute names."""
    is_managed: bool
    is_strict: bool
    """False if a transitive dep is enough for an import."""
    real_labels: tuple[str, ...]
    """What its macro calls the targets with its sources; empty if just by `label`."""

    @property
    def deps_attrs(self) -> tuple[str, str]:
        return self.macro.deps_attr, "pyi_deps"

    @property
    def has_library(self) -> bool:
        """Whether it is a library, or its macro declares one beside the binary or test."""
        return self.role == "library" or bool(
            self.rule.expansion and self.rule.expansion.has_library
        )

    @property
    def sharers(self) -> list[str]:
        """The other targets of its call that an edit to its deps changes too."""
        names = self.rule.expansion.sharers if self.rule.expansion else ()
        return [f"//{self.package}:{name}" for name in names]

    def follows_changes(self, policy: Policy) -> bool:
        """Whether the imports that come or go are held to strict deps."""
        is_up_to_policy = self.macro.strict_deps is None and "strict_deps" not in self.rule.attrs
        return self.is_strict or (is_up_to_policy and policy.strict_deps == "changes")

    def borrows(self, path: str) -> bool:
        """Whether its macro gives it this source from elsewhere, as with a shared test runner."""
        return bool(self.rule.expansion) and not is_within(path, self.package)

    @property
    def is_umbrella(self) -> bool:
        """It only gathers other targets, and so stands for them."""
        return self.is_complete and not (self.sources or self.generated or self.absent)


class Targets:
    """The Python targets by label and by file, for reading only."""

    by_label: Mapping[str, Target]
    owners: Mapping[str, tuple[str, ...]]
    """The targets that list each file."""
    declared_by: Mapping[str, str]
    """For a library that a macro declares under another name, the label of the call."""

    def real_label(self, label: str) -> str:
        """The label that Bazel knows a target by, since a macro need not use the call's name."""
        target = self.by_label.get(label)
        return target.real_labels[0] if target and target.real_labels else label

    def sharing_with(self, target: Target) -> list[Target]:
        """Those of its `sharers` that are targets."""
        return [self.by_label[label] for label in target.sharers if label in self.by_label]

    def owning(self, path: str) -> list[Target]:
        return [self.by_label[label] for label in self.owners.get(path, ())]


class TargetTable(Targets):
    """Targets that can be changed, by whoever is making an index or an overlay."""

    def __init__(self, base: Targets | None = None) -> None:
        self.by_label: dict[str, Target] = (
            cast(dict[str, Target], copy(base.by_label)) if base else {}
        )
        self.owners: dict[str, tuple[str, ...]] = dict(base.owners if base else {})
        self.declared_by: dict[str, str] = dict(base.declared_by if base else {})

    def add(self, target: Target) -> None:
        self.by_label[target.label] = target
        for label in target.real_labels:
            self.declared_by[label] = target.label
        for path in target.sources + target.generated:
            self.owners[path] = (*self.owners.get(path, ()), target.label)

    def remove(self, label: str) -> None:
        target = self.by_label.pop(label, None)
        for path in target.sources + target.generated if target else ():
            if others := tuple(owner for owner in self.owners.pop(path) if owner != label):
                self.owners[path] = others


class TargetReader:
    """Tells which rules are Python targets, and which files each has."""

    def __init__(self, tree: Tree, packages: Packages, policies: Policies, macros: Macros) -> None:
        self._tree = tree
        self._packages = packages
        self._policies = policies
        self._macros = macros
        self._outputs_in = cache(self._find_outputs)

    def all_targets(self) -> Targets:
        table = TargetTable()
        for package in self._packages.python.values():
            calls = self._packages.rules(package.name)
            for rule in calls.values():
                if target := self.target(rule, package):
                    table.add(target)
            for rule in self._packages.hidden_rules(package.name).values():
                is_new = f"//{package.name}:{rule.name}" not in table.by_label
                target = self.target(rule, package) if is_new and "srcs" in rule.attrs else None
                is_wanted = (
                    target and rule.expansion and (target.role == "library" or target.absent)
                )
                if target and (target.sources or is_wanted):
                    table.add(target)
        return table

    def target(self, rule: Rule, package: Package) -> Target | None:
        if rule.compiled:
            return None
        policy = self._policies.at(package.name)
        paths, is_complete = self._python_files(rule, package.name, depth=0)
        declared = self._macros.declared(rule.load, rule.symbol, policy)
        if not (paths or _is_python_rule(rule, declared)):
            return None
        macro = self._macros.of(rule, policy)
        if macro.role is None or macro.role == "files":
            return None
        return Target(
            f"//{package.name}:{rule.name}",
            package.name,
            package.build_file,
            rule,
            macro,
            macro.role,
            *self._by_presence(paths),
            is_complete and ("srcs" in rule.attrs or macro.role == "library"),
            _is_testonly(rule, macro, package),
            _roots(rule, package.name) if "imports" in rule.attrs else (),
            package.managed or policy.managed,
            _is_strict(rule, macro, policy),
            tuple([f"//{package.name}:{name}" for name in rule.expansion.names])
            if rule.expansion
            else (),
        )

    def _by_presence(self, paths: list[str]) -> tuple[_Paths, _Paths, _Paths]:
        """Those on disk, those that are generated, and the rest."""
        on_disk = self._tree.python_files
        if len(paths) == 1 and paths[0] in on_disk:
            return (paths[0],), (), ()
        paths = list(dict.fromkeys(paths))
        others = [path for path in paths if path not in on_disk]
        return (
            tuple([path for path in paths if path in on_disk]),
            tuple(filter(self._is_output, others)),
            tuple(filterfalse(self._is_output, others)),
        )

    def _python_files(self, rule: Rule, package: str, depth: int) -> tuple[list[str], bool]:
        if (srcs := rule.attrs.get("srcs")) is None:
            return [], True
        paths: list[str] = []
        is_complete = srcs.complete and not (self._tree.gaps and self._glob_has_gap(srcs, package))
        neighbours = self._packages.rules(package)
        for value in srcs.values:
            if value.endswith(".py") and value[0] not in ":/@" and value not in neighbours:
                paths.append(join(package, value))
                continue
            label = absolute(value, package)
            if value.endswith(".py") and not is_external(label) and not self._packages.rule(label):
                paths.append(path_of(label))
            elif depth < 8 and (
                depth or paths or _is_python_rule(rule, None) or is_about_python(rule.symbol)
            ):
                found, is_whole = self._files_of(label, depth)
                paths += dict.fromkeys(found)
                is_complete &= is_whole
            else:
                is_complete = False
        return paths, is_complete

    def _files_of(self, label: str, depth: int) -> tuple[list[str], bool]:
        """The Python files that another target stands for in `srcs`."""
        label = self._packages.through_aliases(label)
        if (rule := self._packages.declared(label)) is None:
            return [], label.endswith(".pyi")
        if rule.symbol == "filegroup":
            return self._python_files(rule, package_of(label), depth + 1)
        outputs = [x for x in rule.outputs if x.endswith(".py")]
        return [path_of(absolute(name, package_of(label))) for name in outputs], False

    def _glob_has_gap(self, srcs: Attribute, package: str) -> bool:
        return not (srcs.values and all(srcs.lines)) and any(
            self._tree.enclosing_package(gap.path) == package for gap in self._tree.gaps
        )

    def _is_output(self, path: str) -> bool:
        package = self._tree.enclosing_package(posixpath.dirname(path))
        return package is not None and path in self._outputs_in(package)

    def _find_outputs(self, package: str) -> set[str]:
        found = self._packages.get(package)
        rules = found.rules + found.hidden_rules if found else ()
        held = (rule.attrs[attr] for rule in rules for attr in filter(names_outputs, rule.attrs))
        return {path_of(absolute(name, package)) for attribute in held for name in attribute.values}


def _is_testonly(rule: Rule, macro: Macro, package: Package) -> bool:
    if rule.expansion and rule.expansion.names:
        return macro.testonly  # a test may share its deps with a library that is not testonly
    if "testonly" in rule.attrs:
        return rule.text("testonly") != "False"
    return macro.role == "test" or macro.testonly or package.default_testonly


def _is_strict(rule: Rule, macro: Macro, policy: Policy) -> bool:
    if written := rule.text("strict_deps"):
        return written == "True"
    return policy.strict_deps in (None, True) if macro.strict_deps is None else macro.strict_deps


def _is_python_rule(rule: Rule, declared: Macro | None) -> bool:
    """Whether a rule that lists no Python file is a Python target all the same."""
    if declared and (declared.role or declared.provides):
        return declared.role is not None
    return bool(rule.expansion and rule.expansion.symbol) or is_python_target(rule.symbol)


def _roots(rule: Rule, package: str) -> tuple[str, ...]:
    folders = (posixpath.normpath(posixpath.join(package, path)) for path in rule.values("imports"))
    return tuple(folder for folder in folders if folder.split("/")[0] not in ("", ".", ".."))
