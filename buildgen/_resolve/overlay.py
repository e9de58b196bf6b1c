"""Changes laid over an index, which itself stays as it was read."""

import dataclasses
from collections.abc import Iterable
from copy import copy
from functools import partial
from typing import cast

from msgspec.structs import replace

from buildgen._bazel.label import name_of, package_of
from buildgen._bazel.rules import Package, Rule
from buildgen._resolve.index import Index, generated_stems
from buildgen._resolve.root_signs import find_roots
from buildgen._resolve.roots import Roots
from buildgen._resolve.targets import TargetReader, TargetTable
from buildgen._resolve.trail import Trail

_DERIVED = ("resolver", "graph", "umbrellas", "matches", "history", "sight", "virtual_deps")


class Overlay:
    """Takes changes to rules and packages, and shows the changed workspace as `index`."""

    def __init__(self, base: Index) -> None:
        self._packages = base.packages.copy()
        self._reader = TargetReader(base.tree, self._packages, base.policies, base.macros)
        self._targets = TargetTable(base.targets)
        generated = copy(base.generated)
        generated.known = self._generated = dict(generated.known)
        self.habitual_deps: dict[str, dict[str, bool]] = {}
        self.index = dataclasses.replace(
            base,
            packages=self._packages,
            targets=self._targets,
            generated=generated,
            habitual_deps=self.habitual_deps,
            trail=Trail(),
        )

    def refresh(self) -> None:
        """Have imports and deps worked out anew. Doing that after each change would be too slow."""
        if resolver := vars(self.index).get("resolver"):
            resolver.forget()  # it refers to itself, and the collector is off
        for name in _DERIVED:
            vars(self.index).pop(name, None)
        roots = {root for target in self._targets.by_label.values() for root in target.roots}
        if not roots <= self.index.roots.declared.keys():
            index, fields = self.index, vars(self.index)
            parts = index.targets, index.sources, index.projects, index.wheels
            found = find_roots(index.tree, index.policies, *parts)
            stems = partial(generated_stems, index.tree, index.generated, index.targets)
            fields["roots"] = Roots(index.tree, found, stems)

    def add_package(self, package: Package) -> None:
        cast(dict[str, Package], self._packages.python)[package.name] = package

    def put_rule(self, label: str, rule: Rule, *, has_same_sources: bool = False) -> None:
        if rule.editable or rule.name in self._rules(package_of(label)):
            self._rules(package_of(label))[rule.name] = rule
        if not has_same_sources and (package := self._packages.get(package_of(label))):
            self._targets.remove(label)
            if target := self._reader.target(rule, package):
                self._targets.add(target)
        elif target := self._targets.by_label.get(label):
            self._targets.by_label[label] = replace(target, rule=rule)

    def remove_rule(self, label: str) -> None:
        del self._rules(package_of(label))[name_of(label)]
        self.remove_target(label)

    def remove_target(self, label: str) -> None:
        self._targets.remove(label)

    def add_hidden_rules(self, package: str, rules: Iterable[Rule]) -> None:
        hidden = cast(dict[str, Rule], self._packages.hidden_rules(package))
        hidden.update((rule.name, rule) for rule in rules)

    def remove_stub(self, label: str, stub: str) -> None:
        """A library that loses a `.pyi` file no longer serves the module of that name."""
        stem = stub.removesuffix(".pyi")
        self._generated[stem] = [owner for owner in self._generated.get(stem, ()) if owner != label]

    def _rules(self, package: str) -> dict[str, Rule]:
        return cast(dict[str, Rule], self._packages.rules(package))
