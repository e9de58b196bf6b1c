"""Maintains `exports_files` calls, one for each visibility."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from buildgen._bazel.edits import AddExport, RemoveExport, StatementEdit
from buildgen._edit.calls import set_attribute
from buildgen._edit.document import Block, Document, OpenCall, lasting_comments, new_block
from buildgen._edit.error import EditError
from buildgen._edit.layout import Place, insert_items
from buildgen._edit.lists import change_elements, element_of, in_order, new_list
from buildgen._edit.style import Style
from buildgen._edit.text import comments_in
from buildgen._edit.tree import Brackets, Item

_FUNCTION = "exports_files"
_OPENING_CALLS = ("load", "package", "licenses", _FUNCTION)


class _Exports(NamedTuple):
    block: Block
    files: frozenset[str]
    visibility: frozenset[str] | None
    """None if it is left out, or is not a list of literals."""


def edit_exports(document: Document, edits: Sequence[StatementEdit]) -> None:
    remove = {edit.file for edit in edits if isinstance(edit, RemoveExport)}
    wanted: dict[str, frozenset[str]] = {}
    for edit in edits:
        if isinstance(edit, AddExport):
            visibility = frozenset(edit.visibility)
            if wanted.setdefault(edit.file, visibility) != visibility:
                raise EditError(f"{edit.file!r} cannot be exported with two visibilities")
    if not remove and not wanted:
        return
    calls = list(_read(document))
    if missing := remove.difference(*(call.files for call in calls)):
        raise EditError(f"{min(missing)!r} is not in the plain list of an {_FUNCTION} call")
    new = _by_visibility(wanted, remove, calls)
    holders: dict[str, Block] = {}
    comments: dict[str, str] = {}
    for call in calls:
        leaving = {f for f in call.files & remove if wanted.get(f, ()) != call.visibility}
        coming = new.pop(call.visibility, []) if call.visibility is not None else []
        if leaving or coming:
            holders |= dict.fromkeys(coming, call.block)
            opened = OpenCall(call.block, document.style)
            comments |= _change(opened, coming, leaving, moving=leaving & wanted.keys())
    index = _after_opening(document)
    for position, (visibility, files) in enumerate(new.items(), index):
        document.blocks.insert(position, _new_call(visibility, files, document.style))
        holders |= dict.fromkeys(files, document.blocks[position])
    for file, text in comments.items():
        holders[file].above += text


def _read(document: Document) -> Iterator[_Exports]:
    for block in document.blocks:
        for call in block.calls[:1] if block.function == _FUNCTION else ():
            arguments = dict(zip(("srcs", "visibility"), call.args, strict=False))
            arguments |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
            files, visibility = arguments.get("srcs"), arguments.get("visibility")
            if isinstance(files, ast.List):
                labels = None
                if isinstance(visibility, ast.List):
                    labels = _strings(visibility)
                    labels = labels if len(labels) == len(visibility.elts) else None
                yield _Exports(block, _strings(files), labels)


def _strings(node: ast.List) -> frozenset[str]:
    values = (element.value for element in node.elts if isinstance(element, ast.Constant))
    return frozenset(value for value in values if isinstance(value, str))


def _by_visibility(
    wanted: dict[str, frozenset[str]], remove: Collection[str], calls: Sequence[_Exports]
) -> dict[frozenset[str], list[str]]:
    """The wanted files that are not yet exported as they should be."""
    held = {file: call.visibility for call in calls for file in call.files}
    new = defaultdict(list)
    for file, visibility in wanted.items():
        if held.get(file) != visibility:
            if file in held and file not in remove:
                raise EditError(f"{file!r} is already exported with another visibility")
            new[visibility].append(file)
    return new


def _change(
    opened: OpenCall, coming: Sequence[str], leaving: set[str], moving: set[str]
) -> dict[str, str]:
    """Returns the comments about each file that is moving on to another call."""
    call, block = opened.call, opened.block
    item = call.argument("srcs") or call.items[0]
    files = item.value
    if not isinstance(files, Brackets):
        raise EditError(f"the files of an {_FUNCTION} call are in parentheses")
    place = Place(opened.style).of(item, call)
    entries = ((element_of(entry.value), entry) for entry in files.items)
    comments = {str(x): _take_comments(entry, opened.style) for x, entry in entries if x in moving}
    change_elements(files, coming, leaving, place, is_sorted=bool(item.keyword))
    if files.items:
        opened.save()
        return comments
    header = lasting_comments(block)
    opened.remove_but_for_comments()
    if comments:
        first = next(iter(comments))
        block.above, comments[first] = header, block.above.removeprefix(header) + comments[first]
    return comments


def _take_comments(entry: Item, style: Style) -> str:
    found = comments_in(entry.above + entry.trail)
    if found:
        entry.above, entry.trail = "", entry.trail and style.newline
    return "".join(comment + style.newline for comment, _ in found)


def _after_opening(document: Document) -> int:
    """The index after the loads and `package()`, and after the like calls that follow them."""
    blocks = document.blocks
    packages = (index + 1 for index, block in enumerate(blocks) if block.function == "package")
    end = max(packages, default=document.first_statement())
    for index in range(end, len(blocks)):
        if blocks[index].function in _OPENING_CALLS:
            end = index + 1
        elif blocks[index].code:
            break
    return end


def _new_call(visibility: Collection[str], files: Sequence[str], style: Style) -> Block:
    call, item = Brackets(_FUNCTION), Item()
    insert_items(call, {0: [item]}, Place(style))
    set_attribute(call, "visibility", tuple(visibility), style)
    item.value = new_list(in_order(files), Place(style).of(item, call))
    return new_block(call, style)
