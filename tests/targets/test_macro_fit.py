"""A new target takes the macro of its neighbours only if the call would build."""

import pytest
from support.workspace import build_file, rule

PLAIN = {"above": "", "parameters": ", **kwargs", "given": ", **kwargs", "deps": "[]", "more": ""}


def kind_of_new_library(workspace, files=(), **changes):
    parts = PLAIN | changes
    macro = """
        {above}
        def house(name, srcs, deps = []{parameters}):
            native.py_library(name = name, srcs = srcs, deps = deps + {deps}{given})
            {more}
    """
    calls = "".join(f'house(name = "{x}", srcs = ["{x}.py"])\n' for x in "abc")
    workspace.write({f"old/{name}.py": "X = 1" for name in "abc"} | dict(files))
    workspace.write({"tools/BUILD": "", "tools/m.bzl": macro.format(**parts)})
    workspace.write({"old/BUILD": 'load("//tools:m.bzl", "house")\n' + calls})
    workspace.write({"app/BUILD": build_file(rule("taken", srcs=[]), public=False)})
    workspace.write({"app/new.py": "X = 1"}).run("sync")
    return workspace.rules("app")["new"]["kind"]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"above": 'visibility(["//old", "//app/..."])'},
        {"more": 'native.filegroup(name = name + "_files", srcs = srcs)'},
        {"deps": '[":taken"]'},
    ],
)
def test_it_is_taken(workspace, changes):
    assert kind_of_new_library(workspace, **changes) == "house"


@pytest.mark.parametrize(
    "changes",
    [
        {"above": 'visibility(["//old"])'},
        {"more": 'native.filegroup(name = "taken", srcs = srcs)'},
        {"more": 'native.py_test(name = name + "_test", srcs = [name + "_test.py"])'},
        {"deps": '[":conftest"]'},
        {
            "deps": '["//old:hidden"]',
            "more": 'native.py_library(name = "hidden") if name == "a" else 0',
        },
        {"given": ", testonly = True"},
    ],
)
def test_it_is_passed_over(workspace, changes):
    assert kind_of_new_library(workspace, **changes) == "py_library"


@pytest.mark.parametrize(
    "changes",
    [{"parameters": "", "given": ""}, {"deps": '["//user:main"]'}],
    ids=["hidden", "cycle"],
)
def test_it_is_passed_over_for_the_sake_of_an_importer(workspace, changes):
    files = {"user/BUILD": build_file(rule("main")), "user/main.py": "import app.new"}
    assert kind_of_new_library(workspace, files, **changes) == "py_library"
    assert workspace.deps("//user:main") == ["//app:new"]


@pytest.mark.parametrize(
    ("name", "deps"),
    [("name", '["//lib:a"]'), ("name", '["//gone"]'), ('name + "_lib"', "[]")],
    ids=["itself", "dead", "renamed"],
)
def test_a_required_macro_that_would_break_the_build_is_a_finding(workspace, name, deps):
    macro = f"""
        def house(name, srcs, deps = []):
            native.py_library(name = {name}, srcs = srcs, deps = deps + {deps})
    """
    policy = """
        macros = [{ name = "house", load = "//lib:m.bzl", role = "library" }]
        generate.rules = [{ files = ["a.py"], macro = "house", required = true }]
    """
    workspace.write({"lib/m.bzl": macro, "buildgen.toml": policy, "lib/a.py": ""})
    workspace.write(
        {"lib/BUILD": build_file(rule("a"), rule("b", ":a")), "lib/b.py": "import lib.a"}
    )
    before = workspace.contents()
    workspace.sync(status=1)
    assert (workspace.codes(), workspace.contents()) == (["cannot-edit"], before)
