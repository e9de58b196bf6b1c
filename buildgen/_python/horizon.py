"""Finds how much of a file needs lexing, from plain searches of its text with any line ends."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from buildgen._python.comments import MARKER
from buildgen._python.text import unix_lines
from buildgen._regex import regex

_DEFINITION = regex(r"\n(?:def|class) ")
_IMPORT_WORD = regex(r"(?<!\w)import\b|import_module\b|(?<=__)import__")
# A line that looks like a comment may be the end of a string, if it has a quote.
_BEFORE_IMPORT = regex(
    r"""(?:(?![ \t]*\#[^"']*\Z).*[;:])? [ \t\f]* (?:from\b.*|lazy[ ].*)? | .*\r.*""", re.VERBOSE
)
_MAIN_GUARD = regex(r"""(?<!\\)(?<!\\\r)\nif __name__ == (["'])__main__\1:""")
_LONGEST_PREFIX = 200


class Survey(NamedTuple):
    head: str
    """The part to lex, with LF line ends. If it `is_cut`, the cut may prove to be in a string."""
    is_cut: bool
    words: list[str]
    """Those of the words asked for that occur."""
    has_markers: bool
    """Whether a comment may be one that steers buildgen."""
    has_main_guard: bool | None
    """None if only lexing can tell."""


def survey(text: str, words: Sequence[str], may_cut: bool) -> Survey:
    """Cuts `text` at the first top-level definition after the last thing that could matter."""
    present = [word for word in words if word in text and word.isidentifier()]
    has_markers = MARKER.search(text) is not None
    main = text.rfind("__main__")
    has_guard = False if main < 0 else _is_plain_guard(text, main) or None
    cut = None
    if may_cut and not has_markers:
        last = max(_last_import(text), main if has_guard is None else 0, *map(text.rfind, present))
        cut = _DEFINITION.search(text, last)
    head = unix_lines(text[: cut.start() + 1] if cut else text)
    return Survey(head, cut is not None, present, has_markers, has_guard)


def _last_import(text: str) -> int:
    """The offset of the last `import` that its own line does not show to be prose."""
    offset = len(text)
    while (offset := text.rfind("import", 0, offset)) >= 0:
        word = _IMPORT_WORD.match(text, offset)
        if not word:
            continue
        start = text.rfind("\n", max(offset - _LONGEST_PREFIX, 0), offset) + 1
        if word[0] != "import" or not start or text.endswith(("\\\n", "\\\r\n"), 0, start):
            break
        if _BEFORE_IMPORT.fullmatch(text, start, offset):
            break
    return offset


def _is_plain_guard(text: str, main: int) -> bool:
    """Whether the `__main__` at `main` is surely a main guard: no string around it could end."""
    return (
        _MAIN_GUARD.match(text, max(text.rfind("\n", 0, main), 0)) is not None
        and text.find('"""', main) < 0
        and text.find("'''", main) < 0
    )
