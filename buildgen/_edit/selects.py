"""Adds and removes the elements of plain `select` calls. One that changes is laid out anew."""

from collections.abc import Iterable

from buildgen._bazel.edits import ChangeSelect, Element
from buildgen._bazel.selects import DEFAULT_CONDITION, plain_branches
from buildgen._edit.layout import Place
from buildgen._edit.lists import in_order, new_list
from buildgen._edit.meaning import expression
from buildgen._edit.sums import add_operand
from buildgen._edit.tree import Atom, Brackets, Expression, Item, Sum, code_of

_Table = dict[str, list[Element]]


def change_selects(total: Sum, edits: list[ChangeSelect], place: Place) -> set[Expression]:
    """Returns the empty lists that have taken the place of emptied ones."""
    removed = {pair for edit in edits for pair in edit.remove}
    adding, emptied = [pair for edit in edits for pair in edit.add], set[Expression]()
    for index, operand in enumerate(total.operands if edits else ()):
        if (old := _table_of(operand)) is None:
            continue
        new = {key: [x for x in each if (key, x) not in removed] for key, each in old.items()}
        # A key may come or go only where that takes nothing from the default, and gives it nothing.
        if new.get(DEFAULT_CONDITION) == []:
            joining = [pair for pair in adding if _kinds(old) == _kinds([pair[0]])]
            adding = [pair for pair in adding if pair not in joining]
            new = _with_elements(new, joining) if joining else new
            new = {k: x for k, x in new.items() if x or not old[k] or k == DEFAULT_CONDITION}
        if new != old:
            total.operands[index] = _select(new, place) if any(new.values()) else Brackets()
            emptied |= set() if any(new.values()) else {total.operands[index]}
    for kind in sorted(_kinds(key for key, _ in adding)):
        own = [pair for pair in adding if _kinds([pair[0]]) == {kind}]
        table = _with_elements({DEFAULT_CONDITION: []}, own)
        add_operand(total, _select(table, place), in_front=False)
    return emptied


def _table_of(operand: Expression) -> _Table | None:
    if not (isinstance(operand, Brackets) and operand.function == "select"):
        return None
    code = code_of(operand)
    branches = None if "#" in code else plain_branches(expression(code))
    return {key: [x for x, _ in each] for key, each in branches.items()} if branches else None


def _kinds(keys: Iterable[str]) -> set[str]:
    """The keys of one package, such as `@platforms//os`, exclude each other."""
    return {key.partition(":")[0] for key in keys if key != DEFAULT_CONDITION}


def _with_elements(table: _Table, added: list[tuple[str, Element]]) -> _Table:
    keys = sorted({*table, *(key for key, _ in added)}, key=lambda x: (x == DEFAULT_CONDITION, x))
    return {k: in_order([*table.get(k, ()), *(x for key, x in added if key == k)]) for k in keys}


def _select(table: _Table, place: Place) -> Brackets:
    style = place.style
    inner = place._replace(margin=place.margin + style.indent)
    rows = (
        f"{inner.margin}{style.string(key)}: {code_of(new_list(each, inner))},{style.newline}"
        for key, each in table.items()
    )
    return Brackets(
        "select", [Item(value=Atom(f"{{{style.newline}{''.join(rows)}{place.margin}}}"))]
    )
