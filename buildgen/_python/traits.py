"""What masked code says about a file apart from its imports."""

import re
from collections.abc import Iterator

from buildgen._python import outline, statements
from buildgen._python.lexer import match_end
from buildgen._regex import regex

_MARGIN_IF = regex(r"^\f*if\b", re.MULTILINE)
_NO_CODE = regex(
    r"""(?:(?> [\s#;\\"]+ | [rRuUbB]{1,2}"
    | from[\s\\]+__future__[\s\\]+import\b[\s\\]* (?: \([^)]*\) | (?:\\\n|[^\n;])* ) ))*+""",
    re.VERBOSE,
)
# Numbers, conversions such as `!r` and string prefixes are matched only to be passed over.
_WORD = regex(
    r"""\d[\d_]*+ (?:\.[\d_]*+)? (?:[eE][-+]?[\d_]+)? (?:[jJ]|[xXoObB][\da-fA-F_]+)?
    | ![rsa]\b | [rRbBuUfFtT]{1,2}" | (?P<identifier>[^\x00-/:-@\[-^`{-\x7f]+)""",
    re.VERBOSE,
)


def has_code(code: str) -> bool:
    return match_end(_NO_CODE, code, 0) < len(code)


def has_main_guard(text: str, code: str) -> bool:
    position = 0
    while found := _MARGIN_IF.search(code, position):
        line = next(outline.logical_lines(code, found.start()))
        position = line.end
        if "__name__" in code[line.start : line.end] and (span := outline.split(code, line)[0]):
            header = statements.parse_header("if", text[slice(*span)])
            if statements.is_main_guard(header):
                return True
    return False


def identifiers(code: str) -> set[str]:
    return {word["identifier"] for word in _WORD.finditer(code) if word["identifier"]}


def comments(text: str, code: str) -> Iterator[tuple[int, str]]:
    """Each comment with its line."""
    line, position = 1, 0
    for found in re.finditer("#", code):
        line += text.count("\n", position, found.start())
        position = found.start()
        yield line, text[position : text.index("\n", position)]
