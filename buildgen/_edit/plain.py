"""Takes apart a call that holds only strings, names, lists, dicts, calls and sums, as most do.

That spares a run the import of libcst, which reads all other calls, and gives the same for these.
"""

import re
from keyword import iskeyword

from buildgen._edit.text import string_value
from buildgen._edit.tree import Atom, Brackets, Expression, Sum
from buildgen._regex import regex

_GAP = r"(?:(?>[ \t\r\n]++|#[^\n]*+))*+"
_STRING = r""""(?!"")[^"\\\n]*+"|'(?!'')[^'\\\n]*+'"""
_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_FLAT_DICT = rf"""\{{(?:(?>[^{{}}"'#]++|{_STRING}|#[^\n]*+))*+\}}"""
_OPERAND = regex(
    rf"(?P<string>{_STRING})|(?P<list>\[)|(?P<call>{_NAME}(?:(?>\.{_NAME}))*+)\("
    rf"|{_NAME}|{_FLAT_DICT}|[1-9][0-9]*+|0"
)
_SPACE = regex(_GAP)
_KEYWORD = regex(rf"({_NAME})({_GAP}={_GAP})")
_PLUS = regex(rf"{_GAP}\+{_GAP}")
_COMMA = regex(rf"{_GAP},")


class _NotPlainError(Exception):
    pass


def read_plain_call(code: str) -> Brackets | None:
    """`code` is a valid statement."""
    reader = _Reader(code)
    try:
        call = reader.operand()
    except _NotPlainError:
        return None
    is_alone = _SPACE.fullmatch(code, reader.position)
    return call if is_alone and isinstance(call, Brackets) and call.function else None


class _Reader:
    def __init__(self, code: str) -> None:
        self._code = code
        self.position = 0

    def operand(self) -> Expression:
        found = self._take(_OPERAND)
        if found is None or iskeyword(found["call"] or ""):
            raise _NotPlainError
        if found["call"]:
            return self._filled(Brackets(found["call"]), ")")
        if found["list"]:
            return self._filled(Brackets(), "]")
        return Atom(found[0], string_value(found[0]) if found["string"] else None)

    def _sum(self) -> Expression:
        whole = Sum([self.operand()])
        while plus := self._text(_PLUS):
            whole.pluses.append(plus)
            whole.operands.append(self.operand())
        return whole if whole.pluses else whole.operands[0]

    def _filled(self, brackets: Brackets, closer: str) -> Brackets:
        brackets.add_gap(self._text(_SPACE))
        while not self._code.startswith(closer, self.position):
            keyword = self._take(_KEYWORD)
            last = brackets.items[-1] if brackets.items else None
            if last and (not last.comma or (last.keyword and not keyword)):
                raise _NotPlainError
            item = brackets.add_item(self._sum())
            if keyword:
                item.keyword, item.equals = keyword.groups()
            item.comma = self._text(_COMMA)
            brackets.add_gap(self._text(_SPACE))
        self.position += 1
        return brackets

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._code, self.position):
            self.position = found.end()
        return found

    def _text(self, pattern: re.Pattern[str]) -> str:
        found = self._take(pattern)
        return found[0] if found else ""
