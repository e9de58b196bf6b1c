"""The conventions of a file, which new text follows."""

import re
from typing import NamedTuple

from buildgen._edit.text import quoted
from buildgen._regex import regex

_STRING = "|".join(rf"{q * 3}.*?{q * 3}|{q}(?:[^{q}\\]|\\.)*+{q}" for q in "\"'")
_EVIDENCE = regex(
    rf"#[^\n]*|(?P<string>{_STRING})"
    r"|^[\w.]+\(\[?(?=\r?\n(?P<indent>[ \t]+)\S)"
    r"|\bname(?P<equals> ?= ?)",
    re.DOTALL | re.MULTILINE,
)
# A docstring says nothing of the quote style, nor does a string that holds a quote.
_TELLING_STRING = regex(r"""(["'])[^"']*\1""")


class Style(NamedTuple):
    """The defaults are buildifier's."""

    newline: str = "\n"
    indent: str = "    "
    quote: str = '"'
    equals: str = " = "

    def as_in(self, text: str) -> "Style":
        """This style, overruled by whatever the text shows."""
        seen: dict[str, str] = {}
        for match in _EVIDENCE.finditer(text):
            if match.lastgroup == "string":
                if _TELLING_STRING.fullmatch(match[0]):
                    seen.setdefault("quote", match[0][0])
            elif match.lastgroup:
                seen.setdefault(match.lastgroup, match[match.lastgroup])
            if len(seen) == 3:
                break
        if line_ends := text.count("\n"):
            seen["newline"] = "\r\n" if 2 * text.count("\r\n") > line_ends else "\n"
        return self._replace(**seen)

    def string(self, value: str) -> str:
        return quoted(value, self.quote)
