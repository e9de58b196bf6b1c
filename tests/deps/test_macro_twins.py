"""Calls that declare several Python rules, which share an argument or have names of their own."""

import pytest
from support.macro_calls import calling
from support.workspace import build_file, rule

TOOL = """
def house(name, srcs, deps = [], **kwargs):
    native.py_library(name = name + "_lib", srcs = srcs, deps = deps, **kwargs)
    native.py_binary(name = name, srcs = srcs, deps = [name + "_lib"], **kwargs)
"""
SUITE = """
def house(name, srcs, deps = []):
    tests = [src for src in srcs if src.endswith("_test.py")]
    helpers = [src for src in srcs if src not in tests]
    native.py_library(name = name + "_lib", srcs = helpers, deps = deps)
    for src in tests:
        native.py_test(name = src[:-3], srcs = [src], deps = deps + [name + "_lib"])
    native.test_suite(name = name, tests = [src[:-3] for src in tests])
"""
USER = {"user/BUILD": build_file(rule("c")), "user/c.py": "import app.a"}
WITH_TEST = """
def house(name, deps = []):
    public = ["//visibility:public"]
    native.py_library(name = name, srcs = [name + ".py"], deps = deps, visibility = public)
    native.py_test(name = name + "_test", srcs = [name + "_test.py"], deps = deps + MORE + [name])

MORE = []
"""


def test_an_argument_that_two_targets_share_holds_what_either_needs(workspace):
    calling(workspace, WITH_TEST, 'house(name = "a")', a="import lib.net", a_test="import lib.tax")
    workspace.sync()
    assert workspace.deps("//app:a") == ["//lib:net", "//lib:tax"]
    workspace.write({"app/a.py": "X = 1"}).sync()
    assert workspace.deps("//app:a") == ["//lib:tax"]
    assert "//app:a_test keeps it" in workspace.run("explain", "//app:a").stdout


@pytest.mark.parametrize(
    ("more", "sources"),
    [
        ('["//lib:tax"]', {"a": "import lib.tax", "a_test": ""}),
        ("[]", {"a": "", "a_test": "import kit.fake"}),
        ("[]", {"a": "", "a_test": "import kit.user"}),
    ],
    ids=["twice", "testonly", "cycle"],
)
def test_a_shared_argument_gets_nothing_that_breaks_the_other_target(workspace, more, sources):
    kit = build_file(rule("fake", testonly=True), rule("user", "//app:a"))
    workspace.write({"kit/BUILD": kit, "kit/fake.py": "", "kit/user.py": "import app.a"})
    macro = WITH_TEST.replace("MORE = []", f"MORE = {more}")
    before = calling(workspace, macro, 'house(name = "a")', **sources).contents()
    workspace.sync(status=1)
    assert (workspace.codes(), workspace.contents()) == (["cannot-edit"], before)


def test_an_importer_takes_the_library_that_has_its_file(workspace):
    macro = """
        def house(name, srcs, deps = []):
            for src in srcs:
                public = ["//visibility:public"]
                native.py_library(name = src[:-3], srcs = [src], deps = deps, visibility = public)
    """
    calling(workspace, macro, 'house(name = "each", srcs = ["a.py", "b.py"])', a="", b="")
    user = {"user/BUILD": build_file(rule("c", "//app:a")), "user/c.py": "import app.b"}
    workspace.write(user).sync()
    assert workspace.deps("//user:c") == ["//app:b"]


def test_the_tests_of_one_call_cannot_import_each_other(workspace):
    macro = """
        def house(name, srcs, deps = []):
            for src in srcs:
                native.py_test(name = src[:-3], srcs = [src], deps = deps)
    """
    calls = (
        'py_library(name = "base", srcs = ["a.py"])',
        'house(name = "t", srcs = ["a.py", "b.py"])',
    )
    calling(workspace, macro, *calls, a="X = 1", b="import app.a").sync()
    assert workspace.deps("//app:t") == [":base"]


@pytest.mark.parametrize(("gone", "code"), [("a_test", "cannot-edit"), ("a", "empty-target")])
def test_a_call_that_has_lost_one_of_its_files_is_an_error(workspace, gone, code):
    macro = WITH_TEST.replace("(name, ", "(name, srcs, ").replace('[name + ".py"]', "srcs")
    calling(workspace, macro, 'house(name = "a", srcs = ["a.py"])', a="", a_test="")
    workspace.write({f"app/{gone}.py": None}).sync(status=1)
    assert workspace.codes() == [code]


def test_two_shared_arguments_close_no_cycle(workspace):
    sources = {"a": "", "b": "", "a_test": "import app.b", "b_test": "import app.a"}
    calling(workspace, WITH_TEST, 'house(name = "a")', 'house(name = "b")', **sources)
    workspace.sync(status=1)
    assert workspace.deps("//app:a") == workspace.deps("//app:b") == []


def test_a_shared_argument_follows_a_deleted_target(workspace):
    call = 'house(name = "a", deps = ["//lib:tax"])'
    calling(workspace, WITH_TEST, call, a="", a_test="").write({"lib/tax.py": None}).sync()
    assert (workspace.deps("//app:a"), list(workspace.rules("lib"))) == ([], ["net"])


def test_the_path_of_one_file_selects_all_that_share_its_argument(workspace):
    calling(workspace, WITH_TEST, 'house(name = "a", deps = ["//lib:tax"])', a="", a_test="")
    assert set(workspace.codes("app/a.py")) == {"unused-dep"}


@pytest.mark.parametrize("gone", ["b_test", "b"])
def test_a_deleted_file_leaves_the_call_whichever_rule_had_it(workspace, gone):
    sources = {"a": "", "a_test": "", "b": "", "b_test": ""} | {gone: "import lib.tax"}
    srcs = [f"{name}.py" for name in sources]
    calling(workspace, SUITE, f'house(name = "t", srcs = {srcs})', **sources).sync()
    workspace.write({f"app/{gone}.py": None}).sync()
    assert workspace.attr("//app:t", "srcs") == [x for x in srcs if x != f"{gone}.py"]
    assert workspace.deps("//app:t") == []


@pytest.mark.parametrize("policy", ['visibility.on_violation = "widen"', "managed = true"])
def test_the_visibility_of_a_twin_follows_its_importers(workspace, policy):
    calling(workspace, TOOL, 'house(name = "a", srcs = ["a.py"])', a="X = 1")
    workspace.write(USER | {"buildgen.toml": f"[subtree.app]\n{policy}"}).sync()
    assert workspace.deps("//user:c") == ["//app:a_lib"]
    assert workspace.attr("//app:a", "visibility") == ["//user:__pkg__"]
    assert list(workspace.rules("app")) == ["a"]


def test_a_new_twin_is_made_visible(workspace):
    macro = 'def house(name, **kwargs):\n    native.py_library(name = name + "_lib", **kwargs)'
    calling(workspace, macro, 'house(name = "b", srcs = ["b.py"])', a="X = 1", b="X = 1")
    workspace.write(USER).sync()
    assert workspace.deps("//user:c") == ["//app:a_lib"]
    assert workspace.attr("//app:a", "visibility") == ["//user:__pkg__"]


def test_a_new_script_that_is_imported_gets_one_library(workspace):
    script = 'if __name__ == "__main__":\n    pass'
    calling(workspace, TOOL, 'house(name = "b", srcs = ["b.py"])', a=script, b=script)
    workspace.write(USER).sync()
    assert workspace.deps("//user:c") == ["//app:a"]
