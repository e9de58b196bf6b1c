"""Tells whether the macros of a `.bzl` file would bear a `select` in their deps."""

import ast

from buildgen._starlark.limits import StarlarkError
from buildgen._starlark.parse import decode, dotted_name, parse


def only_hands_on_deps(data: bytes) -> bool:
    """Whether all that is named like deps is only added to, tested, or given as deps."""
    try:
        nodes = list(ast.walk(parse(decode(data))))
    except StarlarkError:
        return False
    users = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
    return all(_is_handed_on(node, users) for node in nodes if _reads_deps(node))


def _reads_deps(node: ast.AST) -> bool:
    match node:
        case ast.Name(name, ast.Load()) | ast.Subscript(_, ast.Constant(str(name)), ast.Load()):
            return _is_about_deps(name)
        case ast.Call(ast.Attribute(_, "get" | "pop"), [ast.Constant(str(name)), *_]):
            return _is_about_deps(name)
    return False


def _is_about_deps(name: str) -> bool:
    return name.endswith("deps")


def _is_handed_on(node: ast.AST, users: dict[ast.AST, ast.AST]) -> bool:
    match user := users.get(node):
        case ast.If() | ast.UnaryOp(ast.Not()) | ast.Compare(_, _, [ast.Constant(None)]):
            return True
        case ast.BinOp(_, ast.Add()) | ast.BoolOp() | ast.IfExp():
            return _is_handed_on(user, users)
        case ast.keyword(str(name)) | ast.Assign([ast.Subscript(_, ast.Constant(str(name)))]):
            return _is_about_deps(name)
        case ast.Assign([target]) | ast.AugAssign(target, ast.Add()):
            return _is_about_deps(dotted_name(target))
    return False
