"""Adds, changes and removes rules."""

import ast
from collections import defaultdict
from collections.abc import Sequence

from buildgen._bazel.edits import AddRule, ChangeKind, RemoveRule, StatementEdit
from buildgen._edit.calls import AttributeEdit, edit_attribute, set_attribute
from buildgen._edit.document import (
    Block,
    Document,
    OpenCall,
    lasting_comments,
    new_block,
    written_block,
)
from buildgen._edit.error import EditError
from buildgen._edit.plain_rule import plain_rule_code
from buildgen._edit.style import Style
from buildgen._edit.text import identifier
from buildgen._edit.tree import Brackets

_Change = AttributeEdit | ChangeKind


def edit_rules(document: Document, edits: Sequence[StatementEdit]) -> None:
    """Removals come first, then additions. Changes apply to the rules that are then there."""
    changes: dict[str, list[_Change]] = defaultdict(list)
    for edit in edits:
        if isinstance(edit, _Change):
            changes[edit.rule].append(edit)
    blocks = _blocks_by_name(document)
    for name in dict.fromkeys(edit.rule for edit in edits if isinstance(edit, RemoveRule)):
        block = _find(blocks, name)
        block.remove(lasting_comments(block))
        blocks[name] = []
    for edit in edits:
        if isinstance(edit, AddRule):
            if blocks.get(edit.rule):
                raise EditError(f"there is already a rule named {edit.rule!r}")
            block = _new_rule(edit, changes.pop(edit.rule, []), document.style)
            document.insert(block, edit.before_line)
            blocks[edit.rule] = [block]
    for name, its_changes in changes.items():
        if blocks.get(name) != []:
            _change_block(_find(blocks, name), its_changes, document.style)


def _blocks_by_name(document: Document) -> dict[str, list[Block]]:
    found: dict[str, list[Block]] = {}
    for block in document.blocks:
        for call in block.calls:
            for keyword in call.keywords:
                if keyword.arg == "name" and isinstance(keyword.value, ast.Constant):
                    found.setdefault(str(keyword.value.value), []).append(block)
    return found


def _find(blocks: dict[str, list[Block]], name: str) -> Block:
    if name not in blocks:
        raise EditError(f"no top-level rule is named {name!r}")
    block, *others = blocks[name]
    if others:
        raise EditError(f"several rules are named {name!r}")
    if len(block.nodes) > 1:
        raise EditError(f"rule {name!r} shares a line with another statement")
    return block


def _new_rule(edit: AddRule, changes: Sequence[_Change], style: Style) -> Block:
    if not changes and (code := plain_rule_code(edit, style)):
        return written_block(edit.kind, code, style)
    call = Brackets(identifier(edit.kind))
    for attr, value in (("name", edit.rule), *edit.attrs):
        if call.argument(attr):
            raise EditError(f"rule {edit.rule!r} is given {attr} twice")
        set_attribute(call, identifier(attr), value, style)
    _change(call, changes, style)
    return new_block(call, style)


def _change_block(block: Block, changes: Sequence[_Change], style: Style) -> None:
    try:
        opened = OpenCall(block, style)
        if any(item.keyword.startswith("*") for item in opened.call.items):
            raise EditError("it takes attributes through * or **")
        _change(opened.call, changes, opened.style)
    except EditError as error:
        raise EditError(f"cannot edit rule {changes[0].rule!r}: {error}") from error
    opened.save()


def _change(call: Brackets, changes: Sequence[_Change], style: Style) -> None:
    by_attribute: dict[str, list[AttributeEdit]] = defaultdict(list)
    for change in changes:
        if isinstance(change, ChangeKind):
            call.function = identifier(change.kind)
        else:
            by_attribute[change.attr].append(change)
    for edits in by_attribute.values():
        edit_attribute(call, edits, style)
