"""Leaves the functions of a .bzl file unparsed until they are used, which few of them are."""

import ast
import re
from contextlib import suppress

from buildgen._starlark.limits import MAX_FILE_TOKENS, StarlarkError
from buildgen._starlark.parse import parse

_LONG_STRING = r'"""[^"\\]*+(?:(?>\\.|"(?!""))[^"\\]*+)*+(?:""")?'
_SHORT_STRINGS = "|".join(rf"{q}(?!{q}{q})[^{q}\\\n]*+(?:(?>\\.)[^{q}\\\n]*+)*+{q}" for q in "\"'")
# It runs up to the next line with code at the margin. It never fails, so nothing is scanned twice.
_FUNCTION = re.compile(
    rf"""\ndef[ ](\w++)\( (?:(?> [^"'\#\n]++ | \n(?=[ \n\#)]) | \#[^\n]*+
    | {_LONG_STRING} | {_SHORT_STRINGS} ))*+""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_NEXT_STATEMENT = re.compile(r"\n[A-Za-z_]")
_WORTH_DEFERRING = 300


class Deferred(ast.stmt):
    """A top-level `def` as text."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self._text = text
        self._parsed: ast.stmt | None = None

    def parsed(self) -> ast.stmt:
        """The definition, or `pass` if it is broken. Lines count from its own start."""
        if self._parsed is None:
            self._parsed = ast.Pass()
            with suppress(StarlarkError):
                self._parsed = parse(self._text).body[0]
        return self._parsed


def parse_deferring(text: str) -> list[ast.stmt]:
    """The statements of a file. Raises StarlarkError, unless the fault is in a Deferred."""
    if len(text) > MAX_FILE_TOKENS:
        return parse(text).body
    deferred: dict[str, Deferred] = {}

    def take(found: re.Match[str]) -> str:
        # The last function is always parsed, which shows if the file was cut short.
        is_whole = _NEXT_STATEMENT.match(text, found.end())
        if not is_whole or len(found[0]) < _WORTH_DEFERRING or found[1] in deferred:
            return found[0]
        deferred[found[1]] = Deferred(found[1], found[0] + "\n")
        return f"\ndel {found[1]}"  # Starlark has no `del`, so the file has none of its own.

    with suppress(StarlarkError):
        statements = parse(_FUNCTION.sub(take, text)).body
        for index, statement in enumerate(statements):
            match statement:
                case ast.Delete(targets=[ast.Name(id=name)]) if name in deferred:
                    statements[index] = deferred.pop(name)
        if not deferred:  # Else what looked like a function was inside a string.
            return statements
    return parse(text).body
