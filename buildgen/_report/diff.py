"""Edits as a patch that `git apply` and `patch -p1` take."""

import difflib
import os
import re
from collections.abc import Iterator

import click

_NEEDS_QUOTES = re.compile(rb'[\0-\x1f"\\]')
_COLOURS = {b"+": "green", b"-": "red", b"@": "cyan"}


def unified_diff(path: str, old: bytes | None, new: bytes | None, *, colour: bool = False) -> bytes:
    before = b"/dev/null" if old is None else _quoted(f"a/{path}")
    after = b"/dev/null" if new is None else _quoted(f"b/{path}")
    texts = _lines(old or b""), _lines(new or b"")
    lines = difflib.diff_bytes(difflib.unified_diff, *texts, before, after)
    return b"".join(_coloured(line) if colour else line for line in _terminated(lines))


def _lines(data: bytes) -> list[bytes]:
    *whole, rest = data.split(b"\n")  # a lone CR ends no line for git
    return [line + b"\n" for line in whole] + ([rest] if rest else [])


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    if _NEEDS_QUOTES.search(name):
        return b'"%s"' % _NEEDS_QUOTES.sub(lambda found: b"\\%03o" % ord(found[0]), name)
    return name + b"\t" if b" " in name else name  # the tab shows where the name ends


def _terminated(lines: Iterator[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _coloured(line: bytes) -> bytes:
    if line[:1] not in _COLOURS:
        return line
    return os.fsencode(click.style(os.fsdecode(line[:-1]), fg=_COLOURS[line[:1]])) + b"\n"
