"""Reads an edited file back, and confirms that it differs by the planned edits alone.

Of the editing code's work this takes only the splices, and it trusts none of them: the new text
is made here, from old lines that are copied and new ones that are parsed and compared.
"""

import ast
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse
from operator import itemgetter

from msgspec import Struct

from buildgen._bazel.edits import (
    AddExport,
    AddLoad,
    AddRule,
    RemoveExport,
    RemoveRule,
    StatementEdit,
)
from buildgen._edit.document import Splice
from buildgen._edit.error import EditError
from buildgen._edit.meaning import (
    Term,
    arguments_of,
    function_called,
    loads_of,
    names_read,
    plain_variable,
    rule_name,
    terms_for,
    terms_of,
)
from buildgen._edit.text import statements, words_of
from buildgen._edit.verify_rule import check_rule
from buildgen._regex import regex
from buildgen._starlark.parse import comments

_Export = tuple[Term, frozenset[Term] | None, str]
"""A file, its visibility, and the other arguments of its call."""
_TOOL_MARK = regex(r"#\s*(gazelle|buildgen):")


class _Difference(Struct):
    lines: Sequence[str]
    """Of the old text."""
    gone: list[ast.stmt] = []
    come: list[ast.stmt] = []
    after: list[ast.stmt] = []
    """Every statement of the new text."""
    may_lose_trailing: set[int] = set()
    """Old lines, counted from 1."""
    may_lose_all: set[int] = set()


def verified_text(
    lines: Sequence[str],
    nodes: list[ast.stmt],
    splices: Sequence[Splice],
    edits: Sequence[StatementEdit],
) -> str:
    difference = _Difference(lines)
    text = "".join(_splice(difference, nodes, splices))
    _check_rules(difference, nodes, edits)
    _check_variables(difference)
    _check_loads(difference, edits)
    _check_exports(difference, edits)
    _check_comments(difference, splices)
    return text


def _splice(
    difference: _Difference, nodes: list[ast.stmt], splices: Sequence[Splice]
) -> Iterator[str]:
    """Yield the new text, and note the statements on either side.

    Splices start and end between statements, so each piece means in place what it means alone.
    """
    lines, waiting, position = difference.lines, nodes[::-1], 0
    for start, stop, text in [*splices, Splice(len(lines), len(lines), "")]:
        _require(position <= start <= stop and text[-1:] in ("", "\n"), "lines would be mixed up")
        for limit, statement_list in (start, difference.after), (stop, difference.gone):
            while waiting and waiting[-1].lineno <= limit:
                _require((waiting[-1].end_lineno or 0) <= limit, "a statement would be cut")
                statement_list.append(waiting.pop())
        come = statements(text)
        difference.come += come
        difference.after += come
        yield "".join(lines[position:start]) + text
        position = stop


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise EditError(f"the edited text failed its check: {fault}")


def _check_rules(
    difference: _Difference, before: list[ast.stmt], edits: Sequence[StatementEdit]
) -> None:
    planned: dict[str, list[StatementEdit]] = defaultdict(list)
    for edit in edits:
        if not isinstance(edit, AddLoad | AddExport | RemoveExport):
            planned[edit.rule].append(edit)
    for node in (*filterfalse(plain_variable, difference.gone), *difference.come):
        is_planned = rule_name(node) in planned
        _require(is_planned or function_called(node) in ("load", "exports_files"), "a stray change")
    named = {node: rule_name(node) for node in (*before, *difference.come)}
    old = [(name, node) for node in before if (name := named[node]) is not None]
    new = [(name, node) for node in difference.after if (name := named[node]) is not None]
    removed = {edit.rule for edit in edits if isinstance(edit, RemoveRule)}
    places = [(node.lineno, name) for name, node in old if name not in removed]
    added = (edit for edit in edits if isinstance(edit, AddRule))
    places += [((x.before_line or sys.maxsize) - 1, x.rule) for x in added]
    names = [name for _, name in sorted(places, key=itemgetter(0))]
    _require([name for name, _ in new] == names, "other rules than planned")
    old_nodes, new_nodes = dict(old), dict(new)
    for name in removed & old_nodes.keys():
        difference.may_lose_all.update(_lines_with_comments(old_nodes.pop(name), difference.lines))
    for name, its_edits in planned.items():
        if name in new_nodes:
            try:
                free = check_rule(old_nodes.get(name), new_nodes[name], its_edits)
            except EditError as error:
                raise EditError(f"cannot edit rule {name!r}: {error}") from error
            difference.may_lose_trailing |= free
        else:
            _require(name in removed, f"no rule {name!r}")


def _lines_with_comments(node: ast.stmt, lines: Sequence[str]) -> Iterator[int]:
    yield from range(node.lineno, (node.end_lineno or 0) + 1)
    for number in range(node.lineno - 1, 0, -1):
        line = lines[number - 1].lstrip()
        if not line.startswith("#") or _TOOL_MARK.match(line):
            return
        yield number


def _check_loads(difference: _Difference, edits: Sequence[StatementEdit]) -> None:
    wanted = {edit for edit in edits if isinstance(edit, AddLoad)}
    gone = [found for node in difference.gone for found in loads_of(node)]
    come = {load for node in difference.come for load, _ in loads_of(node)}
    _require(come <= wanted.union(load for load, _ in gone), "a load that was not planned")
    held = {load for node in difference.after for load, _ in loads_of(node)} if wanted else set()
    _require(wanted <= held, "a load would be missing")
    dropped = {load.name for load, _ in gone if load not in come}
    dropped -= {load.name for load in wanted}
    if dropped:
        _check_unused(difference, dropped, "load")
        difference.may_lose_trailing.update(line for load, line in gone if load not in come)


def _check_variables(difference: _Difference) -> None:
    if gone := list(filter(plain_variable, difference.gone)):
        _check_unused(difference, set(map(plain_variable, gone)), "variable")


def _check_unused(difference: _Difference, names: set[str], what: str) -> None:
    _require(names <= names_read(difference.gone), f"a {what} that was unused would go")
    come = set(difference.come)
    suspects = (
        node
        for node in difference.after
        if node in come or not names.isdisjoint(words_of(_code(node, difference.lines)))
    )
    _require(names.isdisjoint(names_read(suspects)), f"a {what} that is in use would go")


def _code(node: ast.stmt, lines: Sequence[str]) -> str:
    return "".join(lines[node.lineno - 1 : node.end_lineno])


def _check_exports(difference: _Difference, edits: Sequence[StatementEdit]) -> None:
    removed = {Term("element", edit.file) for edit in edits if isinstance(edit, RemoveExport)}
    wanted = {
        (Term("element", edit.file), frozenset(terms_for(edit.visibility)))
        for edit in edits
        if isinstance(edit, AddExport)
    }
    gone, come = _exports(difference.gone), _exports(difference.come)
    after = _exports(difference.after) if removed or wanted else {}
    planned = {export for export in after if export[:2] in wanted}
    _require({export[:2] for export in planned} == wanted, "an export would be missing")
    _require(all(export[0] not in removed for export in after.keys() - planned), "an export stays")
    _require(come.keys() <= gone.keys() | planned, "an export that was not planned")
    for export in gone.keys() - come.keys():
        _require(export[0] in removed, "an export would be lost")
        if all(export[0] != file for file, _ in wanted):
            difference.may_lose_trailing.add(gone[export])


def _exports(nodes: Iterable[ast.stmt]) -> dict[_Export, int]:
    """Each export with the line that it is on."""
    found: dict[_Export, int] = {}
    for node in nodes:
        if function_called(node) == "exports_files":
            arguments = arguments_of(node)
            files = arguments.pop("0", None) or arguments.pop("srcs", None)
            given = arguments.pop("1", None) or arguments.pop("visibility", None)
            visibility = frozenset(term for term, _ in terms_of(given)) if given else None
            others = " ".join(name + ast.dump(value) for name, value in arguments.items())
            found |= {(term, visibility, others): line for term, line in terms_of(files)}
    return found


def _check_comments(difference: _Difference, splices: Sequence[Splice]) -> None:
    before: Counter[str] = Counter()
    needed: Counter[str] = Counter()
    after: Counter[str] = Counter()
    for start, stop, text in splices:
        after.update(comment for _, _, comment in (comments(text) if "#" in text else ()))
        old = "".join(difference.lines[start:stop])
        for line, is_alone, comment in comments(old) if "#" in old else ():
            before[comment] += 1
            is_free = not is_alone and start + line in difference.may_lose_trailing
            if not is_free and start + line not in difference.may_lose_all:
                needed[comment] += 1
    _require(needed <= after, "a comment would be lost")
    _require(after <= before, "a comment would appear")
