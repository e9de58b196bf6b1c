"""Tells whether a macro would bear a `select` in its deps."""

import ast
from typing import NamedTuple

from buildgen._graph.search import by_tail, reachable
from buildgen._starlark.limits import StarlarkError
from buildgen._starlark.parse import as_load, decode, dotted_name, parse


class Definition(NamedTuple):
    """A name at the top of a `.bzl` file."""

    name: str
    mentions: list[str]
    hands_on_deps: bool
    """Whether all that is named like deps is only added to, tested, or given as deps."""


def bears_select(macro: str, definitions: list[Definition]) -> bool:
    """Names are not told apart by their file, so a namesake can only make this more careful."""
    mentions = by_tail((x.name, name) for x in definitions for name in x.mentions)
    reached = set(reachable([macro], lambda name: mentions.get(name, ())))
    return all(x.hands_on_deps for x in definitions if x.name in reached)


def read_definitions(data: bytes) -> list[Definition]:
    try:
        return [x for statement in parse(decode(data)).body for x in _defined_by(statement)]
    except StarlarkError:
        return []  # no macro that needs such a file is expanded


def _defined_by(statement: ast.stmt) -> list[Definition]:
    if load := as_load(statement):
        return [Definition(name, [symbol], True) for name, symbol in load[1].items()]
    match statement:
        case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]):
            nodes = list(ast.walk(statement))
            users = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
            mentions = sorted({node.id for node in nodes if isinstance(node, ast.Name)})
            return [Definition(name, mentions, all(_spares_deps(x, users) for x in nodes))]
    return []


def _spares_deps(node: ast.AST, users: dict[ast.AST, ast.AST]) -> bool:
    """A string that names them must be a key, since it may else pick them from `kwargs` unseen."""
    match node:
        case ast.Name(name, ast.Load()) if _is_about_deps(name):
            return _is_handed_on(node, users)
        case ast.Constant(str(name)) if _is_about_deps(name):
            match user := users[node]:
                case ast.Subscript(ctx=ast.Load()) | ast.Call(
                    ast.Attribute(_, "get" | "pop" | "setdefault")
                ):
                    return _is_handed_on(user, users)
                case ast.Compare(_, [ast.In() | ast.NotIn()]) | ast.Subscript() | ast.Dict():
                    return True
            return False
    return True


def _is_about_deps(name: str) -> bool:
    return name.endswith("deps") and name.isidentifier()


def _is_handed_on(node: ast.AST, users: dict[ast.AST, ast.AST]) -> bool:
    match user := users.get(node):
        case (
            ast.If() | ast.Expr() | ast.UnaryOp(ast.Not()) | ast.Compare(_, _, [ast.Constant(None)])
        ):
            return True
        case ast.BinOp(_, ast.Add()) | ast.BoolOp() | ast.IfExp():
            return _is_handed_on(user, users)
        case ast.keyword(str(name)) | ast.Assign([ast.Subscript(_, ast.Constant(str(name)))]):
            return _is_about_deps(name)
        case ast.Assign([target]) | ast.AugAssign(target, ast.Add()):
            return _is_about_deps(dotted_name(target))
    return False
