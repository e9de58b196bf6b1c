"""Rules in the form in which `native.existing_rules()` shows them to a macro."""

from buildgen._bazel.rules import Rule
from buildgen._starlark.values import Keywords, Value


def rule_as_existing(rule: Rule, name: str) -> Keywords:
    attrs: Keywords = {"name": name}
    for attr, held in rule.attrs.items():
        is_list = any(held.lines) or attr.endswith(("s", "data", "visibility"))
        text = rule.text(attr)
        attrs[attr] = (
            list(held.values) if is_list else {"True": True, "False": False}.get(text, text)
        )
    return as_existing((rule.expansion and rule.expansion.symbol) or rule.symbol, attrs)


def as_existing(kind: str, attrs: Keywords) -> Keywords:
    """A rule as `native.existing_rules()` shows it: lists are tuples, and labels have a colon."""
    found = {
        key: tuple(x) if isinstance(x, list) else x for key, x in attrs.items() if x is not None
    }
    for key in found.keys() & {"srcs", "deps", "data"}:
        if isinstance(found[key], tuple):
            found[key] = tuple(f":{x}" if _is_bare(x) else x for x in found[key])
    return {"kind": kind, "tags": (), "testonly": False} | found


def _is_bare(value: Value) -> bool:
    return isinstance(value, str) and not value.startswith((":", "//", "@"))
