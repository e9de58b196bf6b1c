"""Notices a broken file without parsing it."""

import re
from collections.abc import Iterator

from buildgen._characters import note_on_line
from buildgen._python.lexer import Mask, mask
from buildgen._python.source import Problem
from buildgen._python.text import line_at, unix_lines
from buildgen._regex import regex

MAX_NESTING = 200  # Python's own limit

_CONFLICT = regex(r"^(?:<{7}|={7}|>{7})(?!\S)", re.MULTILINE)
_DEFINITION = regex(rb"\n *+def ")
_PIECE_BYTES = 2000
_MAX_DOUBTFUL_BYTES = 30_000
_BRACKET = regex(r"[()\[\]{}]")
_OPENER = {")": "(", "]": "[", "}": "{"}
_ALL_BUT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}"))
_ALL_BUT_PAIRED = _ALL_BUT_BRACKETS.replace(b'"', b"").replace(b"<", b"")


def looks_whole(data: bytes) -> bool:
    """A quick first look, after which few files need `find_damage`.

    Mostly the brackets and double quotes pair up even with strings and comments left in. Where
    they do not, it is enough to lex the few definitions that are to blame.
    """
    if _marks_pair_up(data):
        return True
    doubtful = b""
    for piece in _pieces(data):
        doubtful += piece  # The last cut may have been inside a string.
        if len(doubtful) > _MAX_DOUBTFUL_BYTES:
            return False
        if _marks_pair_up(doubtful) or _lexes_whole(doubtful):
            doubtful = b""
    return not doubtful


def _marks_pair_up(data: bytes) -> bool:
    marks = data.translate(None, _ALL_BUT_PAIRED)
    return not marks.count(b'"') % 2 and b"<<<<<<<" not in marks and _pairs_up(marks)


def _pieces(data: bytes) -> Iterator[bytes]:
    start = 0
    while definition := _DEFINITION.search(data, start + _PIECE_BYTES):
        yield data[start : definition.start()]
        start = definition.start()
    yield data[start:]


def _lexes_whole(piece: bytes) -> bool:
    text = unix_lines(piece.decode("latin-1"))
    return find_damage(text, mask(text)) is None


def find_damage(text: str, masked: Mask) -> Problem | None:
    code = masked.code
    if "=======" in code and (marker := _CONFLICT.search(code)):
        return Problem(line_at(text, marker.start()), "the file has merge-conflict markers")
    if masked.unterminated is not None:
        line = line_at(text, masked.unterminated)
        return Problem(line, f"a string is never closed{note_on_line(text, line)}")
    if _pairs_up(code.encode(errors="replace")):
        return None
    return _bracket_problem(text, code)


def _pairs_up(data: bytes) -> bool:
    """True only for brackets that nest properly, and well within the limit."""
    brackets = data.translate(None, _ALL_BUT_BRACKETS)
    for _ in range(16):
        fewer = brackets.replace(b"()", b"").replace(b"[]", b"").replace(b"{}", b"")
        if len(fewer) in (0, len(brackets)):
            return not fewer
        brackets = fewer
    return False


def _bracket_problem(text: str, code: str) -> Problem | None:
    opened: list[int] = []
    for found in _BRACKET.finditer(code):
        bracket, offset = found[0], found.start()
        if bracket not in _OPENER:
            opened.append(offset)
            if len(opened) > MAX_NESTING:
                return Problem(line_at(text, offset), f"brackets nest over {MAX_NESTING} deep")
        elif not opened or code[opened.pop()] != _OPENER[bracket]:
            return Problem(line_at(text, offset), f"'{bracket}' matches no open bracket")
    if opened:
        return Problem(line_at(text, opened[-1]), f"'{code[opened[-1]]}' is never closed")
    return None
