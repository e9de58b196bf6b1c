"""The nodes of a parsed file, with where each one stands."""

import ast
from functools import cache

_FUNCTIONS = frozenset([ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda])
# These hold plain values, operators or contexts.
_LEAF_FIELDS = frozenset(["attr", "ctx", "id", "kind", "op", "ops", "type_comment"])


class Nodes:
    """Found in one pass, in the order of `ast.walk`, which takes several times as long."""

    def __init__(self, tree: ast.Module) -> None:
        self.parents: dict[ast.AST, ast.AST] = {}
        """Has every node but the module, operators and contexts."""
        self._functions: dict[ast.AST, ast.AST | None] = {tree: None}
        parents = self.parents
        pending: list[ast.AST] = [tree]
        for node in pending:
            for field in _branches(node._fields):
                held = getattr(node, field)
                for child in held if type(held) is list else (held,):
                    if isinstance(child, ast.AST):
                        parents[child] = node
                        pending.append(child)

    def function_around(self, node: ast.AST) -> ast.AST | None:
        """The innermost one. Its decorators and defaults count as inside it."""
        passed = []
        while node not in self._functions:
            passed.append(node)
            node = self.parents[node]
            if type(node) in _FUNCTIONS:
                found: ast.AST | None = node
                break
        else:
            found = self._functions[node]
        self._functions.update(dict.fromkeys(passed, found))
        return found


@cache
def _branches(fields: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(field for field in fields if field not in _LEAF_FIELDS)
