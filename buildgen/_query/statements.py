"""The strings and names in each top-level statement of a BUILD or .bzl file.

They show more than evaluation does: the deps of C++ rules, and the labels inside macros.
"""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from buildgen._facts.facts import Facts
from buildgen._guess.rules import names_outputs
from buildgen._starlark.limits import StarlarkError
from buildgen._starlark.parse import as_load, decode, dotted_name, parse

NEVER_DEPS = frozenset(
    {"name", "tags", "imports", "visibility", "default_visibility", "packages", "out", "outs"}
)


class Statement(NamedTuple):
    line: int
    defines: list[str]
    names: list[str]
    strings: list[str]
    own_labels: list[str]
    """Those of the strings that are labels of this file's package, wherever they are used."""
    outputs: list[str]
    """Those in an argument that is named as if for outputs."""


class Outline(NamedTuple):
    loads: list[tuple[str, str, str]]
    """The name in this file, the file that it is loaded from, and its name there."""
    statements: list[Statement]


def outline(facts: Facts, path: str) -> Outline:
    """Empty for a file that cannot be read."""
    try:
        loads, statements = facts.parsed(path, "outline", _outline)
    except OSError:
        return Outline([], [])
    return Outline(loads, [Statement(*statement) for statement in statements])


def _outline(data: bytes) -> Outline:
    found = Outline([], [])
    try:
        body = parse(decode(data)).body
    except (StarlarkError, RecursionError, MemoryError):
        return found
    for node in body:
        if load := as_load(node):
            found.loads.extend((name, load[0], symbol) for name, symbol in load[1].items())
        else:
            found.statements.append(_statement(node))
    return found


def _statement(statement: ast.stmt) -> Statement:
    nodes = list(_walk(statement))
    names = sorted({node.id for node in nodes if isinstance(node, ast.Name)})
    labels = (x for node in nodes if isinstance(node, ast.Call) for x in _label_arguments(node))
    outputs = (x for x in nodes if isinstance(x, ast.keyword) and names_outputs(x.arg or ""))
    return Statement(
        statement.lineno,
        _defined(statement),
        names,
        _strings(nodes),
        _strings(node for argument in labels for node in ast.walk(argument)),
        _strings(node for argument in outputs for node in ast.walk(argument)),
    )


def _strings(nodes: Iterable[ast.AST]) -> list[str]:
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    return sorted({x for x in values if isinstance(x, str) and x and "\n" not in x})


def _label_arguments(call: ast.Call) -> list[ast.expr]:
    function = dotted_name(call.func)
    if function.startswith("attr.") and "label" in function:
        return [keyword.value for keyword in call.keywords if keyword.arg == "default"]
    return call.args if function == "Label" else []


def _defined(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.AugAssign(target=ast.Name(id=name)):
            return [name]
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(id=name), "append" | "extend" | "update"))):
            return [name]
        case ast.Assign(targets=targets):
            nodes = (node for target in targets for node in ast.walk(target))
            return [node.id for node in nodes if isinstance(node, ast.Name)]
    return []


def _walk(statement: ast.stmt) -> Iterator[ast.AST]:
    pending: list[ast.AST] = [statement]
    while pending:
        node = pending.pop()
        if not (isinstance(node, ast.keyword) and node.arg in NEVER_DEPS):
            yield node
            pending += ast.iter_child_nodes(node)
