"""Adds and removes the elements of one list, in the order that buildifier would give them."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence, Set
from itertools import pairwise, takewhile
from typing import NamedTuple

from buildgen._bazel.edits import Call, Element
from buildgen._edit.layout import Place, insert_items, remove_items
from buildgen._edit.order import string_key
from buildgen._edit.style import Style
from buildgen._edit.text import identifier, lines_of
from buildgen._edit.tree import Atom, Brackets, Expression, Item, Sum
from buildgen._regex import regex

_KEEP_SORTED = regex("keep sorted", re.IGNORECASE)
_KEEP = regex(r"\bkeep\b(?! sorted)", re.IGNORECASE)
_DO_NOT_SORT = regex("do not sort", re.IGNORECASE)


def element_of(value: Expression) -> Element | None:
    match value:
        case Atom(string=string):
            return string
        case Brackets(function, [Item(keyword="", value=Atom(string=str(argument)))]) if function:
            return Call(function, argument)
        case Sum([inner]):
            return element_of(inner)
    return None


def new_list(elements: Iterable[Element], place: Place) -> Brackets:
    made = Brackets()
    insert_items(made, {0: [_new_item(element, place.style) for element in elements]}, place)
    return made


def in_order(elements: Iterable[Element]) -> list[Element]:
    """Strings, then calls by function, without repeats."""
    return sorted(set(elements), key=_key)


def _key(element: Element) -> tuple[str, str]:
    """The family that an element is ordered within, and its rank there."""
    if isinstance(element, Call):
        return element.function, string_key(element.argument.lower()) + element.argument
    return "", string_key(element)


def _new_item(element: Element, style: Style) -> Item:
    if isinstance(element, Call):
        argument = _new_item(element.argument, style)
        return Item(value=Brackets(identifier(element.function), [argument]))
    return Item(value=Atom(style.string(element), element))


def elements_in(target: Brackets) -> list[Element]:
    return [x for item in target.items if (x := element_of(item.value)) is not None]


def change_elements(
    target: Brackets,
    add: Collection[Element],
    remove: Set[Element],
    place: Place,
    *,
    is_sorted: bool,
) -> None:
    """`is_sorted` says whether buildifier sorts the attribute that the list is in."""
    doomed = {item for item in target.items if element_of(item.value) in remove}
    if add:
        stays_short = len(target.items) + len(add) - len(doomed) <= 1
        _add(target, add, place._replace(one_line=place.one_line or stays_short), is_sorted)
    if doomed:
        _remove(target, doomed, place.style, is_sorted)


def _add(target: Brackets, elements: Iterable[Element], place: Place, is_sorted: bool) -> None:
    first = target.items[0] if target.items else target.closer
    style = place.style
    if isinstance(first.value, Atom):
        style = style.as_in(first.value.code)
    slots = _Slots(target)
    new: dict[int, list[Item]] = defaultdict(list)
    placed = [(slots.find(element), element) for element in in_order(elements)]
    for slot, element in sorted(placed, key=lambda pair: pair[0]):
        item = _new_item(element, style)
        slot = slot if is_sorted else _past_options(target, slot)
        if slot.leads and (slots.has_groups or (slots.is_frozen and not target.items)):
            _take_heading(item, target.items[slot.position] if target.items else target.closer)
        new[slot.position].append(item)
    insert_items(target, new, place)


def _take_heading(item: Item, following: Item) -> None:
    """Go below the comments that head a group, but never between an element and its keep mark."""
    item.above = "".join(takewhile(lambda x: not _KEEP.search(x), lines_of(following.above)))
    following.above = following.above.removeprefix(item.above)


class _Slot(NamedTuple):
    position: int
    leads: bool
    """True if it belongs with the element that follows, and False with the one before."""


def _past_options(target: Brackets, slot: _Slot) -> _Slot:
    """In a command line, what follows an option may be its value."""
    while 0 < slot.position < len(target.items):
        before = element_of(target.items[slot.position - 1].value)
        if not (isinstance(before, str) and before.startswith("-") and "=" not in before):
            break
        slot = _Slot(slot.position + 1, leads=False)
    return slot


class _Slots:
    """Finds where an element goes: beside the one most like it.

    In a sorted list that is its sorted place. In any other it is the most natural one, and each
    stretch that is in order stays so.
    """

    def __init__(self, target: Brackets) -> None:
        self.target = target
        marks = _marks(target)
        self.is_frozen = bool(_DO_NOT_SORT.search(marks))
        self.has_groups = bool(_KEEP_SORTED.search(marks))
        self.families: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for index, item in enumerate(target.items):
            if (element := element_of(item.value)) is not None:
                family, rank = _key(element)
                self.families[family].append((rank, index))
        for members in self.families.values():
            members.sort()

    def find(self, element: Element) -> _Slot:
        items = self.target.items
        family, rank = _key(element)
        members = self.families[family]
        if items and (self.is_frozen or (family and not members)):
            return _Slot(len(items), leads=False)
        if not members:
            return _Slot(0, leads=True)
        position = bisect(members, (rank,))
        if position == len(members):
            return _Slot(members[-1][1] + 1, leads=False)
        next_rank, next_index = members[position]
        above = items[next_index].above
        is_about_next = bool(_KEEP.search(above) if self.has_groups else above)
        if position == 0:
            # Above a comment inside the list it would join a group that it does not sort into.
            return _Slot(0 if self.has_groups and is_about_next else next_index, leads=True)
        last_rank, last_index = members[position - 1]
        if is_about_next or _likeness(rank, next_rank) <= _likeness(rank, last_rank):
            return _Slot(last_index + 1, leads=False)
        return _Slot(next_index, leads=True)


def _likeness(one: str, other: str) -> int:
    """The length of the prefix that they share."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def _marks(target: Brackets) -> str:
    """The comments in which buildifier looks for orders about the whole list."""
    first = target.items[0] if target.items else target.closer
    return target.opener.trail + first.above + first.trail


def _remove(target: Brackets, doomed: Set[Item], style: Style, is_sorted: bool) -> None:
    if target.items[0] in doomed:
        _save_mark(target.items[0], target.opener)
    may_join_runs = any(isinstance(element_of(item.value), Call) for item in doomed)
    was_in_order = may_join_runs and not _unsorted_runs(target, is_sorted)
    remove_items(target, doomed, style.newline)
    if was_in_order:
        # A call stood between two runs of strings, and buildifier now sorts them as one.
        for run in _unsorted_runs(target, is_sorted):
            _sort(run)


def _save_mark(first: Item, opener: Item) -> None:
    """An order to buildifier that trails the first element is about the list, and must stay."""
    if opener.trail and (_DO_NOT_SORT.search(first.trail) or _KEEP_SORTED.search(first.trail)):
        first.above += first.indent + first.trail.lstrip(" \t")


def _unsorted_runs(target: Brackets, is_sorted: bool) -> list[list[Item]]:
    """The runs of strings that buildifier would reorder."""
    marks = _marks(target)
    has_comments = any("#" in item.above for item in (*target.items, target.closer))
    if _DO_NOT_SORT.search(marks) or not (
        _KEEP_SORTED.search(marks) or (is_sorted and not has_comments)
    ):
        return []
    runs: list[list[Item]] = [[]]
    for item in target.items:
        is_string = isinstance(element_of(item.value), str)
        if "#" in item.above or not is_string:
            runs.append([])
        if is_string:
            runs[-1].append(item)
    return [run for run in runs if any(_rank(a) > _rank(b) for a, b in pairwise(run))]


def _rank(item: Item) -> str:
    return string_key(str(element_of(item.value)))


def _sort(run: Sequence[Item]) -> None:
    """Values move with their trailing comments. The layout stays."""
    contents = [(item.value, item.trail) for item in sorted(run, key=_rank)]
    own_lines = all(item.trail for item in run)
    for item, (value, trail) in zip(run, contents, strict=True):
        item.value, item.trail = value, trail if own_lines else item.trail
