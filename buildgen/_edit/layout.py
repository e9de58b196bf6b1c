"""Puts items into a list or a call and takes them out, minding commas, lines and comments."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from buildgen._edit.style import Style
from buildgen._edit.text import comments_in, is_blank
from buildgen._edit.tree import Brackets, Item, code_of


class Place(NamedTuple):
    """Where an expression stands."""

    style: Style
    margin: str = ""
    """The indentation that its closing bracket takes on a line of its own."""
    one_line: bool = False
    """True inside something that its author wrote on one line, and that stays so."""

    def of(self, item: Item, brackets: Brackets) -> "Place":
        """The place of an item's value, given that the brackets stand here."""
        margin = self.margin
        for before, current in pairwise([brackets.opener, *brackets.items]):
            margin = current.indent if before.trail else margin
            if current is item:
                break
        is_packed = len(brackets.items) > 1 and _is_one_line(brackets)
        return Place(self.style, margin, self.one_line or is_packed)


def insert_items(brackets: Brackets, new: Mapping[int, Sequence[Item]], place: Place) -> None:
    """Insert each run of new items before the item at its index."""
    old = brackets.items
    count = len(old) + sum(map(len, new.values()))
    if _is_one_line(brackets) and len(old) <= 1 < count and not place.one_line:
        _spread(brackets, place)
    indent = _line_indent(brackets, place)
    brackets.items = []
    for index, following in enumerate([*old, brackets.closer]):
        for item in new.get(index, ()):
            _append(brackets, item, following, indent, place.style.newline)
        if following is not brackets.closer:
            brackets.items.append(following)


def _is_one_line(brackets: Brackets) -> bool:
    return not any(item.trail for item in (brackets.opener, *brackets.items))


def _spread(brackets: Brackets, place: Place) -> None:
    brackets.opener.trail, brackets.closer.indent = place.style.newline, place.margin
    for item in brackets.items:
        item.indent = place.margin + place.style.indent
        item.comma, item.trail = item.comma or ",", place.style.newline


def _line_indent(brackets: Brackets, place: Place) -> str | None:
    """The indentation of an item on a line of its own; None if they are all on one line."""
    for before, item in pairwise([brackets.opener, *brackets.items]):
        if before.trail:
            return item.indent.lstrip("\f")
    return place.margin + place.style.indent if brackets.opener.trail else None


def _append(
    brackets: Brackets, item: Item, following: Item, indent: str | None, newline: str
) -> None:
    previous = brackets.items[-1] if brackets.items else brackets.opener
    is_first, is_last = not brackets.items, following is brackets.closer
    brackets.items.append(item)
    item.comma = ","
    if previous.trail and indent is not None:
        item.indent, item.trail = indent, "\r\n" if previous.trail.endswith("\r\n") else "\n"
    elif is_first and is_last:
        item.comma = ""
    elif is_first:
        item.indent, following.indent = following.indent, " "
        if following.trail and indent is not None:
            item.trail, following.indent = newline, indent
    elif is_last and indent is not None:
        previous.trail, item.indent = newline, indent
    elif previous.trail:
        _append_before_line_end(previous, item, newline)
    else:
        item.indent = " "
    if not is_first and is_last and not previous.comma:
        previous.comma, item.comma = ",", ""


def _append_before_line_end(previous: Item, item: Item, newline: str) -> None:
    """After `[a,` and a line end, with only the closing bracket on the next line."""
    item.indent = " "
    if is_blank(previous.trail):
        previous.trail, item.trail = "", previous.trail
    else:
        item.trail = newline


def remove_items(brackets: Brackets, doomed: Collection[Item], newline: str) -> None:
    """Take items out. A trailing comment goes with its item; the others stay where they are."""
    old, brackets.items = brackets.items, []
    for item, following in pairwise([*old, brackets.closer]):
        if item in doomed:
            _close_gap(brackets, item, following, newline)
        else:
            brackets.items.append(item)
    if not brackets.items and is_blank(brackets.opener.trail + brackets.closer.above):
        brackets.opener, brackets.closer = Item(), Item()


def _close_gap(brackets: Brackets, item: Item, following: Item, newline: str) -> None:
    previous = brackets.items[-1] if brackets.items else brackets.opener
    is_last = following is brackets.closer
    lift_comments(item, previous, newline)
    if "#" in item.above or (brackets.items and not is_last and not following.above):
        following.above = item.above + following.above
    if is_last and not item.comma and previous.comma == ",":
        previous.comma = ""
    if not item.trail:
        if is_last and is_blank(previous.trail + following.above):
            previous.trail = following.above = ""
        elif previous.trail or not brackets.items:
            following.indent = item.indent
    elif not previous.trail:
        if brackets.items:
            previous.trail = item.trail
        elif following.above:
            previous.trail = newline
        elif not is_last:
            following.indent = item.indent


def lift_comments(item: Item, previous: Item, newline: str) -> None:
    """Move the own-line comments inside an item above it, before its value is thrown away."""
    for comment, is_alone in comments_in(item.equals + code_of(item.value) + item.comma):
        if is_alone:
            previous.trail = previous.trail or newline
            item.above += item.indent + comment + newline
