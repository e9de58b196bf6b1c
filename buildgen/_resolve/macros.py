"""What each macro does: as policy says, else as its definition or its name shows."""

import dataclasses
from functools import cache
from typing import TYPE_CHECKING, Any

from buildgen._bazel.label import absolute, is_external
from buildgen._bazel.rules import Rule
from buildgen._facts.facts import Facts
from buildgen._guess.rules import bundles_files, is_about_python, is_library, is_test, role_by_name
from buildgen._policy.schema import Macro, Policy, as_list

if TYPE_CHECKING:
    from buildgen._bazel.reader import Reader

_FIRST_WITH_PYI = [1, 1]
_PROBE, _PROBE_DEP = "buildgen_probe", "//buildgen_probe:dep"


class Macros:
    def __init__(self, facts: Facts, rules_python: list[int]) -> None:
        self._facts = facts
        self._rules_python = rules_python
        self.declared = cache(_declared)
        self._known: dict[tuple[Policy, str, str, tuple[str, ...]], Macro] = {}
        self._names: dict[tuple[str, str], list[str]] = {}

    def of(self, rule: Rule, policy: Policy) -> Macro:
        """For a rule with Python sources. The role is always set."""
        deps_attrs = tuple([attr for attr in rule.attrs if attr.endswith("_deps")])
        key = (policy, rule.load, rule.symbol, deps_attrs)
        if key not in self._known:
            macro = self.declared(rule.load, rule.symbol, policy)
            if not (macro and macro.role):
                inferred = self._inferred(rule, deps_attrs, policy)
                macro = _combined([inferred, macro]) if macro else inferred
            if macro.pyi_deps is None and self._rules_python and _is_stock(macro):
                macro = dataclasses.replace(macro, pyi_deps=self._rules_python >= _FIRST_WITH_PYI)
            self._known[key] = macro
        return self._known[key]

    def target_names(self, rule: Rule) -> list[str]:
        """What an inferred macro calls the targets with its sources; empty if just by its name."""
        names = self._names.get((rule.load, rule.symbol))
        return [name.replace(_PROBE, rule.name) for name in names] if names else []

    def takes_pyi_srcs(self, macro: Macro) -> bool:
        return _is_stock(macro) if macro.pyi_deps is None else macro.pyi_deps

    def sets_visibility(self, rule: Rule) -> bool:
        """Whether the macro's targets can be visible beyond what its call says."""
        return bool(self._probed(rule, ()).get("sets_visibility"))

    def _inferred(self, rule: Rule, deps_attrs: tuple[str, ...], policy: Policy) -> Macro:
        found = self._probed(rule, deps_attrs)
        if (origin := found.get("origin")) and (
            macro := self.declared(origin[0], origin[1], policy)
        ):
            return macro
        self._names[rule.load, rule.symbol] = found.get("names", [])
        bundles = bundles_files(rule.symbol) and not is_about_python(rule.symbol)
        role: Any = found.get("role") or ("files" if bundles else role_by_name(rule.symbol))
        return Macro(
            rule.symbol,
            # A test macro may put its sources in a library that its tests share.
            role="test" if role == "library" and is_test(rule.symbol) else role,
            deps_attr=found.get("deps_attr", "deps"),
            implicit_deps=found.get("implicit_deps", []),
            testonly=found.get("testonly", False),
        )

    def _probed(self, rule: Rule, deps_attrs: tuple[str, ...]) -> dict[str, Any]:
        if not rule.load or is_external(rule.load):
            return {}
        key = ("macro", rule.load, rule.symbol, deps_attrs)
        found: dict[str, Any] = self._facts.evaluated(
            key, lambda reader: _probe(reader, rule.load, rule.symbol, deps_attrs)
        )
        return found


def _declared(load: str, symbol: str, policy: Policy) -> Macro | None:
    entries = [macro for macro in policy.macros if _describes(macro, load, symbol)]
    return _combined(entries) if entries else None


def _describes(macro: Macro, load: str, symbol: str) -> bool:
    if symbol not in as_list(macro.name):
        return False
    return not macro.load or any(absolute(label, "") == load for label in as_list(macro.load))


def _is_stock(macro: Macro) -> bool:
    return any(load.startswith("@rules_python//") for load in as_list(macro.load))


def _combined(entries: list[Macro]) -> Macro:
    blank = vars(Macro(""))
    settings = {k: v for entry in entries for k, v in vars(entry).items() if v != blank[k]}
    return Macro(**settings)


def _probe(reader: "Reader", load: str, symbol: str, deps_attrs: tuple[str, ...]) -> dict[str, Any]:
    """Call the macro with marked arguments, and see where they end up."""
    if (origin := reader.origin(load, symbol)) != (load, symbol):
        found: dict[str, Any] = {"origin": origin}
    else:
        found = {}
    source = f"{_PROBE}.py"
    for attr in ("deps", *deps_attrs, ""):
        arguments: dict[str, object] = {"name": _PROBE, "srcs": [source]}
        rules = reader.expand(
            _PROBE, load, symbol, arguments | ({attr: [_PROBE_DEP]} if attr else {})
        )
        found["sets_visibility"] = found.get("sets_visibility") or any(
            rule.name == _PROBE and "visibility" in rule.attrs for rule in rules
        )
        owners = [rule for rule in rules if source in rule.values("srcs")]
        if takers := [rule for rule in owners if _PROBE_DEP in rule.values("deps")]:
            return found | {"deps_attr": attr, "names": _names(rules, takers)} | _read_off(takers)
    if python := [rule for rule in owners if is_about_python(rule.symbol)]:
        if all(attr.complete for rule in python for attr in rule.attrs.values()):
            found["deps_attr"] = ""
        return found | _read_off(python)
    if owners and all(bundles_files(rule.symbol) for rule in owners):
        found["role"] = "files"
    return found


def _names(rules: tuple[Rule, ...], takers: list[Rule]) -> list[str]:
    """The libraries that a macro names after its call, behind that name if it declares it too."""
    libraries = [
        rule.name
        for rule in takers
        if is_library(rule.symbol) and _PROBE in rule.name and rule.name != _PROBE
    ]
    return [rule.name for rule in rules if libraries and rule.name == _PROBE] + libraries


def _read_off(rules: list[Rule]) -> dict[str, Any]:
    main = next((rule for rule in rules if rule.name == _PROBE), rules[0])
    always = [{absolute(value, _PROBE) for value in rule.values("deps")} for rule in rules]
    implicit = sorted(label for label in set.intersection(*always) if _PROBE not in label)
    role = role_by_name(main.symbol) if is_about_python(main.symbol) else None
    return {"role": role, "implicit_deps": implicit, "testonly": main.text("testonly") == "True"}
