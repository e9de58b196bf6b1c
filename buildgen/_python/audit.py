"""The closer look that a file gets before its target loses a dep."""

import re
from collections.abc import Iterator

from buildgen._python.lexer import Token, mask_of, tokens
from buildgen._python.source import Audit
from buildgen._python.syntax import MAX_PARSED_CHARS, syntax_problem
from buildgen._python.text import decode, unix_lines
from buildgen._regex import regex

_Piece = tuple[Token, int, int]

_NAME = r"[^\W\d]\w*+"
_DOTTED = rf"{_NAME}(?:(?>\.{_NAME}))*+"
_WHOLE = regex(rf"\.*+{_DOTTED}(?::{_DOTTED})?|[^\s{{}}]*\.py")
_PREFIX = regex(rf"(\.*+(?:(?>{_NAME}\.))*+)(?:\Z|\w*+(?:\{{|%[s(dr]))")
_INNER_NAME = regex(rf"(?<![\w.]){_NAME}(?:(?>\.{_NAME}))++")
_INNER_IMPORT = regex(r"\b(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(?:\(([\w\s,]*+)|([\w \t,.]*+))")
_ESCAPE = regex(r"\\(.)", re.DOTALL)
_ESCAPED = {"\n": "", "n": "\n", "r": "\n", "t": "\t"}
_BEFORE_DOCSTRING = regex(r"[ \t\f]*+(?:.*;|(?:async|def|class)\b.*:)?[ \t]*+[rRuU]?")
_STATEMENT_END = regex(r"[ \t]*+[\n;#]")
_LINE_END = regex(r"(?<!\\)\n")
_COMPUTED_IMPORT = regex(
    r"""(?:import_module|__import__)\((?!\s*+(?:name=)?["'][\w.]*+["']\s*+[,)])"""
)
_OWN_PACKAGE = regex(r"__package__|__spec__|__name__(?! *==)")
_LONGEST_LINE = 500
_BETWEEN_PARTS = regex(r"[\s\\#]*+[rRbBuUfFtT]{0,2}")


def audit(data: bytes) -> Audit:
    """Checks the whole syntax, and lists what the strings other than docstrings could name."""
    text, problem = decode(data)
    text = unix_lines(text)
    problem = problem or syntax_problem(text)
    if len(text) > MAX_PARSED_CHARS:
        return Audit(problem, {})
    lines = dict(reversed([*_string_values(text)]))  # so that the first of each stands
    mentions = {name: n for value, n in lines.items() for name in _mentions(value)}
    return Audit(problem, dict(_packages_of_computed_names(text, mentions)) | mentions)


def _packages_of_computed_names(text: str, mentions: dict[str, int]) -> Iterator[tuple[str, int]]:
    """A name that is put together at run time may start with any string, or the own package."""
    may_call = "import_module(" in text or "__import__(" in text  # far quicker than the pattern
    calls = list(_COMPUTED_IMPORT.finditer(text)) if may_call else []
    if calls:
        yield from ((f"{name}.", n) for name, n in mentions.items() if not name.endswith("."))
    if own := next((x for x in calls if _OWN_PACKAGE.search(text, x.end(), x.end() + 200)), None):
        yield ".", text.count("\n", 0, own.start()) + 1


def _string_values(text: str) -> Iterator[tuple[str, int]]:
    """Each string, its parts joined, and its line. A `{` stands for what is added at run time."""
    found = list(tokens(text))
    code = mask_of(text, found).code
    nesting, line, counted = _Nesting(code), 1, 0
    for parts in _strings(code, found, nesting):
        start, end = parts[0][1], parts[-1][2]
        if not (_stands_alone(code, start, end) and nesting.is_outside(end)):
            line, counted = line + text.count("\n", counted, start), start
            yield "".join([_piece_value(text, *part) for part in parts]), line


class _Nesting:
    """Counts the brackets of masked code, up to offsets that must not go back."""

    def __init__(self, code: str) -> None:
        self._code = code
        self._offset = self._depth = 0

    def is_outside(self, offset: int) -> bool:
        passed, self._offset = self._code[self._offset : offset], offset
        self._depth += sum(map(passed.count, "([{")) - sum(map(passed.count, ")]}"))
        return self._depth <= 0


def _strings(code: str, found: list[_Piece], nesting: _Nesting) -> Iterator[list[_Piece]]:
    """The pieces of each string that Python would join."""
    parts: list[_Piece] = []
    for piece in found:
        token, start, _ = piece
        if token is not Token.STRING and token is not Token.TAIL:
            continue
        if parts:
            gap = token is Token.STRING and _BETWEEN_PARTS.fullmatch(code, parts[-1][2], start)
            if not gap or (_LINE_END.search(gap[0]) and nesting.is_outside(parts[-1][2])):
                yield parts
                parts = []
        parts.append(piece)
    if parts:
        yield parts


def _stands_alone(code: str, start: int, end: int) -> bool:
    """Whether a string is a statement by itself, as a docstring is, if no bracket holds it."""
    if not _STATEMENT_END.match(code, end):
        return False
    line = code.rfind("\n", max(start - _LONGEST_LINE, 0), start) + 1
    is_continued = code[line - 2 : line] == "\\\n" or start - line > _LONGEST_LINE
    return not is_continued and _BEFORE_DOCSTRING.fullmatch(code, line, start) is not None


def _piece_value(text: str, token: Token, start: int, end: int) -> str:
    value = text[start:end]
    if "\\" in value:
        value = _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], " "), value)
    value = value.strip("\"'")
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
    yield from _INNER_NAME.findall(value) if "." in value else ()
    for module, enclosed, plain in _INNER_IMPORT.findall(value) if "import" in value else ():
        parent = module if not module or module.endswith(".") else module + "."
        names = [item.split()[0] for item in (enclosed or plain).split(",") if item.strip()]
        found = [parent + name.rstrip(".") for name in names] or [module]
        yield from filter(_WHOLE.fullmatch, found)
