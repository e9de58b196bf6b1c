"""An index that reads a file only when asked about it, and takes the rest from a summary."""

import dataclasses
from collections.abc import Callable, Container, MutableMapping
from functools import partial
from typing import NoReturn, TypeVar

from buildgen._bazel.label import name_of, package_of
from buildgen._bazel.packages import Packages
from buildgen._errors import WholePlanNeeded
from buildgen._facts.facts import Facts
from buildgen._policy.policies import PolicyFiles
from buildgen._python.source import Source
from buildgen._resolve.environment import read_declarations
from buildgen._resolve.generated import GeneratedModules
from buildgen._resolve.index import Index, generated_stems, package_reader
from buildgen._resolve.macros import Macros, described_macros
from buildgen._resolve.projects import Projects
from buildgen._resolve.roots import Roots
from buildgen._resolve.summary import IndexSummary
from buildgen._resolve.targets import Target, TargetReader, Targets
from buildgen._resolve.wheels import Wheels

_Value = TypeVar("_Value")


class _OnDemand(MutableMapping[str, _Value]):
    """Answers for any one key. Code that goes through them all gets a whole plan instead."""

    def __init__(self, has: Callable[[str], bool], load: Callable[[str], _Value]) -> None:
        self._has, self._load = has, load
        self._held: dict[str, _Value | None] = {}

    def __getitem__(self, key: str) -> _Value:
        if key not in self._held:
            self._held[key] = self._load(key) if self._has(key) else None
        if (value := self._held[key]) is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: object) -> bool:
        return self._held[str(key)] is not None if key in self._held else self._has(str(key))

    def __setitem__(self, key: str, value: _Value) -> None:
        self._held[key] = value

    def __delitem__(self, key: str) -> None:
        self._held[key] = None

    def __copy__(self) -> "_OnDemand[_Value]":
        return _OnDemand(self.__contains__, self.__getitem__)

    def __iter__(self) -> NoReturn:
        raise WholePlanNeeded("a step looks at the whole workspace")

    __len__ = __iter__


class PartialIndexes:
    """Makes the indexes of one workspace, as its imports, deps and visibility change."""

    def __init__(self, facts: Facts, summary: IndexSummary) -> None:
        self.facts, self.summary = facts, summary
        self.positions = {label: number for number, label in enumerate(summary.labels)}
        self._packages = frozenset(summary.packages)
        self._loaders = facts.loaders
        files, declared, tree = PolicyFiles(facts), read_declarations(facts), facts.tree
        self._unexpanded = described_macros(files.default + files.written)
        directed = facts.packages(summary.with_directives, self._unexpanded)
        policies, _ = files.with_directives(directed, declared.gazelle_plugin)
        self._policies = policies
        self._macros = macros = Macros(facts, declared.rules_python)
        packages, targets, sources = self._tables(facts)
        generated = GeneratedModules(tree, packages, policies, macros, targets, summary.generated)
        roots = Roots(tree, summary.roots, partial(generated_stems, tree, generated, targets))
        self._first = Index(
            facts, tree, policies, packages, macros, targets, sources, generated, roots,
            Wheels(facts, policies, declared), Projects(facts), declared, findings=(),
        )  # fmt: skip

    def of(self, facts: Facts) -> Index:
        packages, targets, sources = self._tables(facts)
        return dataclasses.replace(
            self._first, facts=facts, packages=packages, targets=targets, sources=sources
        )

    def _tables(self, facts: Facts) -> tuple[Packages, Targets, _OnDemand[Source]]:
        read = package_reader(facts, self._unexpanded)
        packages = Packages(_among(self._packages, lambda name: next(read([name]))), read)
        reader = TargetReader(facts.tree, packages, self._policies, self._macros)
        targets = Targets()
        targets.by_label = _among(self.positions, partial(_target, reader, packages))
        targets.owners, targets.declared_by = self.summary.owners, self.summary.declared_by

        def is_source(path: str) -> bool:
            is_wanted = path in targets.owners or not self._policies.is_excluded(path)
            return is_wanted and path in facts.tree.python_files

        sources = _OnDemand(is_source, lambda path: next(facts.sources([path], self._loaders)))
        return packages, targets, sources


def _among(keys: Container[str], load: Callable[[str], _Value]) -> _OnDemand[_Value]:
    return _OnDemand(keys.__contains__, load)


def _target(reader: TargetReader, packages: Packages, label: str) -> Target:
    home, name = package_of(label), name_of(label)
    rules = filter(
        None, (table(home).get(name) for table in (packages.rules, packages.hidden_rules))
    )
    for rule in rules:
        if target := reader.target(rule, packages.python[home]):
            return target
    raise WholePlanNeeded(f"{label} is no Python target any more")
