"""BUILD text as the editor holds it: one character for each byte, so that no byte can change."""

import ast
import keyword
import re

from buildgen._edit.error import EditError
from buildgen._regex import regex
from buildgen._starlark.parse import comments, decode, parse

_LINE = regex(r"[^\n]*\n|[^\n]+")
_WORD = regex(r"\w+", re.ASCII)
_ESCAPES = {code: f"\\{code:03o}" for code in (*range(0x20), 0x7F)} | str.maketrans(
    {"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
)


def from_bytes(data: bytes) -> str:
    return data.decode("latin-1")


def to_bytes(text: str) -> bytes:
    return text.encode("latin-1")


def statements(text: str) -> list[ast.stmt]:
    return parse(decode(to_bytes(text))).body


def string_value(literal: str) -> str:
    """What a string literal evaluates to."""
    if (
        literal.isascii()
        and "\\" not in literal
        and literal[0] in "\"'"
        and literal[1] != literal[0]
    ):
        return literal[1:-1]
    match statements(literal):
        case [ast.Expr(ast.Constant(str(value)))]:
            return value
    raise EditError(f"{literal} is not a Starlark string")


def quoted(value: str, quote: str) -> str:
    if value.isascii() and value.isprintable() and "\\" not in value and quote not in value:
        return quote + value + quote
    # Other scripts are written as they are, since Bazel's versions disagree on `\u` escapes.
    escaped = value.translate(_ESCAPES).replace(quote, "\\" + quote)
    return quote + from_text(escaped) + quote


def from_text(value: str) -> str:
    return from_bytes(value.encode("utf-8", "surrogateescape"))


def identifier(name: str) -> str:
    if not (name.isascii() and name.isidentifier()) or keyword.iskeyword(name) or name == "load":
        raise EditError(f"{name!r} is not an identifier")
    return name


def lines_of(text: str) -> list[str]:
    """Unlike `str.splitlines`, this does not break at form feeds or at bytes beyond ASCII."""
    return _LINE.findall(text)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


def is_blank(text: str) -> bool:
    return not text.strip(" \t\f\r\n")


def comments_in(code: str) -> list[tuple[str, bool]]:
    """Each comment, and whether it has its line to itself."""
    return [(from_text(comment), is_alone) for _, is_alone, comment in comments(code)]
