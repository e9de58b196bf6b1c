"""Finds the names that edits have left unused, and drops the variables among them."""

from collections import Counter
from collections.abc import Set

from buildgen._edit.document import Document
from buildgen._edit.meaning import names_read, plain_variable
from buildgen._edit.text import statements, words_of


def left_unused(document: Document, names: Set[str]) -> set[str]:
    """Those that edited statements used, and that nothing uses now."""
    unused: set[str] = set()
    for block in document.blocks:
        if block.is_changed and block.lines:
            before = "".join(document.lines[block.lines.start : block.lines.stop])
            if mentioned := set(words_of(before)).intersection(names) - {block.function}:
                unused |= mentioned & names_read(block.nodes)
    for block in document.blocks:
        unused.discard(block.function)
    for block in document.blocks:
        if unused and not unused.isdisjoint(words_of(block.code)):
            unused -= names_read(statements(block.code) if block.is_changed else block.nodes)
    return unused


def drop_unused_variables(document: Document) -> None:
    """To be called after the rules are edited, and before the loads are."""
    named = [(plain_variable(x.nodes[0]), x) for x in document.blocks if len(x.nodes) == 1]
    counts = Counter(name for name, _ in named)
    blocks = {
        name: block
        for name, block in named
        if name and counts[name] == 1 and "#" not in block.above + block.code
    }
    while blocks and (unused := left_unused(document, blocks.keys())):
        for block in map(blocks.pop, unused):
            block.remove("")
