"""Copies statements from other BUILD files."""

import ast
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence

from buildgen._bazel.edits import CopyStatements
from buildgen._edit.document import Block, Document, lasting_comments
from buildgen._edit.error import EditError
from buildgen._edit.respell import respelled
from buildgen._edit.style import Style
from buildgen._edit.text import from_bytes, statements


def with_copies(text: str, style: Style, copies: Sequence[CopyStatements]) -> str:
    nodes = statements(text)
    document, expected = Document(text, nodes, style), list(nodes)
    for copy in copies:
        for block in _blocks(copy):
            above = block.above.removeprefix(lasting_comments(block))
            code = (above + block.code).replace("\r\n", "\n")
            code = code.replace("\n", style.newline)
            document.insert(Block(code=code, is_changed=True, is_loose=True), copy.before_line)
            expected += block.nodes
    lines = list(document.lines)
    for start, stop, new in reversed(document.splices()):
        lines[start:stop] = [new]
    text = "".join(lines)
    if sorted(map(ast.dump, statements(text))) != sorted(map(ast.dump, expected)):
        raise EditError("the edited text failed its check: other statements than planned")
    return text


def _blocks(copy: CopyStatements) -> Iterator[Block]:
    data = respelled(copy.source, copy.replacements).removeprefix(BOM_UTF8)
    text = from_bytes(data if data.endswith(b"\n") else data + b"\n")
    blocks = [block for block in Document(text, statements(text), Style()).blocks if block.nodes]
    return map(blocks.__getitem__, copy.numbers)
