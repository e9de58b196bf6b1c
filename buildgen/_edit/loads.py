"""Adds loads in buildifier's order, and drops the symbols that edits have left unused."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from buildgen._bazel.edits import AddLoad
from buildgen._edit.calls import index_after
from buildgen._edit.document import Block, Document, OpenCall, new_block
from buildgen._edit.error import EditError
from buildgen._edit.layout import Place, insert_items, remove_items
from buildgen._edit.lists import element_of
from buildgen._edit.order import load_key, symbol_key
from buildgen._edit.style import Style
from buildgen._edit.text import identifier
from buildgen._edit.tree import Atom, Brackets, Item
from buildgen._edit.unused import left_unused
from buildgen._starlark.parse import as_load


def edit_loads(document: Document, wanted: Sequence[AddLoad]) -> None:
    """To be called after the rules are edited."""
    held = {block: list(_bindings(block)) for block in document.blocks if block.function == "load"}
    loaded = {load.name: load for loads in held.values() for load in loads}
    unused = left_unused(document, loaded.keys() - {load.name for load in wanted})
    rebound = {load.name for load in wanted if loaded.get(load.name, load) != load}
    unused |= rebound
    loaded = {name: load for name, load in loaded.items() if name not in rebound}
    new = _by_label(wanted, loaded, document) if wanted else {}
    early = set(_leading_loads(document))
    for block, loads in held.items():
        label = loads[0].label if loads else ""
        added = new.get(label, [])
        if added and block not in early and _used_before(document, block, added):
            added = []
        if added or any(load.name in unused for load in loads):
            # A load that is not valid Python stays as it is, and new symbols get their own.
            with suppress(EditError):
                _change_load(OpenCall(block, document.style), added, unused)
                if added:
                    del new[label]
    if new:
        _insert_loads(
            document, new, {block: loads[0].label for block, loads in held.items() if loads}
        )


def _bindings(block: Block) -> Iterator[AddLoad]:
    for label, symbols in filter(None, map(as_load, block.nodes)):
        yield from (AddLoad(label, symbol, name) for name, symbol in symbols.items())


def _by_label(
    wanted: Sequence[AddLoad], loaded: dict[str, AddLoad], document: Document
) -> dict[str, list[AddLoad]]:
    """Those that are not loaded yet, in the order of symbols."""
    assignments = (
        node for block in document.blocks for node in block.nodes if isinstance(node, ast.Assign)
    )
    targets = (x for node in assignments for target in node.targets for x in ast.walk(target))
    assigned = {target.id for target in targets if isinstance(target, ast.Name)}
    known = dict(loaded)
    new: dict[str, list[AddLoad]] = defaultdict(list)
    for load in sorted(wanted, key=lambda load: symbol_key(load.name, load.symbol)):
        if known.get(load.name, load) != load or load.name in assigned:
            raise EditError(f"cannot load {load.name} from {load.label}: the name is taken")
        if load.name not in known:
            known[load.name] = load
            new[load.label].append(load)
    return new


def _leading_loads(document: Document) -> Iterator[Block]:
    for block in document.blocks[document.first_statement() :]:
        if block.function == "load":
            yield block
        elif block.code:
            return


def _used_before(document: Document, load: Block, added: Sequence[AddLoad]) -> bool:
    before = document.blocks[: document.blocks.index(load)]
    return any(new.name in block.code for block in before for new in added)


def _change_load(opened: OpenCall, added: Sequence[AddLoad], unused: Collection[str]) -> None:
    call = opened.call
    ranks = [(False, ""), *(symbol_key(*_names_of(item)) for item in call.items[1:])]
    new: dict[int, list[Item]] = defaultdict(list)
    for load in added:
        index = index_after(ranks, symbol_key(load.name, load.symbol))
        new[index].append(_new_symbol(load, opened.style))
    insert_items(call, new, Place(opened.style, one_line=True))
    doomed = {item for item in call.items[1:] if _names_of(item)[0] in unused}
    if len(doomed) == len(call.items) - 1:
        opened.remove_but_for_comments()
    else:
        remove_items(call, doomed, opened.style.newline)
        opened.save()


def _names_of(item: Item) -> tuple[str, str]:
    symbol = str(element_of(item.value))
    return item.keyword or symbol, symbol


def _new_symbol(load: AddLoad, style: Style) -> Item:
    item = Item(value=Atom(style.string(identifier(load.symbol)), load.symbol))
    if load.name != load.symbol:
        item.keyword, item.equals = identifier(load.name), style.equals
    return item


def _insert_loads(
    document: Document, new: dict[str, list[AddLoad]], labels: dict[Block, str]
) -> None:
    """Each goes after the last load that sorts before it, which keeps every sorted run sorted."""
    waiting = sorted(new, key=load_key)
    after: dict[Block, list[Block]] = defaultdict(list)
    for block in reversed(list(_leading_loads(document))):
        while waiting and load_key(waiting[-1]) >= load_key(labels.get(block, "")):
            after[block].append(_new_load(new[waiting.pop()], document.style))
    first = document.first_statement()
    blocks = document.blocks[:first] + [_new_load(new[label], document.style) for label in waiting]
    for block in document.blocks[first:]:
        blocks += [block, *reversed(after.get(block, ()))]
    document.blocks = blocks


def _new_load(loads: Sequence[AddLoad], style: Style) -> Block:
    call = Brackets("load")
    items = [Item(value=Atom(style.string(loads[0].label)))]
    items += [_new_symbol(load, style) for load in loads]
    insert_items(call, {0: items}, Place(style, one_line=True))
    return new_block(call, style)
