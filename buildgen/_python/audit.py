"""The closer look that a file gets before its target loses a dep."""

import re
from collections.abc import Iterator

from buildgen._python import outline
from buildgen._python.lexer import Token, mask_with_fields, tokens
from buildgen._python.source import Audit
from buildgen._python.syntax import MAX_PARSED_CHARS, syntax_problem
from buildgen._python.text import decode, unix_lines

_NAME = r"[^\W\d]\w*+"
_DOTTED = rf"{_NAME}(?:(?>\.{_NAME}))*+"
_WHOLE = re.compile(rf"\.*+{_DOTTED}(?::{_DOTTED})?|[^\s{{}}]*\.py")
_PREFIX = re.compile(rf"(\.*+(?:(?>{_NAME}\.))*+)(?:\Z|\w*+(?:\{{|%[s(dr]))")
_INNER_NAME = re.compile(rf"(?<![\w.]){_NAME}(?:(?>\.{_NAME}))++")
_INNER_IMPORT = re.compile(
    r"\b(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(?:\(([\w\s,]*+)|([\w \t,.]*+))"
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"\n": "", "n": "\n", "r": "\n", "t": "\t"}
_ONLY_STRINGS = re.compile(r'(?:(?>[rRuU]?"[\s\\]*))++')
_BETWEEN_PARTS = re.compile(r"[\s\\#]*+[rRbBuUfFtT]{0,2}")


def audit(data: bytes) -> Audit:
    """Checks the whole syntax, and lists what the strings other than docstrings could name."""
    text, problem = decode(data)
    text = unix_lines(text)
    problem = problem or syntax_problem(text)
    if len(text) > MAX_PARSED_CHARS:
        return Audit(problem, ())
    mentions = {name for value in _string_values(text) for name in _mentions(value)}
    return Audit(problem, tuple(sorted(mentions)))


def _string_values(text: str) -> Iterator[str]:
    """Each string with its adjacent parts joined. A `{` stands for what is added at run time."""
    code = mask_with_fields(text).code
    pieces = [piece for piece in tokens(text) if piece[0] in (Token.STRING, Token.TAIL)][::-1]
    for start, end, is_docstring in _statements_with_strings(code):
        parts: list[str] = []
        last = start
        while pieces and pieces[-1][1] < end:
            token, first, stop = pieces.pop()
            if parts and not (
                token is Token.STRING and _BETWEEN_PARTS.fullmatch(code, last, first)
            ):
                yield "".join(parts)
                parts = []
            if not is_docstring:
                parts.append(_piece_value(text, token, first, stop))
            last = stop
        yield "".join(parts)


def _statements_with_strings(code: str) -> Iterator[tuple[int, int, bool]]:
    """The span of each header and simple statement, and whether it is a docstring."""
    for line in outline.logical_lines(code):
        if code.find('"', line.start, line.end) < 0:
            continue
        header, simple = outline.split(code, line)
        if header:
            yield *header, False
        for start, end in simple:
            yield start, end, _ONLY_STRINGS.fullmatch(code, start, end) is not None


def _piece_value(text: str, token: Token, start: int, end: int) -> str:
    value = _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], " "), text[start:end]).strip("\"'")
    if token is Token.TAIL and not value.startswith("."):
        value = "}" + value  # Not a whole name; f"{package}.sub" is as good as ".sub", though.
    is_relative_prefix = (
        not value.strip(".")
        and text[end : end + 8].lstrip().startswith("+")
        and not text[max(start - 8, 0) : start].rstrip().endswith("+")
    )
    if token is Token.TAIL and not value.strip("."):
        return ""
    return value + "{" if text.startswith("{", end) or is_relative_prefix else value


def _mentions(value: str) -> Iterator[str]:
    if _WHOLE.fullmatch(value):
        yield value
        return
    # A dot alone is a separator, unless something is added to it.
    if (prefix := _PREFIX.match(value)) and prefix[1] and value.strip("."):
        yield prefix[1]
    yield from _INNER_NAME.findall(value)
    for module, enclosed, plain in _INNER_IMPORT.findall(value):
        parent = module if not module or module.endswith(".") else module + "."
        names = [item.split()[0] for item in (enclosed or plain).split(",") if item.strip()]
        found = [parent + name.rstrip(".") for name in names] or [module]
        yield from filter(_WHOLE.fullmatch, found)
