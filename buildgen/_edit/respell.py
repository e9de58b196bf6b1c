"""Replaces strings wherever they stand, and marks elements as kept."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import groupby

from buildgen._bazel.edits import MarkKept, Replacement
from buildgen._bazel.outline import Outline, Statement, Token
from buildgen._edit.error import EditError
from buildgen._edit.order import is_sorted_attribute, string_key
from buildgen._edit.text import from_bytes, statements

_REST_OF_ELEMENT = re.compile(r",[ \t]*(#[^\n]*)?\r?\n")
_COMMA = re.compile(r"[ \t]*,?[ \t]*")


def respelled(data: bytes, replacements: Iterable[Replacement]) -> bytes:
    outline = Outline(data)
    new = {x.start: x for x in replacements}
    if any(not outline.text.startswith(x.old, x.start) for x in new.values()):
        raise EditError("it has changed since it was read")
    for statement in outline.statements:
        for elements in _lists(statement):
            if any(token.start in new for token in elements):
                _tidy(outline.text, statement, elements, new)
    return _checked(outline, new.values())


def with_keep_marks(data: bytes, marks: Iterable[MarkKept]) -> bytes:
    outline, comments = Outline(data), []
    for mark in marks:
        for token in outline.rules[mark.rule].argument(mark.attr):
            if token.string == mark.element:
                rest = outline.text[token.end :].partition("\n")[0].rstrip("\r")
                comments.append(Replacement(token.end + len(rest), "", f"  {mark.comment}"))
    return _checked(outline, comments)


def _checked(outline: Outline, replacements: Iterable[Replacement]) -> bytes:
    pieces, position = [], 0
    for start, old, new in sorted(replacements):
        if start < position:
            raise EditError("two edits of it overlap")
        pieces += [outline.text[position:start], new]
        position = start + len(old)
    data = "".join([*pieces, outline.text[position:]]).encode("utf-8", "surrogateescape")
    statements(from_bytes(data.removeprefix(BOM_UTF8)))
    if len(Outline(data).statements) != len(outline.statements):
        raise EditError("the edited text failed its check: other statements than planned")
    return data


def _lists(statement: Statement) -> Iterator[list[Token]]:
    """For each list, the strings that are elements by themselves."""
    found, opened = statement.tokens, list[list[Token]]()
    for index, token in enumerate(found):
        if token.text in "([{":
            opened.append([])
        elif token.text in ")]}" and opened:
            elements = opened.pop()
            yield elements if token.text == "]" else []
        elif opened and token.string is not None and found[index - 1].text in "[,":
            opened[-1] += [token] if found[index + 1].text in ",]" else []


def _tidy(
    text: str, statement: Statement, elements: list[Token], new: dict[int, Replacement]
) -> None:
    """Bazel refuses a label that is listed twice, and buildifier sorts most lists of them."""
    if not is_sorted_attribute(statement.function, elements[0].attr):
        return
    spelled = {x: new[x.start].new if x.start in new else x.text for x in elements}
    unchanged = {x.text[1:-1] for x in elements if x.start not in new}
    repeats = set()
    for token in (x for x in elements if x.start in new):
        if spelled[token][1:-1] in unchanged:
            repeats.add(token)
        unchanged.add(spelled[token][1:-1])
    lines = {x: span for x in elements if (span := _own_line(text, x))}
    for token in repeats - lines.keys():
        comma = _COMMA.match(text, token.end)
        new[token.start] = Replacement(token.start, token.text + (comma[0] if comma else ""), "")
    for run in _runs(lines):
        start, stop = lines[run[0]][0], lines[run[-1]][1]
        kept = [token for token in run if token not in repeats]
        if _may_sort(text, start, stop, run):
            kept.sort(key=lambda token: string_key(spelled[token][1:-1]))
        rows = (text[lines[x][0] : x.start] + spelled[x] + text[x.end : lines[x][1]] for x in kept)
        for token in run:
            new.pop(token.start, None)
        new[start] = Replacement(start, text[start:stop], "".join(rows))


def _own_line(text: str, token: Token) -> tuple[int, int] | None:
    start, rest = text.rfind("\n", 0, token.start) + 1, _REST_OF_ELEMENT.match(text, token.end)
    return (start, rest.end()) if rest and not text[start : token.start].strip() else None


def _runs(lines: dict[Token, tuple[int, int]]) -> Iterator[list[Token]]:
    """The elements on lines that follow each other."""
    first, last_stop, firsts = 0, -1, {}
    for token, (start, stop) in lines.items():
        first = firsts[token] = first if start == last_stop else start
        last_stop = stop
    return (list(run) for _, run in groupby(lines, firsts.__getitem__))


def _may_sort(text: str, start: int, stop: int, run: list[Token]) -> bool:
    """Only what was in order, and has no comment above it that is about its first line."""
    above = text[text.rfind("\n", 0, start - 1) + 1 : start].lower()
    if "do not sort" in above + text[start:stop].lower():
        return False
    keys = [string_key(token.text[1:-1]) for token in run]
    return keys == sorted(keys) and ("keep sorted" in above or not above.lstrip().startswith("#"))
