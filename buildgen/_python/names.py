"""What the names of a parsed file stand for, by its imports."""

import ast

from buildgen._python.statements import bindings, dotted


class Names:
    """Scopes are not told apart."""

    def __init__(self, tree: ast.Module) -> None:
        statements = (x for x in ast.walk(tree) if isinstance(x, ast.Import | ast.ImportFrom))
        self.imported = {x.name: x.value for node in statements for x in bindings(node, 0, True)}

    def full_name(self, node: ast.expr) -> str:
        """`os.path.join` for `join` after `from os.path import join`."""
        first, dot, rest = dotted(node).partition(".")
        return self.imported.get(first, first) + dot + rest
