import subprocess
import sys

import pytest
from msgspec.structs import astuple
from support.reading import read_attribute, read_package

from buildgen._bazel.rules import Attribute, Directive, Export, Glob, HelperCall, Load

PLAIN = """\
load("@rules_python//python:defs.bzl", lib = "py_library")

package(default_visibility = ["//a:__pkg__"], default_testonly = 1)

licenses(["notice"])

lib(
    name = "a",
    srcs = ["a.py"],
    testonly = True,
    shard_count = 3,
    main = None,
    deps = [
        ":b",
        "//c",
    ],
)
"""
PIP = "load('@pypi//:requirements.bzl', 'all_requirements', req = 'requirement')"
OTHER = "load('@other//:x.bzl', 'if_gpu', 'OTHER')"


def test_a_plain_file():
    package = read_package(PLAIN)
    (rule,) = package.rules
    assert astuple(rule)[:5] == ("a", "lib", "@rules_python//python:defs.bzl", "py_library", 7)
    assert rule.editable
    assert rule.attrs == {
        "srcs": Attribute(("a.py",), (9,), 9),
        "testonly": Attribute(("True",), (0,), 10, extendable=False),
        "shard_count": Attribute(("3",), (0,), 11, extendable=False),
        "main": Attribute((), (), 12, extendable=False),
        "deps": Attribute((":b", "//c"), (14, 15), 13),
    }
    assert package.loads == (Load("lib", "@rules_python//python:defs.bzl", "py_library"),)
    assert package.default_visibility.values == ("//a:__pkg__",)
    assert package.default_testonly


@pytest.mark.parametrize(
    "save",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r\n", 9),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n\n", b"\n# caf\xe9 \x85 \x0c \r x\n"),
        lambda data: data.replace(b"    ", b"\t").replace(b"\n\n", b"\n\x0c\n"),
        lambda data: data.replace(b'"', b"'").rstrip(),
    ],
)
def test_files_as_people_save_them(save):
    assert read_package(save(PLAIN.encode())) == read_package(PLAIN)


def test_only_literals_in_plain_lists_have_lines():
    expression = "V + [':a', ':' + 'b'] + select({':on': [':a', ':c'], ':off': [':c']}) + [':d']"
    found = read_attribute(expression, "V = [':v']")
    assert found.values == (":v", ":a", ":b", ":d", ":c")
    assert (found.lines, found.conditional) == ((0, 2, 0, 2, 0), (":c",))
    assert found.complete


@pytest.mark.parametrize(
    ("expression", "complete", "extendable"),
    [
        ("select({':a': [':b']})", True, True),
        ("select({OTHER: [':b'], OTHER.x: []})", True, True),
        ("glob(['*.py'])", True, True),
        ("[] + OTHER", False, True),
        ("OTHER", False, False),
        ("select({':a': OTHER})", False, False),
        ("(':a',)", True, False),
        ("depset([':a'])", True, False),
        ("{'a': 'b'}", True, False),
    ],
)
def test_complete_and_extendable(expression, complete, extendable):
    found = read_attribute(expression, OTHER)
    assert (found.complete, found.extendable) == (complete, extendable)


def test_an_opaque_call_gives_the_labels_among_its_arguments():
    found = read_attribute("[':a'] + if_gpu([':x', 'word'], otherwise = ['y.py'])", OTHER)
    assert (found.values, found.conditional) == ((":a", ":x", "y.py"), (":x", "y.py"))
    assert not found.complete


def test_requirements_are_calls_and_leave_the_attribute_complete():
    expression = "[\nreq('a'),  # keep\n] + select({':x': [req('b')]}) + MORE"
    found = read_attribute(expression, PIP + "\nMORE = [req(x) for x in ['c']]")
    assert (found.values, found.complete) == ((), True)
    assert found.calls == (
        HelperCall("req", ("a",), 4, is_element=True, keep=True),
        HelperCall("req", ("b",), 5, is_element=False, keep=False),
        HelperCall("req", ("c",), 3, is_element=False, keep=False),
    )


@pytest.mark.parametrize("expression", ["all_requirements", "[':a'] + ALL"])
def test_a_name_from_another_repository_is_a_call_without_arguments(expression):
    found = read_attribute(expression, PIP + "\nALL = all_requirements")
    assert [call[:2] for call in found.calls] == [("all_requirements", ())]
    assert not found.complete


def test_a_comprehension_declares_rules_that_cannot_be_edited():
    text = """
    TESTS = glob(["*_test.py"], exclude = ["b*"])
    TESTS.append("z.py")
    [py_test(name = src[:-3], srcs = [src], deps = [":lib"]) for src in TESTS]
    """
    package = read_package(text, ["a_test.py", "b_test.py", "lib.py"])
    found = [(rule.name, rule.values("srcs"), rule.editable) for rule in package.rules]
    assert found == [("a_test", ("a_test.py",), False), ("z", ("z.py",), False)]
    assert package.rules[1].attrs["deps"] == Attribute((":lib",), (0,), 4, extendable=False)
    assert package.globs == (Glob(("*_test.py",), ("b*",)),)
    assert package.variables == ("TESTS",)


def test_computed_names_and_unpacked_arguments_cannot_be_edited():
    text = "f(name = 'a' + 'b')\nf(name = 'c', **{'deps': [':d']})\nf(name = 'e', **OTHER)"
    first, second, third = read_package(text).rules
    assert [(rule.name, rule.editable) for rule in (first, second)] == [("ab", False), ("c", False)]
    assert second.values("deps") == (":d",)
    assert not third.attrs["deps"].complete


def test_of_a_compiled_rule_only_what_bears_on_python_is_read():
    text = """
    cc_library(name = "a", hdrs = ["a.h"], deps = [":b"], data = ["x.py"], alwayslink = 1)
    extension(name = "b", srcs = ["b.cc"], hdrs = ["sub/b.h"], module = "m", copts = ["-O"])
    cc_test(name = "c", srcs = ["c.cc", "c.py"], deps = [":a"])
    """
    assert [(rule.compiled, set(rule.attrs)) for rule in read_package(text).rules] == [
        (True, {"data", "alwayslink"}),
        (True, {"srcs", "hdrs", "module"}),
        (False, {"srcs", "deps"}),
    ]


def test_exports():
    text = "exports_files(['a'] + glob(['b']))\nexports_files(['c'], visibility = ['//x:y'])"
    assert read_package(text, ["b"]).exports == (
        Export("a", None, editable=False),
        Export("b", None, editable=False),
        Export("c", ("//x:y",), editable=True),
    )


def test_keep_marks():
    text = """
    # Keep: it is loaded by name,
    # from far away.
    f(name = "above")

    f(
        name = "last",
    )  # keep

    # keep

    f(
        name = "parts",
        srcs = ["a.py"],  # keep
        # fixdeps: keep
        data = [],
        tags = [  # KEEP
            "x",
        ],
        args = [
            "x",
        ],  # keep
        deps = [
            # keep sorted
            ":a",  # go/keep-sorted, housekeep, keep_dep
            ":b",  # buildcleaner: keep
            # keep
            ":c",
            ":d # keep",
        ] + select({
            ":on": [":e"],  # keep
        }),
    )
    """
    above, last, parts = read_package(text).rules
    assert (above.keep, last.keep, parts.keep) == ("# Keep: it is loaded by name,", "# keep", "")
    marks = [attribute.keep for attribute in parts.attrs.values()]
    assert marks == ["# keep", "# fixdeps: keep", "# KEEP", "# keep", ""]
    assert parts.attrs["deps"].kept == (":b", ":c", ":e")


@pytest.mark.parametrize(
    ("text", "managed"),
    [
        ("# buildgen: managed", True),
        ("# Licence\r\n\r\n# buildgen: managed \r\nf(name = 'a')", True),
        ("f(name = 'a')\n# buildgen: managed\n", False),
        ("# buildgen: managed no more\n", False),
    ],
)
def test_managed_mark(text, managed):
    assert read_package(text.encode()).managed == managed


def test_directives():
    text = "# gazelle:resolve py a //b \n#gazelle:ignore\nx = '''\n# gazelle:exclude a\n'''"
    expected = (Directive("resolve", "py a //b", 1), Directive("ignore", "", 2))
    assert read_package(text).directives == expected


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        ("py_library(name = 'a')\n\nalias(name = 'a')", 3, "'a' is already used on line 1"),
        ("f(name = 'a', deps = [],\n  deps = [])", 2, "deps is given twice"),
        ("f(name = 'a', deps = [\n':a'\n':b'])", 2, "comma is missing"),
        ("x = 1\nimport os", 2, "does not allow"),
        ("for x in []:\n  pass", 1, "does not allow"),
        ("load(name)", 1, "string literals"),
        ("\nf(", 2, "syntax error"),
    ],
)
def test_problems(text, line, reason):
    package = read_package(text)
    assert package.problem[0] == line
    assert reason in package.problem[1]
    assert package.rules == ()


def test_macros_may_share_a_name_but_then_cannot_be_edited():
    text = "load('@x//:x.bzl', 'to_cc', 'to_py')\nto_cc(name = 'a')\nto_py(name = 'a')"
    assert [rule.editable for rule in read_package(text).rules] == [False, False]


def test_a_cached_package_needs_no_evaluator():
    code = "import sys, buildgen._bazel.rules, buildgen._bazel.glob; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "buildgen._bazel.rules" in modules
    assert "_starlark" not in modules
