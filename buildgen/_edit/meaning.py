"""What statements say, as values that compare. The check of an edit stands on this alone."""

import ast
from collections.abc import Iterable

from buildgen._bazel.edits import AddLoad, Call, Code, Element, Value
from buildgen._bazel.selects import plain_branches
from buildgen._edit.error import EditError
from buildgen._edit.text import from_text, statements
from buildgen._record import Record
from buildgen._starlark.parse import summands

_PURE_FUNCTIONS = ("dict", "glob", "requirement", "select")


class Term(Record, frozen=True):
    """One part of an attribute's value, however that value is split into lists."""

    role: str
    """An `element` of a plain list, a `helper` call or its argument, an `operand`, a `constant`."""
    value: Element
    """Opaque code is a Call with no function."""


def call_of(node: ast.stmt) -> ast.Call | None:
    return node.value if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else None


def function_called(node: ast.stmt) -> str:
    call = call_of(node)
    return call.func.id if call and isinstance(call.func, ast.Name) else ""


def rule_name(node: ast.stmt) -> str | None:
    call = call_of(node)
    for keyword in call.keywords if call else ():
        if keyword.arg == "name" and function_called(node) != "load":
            return _string(keyword.value)
    return None


def plain_variable(node: ast.stmt) -> str:
    """The name that a statement assigns, if it does nothing else, such as call a macro."""
    match node:
        case ast.Assign([ast.Name(name)], value) if _declares_nothing(value):
            return name
    return ""


def _declares_nothing(value: ast.expr) -> bool:
    calls = (node for node in ast.walk(value) if isinstance(node, ast.Call))
    return all(ast.unparse(call.func) in _PURE_FUNCTIONS for call in calls)


def names_read(nodes: Iterable[ast.stmt]) -> set[str]:
    """Every name, but for that which a plain variable is given."""
    roots = (x.value if isinstance(x, ast.Assign) and plain_variable(x) else x for x in nodes)
    return {node.id for root in roots for node in ast.walk(root) if isinstance(node, ast.Name)}


def arguments_of(node: ast.stmt) -> dict[str, ast.expr]:
    """Positional arguments are keyed by their number."""
    call = call_of(node)
    if call is None:
        return {}
    named = [(keyword.arg or "**", keyword.value) for keyword in call.keywords]
    found = {str(index): value for index, value in enumerate(call.args)} | dict(named)
    if len(found) != len(call.args) + len(named):
        raise EditError("an argument is repeated")
    return found


def loads_of(node: ast.stmt) -> list[tuple[AddLoad, int]]:
    """Each symbol that a statement loads, with its line."""
    if function_called(node) != "load":
        return []
    arguments = arguments_of(node)
    label = _string(arguments.pop("0")) if arguments.get("0") else None
    found = []
    for name, value in arguments.items():
        symbol = _string(value) or ""
        found.append(
            (AddLoad(label or "", symbol, symbol if name.isdigit() else name), value.lineno)
        )
    return found


def terms_of(value: ast.expr | None, *, opens_selects: bool = False) -> list[tuple[Term, int]]:
    """The terms of a value in order, each with the line that it ends on."""
    found: list[tuple[Term, int]] = []
    for node in summands(value) if value else ():
        match node:
            case ast.List(elements):
                found += [(Term("element", _element(x)), x.end_lineno or 0) for x in elements]
            case ast.Call(ast.Name(function), [ast.List(elements)], []):
                found.append((Term("helper", function), 0))
                found += [(argument_term(function, _element(x)), 0) for x in elements]
            case ast.Call() if opens_selects and (branches := plain_branches(node)):
                found += [(branch_term(key, x), 0) for key in branches for x, _ in branches[key]]
            case ast.Constant(None):
                pass
            case ast.Constant(str(constant) | int(constant)):
                found.append((Term("constant", repr(constant)), 0))
            case ast.UnaryOp(ast.USub(), ast.Constant(int(constant))):
                found.append((Term("constant", repr(-constant)), 0))
            case ast.Constant() | ast.Tuple() | ast.Dict():
                found.append((Term("constant", ast.dump(node)), 0))
            case _:
                found.append((Term("operand", ast.dump(node)), 0))
    return found


def terms_for(value: Value | None) -> list[Term]:
    if isinstance(value, tuple):
        return [Term("element", element) for element in value]
    if isinstance(value, Code):
        return [term for term, _ in terms_of(expression(value.text))]
    return [] if value is None else [Term("constant", repr(value))]


def expression(code: str) -> ast.expr:
    match statements(from_text(f"({code}\n)")):
        case [ast.Expr(value)]:
            return value
    raise EditError(f"{code} is not an expression")


def branch_term(key: str, element: Element) -> Term:
    return Term(f"under {key}", element)


def argument_term(function: str, argument: Element) -> Term:
    return Term(f"argument of {function}", argument)


def _element(node: ast.expr) -> Element:
    if (string := _string(node)) is not None:
        return string
    match node:
        case ast.Call(ast.Name(function), [ast.Constant(str(argument))], []):
            return Call(function, argument)
    return Call("", ast.dump(node))


def _string(node: ast.expr) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None
