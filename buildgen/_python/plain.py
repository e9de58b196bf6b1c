"""Reads runs of one-line imports at the margin. Most files have no other kind, and need no more."""

import re
from keyword import iskeyword

from buildgen._python.source import Import
from buildgen._regex import regex

_NAME = r"[A-Za-z_]\w*+"
_DOTTED = rf"{_NAME}(?:(?>\.{_NAME}))*+"
_DOCSTRING = r'r?"""[^"]*+(?:(?>"(?!"")[^"]*+))*+(?<!\\)"""'
_ALIAS = rf"(?: as {_NAME}|)"
_NO_CODE = rf"(?:(?>(?:#[^\n]*+|{_DOCSTRING}|)\n))*+"
_IMPORT = regex(
    rf"{_NO_CODE}(?:from (\.*+)({_DOTTED}|(?<=\.)) import "
    rf"(({_NAME}){_ALIAS}(?:(?>, {_NAME}{_ALIAS}))*+)|import ({_DOTTED}){_ALIAS})"
    r" *+(?:#[^\n]*+|)\n",
    re.ASCII,
)
_SEPARATOR = regex(r", | as |\.")


def read_plain_imports(text: str, position: int, line: int, imports: list[Import]) -> int:
    """Adds the run that starts at `position`, below `line`, to `imports`; returns its end."""
    while found := _IMPORT.match(text, position):
        dots, source, listed, name, module = found.groups()
        line += text.count("\n", position, found.end())
        if module:
            imports.append(Import(module, "", 0, line, 0))
        elif "," not in listed:
            imports.append(Import(source, name, len(dots), line, 0))
        elif any(map(iskeyword, _SEPARATOR.split(f"{source}.{listed}"))):
            break
        else:
            names = (item.split()[0] for item in listed.split(","))
            imports += [Import(source, name, len(dots), line, 0) for name in names]
        position = found.end()
    return position
