"""Confirms that one rule differs from what it was by its planned edits alone."""

import ast
from collections import Counter
from collections.abc import Sequence
from itertools import starmap

from msgspec import Struct

from buildgen._bazel.edits import (
    AddRule,
    Call,
    ChangeKind,
    ChangeList,
    ChangeSelect,
    ExtendHelper,
    SetAttribute,
    StatementEdit,
    Value,
)
from buildgen._edit.error import EditError
from buildgen._edit.meaning import (
    Term,
    argument_term,
    arguments_of,
    branch_term,
    call_of,
    terms_for,
    terms_of,
)
from buildgen._edit.order import is_sorted_attribute


class _Expected(Struct):
    """What one attribute should hold."""

    terms: list[Term]
    is_present: bool
    added: set[Term] = set()
    removed: set[Term] = set()
    is_set: bool = False
    any_order: bool = False
    opens_selects: bool = False

    def accepts(self, value: ast.expr | None) -> bool:
        found = [term for term, _ in terms_of(value, opens_selects=self.opens_selects)]
        if self.added and any(term.role == "constant" for term in found):
            raise EditError("its value is not a list")
        if not (self.added or self.removed):
            is_same = found == self.terms and self.is_present == (value is not None)
            if is_same or not self.any_order:
                return is_same
        gone, new = self.removed - self.added, self.added.difference(self.terms)
        kept = [term for term in self.terms if term not in gone]
        if Counter(found).items() != Counter([*kept, *new]).items():
            return False
        if value is None and self.is_set and not gone:
            return False
        may_join_runs = any(isinstance(term.value, Call) for term in gone)
        return self.any_order or may_join_runs or [t for t in found if t not in new] == kept


def check_rule(old: ast.stmt | None, new: ast.stmt, edits: Sequence[StatementEdit]) -> set[int]:
    """Return the old lines whose trailing comments were free to go."""
    before, after = arguments_of(old) if old else {}, arguments_of(new)
    kind, expected = _expect(old, before, edits)
    if kind != _kind(new):
        raise EditError(f"its kind would be {_kind(new)}")
    if [attr for attr in before if attr in after] != [attr for attr in after if attr in before]:
        raise EditError("its attributes would change places")
    free: set[int] = set()
    for attr in sorted(before.keys() | after.keys() | expected.keys()):
        value = before.get(attr)
        wanted = expected.get(attr) or _unchanged(value)
        if not wanted.accepts(after.get(attr)):
            raise EditError(f"{attr} would not be as planned")
        if value and wanted.is_set:
            free.update(range(value.lineno, (value.end_lineno or 0) + 1))
        elif wanted.removed:
            free.update(line for term, line in terms_of(value) if term in wanted.removed)
    return free


def _kind(node: ast.stmt | None) -> str:
    call = node and call_of(node)
    if not call:
        return ""
    return call.func.id if isinstance(call.func, ast.Name) else ast.unparse(call.func)


def _unchanged(value: ast.expr | None, *, opens_selects: bool = False) -> _Expected:
    terms = [term for term, _ in terms_of(value, opens_selects=opens_selects)]
    return _Expected(terms, value is not None, any_order=opens_selects, opens_selects=opens_selects)


def _set(kind: str, attr: str, value: Value | None) -> _Expected:
    any_order = isinstance(value, tuple) and is_sorted_attribute(kind, attr)
    terms = list(dict.fromkeys(terms_for(value))) if any_order else terms_for(value)
    return _Expected(terms, value is not None, is_set=True, any_order=any_order)


def _expect(
    old: ast.stmt | None, before: dict[str, ast.expr], edits: Sequence[StatementEdit]
) -> tuple[str, dict[str, _Expected]]:
    kind, expected = _kind(old), {}
    for edit in edits:
        if isinstance(edit, AddRule):
            kind, attrs = edit.kind, (("name", edit.rule), *edit.attrs)
            expected = {attr: _set(kind, attr, value) for attr, value in attrs}
    kind = next((edit.kind for edit in reversed(edits) if isinstance(edit, ChangeKind)), kind)
    for edit in edits:
        if isinstance(edit, SetAttribute):
            expected[edit.attr] = _set(kind, edit.attr, edit.value)
        elif isinstance(edit, ChangeList | ChangeSelect | ExtendHelper):
            opens = any(isinstance(x, ChangeSelect) and x.attr == edit.attr for x in edits)
            if edit.attr not in expected:
                expected[edit.attr] = _unchanged(before.get(edit.attr), opens_selects=opens)
            wanted = expected[edit.attr]
            wanted.opens_selects = opens
            if isinstance(edit, ChangeSelect):
                wanted.added.update(starmap(branch_term, edit.add))
                wanted.removed.update(starmap(branch_term, edit.remove))
            elif isinstance(edit, ChangeList):
                wanted.added.update(terms_for(edit.add))
                wanted.removed.update(terms_for(edit.remove))
            elif edit.arguments:
                wanted.added.add(Term("helper", edit.function))
                wanted.added.update(argument_term(edit.function, x) for x in edit.arguments)
    return kind, expected
