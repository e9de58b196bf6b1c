"""What the names of a parsed file stand for, by its imports."""

import ast
from collections.abc import Iterator

from buildgen._python.statements import bindings, dotted


def all_statements(top: ast.AST) -> Iterator[ast.AST]:
    """At any depth. Leaving out the expressions spares most of a walk."""
    pending = [top]
    for node in pending:
        yield node
        for field in ("body", "orelse", "handlers", "finalbody", "cases"):
            pending += getattr(node, field, ())


class Names:
    """Scopes are not told apart."""

    def __init__(self, tree: ast.Module) -> None:
        statements = (x for x in all_statements(tree) if isinstance(x, ast.Import | ast.ImportFrom))
        self.imported = {x.name: x.value for node in statements for x in bindings(node, 0, True)}

    def full_name(self, node: ast.expr) -> str:
        """`os.path.join` for `join` after `from os.path import join`."""
        first, dot, rest = dotted(node).partition(".")
        return self.imported.get(first, first) + dot + rest
