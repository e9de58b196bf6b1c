"""Writes a new rule of strings, numbers and lists of strings, as most are, straight to text.

Other rules are built argument by argument, which gives the same for these.
"""

from buildgen._bazel.edits import AddRule, Value
from buildgen._edit.order import attribute_key, is_sorted_attribute, string_key
from buildgen._edit.style import Style
from buildgen._edit.text import identifier


def plain_rule_code(edit: AddRule, style: Style) -> str | None:
    kind, attrs = identifier(edit.kind), dict((("name", edit.rule), *edit.attrs))
    if not edit.attrs or len(attrs) <= len(edit.attrs):
        return None
    lines = [f"{kind}("]
    for attr in sorted(map(identifier, attrs), key=attribute_key):
        if (code := _code(kind, attr, attrs[attr], style)) is None:
            return None
        lines.append(f"{style.indent}{attr}{style.equals}{code},")
    return style.newline.join([*lines, ")"])


def _code(kind: str, attr: str, value: Value, style: Style) -> str | None:
    if isinstance(value, str):
        return style.string(value)
    if isinstance(value, int):
        return str(value)
    if not isinstance(value, tuple):
        return None
    texts = [element for element in value if isinstance(element, str)]
    if len(texts) < len(value):
        return None
    if len(texts) > 1 and is_sorted_attribute(kind, attr):
        texts = sorted(set(texts), key=string_key)
    if len(texts) <= 1:
        return f"[{''.join(map(style.string, texts))}]"
    margin = style.newline + style.indent
    rows = "".join([f"{margin}{style.indent}{style.string(text)}," for text in texts])
    return f"[{rows}{margin}]"
