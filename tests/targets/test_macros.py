"""Policy picks macros and attributes, and says how strict deps are."""

import pytest
from support.workspace import LOAD, build_file, rule

CODE = "x = 1\n"
ASPECT = "@aspect_rules_py//py:defs.bzl"
HOUSE = """
[[macros]]
name = "house_library"
load = "@house//:py.bzl"
role = "library"
takes_strict_deps = true

[[macros]]
name = "house_test"
load = "@house//:py.bzl"
role = "test"
implicit_deps = ["//base:runner"]
attrs = { size = "small" }
"""
BASE = {"base/BUILD": build_file(rule("runner")), "base/runner.py": CODE}


def with_rules(*rules):
    return {"buildgen.toml": f"generate.rules = [{', '.join(rules)}]\n{HOUSE}"}


def test_macro_load_and_attributes_by_path_and_role(workspace):
    policy = with_rules(
        '{ macro = "house_test" }',
        '{ files = ["slow/"], role = "test", attrs = { size = "large", tags = ["slow"] } }',
    )
    files = {"p/a_test.py": "import base.runner\n", "slow/b_test.py": CODE, "slow/c.py": CODE}
    workspace.write(BASE | policy | files).sync()
    assert workspace.rules("p")["a_test"] == {
        "kind": "house_test",
        "name": "a_test",
        "size": "small",
        "srcs": ["a_test.py"],
    }
    assert 'load("@house//:py.bzl", "house_test")' in workspace.read("p/BUILD")
    assert workspace.attr("//slow:b_test", "size") == "large"
    assert workspace.attr("//slow:b_test", "tags") == ["slow"]
    assert workspace.rules("slow")["c"] == {"kind": "py_library", "name": "c", "srcs": ["c.py"]}


def test_without_policy_a_new_package_does_as_the_workspace_does(workspace):
    build = 'load("@house//:py.bzl", "house_py_library")\n' + rule("a", kind="house_py_library")
    workspace.write({"p/BUILD": build, "p/a.py": CODE, "q/b.py": CODE}).sync()
    assert workspace.attr("//q:b", "kind") == "house_py_library"


@pytest.mark.parametrize("load", ["", f'load("{ASPECT}", "py_library")\n'])
def test_the_first_test_comes_from_where_the_libraries_do(workspace, load):
    workspace.write({"p/BUILD": load + rule("a"), "p/a.py": CODE, "p/a_test.py": CODE}).sync()
    assert workspace.attr("//p:a_test", "kind") == "py_test"
    assert "rules_python" not in workspace.read("p/BUILD")


def test_a_required_macro_is_reported_and_converted(workspace):
    test = rule("a_test", "//base:runner", kind="py_test")
    files = {"p/BUILD": build_file(test), "p/a_test.py": "import base.runner\n"}
    workspace.write(BASE | files | with_rules('{ macro = "house_test" }'))
    assert workspace.codes() == []
    workspace.write(with_rules('{ macro = "house_test", required = true }'))
    assert "wrong-macro" in workspace.codes()
    workspace.sync()
    assert workspace.attr("//p:a_test", "kind") == "house_test"
    assert workspace.attr("//p:a_test", "size") == "small"
    assert workspace.deps("//p:a_test") == []
    assert "py_test" not in workspace.read("p/BUILD")


@pytest.mark.parametrize("load", ["", 'load("@rules_python//python:defs.bzl", "py_library")\n\n'])
def test_converting_to_a_macro_of_the_same_name_changes_only_the_load(workspace, load):
    rules = "\n".join([rule("a"), rule("b"), rule("both", ":a", ":b", srcs=[])])
    policy = 'extends = ["rules_py"]\ngenerate.rules = [{ macro = "py_library", required = true }]'
    files = dict.fromkeys(["p/a.py", "p/b.py", "p/new.py"], CODE)
    workspace.write(files | {"p/BUILD": load + rules, "buildgen.toml": policy}).sync()
    assert workspace.read("p/BUILD") == f'load("{ASPECT}", "py_library")\n\n{rules}\n{rule("new")}'


def test_native_rules_convert_to_rules_python(workspace):
    policy = 'generate.rules = [{ macro = "py_library", required = true }]\n'
    workspace.write({"p/BUILD": rule("a"), "p/a.py": CODE, "buildgen.toml": policy}).sync()
    assert workspace.read("p/BUILD").startswith('load("@rules_python//python:defs.bzl", "py_lib')


def test_a_kept_target_is_not_converted_and_keeps_its_name_for_the_macro(workspace):
    policy = 'extends = ["rules_py"]\ngenerate.rules = [{ macro = "py_library", required = true }]'
    build = build_file(rule("a", pyi_deps=[":b"]), "# keep\n" + rule("b"))
    typed = "import typing\nif typing.TYPE_CHECKING:\n    import p.b\n"
    files = {"p/BUILD": build, "p/a.py": typed, "p/b.py": CODE, "buildgen.toml": policy}
    workspace.write(files).sync()
    assert workspace.attr("//p:b", "kind") == "py_library"
    assert workspace.rules("p")["a"] == {
        "kind": "aspect_rules_py_py_library",
        "name": "a",
        "srcs": ["a.py"],
        "deps": [":b"],
    }


def test_a_target_that_cannot_be_converted_is_a_finding(workspace):
    build = LOAD + '[py_library(name = n, srcs = [n + ".py"]) for n in ["a"]]\n'
    policy = with_rules('{ macro = "house_library", required = true }')
    workspace.write({"p/BUILD": build, "p/a.py": CODE} | policy).sync(status=1)
    assert workspace.codes() == ["cannot-edit"]


def test_replaces_converts_just_the_macros_that_it_names(workspace):
    build = 'load("@r//:r.bzl", "odd_library")\n' + rule("a") + rule("b", kind="odd_library")
    policy = with_rules('{ macro = "house_library", replaces = ["py_library"] }')
    workspace.write({"p/BUILD": build, "p/a.py": CODE, "p/b.py": CODE} | policy).sync()
    assert [x["kind"] for x in workspace.rules("p").values()] == ["house_library", "odd_library"]


def test_required_attributes_add_to_lists_and_replace_the_rest(workspace):
    policy = with_rules('{ required = true, attrs = { tags = ["a"], shard_count = 2 } }')
    build = build_file(rule("a_test", kind="py_test", tags=["b"], shard_count=1))
    workspace.write({"p/BUILD": build, "p/a_test.py": CODE} | policy).sync()
    assert workspace.attr("//p:a_test", "tags") == ["a", "b"]
    assert workspace.attr("//p:a_test", "shard_count") == 2


def test_the_rules_py_preset(workspace):
    files = {"p/a.py": CODE, "p/a.pyi": "", "p/a_test.py": CODE}
    workspace.write(files | {"buildgen.toml": 'extends = ["rules_py"]\n'}).sync()
    assert f'load("{ASPECT}", "py_library", "py_test")' in workspace.read("p/BUILD.bazel")
    assert "pyi_srcs" not in workspace.rules("p")["a"]


class TestStrictDeps:
    @pytest.fixture(autouse=True)
    def loose_deps(self, workspace):
        build = 'load("@house//:py.bzl", "house_library")\n' + build_file(
            rule("top", ":unused", ":middle", kind="house_library"),
            rule("middle", ":bottom"),
            rule("bottom"),
            rule("unused"),
        )
        files = {"p/top.py": "import p.middle, p.bottom\n", "p/middle.py": "import p.bottom\n"}
        workspace.write(files | {"p/BUILD": build, "p/bottom.py": CODE, "p/unused.py": CODE})
        workspace.write({"buildgen.toml": "strict_deps = false\n" + HOUSE})

    def test_non_strict_takes_a_transitive_dep_and_removes_none(self, workspace):
        assert workspace.codes() == []

    def test_one_line_turns_a_subtree_strict(self, workspace):
        workspace.write({"p/buildgen.toml": "strict_deps = true\n"}).sync()
        assert workspace.deps("//p:top") == [":bottom", ":middle"]
        assert workspace.attr("//p:top", "strict_deps") is True
        assert "strict_deps" not in workspace.rules("p")["middle"]

    def test_a_macro_can_be_strict_in_a_non_strict_folder(self, workspace):
        policy = HOUSE.replace("takes_strict_deps", "strict_deps")
        workspace.write({"buildgen.toml": "strict_deps = false\n" + policy}).sync()
        assert workspace.deps("//p:top") == [":bottom", ":middle"]

    def test_a_new_target_is_marked_where_its_macro_takes_it(self, workspace):
        workspace.write({"q/a.py": CODE} | with_rules('{ macro = "house_library" }')).sync("q")
        assert workspace.attr("//q:a", "strict_deps") is True
