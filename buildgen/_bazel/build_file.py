"""Reads one BUILD file into a Package."""

import ast
from collections.abc import Sequence

from buildgen._bazel import label
from buildgen._bazel.attributes import AttributeReader
from buildgen._bazel.bzl import Sources
from buildgen._bazel.calls import frozen, read_rule, take_declared
from buildgen._bazel.evaluation import Declared, Evaluation, Outcome, named
from buildgen._bazel.existing_rules import attributes_of, by_name
from buildgen._bazel.expansion import unmarked
from buildgen._bazel.macro_calls import MacroCalls, unexpanded
from buildgen._bazel.rules import (
    Attribute,
    Expansion,
    Export,
    Load,
    Package,
    RepoFile,
    Rule,
    Unexpanded,
)
from buildgen._bazel.statements import StatementCall, statement_calls
from buildgen._guess.rules import (
    builds_extension,
    is_compiled_kind,
    may_be_about_python,
    may_be_test,
    wraps_stock_rule,
)
from buildgen._starlark.limits import Budget, StarlarkError
from buildgen._starlark.parse import decode
from buildgen._starlark.plain import PlainKeyword, parse_build_file
from buildgen._starlark.values import UNKNOWN, Contents, Keywords, Value

_NO_RULES = frozenset(["exports_files", "fail", "licenses", "package", "print"])


class BuildFile:
    def __init__(
        self,
        sources: Sources,
        name: str,
        path: str,
        files: Sequence[str],
        left: Unexpanded | None,
        repo: RepoFile,
    ) -> None:
        self._sources = sources
        self._name = name
        self._path = path
        self._left = left
        self._evaluation = Evaluation(sources, f"//{name}:BUILD", files)
        self._evaluation.existing_rules = self._existing_rules
        self._macro_calls = MacroCalls(sources, self._evaluation, frozenset(files))
        self._macro_budget = Budget()
        self._rules: list[Rule] = []
        self._unnamed: list[Rule] = []
        self._hidden: list[Rule] = []
        self._declared: list[Declared] = []
        """All that the macros have declared, as Bazel has it."""
        self._exports: list[Export] = []
        self._set_default_visibility(repo.default_visibility)
        self._macro_calls.groups.default_testonly = repo.default_testonly
        self._first_by_name: dict[str, Rule] = {}
        self._shared_names: set[str] = set()
        self._compiled_shapes: set[object] = set()
        """Of the calls that came down to C++ or the like. Others of the same shape will too."""
        self._is_unsure = self._has_unknown_names = False
        self._closing_lines: list[int] = []

    def read(self, data: bytes) -> Package:
        try:
            package = self._read(decode(data))
        except StarlarkError as error:
            package = self._broken(error.line, error.reason)
        except (RecursionError, MemoryError):
            package = self._broken(0, "the file is too large or too deeply nested")
        package = package._replace(loaded=self._evaluation.loader.paths)
        self._evaluation.close()
        return package

    def _broken(self, line: int, reason: str) -> Package:
        return Package(self._name, self._path, problem=(line or self._evaluation.line, reason))

    def _read(self, text: str) -> Package:
        evaluation = self._evaluation
        reader = AttributeReader(evaluation, text)
        for call in statement_calls(evaluation, parse_build_file(text)):
            self._declare(reader, call)
        self._hidden += take_declared(evaluation)
        for args, kwargs in evaluation.exported:
            self._export(args, kwargs, None)
        unnamed = self._unnamed + [rule for rule in self._hidden if not rule.name]
        return Package(
            self._name,
            self._path,
            rules=tuple(frozen(r) if r.name in self._shared_names else r for r in self._rules),
            loads=tuple(Load(name, *symbol) for name, symbol in evaluation.module.loads.items()),
            default_visibility=self._default_visibility,
            default_testonly=self._macro_calls.groups.default_testonly,
            managed=reader.comments.managed,
            exports=tuple(self._exports),
            globs=tuple(evaluation.globs.patterns),
            directives=tuple(reader.comments.directives),
            variables=tuple(evaluation.module.names),
            hidden_rules=tuple(rule for rule in self._hidden if rule.name),
            has_unknown_sources=self._has_unknown_sources(unnamed),
            closing_line=self._closing_line(),
            has_unknown_names=self._has_unknown_names or bool(unnamed or evaluation.lost_calls),
        )

    def _closing_line(self) -> int:
        last = max((x.line for x in self._rules if x.line not in self._closing_lines), default=0)
        return next((line for line in self._closing_lines if line > last), 0)

    def _declare(self, reader: AttributeReader, call: StatementCall) -> None:
        if call.kind not in _NO_RULES or call.kind in self._evaluation.module.loads:
            self._add(read_rule(self._evaluation, reader, call), call)
        elif call.kind == "exports_files":
            self._export(*self._evaluation.arguments(call.node, call.scope), call)
        elif call.kind == "package":
            defaults = read_rule(self._evaluation, reader, call).attrs
            if held := defaults.get("default_visibility"):
                self._set_default_visibility(held)
            if held := defaults.get("default_testonly"):
                self._macro_calls.groups.default_testonly = held.values == ("True",)

    def _set_default_visibility(self, held: Attribute | None) -> None:
        self._default_visibility = held
        if held:
            rest = [] if held.complete else [UNKNOWN]
            self._evaluation.default_visibility = [*held.values, *rest]

    def _add(self, rule: Rule, call: StatementCall) -> None:
        is_macro = rule.load and not label.is_external(self._sources.local(rule.load))
        is_sure_of_name = _surely_takes_its_name(rule)
        if is_macro and not self._is_left(rule):
            rule = self._expanded(rule, call)
        if not rule.name:
            self._is_unsure |= "name" in rule.attrs and not rule.compiled
            if not is_macro:
                self._unnamed.append(rule)
            return
        self._rules.append(rule)
        if not call.is_sure:
            return
        first = self._first_by_name.setdefault(rule.name, rule)
        if first is not rule:
            if is_sure_of_name and _surely_takes_its_name(first):
                reason = f"the target name {rule.name!r} is already used on line {first.line}"
                raise StarlarkError(reason, rule.line)
            self._shared_names.add(rule.name)

    def _is_left(self, rule: Rule) -> bool:
        if self._left is None:
            return False
        return self._left.covers(rule) or _shape(rule) in self._compiled_shapes

    def _expanded(self, rule: Rule, call: StatementCall) -> Rule:
        """Macros have a budget of their own: one that runs out of it leaves the file readable."""
        evaluation, budget = self._evaluation, self._evaluation.budget
        evaluation.budget, evaluation.follows_compiled = self._macro_budget, not self._left
        outcome, has_srcs = None, "srcs" in rule.attrs
        try:
            macro = evaluation.evaluate(call.node.func, call.scope)
            rule, hidden, outcome = self._macro_calls.read(rule, macro, *self._arguments(call))
            self._hidden += hidden
            self._declared += outcome.declared if outcome else ()
            if outcome and _is_only_compiled(outcome, hidden):
                self._compiled_shapes.add(_shape(rule))
        except (StarlarkError, RecursionError):
            rule = unexpanded(rule, Expansion(is_whole=False))
            self._is_unsure |= not has_srcs
        finally:
            evaluation.budget, evaluation.follows_compiled = budget, True
        for args, kwargs in outcome.exported if outcome else ():
            self._export(args, kwargs, None)
        if outcome and outcome.reads_other_rules and call.is_top_level:
            self._closing_lines.append(rule.line)
        is_whole = bool(outcome and outcome.is_whole)
        self._is_unsure |= not (is_whole or has_srcs) and may_be_about_python(call.kind)
        self._has_unknown_names |= not is_whole
        return rule

    def _arguments(self, call: StatementCall) -> tuple[list[Value], Keywords]:
        plain = [x for x in call.node.keywords if type(x) is PlainKeyword]
        others = [x for x in call.node.keywords if type(x) is not PlainKeyword]
        evaluation = self._evaluation
        declared = len(evaluation.declared)
        args, kwargs = evaluation.arguments(
            ast.Call(call.node.func, call.node.args, others), call.scope
        )
        del evaluation.declared[declared:]  # reading the attributes has declared those already
        return args, kwargs | {keyword.arg: keyword.evaluated() for keyword in plain}

    def _existing_rules(self, name: str | None) -> Keywords:
        rules = [rule for rule in self._rules + self._hidden if rule.name]
        self._evaluation.budget.spend(sum(len(rule.attrs) for rule in rules))
        if name is None:
            sources = (text for rule in rules for text in rule.values("srcs"))
            self._macro_calls.listed = {label.absolute(text, self._name) for text in sources}
        calls = (rule for rule in self._rules if name in (None, rule.name))
        # A call that was followed to its end has the rules of its macro to speak for it.
        calls = (rule for rule in calls if not (rule.expansion and rule.expansion.is_whole))
        written = by_name((rule.symbol, attributes_of(rule)) for rule in calls)
        declared = named(self._declared, name)
        return written | by_name((x.symbol.name, unmarked(x.kwargs)) for x in declared)

    def _export(self, args: list[Value], kwargs: Keywords, call: StatementCall | None) -> None:
        budget = self._evaluation.budget
        given = dict(zip(("srcs", "visibility"), args, strict=False)) | kwargs
        files = Contents(budget, given.get("srcs"))
        allowed = Contents(budget, given.get("visibility"))
        # Visibility that cannot be evaluated blocks nothing, just as none at all does.
        is_limited = given.get("visibility") is not None and allowed.complete
        visibility = tuple(allowed.strings) if is_limited else None
        budget.spend(len(files.strings) * (1 + len(allowed.strings) // 8))
        literals = _literal_exports(call.node) if call and call.is_top_level else set()
        self._exports += [
            Export(file, visibility, allowed.complete and file in literals)
            for file in files.strings + files.possible
        ]

    def _has_unknown_sources(self, unnamed: list[Rule]) -> bool:
        return (
            self._is_unsure
            or any(map(_may_have_more_sources, self._rules + self._hidden + unnamed))
            or any(_has_python(attribute) for rule in unnamed for attribute in rule.attrs.values())
        )


def _shape(call: Rule) -> object:
    """Its macro and the names of its arguments, with those that may switch Python on."""
    words = (call.text(attr) for attr in call.attrs if attr != "tags")
    hints = (x for held in call.attrs.values() for x in held.values if "py" in x)
    values = (*filter(str.isidentifier, words), *hints)
    return call.kind, frozenset(call.attrs.keys() - {"visibility"}), *values


def _is_only_compiled(outcome: Outcome, hidden: list[Rule]) -> bool:
    """Whether it builds C++ or the like, and nothing that a Python target could depend on."""
    kinds = [declared.symbol.name for declared in outcome.declared]
    return (
        outcome.is_whole
        and not outcome.exported
        and any(map(is_compiled_kind, kinds))
        and not any(kind == "alias" or may_be_about_python(kind) for kind in kinds)
        and not any(builds_extension(kind) for kind in kinds)
        and not any(_has_python(held) for rule in hidden for held in rule.attrs.values())
    )


def _literal_exports(call: ast.Call) -> set[object]:
    lists = [*call.args[:1], *(keyword.value for keyword in call.keywords if keyword.arg == "srcs")]
    items = [item for node in lists if isinstance(node, ast.List) for item in node.elts]
    return {item.value for item in items if isinstance(item, ast.Constant)}


def _surely_takes_its_name(rule: Rule) -> bool:
    """A macro is free to derive its targets' names, so two may share one."""
    return not rule.load or wraps_stock_rule(rule.symbol) or _has_python(rule.attrs.get("srcs"))


def _has_python(attribute: Attribute | None) -> bool:
    return attribute is not None and any(value.endswith(".py") for value in attribute.values)


def _may_have_more_sources(rule: Rule) -> bool:
    srcs = rule.attrs.get("srcs")
    if srcs is None or srcs.complete or rule.compiled:
        return False
    names = f"{rule.kind} {rule.symbol} {rule.expansion.symbol if rule.expansion else ''}"
    return may_be_test(names) or may_be_about_python(names) or _has_python(srcs)
