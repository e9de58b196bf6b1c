"""The operands of `+` in an attribute: finding, adding, dropping and lining them up."""

from collections.abc import Collection, Iterator

from buildgen._edit.layout import Place
from buildgen._edit.text import is_blank
from buildgen._edit.tree import Atom, Brackets, Expression, Sum, code_of, is_list
from buildgen._regex import regex

_PLUS = " + "
_LINE_BREAK = regex(r" \+\r?\n( *)")


def as_sum(value: Expression) -> Sum:
    return value if isinstance(value, Sum) and not value.start else Sum([value])


def operands(value: Expression, place: Place) -> Iterator[tuple[Brackets, Place]]:
    """The lists and calls that are added up, through any parentheses."""
    if isinstance(value, Brackets):
        yield value, place
    elif isinstance(value, Sum):
        for before, operand in zip([value.start, *value.pluses], value.operands, strict=True):
            if "\n" in before:
                place = place._replace(margin=before.rpartition("\n")[2])
            yield from operands(operand, place)


def add_operand(total: Sum, operand: Expression, *, in_front: bool) -> None:
    match total.operands:
        case [Atom(binds_loosely=True) as loose]:
            total.operands = [Sum([loose], start="(", end=")")]
    if total.operands:
        total.pluses.insert(0 if in_front else len(total.pluses), _PLUS)
    total.operands.insert(0 if in_front else len(total.operands), operand)


def drop_operands(total: Sum, doomed: Collection[Expression]) -> None:
    """Drop each with one of its `+`, unless a comment would go too. The last operand stays."""
    for index in reversed(range(len(total.operands))):
        operand = total.operands[index]
        if isinstance(operand, Sum):
            drop_operands(operand, doomed)
        elif operand in doomed and total.pluses:
            plus = min(index, len(total.pluses) - 1)
            if is_blank(total.pluses[plus].replace("+", "")):
                del total.operands[index], total.pluses[plus]


class Alignment:
    """Keeps a sum that is broken after a `+` as buildifier lays it out.

    Up to the last such break, buildifier indents the operands to the column where the sum starts.
    It undoes a break that follows a list of several lines.
    """

    def __init__(self, total: Sum, margin: str, column: int) -> None:
        self.total, self.margin, self.column = total, margin, " " * column
        breaks = [_LINE_BREAK.fullmatch(plus) for plus in total.pluses if "\n" in plus]
        self.applies = bool(breaks) and all(found and found[1] == self.column for found in breaks)
        self.before = self._margins() if self.applies else {}

    def place_of(self, operand: Expression, place: Place) -> Place:
        return place._replace(margin=self.before.get(operand, place.margin))

    def restore(self) -> None:
        if not self.applies:
            return
        total = self.total
        for index, operand in enumerate(total.operands[:-1]):
            if _is_long_list(operand) or _is_list_like(total.operands[index + 1]):
                total.pluses[index] = _PLUS
        total.operands = [
            _shifted(operand, self.before.get(operand, self.margin), margin)
            for operand, margin in self._margins().items()
        ]

    def _margins(self) -> dict[Expression, str]:
        breaks = [index for index, plus in enumerate(self.total.pluses, 1) if "\n" in plus]
        return {
            operand: self.column if breaks and index <= breaks[-1] else self.margin
            for index, operand in enumerate(self.total.operands)
        }


def _is_list_like(value: Expression) -> bool:
    if isinstance(value, Brackets) and value.function and len(value.items) == 1:
        return not value.items[0].keyword and _is_list_like(value.items[0].value)
    return is_list(value)


def _is_long_list(value: Expression) -> bool:
    if not isinstance(value, Brackets):
        return False
    return bool(value.opener.trail) or (_is_list_like(value) and "\n" in code_of(value))


def _shifted(value: Expression, old: str, new: str) -> Expression:
    return value if old == new else Atom(code_of(value).replace("\n" + old, "\n" + new))
