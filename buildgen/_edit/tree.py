"""A mutable expression that keeps every byte, in the three shapes that editing tells apart."""

from __future__ import annotations

from msgspec import Struct, field


class Atom(Struct, eq=False):
    """An expression whose inside is never edited."""

    code: str
    string: str | None = None
    """Its value, if it is a string literal."""
    binds_loosely: bool = False
    """True if it needs parentheses to be an operand of `+`."""


class Item(Struct, eq=False):
    """An element or an argument, with the text around it in the order of the fields."""

    above: str = ""
    """Whole lines: comments and blanks."""
    indent: str = ""
    """The space before it on its line, whether or not it starts that line."""
    keyword: str = ""
    equals: str = ""
    value: Expression = field(default_factory=lambda: Atom(""))
    comma: str = ""
    trail: str = ""
    """The rest of its line with the line end; empty if more code follows on the line."""


class Brackets(Struct, eq=False):
    """A list or a call. The opener has only a trail, and the closer only what comes before it."""

    function: str = ""
    """Empty for a list."""
    items: list[Item] = []
    opener: Item = field(default_factory=Item)
    closer: Item = field(default_factory=Item)
    space: str = ""
    """Between the function and its parenthesis."""

    def argument(self, keyword: str) -> Item | None:
        return next((item for item in self.items if item.keyword == keyword), None)

    def add_item(self, value: Expression) -> Item:
        """While reading: what seemed to come before the closer turns out to come before this."""
        item, self.closer = self.closer, Item()
        item.value = value
        self.items.append(item)
        return item

    def add_gap(self, gap: str) -> None:
        """While reading: share out the text between the last item so far and whatever is next."""
        first, last = gap.find("\n") + 1, gap.rfind("\n") + 1
        (self.items[-1] if self.items else self.opener).trail = gap[:first]
        self.closer.above, self.closer.indent = gap[first:last], gap[last:]


class Sum(Struct, eq=False):
    """Operands joined by `+`, or a single one, in the parentheses that `start` and `end` hold."""

    operands: list[Expression]
    pluses: list[str] = []
    """Each `+` with the space around it."""
    start: str = ""
    end: str = ""


Expression = Atom | Brackets | Sum


def is_list(value: Expression) -> bool:
    return isinstance(value, Brackets) and not value.function


def code_of(value: Expression) -> str:
    if isinstance(value, Atom):
        return value.code
    if isinstance(value, Sum):
        joined = zip(value.operands, [*value.pluses, value.end], strict=True)
        return value.start + "".join(code_of(operand) + plus for operand, plus in joined)
    inside = value.opener.trail + "".join(map(code_of_item, [*value.items, value.closer]))
    return f"{value.function}{value.space}({inside})" if value.function else f"[{inside}]"


def code_of_item(item: Item) -> str:
    before = f"{item.above}{item.indent}{item.keyword}{item.equals}"
    return f"{before}{code_of(item.value)}{item.comma}{item.trail}"
