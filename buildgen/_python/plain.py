"""Reads runs of one-name imports at the margin. Most files have no other kind, and need no more."""

import re

from buildgen._python.source import Import

_NAME = r"[A-Za-z_]\w*+"
_DOTTED = rf"{_NAME}(?:(?>\.{_NAME}))*+"
_DOCSTRING = r'r?"""[^"]*+(?:(?>"(?!"")[^"]*+))*+(?<!\\)"""'
_IMPORT = re.compile(
    rf"(?:(?>(?:#[^\n]*+|{_DOCSTRING}|)\n))*+"
    rf"(?:from (\.*+)({_DOTTED}|(?<=\.)) import ({_NAME})|import ({_DOTTED}))"
    rf"(?: as {_NAME}|) *+(?:#[^\n]*+|)\n",
    re.ASCII,
)


def read_plain_imports(text: str, position: int, line: int, imports: list[Import]) -> int:
    """Adds the run that starts at `position`, below `line`, to `imports`; returns its end."""
    while found := _IMPORT.match(text, position):
        dots, source, name, module = found.groups()
        start, position = position, found.end()
        line += text.count("\n", start, position)
        if module:
            imports.append(Import(module, "", 0, line, 0))
        else:
            imports.append(Import(source, name, len(dots), line, 0))
    return position
