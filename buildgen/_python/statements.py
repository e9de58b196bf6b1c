"""Reads the few statements and headers that the skim picks out, with `ast`."""

import ast
from collections.abc import Iterator

from buildgen._python import meaning
from buildgen._python.importers import Binding, import_binding
from buildgen._python.meaning import Call, Value, Variable
from buildgen._python.source import Import, Problem
from buildgen._python.syntax import parse

Found = tuple[Import, int]
"""An import and the line where it ends."""

_PARENT_NAME = ("__name__.rpartition('.')[0]", "__name__.rsplit('.', 1)[0]")
_DEEPEST_VALUE = 20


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


def calls(tree: ast.AST, above: int) -> Iterator[tuple[Call, int]]:
    """Each with the line where it ends."""
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
        args = [argument(arg) for arg in node.args]
        keywords = {item.arg: argument(item.value) for item in node.keywords if item.arg}
        call = Call(dotted(node.func), args, keywords, above + node.lineno)
        yield call, above + (node.end_lineno or 1)


def bindings(node: ast.AST, kind: int, at_module_level: bool) -> list[Binding]:
    match node:
        case ast.Import():
            return [import_binding("", x.name, x.asname, kind) for x in node.names]
        case ast.ImportFrom():
            module = "." * node.level + (node.module or "")
            return [import_binding(module, x.name, x.asname, kind) for x in node.names]
        case (
            ast.Assign(targets=[ast.Name(id=name)], value=value)
            | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
        ):
            return [Binding(name, dotted(value), kind)]
        case ast.FunctionDef(args=args) | ast.AsyncFunctionDef(args=args):
            names = [x.arg for x in (*args.posonlyargs, *args.args, *args.kwonlyargs)]
            return [Binding(name, "", kind) for name in names + [node.name] * at_module_level]
    return []


def argument(node: ast.expr, depth: int = 0) -> Value:
    """Follows the usual ways to build a module's name."""

    def inner(part: ast.expr) -> Value:
        return argument(part, depth + 1) if depth < _DEEPEST_VALUE else None

    match node:
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [text for text in map(_value, items) if isinstance(text, str)]
        case ast.JoinedStr(values=parts):
            return meaning.joined([inner(part) for part in parts])
        case ast.FormattedValue(value=part, conversion=-1, format_spec=None):
            return inner(part)
        case ast.BinOp(left, ast.Add(), right):
            return meaning.joined([inner(left), inner(right)])
        case ast.BinOp(ast.Constant(str(text)), ast.Mod(), part) if text.startswith("%s"):
            return meaning.joined([inner(part), text[2:]])
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format"), [part], []):
            return meaning.joined([inner(part), text[2:]]) if text.startswith("{}") else None
        case ast.Attribute(ast.Name("__spec__"), "parent"):
            return Variable("__package__")
        case ast.Subscript(ast.Call(ast.Attribute(ast.Name("__name__")))) if _is_parent_name(node):
            return Variable(meaning.PARENT_NAME)
    return _value(node)


def _is_parent_name(node: ast.expr) -> bool:
    is_short = len(list(ast.walk(node))) < _DEEPEST_VALUE  # `unparse` recurses
    return is_short and ast.unparse(node) in _PARENT_NAME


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
    return dotted(node).rpartition(".")[2]


def dotted(node: ast.expr) -> str:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id if isinstance(node, ast.Name) else "", *reversed(parts)])


def _value(node: ast.expr | None) -> Value:
    if isinstance(node, ast.Constant) and isinstance(node.value, str | int):
        return None if isinstance(node.value, bool) else node.value
    return Variable(node.id) if isinstance(node, ast.Name) else None
