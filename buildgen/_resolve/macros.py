"""What each call of a macro does: as policy says, else as its expansion or its name shows."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from buildgen._bazel.edits import Code, Value
from buildgen._bazel.label import absolute, is_external
from buildgen._bazel.rules import Rule, Unexpanded
from buildgen._facts.facts import Facts
from buildgen._guess.rules import bundles_files, is_about_python, is_test, role_by_name
from buildgen._policy.layers import Layer
from buildgen._policy.schema import Macro, Policy, as_list

_FIRST_WITH_PYI = [1, 1]
_ANY_PACKAGE = "//any:__pkg__"


class Macros:
    def __init__(self, facts: Facts, rules_python: list[int]) -> None:
        self._facts = facts
        self._rules_python = rules_python
        self.declared = cache(_declared)
        self._known: dict[object, Macro] = {}

    def of(self, rule: Rule, policy: Policy) -> Macro:
        """For a rule with Python sources. The role is always set."""
        key: tuple[object, ...] = (policy, rule.load, rule.symbol)
        if x := rule.expansion:
            key += (x.load, x.symbol, x.deps_attr, x.implicit_deps, x.is_testonly, x.is_whole)
        if key not in self._known:
            macro = self._inferred(rule, policy)
            if stated := self.declared(rule.load, rule.symbol, policy):
                implicit = list(dict.fromkeys(macro.implicit_deps + stated.implicit_deps))
                macro = dataclasses.replace(_combined([macro, stated]), implicit_deps=implicit)
            if macro.pyi_deps is None and self._rules_python and self._is_stock(macro):
                macro = dataclasses.replace(macro, pyi_deps=self._rules_python >= _FIRST_WITH_PYI)
            self._known[key] = macro
        return self._known[key]

    def takes_pyi_srcs(self, macro: Macro) -> bool:
        return self._is_stock(macro) if macro.pyi_deps is None else macro.pyi_deps

    def _is_stock(self, macro: Macro) -> bool:
        return any(self._facts.modules.has("rules_python", x) for x in as_list(macro.load))

    def may_set_visibility(self, rule: Rule) -> bool:
        """Whether a call's target could be visible beyond what its `visibility` says."""
        if rule.expansion or not self.is_own(rule.load):
            return bool(rule.expansion and not rule.expansion.is_whole)

        def tries(_: object) -> bool:
            sources = {"srcs": ("a.py",)} if "srcs" in rule.attrs else {}
            tried = self.tried("", rule.load, rule.symbol, {"name": "a", **sources}, [])
            return bool(tried and "visibility" in tried[0].attrs)

        return bool(self._facts.evaluated((rule.load, rule.symbol, "srcs" in rule.attrs), tries))

    def hands_on_visibility(self, package: str, call: Rule, name: str) -> bool:
        """Whether the rule of this name that a call declares gets the call's `visibility`."""
        srcs = call.values("srcs")
        attrs: dict[str, Value] = {"name": call.name, "visibility": (_ANY_PACKAGE,)}
        attrs |= {"srcs": srcs} if "srcs" in call.arguments else {}
        tried = self.tried(package, call.load, call.symbol, attrs, list(srcs))
        if not (tried and tried[0].expansion and tried[0].expansion.symbol):
            return False
        return any(x.name == name and _ANY_PACKAGE in x.values("visibility") for x in tried)

    def is_own(self, load: str) -> bool:
        """Whether a macro is defined in this workspace, so that its calls can be expanded."""
        return bool(load) and (not is_external(load) or load.startswith(self._facts.own_prefixes))

    def tried(
        self, package: str, load: str, symbol: str, attrs: Mapping[str, Value], files: list[str]
    ) -> tuple[Rule, ...]:
        """A call that is yet to be written, and then its hidden rules. Empty if out of sight."""
        if not self.is_own(load):
            return ()
        arguments = ", ".join(f"{attr} = {_literal(value)}" for attr, value in attrs.items())
        text = f"load({_literal(load)}, {_literal(symbol)})\n{symbol}({arguments})\n"
        found = self._facts.trial(package, text, files)
        return found.rules and found.rules + found.hidden_rules

    def _inferred(self, rule: Rule, policy: Policy) -> Macro:
        found = rule.expansion
        if found is None:
            return Macro(rule.symbol, role=_role_by_name(rule.symbol))
        if not found.symbol:
            role = _role_by_name(rule.symbol, declares_no_python=found.is_whole)
            return Macro(rule.symbol, role=role, deps_attr=found.deps_attr)
        inner = self.declared(found.load, found.symbol, policy)
        if inner and inner.role and found.is_reexport:
            return inner
        role = (inner and inner.role) or role_by_name(found.symbol)
        return Macro(
            rule.symbol,
            # A test macro may put its sources in a library that its tests share.
            role="test" if role == "library" and is_test(rule.symbol) else role,
            deps_attr=found.deps_attr,
            implicit_deps=[*found.implicit_deps, *(inner.implicit_deps if inner else ())],
            testonly=found.is_testonly or bool(inner and inner.testonly),
        )


def described_macros(layers: Iterable[Layer]) -> Unexpanded:
    """The macros of which the root's policy says all that an expansion would show."""
    with_srcs: set[str] = set()
    always: set[str] = set()
    for entry in (
        x for layer in layers if not layer.folder for x in layer.settings.get("macros", ())
    ):
        files = [f"{absolute(load, '')} " for load in as_list(entry.get("load", []))] or [""]
        names = {file + name for file in files for name in as_list(entry["name"])}
        if entry.get("role") and "implicit_deps" in entry:
            with_srcs |= names
        elif entry.get("provides") and not entry.get("role"):
            always |= names
    return Unexpanded(tuple(sorted(with_srcs)), tuple(sorted(always)))


def _role_by_name(symbol: str, *, declares_no_python: bool = False) -> Any:
    bundles = (declares_no_python or bundles_files(symbol)) and not is_about_python(symbol)
    return "files" if bundles else role_by_name(symbol)


def _literal(value: object) -> str:
    if isinstance(value, Code):
        return value.text
    return repr(value) if isinstance(value, int) else json.dumps(value, ensure_ascii=False)


def _declared(load: str, symbol: str, policy: Policy) -> Macro | None:
    entries = [macro for macro in policy.macros if _describes(macro, load, symbol)]
    return _combined(entries) if entries else None


def _describes(macro: Macro, load: str, symbol: str) -> bool:
    if symbol not in as_list(macro.name):
        return False
    return not macro.load or any(absolute(label, "") == load for label in as_list(macro.load))


def _combined(entries: list[Macro]) -> Macro:
    blank = vars(Macro(""))
    settings = {k: v for entry in entries for k, v in vars(entry).items() if v != blank[k]}
    return Macro(**settings)
