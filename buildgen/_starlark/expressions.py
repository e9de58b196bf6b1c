"""Evaluates expressions."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

from buildgen._starlark import operators
from buildgen._starlark.limits import (
    MAX_NESTING,
    Budget,
    StarlarkError,
    check_integer,
    check_nesting,
)
from buildgen._starlark.methods import call_method, call_opaque_method, is_method_of_opaque, update
from buildgen._starlark.parse import summands
from buildgen._starlark.values import (
    UNKNOWN,
    Function,
    Keywords,
    Opaque,
    Scope,
    Value,
    blend,
    elements,
    has_known_length,
    one_of,
    store,
    truth,
)


class Evaluator(ABC):
    def __init__(self) -> None:
        self.budget = Budget()
        self.depth = 0

    @abstractmethod
    def call(
        self, callee: Value, args: list[Value], kwargs: Keywords, scope: Scope, is_used: bool = True
    ) -> Value:
        """The result of a call that is made in `scope`. Unless it `is_used`, it may be left out."""

    @abstractmethod
    def fail(self) -> None:
        """End the function in progress, if there is one, as Bazel would stop here."""

    def evaluate(self, node: ast.expr, scope: Scope) -> Value:
        self.budget.steps -= 1  # Every loop and call spends too, and so checks the balance.
        if type(node) is ast.Name:
            name = node.id
            while name not in scope.names:
                if scope.parent is None:
                    return scope.missing(name)
                scope = scope.parent
            return scope.names[name]
        if isinstance(node, ast.Constant):
            if type(node.value) in _LITERALS:
                return node.value
            return check_integer(node.value) if isinstance(node.value, int) else UNKNOWN
        handler = _HANDLERS.get(type(node))
        if handler is None:
            return UNKNOWN
        if self.depth >= MAX_NESTING:
            check_nesting(self.depth + 1)
        self.depth += 1
        try:
            return handler(self, node, scope)
        finally:
            self.depth -= 1

    def perform(self, node: ast.expr, scope: Scope) -> None:
        """Evaluate an expression whose value is not used."""
        if type(node) is not ast.Call or self.depth >= MAX_NESTING:
            self.evaluate(node, scope)
            return
        self.depth += 1
        try:
            self._call(node, scope, is_used=False)
        finally:
            self.depth -= 1

    def holds(self, node: ast.expr, scope: Scope) -> bool | None:
        return truth(self.budget, self.evaluate(node, scope))

    def arguments(self, node: ast.Call, scope: Scope) -> tuple[list[Value], Keywords]:
        args: list[Value] = []
        kwargs: Keywords = {}
        for arg in node.args:
            if not isinstance(arg, ast.Starred):
                args.append(self.evaluate(arg, scope))
                continue
            more = self.evaluate(arg.value, scope)
            args += elements(self.budget, more)
            if not has_known_length(self.budget, more):
                kwargs[UNKNOWN] = UNKNOWN
        for keyword in node.keywords:
            value = self.evaluate(keyword.value, scope)
            if keyword.arg:
                kwargs[keyword.arg] = value
                continue
            twice = kwargs.keys() & value.keys() if isinstance(value, dict) else ()
            # An opaque entry may be one that only some branch has set.
            if any(not isinstance(value[key], Opaque) for key in twice):
                self.fail()
            update(self.budget, kwargs, value)
        return args, kwargs

    def assign(self, target: ast.expr, value: Value, scope: Scope) -> None:
        if isinstance(target, ast.Name):
            scope.names[target.id] = value
        elif isinstance(target, (ast.Tuple, ast.List)):
            self.budget.spend(len(target.elts))
            fits = isinstance(value, (list, tuple)) and len(value) == len(target.elts)
            for index, part in enumerate(target.elts):
                self.assign(part, value[index] if fits else UNKNOWN, scope)
        elif isinstance(target, ast.Subscript):
            owner, key = self.evaluate(target.value, scope), self.evaluate(target.slice, scope)
            if isinstance(owner, dict):
                store(self.budget, owner, key, value)
            elif isinstance(owner, list):
                self._set_element(owner, key, value)

    def _set_element(self, owner: list[Value], key: Value, value: Value) -> None:
        fits = type(key) is int and -len(owner) <= key < len(owner)
        if fits and has_known_length(self.budget, owner):
            owner[key] = value
        else:
            owner[:] = [one_of(self.budget, [owner, value])]

    def rounds(self, clauses: list[ast.comprehension], scope: Scope) -> Iterator[bool]:
        """Bind a comprehension's variables in `scope` for each round; tell if it surely occurs."""
        check_nesting(self.depth + len(clauses))
        self.budget.spend(len(clauses))
        clause, inner = clauses[0], clauses[1:]
        for item in elements(self.budget, self.evaluate(clause.iter, scope)):
            self.budget.spend(1)
            is_sure = not isinstance(item, Opaque)
            self.assign(clause.target, item, scope)
            for condition in clause.ifs:
                holds = self.holds(condition, scope)
                if holds is False:
                    break
                is_sure &= bool(holds)
            else:
                if inner:
                    yield from self._inner_rounds(inner, scope, is_sure)
                else:
                    yield is_sure

    def _inner_rounds(
        self, clauses: list[ast.comprehension], scope: Scope, is_sure: bool
    ) -> Iterator[bool]:
        for is_inner_sure in self.rounds(clauses, scope):
            self.budget.spend(1)
            yield is_sure and is_inner_sure

    def _list(self, node: ast.List, scope: Scope) -> list[Value]:
        return [self.evaluate(element, scope) for element in node.elts]

    def _tuple(self, node: ast.Tuple, scope: Scope) -> Value:
        return tuple([self.evaluate(element, scope) for element in node.elts])

    def _dict(self, node: ast.Dict, scope: Scope) -> Value:
        table: Keywords = {}
        for key, value in zip(node.keys, node.values, strict=True):
            name = self.evaluate(key, scope) if key else UNKNOWN
            store(self.budget, table, name, self.evaluate(value, scope))
        return table

    def _list_comprehension(self, node: ast.ListComp, scope: Scope) -> Value:
        inner = Scope(scope.file, scope)
        found = []
        for is_sure in self.rounds(node.generators, inner):
            value = self.evaluate(node.elt, inner)
            found.append(value if is_sure else one_of(self.budget, [value]))
        return found

    def _dict_comprehension(self, node: ast.DictComp, scope: Scope) -> Value:
        inner = Scope(scope.file, scope)
        table: Keywords = {}
        for is_sure in self.rounds(node.generators, inner):
            key, value = self.evaluate(node.key, inner), self.evaluate(node.value, inner)
            if not is_sure:
                key, value = UNKNOWN, one_of(self.budget, [value])
            store(self.budget, table, key, value)
        return table

    def _binary(self, node: ast.BinOp, scope: Scope) -> Value:
        if isinstance(node.op, ast.Add):
            return operators.add(self.budget, [self.evaluate(n, scope) for n in summands(node)])
        if isinstance(node.op, ast.Pow):
            raise StarlarkError("syntax error: Starlark has no ** operator", node.lineno)
        left, right = self.evaluate(node.left, scope), self.evaluate(node.right, scope)
        return operators.binary(self.budget, node.op, left, right)

    def _unary(self, node: ast.UnaryOp, scope: Scope) -> Value:
        return operators.unary(self.budget, node.op, self.evaluate(node.operand, scope))

    def _boolean(self, node: ast.BoolOp, scope: Scope) -> Value:
        decisive = isinstance(node.op, ast.Or)
        undecided = []
        for operand in node.values:
            value = self.evaluate(operand, scope)
            holds = truth(self.budget, value)
            if holds is decisive:
                break
            if holds is None:
                undecided.append(value)
        return one_of(self.budget, [*undecided, value]) if undecided else value

    def _compare(self, node: ast.Compare, scope: Scope) -> Value:
        if len(node.ops) > 1:
            return UNKNOWN
        left, right = self.evaluate(node.left, scope), self.evaluate(node.comparators[0], scope)
        return operators.compare(self.budget, node.ops[0], left, right)

    def _conditional(self, node: ast.IfExp, scope: Scope) -> Value:
        holds = self.holds(node.test, scope)
        if holds is not None:
            return self.evaluate(node.body if holds else node.orelse, scope)
        first, second = self.evaluate(node.body, scope), self.evaluate(node.orelse, scope)
        return blend(self.budget, first, second)

    def _subscript(self, node: ast.Subscript, scope: Scope) -> Value:
        container = self.evaluate(node.value, scope)
        if not isinstance(node.slice, ast.Slice):
            return operators.index(self.budget, container, self.evaluate(node.slice, scope))
        parts = (node.slice.lower, node.slice.upper, node.slice.step)
        bounds = [self.evaluate(part, scope) if part else None for part in parts]
        return operators.cut(self.budget, container, bounds)

    def _attribute(self, node: ast.Attribute, scope: Scope) -> Value:
        return operators.member(self.budget, self.evaluate(node.value, scope), node.attr)

    def _call(self, node: ast.Call, scope: Scope, is_used: bool = True) -> Value:
        if type(node.func) is not ast.Attribute:
            callee = self.evaluate(node.func, scope)
            args, kwargs = self.arguments(node, scope)
            return self.call(callee, args, kwargs, scope, is_used)
        owner = self.evaluate(node.func.value, scope)
        args, kwargs = self.arguments(node, scope)
        if isinstance(owner, (str, list, dict)):
            return call_method(self.budget, owner, node.func.attr, args, kwargs)
        if is_method_of_opaque(owner, node.func.attr, kwargs):
            return call_opaque_method(self.budget, owner, node.func.attr, args)
        callee = operators.member(self.budget, owner, node.func.attr)
        return self.call(callee, args, kwargs, scope, is_used)

    def _lambda(self, node: ast.Lambda, scope: Scope) -> Value:
        return Function(node, scope)


_LITERALS = frozenset([str, bool, float, type(None)])
_HANDLERS: dict[type, Callable[[Evaluator, Any, Scope], Value]] = {
    ast.Attribute: Evaluator._attribute,
    ast.BinOp: Evaluator._binary,
    ast.BoolOp: Evaluator._boolean,
    ast.Call: Evaluator._call,
    ast.Compare: Evaluator._compare,
    ast.Dict: Evaluator._dict,
    ast.DictComp: Evaluator._dict_comprehension,
    ast.IfExp: Evaluator._conditional,
    ast.Lambda: Evaluator._lambda,
    ast.List: Evaluator._list,
    ast.ListComp: Evaluator._list_comprehension,
    ast.Subscript: Evaluator._subscript,
    ast.Tuple: Evaluator._tuple,
    ast.UnaryOp: Evaluator._unary,
}
