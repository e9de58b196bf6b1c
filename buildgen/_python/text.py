"""Turns the bytes of a source file into text."""

import io
import tokenize
import warnings

from buildgen._characters import why_not_text
from buildgen._python.source import Problem
from buildgen._regex import regex

_MAY_DECLARE = regex(rb"\xef\xbb\xbf|(?:[^\r\n]*+(?:\r\n?|\n))?[^\r\n]*coding")
_LINE = regex(rb"[^\r\n]*(?:\r\n?|\n)?")


def decode(data: bytes) -> tuple[str, Problem | None]:
    """With a problem, the text is as much as could be read."""
    problem = None
    try:
        text = _declared_text(data)
    except (SyntaxError, LookupError, ValueError) as error:
        text = data.decode("utf-8-sig", "replace")
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        problem = Problem(line, f"the text cannot be decoded: {error}")
    if (problem or "\0" in text) and (reason := why_not_text(data)):
        problem = Problem(line_at(text, max(text.find("\0"), 0)), f"the file {reason}")
    return text, problem


def unix_lines(text: str) -> str:
    """`text` with every line ended by LF, the last one too, as the lexer needs it."""
    if "\r" in text:
        text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    return text if text.endswith("\n") else text + "\n"


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _declared_text(data: bytes) -> str:
    if not _MAY_DECLARE.match(data):
        return data.decode()
    lines = _LINE.finditer(data)
    encoding, _ = tokenize.detect_encoding(lambda: next(lines)[0])
    with warnings.catch_warnings(action="ignore"):  # The escape codecs warn.
        return data.decode(encoding)
