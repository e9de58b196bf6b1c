"""Starlark values. Most are Python's own; `Opaque` stands for whatever cannot be evaluated."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from buildgen._starlark.limits import Budget, check_nesting

Value: TypeAlias = Any
Keywords: TypeAlias = dict[Value, Value]
"""Keyword arguments. As in any dict, the key UNKNOWN says that there may be more."""


class Symbol(NamedTuple):
    """A name and the file that defines it, which is empty for a predeclared name."""

    file: str
    name: str


class Use(NamedTuple):
    """A symbol that a value comes from, with the arguments if it was called."""

    symbol: Symbol
    arguments: tuple[str, ...] = ()


@dataclass(slots=True, eq=False)
class Opaque:
    """A value that is not known exactly. In a list it stands for any number of elements."""

    strings: tuple[str, ...] = ()
    """Strings that it may hold."""
    complete: bool = False
    """True if it can hold no others, as with `select`."""
    uses: tuple[Use, ...] = ()
    symbol: Symbol | None = None
    """Its name, if it is something defined out of sight."""
    callees: tuple[Value, ...] = ()
    """The functions or rules that it may be."""


UNKNOWN = Opaque()
SEQUENCES = (list, tuple)


class Label(str):
    """A label in full form."""

    __slots__ = ()


class Depset(list[Value]):
    __slots__ = ()


@dataclass(slots=True)
class Struct:
    """What `struct()` makes."""

    fields: Keywords


class Scope:
    """The variables of a file, a call or a comprehension."""

    __slots__ = ("file", "is_frozen", "names", "parent")

    def __init__(self, file: str, parent: "Scope | None" = None) -> None:
        self.file = file
        self.parent = parent
        self.names: dict[str, Value] = {}
        self.is_frozen = False
        """True for a file whose globals can no longer change."""

    def binds(self, name: str) -> bool:
        return name in self.names or (self.parent is not None and self.parent.binds(name))

    def missing(self, name: str) -> Value:
        """The value of a name that no scope, up to this outermost one, has bound."""
        return Opaque(symbol=Symbol("", name))


class Function:
    """A `def` or a `lambda`, with the scope that it was made in."""

    def __init__(self, node: ast.FunctionDef | ast.Lambda, scope: Scope) -> None:
        self.node = node
        self.scope = scope

    @cached_property
    def parameters(self) -> list[tuple[str, ast.expr | None]]:
        """Those with a name, each with its default."""
        spec = self.node.args
        names = [parameter.arg for parameter in spec.args + spec.kwonlyargs]
        defaults = [None] * (len(spec.args) - len(spec.defaults)) + spec.defaults + spec.kw_defaults
        return list(zip(names, defaults, strict=True))


class Contents:
    """All the strings inside some values."""

    __slots__ = ("_budget", "complete", "possible", "strings", "uses")

    def __init__(self, budget: Budget, *values: Value) -> None:
        self._budget = budget
        self.strings: list[str] = []
        self.possible: list[str] = []
        self.uses: list[Use] = []
        self.complete = True
        if values:
            self.add(values)

    def add(self, values: Iterable[Value], depth: int = 0) -> None:
        check_nesting(depth)
        steps = 0
        for value in values:
            steps += 1
            if isinstance(value, str):
                steps += len(value) // 128
                self.strings.append(str(value))
            elif isinstance(value, Opaque):
                self._add_opaque(value)
            elif isinstance(value, SEQUENCES):
                self.add(value, depth + 1)
            elif isinstance(value, dict):
                self.add(value.items(), depth + 1)
            elif isinstance(value, Struct):
                self.add(value.fields.values(), depth + 1)
        self._budget.spend(steps)

    def _add_opaque(self, value: Opaque) -> None:
        size = sum(map(len, value.strings)) // 128
        self._budget.spend(len(value.strings) + size + 4 * len(value.uses))
        self.possible += value.strings
        self.uses += value.uses
        self.complete &= value.complete
        if value.symbol and value.symbol.file:
            self.uses.append(Use(value.symbol))


def one_of(budget: Budget, values: Iterable[Value], *, complete: bool = False) -> Opaque:
    """A value that may hold anything in `values` and, unless `complete`, more."""
    found = Contents(budget, *values)
    strings = tuple(dict.fromkeys(found.strings + found.possible))
    return Opaque(strings, complete and found.complete, tuple(dict.fromkeys(found.uses)))


def is_known(budget: Budget, value: Value, depth: int = 0) -> bool:
    """True if nothing inside is opaque. Pays for Python to compare or hash the value."""
    if isinstance(value, str):
        if len(value) > 1000:
            budget.scan(len(value))
        return True
    if isinstance(value, Struct):
        value = value.fields
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if not isinstance(value, SEQUENCES):
        return not isinstance(value, Opaque)
    check_nesting(depth)
    budget.spend(3)
    if set(map(type, value)) <= {str}:
        budget.scan(len(value) + sum(map(len, value)) // 32)
        return True
    budget.spend(len(value))
    return all(is_known(budget, element, depth + 1) for element in value)


def has_known_length(budget: Budget, value: Value) -> bool:
    if isinstance(value, list):
        budget.scan(len(value))
        return Opaque not in map(type, value)
    return UNKNOWN not in value if isinstance(value, dict) else not isinstance(value, Opaque)


def truth(budget: Budget, value: Value) -> bool | None:
    """None if it cannot be told."""
    if not value or value is True:
        return bool(value)
    if isinstance(value, Opaque):
        return value.complete or None
    if isinstance(value, (list, dict)) and isinstance(next(iter(value)), Opaque):
        budget.spend(len(value))
        return any(not isinstance(item, Opaque) or item.complete for item in value) or None
    return True


def elements(budget: Budget, value: Value) -> list[Value]:
    """A new list of what a loop over the value visits."""
    if isinstance(value, (list, tuple, dict)):
        budget.make_list(len(value))
        return list(value)
    return [one_of(budget, [value]) if isinstance(value, Opaque) else UNKNOWN]


def store(budget: Budget, table: Keywords, key: Value, value: Value) -> None:
    """Set an entry. All the entries whose keys are opaque share the key UNKNOWN."""
    if is_known(budget, key) and _hashable(key):
        table[key] = value
    else:
        table[UNKNOWN] = one_of(budget, [table.get(UNKNOWN), value], complete=True)


def _hashable(key: Value) -> bool:
    try:
        hash(key)
    except TypeError:
        return False
    return True


def blend(budget: Budget, first: Value, second: Value, depth: int = 0) -> Value:
    """What is known of a value that is one of these two."""
    check_nesting(depth)
    budget.spend(1)
    if first is second or (is_known(budget, [first, second]) and first == second):
        return first
    if isinstance(first, dict) and isinstance(second, dict):
        return {
            key: blend(budget, first.get(key, UNKNOWN), second.get(key, UNKNOWN), depth + 1)
            for key in first | second
        }
    if isinstance(first, list) and isinstance(second, list):
        budget.spend(len(first) + len(second))
        if list(map(id, first)) == list(map(id, second)):
            return first
        in_second = {item for item in second if isinstance(item, str)}
        shared = [item for item in first if isinstance(item, str) and item in in_second]
        return [*shared, one_of(budget, [first, second])]
    found = one_of(budget, [first, second])
    if _callees(first) and _callees(second):
        found.callees = _callees(first) + _callees(second)
        budget.spend(len(found.callees))
    return found


def _callees(value: Value) -> tuple[Value, ...]:
    if isinstance(value, Opaque):
        return (value,) if value.symbol else value.callees
    return (value,) if isinstance(value, Function) else ()


def containers_in(budget: Budget, values: Iterable[Value]) -> list[Value]:
    """Every list and dict that can be reached from these values."""
    found: dict[int, Value] = {}
    waiting = list(values)
    while waiting:
        value = waiting.pop()
        if isinstance(value, Struct):
            waiting.append(value.fields)
        elif isinstance(value, (list, tuple, dict)) and id(value) not in found:
            found[id(value)] = value
            budget.spend(len(value) // 4)
            waiting += value.values() if isinstance(value, dict) else value
    return [value for value in found.values() if not isinstance(value, tuple)]
