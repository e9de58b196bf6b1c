"""Reads a call of a macro of the workspace as the rules that it declares.

The call itself stands for the main group of its Python rules. All else becomes hidden rules.
"""

from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from buildgen._bazel import label
from buildgen._bazel.attributes import attribute_of, fixed
from buildgen._bazel.bzl import Sources
from buildgen._bazel.calls import hidden_rule
from buildgen._bazel.definitions import Definition, parameters_of
from buildgen._bazel.evaluation import Declared, Evaluation, Outcome
from buildgen._bazel.expansion import Expanded, Expander, PythonRule, has_marker, is_used_as_files
from buildgen._bazel.groups import Group, grouped, main_group, separate_sources
from buildgen._bazel.rules import Attribute, Expansion, Rule
from buildgen._guess.rules import is_library, may_hold_deps, role_by_name
from buildgen._starlark.values import UNKNOWN, Contents, Function, Keywords, Opaque, Value
from buildgen._wheel_name import normalize

# What else a plan reads of a Python rule.
_OF_MAIN_RULE = ("main", "tags")
_OF_FIRST_RULE = ("main_module", "args", "env")
_OF_ANY_RULE = ("data", "imports", "pyi_srcs")


class MacroCall(NamedTuple):
    rule: Rule
    """The call, with its `expansion`."""
    hidden: list[Rule]
    outcome: Outcome | None
    """None if the call fails."""


class MacroCalls:
    """Reads the calls of one BUILD file."""

    def __init__(self, sources: Sources, evaluation: Evaluation, files: Container[str]) -> None:
        self.default_testonly = False
        self.listed: set[str] = set()
        """The files, as labels, that the rules so far have in `srcs`."""
        self._sources = sources
        self._evaluation = evaluation
        self._files = files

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
                self._take_visibility(rule.attrs, declared)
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
                rule = self._as_one(call, group, own, found.python, alias)
            else:
                hidden.append(self._as_hidden(call, group, own))
            hidden += [self._by_name(x) for x in group if x.name != names[key] and _is_library(x)]
        return MacroCall(rule, [x for x in hidden if not has_marker(x.name)], found.outcome)

    def _alias_of(self, group: Group, name: str, outcome: Outcome) -> Declared | None:
        """An alias with the call's name for a library of the group. It is the one to depend on."""
        libraries = {self._label(rule.name) for rule in group if _is_library(rule)}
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
            for key in other.kwargs.keys() - {"name", "visibility", "actual", "out", "outs"}:
                del other.kwargs[key]
        return found._replace(python=python)

    def _as_hidden(self, call: Rule, group: Group, base: Expansion) -> Rule:
        symbol, deps_attr = group[0].declared.symbol, base.deps_attr
        attrs = {x: call.attrs[x] for x in {deps_attr} & {*call.attrs}}
        own = {self._label(text) for rule in group for text in rule.sources.strings}
        if base.sharers and (written := call.attrs.get("srcs")):
            attrs["srcs"] = _part(written, {x for x in written.values if self._label(x) in own})
        rule = Rule(group[0].name, call.kind, *symbol, call.line, attrs, False, call.keep)
        base = replace(base, call=call.name if call.editable and deps_attr else "")
        return self._as_one(rule, group, base, group)

    def _as_one(
        self,
        rule: Rule,
        group: Group,
        base: Expansion,
        python: Group,
        alias: Declared | None = None,
    ) -> Rule:
        """`rule`, with the attributes that the rules of a group end up with."""
        main = next((x for x in group if x.name == rule.name), group[0])
        attrs = dict(rule.attrs)
        if srcs := self._srcs(rule, group, python):
            attrs["srcs"] = srcs
        self._carry_over(attrs, main, group, base.is_whole)
        self._take_visibility(attrs, alias or main.declared)
        names = [x.name for x in sorted(group, key=lambda x: (not _is_library(x), x is not main))]
        names = [rule.name, *names] if alias else names
        deps = [self._sources.local(dep) for member in group for dep in member.deps]
        self_edges = {own for x in group if (own := self._label(x.name)) in x.deps}
        known = set(map(self._label, names)) - self_edges
        if held := rule.attrs.get(base.deps_attr):
            if all(member.has_all_deps for member in group):
                held = attrs[base.deps_attr] = self._as_handed_on(held, set(deps))
            known.update(map(self._label, held.values), _wheels_called(held, group))
        implicit = tuple(dict.fromkeys(dep for dep in deps if dep not in known))
        sure = {self._label(text) for member in group for text in member.sure_deps}
        expansion = replace(
            base,
            load=main.declared.symbol.file,
            symbol=main.declared.symbol.name,
            implicit_deps=implicit,
            conditional_deps=tuple(dep for dep in implicit if dep not in sure),
            separate_sources=separate_sources(group),
            names=tuple(dict.fromkeys(names)) if {*names} != {rule.name} else (),
            added_attrs=tuple(attr for attr in attrs if attr not in rule.attrs),
            has_library=any(map(_is_library, group)),
            is_testonly=all(map(self._is_testonly, group)),
        )
        return replace(rule, attrs=attrs, expansion=expansion, compiled=False)

    def _as_handed_on(self, held: Attribute, deps: set[str]) -> Attribute:
        """An entry that the macro drops or rewrites is not what it looks like, and is left be."""
        changed = tuple(text for text in held.values if self._label(text) not in deps)
        if not changed:
            return held
        lines = (0 if x in changed else n for x, n in zip(held.values, held.lines, strict=True))
        return replace(held, lines=tuple(lines), conditional=held.conditional + changed)

    def _carry_over(
        self, attrs: dict[str, Attribute], main: PythonRule, group: Group, is_whole: bool
    ) -> None:
        line, given = main.declared.line, [x.declared.kwargs for x in group]
        for attr in _OF_MAIN_RULE + _OF_FIRST_RULE + _OF_ANY_RULE:
            holders = [main.declared.kwargs] + ([] if attr in _OF_MAIN_RULE else given)
            values = [kwargs[attr] for kwargs in holders if kwargs.get(attr)]
            values = [x[attr] for x in given if x.get(attr)] if attr in _OF_ANY_RULE else values[:1]
            if values:
                real = self._attribute(values if values[1:] else values[0], line)
                real = _distinct(real) if values[1:] else real
                attrs[attr] = _merged(attrs.get(attr), real, self._label)
        if not is_whole or any(UNKNOWN in kwargs for kwargs in given):
            return
        # A macro may take an argument, and then drop or overrule it.
        if "imports" in attrs and all(kwargs.get("imports") is None for kwargs in given):
            del attrs["imports"]
        if "testonly" in attrs and not isinstance(main.declared.kwargs.get("testonly"), Opaque):
            real = self._attribute(any(map(self._is_testonly, group)), line)
            if real.values != attrs["testonly"].values:
                attrs["testonly"] = real

    def _srcs(self, rule: Rule, group: Group, python: Group) -> Attribute | None:
        written = rule.attrs.get("srcs")
        sure = [text for member in group for text in member.sources.strings]
        if written and len(python) > len(group):
            of_any = {self._label(x) for member in python for x in member.sources.strings}
            of_others = of_any.difference(map(self._label, sure))
            written = _part(written, {x for x in written.values if self._label(x) not in of_others})
        possible = [text for member in group for text in member.sources.possible]
        is_complete = all(member.sources.complete for member in group)
        if written and is_complete and not possible and {*sure} == {*written.values}:
            return written
        if written and not (is_complete and all(map(self._is_plain_file, sure))):
            # A macro may build copies of the files that it is given. They have the same imports.
            taken = {self._label(x) for member in python for x in member.sources.strings}
            sure += [x for x in written.values if x in self._files and self._label(x) not in taken]
        if not (sure or possible or written) and is_complete:
            return None
        # The files of its own package come first, as they say more of it than a shared runner.
        sure.sort(key=lambda text: not self._label(text).startswith(self._label("")))
        value = [*dict.fromkeys(sure), Opaque(tuple(possible), is_complete)]
        return _merged(written, self._attribute(value, rule.line), self._label)

    def _is_plain_file(self, text: str) -> bool:
        full = self._label(text)
        is_here = full.startswith(self._label(""))
        return label.name_of(full) in self._files if is_here else text.endswith(".py")

    def _take_visibility(self, attrs: dict[str, Attribute], declared: Declared) -> None:
        _, kwargs, line = declared
        value = kwargs.get("visibility", UNKNOWN if UNKNOWN in kwargs else None)
        written = attrs.pop("visibility", None)
        if value is not None:
            held = self._attribute(value, line)
            is_as_written = written and written.values == held.values and held.complete
            # An empty list is private, and an empty attribute that cannot be extended is none.
            held = (
                held if held.values or not held.complete else self._attribute(label.PRIVATE, line)
            )
            attrs["visibility"] = written if written and is_as_written else held

    def _is_testonly(self, rule: PythonRule) -> bool:
        value = rule.declared.kwargs.get("testonly")
        if value is None or isinstance(value, Opaque):
            return self.default_testonly or role_by_name(rule.declared.symbol.name) == "test"
        return bool(value)

    def _by_name(self, rule: PythonRule) -> Rule:
        """What is left of a rule that its group stands for: who may depend on it."""
        kwargs = rule.declared.kwargs
        kept = {key: kwargs[key] for key in ("name", "visibility") if key in kwargs}
        return hidden_rule(self._evaluation, rule.declared._replace(kwargs=kept))

    def _other(self, declared: Declared) -> Rule:
        rule = hidden_rule(self._evaluation, declared)
        marked = {key: x for key, x in rule.attrs.items() if any(map(has_marker, x.values))}
        return replace(rule, attrs=rule.attrs | {key: _unmarked(x) for key, x in marked.items()})

    def _attribute(self, value: Value, line: int) -> Attribute:
        held = _unmarked(attribute_of(self._evaluation.budget, value, line))
        return replace(held, values=tuple(map(self._sources.local, held.values)))

    def _label(self, text: str) -> str:
        return label.absolute(self._sources.local(text), self._evaluation.package)


def unexpanded(call: Rule, base: Expansion) -> Rule:
    """A call with no Python rule in sight. Unless it has deps, only a lost one may take them."""
    written = [attr for attr in call.attrs if may_hold_deps(attr) and attr != "pyi_deps"]
    may_take = not base.is_whole and replace(call, expansion=base).takes("deps")
    attr = "deps" if may_take or "deps" in written else "".join(written[:1])
    return replace(call, expansion=replace(base, deps_attr=attr))


def _merged(
    written: Attribute | None, real: Attribute, as_label: Callable[[str], str]
) -> Attribute:
    """The real value. What is written stays editable if the macro hands all of it on."""
    if written is None:
        return real
    own = {*map(as_label, written.values)}
    if not own <= {*map(as_label, real.values)}:
        return replace(real, keep=written.keep, kept=written.kept)
    more = tuple(text for text in real.values if as_label(text) not in own)
    return replace(
        written,
        values=written.values + more,
        lines=written.lines + (0,) * len(more),
        complete=written.complete and real.complete,
        conditional=written.conditional + tuple(x for x in real.conditional if x in more),
    )


def _part(held: Attribute, values: Container[str]) -> Attribute:
    """Those entries can be taken out. It is not known where a new one would go."""
    pairs = [pair for pair in zip(held.values, held.lines, strict=True) if pair[0] in values]
    if len(pairs) == len(held.values):
        return held
    kept, lines = tuple(x for x, _ in pairs), tuple(x for _, x in pairs)
    return replace(held, values=kept, lines=lines, extendable=False)


def _distinct(held: Attribute) -> Attribute:
    return fixed(replace(held, values=tuple(dict.fromkeys(held.values))))


def _unmarked(held: Attribute) -> Attribute:
    values = tuple(text for text in held.values if not has_marker(text))
    return fixed(replace(held, values=values))


def _wheels_called(held: Attribute, group: Group) -> Iterable[str]:
    """The deps that come from `requirement` calls in the argument itself."""
    names = {normalize(argument) for call in held.calls for argument in call.arguments}
    deps = (dep for rule in group for dep in rule.deps if names and label.is_external(dep))
    return (dep for dep in deps if label.name_of(dep) in names)


def _is_library(rule: PythonRule) -> bool:
    return is_library(rule.declared.symbol.name)
