"""Reads one attribute: its values, and where in the file each can be edited."""

import ast
from bisect import bisect_left
from collections.abc import Iterator

from msgspec.structs import replace

from buildgen._bazel import label
from buildgen._bazel.comments import Comments
from buildgen._bazel.evaluation import Evaluation
from buildgen._bazel.rules import Attribute, HelperCall
from buildgen._starlark.limits import Budget, StarlarkError
from buildgen._starlark.parse import dotted_name, summands
from buildgen._starlark.plain import PlainKeyword
from buildgen._starlark.values import Contents, Opaque, Scope, Use, Value

_Constant, _List = ast.Constant, ast.List
_TRUTHS = {"0": "False", "1": "True"}


def attribute_of(budget: Budget, value: Value, line: int) -> Attribute:
    """The attribute that has this value and cannot be edited."""
    if type(value) is str:
        budget.scan(len(value))
        return Attribute((value,), (0,), line, extendable=False)
    if isinstance(value, int):
        text = str(bool(value) if value in (0, 1) else value)
        return Attribute((text,), (0,), line, extendable=False)
    found = Contents(budget, value)
    calls = tuple(_call_of(use, use.symbol.name, line) for use in dict.fromkeys(found.uses))
    return _combine(found, [0] * len(found.strings), line, extendable=False, calls=calls)


def fixed(attribute: Attribute) -> Attribute:
    """The same attribute, as one that cannot be edited."""
    return replace(attribute, lines=(0,) * len(attribute.values), extendable=False)


def _plain_attribute(keyword: PlainKeyword) -> Attribute:
    literal, line = keyword.literal, keyword.lineno
    if literal[0] == "[":
        return Attribute(*keyword.elements(), line)
    value = literal[1:-1] if literal[0] == '"' else _TRUTHS.get(literal, literal)
    return Attribute((value,), (0,), line, extendable=False)


def _combine(
    found: Contents, lines: list[int], line: int, *, extendable: bool, calls: tuple[HelperCall, ...]
) -> Attribute:
    conditional: tuple[str, ...] = ()
    if found.possible:
        certain = set(found.strings)
        conditional = tuple(text for text in dict.fromkeys(found.possible) if text not in certain)
    values = (*found.strings, *conditional)
    all_lines = (*lines, *[0] * len(conditional))
    return Attribute(
        values, all_lines, line, found.complete, extendable, calls=calls, conditional=conditional
    )


def _call_of(use: Use, function: str, line: int) -> HelperCall:
    return HelperCall(function, use.arguments, line, is_element=False, keep=False)


class AttributeReader:
    def __init__(self, evaluation: Evaluation, text: str) -> None:
        self.comments = Comments(text)
        self._evaluation = evaluation
        self._budget = evaluation.budget
        self._text = text
        self._lines: list[str] = []
        self._calls: dict[ast.expr, list[HelperCall]] = {}
        self._invariant: dict[ast.keyword, Attribute | None] = {}

    def read(self, keyword: ast.keyword, scope: Scope) -> Attribute:
        """The attribute as it is in a rule that can be edited, without its keep marks."""
        if type(keyword) is PlainKeyword:
            return _plain_attribute(keyword)
        node, line = keyword.value, keyword.lineno
        if isinstance(node, _Constant):
            return attribute_of(self._budget, self._evaluation.evaluate(node, scope), line)
        if scope.parent is None:
            return self._read_expression(node, line, scope)
        # In a comprehension, an attribute that uses no variable is the same in every round.
        if keyword not in self._invariant:
            names = (part.id for part in ast.walk(node) if isinstance(part, ast.Name))
            varies = any(map(scope.binds, names))
            self._invariant[keyword] = None if varies else self._read_expression(node, line, scope)
        return self._invariant[keyword] or self._read_expression(node, line, scope)

    def _read_expression(self, node: ast.expr, line: int, scope: Scope) -> Attribute:
        operands = summands(node) if type(node) is ast.BinOp else [node]
        if _List in map(type, operands):
            return self._read_lists(operands, line, scope)
        return self._read_computed(node, line, scope)

    def _read_lists(self, operands: list[ast.expr], line: int, scope: Scope) -> Attribute:
        found = Contents(self._budget)
        lines: list[int] = []
        calls: list[HelperCall] = []
        for operand in operands:
            for node in operand.elts if type(operand) is _List else [operand]:
                is_element = node is not operand
                if is_element and isinstance(node, _Constant) and type(node.value) is str:
                    if node.lineno != node.end_lineno:
                        self._check_commas(node)
                    found.strings.append(node.value)
                    lines.append(node.lineno)
                    continue
                value = self._evaluation.evaluate(node, scope)
                found.add([value])
                found.complete &= is_element or isinstance(value, (list, Opaque))
                lines += [0] * (len(found.strings) - len(lines))
                calls += self._written_calls(node, is_element=is_element)
        return _combine(found, lines, line, extendable=True, calls=self._all(calls, found, line))

    def _read_computed(self, node: ast.expr, line: int, scope: Scope) -> Attribute:
        value = self._evaluation.evaluate(node, scope)
        if not isinstance(value, (list, Opaque)):
            return attribute_of(self._budget, value, line)
        found = Contents(self._budget, value)
        calls = self._all(self._written_calls(node, is_element=False), found, line)
        extendable = found.complete and type(value) in (list, Opaque)
        return _combine(found, [0] * len(found.strings), line, extendable=extendable, calls=calls)

    def _check_commas(self, node: ast.Constant) -> None:
        """Python joins strings that stand side by side, which in Starlark is an error."""
        self._lines = self._lines or self._text.split("\n")
        first = self._lines[node.lineno - 1]
        if '"""' not in first and "'''" not in first and not first.endswith("\\"):
            raise StarlarkError("syntax error: a comma is missing after a string", node.lineno)

    def _written_calls(self, node: ast.expr, *, is_element: bool) -> list[HelperCall]:
        if node not in self._calls:
            self._calls[node] = list(self._find_calls(node, is_element))
        self._budget.steps -= len(self._calls[node])
        return self._calls[node]

    def _find_calls(self, root: ast.expr, is_element: bool) -> Iterator[HelperCall]:
        """Calls with literal arguments, and names from other repositories, in an expression."""
        loads = self._evaluation.module.loads
        waiting: list[ast.AST] = [root]
        while waiting:
            node = waiting.pop()
            self._budget.steps -= 1
            if type(node) is _List:
                waiting += [x for x in reversed(node.elts) if not isinstance(x, _Constant)]
            elif type(node) is ast.Dict:
                waiting += reversed(node.values)
            elif isinstance(node, ast.Name):
                if node.id in loads and label.is_external(loads[node.id].file):
                    yield self._helper_call(node, node.id, (), is_element and node is root)
            elif not isinstance(node, ast.Call):
                waiting += reversed([*ast.iter_child_nodes(node)])
            elif (arguments := _literal_arguments(node)) is not None and self._is_helper(node):
                name = dotted_name(node.func)
                yield self._helper_call(node, name, arguments, is_element and node is root)
            else:
                waiting += reversed([*node.args, *node.keywords])

    def _is_helper(self, call: ast.Call) -> bool:
        name = dotted_name(call.func)
        if name.partition(".")[0] in self._evaluation.module.loads:
            return True
        return isinstance(call.func, ast.Name) and name not in ("glob", "select", "package_name")

    def _helper_call(
        self, node: ast.expr, function: str, arguments: tuple[str, ...], is_element: bool
    ) -> HelperCall:
        self._budget.spend(len(arguments))
        keep = bool(self.comments.mark(node.lineno, node.end_lineno or 0))
        return HelperCall(function, arguments, node.lineno, is_element, keep)

    def _all(self, written: list[HelperCall], found: Contents, line: int) -> tuple[HelperCall, ...]:
        """The written calls, and those that reach the attribute through a variable or function."""
        if not found.uses:
            return tuple(written)
        loads = self._evaluation.module.loads
        self._budget.scan(len(loads))
        names = {symbol: name for name, symbol in loads.items()}
        seen = {(loads.get(call.function), call.arguments) for call in written}
        uses = [use for use in dict.fromkeys(found.uses) if use not in seen]
        return (*written, *(_call_of(u, names.get(u.symbol, u.symbol.name), line) for u in uses))

    def has_marks(self, node: ast.keyword | ast.expr) -> bool:
        lines = self.comments.marked_lines
        index = bisect_left(lines, node.lineno)
        return index < len(lines) and lines[index] <= (node.end_lineno or 0)

    def with_marks(self, attribute: Attribute, keyword: ast.keyword) -> Attribute:
        ends = {keyword.end_lineno or 0}
        for operand in summands(keyword.value):
            if isinstance(operand, ast.List):
                ends |= {operand.lineno, operand.end_lineno or 0}
        nodes = list(ast.walk(keyword.value))
        self._budget.spend(len(nodes))
        marked = {
            node.value
            for node in nodes
            if isinstance(node, ast.Constant)
            and node.lineno != keyword.lineno
            and (
                node.lineno in self.comments.above
                or (node.lineno in self.comments.trailing and node.lineno not in ends)
            )
        }
        kept = tuple(value for value in attribute.values if value in marked)
        return replace(attribute, keep=self.comments.mark(keyword.lineno, *sorted(ends)), kept=kept)


def _literal_arguments(call: ast.Call) -> tuple[str, ...] | None:
    nodes = call.args
    if len(nodes) == 1 and isinstance(nodes[0], ast.List):
        nodes = nodes[0].elts
    found = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    return tuple(found) if len(found) == len(nodes) and not call.keywords else None
