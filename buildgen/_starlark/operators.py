"""Starlark's operators. What would be an error in Bazel gives an opaque value."""

import ast
import operator
from collections.abc import Callable

from buildgen._starlark.formatting import join, percent
from buildgen._starlark.limits import MAX_INTEGER_BITS, Budget, check_integer
from buildgen._starlark.values import (
    UNKNOWN,
    Depset,
    Label,
    Opaque,
    Struct,
    Symbol,
    Value,
    has_known_length,
    is_known,
    one_of,
    truth,
)

MISUSE = (TypeError, ValueError, LookupError, ArithmeticError)
"""What Python raises for an operation that Starlark would refuse too."""

_ARITHMETIC: dict[type, Callable[[Value, Value], Value]] = {
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: lambda number, bits: number << min(bits, MAX_INTEGER_BITS + 1),
    ast.RShift: operator.rshift,
}
_SIGNS: dict[type, Callable[[Value], Value]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}
_ORDERINGS: dict[type, Callable[[Value, Value], Value]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def add(budget: Budget, values: list[Value]) -> Value:
    """The sum of a whole chain of `+` at once, which keeps a long one linear."""
    types = set(map(type, values))
    if list in types or Depset in types:
        return _add_lists(budget, values)
    if str in types or Label in types:
        return join(budget, values)
    if types == {tuple}:
        budget.make_list(sum(map(len, values)))
        return tuple(element for value in values for element in value)
    if types == {dict}:
        budget.spend(sum(map(len, values)))
        return {key: entry for value in values for key, entry in value.items()}
    if types == {int}:
        return check_integer(sum(values))
    return one_of(budget, values, complete=types == {Opaque})


def _add_lists(budget: Budget, values: list[Value]) -> list[Value]:
    budget.make_list(sum(len(value) for value in values if isinstance(value, list)))
    total: list[Value] = []
    for value in values:
        if isinstance(value, list):
            total += value
        else:
            total.append(value if isinstance(value, Opaque) else one_of(budget, [value]))
    return total


def binary(budget: Budget, op: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(op, ast.Mod) and isinstance(left, str):
        return percent(budget, left, right)
    if isinstance(op, ast.Add):
        return add(budget, [left, right])
    if isinstance(op, ast.BitOr) and isinstance(left, dict | Opaque):
        return add(budget, [left, right])
    if type(left) is int and type(right) is int:
        try:
            result = _ARITHMETIC[type(op)](left, right)
        except MISUSE:
            return UNKNOWN
        return check_integer(result) if isinstance(result, int) else result
    if isinstance(op, ast.Mult):
        return _repeat(budget, right, left) if type(left) is int else _repeat(budget, left, right)
    return UNKNOWN


def _repeat(budget: Budget, sequence: Value, times: Value) -> Value:
    if type(times) is not int or not isinstance(sequence, str | list | tuple):
        return UNKNOWN
    times = max(times, 0) if sequence else 0
    (budget.make_text if isinstance(sequence, str) else budget.make_list)(len(sequence) * times)
    return sequence * times


def unary(budget: Budget, op: ast.unaryop, value: Value) -> Value:
    if isinstance(op, ast.Not):
        holds = truth(budget, value)
        return UNKNOWN if holds is None else not holds
    return check_integer(_SIGNS[type(op)](value)) if type(value) is int else UNKNOWN


def compare(budget: Budget, op: ast.cmpop, left: Value, right: Value) -> Value:
    try:
        if isinstance(op, (ast.Eq, ast.NotEq)):
            holds = _equal(budget, left, right)
        elif isinstance(op, (ast.In, ast.NotIn)):
            holds = _contains(budget, right, left)
        else:
            known = is_known(budget, [left, right])
            holds = _ORDERINGS[type(op)](left, right) if known else None
    except MISUSE:
        return UNKNOWN
    return UNKNOWN if holds is None else holds != isinstance(op, (ast.NotEq, ast.NotIn))


def _equal(budget: Budget, left: Value, right: Value) -> bool | None:
    if type(left) is str and type(right) is str:
        budget.scan(len(left))
        return left == right
    if left is None or right is None:
        other = right if left is None else left
        return None if isinstance(other, Opaque) and not other.complete else other is None
    if not (is_known(budget, left) and is_known(budget, right)):
        return None
    return isinstance(left, bool) == isinstance(right, bool) and left == right


def _contains(budget: Budget, container: Value, item: Value) -> bool | None:
    if not is_known(budget, item):
        return None
    if isinstance(container, dict):
        return item in container or (None if UNKNOWN in container else False)
    if is_known(budget, container):
        return item in container
    if isinstance(item, str) and isinstance(container, list | tuple):
        return item in container or None
    return None


def index(budget: Budget, container: Value, key: Value) -> Value:
    if isinstance(container, Opaque) or not is_known(budget, key):
        options = container.values() if isinstance(container, dict) else [container]
        return UNKNOWN if isinstance(container, str) else one_of(budget, options)
    if isinstance(container, list) and not has_known_length(budget, container):
        return one_of(budget, container)
    try:
        found = container[key]
    except MISUSE:
        return UNKNOWN
    if isinstance(container, dict) and UNKNOWN in container:
        return one_of(budget, [found, container[UNKNOWN]])
    return found


def cut(budget: Budget, sequence: Value, bounds: list[Value]) -> Value:
    if not has_known_length(budget, sequence):
        return one_of(budget, [sequence])
    if not isinstance(sequence, str | list | tuple):
        return UNKNOWN
    try:
        part = sequence[slice(*bounds)]
    except MISUSE:
        return UNKNOWN
    (budget.make_text if isinstance(part, str) else budget.make_list)(len(part))
    return part


def member(budget: Budget, value: Value, name: str) -> Value:
    if isinstance(value, Struct):
        return value.fields.get(name, UNKNOWN)
    if isinstance(value, Label):
        budget.scan(len(value))
        repository, _, rest = value.partition("//")
        package, _, target = rest.partition(":")
        fields = {"name": target, "package": package}
        if not repository:
            fields |= {"workspace_name": "", "workspace_root": "", "repo_name": ""}
        return fields.get(name, UNKNOWN)
    if isinstance(value, Opaque) and value.symbol:
        file, owner = value.symbol
        budget.make_text(len(owner) + len(name))
        is_native = value.symbol == ("", "native")
        return Opaque(symbol=Symbol(file, name if is_native else f"{owner}.{name}"))
    return UNKNOWN
