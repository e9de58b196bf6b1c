"""Files as people save them: new text follows them, and no other byte changes."""

import ast

import pytest

from buildgen._bazel.edits import AddLoad, AddRule, ChangeList, RemoveRule, SetAttribute
from buildgen._edit.apply import apply_edits

ADD_B = ChangeList("x", "deps", add=("b",))
ADD_RULE = AddRule("y", "r", (("deps", ("a", "b")),))

# fmt: off
CASES = {
    "tabs": (
        b'r(\n\tname = "x",\n\tdeps = ["a"],\n)\n', ADD_B,
        b'r(\n\tname = "x",\n\tdeps = [\n\t\t"a",\n\t\t"b",\n\t],\n)\n',
    ),
    "two spaces, single quotes and tight equals": (
        b"\"\"\"Doc.\"\"\"\nr(\n  name='x',\n)\n", ADD_RULE,
        b"\"\"\"Doc.\"\"\"\nr(\n  name='x',\n)\n\n"
        b"r(\n  name='y',\n  deps=[\n    'a',\n    'b',\n  ],\n)\n",
    ),
    "quotes of the list": (
        b"r(name = \"x\", deps = ['a'])\n", ADD_B, b"r(name = \"x\", deps = ['a', 'b'])\n",
    ),
    "mixed line ends": (
        b'r(\r\n  name = "x",\n  deps = [\n    "a",\r\n    "c",\n  ],\r\n)\n', ADD_B,
        b'r(\r\n  name = "x",\n  deps = [\n    "a",\r\n    "b",\r\n    "c",\n  ],\r\n)\n',
    ),
    "byte-order mark": (
        b'\xef\xbb\xbfr(name = "x")\n', AddLoad(":r.bzl", "r", "r"),
        b'\xef\xbb\xbfload(":r.bzl", "r")\n\nr(name = "x")\n',
    ),
    "Latin-1 comments": (
        b'# \xe9\x85\nr(name = "x", deps = [\n  "a",  # \xa0\x85\xff\n])\n', ADD_B,
        b'# \xe9\x85\nr(name = "x", deps = [\n  "a",  # \xa0\x85\xff\n  "b",\n])\n',
    ),
    "form feeds": (
        b'A = 1\n\f\n\fr(name = "x", deps = [\n  "a",\n\f\n  "c",\n])\n', ADD_B,
        b'A = 1\n\f\n\fr(name = "x", deps = [\n  "a",\n  "b",\n\f\n  "c",\n])\n',
    ),
    "no final newline": (b'r(name = "x", deps = [])', ADD_B, b'r(name = "x", deps = ["b"])'),
    "no final newline before a new rule": (
        b'A = 1\r\n# end', AddRule("y", "r", ()), b'A = 1\r\n# end\r\n\r\nr(name = "y")',
    ),
    "empty file": (b"", AddRule("y", "r", ()), b'r(name = "y")\n'),
    "one-line rule gains an attribute": (
        b'r(name="x", srcs=[])\n', ChangeList("x", "deps", add=("a", "b")),
        b'r(name="x", srcs=[], deps=["a", "b"])\n',
    ),
    "hanging rule gains an attribute": (
        b'r(name = "x",\n  srcs = [])\n', ADD_B, b'r(name = "x",\n  srcs = [],\n  deps = ["b"])\n',
    ),
    "hanging rule loses an attribute": (
        b'r(name = "x",\n  srcs = [])\n', SetAttribute("x", "srcs", None), b'r(name = "x")\n',
    ),
    "rules without blank lines": (
        b'r(name = "a")\nr(name = "x")\nr(name = "b")\n', RemoveRule("x"),
        b'r(name = "a")\nr(name = "b")\n',
    ),
    "two blank lines": (
        b'r(name = "a")\n\n\nr(name = "x")\n\n\nr(name = "b")\n', RemoveRule("x"),
        b'r(name = "a")\n\n\nr(name = "b")\n',
    ),
    "load that comes too late to be joined": (
        b'r(name = "x")\nload(":r.bzl", "s")\n', AddLoad(":r.bzl", "r", "r"),
        b'load(":r.bzl", "r")\n\nr(name = "x")\nload(":r.bzl", "s")\n',
    ),
    "load that is not valid Python": (
        b'load(":r.bzl", a = "b", "c")\n', AddLoad(":r.bzl", "r", "r"),
        b'load(":r.bzl", a = "b", "c")\nload(":r.bzl", "r")\n',
    ),
    "carriage return in a comment elsewhere": (
        b'# a\rb\nr(name = "x", deps = [])\n', ADD_B, b'# a\rb\nr(name = "x", deps = ["b"])\n',
    ),
    "semicolons elsewhere": (
        b'A = 1; B = 2\nr(name = "x", deps = []);\n', ADD_B,
        b'A = 1; B = 2\nr(name = "x", deps = ["b"]);\n',
    ),
}

# Each list is given with and without "b".
LISTS = [
    ('["b", "c", "d"]', '["c", "d"]'),
    ('["a", "b", "c"]', '["a", "c"]'),
    ('["0", "a", "b"]', '["0", "a"]'),
    ('["0", "a", "b",]', '["0", "a",]'),
    ('[ "b", "c", "d" ]', '[ "c", "d" ]'),
    ('[\n  "a",\n  "b"\n]', '[\n  "a"\n]'),
    ('[\n  "a",  # why\n  "b"\n]', '[\n  "a"  # why\n]'),
    ('["b",\n "c",\n "d"]', '["c",\n "d"]'),
    ('["a",\n "b",\n "c"]', '["a",\n "c"]'),
    ('["0",\n "a",\n "b"]', '["0",\n "a"]'),
    ('[  # why\n  "b",\n  "c",\n]', '[  # why\n  "c",\n]'),
    ('[\n  "a", "b", "c",\n  "d",\n]', '[\n  "a", "c",\n  "d",\n]'),
    ('(["a", "b", "c"] + A)', '(["a", "c"] + A)'),
    ('A + (B + [("a"), "b", "c"])', 'A + (B + [("a"), "c"])'),
    ('["a", "b", "c"] + \\\n A', '["a", "c"] + \\\n A'),
]
# fmt: on


@pytest.mark.parametrize(("old", "edit", "new"), CASES.values(), ids=CASES)
def test_convention_is_followed(old, edit, new):
    assert apply_edits(old, [edit]) == new


@pytest.mark.parametrize(("longer", "shorter"), LISTS)
def test_list_keeps_its_layout(longer, shorter):
    longer, shorter = (f'r(\nname = "x",\ndeps = {x},\n)\n'.encode() for x in (longer, shorter))
    assert apply_edits(shorter, [ADD_B]) == longer
    assert apply_edits(longer, [ChangeList("x", "deps", remove=("b",))]) == shorter


def test_comment_after_a_shared_line_stays():
    edited = apply_edits(
        b'r(name = "x", deps = [\n  "a", "b",  # both\n])\n', [ChangeList("x", "deps", (), ("b",))]
    )
    assert edited == b'r(name = "x", deps = [\n  "a",  # both\n])\n'


@pytest.mark.parametrize("quote", "\"'")
@pytest.mark.parametrize(
    "name", ['a"]) + evil(["', "a'b", "a\\", "a\nb\r\tc", "\0\x1b7\x7f", "é 漢\u2028\x85", "a # b"]
)
def test_any_file_name_stays_a_string(name, quote):
    original = f"r(name = {quote}x{quote})\n".encode()
    edited = apply_edits(original, [ChangeList("x", "srcs", add=(name,))])
    (statement,) = ast.parse(edited).body
    assert ast.literal_eval(statement.value.keywords[1].value) == [name]
    assert name not in apply_edits(edited, [ChangeList("x", "srcs", remove=(name,))]).decode()


def test_other_scripts_are_written_as_utf8():
    assert apply_edits(b"", [AddRule("é", "r", ())]) == 'r(name = "é")\n'.encode()
