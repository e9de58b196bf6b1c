"""Runs statements and function calls. Where a condition is opaque, it takes both ways."""

import ast
from abc import abstractmethod
from functools import partial, reduce
from operator import is_
from typing import Literal

from buildgen._starlark import operators
from buildgen._starlark.expressions import Evaluator
from buildgen._starlark.functions import BUILTIN_NAMES, Failure, call_builtin
from buildgen._starlark.limits import LimitError, check_nesting
from buildgen._starlark.methods import extend, update
from buildgen._starlark.values import (
    UNKNOWN,
    Function,
    Keywords,
    Opaque,
    Scope,
    Value,
    blend,
    containers_in,
    elements,
)

Flow = Literal["next", "break", "continue", "return", "fail"]
"""Where a block goes when it ends. An enum's members are too slow to look up for each statement."""


class Interpreter(Evaluator):
    """Runs Starlark statements and calls, within a budget of steps."""

    def __init__(self) -> None:
        super().__init__()
        self.running: list[ast.AST] = []
        """The functions in progress."""
        self.effects = 0
        """Counts the calls that did more than return a value."""
        self._results: dict[tuple[Value, ...], Value] = {}

    @abstractmethod
    def call_opaque(
        self, callee: Opaque, args: list[Value], kwargs: Keywords, file: str, is_used: bool
    ) -> Value:
        """The result of a call, made in `file`, that the language alone does not define."""

    def call(
        self, callee: Value, args: list[Value], kwargs: Keywords, scope: Scope, is_used: bool = True
    ) -> Value:
        try:
            if isinstance(callee, Function):
                return self._call_once(callee, args, kwargs)
            if not isinstance(callee, Opaque):
                raise Failure
            if callee.callees:
                results = [self.call(one, args, kwargs, scope) for one in callee.callees]
                return reduce(partial(blend, self.budget), results)
            if callee.symbol and not callee.symbol.file and callee.symbol.name in BUILTIN_NAMES:
                return call_builtin(self.budget, callee.symbol.name, args, kwargs)
            return self.call_opaque(callee, args, kwargs, scope.file, is_used)
        except Failure:
            self.fail()
        return self.call_opaque(UNKNOWN, args, kwargs, scope.file, is_used)

    def fail(self) -> None:
        if self.running:
            raise Failure

    def run(self, block: list[ast.stmt], scope: Scope, results: list[Value]) -> Flow:
        """Run a block, adding to `results` each value that it may return."""
        check_nesting(self.depth + 1)
        self.depth += 1
        try:
            for statement in block:
                flow = self._execute(statement, scope, results)
                if flow != "next":
                    return flow
        except Failure:
            return "fail"
        finally:
            self.depth -= 1
        return "next"

    def _execute(self, statement: ast.stmt, scope: Scope, results: list[Value]) -> Flow:
        self.budget.spend(1)
        if type(statement) is ast.Expr:
            self.perform(statement.value, scope)
        elif type(statement) is ast.Assign and len(statement.targets) == 1:
            self.assign(statement.targets[0], self.evaluate(statement.value, scope), scope)
        elif type(statement) is ast.If:
            return self._branch(statement, scope, results)
        elif type(statement) is ast.Return:
            results.append(self.evaluate(statement.value, scope) if statement.value else None)
            return "return"
        elif type(statement) is ast.FunctionDef:
            scope.names[statement.name] = Function(statement, scope)
        elif type(statement) is ast.AugAssign:
            self._augment(statement, scope)
        elif type(statement) is ast.For:
            return self._loop(statement, scope, results)
        else:
            return _JUMPS.get(type(statement), "fail")
        return "next"

    def _augment(self, statement: ast.AugAssign, scope: Scope) -> None:
        left, right = self.evaluate(statement.target, scope), self.evaluate(statement.value, scope)
        op = statement.op
        if isinstance(left, list) and isinstance(op, ast.Add) and not isinstance(right, Opaque):
            extend(self.budget, left, right)
        elif isinstance(left, dict) and isinstance(op, ast.BitOr):
            update(self.budget, left, right)
        else:
            self.assign(statement.target, operators.binary(self.budget, op, left, right), scope)

    def _branch(self, statement: ast.If, scope: Scope, results: list[Value]) -> Flow:
        holds = self.holds(statement.test, scope)
        # A loop, so that a long chain of `elif` is no nesting.
        while holds is False and len(statement.orelse) == 1:
            if not isinstance(statement.orelse[0], ast.If):
                break
            statement = statement.orelse[0]
            holds = self.holds(statement.test, scope)
        if holds is None:
            return self._either(statement.body, statement.orelse, scope, results)
        block = statement.body if holds else statement.orelse
        return self.run(block, scope, results) if block else "next"

    def _loop(self, statement: ast.For, scope: Scope, results: list[Value]) -> Flow:
        for item in elements(self.budget, self.evaluate(statement.iter, scope)):
            self.assign(statement.target, item, scope)
            if isinstance(item, Opaque):
                flow = self._either(statement.body, [], scope, results)
            else:
                flow = self.run(statement.body, scope, results)
            if flow == "break":
                break
            if flow in ("return", "fail"):
                return flow
        return "next"

    def _either(
        self, first: list[ast.stmt], second: list[ast.stmt], scope: Scope, results: list[Value]
    ) -> Flow:
        """Run both blocks from the same state, and go on with what holds after either."""
        start = scope.names
        shared = containers_in(self.budget, start.values())
        before = self._snapshot(shared)
        flows, ends = [], []
        for block in (first, second):
            self.budget.spend(len(start))
            scope.names = dict(start)
            flows.append(self.run(block, scope, results))
            if flows[-1] not in ("return", "fail"):
                ends.append((scope.names, self._snapshot(shared)))
            _refill(shared, before)
        if not ends:
            return "return" if "return" in flows else "fail"
        (names, contents), (other_names, other_contents) = ends[0], ends[-1]
        pairs = zip(contents, other_contents, strict=True)
        _refill(shared, [self._blend_copies(one, other) for one, other in pairs])
        scope.names = {
            name: blend(self.budget, names.get(name, UNKNOWN), other_names.get(name, UNKNOWN))
            for name in names | other_names
        }
        if "break" in flows or "continue" in flows:
            results.append(UNKNOWN)  # The rest of the loop is run, though it might not be.
        return "next"

    def _blend_copies(self, one: Value, other: Value) -> Value:
        """Most are touched by neither block, and need no look inside."""
        is_alike = len(one) == len(other) and all(map(is_, one, other))
        if is_alike and (type(one) is list or all(map(is_, one.values(), other.values()))):
            return one
        return blend(self.budget, one, other)

    def _snapshot(self, containers: list[Value]) -> list[Value]:
        self.budget.spend(sum(1 + len(container) for container in containers))
        return [container.copy() for container in containers]

    def _call_once(self, function: Function, args: list[Value], kwargs: Keywords) -> Value:
        """Remembers the simple results of pure calls, as loops repeat those again and again."""
        given = [*args, *kwargs.values()] if kwargs else args
        if not (function.scope.is_frozen and _PLAIN.issuperset(map(type, given))):
            return self._call_function(function, args, kwargs)
        key = (function, tuple(kwargs), *given)
        self.budget.scan(sum(len(arg) for arg in given if type(arg) is str))
        if key not in self._results:
            effects = self.effects
            result = self._call_function(function, args, kwargs)
            items = result if type(result) is list else [result]
            self.budget.scan(len(items))
            if effects != self.effects or not set(map(type, items)) <= {Opaque, *_PLAIN}:
                return result
            self._results[key] = result
        result = self._results[key]
        return elements(self.budget, result) if type(result) is list else result

    def _call_function(self, function: Function, args: list[Value], kwargs: Keywords) -> Value:
        node = function.node
        if node in self.running:
            name = node.name if isinstance(node, ast.FunctionDef) else "lambda"
            raise LimitError(f"the function {name} calls itself, which Starlark forbids")
        self.running.append(node)
        try:
            scope = self._bind(function, args, dict(kwargs))
            if isinstance(node, ast.Lambda):
                return self.evaluate(node.body, scope)
            results: list[Value] = []
            flow = self.run(node.body, scope, results)
        finally:
            self.running.pop()
        if flow == "next":
            results.append(None)
        if not results:
            raise Failure
        return reduce(partial(blend, self.budget), results) if results[1:] else results[0]

    def _bind(self, function: Function, args: list[Value], kwargs: Keywords) -> Scope:
        spec, parameters = function.node.args, function.parameters
        scope = Scope(function.scope.file, function.scope)
        self.budget.spend(len(parameters))
        by_position, is_open = min(len(args), len(spec.args)), UNKNOWN in kwargs
        for position, (name, default) in enumerate(parameters):
            if position < by_position:
                scope.names[name] = args[position]
            elif is_open or name in kwargs:
                scope.names[name] = kwargs.pop(name, UNKNOWN)
            elif default is None:
                raise Failure
            else:
                scope.names[name] = self.evaluate(default, function.scope)
        if spec.vararg:
            scope.names[spec.vararg.arg] = tuple(args[len(spec.args) :])
        elif len(args) > len(spec.args):
            raise Failure
        if spec.kwarg:
            scope.names[spec.kwarg.arg] = kwargs
        elif len(kwargs) > is_open:
            raise Failure
        return scope


def _refill(containers: list[Value], contents: list[Value]) -> None:
    """Change lists and dicts in place, since other variables may refer to them."""
    for container, content in zip(containers, contents, strict=True):
        container.clear()
        (container.extend if isinstance(container, list) else container.update)(content)


_PLAIN = frozenset([str, bool, type(None)])
_JUMPS: dict[type, Flow] = {ast.Pass: "next", ast.Break: "break", ast.Continue: "continue"}
