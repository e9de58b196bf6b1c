"""Respells Python 2 so that a Python 3 parser takes it, with every line where it was.

The result has the same imports, names and blocks, but is not meant to run.
"""

import re
from collections.abc import Iterator

from buildgen._python import outline
from buildgen._python.lexer import Token, mask, tokens

_Edit = tuple[int, int, str]

_TOKEN = re.compile(
    r"""(?P<backtick>`) | (?P<unequal><>)
    | (?<![\w.]) (?P<number>0[xXoObB][0-9a-fA-F]+[lL]|\d+[lL]|0\d+(?!\.)) \b
    | \b (?P<prefix>[uUbB][rR]|[bB]) (?=")
    | \b (?P<keyword>async(?![ \t]+(?:def|for|with)\b)|(?:await|nonlocal)(?![ \t]+\w))\b
    | \b (?P<constant>True|False) (?=[ \t]*=[^=])""",
    re.VERBOSE,
)
_PRINT = re.compile(r"""(?:print|exec)\b(?=[\s\\]*+[\w"`\[{~]|[ \t]*+\.\d)""")
_PARAMETERS = re.compile(r"\bdef[ \t]+\w+[ \t]*\(|\blambda\b")
_PARAMETER_MARK = re.compile(r"[()\[\]{},:=]|\b(?:lambda|def)\b")
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)


def modernize(text: str) -> str:
    text = _INDENT.sub(lambda indent: indent[0].expandtabs(), text)
    code = mask(text).code
    edits = [*_token_edits(code), *_statement_edits(code), *_tuple_parameters(code)]
    pieces: list[str] = []
    position = 0
    for start, end, new in sorted([*edits, *_escape_edits(text)]):
        pieces += text[position:start], new
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _token_edits(code: str) -> Iterator[_Edit]:
    in_backticks = False
    for found in _TOKEN.finditer(code):
        match found.lastgroup:
            case "backtick":
                in_backticks = not in_backticks
                new = "(" if in_backticks else ")"
            case "unequal":
                new = "!="
            case "number":
                new = "0 "
            case "prefix":
                new = "r" if len(found[0]) == 2 else ""
            case "constant":
                new = found[0].lower()
            case _:
                # A full-width first letter makes it no keyword, yet Python reads the same name.
                new = chr(ord(found[0][0]) + 0xFEE0) + found[0][1:]
        yield *found.span(), new


def _statement_edits(code: str) -> Iterator[_Edit]:
    """Makes tuples of what follows `print`, `exec`, `raise` and `except`."""
    for line in outline.logical_lines(code):
        header, statements = outline.split(code, line)
        if header and line.word == "except":
            yield from _parenthesize(code, header[0] + len("except"), header[1])
        for start, end in statements:
            if word := _PRINT.match(code, start, end):
                yield word.end(), word.end(), ","
            elif re.match(r"raise\b", code[start : start + 6]):
                yield from _parenthesize(code, start + len("raise"), end)


def _parenthesize(code: str, start: int, end: int) -> Iterator[_Edit]:
    if "," in outline.without_brackets(code[start:end]):
        end -= code[end - 1] == "\n"
        yield start, start, "("
        yield end, end, ")"


def _tuple_parameters(code: str) -> Iterator[_Edit]:
    """Drops the brackets of `def f(a, (b, c))` and `lambda (a, b):`."""
    for parameters in _PARAMETERS.finditer(code):
        depth = tuples = 0
        in_default = False
        for found in _PARAMETER_MARK.finditer(code, parameters.end()):
            mark = found[0]
            if mark == "(" and not in_default:
                tuples += 1
                yield *found.span(), " "
            elif mark == ")" and tuples and not depth:
                tuples -= 1
                inside = code[max(found.start() - 8, 0) : found.start()].rstrip()
                yield *found.span(), "_" if inside.endswith(",") else " "
            elif mark in "([{":
                depth += 1
            elif mark.isalpha() or (not depth and mark in ")]}:"):
                break
            elif mark in ")]}":
                depth -= 1
            elif not depth:
                in_default = mark == "="


def _escape_edits(text: str) -> Iterator[_Edit]:
    """`\\u` and `\\N` mean nothing in a plain Python 2 string."""
    for token, start, end in tokens(text):
        if token is Token.STRING:
            for found in re.finditer(r"\\[\\uUN]", text[start:end]):
                yield start + found.start(), start + found.end(), r"\\"
