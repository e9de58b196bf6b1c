"""How a BUILD file is written, for the steps that copy or respell its text."""

import re
from bisect import bisect
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from buildgen._starlark.parse import tokens


class Token(NamedTuple):
    """A string, a word or a sign, with its place in the text and in its statement."""

    start: int
    text: str
    attr: str
    """The argument of the top-level call that it stands in."""
    function: str
    """The innermost call that it stands in."""
    is_value: bool
    """False for a keyword, the `=` of a top-level one, and a field."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def string(self) -> str | None:
        """What stands between the quotes of a string, with any escapes."""
        if self.text[0] not in "\"'":
            return None
        width = 3 if self.text.startswith(self.text[0] * 3) else 1
        return self.text[width:-width]

    def with_string(self, value: str) -> str:
        """A string in the quotes of this one."""
        quote = self.text[0]
        return quote + value.replace("\\", "\\\\").replace(quote, f"\\{quote}") + quote


class Statement(NamedTuple):
    """Its tokens, without the comments."""

    number: int
    tokens: list[Token]

    @property
    def function(self) -> str:
        """What it calls, if it is a plain call."""
        return self.tokens[0].text if self._second == "(" else ""

    @property
    def variable(self) -> str:
        """What it assigns, if anything."""
        return self.tokens[0].text if self._second in ("=", "+") else ""

    @property
    def _second(self) -> str:
        return self.tokens[1].text if self.tokens[1:] else ""

    @property
    def name(self) -> str:
        """That of the rule, if it is a literal."""
        value = self.argument("name")
        return (value[0].string or "") if len(value) == 1 else ""

    @property
    def attrs(self) -> list[str]:
        return list(dict.fromkeys(token.attr for token in self.tokens if token.attr))

    def argument(self, attr: str) -> list[Token]:
        return [token for token in self.tokens if token.attr == attr and token.is_value]


class Outline:
    """The statements of a BUILD file that Bazel can read."""

    def __init__(self, data: bytes) -> None:
        self.text = data.decode("utf-8", "surrogateescape")
        self.statements = list(_statements(self.text))
        self.rules = {x.name: x for x in self.statements if x.function != "load" and x.name}

    def code(self, span: list[Token]) -> str:
        return self.text[span[0].start : span[-1].end]

    def line_of(self, token: Token) -> int:
        return bisect(self._line_ends, token.start) + 1

    def statement_at(self, line: int) -> Statement:
        after = bisect(self.statements, line, key=lambda x: self.line_of(x.tokens[0]))
        return self.statements[after - 1]

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]


def _statements(text: str) -> Iterable[Statement]:
    found = [(x.start(), x[0]) for x in tokens(text) if x[0][0] not in "#\ufeff"]
    statements: list[Statement] = []
    functions: list[str] = []
    attr = previous = ""
    end = 0
    for (start, word), (after, following) in pairwise([*found, (len(text), "")]):
        if not statements or (not functions and previous != "\\" and "\n" in text[end:start]):
            statements.append(Statement(len(statements), []))
        if word in ")]}" and functions:
            functions.pop()
        is_keyword = following == "=" and text[after + 1 : after + 2] != "=" and word.isidentifier()
        is_between = not functions or (len(functions) == 1 and word == ",")
        if is_between or (is_keyword and len(functions) == 1):
            attr = "" if is_between else word
        is_sign = word == "=" and len(functions) == 1 and previous == attr
        is_value = not ((is_keyword and functions) or is_sign or previous == ".")
        function = functions[-1] if functions else ""
        statements[-1].tokens.append(Token(start, word, attr, function, is_value))
        if word in "([{":
            functions.append(previous if word == "(" and previous.isidentifier() else function)
        previous, end = word, start + len(word)
    return statements
