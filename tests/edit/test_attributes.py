import pytest
from support.edit_cases import buildified, case

from buildgen._bazel.edits import Call, ChangeList, ExtendHelper, SetAttribute
from buildgen._edit.apply import apply_edits


def add(*elements, attr="deps"):
    return ChangeList("x", attr, add=elements)


def remove(*elements):
    return ChangeList("x", "deps", remove=elements)


def wheel(name):
    return Call("requirement", name)


def inside(title, edits, diff):
    """A case whose diff shows the attributes that follow the name of rule `x`."""
    old, edits, new = case(title, edits, diff).values
    rule = b'py_library(\n    name = "x",\n%s)\n'
    old, new = (
        rule % b"".join(b"    " * bool(line.strip()) + line for line in text.splitlines(True))
        for text in (old, new)
    )
    return pytest.param(old, edits, new, id=title)


# fmt: off
CASES = [
    inside("phases and parts", add("@r", "//a/b", "//a:z", ":b", "c.py"), """
          deps = [
        +     "c.py",
              ":a",
        +     ":b",
              "//a",
        +     "//a:z",
        +     "//a/b",
              "//b",
        +     "@r",
          ],
    """),
    inside("one element grows", add(":a"), """
        - deps = [":b"],  # why
        + deps = [
        +     ":a",
        +     ":b",
        + ],  # why
    """),
    inside("empty list gains one", add(":a"), """
        - deps = [],
        + deps = [":a"],
    """),
    inside("list shrinks to one and keeps its form", remove(":b"), """
          deps = [
              ":a",
        -     ":b",  # goes with it
          ],
    """),
    inside("only element is swapped", ChangeList("x", "deps", (":b",), (":a",)), """
        - deps = [":a"],
        + deps = [":b"],
    """),
    inside("present element is not added", add(":a"), """
          deps = [":b"] + [":a"],
    """),
    inside("own-line comments stay", remove(":a", ":c"), """
          deps = [
              # about a
        -     ":a",
              ":b",

              # about c
        -     ":c",
          ],
    """),
    inside("a comment stays with its element", add(":a", "//b:a"), """
          deps = [
        +     ":a",
              # about b
              ":b",
        +     "//b:a",
              # about z
              "//b:z",
              # numpy dep,
          ],
    """),
    inside("unsorted list is not reordered", add("//py:a", "//core:z", ":m"), """
          deps = [
              # in no order
              "//numpy",
        +     "//py:a",
              "//py:b",
              "//core:y",
        +     "//core:z",
              ":a",
        +     ":m",
          ],
    """),
    inside("keep sorted has groups", add(":a", ":z", "//a:0"), """
          deps = [
              # keep sorted
        +     ":a",
              ":m",
        +     ":z",

              # others
        +     "//a:0",
              "//a:b",
          ],
    """),
    inside("groups that overlap stay sorted", add(":a0", ":z0"), """
          deps = [
              # keep sorted
              ":z",
        +     ":z0",
              # others
        +     ":a0",
              ":a1",
          ],
    """),
    inside("keep mark stays with its element", add(":a"), """
          deps = [
              # keep sorted
        +     ":a",
              # keep
              ":b",
          ],
    """),
    inside("names that need escapes", add('é"\\\n.py', attr="srcs"), r"""
        + srcs = ["é\"\\\n.py"],
    """),
    inside("keep sorted in an empty list", add(":a"), """
          deps = [
              # keep sorted
        +     ":a",
          ],
    """),
    inside("do not sort gets new ones last", add(":a"), """
          deps = [
              ":z",  # do not sort
              ":b",
        +     ":a",
          ],
    """),
    inside("do not sort outlives its element", remove(":z"), """
          deps = [
        -     ":z",  # do not sort
        +     # do not sort
              ":c",
              ":b",
          ],
    """),
    inside("calls go among their like", add(wheel("a"), wheel("C"), ":z"), """
          deps = [
              ":a",
        +     ":z",
        +     requirement("a"),
              requirement("b"),
        +     requirement("C"),
              OTHER,
          ],
    """),
    inside("first string goes before calls", add(":z"), """
        - deps = [requirement("b")],
        + deps = [
        +     ":z",
        +     requirement("b"),
        + ],
    """),
    inside("runs that a call kept apart are sorted as one", remove(wheel("a")), """
          deps = [
        +     ":a",
              ":b",  # about b
        -     requirement("a"),
        -     ":a",
          ],
    """),
    inside("first plain list of a sum", add(":b"), """
        - deps = COMMON + [":a"] + [":c"],
        + deps = COMMON + [
        +     ":a",
        +     ":b",
        + ] + [":c"],
    """),
    inside("list goes in front of a select", add(":b"), """
        - deps = select({
        + deps = [":b"] + select({
              ":on": [":a"],
              "//conditions:default": [],
          }),
    """),
    inside("conditional gets parentheses", add(":b"), """
        - deps = A if ON else B,
        + deps = [":b"] + (A if ON else B),
    """),
    inside("None is no list", add(":b"), """
        - deps = None,
        + deps = [":b"],
    """),
    inside("line break after a list that grows", add(":b"), """
        - deps = [":a"] +
        -        select({
        -            ":on": [],
        -        }),
        + deps = [
        +     ":a",
        +     ":b",
        + ] + select({
        +     ":on": [],
        + }),
    """),
    inside("list in front of a broken sum", add(":a", ":b"), """
        - deps = A +
        + deps = [
        +            ":a",
        +            ":b",
        +        ] + A +
                 B,
    """),
    inside("emptied attribute goes", remove(":a", ":b"), """
          srcs = ["x.py"],
        - deps = [
        -     ":a",  # goes
        -     ":b",
        - ],
    """),
    inside("emptied attribute stays for a comment inside", remove(":a"), """
          deps = [
        -     ":a",
              # numpy dep,
          ],
    """),
    inside("emptied attribute stays for a comment beside", remove(":a"), """
        - deps = [":a"],  # why
        + deps = [],  # why
    """),
    inside("emptied operands go", remove(":a", ":b"), """
        - deps = [":a"] + select({":on": [":a"]}) + [":b"],
        + deps = select({":on": [":a"]}),
    """),
    inside("attributes come in their places", [
        add(":a"), add(":t", attr="pyi_deps"), SetAttribute("x", "testonly", True),
        SetAttribute("x", "size", "small"), SetAttribute("x", "shard_count", 4),
        SetAttribute("x", "rank", -1),
    ], """
        + size = "small",
        + testonly = True,
          srcs = ["x.py"],
        + pyi_deps = [":t"],
        + rank = -1,
        + shard_count = 4,
          # about tags
          tags = [],
        + deps = [":a"],
          alwayslink = 1,
    """),
    inside("helper comes", ExtendHelper("x", "deps", "wheels", ("b", "a")), """
        - deps = [":a"],
        + deps = [":a"] + wheels([
        +     "a",
        +     "b",
        + ]),
    """),
    inside("helper grows", [ExtendHelper("x", "deps", "wheels", ("b", "a")), remove(":a")], """
        - deps = [":a"] + wheels(["b"]),
        + deps = wheels([
        +     "a",
        +     "b",
        + ]),
    """),
    inside("helper alone", ExtendHelper("x", "deps", "wheels", ("a",)), """
        + deps = wheels(["a"]),
    """),
    inside("set list keeps comments", SetAttribute("x", "visibility", ("//c", "//a")), """
          visibility = [
        +     "//a",
        -     "//b",
              "//c",  # stays
          ],
    """),
    inside("set list keeps the order that matters", SetAttribute("x", "args", ("b", "a")), """
        - args = ARGS + [
        -     # why
        -     "c",
        + # why
        + args = [
        +     "b",
        +     "a",
          ],
    """),
    inside("set to private", SetAttribute("x", "visibility", ()), """
        - visibility = ["//a"],
        + visibility = [],
    """),
    inside("unset keeps own-line comments", SetAttribute("x", "tags", None), """
          # above
        - tags = [
        -     # inside
        -     "a",
        - ],  # beside
        + # inside
          deps = [],
    """),
    case("rule of one line and one attribute", add(":a"), """
        - py_library(name = "x")  # why
        + py_library(
        +     name = "x",
        +     deps = [":a"],
        + )  # why
    """),
]
# fmt: on


@pytest.mark.parametrize(("old", "edits", "new"), CASES)
def test_attribute_edit(old, edits, new):
    assert apply_edits(old, edits).decode() == new.decode()


@pytest.mark.parametrize(("old", "edits", "new"), CASES)
def test_attribute_edit_with_crlf(old, edits, new):
    assert apply_edits(old.replace(b"\n", b"\r\n"), edits) == new.replace(b"\n", b"\r\n")


def test_buildifier_leaves_every_case_alone(tmp_path):
    texts = [text for each in CASES for text in (each.values[0], each.values[2])]
    assert buildified(texts, tmp_path) == texts


def test_many_edits_of_one_list_add_up():
    labels = [f":t{number:04}" for number in range(2000)]
    edited = apply_edits(b'r(name = "x")\n', [add(label) for label in reversed(labels)])
    assert edited == apply_edits(b'r(name = "x")\n', [add(*labels)])
    assert edited.decode().split('"')[3::2] == labels


def test_a_rule_that_holds_an_empty_tuple():
    old = b'py_library(\n    name = "x",\n    tags = (),\n    deps = [],\n)\n'
    assert apply_edits(old, [add(":a")]) == old.replace(b"[]", b'[":a"]')
