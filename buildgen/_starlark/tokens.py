"""Splits Starlark text without parsing it."""

import re
from typing import NamedTuple

from buildgen._regex import regex

# The closing quotes are optional, so that no text is scanned twice.
STRING = "|".join(
    [rf"{q * 3}[^{q}\\]*(?:(?:\\.|{q}(?!{q * 2}))[^{q}\\]*)*(?:{q * 3})?" for q in "\"'"]
    + [rf"{q}[^{q}\\\n]*(?:\\.[^{q}\\\n]*)*{q}?" for q in "\"'"]
)
TOKEN = regex(rf"{STRING}|#[^\n]*|\w+|\S", re.DOTALL)
"""Strings, comments, words and single signs."""
_UP_TO_SIGN = regex(rf"""(?:(?>[^][(){{}},"'#]++|{STRING}|#[^\n]*+))*+(.?)""", re.DOTALL)
RUN_LENGTH = 20_000


class Run(NamedTuple):
    """Elements in a row, each with its comma. The text starts just after the comma before."""

    opener: str
    text: str
    lines_above: int


def take_runs(text: str) -> tuple[list[str], dict[str, Run]]:
    """Cuts most of each long list or dict out of a text, so that a parser can take it bit by bit.

    Returns the text around the runs, and the runs by a name that the text cannot foresee.
    """
    prefix = f"run{abs(hash(text))}_"
    around: list[str] = []
    runs: dict[str, Run] = {}
    opened: list[tuple[str, int]] = []  # each bracket, and where its next run would start
    taken = lines = 0
    for found in _UP_TO_SIGN.finditer(text):
        sign, end = found[1], found.end()
        if sign in ("(", "[", "{"):
            opened.append((sign, -1))
        elif sign and opened and sign != ",":
            opened.pop()
        elif sign and opened and opened[-1][0] != "(":
            opener, start = opened[-1]
            if start < taken:  # the first comma, or the first after a run of an inner list
                opened[-1] = opener, end
            elif end - start > RUN_LENGTH:
                around.append(text[taken:start])
                lines += around[-1].count("\n")
                runs[f"{prefix}{len(runs)}_"] = Run(opener, text[start:end], lines)
                lines += text.count("\n", start, end)
                opened[-1], taken = (opener, end), end
    return [*around, text[taken:]], runs


def placeholder(name: str, run: Run) -> str:
    """Code that can stand where the run stood."""
    return f"{name}," if run.opener == "[" else f"**{name},"
