"""The edits that a plan can make to one BUILD file. Rules are named as in that file."""

from dataclasses import dataclass
from typing import NamedTuple


class Call(NamedTuple):
    """A list element such as `requirement("click")`."""

    function: str
    argument: str


@dataclass(frozen=True)
class Code:
    """An expression as some other rule has it."""

    text: str


Element = str | Call
Value = str | bool | int | Code | tuple[Element, ...]


class ChangeList(NamedTuple):
    """Add to and remove from the plain lists of an attribute, which comes and goes as needed."""

    rule: str
    attr: str
    add: tuple[Element, ...] = ()
    remove: tuple[Element, ...] = ()
    stays_if_empty: bool = False


class ExtendHelper(NamedTuple):
    """Add arguments to the operand `function([...])` of an attribute, which comes as needed."""

    rule: str
    attr: str
    function: str
    arguments: tuple[str, ...]


class ChangeSelect(NamedTuple):
    """Add and remove elements, each under a key, in the plain `select` operands of an attribute."""

    rule: str
    attr: str
    add: tuple[tuple[str, Element], ...] = ()
    remove: tuple[tuple[str, Element], ...] = ()


class SetAttribute(NamedTuple):
    """Give an attribute a new value. None removes it."""

    rule: str
    attr: str
    value: Value | None


class ChangeKind(NamedTuple):
    """Call another macro."""

    rule: str
    kind: str


class AddRule(NamedTuple):
    """Add a rule at the end of the file, or before the statement on a line."""

    rule: str
    kind: str
    attrs: tuple[tuple[str, Value], ...]
    before_line: int = 0


class RemoveRule(NamedTuple):
    """Delete a rule, with the comments that are about it."""

    rule: str


class AddLoad(NamedTuple):
    """Load a symbol as `name`. An earlier load of that name gives way."""

    label: str
    symbol: str
    name: str


class AddExport(NamedTuple):
    """List a file in the `exports_files` call with this visibility, which comes as needed."""

    file: str
    visibility: tuple[str, ...]


class RemoveExport(NamedTuple):
    """Take a file out of `exports_files`."""

    file: str


class Replacement(NamedTuple):
    """Other text for a part of a file, which starts at an offset of its `Outline`."""

    start: int
    old: str
    new: str


class Respell(NamedTuple):
    """Replace strings, and keep sorted what was. An element that is replaced by nothing goes."""

    replacements: tuple[Replacement, ...]


class CopyStatements(NamedTuple):
    """Add statements of another BUILD file, by their numbers, with the comments about them."""

    source: bytes
    numbers: tuple[int, ...]
    replacements: tuple[Replacement, ...]
    before_line: int = 0


class MarkKept(NamedTuple):
    """Put a comment after an element of a rule's list, once all other edits are made."""

    rule: str
    attr: str
    element: str
    comment: str


class StartFile(NamedTuple):
    """What a new file holds before its other edits."""

    data: bytes


class RemoveFile(NamedTuple):
    """Delete the file, whatever its other edits are."""


StatementEdit = (
    ChangeList
    | ChangeSelect
    | ExtendHelper
    | SetAttribute
    | ChangeKind
    | AddRule
    | RemoveRule
    | AddLoad
    | AddExport
    | RemoveExport
)
Edit = StatementEdit | Respell | CopyStatements | MarkKept | StartFile | RemoveFile
