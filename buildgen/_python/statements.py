"""Reads the few statements and headers that the skim picks out, with `ast`."""

import ast
from collections.abc import Iterator, Sequence

from buildgen._python import meaning
from buildgen._python.meaning import Call, Value, Variable
from buildgen._python.source import Import, Problem
from buildgen._python.syntax import parse

Found = tuple[Import, int]
"""An import and the line where it ends."""


def parse_statement(text: str) -> ast.stmt | None:
    tree = parse(text.removeprefix("@").strip(" \t\f\n\\"))
    return None if isinstance(tree, Problem) or not tree.body else tree.body[0]


def parse_header(word: str, text: str) -> ast.AST | None:
    """Parses the header of a clause, given without its colon, as a clause with an empty body."""
    if word == "except":
        tree = parse_statement(f"try: pass\n{text}: pass")
        if not isinstance(tree, ast.Try | ast.TryStar):
            return None
        return ast.increment_lineno(tree.handlers[0], -1)
    return parse_statement(text.removeprefix("el") + ": pass")


def static_imports(node: ast.AST, above: int, kind: int) -> list[Found]:
    """The imports of an import statement that has `above` lines above it."""
    if isinstance(node, ast.Import):
        found = [Import(alias.name, "", 0, above + 1, kind) for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        module = node.module or ""
        found = [Import(module, alias.name, node.level, above + 1, kind) for alias in node.names]
    else:
        return []
    return [(item, above + (node.end_lineno or 1)) for item in found]


def plugin_imports(node: ast.AST, above: int, kind: int) -> list[Found]:
    if not isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
        return []
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    if Variable(meaning.PLUGINS) not in map(_value, targets):
        return []
    values = node.value.elts if isinstance(node.value, ast.List | ast.Tuple) else [node.value]
    found = meaning.plugin_imports(map(_value, values), above + 1, kind)
    return [(item, above + (node.end_lineno or 1)) for item in found]


def called_imports(
    tree: ast.AST, above: int, kind: int, loaders: Sequence[str], is_package: bool
) -> Iterator[Found]:
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for node in sorted(calls, key=lambda node: (node.lineno, node.col_offset)):
        args = [_value(arg) for arg in node.args]
        keywords = {item.arg: _value(item.value) for item in node.keywords if item.arg}
        call = Call(_dotted(node.func), args, keywords, above + node.lineno)
        if item := meaning.called_import(call, kind, loaders, is_package):
            yield item, above + (node.end_lineno or 1)


def type_checking_branch(header: ast.AST | None) -> bool | None:
    """True for `if TYPE_CHECKING`, False for `if not TYPE_CHECKING`, else None."""
    match header:
        case ast.If(test=ast.UnaryOp(op=ast.Not(), operand=operand)):
            return False if _last_name(operand) == "TYPE_CHECKING" else None
        case ast.If(test=test) if _last_name(test) == "TYPE_CHECKING":
            return True
    return None


def is_main_guard(header: ast.AST | None) -> bool:
    match header:
        case ast.If(test=ast.Compare(left=left, ops=[ast.Eq()], comparators=[right])):
            return {_value(left), _value(right)} == {Variable("__name__"), "__main__"}
    return False


def catches_import_error(header: ast.AST | None) -> bool:
    """Whether an `except` or a `with suppress(...)` header does."""
    if isinstance(header, ast.ExceptHandler):
        return header.type is None or _names_import_error(header.type)
    return isinstance(header, ast.With) and any(
        isinstance(call := item.context_expr, ast.Call)
        and _last_name(call.func) == "suppress"
        and any(map(_names_import_error, call.args))
        for item in header.items
    )


def _names_import_error(node: ast.expr) -> bool:
    if isinstance(node, ast.Tuple):
        return any(map(_names_import_error, node.elts))
    return _last_name(node) in meaning.IMPORT_ERRORS


def _last_name(node: ast.expr) -> str:
    return _dotted(node).rpartition(".")[2]


def _dotted(node: ast.expr) -> str:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id if isinstance(node, ast.Name) else "", *reversed(parts)])


def _value(node: ast.expr | None) -> Value:
    if isinstance(node, ast.Constant) and isinstance(node.value, str | int):
        return None if isinstance(node.value, bool) else node.value
    return Variable(node.id) if isinstance(node, ast.Name) else None
