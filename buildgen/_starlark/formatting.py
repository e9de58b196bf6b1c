"""Values as text: `str`, `repr`, `%` and `format`. Python's own would reach its attributes."""

import re
from collections.abc import Iterable, Iterator
from itertools import count

from buildgen._regex import regex
from buildgen._starlark.limits import MAX_LENGTH, Budget
from buildgen._starlark.values import UNKNOWN, Keywords, Value, is_known

_PERCENT = regex(r"%(.?)", re.DOTALL)
_FIELD = regex(r"(\{\{|\}\}|\{[^{}]*\}|[{}])")


def join(budget: Budget, pieces: Iterable[Value], separator: str = "") -> Value:
    """The pieces as one string, which is opaque unless all of them are strings."""
    found, length = [], 0
    for piece in pieces:
        if not isinstance(piece, str):
            return UNKNOWN
        length += len(piece) + len(separator)
        if length > MAX_LENGTH:
            break
        found.append(piece)
    budget.make_text(length)
    budget.spend(len(found))
    return separator.join(found)


def to_str(budget: Budget, value: Value) -> Value:
    return str(value) if isinstance(value, str) else to_repr(budget, value)


def to_repr(budget: Budget, value: Value) -> Value:
    return join(budget, _spell(value)) if is_known(budget, value) else UNKNOWN


def _spell(value: Value) -> Iterator[Value]:
    if isinstance(value, str):
        yield '"' + value.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n") + '"'
    elif value is None or isinstance(value, int | float):
        yield str(value)
    elif isinstance(value, list | tuple | dict):
        brackets = "[]" if isinstance(value, list) else "()" if isinstance(value, tuple) else "{}"
        yield brackets[0]
        for index, element in enumerate(value):
            yield ", " if index else ""
            yield from _spell(element)
            if isinstance(value, dict):
                yield ": "
                yield from _spell(value[element])
        yield ",)" if isinstance(value, tuple) and len(value) == 1 else brackets[1]
    else:
        yield UNKNOWN


def percent(budget: Budget, template: str, operand: Value) -> Value:
    given = operand if isinstance(operand, tuple) else (operand,)
    budget.scan(len(template) + len(given))
    if template.count("%") == template.count("%s") == len(given) and {*map(type, given)} == {str}:
        budget.make_text(len(template) + sum(map(len, given)))
        return template % given
    arguments = iter(given)
    parts = _PERCENT.split(template)
    budget.spend(len(parts))

    def convert(code: str) -> Value:
        if code == "%":
            return code
        value = next(arguments, UNKNOWN)
        if code in ("s", "r"):
            return (to_str if code == "s" else to_repr)(budget, value)
        if code in ("d", "o", "x", "X") and type(value) is int:
            return format(value, code)
        return UNKNOWN

    text = join(budget, (convert(part) if i % 2 else part for i, part in enumerate(parts)))
    return UNKNOWN if any(True for _ in arguments) else text


def format_fields(budget: Budget, template: str, args: list[Value], kwargs: Keywords) -> Value:
    budget.scan(len(template))
    parts = _FIELD.split(template)
    budget.spend(len(parts) + len(args) + len(kwargs))
    values = {str(index): value for index, value in enumerate(args)} | kwargs
    automatic = map(str, count())

    def convert(field: str) -> Value:
        if field in ("{{", "}}"):
            return field[0]
        name, _, conversion = field[1:-1].partition("!")
        if len(field) == 1 or conversion not in ("", "s", "r"):
            return UNKNOWN
        value = values.get(name or next(automatic), UNKNOWN)
        return (to_repr if conversion == "r" else to_str)(budget, value)

    return join(budget, (convert(part) if i % 2 else part for i, part in enumerate(parts)))
