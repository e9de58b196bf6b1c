"""A plain `select`: one whose keys are strings, and whose branches are lists of labels."""

import ast

from buildgen._bazel.edits import Call, Element

DEFAULT_CONDITION = "//conditions:default"

Branches = dict[str, list[tuple[Element, int]]]
"""The elements under each key, with their lines."""


def plain_branches(node: ast.expr) -> Branches | None:
    match node:
        case ast.Call(ast.Name("select"), [ast.Dict(keys, values)], []):
            found = {}
            for key, value in zip(keys, values, strict=True):
                match key, value:
                    case ast.Constant(str(text)), ast.List(items):
                        found[text] = [(y, x.lineno) for x in items if (y := _element(x))]
                        if len(found[text]) == len(items):
                            continue
                return None
            return found
    return None


def _element(node: ast.expr) -> Element:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Call(ast.Name(function), [ast.Constant(str(argument))], []):
            return Call(function, argument)
    return ""
