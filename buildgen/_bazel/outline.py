"""How a BUILD file is written, for the steps that copy or respell its text."""

import re
from bisect import bisect
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

from buildgen._regex import regex
from buildgen._starlark.tokens import TOKEN

_COMMENT_AFTER = regex(r",?[ \t]*#")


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
    is_whole: bool
    """True if it is an element of a list, or a top-level argument, by itself."""
    list_start: int
    """The offset of the list that it stands right in; 0 if it stands in none."""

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
    def variables(self) -> list[str]:
        """Those that it assigns, or changes as in `TAGS.append("x")`."""
        words = [token.text for token in self.tokens]
        if self._second == ",":
            return list(filter(str.isidentifier, takewhile("=".__ne__, words)))
        return words[:1] if self._second in ("=", "+", "|", ".", "[") and not self.name else []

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


class _Bracket(NamedTuple):
    function: str
    list_start: int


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

    def has_comment(self, token: Token) -> bool:
        """Whether one follows an element of a list, or stands on the line above it."""
        start = self.text.rfind("\n", 0, token.start) + 1
        above = self.text[self.text.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
        is_first = not self.text[start : token.start].strip()
        is_below_one = is_first and above.lstrip().startswith("#")
        return is_below_one or bool(_COMMENT_AFTER.match(self.text, token.end))

    def statement_at(self, line: int) -> Statement:
        after = bisect(self.statements, line, key=lambda x: self.line_of(x.tokens[0]))
        return self.statements[after - 1]

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]


def _statements(text: str) -> Iterable[Statement]:
    found = [(x.start(), x[0]) for x in TOKEN.finditer(text) if x[0][0] not in "#\ufeff"]
    statements: list[Statement] = []
    brackets: list[_Bracket] = []
    attr = previous = ""
    end = 0
    for (start, word), (after, following) in pairwise([*found, (len(text), "")]):
        if not statements or (not brackets and previous != "\\" and "\n" in text[end:start]):
            statements.append(Statement(len(statements), []))
            previous = ""
        if word in (")", "]", "}") and brackets:
            brackets.pop()
        is_keyword = following == "=" and text[after + 1 : after + 2] != "=" and word.isidentifier()
        is_between = not brackets or (len(brackets) == 1 and word == ",")
        if is_between or (is_keyword and len(brackets) == 1):
            attr = "" if is_between else word
        is_sign = word == "=" and len(brackets) == 1 and previous == attr
        is_value = not ((is_keyword and brackets) or is_sign or previous == ".")
        inner = brackets[-1] if brackets else _Bracket("", 0)
        is_alone = previous in ("[", ",", "=") and following in (",", "]", ")")
        is_whole = is_alone and bool(inner.list_start or (previous == "=" and len(brackets) == 1))
        token = Token(start, word, attr, inner.function, is_value, is_whole, inner.list_start)
        statements[-1].tokens.append(token)
        if word in ("(", "[", "{"):
            brackets.append(_opened(token, previous))
        previous, end = word, start + len(word)
    return statements


def _opened(bracket: Token, previous: str) -> _Bracket:
    """A `[` after a word is a subscript, or starts what a `for` runs through."""
    follows_value = previous[-1:] in (")", "]", '"', "'") or previous.isidentifier()
    is_list = bracket.text == "[" and (not follows_value or previous in ("else", "or"))
    is_call = bracket.text == "(" and previous.isidentifier()
    return _Bracket(previous if is_call else bracket.function, bracket.end if is_list else 0)
