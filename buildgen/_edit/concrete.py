"""Takes one call apart with libcst. Importing this module is slow, so it is imported late."""

from collections.abc import Sequence

import libcst as cst

from buildgen._edit.error import EditError
from buildgen._edit.text import string_value
from buildgen._edit.tree import Atom, Brackets, Expression, Item, Sum, code_of

_LOOSE = (cst.BinaryOperation, cst.BooleanOperation, cst.Comparison, cst.IfExp, cst.UnaryOperation)


def read_call(code: str) -> Brackets:
    """The call that a statement consists of."""
    try:
        module = cst.parse_module(code)
    except (cst.ParserSyntaxError, cst.CSTValidationError) as error:
        raise EditError("libcst cannot parse it") from error
    match module.body:
        case [cst.SimpleStatementLine(body=[cst.Expr(value=cst.Call(lpar=()) as node)])]:
            call = _Reader(module).call(node)
            if code.startswith(code_of(call)):
                return call
    raise EditError("it is written in a way that cannot be preserved")


class _Reader:
    def __init__(self, module: cst.Module) -> None:
        self.code = module.code_for_node

    def expression(self, node: cst.BaseExpression) -> Expression:
        if isinstance(node, cst.Tuple) and not node.elements:  # it is nothing without its brackets
            return Atom(self.code(node))
        if node.lpar:
            inner = self.expression(node.with_changes(lpar=(), rpar=()))
            whole = inner if isinstance(inner, Sum) else Sum([inner])
            whole.start, whole.end = self.joined(node.lpar), self.joined(node.rpar)
            return whole
        if isinstance(node, cst.SimpleString):
            return Atom(node.value, string_value(node.value))
        if isinstance(node, cst.List):
            return self.list(node)
        if isinstance(node, cst.Call):
            return self.call(node)
        if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Add):
            return self.sum(node)
        return Atom(self.code(node), binds_loosely=isinstance(node, _LOOSE))

    def sum(self, node: cst.BaseExpression) -> Sum:
        operands, pluses = [], []
        while (
            isinstance(node, cst.BinaryOperation)
            and isinstance(node.operator, cst.Add)
            and not node.lpar
        ):
            operands.append(self.expression(node.right))
            pluses.append(self.code(node.operator))
            node = node.left
        return Sum([self.expression(node), *reversed(operands)], pluses[::-1])

    def list(self, node: cst.List) -> Brackets:
        found = Brackets()
        self.fill_gap(found, [node.lbracket.whitespace_after])
        for element in node.elements:
            after = [node.rbracket.whitespace_before] if element is node.elements[-1] else []
            self.add_item(found, self.expression(element.value), element.comma, after)
        if not node.elements:
            self.fill_gap(found, [node.rbracket.whitespace_before])
        return found

    def call(self, node: cst.Call) -> Brackets:
        found = Brackets(self.code(node.func), space=self.code(node.whitespace_after_func))
        self.fill_gap(found, [node.whitespace_before_args])
        for arg in node.args:
            value = self.expression(arg.value)
            item = self.add_item(found, value, arg.comma, [arg.whitespace_after_arg])
            if arg.keyword and isinstance(arg.equal, cst.AssignEqual):
                item.keyword, item.equals = arg.keyword.value, self.code(arg.equal)
            elif arg.star:
                item.keyword, item.equals = arg.star, self.code(arg.whitespace_after_star)
        return found

    def add_item(
        self,
        brackets: Brackets,
        value: Expression,
        comma: cst.Comma | cst.MaybeSentinel,
        after: Sequence[cst.CSTNode],
    ) -> Item:
        item = brackets.add_item(value)
        if isinstance(comma, cst.Comma):
            item.comma = self.joined([comma.whitespace_before]) + ","
            after = [comma.whitespace_after, *after]
        self.fill_gap(brackets, after)
        return item

    def fill_gap(self, brackets: Brackets, spaces: Sequence[cst.CSTNode]) -> None:
        if gap := self.joined(spaces):
            brackets.add_gap(gap)

    def joined(self, nodes: Sequence[cst.CSTNode]) -> str:
        text = ""
        for node in nodes:
            text += node.value if isinstance(node, cst.SimpleWhitespace) else self.code(node)
        return text
