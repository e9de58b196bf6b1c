"""Makes one `Rule` of a group of Python rules, and keeps editable what its call spells out."""

from collections.abc import Callable, Container, Iterable

from msgspec.structs import replace

from buildgen._bazel.attributes import attribute_of, fixed
from buildgen._bazel.bzl import Sources
from buildgen._bazel.evaluation import Declared, Evaluation
from buildgen._bazel.expansion import PythonRule, has_marker
from buildgen._bazel.groups import Group, separate_sources
from buildgen._bazel.label import PRIVATE, absolute, is_external, name_of
from buildgen._bazel.rules import Attribute, Expansion, Rule
from buildgen._guess.rules import role_by_name
from buildgen._starlark.values import UNKNOWN, Keywords, Opaque, Value
from buildgen._wheel_name import normalize

# What else a plan reads of a Python rule.
_OF_MAIN_RULE = ("main", "tags")
_OF_FIRST_RULE = ("main_module", "pytest_main", "interpreter_args", "args", "env")
_OF_ANY_RULE = ("data", "imports", "pyi_srcs")


class GroupReader:
    """For the calls of one BUILD file."""

    def __init__(self, sources: Sources, evaluation: Evaluation, files: Container[str]) -> None:
        self.default_testonly = False
        self._sources = sources
        self._evaluation = evaluation
        self._files = files

    def as_hidden(self, call: Rule, group: Group, base: Expansion) -> Rule:
        symbol, deps_attr = group[0].declared.symbol, base.deps_attr
        attrs = {x: call.attrs[x] for x in {deps_attr} & {*call.attrs}}
        own = {self.label(text) for rule in group for text in rule.sources.strings}
        if base.sharers and (written := call.attrs.get("srcs")):
            attrs["srcs"] = _part(written, {x for x in written.values if self.label(x) in own})
        rule = Rule(group[0].name, call.kind, *symbol, call.line, attrs, False, call.keep)
        base = replace(base, call=call.name if call.editable and deps_attr else "")
        return self.as_one(rule, group, base, group)

    def as_one(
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
        self.take_visibility(attrs, alias or main.declared)
        names = [x.name for x in sorted(group, key=lambda x: (not x.is_library, x is not main))]
        names = [rule.name, *names] if alias else names
        deps = [self._sources.local(dep) for member in group for dep in member.deps]
        self_edges = {own for x in group if (own := self.label(x.name)) in x.deps}
        known = set(map(self.label, names)) - self_edges
        if held := rule.attrs.get(base.deps_attr):
            if all(member.has_all_deps for member in group):
                held = attrs[base.deps_attr] = self._as_handed_on(held, set(deps))
            known.update(map(self.label, held.values), _wheels_called(held, group))
        implicit = tuple(dict.fromkeys(dep for dep in deps if dep not in known))
        sure = {self.label(text) for member in group for text in member.sure_deps}
        expansion = replace(
            base,
            load=main.declared.symbol.file,
            symbol=main.declared.symbol.name,
            implicit_deps=implicit,
            conditional_deps=tuple(dep for dep in implicit if dep not in sure),
            separate_sources=separate_sources(group),
            names=tuple(dict.fromkeys(names)) if {*names} != {rule.name} else (),
            added_attrs=tuple(attr for attr in attrs if attr not in rule.attrs),
            has_library=any(member.is_library for member in group),
            is_testonly=all(map(self._is_testonly, group)),
        )
        return replace(rule, attrs=attrs, expansion=expansion, compiled=False)

    def _as_handed_on(self, held: Attribute, deps: set[str]) -> Attribute:
        """An entry that the macro drops or rewrites is not what it looks like, and is left be."""
        changed = tuple(text for text in held.values if self.label(text) not in deps)
        if not changed:
            return held
        lines = (0 if x in changed else n for x, n in zip(held.values, held.lines, strict=True))
        return replace(held, lines=tuple(lines), conditional=held.conditional + changed)

    def _carry_over(
        self, attrs: dict[str, Attribute], main: PythonRule, group: Group, is_whole: bool
    ) -> None:
        line, given = main.declared.line, [x.declared.kwargs for x in group]
        for attr in _OF_MAIN_RULE + _OF_FIRST_RULE + _OF_ANY_RULE:
            if values := _values_that_count(attr, main.declared.kwargs, given):
                real = self._attribute(values if values[1:] else values[0], line)
                real = _distinct(real) if values[1:] else real
                attrs[attr] = _merged(attrs.get(attr), real, self.label)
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
            of_any = {self.label(x) for member in python for x in member.sources.strings}
            of_others = of_any.difference(map(self.label, sure))
            written = _part(written, {x for x in written.values if self.label(x) not in of_others})
        possible = [text for member in group for text in member.sources.possible]
        is_complete = all(member.sources.complete for member in group)
        if written and is_complete and not possible and {*sure} == {*written.values}:
            return written
        if written and not (is_complete and all(map(self._is_plain_file, sure))):
            # A macro may build copies of the files that it is given. They have the same imports.
            taken = {self.label(x) for member in python for x in member.sources.strings}
            sure += [x for x in written.values if x in self._files and self.label(x) not in taken]
        if not (sure or possible or written) and is_complete:
            return None
        # The files of its own package come first, as they say more of it than a shared runner.
        sure.sort(key=lambda text: not self.label(text).startswith(self.label("")))
        value = [*dict.fromkeys(sure), Opaque(tuple(possible), is_complete)]
        return _merged(written, self._attribute(value, rule.line), self.label)

    def _is_plain_file(self, text: str) -> bool:
        full = self.label(text)
        is_here = full.startswith(self.label(""))
        return name_of(full) in self._files if is_here else text.endswith(".py")

    def take_visibility(self, attrs: dict[str, Attribute], declared: Declared) -> None:
        _, kwargs, line = declared
        value = kwargs.get("visibility", UNKNOWN if UNKNOWN in kwargs else None)
        written = attrs.pop("visibility", None)
        if value is not None:
            held = self._attribute(value, line)
            is_as_written = written and written.values == held.values and held.complete
            # An empty list is private, and an empty attribute that cannot be extended is none.
            held = held if held.values or not held.complete else self._attribute(PRIVATE, line)
            attrs["visibility"] = written if written and is_as_written else held

    def _is_testonly(self, rule: PythonRule) -> bool:
        value = rule.declared.kwargs.get("testonly")
        if value is None or isinstance(value, Opaque):
            return self.default_testonly or role_by_name(rule.declared.symbol.name) == "test"
        return bool(value)

    def _attribute(self, value: Value, line: int) -> Attribute:
        held = without_markers(attribute_of(self._evaluation.budget, value, line))
        return replace(held, values=tuple(map(self._sources.local, held.values)))

    def label(self, text: str) -> str:
        return absolute(self._sources.local(text), self._evaluation.package)


def _values_that_count(attr: str, main: Keywords, given: list[Keywords]) -> list[Value]:
    if attr in _OF_ANY_RULE:
        return [kwargs[attr] for kwargs in given if kwargs.get(attr)]
    holders = [main] if attr in _OF_MAIN_RULE else [main, *given]
    return [kwargs[attr] for kwargs in holders if kwargs.get(attr)][:1]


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


def without_markers(held: Attribute) -> Attribute:
    values = tuple(text for text in held.values if not has_marker(text))
    return fixed(replace(held, values=values))


def _wheels_called(held: Attribute, group: Group) -> Iterable[str]:
    """The deps that come from `requirement` calls in the argument itself."""
    names = {normalize(argument) for call in held.calls for argument in call.arguments}
    deps = (dep for rule in group for dep in rule.deps if names and is_external(dep))
    return (dep for dep in deps if name_of(dep) in names)
