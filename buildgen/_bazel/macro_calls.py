"""Reads a call of a macro of the workspace as the rules that it declares.

The call itself stands for the main group of its Python rules. All else becomes hidden rules.
"""

from collections.abc import Container
from typing import NamedTuple

from msgspec.structs import replace

from buildgen._bazel.bzl import Sources
from buildgen._bazel.calls import hidden_rule
from buildgen._bazel.definitions import Definition, parameters_of
from buildgen._bazel.evaluation import Declared, Evaluation, Outcome
from buildgen._bazel.expansion import Expanded, Expander, PythonRule, has_marker, is_used_as_files
from buildgen._bazel.group_rules import GroupReader, without_markers
from buildgen._bazel.groups import Group, grouped, main_group
from buildgen._bazel.rules import OUTPUT_ATTRS, Expansion, Rule
from buildgen._guess.rules import may_hold_deps
from buildgen._starlark.values import Contents, Function, Keywords, Value


class MacroCall(NamedTuple):
    rule: Rule
    """The call, with its `expansion`."""
    hidden: list[Rule]
    outcome: Outcome | None
    """None if the call fails."""


class MacroCalls:
    """Reads the calls of one BUILD file."""

    def __init__(self, sources: Sources, evaluation: Evaluation, files: Container[str]) -> None:
        self.groups = GroupReader(sources, evaluation, files)
        self.listed: set[str] = set()
        """The files, as labels, that the rules so far have in `srcs`."""
        self._evaluation = evaluation
        self._label = self.groups.label

    def read(self, call: Rule, macro: Value, args: list[Value], kwargs: Keywords) -> MacroCall:
        expander = Expander(self._evaluation, macro, args, kwargs)
        found = expander.expand()
        is_code = isinstance(macro, Function) or getattr(macro, "implementation", None)
        is_whole = bool(found and found.outcome.is_whole)
        base = Expansion(
            parameters=tuple(sorted(parameters_of(macro) or ())),
            is_whole=is_whole,
            fails=found is None,
            is_reexport=is_whole and not is_code and not isinstance(macro, Definition),
        )
        if found is None:
            return MacroCall(unexpanded(call, base), [], None)
        if found.outcome.reads_other_rules:
            found = self._without_listed_files(found)
        groups = grouped(found.python, call.name)
        main = None if found.outcome.reads_other_rules else main_group(groups, call)
        members = {id(rule.declared) for rule in found.python}
        hidden = [self._other(x) for x in found.outcome.declared if id(x) not in members]
        rule = unexpanded(call, base)
        for declared in found.outcome.declared if main is None else ():
            if declared.kwargs.get("name") == call.name:
                rule = replace(rule, attrs=dict(rule.attrs))
                self.groups.take_visibility(rule.attrs, declared)
        names = {key: call.name if key == main else groups[key][0].name for key in groups}
        for key, group in groups.items():
            attr, own = key[0], replace(base, deps_attr=key[0])
            if attr:
                is_asked = self._evaluation.follows_compiled and attr in kwargs
                own = replace(
                    own,
                    sharers=tuple(names[x] for x in groups if x != key and x[0] == attr),
                    has_deps_as_files=is_used_as_files(attr, found.outcome),
                    may_drop_deps=is_asked and expander.does_without(attr, found),
                )
            if key == main:
                alias = self._alias_of(group, call.name, found.outcome)
                rule = self.groups.as_one(call, group, own, found.python, alias)
            else:
                hidden.append(self.groups.as_hidden(call, group, own))
            hidden += [self._by_name(x) for x in group if x.name != names[key] and x.is_library]
        return MacroCall(rule, [x for x in hidden if not has_marker(x.name)], found.outcome)

    def _alias_of(self, group: Group, name: str, outcome: Outcome) -> Declared | None:
        """An alias with the call's name for a library of the group. It is the one to depend on."""
        libraries = {self._label(rule.name) for rule in group if rule.is_library}
        for declared in outcome.declared:
            if declared.symbol.name == "alias" and declared.kwargs.get("name") == name:
                actual = declared.kwargs.get("actual")
                if isinstance(actual, str) and self._label(actual) in libraries:
                    return declared
        return None

    def _without_listed_files(self, found: Expanded) -> Expanded:
        """A macro that walks `existing_rules()` checks their files, and owns only the others."""
        declared, python = {id(x): x for x in found.outcome.declared}, []
        for rule in found.python:
            own = [x for x in rule.sources.strings if self._label(x) not in self.listed]
            python.append(rule._replace(sources=Contents(self._evaluation.budget, own)))
            del declared[id(rule.declared)]
        for other in declared.values():
            for key in other.kwargs.keys() - {"name", "visibility", "actual", *OUTPUT_ATTRS}:
                del other.kwargs[key]
        return found._replace(python=python)

    def _by_name(self, rule: PythonRule) -> Rule:
        """What is left of a rule that its group stands for: who may depend on it."""
        kwargs = rule.declared.kwargs
        kept = {key: kwargs[key] for key in ("name", "visibility") if key in kwargs}
        return hidden_rule(self._evaluation, rule.declared._replace(kwargs=kept))

    def _other(self, declared: Declared) -> Rule:
        rule = hidden_rule(self._evaluation, declared)
        marked = {key: x for key, x in rule.attrs.items() if any(map(has_marker, x.values))}
        return replace(
            rule, attrs=rule.attrs | {key: without_markers(x) for key, x in marked.items()}
        )


def unexpanded(call: Rule, base: Expansion) -> Rule:
    """A call with no Python rule in sight. Unless it has deps, only a lost one may take them."""
    written = [attr for attr in call.attrs if may_hold_deps(attr) and attr != "pyi_deps"]
    may_take = not base.is_whole and replace(call, expansion=base).takes("deps")
    attr = "deps" if may_take or "deps" in written else "".join(written[:1])
    return replace(call, expansion=replace(base, deps_attr=attr))
