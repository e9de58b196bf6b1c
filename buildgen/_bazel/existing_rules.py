"""Rules in the form in which `native.existing_rules()` shows them to a macro."""

from collections.abc import Iterable

from buildgen._bazel.rules import Attribute, Rule
from buildgen._starlark.values import Keywords, Opaque, Value


def by_name(rules: Iterable[tuple[str, Keywords]]) -> Keywords:
    """From the kind and the attributes of each."""
    named = ((kind, attrs) for kind, attrs in rules if isinstance(attrs.get("name"), str))
    return {attrs["name"]: _as_existing(kind, attrs) for kind, attrs in named}


def attributes_of(rule: Rule) -> Keywords:
    return {attr: _value(attr, held) for attr, held in rule.attrs.items()} | {"name": rule.name}


def _value(attr: str, held: Attribute) -> Value:
    if held.conditional and held.complete:
        return Opaque(held.values, complete=True)
    if any(held.lines) or attr.endswith(("s", "data", "visibility")):
        return list(held.values)
    text = held.values[0] if len(held.values) == 1 else ""
    return {"True": True, "False": False}.get(text, text)


def _as_existing(kind: str, attrs: Keywords) -> Keywords:
    """Lists are tuples, and labels have a colon."""
    found = {
        key: tuple(x) if isinstance(x, list) else x for key, x in attrs.items() if x is not None
    }
    for key in found.keys() & {"srcs", "deps", "data"}:
        if isinstance(found[key], tuple):
            found[key] = tuple(f":{x}" if _is_bare(x) else x for x in found[key])
    return {"kind": kind, "tags": (), "testonly": False} | found


def _is_bare(value: Value) -> bool:
    return isinstance(value, str) and not value.startswith((":", "//", "@"))
