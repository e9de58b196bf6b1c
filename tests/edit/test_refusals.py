"""What cannot be done safely is refused, and the check catches an editor that goes wrong."""

import pytest

from buildgen._bazel.edits import (
    AddExport,
    AddLoad,
    AddRule,
    Call,
    ChangeKind,
    ChangeList,
    ExtendHelper,
    RemoveExport,
    RemoveRule,
    SetAttribute,
)
from buildgen._edit.apply import EditError, apply_edits
from buildgen._edit.document import Splice
from buildgen._edit.text import lines_of, statements
from buildgen._edit.verify import verified_text

RULE = b'r(name = "x")\n'
ADD = ChangeList("x", "deps", add=("b",))
REMOVE = ChangeList("x", "deps", remove=("a",))


@pytest.mark.parametrize(
    ("original", "edit", "message"),
    [
        (b"<<<<<<< HEAD\n", ADD, "merge-conflict"),
        (b"\0", ADD, "binary"),
        (b"A = " + b"[" * 10_000, ADD, "nested"),
        (b'r(name = "x",  # a\rb\n)\n', ADD, "carriage return"),
        (b"", ADD, "no top-level rule is named 'x'"),
        (b"", RemoveRule("x"), "no top-level rule"),
        (b'[r(name = "x") for _ in A]\n', ADD, "no top-level rule"),
        (RULE * 2, ADD, "several rules"),
        (RULE, AddRule("x", "r", ()), "already a rule"),
        (b"A = 1; " + RULE, RemoveRule("x"), "shares a line"),
        (b'r(name = "x", **A)\n', ADD, r"through \* or \*\*"),
        (b'r(name = "x", deps = [], deps = [])\n', ADD, "repeated"),
        (b'r(name = "x", deps = ("a",))\n', ADD, "not a list"),
        (b'r(name = "x", deps = "a")\n', ADD, "not a list"),
        (b'r(name = "x", deps = select({"c": ["a"]}))\n', REMOVE, "'a' is not in a plain list"),
        (RULE, REMOVE, "'a' is not in a plain list"),
        (RULE, ChangeKind("x", "a()"), "not an identifier"),
        (RULE, AddRule("y", "load", ()), "not an identifier"),
        (RULE, AddRule("y", "r", (("a b", 1),)), "not an identifier"),
        (RULE, AddRule("y", "r", (("name", "z"),)), "name twice"),
        (RULE, SetAttribute("x", "if", 1), "not an identifier"),
        (RULE, ExtendHelper("x", "deps", "é", ("a",)), "not an identifier"),
        (RULE, ChangeList("x", "deps", (Call("", "a"),)), "not an identifier"),
        (RULE, AddLoad(":a.bzl", "a", "b)"), "not an identifier"),
        (b"a = 1\n", AddLoad(":a.bzl", "a", "a"), "name is taken"),
        (b'exports_files(["a"])\n', AddExport("a", ("//b",)), "another visibility"),
        (b'exports_files(glob(["a"]))\n', RemoveExport("a"), "not in the plain list"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unsafe_edit_is_refused(original, edit, message):
    with pytest.raises(EditError, match=message):
        apply_edits(original, [edit])


BEFORE = """\
load(":r.bzl", "idle", "r")
exports_files(["e"])
r(name = "w")
r(
    name = "x",
    size = 1,
    deps = [
        # above
        "a",  # goes
        "c",  # stays
        "d",
    ] + A,
)
"""
AFTER = BEFORE.replace('"a",  # goes', '"b",')


def checked(text):
    lines = lines_of(BEFORE)
    old_other = text.splitlines(keepends=True)[2]
    splices = [Splice(0, 2, "".join(lines_of(text)[:2])), Splice(3, 13, text.split(old_other)[1])]
    if old_other != lines[2]:
        splices.insert(1, Splice(2, 3, old_other))
    return verified_text(lines, statements(BEFORE), splices, [ADD, REMOVE])


def test_check_accepts_the_planned_edit():
    assert checked(AFTER) == AFTER


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"b",', ""),
        ('"b",', '"b", "b",'),
        ('"b",', '"b", "a",'),
        ('"b",', '"b", "z",'),
        ('"c",  # stays\n        "d",', '"d",\n"c",  # stays'),
        ("# above", ""),
        ("# stays", ""),
        ('"d",', '"d",  # new'),
        (" + A", ""),
        ("size = 1", "size = True"),
        ("size = 1,", ""),
        ("size = 1,", "size = 1, tags = [],"),
        ('name = "x",\n    size = 1,', 'size = 1, name = "x",'),
        ("r(\n", "s(\n"),
        ('name = "x"', 'name = "y"'),
        ('"w")', '"w", size = 1)'),
        ("A,\n)\n", "A,\n)\nB = 1\n"),
        ('"idle", ', ""),
        (', "r")', ")"),
        ('"idle"', '"idle", "new"'),
        ('["e"]', "[]"),
        ('["e"]', '["e"], visibility = []'),
    ],
)
def test_check_rejects_any_other_change(right, wrong):
    assert right in AFTER
    with pytest.raises(EditError):
        checked(AFTER.replace(right, wrong))


def test_check_rejects_a_splice_inside_a_statement():
    with pytest.raises(EditError, match="cut"):
        verified_text(lines_of(BEFORE), statements(BEFORE), [Splice(5, 6, "")], [])


@pytest.mark.parametrize(
    ("line", "fault"), [(0, "was unused"), (1, "is in use"), (2, "stray change")]
)
def test_check_rejects_the_loss_of_a_variable_that_may_matter(line, fault):
    text = 'A = 1\nB = 2\nC = macro()\nr(name = "w", a = B)\nr(name = "x", a = B + C)\n'
    splices = [Splice(line, line + 1, ""), Splice(4, 5, "")]
    with pytest.raises(EditError, match=fault):
        verified_text(lines_of(text), statements(text), splices, [RemoveRule("x")])
