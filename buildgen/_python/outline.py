"""Finds logical lines, statements and blocks in masked code, without parsing it."""

from collections.abc import Iterator

from msgspec import Struct

from buildgen._regex import regex

MAX_INDENTS = 100  # Python's own limit

_PHYSICAL_LINE = regex(r"[\s#]*\n|(?:[ \t]*\f)*+([ \t]*)(?:\\\n[ \t\f]*)*+(\w*)[^\n]*\n?")
_BRACKET = regex(r"[()\[\]{}]")
# No bracket can hold these, so one that is left open hides no more than its own statement.
_NEW_STATEMENT = regex(r"[ \t]*(?:(?:import|def|class)\b|from [\w. ]* import\b)")
_COLON_OR_LAMBDA = regex(r":(?!=)|\blambda\b")
_STATEMENT = regex(r"[^\s;#\\][^;#]*")
_LATER_CLAUSES = frozenset({"elif", "else", "except", "finally"})
_HEADERS = _LATER_CLAUSES | {"if", "try", "with", "for", "while", "def", "class", "async"}

Span = tuple[int, int]


class Line(Struct):
    """A logical line, with the lines that are indented under it."""

    start: int
    end: int
    indent: int
    word: str
    block_end: int = 0
    children: list["Line"] = []

    @property
    def continues(self) -> bool:
        """Whether this is a later clause of a compound statement."""
        return self.word in _LATER_CLAUSES


def logical_lines(code: str, position: int = 0) -> Iterator[Line]:
    while position < len(code) and (first := _PHYSICAL_LINE.match(code, position)):
        position = first.end()
        indent, word = first.groups()
        if indent is not None:
            position = _line_end(code, first.start(), position)
            yield Line(first.start(2), position, len(indent.expandtabs()), word)


def _line_end(code: str, start: int, end: int) -> int:
    depth = 0
    while end < len(code):
        for bracket in _BRACKET.findall(code, start, end):
            depth += 1 if bracket in "([{" else -1
        if code[end - 2] != "\\" and (depth <= 0 or _NEW_STATEMENT.match(code, end)):
            break
        start, end = end, code.find("\n", end) + 1 or len(code)
    return end


def blocks(code: str, start: int, offset: int) -> list[Line]:
    """The clauses of the top-level statement that holds `offset`, looked for from `start`."""
    root = Line(start, start, -1, "")
    stack = [root]
    end = start
    for line in logical_lines(code, start):
        if not line.indent and not line.continues and root.children:
            if line.start > offset:
                break
            root.children.clear()
        while stack[-1].indent >= line.indent or len(stack) > MAX_INDENTS:
            stack.pop().block_end = end
        stack[-1].children.append(line)
        stack.append(line)
        end = line.end
    for line in stack:
        line.block_end = end
    return root.children


def split(code: str, line: Line) -> tuple[Span | None, list[Span]]:
    """The header of a line without its colon, if it has one, and its simple statements."""
    flat = without_brackets(code[line.start : line.end])
    colon = _header_colon(flat) if line.word in _HEADERS or line.word in ("match", "case") else -1
    # `match` and `case` are ordinary names too, and a colon may then start an annotation.
    if line.word == "match" and not line.children:
        colon = -1
    if line.word == "case" and colon >= 0 and flat[4:colon].strip()[:1] in ("", ".", "="):
        colon = -1
    statements = [
        (line.start + found.start(), line.start + found.end())
        for found in _STATEMENT.finditer(flat, colon + 1)
    ]
    return ((line.start, line.start + colon) if colon >= 0 else None), statements


def _header_colon(flat: str) -> int:
    lambdas = 0
    for found in _COLON_OR_LAMBDA.finditer(flat):
        lambdas += 1 if found[0] == "lambda" else -1
        if lambdas < 0:
            return found.start()
    return -1


def without_brackets(code: str) -> str:
    """`code` with spaces for everything that is inside brackets."""
    pieces = []
    depth = position = 0
    for found in _BRACKET.finditer(code):
        if found[0] in "([{":
            depth += 1
            if depth == 1:
                pieces.append(code[position : found.end()])
                position = found.end()
        elif depth:
            depth -= 1
            if not depth:
                pieces.append(" " * (found.start() - position))
                position = found.start()
    return "".join(pieces) + (" " * (len(code) - position) if depth else code[position:])
