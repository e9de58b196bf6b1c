"""The edits that a plan can make to one BUILD file. Rules are named as in that file."""

from typing import NamedTuple


class Call(NamedTuple):
    """A list element such as `requirement("click")`."""

    function: str
    argument: str


Element = str | Call
Value = str | bool | int | tuple[Element, ...]


class ChangeList(NamedTuple):
    """Add to and remove from the plain lists of an attribute, which comes and goes as needed."""

    rule: str
    attr: str
    add: tuple[Element, ...] = ()
    remove: tuple[Element, ...] = ()


class ExtendHelper(NamedTuple):
    """Add arguments to the operand `function([...])` of an attribute, which comes as needed."""

    rule: str
    attr: str
    function: str
    arguments: tuple[str, ...]


class SetAttribute(NamedTuple):
    rule: str
    attr: str
    value: Value | None
    """None removes the attribute."""


class ChangeKind(NamedTuple):
    rule: str
    kind: str


class AddRule(NamedTuple):
    rule: str
    kind: str
    attrs: tuple[tuple[str, Value], ...]


class RemoveRule(NamedTuple):
    rule: str


class AddLoad(NamedTuple):
    label: str
    symbol: str
    name: str
    """The name that the file will know it by. An earlier load of that name gives way."""


class AddExport(NamedTuple):
    """List a file in the `exports_files` call with this visibility, which comes as needed."""

    file: str
    visibility: tuple[str, ...]


class RemoveExport(NamedTuple):
    file: str


Edit = (
    ChangeList
    | ExtendHelper
    | SetAttribute
    | ChangeKind
    | AddRule
    | RemoveRule
    | AddLoad
    | AddExport
    | RemoveExport
)
