"""The methods of strings, lists and dicts. Only the names listed here reach Python."""

from collections.abc import Container

from buildgen._starlark.formatting import format_fields, join
from buildgen._starlark.limits import Budget, check_length
from buildgen._starlark.operators import MISUSE
from buildgen._starlark.values import (
    UNKNOWN,
    Depset,
    Keywords,
    Label,
    Opaque,
    Value,
    elements,
    has_known_length,
    is_known,
    one_of,
    store,
)

_TESTS = {"isalnum", "isalpha", "isdigit", "islower", "isspace", "istitle", "isupper"}
_CASES = {"capitalize", "lower", "title", "upper"}
_SEARCHES = {"count", "endswith", "find", "index", "rfind", "rindex", "startswith"}
_TRIMS = {"lstrip", "removeprefix", "removesuffix", "replace", "rstrip", "strip"}
_SPLITS = {"partition", "rpartition", "rsplit", "split", "splitlines"}
_SAME_AS_PYTHON = _TESTS | _CASES | _SEARCHES | _TRIMS | _SPLITS
_METHODS: dict[type, Container[str]] = {
    str: _SAME_AS_PYTHON | {"elems", "format", "join"},
    list: {"append", "clear", "extend", "index", "insert", "pop", "remove"},
    dict: {"clear", "get", "items", "keys", "pop", "popitem", "setdefault", "update", "values"},
    Depset: {"to_list"},
    **dict.fromkeys((tuple, int, bool, type(None)), ()),
}


def call_method(
    budget: Budget, owner: Value, name: str, args: list[Value], kwargs: Keywords
) -> Value:
    try:
        if type(owner) is Label and name in ("relative", "same_package_label"):
            return _label_beside(budget, owner, args[0])
        if isinstance(owner, str):
            return _string_method(budget, owner, name, args, kwargs)
        if isinstance(owner, list):
            return _list_method(budget, owner, name, args)
        if isinstance(owner, dict):
            return _dict_method(budget, owner, name, args, kwargs)
    except MISUSE:
        pass
    return UNKNOWN


def is_method_of_opaque(owner: Value, name: str, kwargs: Keywords) -> bool:
    """Whether a call is surely of a string or a container, and so declares no rule."""
    is_value = type(owner) is Opaque and not (owner.symbol or owner.callees)
    is_method = is_value and any(name in methods for methods in _METHODS.values())
    return is_method and "name" not in kwargs and UNKNOWN not in kwargs


def call_opaque_method(budget: Budget, owner: Opaque, name: str, args: list[Value]) -> Value:
    if name in ("get", "items", "keys", "pop", "setdefault", "to_list", "values"):
        return one_of(budget, [owner, args[1:]])
    return UNKNOWN


def has_method(owner: Value, name: str) -> bool | None:
    """None for a value whose methods are not all known."""
    methods = _METHODS.get(type(owner))
    return None if methods is None else name in methods


def extend(budget: Budget, owner: list[Value], more: Value) -> None:
    added = [more] if isinstance(more, Opaque) else elements(budget, more)
    check_length(len(owner) + len(added))
    owner += added


def update(budget: Budget, owner: Keywords, source: Value) -> None:
    if isinstance(source, dict) and {*map(type, source)} <= {str}:  # as in every `**kwargs`
        budget.spend(len(source))
        owner.update(source)
        return
    pairs = list(source.items()) if isinstance(source, dict) else elements(budget, source)
    budget.spend(len(pairs))
    for pair in pairs:
        if isinstance(pair, list | tuple) and len(pair) == 2:
            store(budget, owner, *pair)
        else:
            store(budget, owner, UNKNOWN, one_of(budget, [pair]))


def _label_beside(budget: Budget, label: Label, name: Value) -> Value:
    if not isinstance(name, str) or name.startswith(("//", "@")):
        return UNKNOWN
    budget.make_text(len(label) + len(name))
    return Label(f"{label.partition(':')[0]}:{name.removeprefix(':')}")


def _string_method(
    budget: Budget, text: str, name: str, args: list[Value], kwargs: Keywords
) -> Value:
    if name == "format":
        return format_fields(budget, text, args, kwargs)
    if name == "join":
        return join(budget, elements(budget, args[0]), text)
    if name == "elems":
        budget.spend(len(text))
        return list(text)
    if name not in _SAME_AS_PYTHON or not is_known(budget, [*args, *kwargs, *kwargs.values()]):
        return UNKNOWN
    # A search may compare much of its argument at each position.
    sought = len(args[0]) if args and isinstance(args[0], str) else 0
    budget.scan(len(text) * (1 + sought // 64))
    if name == "replace":
        budget.make_text(len(text) + text.count(args[0]) * (len(args[1]) - sought))
    result = getattr(text, name)(*args, **kwargs)
    if isinstance(result, list):
        budget.spend(len(result))
    return result


def _list_method(budget: Budget, owner: list[Value], name: str, args: list[Value]) -> Value:
    match name, args:
        case "append", [value]:
            check_length(len(owner) + 1)
            owner.append(value)
        case "extend", [more]:
            extend(budget, owner, more)
        case "insert", [position, value]:
            budget.scan(len(owner))
            owner.insert(position if type(position) is int else 0, value)
        case "clear", []:
            owner.clear()
        case "to_list", [] if isinstance(owner, Depset):
            return elements(budget, owner)
        case "index", _ if is_known(budget, [owner, args]):
            return owner.index(*args)
        case "remove", [value] if is_known(budget, [owner, value]):
            owner.remove(value)
        case "pop", [] | [int()] if has_known_length(budget, owner):
            return owner.pop(*args)
        case "remove" | "pop", _:
            owner[:] = [one_of(budget, owner)]
            return UNKNOWN
        case _:
            return UNKNOWN
    return None


def _dict_method(
    budget: Budget, owner: Keywords, name: str, args: list[Value], kwargs: Keywords
) -> Value:
    if name in ("keys", "values", "items"):
        budget.spend(len(owner))
        found = list(getattr(owner, name)())
        return [*found, UNKNOWN] if UNKNOWN in owner else found
    if name == "update":
        for source in [*args, kwargs]:
            update(budget, owner, source or {})
        return None
    if name == "clear":
        owner.clear()
        return None
    if name not in ("get", "pop", "setdefault", "popitem"):
        return UNKNOWN
    if name != "popitem" and is_known(budget, args[0]):
        if args[0] in owner or UNKNOWN not in owner:
            return getattr(owner, name)(*args, *kwargs.values())
        return one_of(budget, [owner[UNKNOWN], args[1:]])
    result = one_of(budget, [*owner.values(), args[1:]])
    if name != "get":
        store(budget, owner, UNKNOWN, result)
    return result
