"""Starlark's built-in functions."""

from collections.abc import Callable

from buildgen._starlark.formatting import to_repr, to_str
from buildgen._starlark.limits import MAX_INTEGER_BITS, Budget, check_integer, check_length
from buildgen._starlark.methods import extend, has_method, update
from buildgen._starlark.operators import MISUSE, member
from buildgen._starlark.values import (
    UNKNOWN,
    Depset,
    Function,
    Keywords,
    Label,
    Opaque,
    Struct,
    Value,
    elements,
    has_known_length,
    is_known,
    one_of,
    truth,
)

_TYPE_NAMES = {str: "string", Label: "Label", Depset: "depset", Struct: "struct"}
_TYPE_NAMES |= {Function: "function"}


class Failure(Exception):
    """The code called `fail`, or did something else that Bazel would stop at."""


def call_builtin(budget: Budget, name: str, args: list[Value], kwargs: Keywords) -> Value:
    try:
        if name in ("dict", "struct"):
            table: Keywords = {}
            for source in [*args, kwargs]:
                update(budget, table, source)
            return table if name == "dict" else Struct(table)
        return BUILTINS[name](budget, *args, **kwargs)
    except MISUSE:
        return UNKNOWN


def _fail(*_args: Value, **_kwargs: Value) -> None:
    raise Failure


def _bool(budget: Budget, value: Value = False) -> Value:
    holds = truth(budget, value)
    return UNKNOWN if holds is None else holds


def _any(budget: Budget, values: Value) -> Value:
    found = _truths(budget, values)
    return True in found or (UNKNOWN if None in found else False)


def _all(budget: Budget, values: Value) -> Value:
    found = _truths(budget, values)
    return False not in found and (UNKNOWN if None in found else True)


def _truths(budget: Budget, values: Value) -> set[bool | None]:
    found = elements(budget, values)
    budget.spend(len(found))
    return {truth(budget, value) for value in found}


def _int(budget: Budget, value: Value, base: Value = None) -> Value:
    if isinstance(value, str) and len(value) > MAX_INTEGER_BITS:
        return UNKNOWN
    return check_integer(int(value) if base is None else int(value, base))


def _range(budget: Budget, *bounds: Value) -> list[int]:
    numbers = range(*bounds)
    length = max(0, (numbers.stop - numbers.start) // numbers.step)
    check_length(length)
    budget.spend(length)
    return list(numbers)


def _tuple(budget: Budget, values: Value = ()) -> Value:
    found = elements(budget, values)
    return tuple(found) if has_known_length(budget, found) else one_of(budget, found)


def _sorted(budget: Budget, values: Value, key: Value = None, reverse: Value = False) -> Value:
    found = elements(budget, values)
    budget.spend(len(found))
    if key is None and is_known(budget, [found, reverse]):
        return sorted(found, reverse=reverse)
    return [one_of(budget, found, complete=True)]


def _enumerate(budget: Budget, values: Value, start: Value = 0) -> list[Value]:
    found = elements(budget, values)
    budget.spend(2 * len(found))
    if has_known_length(budget, found):
        return list(enumerate(found, check_integer(int(start))))
    return [*((UNKNOWN, value) for value in found), UNKNOWN]


def _zip(budget: Budget, *columns: Value) -> Value:
    found = [elements(budget, column) for column in columns]
    budget.spend(sum(map(len, found)))
    if all(has_known_length(budget, column) for column in found):
        return list(zip(*found, strict=False))
    return one_of(budget, found)


def _depset(
    budget: Budget, direct: Value = None, order: Value = None, transitive: Value = None
) -> Depset:
    found = Depset()
    for group in [*elements(budget, transitive or []), direct or []]:
        extend(budget, found, group)
    return Depset(dict.fromkeys(found)) if is_known(budget, found) else found


def _type(budget: Budget, value: Value) -> Value:
    if isinstance(value, Opaque):
        return "select" if value.complete and not value.uses else UNKNOWN
    return _TYPE_NAMES.get(type(value), type(value).__name__)


def _getattr(budget: Budget, value: Value, name: Value, default: Value = UNKNOWN) -> Value:
    if not isinstance(name, str):
        return UNKNOWN
    return default if _hasattr(budget, value, name) is False else member(budget, value, name)


def _hasattr(budget: Budget, value: Value, name: Value) -> Value:
    if isinstance(value, Struct) and isinstance(name, str) and UNKNOWN not in value.fields:
        return name in value.fields
    found = has_method(value, name) if isinstance(name, str) else None
    return UNKNOWN if found is None else found


def _when_known(function: Callable[..., Value]) -> Callable[..., Value]:
    return lambda budget, *args: function(*args) if is_known(budget, args) else UNKNOWN


BUILTINS: dict[str, Callable[..., Value]] = {
    "abs": lambda budget, number: abs(_int(budget, number)),
    "all": _all,
    "any": _any,
    "bool": _bool,
    "depset": _depset,
    "enumerate": _enumerate,
    "fail": _fail,
    "getattr": _getattr,
    "hasattr": _hasattr,
    "int": _int,
    "len": lambda budget, value: len(value) if has_known_length(budget, value) else UNKNOWN,
    "list": lambda budget, values=(): elements(budget, values),
    "max": _when_known(max),
    "min": _when_known(min),
    "print": lambda *_args, **_kwargs: None,
    "range": _range,
    "repr": to_repr,
    "reversed": lambda budget, values: elements(budget, values)[::-1],
    "sorted": _sorted,
    "str": to_str,
    "tuple": _tuple,
    "type": _type,
    "zip": _zip,
}
BUILTIN_NAMES = frozenset([*BUILTINS, "dict", "struct"])
