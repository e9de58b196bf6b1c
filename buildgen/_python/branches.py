"""Tells for which Python versions and platforms the `if` statements around an import let it run."""

import ast
import operator
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, product
from typing import Any

from buildgen._environment import PLATFORMS, Environment
from buildgen._python.names import Names, all_statements
from buildgen._python.syntax import parse_source
from buildgen._record import Record

_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], object]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.In: lambda part, whole: part in whole,
    ast.NotIn: lambda part, whole: part not in whole,
}
_WORDS = (b"version_info", b"sys.platform", b"platform.system", b"os.name")
_PATCH_LEVELS = (0, 999)  # a test that tells these apart is not decided by a minor version
_DEEPEST = 30


class Branch(Record, frozen=True):
    """Lines that never run in some environments."""

    first_line: int
    last_line: int
    never_in: list[Environment]


class _UndecidedError(Exception):
    pass


def dead_branches(data: bytes, environments: list[Environment]) -> list[Branch]:
    if (tree := parse_source(data) if any(map(data.__contains__, _WORDS)) else None) is None:
        return []
    statements = list(all_statements(tree))
    conditions, found = _Conditions(tree, statements), []
    for node in (x for x in statements if isinstance(x, ast.If) and _holds_import(x)):
        outcomes = {x: conditions.outcomes(node.test, x) for x in environments}
        for block, outcome in (node.body, True), (node.orelse, False):
            never = [x for x in environments if outcome not in outcomes[x]]
            if block and never:
                found.append(Branch(block[0].lineno, block[-1].end_lineno or 0, never))
    return found


def _holds_import(node: ast.If) -> bool:
    return any(isinstance(x, ast.Import | ast.ImportFrom) for x in all_statements(node))


class _Conditions:
    def __init__(self, tree: ast.Module, statements: list[ast.AST]) -> None:
        self._names = Names(tree)
        stores = Counter(chain.from_iterable(map(_bound_names, statements)))
        self._constants = {name: x for name, x in _assignments(tree) if stores[name] == 1}

    def outcomes(self, test: ast.expr, where: Environment) -> set[bool]:
        return {x for patch in _PATCH_LEVELS for x in self._truths(test, _facts(where, patch), 0)}

    def _truths(self, node: ast.expr, facts: dict[str, object], depth: int) -> set[bool]:
        match node if depth < _DEEPEST else None:
            case ast.Name(name) if name in self._constants:
                return self._truths(self._constants[name], facts, depth + 1)
            case ast.UnaryOp(ast.Not(), operand):
                return {not x for x in self._truths(operand, facts, depth + 1)}
            case ast.BoolOp(kind, operands):
                combine, found = (all, {True}) if isinstance(kind, ast.And) else (any, {False})
                for operand in operands:
                    found = set(
                        map(combine, product(found, self._truths(operand, facts, depth + 1)))
                    )
                return found
            case ast.Compare() | ast.Call():
                try:
                    return {bool(self._value(node, facts, depth))}
                except (_UndecidedError, TypeError, LookupError, AttributeError):
                    pass
        return {True, False}

    def _value(self, node: ast.expr | None, facts: dict[str, object], depth: int) -> Any:
        def inner(part: ast.expr | None) -> Any:
            return self._value(part, facts, depth + 1)

        match node if depth < _DEEPEST else ast.Pass():
            case None:
                return None
            case ast.Constant(value):
                return value
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return tuple(map(inner, items))
            case ast.Name(name) if name in self._constants:
                return inner(self._constants[name])
            case ast.Slice(lower, upper, None):
                return slice(inner(lower), inner(upper))
            case ast.Subscript(whole, part):
                return inner(whole)[inner(part)]
            case ast.Compare(left, kinds, rights):
                steps = zip(kinds, [left, *rights], rights, strict=False)
                return all(_COMPARISONS[type(x)](inner(a), inner(b)) for x, a, b in steps)
            case ast.Call(ast.Attribute(text, "startswith" | "lower" as method), arguments):
                return getattr(inner(text), method)(*map(inner, arguments))
            case ast.Call(function, []):
                return facts[f"{self._names.full_name(function)}()"]
            case ast.Name() | ast.Attribute() as name:
                return facts[self._names.full_name(name)]
        raise _UndecidedError


def _facts(where: Environment, patch: int) -> dict[str, object]:
    platform, (major, minor) = PLATFORMS[where.platform], where.version
    return {
        "sys.version_info": (major, minor, patch, "final", 0),
        "sys.version_info.major": major,
        "sys.version_info.minor": minor,
        "sys.platform": platform.sys_platform,
        "os.name": platform.os_name,
        "platform.system()": platform.platform_system,
    }


def _bound_names(statement: ast.AST) -> Iterator[str]:
    fields = (getattr(statement, name, None) for name in ("target", "args"))
    for part in filter(None, (*getattr(statement, "targets", ()), *fields)):
        for node in ast.walk(part):
            if isinstance(node, ast.Name | ast.arg):
                yield node.id if isinstance(node, ast.Name) else node.arg


def _assignments(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), _, ast.expr() as value
            ):
                yield name, value
