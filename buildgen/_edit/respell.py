"""Replaces strings wherever they stand, and marks elements as kept."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TypeVar

from buildgen._bazel.edits import MarkKept, Replacement
from buildgen._bazel.outline import Outline, Statement, Token
from buildgen._edit.error import EditError
from buildgen._edit.order import is_sorted_attribute, load_key, string_key
from buildgen._edit.text import from_bytes, statements
from buildgen._regex import regex

_REST_OF_ELEMENT = regex(r",[ \t]*(#[^\n]*)?\r?\n")
_COMMA = regex(r"[ \t]*,?[ \t]*")


_Item = TypeVar("_Item")
_Span = tuple[int, int]


def respelled(data: bytes, replacements: Iterable[Replacement]) -> bytes:
    outline = Outline(data)
    new = {x.start: x for x in replacements}
    if any(not outline.text.startswith(x.old, x.start) for x in new.values()):
        raise EditError("it has changed since it was read")
    for statement in outline.statements:
        lists: dict[int, list[Token]] = {}
        for token in statement.tokens:
            if token.list_start and token.is_whole and token.string is not None:
                lists.setdefault(token.list_start, []).append(token)
        for elements in lists.values():
            if any(token.start in new for token in elements):
                _tidy(outline.text, statement, elements, new)
    data = _checked(outline, new.values())
    loads = [x.tokens[2] for x in outline.statements if x.function == "load"]
    return (
        _with_loads_sorted(Outline(data), outline) if any(x.start in new for x in loads) else data
    )


def _with_loads_sorted(outline: Outline, before: Outline) -> bytes:
    """Each row of loads that was in order is so again."""
    replacements = []
    spans = {
        x.number: _own_lines(outline.text, x) for x in outline.statements if x.function == "load"
    }
    for run in _runs(spans):
        old, new = (
            [load_key(x.statements[n].tokens[2].string or "") for n in run]
            for x in (before, outline)
        )
        if old == sorted(old):
            start, stop = spans[run[0]][0], spans[run[-1]][1]
            rows = (outline.text[slice(*spans[n])] for _, n in sorted(zip(new, run, strict=True)))
            replacements.append(Replacement(start, outline.text[start:stop], "".join(rows)))
    return _checked(outline, replacements)


def _own_lines(text: str, statement: Statement) -> _Span:
    return statement.tokens[0].start, text.find("\n", statement.tokens[-1].end) + 1 or len(text)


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


def _tidy(
    text: str, statement: Statement, elements: list[Token], new: dict[int, Replacement]
) -> None:
    """Take out the commas and lines of those that go, and sort what buildifier would."""
    spelled = {x: new[x.start].new if x.start in new else x.text for x in elements}
    lines = {x: span for x in elements if (span := _own_line(text, x))}
    new |= _removals(text, [x for x in elements if not spelled[x] and x not in lines])
    is_sorted = is_sorted_attribute(statement.function, elements[0].attr)
    for run in _runs(lines):
        start, stop = lines[run[0]][0], lines[run[-1]][1]
        kept = [token for token in run if spelled[token]]
        if is_sorted and _may_sort(text, start, stop, run):
            kept.sort(key=lambda token: string_key(spelled[token][1:-1]))
        rows = (text[lines[x][0] : x.start] + spelled[x] + text[x.end : lines[x][1]] for x in kept)
        for token in run:
            new.pop(token.start, None)
        new[start] = Replacement(start, text[start:stop], "".join(rows))


def _removals(text: str, elements: list[Token]) -> dict[int, Replacement]:
    """Each takes the comma after it along, or at the end of its list the one before it."""
    found: dict[int, Replacement] = {}
    end_of_list = None
    for token in reversed(elements):
        start, stop = token.start, token.end
        if stop == end_of_list or text.startswith("]", stop):
            start -= len(", ") if text.endswith(", ", 0, start) else 0
            end_of_list = start
        elif comma := _COMMA.match(text, stop):
            stop = comma.end()
        found[token.start] = Replacement(start, text[start:stop], "")
    return found


def _own_line(text: str, token: Token) -> _Span | None:
    start, rest = text.rfind("\n", 0, token.start) + 1, _REST_OF_ELEMENT.match(text, token.end)
    return (start, rest.end()) if rest and not text[start : token.start].strip() else None


def _runs(lines: dict[_Item, _Span]) -> Iterator[list[_Item]]:
    """The items on lines that follow each other."""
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
