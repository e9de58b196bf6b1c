"""Reads one BUILD file into a Package."""

import ast
from collections.abc import Sequence

from buildgen._bazel import label
from buildgen._bazel.attributes import AttributeReader
from buildgen._bazel.bzl import Sources
from buildgen._bazel.calls import frozen, read_rule, take_declared
from buildgen._bazel.evaluation import Evaluation, StatementCall
from buildgen._bazel.rules import Attribute, Export, Load, Package, Rule
from buildgen._guess.rules import may_be_about_python, may_be_test, wraps_stock_rule
from buildgen._starlark.limits import LimitError, StarlarkError
from buildgen._starlark.parse import decode
from buildgen._starlark.plain import parse_build_file
from buildgen._starlark.values import Contents, Keywords, Value

_NO_RULES = frozenset(["exports_files", "fail", "licenses", "package", "print"])


class BuildFile:
    def __init__(self, sources: Sources, name: str, path: str, files: Sequence[str]) -> None:
        self._sources = sources
        self._name = name
        self._path = path
        self._files = files
        self._evaluation = self._new_evaluation()
        self._rules: list[Rule] = []
        self._unnamed: list[Rule] = []
        self._hidden: list[Rule] = []
        self._exports: list[Export] = []
        self._defaults: dict[str, Attribute] = {}
        self._first_by_name: dict[str, Rule] = {}
        self._shared_names: set[str] = set()
        self._macro_calls: set[ast.Call] = set()
        self._is_unsure = False

    def read(self, data: bytes) -> Package:
        try:
            return self._read(decode(data))
        except StarlarkError as error:
            problem = error.line or self._evaluation.line, error.reason
        except (RecursionError, MemoryError):
            problem = self._evaluation.line, "the file is too large or too deeply nested"
        return Package(self._name, self._path, problem=problem)

    def _new_evaluation(self) -> Evaluation:
        return Evaluation(self._sources, f"//{self._name}:BUILD", self._files)

    def _read(self, text: str) -> Package:
        tree = parse_build_file(text)
        evaluation = self._evaluation
        reader = AttributeReader(evaluation, text)
        for call in evaluation.statement_calls(tree):
            self._declare(reader, call)
        self._collect_hidden()
        if self._macro_calls and (self._has_unclaimed_source() or self._lists_absent_source()):
            self._expand_macros(tree)
        testonly = self._defaults.get("default_testonly")
        return Package(
            self._name,
            self._path,
            rules=tuple(frozen(r) if r.name in self._shared_names else r for r in self._rules),
            loads=tuple(Load(name, *symbol) for name, symbol in evaluation.module.loads.items()),
            default_visibility=self._defaults.get("default_visibility"),
            default_testonly=testonly is not None and testonly.values == ("True",),
            managed=reader.comments.managed,
            exports=tuple(self._exports),
            globs=tuple(evaluation.globs | self._evaluation.globs),
            directives=tuple(reader.comments.directives),
            variables=tuple(evaluation.module.names),
            hidden_rules=tuple(rule for rule in self._hidden if rule.name),
            has_unknown_sources=self._has_unknown_sources(),
        )

    def _declare(self, reader: AttributeReader, call: StatementCall) -> None:
        if call.kind not in _NO_RULES or call.kind in self._evaluation.module.loads:
            self._add(read_rule(self._evaluation, reader, call), call)
        elif call.kind == "exports_files":
            self._export(*self._evaluation.arguments(call.node, call.scope), call)
        elif call.kind == "package":
            self._defaults = read_rule(self._evaluation, reader, call).attrs

    def _add(self, rule: Rule, call: StatementCall) -> None:
        is_macro = rule.load and not label.is_external(rule.load)
        if is_macro and not rule.compiled and not (rule.name and "srcs" in rule.attrs):
            self._macro_calls.add(call.node)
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
            if _surely_takes_its_name(first) and _surely_takes_its_name(rule):
                reason = f"the target name {rule.name!r} is already used on line {first.line}"
                raise StarlarkError(reason, rule.line)
            self._shared_names.add(rule.name)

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

    def _collect_hidden(self) -> None:
        self._hidden += take_declared(self._evaluation)
        exported, self._evaluation.exported = self._evaluation.exported, []
        for args, kwargs in exported:
            self._export(args, kwargs, None)

    def _has_unclaimed_source(self) -> bool:
        unclaimed = {file for file in self._files if file.endswith(".py")}
        for rule in self._rules:
            unclaimed.difference_update(rule.values("srcs"))
        if not unclaimed:
            return False
        named = {export.file for export in self._exports}
        for rule in self._rules:
            for attribute in rule.attrs.values():
                named.update(attribute.values)
        spellings = ("", ":", f"//{self._name}:")
        return any(all(start + file not in named for start in spellings) for file in unclaimed)

    def _lists_absent_source(self) -> bool:
        """Only a look into the macros tells a generated file from a deleted one."""
        listed = {text.lstrip(":") for rule in self._rules for text in rule.values("srcs")}
        absent = {text for text in listed if text.endswith(".py") and "//" not in text}
        outputs = (
            text for rule in self._rules for text in rule.values("out") + rule.values("outs")
        )
        return bool(absent.difference(self._files, outputs))

    def _expand_macros(self, tree: ast.Module) -> None:
        """Run the file again, so that each macro gets its arguments as they were at its call."""
        evaluation = self._evaluation = self._new_evaluation()
        evaluation.follows_compiled = False
        try:
            for call in evaluation.statement_calls(tree):
                if call.node not in self._macro_calls:
                    continue
                # What the rest of the file declares was collected in the first run.
                evaluation.declared, evaluation.exported, evaluation.lost_calls = [], [], 0
                evaluation.expand(call)
                self._collect_hidden()
                if evaluation.lost_calls and may_be_about_python(call.kind):
                    self._is_unsure = True
        except LimitError:
            self._is_unsure = True

    def _has_unknown_sources(self) -> bool:
        unnamed = self._unnamed + [rule for rule in self._hidden if not rule.name]
        return (
            self._is_unsure
            or any(map(_may_have_more_sources, self._rules + self._hidden + unnamed))
            or any(_has_python(attribute) for rule in unnamed for attribute in rule.attrs.values())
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
    names = f"{rule.kind} {rule.symbol}"
    return may_be_test(names) or may_be_about_python(names) or _has_python(srcs)
