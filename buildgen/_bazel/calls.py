"""Turns calls into rules."""

import ast

from msgspec.structs import replace

from buildgen._bazel.attributes import AttributeReader, attribute_of, fixed
from buildgen._bazel.evaluation import Declared, Evaluation
from buildgen._bazel.rules import Attribute, Rule
from buildgen._bazel.statements import StatementCall, symbol_of
from buildgen._guess.rules import is_compiled_kind
from buildgen._starlark.limits import StarlarkError
from buildgen._starlark.plain import PlainKeyword
from buildgen._starlark.values import UNKNOWN, Keywords, Symbol

_COMPILED_SOURCES = (".c", ".cc", ".cpp", ".cu", ".cuh", ".cxx", ".h", ".hh", ".hpp", ".inc", ".td")
_SOURCE_ATTRS = ("srcs", "hdrs")
# What may name a Python file or target, or a file that a new package would cut off.
_READ_WHEN_COMPILED = frozenset(
    ["name", "outs", "out", "data", "tags", "testonly", "tools", "visibility", "textual_hdrs"]
)
_STEPS_PER_RULE = 8
_STEPS_PER_ATTRIBUTE = 3


def read_rule(evaluation: Evaluation, reader: AttributeReader, call: StatementCall) -> Rule:
    """The rule of a call in the file. If it has no name, `attrs` tells whether that is opaque."""
    node = call.node
    keywords = {keyword.arg: keyword for keyword in node.keywords if keyword.arg}
    unpacked = _unpacked(evaluation, call) if len(keywords) < len(node.keywords) else None
    symbol = symbol_of(evaluation, call)
    attrs, compiled = _read_attributes(reader, keywords, call, symbol)
    evaluation.budget.spend(_STEPS_PER_RULE + _STEPS_PER_ATTRIBUTE * len(keywords))
    keep = ""
    if reader.comments.marked_lines and reader.has_marks(node):
        keep = reader.comments.mark(node.lineno, node.end_lineno or 0)
        for key, attribute in attrs.items():
            if reader.has_marks(keywords[key]):
                attrs[key] = reader.with_marks(attribute, keywords[key])
    editable = (
        call.is_top_level
        and unpacked is None
        and "name" in keywords
        and _is_constant(keywords["name"])
        and not (node.args and any(isinstance(arg, ast.Starred) for arg in node.args))
    )
    if not editable:
        values = [value for attribute in attrs.values() for value in attribute.values]
        evaluation.budget.spend(len(values) // 2 + sum(map(len, values)) // 128)
        attrs = _fixed(attrs)
        if unpacked:
            attrs = _attributes_of(evaluation, unpacked, node.lineno) | attrs
    return Rule(_take_name(attrs), call.kind, *symbol, node.lineno, attrs, editable, keep, compiled)


def take_declared(evaluation: Evaluation) -> list[Rule]:
    """The rules that functions have declared since this was last called."""
    declared, evaluation.declared = evaluation.declared, []
    return [hidden_rule(evaluation, one) for one in declared]


def hidden_rule(evaluation: Evaluation, declared: Declared) -> Rule:
    symbol, kwargs, line = declared
    attrs = _attributes_of(evaluation, {k: v for k, v in kwargs.items() if v is not None}, line)
    name, compiled = _take_name(attrs), _is_compiled(symbol.name, attrs)
    return Rule(name, symbol.name, *symbol, line, attrs, False, "", compiled)


def frozen(rule: Rule) -> Rule:
    return replace(rule, attrs=_fixed(rule.attrs), editable=False)


def _read_attributes(
    reader: AttributeReader, keywords: dict[str, ast.keyword], call: StatementCall, symbol: Symbol
) -> tuple[dict[str, Attribute], bool]:
    read, scope = reader.read, call.scope
    sources = {key: read(keywords[key], scope) for key in _SOURCE_ATTRS if key in keywords}
    if not _is_compiled(symbol.name, sources):
        return {key: sources.get(key) or read(k, scope) for key, k in keywords.items()}, False
    attrs = sources | {
        key: read(keyword, scope)
        for key, keyword in keywords.items()
        if key in _READ_WHEN_COMPILED or _is_constant(keyword)
    }
    for key in ("hdrs", "textual_hdrs"):
        if key in attrs and not any(map(_is_in_subfolder, attrs[key].values)):
            del attrs[key]
    return attrs, True


def _is_constant(keyword: ast.keyword) -> bool:
    if type(keyword) is PlainKeyword:
        return keyword.literal[0] != "["
    return isinstance(keyword.value, ast.Constant)


def _is_in_subfolder(text: str) -> bool:
    return "/" in text and not text.startswith(("//", "@"))


def _is_compiled(kind: str, attrs: dict[str, Attribute]) -> bool:
    compiled = is_compiled_kind(kind)
    for key in _SOURCE_ATTRS:
        if key in attrs:
            for source in attrs[key].values:
                if source.endswith(".py"):
                    return False
                compiled = compiled or source.endswith(_COMPILED_SOURCES)
    return compiled


def _unpacked(evaluation: Evaluation, call: StatementCall) -> Keywords:
    """What `**` gives a call."""
    seen = set()
    for keyword in call.node.keywords:
        if keyword.arg and keyword.arg in seen:
            raise StarlarkError(f"the attribute {keyword.arg} is given twice", keyword.lineno)
        seen.add(keyword.arg)
    stars = ast.Call(call.node.func, [], [k for k in call.node.keywords if not k.arg])
    return evaluation.arguments(stars, call.scope)[1]


def _attributes_of(evaluation: Evaluation, kwargs: Keywords, line: int) -> dict[str, Attribute]:
    if UNKNOWN in kwargs:
        kwargs = dict.fromkeys(("name", "srcs", "deps", "visibility"), UNKNOWN) | kwargs
    evaluation.budget.spend(_STEPS_PER_ATTRIBUTE * len(kwargs))
    return {
        str(key): attribute_of(evaluation.budget, value, line)
        for key, value in kwargs.items()
        if isinstance(key, str)
    }


def _fixed(attrs: dict[str, Attribute]) -> dict[str, Attribute]:
    return {key: fixed(held) if held.extendable else held for key, held in attrs.items()}


def _take_name(attrs: dict[str, Attribute]) -> str:
    """Remove the name from the attributes, unless it is opaque."""
    name = attrs.get("name")
    if name and name.complete and len(name.values) == 1 and not name.conditional:
        return attrs.pop("name").values[0]
    return ""
