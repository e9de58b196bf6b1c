"""Edits to the attributes of one call."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

from buildgen._bazel.edits import (
    ChangeList,
    ChangeSelect,
    Code,
    Element,
    ExtendHelper,
    SetAttribute,
    Value,
)
from buildgen._edit.error import EditError
from buildgen._edit.layout import Place, insert_items, lift_comments, remove_items
from buildgen._edit.lists import change_elements, elements_in, in_order, new_list
from buildgen._edit.order import attribute_key, is_sorted_attribute
from buildgen._edit.selects import change_selects
from buildgen._edit.style import Style
from buildgen._edit.sums import Alignment, add_operand, as_sum, drop_operands, operands
from buildgen._edit.text import from_text, identifier
from buildgen._edit.tree import Atom, Brackets, Expression, Item, Sum, code_of, is_list

AttributeEdit = ChangeList | ChangeSelect | ExtendHelper | SetAttribute
_Key = TypeVar("_Key", tuple[int, str], tuple[bool, str])


def edit_attribute(call: Brackets, edits: Sequence[AttributeEdit], style: Style) -> None:
    """Make the edits of one attribute: the last value that is set, then the changes after it."""
    attr = identifier(edits[0].attr)
    changes: list[ChangeList | ChangeSelect | ExtendHelper] = []
    setting = None
    for edit in edits:
        if isinstance(edit, SetAttribute):
            setting, changes = edit, []
        else:
            changes.append(edit)
    if setting:
        set_attribute(call, attr, setting.value, style)
    add = [x for change in changes if isinstance(change, ChangeList) for x in change.add]
    remove = {x for change in changes if isinstance(change, ChangeList) for x in change.remove}
    helpers: dict[str, list[str]] = defaultdict(list)
    for change in changes:
        if isinstance(change, ExtendHelper) and change.arguments:
            helpers[identifier(change.function)] += change.arguments
    selects = [change for change in changes if isinstance(change, ChangeSelect)]
    if add or remove or helpers or selects:
        emptied = _change_lists(call, attr, add, remove.difference(add), helpers, selects, style)
        if emptied and not any(isinstance(x, ChangeList) and x.stays_if_empty for x in changes):
            remove_items(call, {emptied}, style.newline)


def set_attribute(call: Brackets, attr: str, value: Value | None, style: Style) -> None:
    item = call.argument(attr)
    if value is None:
        if item:
            remove_items(call, {item}, style.newline)
        return
    item = item or _new_attribute(call, attr, style)
    place = Place(style).of(item, call)
    if isinstance(value, tuple) and is_sorted_attribute(call.function, attr):
        if _update_in_place(item.value, value, place):
            return
        value = tuple(in_order(value))
    lift_comments(item, [call.opener, *call.items][call.items.index(item)], style.newline)
    if "#" in item.equals + item.comma:
        item.equals, item.comma = style.equals, ","
    if isinstance(value, tuple):
        item.value = new_list(value, place)
    elif isinstance(value, Code):
        item.value = Atom(re.sub(r"\r?\n", style.newline, from_text(value.text)))
    else:
        item.value = Atom(style.string(value) if isinstance(value, str) else str(value))


def _update_in_place(old: Expression, wanted: Sequence[Element], place: Place) -> bool:
    """Reach a list from a plain one by adding and removing, so that its comments stay put."""
    if not isinstance(old, Brackets) or old.function:
        return False
    held = set(elements_in(old))
    if len(held) != len(old.items):
        return False
    change_elements(old, set(wanted) - held, held - set(wanted), place, is_sorted=True)
    return True


def _new_attribute(call: Brackets, attr: str, style: Style) -> Item:
    item = Item(keyword=attr, equals=style.equals, value=Atom("None"))
    ranks = [attribute_key(other.keyword) if other.keyword else (-99, "") for other in call.items]
    insert_items(call, {index_after(ranks, attribute_key(attr)): [item]}, Place(style))
    return item


def index_after(ranks: Sequence[_Key], rank: _Key) -> int:
    """The index after the greatest lesser rank, which suits sorted and unsorted ranks alike."""
    lesser = [(other, index) for index, other in enumerate(ranks, 1) if other <= rank]
    return max(lesser)[1] if lesser else 0


def _change_lists(
    call: Brackets,
    attr: str,
    add: Sequence[Element],
    remove: set[Element],
    helpers: dict[str, list[str]],
    selects: list[ChangeSelect],
    style: Style,
) -> Item | None:
    """Returns the argument if this leaves nothing in it."""
    item = call.argument(attr) or _new_attribute(call, attr, style)
    place = Place(style).of(item, call)
    is_unset = isinstance(item.value, Atom) and item.value.code == "None"
    value = _Value(Sum([]) if is_unset else as_sum(item.value), place, item)
    emptied = value.change(add, remove, is_sorted=is_sorted_attribute(call.function, attr))
    for function, arguments in helpers.items():
        value.extend_helper(function, arguments)
    emptied |= change_selects(value.total, selects, place)
    drop_operands(value.total, emptied)
    value.alignment.restore()
    item.value = value.total
    left = [operand for operand, _ in operands(value.total, place)]
    return item if len(left) == 1 and left[0] in emptied and _is_bare(item) else None


def _is_bare(item: Item) -> bool:
    """True for an empty list with no comment in, above or after it."""
    code = code_of(item.value)
    return "+" not in code and "#" not in item.above + item.equals + code + item.comma + item.trail


class _Value:
    """The value of a list attribute, as a sum of lists, helper calls and anything else."""

    def __init__(self, total: Sum, place: Place, item: Item) -> None:
        self.total, self.place = total, place
        column = len(place.margin + item.keyword + item.equals)
        self.alignment = Alignment(total, place.margin, column)

    def change(
        self, add: Sequence[Element], remove: set[Element], *, is_sorted: bool
    ) -> set[Expression]:
        """Return the lists that this leaves with neither elements nor comments."""
        lists = [(operand, place) for operand, place in self._operands() if not operand.function]
        held = {element for target, _ in lists for element in elements_in(target)}
        if missing := remove - held:
            raise EditError(f"{in_order(missing)[0]!r} is not in a plain list")
        new = set(add) - held
        if new and not lists:
            add_operand(self.total, new_list(in_order(new), self.place), in_front=True)
        filled = [target for target, _ in lists if target.items]
        for target, place in lists:
            change_elements(target, new, remove, place, is_sorted=is_sorted)
            new = set()
        return {target for target in filled if not target.items and code_of(target) == "[]"}

    def extend_helper(self, function: str, arguments: Sequence[str]) -> None:
        lists = [
            (argument, place.of(call.items[0], call))
            for call, place in self._operands()
            if call.function == function and len(call.items) == 1 and not call.items[0].keyword
            if isinstance(argument := call.items[0].value, Brackets) and is_list(argument)
        ]
        new = set(arguments).difference(*(elements_in(target) for target, _ in lists))
        if lists:
            target, place = lists[0]
            change_elements(target, new, set(), place, is_sorted=False)
        else:
            call = Brackets(function, [Item(value=new_list(in_order(new), self.place))])
            add_operand(self.total, call, in_front=False)

    def _operands(self) -> list[tuple[Brackets, Place]]:
        if not self.total.operands:
            return []
        found = operands(self.total, self.place)
        return [(operand, self.alignment.place_of(operand, place)) for operand, place in found]
