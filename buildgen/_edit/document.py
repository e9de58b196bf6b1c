"""A BUILD file as a row of top-level blocks, and the blank lines between them."""

import ast
import re
from itertools import takewhile
from typing import NamedTuple

from msgspec import Struct

from buildgen._edit.error import EditError
from buildgen._edit.plain import read_plain_call
from buildgen._edit.style import Style
from buildgen._edit.text import comments_in, is_blank, lines_of
from buildgen._edit.tree import Brackets, code_of
from buildgen._regex import regex

_DIRECTIVE = regex(r"\s*#\s*(gazelle:|buildgen:|[a-z]+:[a-z]|LINT\.)")
_HEADER = regex(r"copyright|licensed\b|spdx-|all rights reserved|# description:", re.I)
_ABOUT_STATEMENT = regex(r"\bkeep\b|buildifier:", re.I)


class Splice(NamedTuple):
    """Whole lines that take the place of `lines[start:stop]`."""

    start: int
    stop: int
    text: str


class Block(Struct, eq=False):
    """A statement with the comments attached to it, or comments that stand alone."""

    gap: str = ""
    """The blank lines before it."""
    above: str = ""
    code: str = ""
    below: str = ""
    nodes: list[ast.stmt] = []
    """As they were read. There are several only where `;` joins them."""
    calls: list[ast.Call] = []
    """Those of the nodes that are calls."""
    function: str = ""
    """What the statement calls, if it is a call."""
    lines: range = range(0)
    """Where it was read from, with its gap. Empty for a new block."""
    is_changed: bool = False
    is_loose: bool = False
    """True once the blank lines around it have to be chosen anew."""

    def text(self) -> str:
        return self.above + self.code + self.below

    def add_node(self, node: ast.stmt) -> None:
        self.nodes.append(node)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            self.calls.append(node.value)
            if isinstance(node.value.func, ast.Name):
                self.function = self.function or node.value.func.id

    def remove(self, kept_comments: str) -> None:
        self.above, self.code = kept_comments, ""
        self.function = ""
        self.is_changed = self.is_loose = True


class OpenCall:
    """The call of one block, taken apart for editing."""

    def __init__(self, block: Block, style: Style) -> None:
        if len(block.nodes) > 1:
            raise EditError("it shares a line with another statement")
        code = block.code.lstrip(" \t\f")
        self.block, self.style = block, style.as_in(code)
        self._before = block.code.removesuffix(code)
        self.call = _read_call(code)
        self._after = code[len(code_of(self.call)) :]

    def save(self) -> None:
        self.block.code = self._before + code_of(self.call) + self._after
        self.block.function, self.block.is_changed = self.call.function, True

    def remove_but_for_comments(self) -> None:
        comments = comments_in(code_of(self.call) + self._after)
        inside = "".join(comment + self.style.newline for comment, _ in comments)
        self.block.remove(self.block.above + inside)


def _read_call(code: str) -> Brackets:
    if code.count("\r") != code.count("\r\n"):
        # Python would end a comment there, and Bazel would not.
        raise EditError("it holds a carriage return that is not part of a line end")
    if call := read_plain_call(code):
        return call
    from buildgen._edit.pieces import read_call_in_pieces

    return read_call_in_pieces(code)


def new_block(call: Brackets, style: Style) -> Block:
    return written_block(call.function, code_of(call), style)


def written_block(function: str, code: str, style: Style) -> Block:
    return Block(code=code + style.newline, function=function, is_changed=True, is_loose=True)


def lasting_comments(block: Block) -> str:
    """The comments above a statement that may not be about it: a header, or tools' directives."""
    if _HEADER.search(block.above) or block.lines.start == 0:
        return block.above
    lines = lines_of(block.above)
    count = max((n for n, line in enumerate(lines, 1) if _DIRECTIVE.match(line)), default=0)
    return "".join(lines[:count])


class Document:
    def __init__(self, text: str, nodes: list[ast.stmt], style: Style) -> None:
        self.style = style
        self.lines = lines_of(text)
        self.blocks: list[Block] = []
        self._read(nodes)
        self._set_header_apart()

    def _read(self, nodes: list[ast.stmt]) -> None:
        position = 0
        for node in nodes:
            stop = node.end_lineno or node.lineno
            if node.lineno <= position:
                block = self.blocks[-1]
            else:
                block = self._read_comments(position, node.lineno - 1)
                self.blocks.append(block)
                position = node.lineno - 1
            block.code += "".join(self.lines[position:stop])
            block.add_node(node)
            block.lines, position = range(block.lines.start, stop), stop
        last = self._read_comments(position, len(self.lines))
        self._finish(last, len(self.lines))

    def _read_comments(self, start: int, stop: int) -> Block:
        """Read the lines between two statements, and return the block that is left open."""
        block = Block(lines=range(start, start))
        for index in range(start, stop):
            line = self.lines[index]
            if not is_blank(line):
                if not line.lstrip(" \t\f").startswith("#"):
                    raise EditError(f"line {index + 1} continues a statement in an unusual way")
                block.above += line
                continue
            if block.above:
                self._finish(block, index)
                block = Block(lines=range(index, index))
            block.gap += line
        return block

    def _finish(self, comments: Block, stop: int) -> None:
        if self.blocks and not comments.gap:
            last = self.blocks[-1]
            last.below, last.lines = comments.above, range(last.lines.start, stop)
        elif comments.above:
            comments.lines = range(comments.lines.start, stop)
            self.blocks.append(comments)

    def _set_header_apart(self) -> None:
        """Split off a header that touches the first statement, so that loads can go after it."""
        index = self.first_statement()
        if index == len(self.blocks):
            return
        block = self.blocks[index]
        tells = _HEADER.search(block.above) or _DIRECTIVE.search(block.above)
        comments = lines_of(lasting_comments(block)) if tells or block.function == "load" else []
        if header := "".join(takewhile(lambda line: not _ABOUT_STATEMENT.search(line), comments)):
            start, stop = block.lines.start, block.lines.stop
            middle = start + (block.gap + header).count("\n")
            self.blocks.insert(index, Block(block.gap, header, lines=range(start, middle)))
            block.gap, block.above = "", block.above.removeprefix(header)
            block.lines = range(middle, stop)

    def first_statement(self) -> int:
        """The index of the first block that is neither comments nor a docstring."""
        for index, block in enumerate(self.blocks):
            match block.nodes:
                case [ast.Expr(ast.Constant(str()))]:
                    continue
            if block.code:
                return index
        return len(self.blocks)

    def insert(self, block: Block, before_line: int) -> None:
        """At the end, if that line is 0."""
        position = len(self.blocks)
        while before_line and position and self.blocks[position - 1].lines.stop >= before_line:
            position -= 1
        self.blocks.insert(position, block)

    def splices(self) -> list[Splice]:
        """What turns the text that was read into the blocks as they are now."""
        found = []
        position = 0
        previous, removed = None, None
        for block in self.blocks:
            lines = block.lines or range(position, position)
            position = lines.stop
            if not block.text():
                found.append(Splice(lines.start, lines.stop, ""))
                removed = removed or block
                continue
            gap = self._gap(previous, removed, block)
            if block.is_changed:
                found.append(Splice(lines.start, lines.stop, gap + block.text()))
            elif gap != block.gap:
                found.append(Splice(lines.start, lines.start + block.gap.count("\n"), gap))
            previous, removed = block, None
        return found

    def _gap(self, previous: Block | None, removed: Block | None, block: Block) -> str:
        if not (removed or block.is_loose or (previous and previous.is_loose)):
            return block.gap
        if previous is None:
            return "" if removed or not block.lines else block.gap
        are_loads = previous.function == block.function == "load"
        if are_loads and not previous.below and not block.above:
            return ""
        is_packed = removed and not removed.gap and previous.code and previous.function != "load"
        if is_packed and not (block.is_loose or previous.is_loose):
            return block.gap
        return block.gap or self.style.newline
