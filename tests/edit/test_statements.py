import subprocess
import sys

import pytest
from support.edit_cases import buildified, case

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
)
from buildgen._edit.apply import apply_edits


def load(label, symbol, name=None):
    return AddLoad(label, symbol, name or symbol)


# fmt: off
CASES = [
    case("rules are appended in order", [
        AddRule("z", "lib", (
            ("deps", (Call("wheel", "a"), "//b", ":c", ":c")), ("args", ("b", "a")),
            ("srcs", ("z.py",)), ("testonly", True),
        )),
        AddRule("b", "lib", ()),
        ExtendHelper("z", "deps", "wheels", ("six",)),
    ], """
          lib(name = "a")
          # the end
        +
        + lib(
        +     name = "z",
        +     testonly = True,
        +     srcs = ["z.py"],
        +     args = [
        +         "b",
        +         "a",
        +     ],
        +     deps = [
        +         ":c",
        +         "//b",
        +         wheel("a"),
        +     ] + wheels(["six"]),
        + )
        +
        + lib(name = "b")
    """),
    case("rule goes with its comments", [RemoveRule("b"), RemoveRule("d")], """
          lib(name = "a")

          # A section.

        - # About b.
        - lib(
        -     # inside
        -     name = "b",
        - )  # beside
        -
          lib(name = "c")
        -
        - lib(name = "d")
    """),
    case("first rule goes", RemoveRule("a"), """
        - lib(name = "a")
        -
          lib(name = "b")
    """),
    case("header stays", RemoveRule("a"), """
          # Tools for the shop.
        - lib(name = "a")

          lib(name = "b")
    """),
    case("directives and comments below stay", RemoveRule("b"), """
          # buildgen: managed

          # gazelle:exclude old.py
        - # About b.
        - lib(name = "b")
        +
          # The end.
    """),
    case("rule is replaced", [AddRule("a", "test", ()), RemoveRule("a")], """
        - lib(name = "a")
        -
          lib(name = "b")
        +
        + test(name = "a")
    """),
    case("loads that are left unused go", [RemoveRule("a"), RemoveRule("b")], """
        - load("//:a.bzl", "lib")
        - load("//:b.bzl", "DEPS", "idle", "test")
        + load("//:b.bzl", "idle", "test")

        - lib(name = "a")
        -
        - test(
        -     name = "b",
        -     deps = DEPS,
        - )
        -
          [test(name = n) for n in "cd".elems()]
    """),
    case("emptied load leaves its comments", ChangeList("a", "deps", (), (Call("w", "x"),)), """
          load("//:a.bzl", "lib")

          # above
        - load("//:b.bzl", w = "wheel")  # beside
        + # beside
        +
          load("//:c.bzl", "idle")

          lib(
              name = "a",
        -     deps = [w("x")],
          )
    """),
    case("kind changes with its load", [ChangeKind("a", "strict"), load("//:b.bzl", "strict")], """
          # Licensed to all.

        - load("//:a.bzl", "lib")
        + load("//:b.bzl", "strict")

        - lib(name = "a")
        + strict(name = "a")
    """),
    case("kind changes within a load", [ChangeKind("a", "strict"), load("//:a.bzl", "strict")], """
        - load("//:a.bzl", "lib")
        + load("//:a.bzl", "strict")

        - lib(name = "a")
        + strict(name = "a")
    """),
    case("wanted load stays", [RemoveRule("a"), load("//:a.bzl", "lib")], """
          load("//:a.bzl", "lib")
        -
        - lib(name = "a")
    """),
    case("loads in order", [
        load(":a.bzl", "a"), load("//a/b:c.bzl", "b"), load("@z//:z.bzl", "c"),
        load("//:z.bzl", "d"), load("//B:c.bzl", "e"), load("@a//b:c.bzl", "f"),
    ], """
        + load("@a//b:c.bzl", "f")
          load("@m//:m.bzl", "m")
        + load("@z//:z.bzl", "c")
        + load("//:z.bzl", "d")
        + load("//a/b:c.bzl", "b")

          # about n
          load("//a-b:c.bzl", "n")
        + load("//B:c.bzl", "e")
        + load(":a.bzl", "a")

          m(name = "a")
    """),
    case("symbols merge", [
        load(":a.bzl", "z"), load(":a.bzl", "q", "a"), load(":a.bzl", "m"), load(":b.bzl", "b"),
    ], """
        - load(":a.bzl", "m", k = "n")
        + load(":a.bzl", "m", "z", a = "q", k = "n")
          load(
              ":b.bzl",
        +     "b",
              "c",  # why
          )
    """),
    case("first load follows header and docstring", load(":a.bzl", "lib"), '''
          # A header.

          """What is here."""

        + load(":a.bzl", "lib")
        +
          # About a.
          lib(name = "a")
    '''),
    case("first load follows a licence that touches a rule", load(":a.bzl", "lib"), """
          # Copyright the authors.
        +
        + load(":a.bzl", "lib")
        +
          # keep
          lib(name = "a")
    """),
    case("first load leaves a keep mark with its rule", load(":a.bzl", "lib"), """
        + load(":a.bzl", "lib")
        +
          # buildgen: keep
          lib(name = "a")
    """),
    case("new first load follows the header", load(":a.bzl", "a"), """
          # Tools for the shop.
        +
        + load(":a.bzl", "a")
          load(":b.bzl", "b")
    """),
    case("exports come after package", [AddExport(f, ("//b", "//a")) for f in ("b.py", "a.py")], """
          load(":a.bzl", "lib")

          package(default_testonly = True)

        + exports_files(
        +     [
        +         "a.py",
        +         "b.py",
        +     ],
        +     visibility = [
        +         "//a",
        +         "//b",
        +     ],
        + )
        +
          lib(name = "a")
    """),
    case("export moves", [AddExport("b.py", ("//a",)), RemoveExport("b.py")], """
          exports_files(
        -     ["a.py"],
        +     [
        +         "a.py",
        +         "b.py",
        +     ],
              visibility = ["//a"],
          )
        -
        - exports_files(
        -     ["b.py"],
        -     visibility = ["//b"],
        - )
    """),
    case("comments move with an export", [AddExport("b.py", ("//b",)), RemoveExport("b.py")], """
          exports_files(
              [
                  "a.py",  # first
        -         # Why.
        -         "b.py",  # second
              ],
              visibility = ["//a"],
          )
        +
        + # Why.
        + # second
        + exports_files(
        +     ["b.py"],
        +     visibility = ["//b"],
        + )
    """),
    case("and those of its own call", [AddExport("b.py", ("//b",)), RemoveExport("b.py")], """
          licenses(["notice"])

        - # Why.
        - exports_files(
        -     ["b.py"],
        -     visibility = ["//a"],
        - )  # and how
        + # Why.
        + # and how
        + exports_files(
        +     ["b.py"],
        +     visibility = ["//b"],
        + )
    """),
    case("export that is there stays", [RemoveExport("a.py"), AddExport("a.py", ("//a",))], """
          exports_files(
              srcs = ["a.py"],
              visibility = ["//a"],
          )
    """),
    case("export without visibility goes", RemoveExport("a.py"), """
          exports_files([
              "LICENSE",
        -     "a.py",  # why
          ])
    """),
]
# fmt: on


@pytest.mark.parametrize(("old", "edits", "new"), CASES)
def test_statement_edit(old, edits, new):
    assert apply_edits(old, edits).decode() == new.decode()


@pytest.mark.parametrize(("old", "edits", "new"), CASES)
def test_statement_edit_with_crlf(old, edits, new):
    assert apply_edits(old.replace(b"\n", b"\r\n"), edits) == new.replace(b"\n", b"\r\n")


def test_buildifier_leaves_every_case_alone(tmp_path):
    texts = [text for each in CASES for text in (each.values[0], each.values[2])]
    assert buildified(texts, tmp_path) == texts


def test_new_file_opens_with_the_mark():
    edits = [AddRule("a", "lib", ()), AddExport("a.py", ()), load(":a.bzl", "lib")]
    assert apply_edits(None, edits) == (
        b'# buildgen: managed\n\nload(":a.bzl", "lib")\n\n'
        b'exports_files(\n    ["a.py"],\n    visibility = [],\n)\n\nlib(name = "a")\n'
    )


def test_new_rules_do_not_load_libcst():
    script = """
import sys
from buildgen._bazel.edits import *
from buildgen._edit.apply import apply_edits
text = apply_edits(None, [AddRule("a", "lib", ()), AddLoad(":a.bzl", "lib", "lib")])
apply_edits(text, [
    AddRule("b", "lib", ()), ExtendHelper("b", "deps", "wheels", ("six",)), RemoveRule("a"),
    AddLoad(":a.bzl", "lib", "lib"), AddLoad(":b.bzl", "wheels", "wheels"), AddExport("a", ()),
])
print("libcst" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
