"""Notices a broken file without parsing it."""

import re

from buildgen._python.lexer import Mask
from buildgen._python.source import Problem
from buildgen._python.text import line_at

MAX_NESTING = 200  # Python's own limit

_CONFLICT = re.compile(r"^(?:<{7}|={7}|>{7})(?!\S)", re.MULTILINE)
_BRACKET = re.compile(r"[()\[\]{}]")
_OPENER = {")": "(", "]": "[", "}": "{"}
_ALL_BUT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}"))
_ALL_BUT_PAIRED = _ALL_BUT_BRACKETS.replace(b'"', b"").replace(b"<", b"")


def looks_whole(data: bytes) -> bool:
    """Whether the brackets and double quotes pair up even with strings and comments left in.

    Most files pass, and the rest need `find_damage` to say whether anything is wrong.
    """
    marks = data.translate(None, _ALL_BUT_PAIRED)
    if marks.count(b'"') % 2 or b"<<<<<<<" in marks:
        return False
    return _pairs_up(marks)


def find_damage(text: str, masked: Mask) -> Problem | None:
    code = masked.code
    if "=======" in code and (marker := _CONFLICT.search(code)):
        return Problem(line_at(text, marker.start()), "the file has merge-conflict markers")
    if masked.unterminated is not None:
        return Problem(line_at(text, masked.unterminated), "a string is never closed")
    if _pairs_up(code.encode(errors="replace")):
        return None
    return bracket_problem(text, code, MAX_NESTING)


def _pairs_up(data: bytes) -> bool:
    """True only for brackets that nest properly, and well within the limit."""
    brackets = data.translate(None, _ALL_BUT_BRACKETS)
    for _ in range(16):
        fewer = brackets.replace(b"()", b"").replace(b"[]", b"").replace(b"{}", b"")
        if len(fewer) == len(brackets):
            break
        brackets = fewer
    return not brackets


def bracket_problem(text: str, code: str, limit: int) -> Problem | None:
    opened: list[int] = []
    for found in _BRACKET.finditer(code):
        bracket, offset = found[0], found.start()
        if bracket not in _OPENER:
            opened.append(offset)
            if len(opened) > limit:
                return Problem(line_at(text, offset), f"brackets nest more than {limit} deep")
        elif not opened or code[opened.pop()] != _OPENER[bracket]:
            return Problem(line_at(text, offset), f"'{bracket}' matches no open bracket")
    if opened:
        return Problem(line_at(text, opened[-1]), f"'{code[opened[-1]]}' is never closed")
    return None
