"""The Starlark interpreter with what Bazel adds to it: glob, select, labels and rules."""

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple

from buildgen._bazel import label
from buildgen._bazel.bzl import Loader, Module, Sources
from buildgen._bazel.definitions import (
    Definition,
    attr_schema,
    check_arguments,
    define_macro,
    define_rule,
    implementation_arguments,
)
from buildgen._bazel.existing_rules import by_name
from buildgen._bazel.glob_calls import GlobCalls
from buildgen._guess.rules import is_compiled_kind
from buildgen._starlark.functions import Failure
from buildgen._starlark.interpreter import Interpreter
from buildgen._starlark.parse import dotted_name
from buildgen._starlark.values import (
    UNKNOWN,
    Function,
    Keywords,
    Label,
    Opaque,
    Scope,
    Symbol,
    Use,
    Value,
    one_of,
)


class Declared(NamedTuple):
    """A call of a rule, or of another repository's macro, inside a function or a value."""

    symbol: Symbol
    kwargs: Keywords
    line: int


class Outcome(NamedTuple):
    """What one call of a macro did."""

    declared: list[Declared]
    exported: list[tuple[list[Value], Keywords]]
    is_whole: bool
    """False if some call in it went to something that has not even a name."""
    reads_other_rules: bool
    callees: list[Value]
    """The functions and symbolic macros that were given keyword arguments."""
    selects: list[Keywords]
    """The branches of each `select` that it made."""


class Evaluation(Interpreter):
    """One evaluation of a BUILD, MODULE.bazel or WORKSPACE file, or of a macro."""

    def __init__(self, sources: Sources, file: str, files: Sequence[str] = ()) -> None:
        super().__init__()
        self.package = label.package_of(file)
        self.loader = Loader(sources, self)
        self.module = Module(file, self.loader)
        self.line = 1
        """Where the top-level statement in progress starts."""
        self.globs = GlobCalls(files)
        self.declared: list[Declared] = []
        self.exported: list[tuple[list[Value], Keywords]] = []
        self.lost_calls = 0
        """How many calls failed, or went to something that has not even a name."""
        self.default_visibility: list[Value] = []
        self.follows_compiled = True
        """False leaves compiled rules inside a macro at their names, which is quicker."""
        self.existing_rules: Callable[[str | None], Keywords] | None = None
        """What `native.existing_rules()` gives before the call in progress, for one name or all."""
        self._reads_other_rules = False
        self._callees: dict[Value, None] = {}
        self._selects: list[Keywords] = []

    def close(self) -> None:
        """Break the cycles that would keep all its values in memory, as the collector is off."""
        self.existing_rules = None
        self.module.close()
        self.loader.close()

    def outcome(self, macro: Value, args: list[Value], kwargs: Keywords) -> Outcome | None:
        """Call a macro, which gets copies of its lists and dicts. None if Bazel would stop."""
        outer = self.declared, self.exported, self.lost_calls
        self.declared, self.exported, self.lost_calls = [], [], 0
        self._reads_other_rules, self._callees, self._selects = False, {}, []
        self.running.append(ast.Pass())  # so that a failure is raised, and not taken for opaque
        try:
            self.call(
                macro, [*map(_copy, args)], {k: _copy(v) for k, v in kwargs.items()}, self.module
            )
            return Outcome(
                self.declared,
                self.exported,
                not self.lost_calls,
                self._reads_other_rules,
                [*self._callees],
                self._selects.copy(),
            )
        except Failure:
            return None
        finally:
            self.running.pop()
            self.declared, self.exported, self.lost_calls = outer

    def call(
        self, callee: Value, args: list[Value], kwargs: Keywords, scope: Scope, is_used: bool = True
    ) -> Value:
        if kwargs and type(callee) in (Function, Definition):
            self._callees[callee] = None
        return super().call(callee, args, kwargs, scope, is_used)

    def perform(self, node: ast.expr, scope: Scope) -> None:
        if not self.follows_compiled and type(node) is ast.Call and node.keywords:
            kind = dotted_name(node.func)
            for keyword in node.keywords if is_compiled_kind(kind.removeprefix("native.")) else ():
                if keyword.arg == "name":
                    symbol = callee_symbol(self.evaluate(node.func, scope)) or Symbol("", kind)
                    self._declare(symbol, {"name": self.evaluate(keyword.value, scope)})
                    return
        super().perform(node, scope)

    def call_opaque(
        self, callee: Opaque, args: list[Value], kwargs: Keywords, file: str, is_used: bool
    ) -> Value:
        symbol = callee.symbol
        if isinstance(callee, Definition):
            check_arguments(callee, kwargs)
            if callee.implementation:
                return self._call_symbolic(callee, kwargs)
        if symbol is None:
            self.effects += 1
            self.lost_calls += 1
        elif not symbol.file and (result := self._native(symbol.name, args, kwargs, file)):
            return result[0]
        elif symbol.name == "requirement" and len(args) == 1 and isinstance(args[0], str):
            return Opaque(complete=True, uses=(Use(symbol, (str(args[0]),)),))
        elif "name" in kwargs or UNKNOWN in kwargs:
            self._declare(symbol, kwargs)
        if not is_used:
            return UNKNOWN
        given = [*args, *kwargs.values()]
        found = one_of(self.budget, [[*v.values()] if isinstance(v, dict) else v for v in given])
        return Opaque(tuple(filter(_names_target_or_source, found.strings)), uses=found.uses)

    def _call_symbolic(self, macro: Definition, kwargs: Keywords) -> None:
        """Only the macro's own package sees a target to which it hands no `visibility`."""
        arguments, start = implementation_arguments(macro, kwargs, self.package), len(self.declared)
        default = None
        if kwargs.get("visibility") is None:
            default = [*self.default_visibility, f"//{self.package}:__pkg__"]
            arguments["visibility"] = default.copy()
        self.call(macro.implementation, [], arguments, self.module)
        home = label.package_of(macro.symbol.file) if macro.symbol else self.package
        for _, attrs, _ in self.declared[start:]:
            if attrs.get("visibility") is None and UNKNOWN not in attrs:
                attrs["visibility"] = [f"//{home}:__pkg__"]
            elif default and attrs.get("visibility") == default:
                attrs["visibility"] = None

    def _declare(self, symbol: Symbol, kwargs: Keywords) -> None:
        """Record the arguments as they are now: a macro may go on to change its lists."""
        self.effects += 1
        lists = {key: value for key, value in kwargs.items() if isinstance(value, list)}
        self.budget.spend(10 + sum(map(len, lists.values())))
        copies = {key: list(value) for key, value in lists.items()}
        self.declared.append(Declared(symbol, kwargs | copies, self.line))

    def _native(
        self, name: str, args: list[Value], kwargs: Keywords, file: str
    ) -> tuple[Value] | None:
        """The result, in a tuple, if Bazel's function of this name is understood."""
        match name, args:
            case "select", [dict() as branches, *_]:
                self._selects.append(branches)
                return (one_of(self.budget, branches.values(), complete=True),)
            case "glob", _:
                names = ("include", "exclude", "exclude_directories")
                return (
                    self.globs.call(self.budget, dict(zip(names, args, strict=False)) | kwargs),
                )
            case "Label" | "package_relative_label", [str() as text]:
                package = label.package_of(file) if name == "Label" else self.package
                self.budget.make_text(len(package) + 2 * len(text))
                return (Label(label.absolute(text, package)),)
            case "package_name", []:
                return (self.package,)
            case "repository_name" | "repo_name", []:
                return ("" if name == "repo_name" else "@",)
            case "rule" | "repository_rule", _:
                return (define_rule(kwargs) if name == "rule" else Definition(),)
            case "macro", _:
                return (define_macro(kwargs),)
            case _ if name.startswith("attr."):
                return (attr_schema(name.removeprefix("attr."), kwargs, file),)
            case "existing_rules", [] if self.existing_rules:
                self._reads_other_rules = True
                return (self._rules_so_far(self.existing_rules(None), None),)
            case "existing_rule", [str() as text] if self.existing_rules:
                return (self._rules_so_far(self.existing_rules(text), text).get(text),)
            case "use_extension" | "use_repo_rule", _:
                return (self._extension(args, kwargs),)
            case "exports_files", _:
                self.effects += 1
                self.exported.append((args, kwargs))
                return (None,)
        return None

    def _rules_so_far(self, before: Keywords, name: str | None) -> Keywords:
        self.effects += 1
        self.budget.spend(len(before) + len(self.declared))
        return before | by_name((x.symbol.name, x.kwargs) for x in named(self.declared, name))

    def _extension(self, args: list[Value], kwargs: Keywords) -> Opaque:
        names = ("extension_bzl_file", "extension_name")
        match [*args, *(kwargs[name] for name in names if name in kwargs)]:
            case [str() as file, str() as name]:
                return Opaque(symbol=Symbol(label.absolute(str(file), ""), str(name)))
        return UNKNOWN


def named(declared: list[Declared], name: str | None) -> list[Declared]:
    return declared if name is None else [x for x in declared if x.kwargs.get("name") == name]


def callee_symbol(callee: Value) -> Symbol | None:
    """Where a function or rule is defined, and its name there."""
    if isinstance(callee, Function) and isinstance(callee.node, ast.FunctionDef):
        return Symbol(callee.scope.file, callee.node.name)
    return callee.symbol if isinstance(callee, Opaque) else None


def _copy(value: Value) -> Value:
    return value.copy() if type(value) in (list, dict) else value


def _names_target_or_source(text: str) -> bool:
    return text.startswith((":", "//", "@")) or text.endswith(".py")
