"""Walks the statements of a file, and finds the calls that may declare something."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from buildgen._bazel.bzl import loads_of
from buildgen._bazel.evaluation import Evaluation, callee_symbol
from buildgen._starlark.limits import StarlarkError, check_nesting
from buildgen._starlark.parse import dotted_name
from buildgen._starlark.values import Scope, Symbol


class StatementCall(NamedTuple):
    """A call that is made for its effect."""

    node: ast.Call
    scope: Scope
    kind: str
    """The callee as it is written."""
    is_top_level: bool
    is_sure: bool
    """False under a condition that could not be evaluated."""


def statement_calls(evaluation: Evaluation, tree: ast.Module) -> Iterator[StatementCall]:
    """Run a file, but leave to the caller each call that may declare something."""
    for statement in tree.body:
        evaluation.line = statement.lineno
        if isinstance(statement, ast.Expr):
            node = statement.value
            if type(node) is not ast.Call or type(node.func) is not ast.Name:
                yield from _calls_in(evaluation, node, evaluation.module, 0, is_sure=True)
            elif node.func.id == "load":
                evaluation.module.add_loads(loads_of(statement, evaluation.module.file) or {})
            else:
                yield StatementCall(node, evaluation.module, node.func.id, True, True)
        elif not isinstance(statement, ast.Assign | ast.AugAssign | ast.Pass) or (
            evaluation.run([statement], evaluation.module, []) != "next"
        ):
            raise StarlarkError("syntax error: Bazel does not allow this statement here")


def _calls_in(
    evaluation: Evaluation, node: ast.expr, scope: Scope, depth: int, *, is_sure: bool
) -> Iterator[StatementCall]:
    check_nesting(depth)
    evaluation.budget.spend(1 + depth)
    if isinstance(node, ast.Call) and (kind := _kind(evaluation, node, scope)):
        yield StatementCall(node, scope, kind, not depth, is_sure)
    elif isinstance(node, ast.ListComp):
        inner = Scope(scope.file, scope)
        for occurs in evaluation.rounds(node.generators, inner):
            yield from _calls_in(evaluation, node.elt, inner, depth + 1, is_sure=is_sure and occurs)
    elif isinstance(node, ast.List | ast.Tuple):
        for element in node.elts:
            yield from _calls_in(evaluation, element, scope, depth + 1, is_sure=is_sure)
    elif isinstance(node, ast.IfExp):
        holds = evaluation.holds(node.test, scope)
        is_sure = is_sure and holds is not None
        for branch, is_skipped in ((node.body, holds is False), (node.orelse, holds)):
            if not is_skipped:
                yield from _calls_in(evaluation, branch, scope, depth + 1, is_sure=is_sure)
    else:
        evaluation.evaluate(node, scope)


def _kind(evaluation: Evaluation, node: ast.Call, scope: Scope) -> str:
    """The callee's name, unless it is a method that changes a variable."""
    kind = dotted_name(node.func)
    if isinstance(node.func, ast.Attribute) and kind:
        if kind.partition(".")[0] in evaluation.module.loads:
            return kind
        if isinstance(evaluation.evaluate(node.func.value, scope), list | dict):
            return ""
    return kind


def symbol_of(evaluation: Evaluation, call: StatementCall) -> Symbol:
    """Where a callee comes from, as far as this file shows."""
    head, dot, rest = call.kind.partition(".")
    if call.scope.binds(head):
        callee = evaluation.evaluate(call.node.func, call.scope)
        return callee_symbol(callee) or Symbol("", call.kind)
    if head in evaluation.module.loads:
        file, name = evaluation.module.loads[head]
        return Symbol(file, name + dot + rest)
    return Symbol("", call.kind.removeprefix("native."))
