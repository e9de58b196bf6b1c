"""Parses a huge text in pieces, as Python's parser takes a kilobyte for each element at once."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

from buildgen._starlark import tokens
from buildgen._starlark.tokens import Run, placeholder, take_runs

_PART_LENGTH = 500_000


class Constant(ast.Constant):
    """Without columns, in a third of the memory. `ast.dump` and `ast.unparse` go by this name."""

    __slots__ = ("end_lineno", "lineno", "value")

    def __init__(self, node: ast.Constant, lines_above: int) -> None:
        self.value = node.value
        self.lineno = node.lineno + lines_above
        self.end_lineno = (node.end_lineno or 0) + lines_above


def parse_in_pieces(text: str) -> ast.Module:
    """As `ast.parse`, but for the columns."""
    if len(text) > _PART_LENGTH:
        with suppress(SyntaxError):  # a cut in the wrong place gives one too
            return ast.Module([node for part in _parts(text) for node in _statements(part)], [])
    return ast.parse(text)


def _parts(text: str) -> Iterator[str]:
    """Whole statements, at their own lines."""
    start = lines = 0
    while (end := text.find("\n)\n", start + _PART_LENGTH)) >= 0:
        yield "\n" * lines + text[start : end + 3]
        lines += text.count("\n", start, end + 3)
        start = end + 3
    yield "\n" * lines + text[start:]


def _statements(part: str) -> list[ast.stmt]:
    if len(part.lstrip("\n")) < _PART_LENGTH + tokens.RUN_LENGTH:
        return ast.parse(part).body
    around, runs = take_runs(part)
    fillers = (placeholder(name, run) + "\n" * run.text.count("\n") for name, run in runs.items())
    tree = ast.parse("".join(map(str.__add__, around, [*fillers, ""])))
    for node in [x for x in ast.walk(tree) if isinstance(x, ast.List | ast.Dict)] if runs else ():
        _put_back(node, runs)
    if runs:
        raise SyntaxError("those commas were not between elements")
    return tree.body


def _put_back(node: ast.List | ast.Dict, runs: dict[str, Run]) -> None:
    values = node.elts if isinstance(node, ast.List) else node.values
    for index, value in reversed([*enumerate(values)]):
        if isinstance(value, ast.Name) and value.id in runs:
            match node, _parsed(runs.pop(value.id)):
                case ast.List(), ast.List(elements):
                    values[index : index + 1] = elements
                case ast.Dict(), ast.Dict(keys, entries):
                    node.keys[index : index + 1], values[index : index + 1] = keys, entries
                case _:
                    raise SyntaxError("that was no list or dict")


def _parsed(run: Run) -> ast.expr:
    closer = "]" if run.opener == "[" else "}"
    tree = ast.parse(run.opener + run.text + closer, mode="eval").body
    return cast(ast.expr, _shrunk(tree, run.lines_above))


def _shrunk(node: Any, lines_above: int) -> Any:
    """The same tree further down in the file, with small constants."""
    if type(node) is ast.Constant:
        return Constant(node, lines_above)
    if type(node) is list:
        return [_shrunk(item, lines_above) for item in node]
    if hasattr(node, "lineno"):
        node.lineno += lines_above
        node.end_lineno += lines_above
    for name in getattr(node, "_fields", ()):
        setattr(node, name, _shrunk(getattr(node, name), lines_above))
    return node
