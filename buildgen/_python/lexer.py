"""Tells code from strings and comments, in the syntax of any Python version.

Its product is the *mask* of a text: a string of the same length in which each comment is `#`
and each string is `"`, padded with spaces. Plain searches are then exact, at the same offsets.
"""

import enum
import functools
import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct

from buildgen._regex import regex


class Token(enum.Enum):
    COMMENT = enum.auto()
    STRING = enum.auto()  # from its opening quote to its end, or to an f-string's first field
    TAIL = enum.auto()  # the text of an f-string after a field, or a format spec
    UNTERMINATED = enum.auto()


class Mask(NamedTuple):
    code: str
    unterminated: int | None
    """The offset of the first string that never ends."""


class _Field(Struct):
    """An open `{` of an f-string. `quote` is empty for a field inside a format spec."""

    start: int
    quote: str
    raw: bool
    depth: int = 0


def _body(quote: str, stops: str = "", more: str = r"\\.") -> str:
    """A pattern for the inside of a string: plain characters, which `stops` are not, or `more`."""
    mark = quote[0]
    if len(quote) == 3:
        more += f"|{mark}(?!{mark}{mark})"
    else:
        stops += r"\n"
    plain = rf"[^{mark}\\{stops}]*+"
    return f"{plain}(?:(?>{more}){plain})*+"


def _whole_string(mark: str) -> str:
    """A pattern for a string that needs no stack to read; at any other it takes all the rest."""

    def rest(*body: str) -> str:
        long, short = _body(mark * 3, *body), _body(mark, *body)
        return f"(?:{mark * 2}{long}{mark * 3}|(?!{mark * 2}){short}{mark})"

    with_plain_fields = rest("{", r"""\\[^{]|\{\{|\{[^{}"'#\n]*+\}""")
    return f"{mark}(?:(?<![fFtT].)(?<![fFtT][rR].){rest()}|{with_plain_fields}|.*)"


_COMMENTS = r"#[^\n]*+(?:(?>\n *+#[^\n]*+))*+"
_EASY = regex("({}|{}|{})".format(_COMMENTS, *map(_whole_string, "\"'")), re.DOTALL)
_MAX_SPLIT_CHARS = 2_000_000  # A split holds every piece at once.

_IN_CODE = regex(r"""#[^\n]*|"(?:"")?|'(?:'')?""")
_IN_FIELD = regex(_IN_CODE.pattern + r"|[()\[\]{}:]")
_FORMAT_PREFIX = regex(r"(?<!\w)(?:[ft]|[ft]r|r[ft])\Z", re.IGNORECASE)
_FORMAT_SPEC = regex(r"[^{}]*")


def mask(text: str) -> Mask:
    """Masks `text`, which ends with a newline.

    A run of comment lines becomes one `#`. An f-string's field is code only if it holds a string.
    """
    if len(text) > _MAX_SPLIT_CHARS:
        return mask_with_fields(text)
    parts = _EASY.split(text)
    rest = "" if parts[-1] or len(parts) == 1 else parts.pop(-2)
    parts[1::2] = [part[:1].ljust(len(part)) for part in parts[1::2]]
    code = "".join(parts).replace("'", '"')
    return mask_with_fields(text, code) if rest else Mask(code, None)


def mask_with_fields(text: str, masked: str = "") -> Mask:
    """The slower mask, with every comment, and every field as code. It goes on from `masked`."""
    return mask_of(text, tokens(text, len(masked)), masked)


def mask_of(text: str, found: Iterable[tuple[Token, int, int]], masked: str = "") -> Mask:
    code = io.StringIO()
    position = code.write(masked)
    unterminated = None
    for token, start, end in found:
        if token is Token.UNTERMINATED and unterminated is None:
            unterminated = start
        if end > start:
            code.write(text[position:start])
            code.write(("#" if token is Token.COMMENT else '"').ljust(end - start))
            position = end
    code.write(text[position:])
    return Mask(code.getvalue(), unterminated)


def tokens(text: str, position: int = 0) -> Iterator[tuple[Token, int, int]]:
    """The kind, start and end of each comment and each piece of a string."""
    fields: list[_Field] = []
    while found := (_IN_FIELD if fields else _IN_CODE).search(text, position):
        start, position = found.span()
        mark = found[0]
        if mark[0] == "#":
            token = Token.COMMENT
        elif mark[0] in "\"'":
            token, position = _string(text, start, mark, fields)
        elif mark == "}" and not fields[-1].depth:
            field, start = fields.pop(), position
            token, position = _format_text(text, position, field.quote, field.raw, fields)
        elif mark == ":" and not fields[-1].depth:
            token, position = _format_text(text, position, "", False, fields)
        else:
            fields[-1].depth += (mark in "([{") - (mark in ")]}")
            continue
        yield token, start, position
        if token is Token.UNTERMINATED:
            fields.clear()
        elif fields and fields[-1].start == position:
            position += 1
    if fields:
        yield Token.UNTERMINATED, fields[0].start, fields[0].start


def _string(text: str, start: int, quote: str, fields: list[_Field]) -> tuple[Token, int]:
    inside = start + len(quote)
    if prefix := _FORMAT_PREFIX.search(text, max(start - 2, 0), start):
        token, end = _format_text(text, inside, quote, len(prefix[0]) == 2, fields)
        return (Token.STRING if token is Token.TAIL else token), end
    end = match_end(_plain_body(quote), text, inside)
    if text.startswith(quote, end):
        return Token.STRING, end + len(quote)
    return Token.UNTERMINATED, end


def _format_text(
    text: str, start: int, quote: str, raw: bool, fields: list[_Field]
) -> tuple[Token, int]:
    """Reads the literal text of an f-string, and opens the field that it stops at."""
    end = match_end(_format_body(quote, raw) if quote else _FORMAT_SPEC, text, start)
    if text.startswith("{", end):
        fields.append(_Field(end, quote, raw))
        return Token.TAIL, end
    if text.startswith(quote, end):
        return Token.TAIL, end + len(quote)
    return Token.UNTERMINATED, end


@functools.cache
def _plain_body(quote: str) -> re.Pattern[str]:
    return re.compile(_body(quote), re.DOTALL)


@functools.cache
def _format_body(quote: str, raw: bool) -> re.Pattern[str]:
    named_character = "" if raw else r"\\N\{[\w -]*+\}|"
    return re.compile(_body(quote, "{", named_character + r"\\[^{]?|\{\{"), re.DOTALL)


def match_end(pattern: re.Pattern[str], text: str, start: int) -> int:
    """How far `pattern` reaches from `start`."""
    found = pattern.match(text, start)
    return found.end() if found else start
