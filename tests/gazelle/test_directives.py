"""Each directive that is supported, through a whole sync."""

import pytest
from support.gazelle import EVERYWHERE, directives, srcs, synced
from support.workspace import LOAD, MODULE, build_file, rule

MANIFEST = "manifest:\n  modules_mapping: {%s}\n  pip_repository:\n    name: %s\n"
MACROS = """
    load("@rules_python//python:defs.bzl", "py_library")
    def our_library(**kwargs):
        py_library(**kwargs)
"""


def test_new_targets_follow_gazelles_defaults(workspace):
    names = ("__init__", "cart", "__main__", "cart_test", "conftest")
    synced(workspace, {f"shop/{name}.py": "x = 1\n" for name in names})
    assert srcs(workspace, "shop") == {
        "shop": ["__init__.py", "cart.py"],
        "shop_bin": ["__main__.py"],
        "cart_test": ["cart_test.py"],
        "conftest": ["conftest.py"],
    }
    assert workspace.attr("//shop:shop", "visibility") == EVERYWHERE
    assert workspace.attr("//shop:shop_bin", "visibility") == EVERYWHERE
    assert workspace.attr("//shop:cart_test", "visibility") == []


def test_a_helper_among_tests_is_an_ordinary_library(workspace):
    synced(workspace, {"tests/fakes.py": "x = 1\n"})
    assert "testonly" not in workspace.rules("tests")["tests"]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("prefix example.com/shop", "cart"),
        ("resolve go example.com/x //x", "cart"),
        ("resolve py x //x", "shop"),
        ("python_extension enabled", "shop"),
    ],
)
def test_the_defaults_hold_only_where_gazelle_keeps_python(workspace, line, name):
    workspace.write({"BUILD": directives(line), "shop/cart.py": "x = 1\n"}).sync()
    assert list(workspace.rules("shop")) == [name]


@pytest.mark.parametrize(("version", "deps"), [("1.8.0", []), ("1.9.0", ["//:conftest"])])
def test_the_defaults_are_those_of_the_plugins_version(workspace, version, deps):
    plugin = f'bazel_dep(name = "rules_python_gazelle_plugin", version = "{version}")\n'
    files = {"MODULE.bazel": MODULE + plugin, "conftest.py": "x = 1\n", "a/a_test.py": "x = 1\n"}
    workspace.write(files | {"BUILD": ""}).sync()
    assert workspace.deps("//a:a_test") == deps


def test_generation_modes_are_inherited_and_overridden(workspace):
    files = ("a/__init__.py", "a/x.py", "a/b/y.py", "a/b/z.py", "a/c/d/v.py", "a/c/w.py")
    synced(
        workspace,
        dict.fromkeys(files, "x = 1\n")
        | {
            "a/b/BUILD": directives("python_generation_mode package"),
            "a/c/BUILD": directives("python_generation_mode project"),
        },
        "python_generation_mode file",
        "python_library_naming_convention $package_name$_lib",
    )
    assert srcs(workspace, "a") == {"__init__": ["__init__.py"], "x": ["x.py"]}
    assert srcs(workspace, "a/b") == {"b_lib": ["y.py", "z.py"]}
    assert srcs(workspace, "a/c") == {"c_lib": ["d/v.py", "w.py"]}


def test_a_new_test_joins_the_test_of_its_package(workspace):
    held = rule("a_test", kind="py_test", srcs=["x_test.py"])
    files = {"a/BUILD": build_file(held), "a/x_test.py": "", "a/y_test.py": ""}
    synced(workspace, files, "python_generation_mode project")
    assert srcs(workspace, "a") == {"a_test": ["x_test.py", "y_test.py"]}


def test_naming_conventions_with_odd_spacing(workspace):
    root = """
        #gazelle:python_binary_naming_convention \t run_$package_name$ \t
        #   gazelle:python_test_naming_convention  check_$package_name$\r
    """
    synced(workspace, {"BUILD": root, "a/__main__.py": "x = 1\n", "a/__test__.py": "x = 1\n"})
    assert set(workspace.rules("a")) == {"run_a", "check_a"}


def test_python_root_gives_imports_and_resets_visibility(workspace):
    files = {"py/BUILD": directives("python_root"), "py/a/x.py": "import b.c.y\n"}
    synced(workspace, files | {"py/b/c/y.py": "x = 1\n"}, "python_default_visibility //x:__pkg__")
    assert workspace.deps("//py/a:a") == ["//py/b/c"]
    assert workspace.attr("//py/b/c:c", "imports") == ["../.."]
    assert workspace.attr("//py/b/c:c", "visibility") == ["//py:__subpackages__"]


@pytest.mark.parametrize(
    ("lines", "visibility"),
    [
        (["python_default_visibility //b:__pkg__, //a:g"], ["//a:g", "//b:__pkg__"]),
        (["python_default_visibility NONE"], []),
        (["python_default_visibility NONE", "python_visibility //a:g"], ["//a:g"]),
        (["python_default_visibility //a:g", "python_default_visibility DEFAULT"], EVERYWHERE),
        (["python_visibility //b:g", "python_visibility //a:g"], [*EVERYWHERE, "//a:g", "//b:g"]),
        (["python_root", "python_default_visibility //$python_root$/t:g"], ["//p/t:g"]),
    ],
)
def test_visibility(workspace, lines, visibility):
    synced(workspace, {"p/BUILD": directives(*lines), "p/q/x.py": "x = 1\n"})
    assert workspace.attr("//p/q:q", "visibility") == visibility


def test_resolve_serves_submodules_and_the_longest_name_wins(workspace):
    synced(
        workspace,
        {
            "a/x.py": "from lib.one import thing\nimport lib.two.deep\n",
            "b/BUILD": directives("resolve py lib :near"),
            "b/c/y.py": "import lib\n",
        },
        "resolve  py  lib  @far//:lib",
        "resolve py py lib.two @far//:two",
    )
    assert workspace.deps("//a:a") == ["@far//:lib", "@far//:two"]
    assert workspace.deps("//b/c:c") == ["//b:near"]


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("x.py", "y.py b/x.py b/z.py"),
        ("./b/", "x.py y.py"),
        ("*.py", "b/x.py b/z.py"),
        ("**/x.py", "y.py b/z.py"),
        ("{x,b/z}.py", "y.py b/x.py"),
        ("[w-x].py", "y.py b/x.py b/z.py"),
        ("!x.py", "x.py y.py b/x.py b/z.py"),
        (".", ""),
        ("", ""),
    ],
)
def test_exclude(workspace, pattern, left):
    files = dict.fromkeys(("a/x.py", "a/y.py", "a/b/x.py", "a/b/z.py"), "x = 1\n")
    workspace.write(files | {"a/BUILD": directives(f"exclude {pattern}")})
    assert {f["path"] for f in workspace.findings()} == {f"a/{path}" for path in left.split()}


def test_ignore_leaves_one_build_file_alone(workspace):
    text = directives("ignore") + build_file(rule("x"))
    files = {"a/BUILD": text, "a/x.py": "import a.b.y\n", "a/new.py": "", "a/b/BUILD": ""}
    synced(workspace, files | {"a/b/y.py": "import a.x\n"})
    assert workspace.read("a/BUILD") == text
    assert workspace.deps("//a/b:b") == ["//a:x"]


def test_python_extension_off_and_on_again(workspace):
    files = {"a/x.py": "import nope\n", "a/b/BUILD": directives("python_extension enabled")}
    synced(workspace, files | {"a/b/c/y.py": "x = 1\n"}, "python_extension disabled")
    assert not (workspace.root / "a/BUILD").exists()
    assert srcs(workspace, "a/b/c") == {"c": ["y.py"]}


def test_policy_takes_over_what_gazelle_is_told_to_leave(workspace):
    policy = 'enabled = true\nexclude = ["!/a"]\n'
    files = {"buildgen.toml": policy, "a/x.py": "x = 1\n"}
    synced(workspace, files, "python_extension disabled", "exclude a")
    assert srcs(workspace, "a") == {"a": ["x.py"]}


def test_map_kind_converts_and_creates_in_its_subtree(workspace):
    mapping = directives("map_kind py_library our_library //:ours.bzl")
    files = dict.fromkeys(("a/x.py", "a/b/y.py", "c/z.py"), "x = 1\n")
    files |= {"a/BUILD": mapping + build_file(rule("x")), "c/BUILD": build_file(rule("z"))}
    synced(workspace, files | {"ours.bzl": MACROS})
    assert workspace.rules("a")["x"]["kind"] == "our_library"
    assert 'load("//:ours.bzl", "our_library")' in workspace.read("a/b/BUILD")
    assert workspace.rules("c")["z"]["kind"] == "py_library"


@pytest.mark.parametrize("step", [1, -1])
def test_a_mapped_macro_is_mapped_in_turn(workspace, step):
    lines = ["map_kind py_library first @far//:x.bzl", "map_kind first our_library //:ours.bzl"]
    files = {"a/BUILD": build_file(rule("x")), "a/x.py": "x = 1\n", "b/y.py": "x = 1\n"}
    synced(workspace, files | {"ours.bzl": MACROS}, *lines[::step])
    assert workspace.rules("a")["x"]["kind"] == workspace.rules("b")["b"]["kind"] == "our_library"


def test_a_loop_of_mapped_kinds(workspace):
    synced(workspace, {}, "map_kind py_test ours //:x.bzl", "map_kind ours py_test //:y.bzl")
    (finding,) = workspace.findings()
    assert "a loop: py_test -> ours -> py_test" in finding["message"]


def test_alias_kind_gives_a_macro_its_role(workspace):
    text = 'load("@far//:defs.bzl", "verify")\n\n' + rule("x", kind="verify")
    files = {"a/BUILD": text, "a/x.py": "", "a/conftest.py": "x = 1\n"}
    synced(workspace, files, "alias_kind verify py_test")
    assert workspace.rules("a")["x"]["kind"] == "verify"
    assert workspace.deps("//a:x") == [":conftest"]


def test_a_mapped_proto_rule_provides_its_modules(workspace):
    text = """
        load("@far//:defs.bzl", "messages")
        package(default_visibility = ["//visibility:public"])
        proto_library(name = "m_proto", srcs = ["m.proto"])
        messages(name = "m", deps = [":m_proto"])  # py_proto_library
    """
    files = {"p/BUILD": text, "p/m.proto": "", "a/x.py": "import p.m_pb2\n"}
    synced(workspace, files, "map_kind py_proto_library messages @far//:defs.bzl")
    assert workspace.deps("//a:a") == ["//p:m"]


def test_test_file_pattern(workspace):
    files = dict.fromkeys(("a/check_x.py", "a/cat.py", "a/y_test.py"), "x = 1\n")
    synced(workspace, files, "python_test_file_pattern check_*.py,?at.py")
    assert srcs(workspace, "a") == {
        "a": ["y_test.py"],
        "cat": ["cat.py"],
        "check_x": ["check_x.py"],
    }


def test_ignore_files_adds_up_at_any_depth(workspace):
    files = dict.fromkeys(("a/b/x.py", "a/b/y.py", "a/b/z.py", "c/y.py"), "x = 1\n")
    files["a/BUILD"] = directives("python_ignore_files y.py , *.py")
    synced(workspace, files, "python_ignore_files x.py")
    assert srcs(workspace, "a/b") == {"b": ["z.py"]}
    assert srcs(workspace, "c") == {"c": ["y.py"]}


def test_ignore_dependencies(workspace):
    files = {"a/x.py": "import one\nfrom two.sub import thing\n", "one.py": "x = 1\n"}
    synced(workspace, files, "python_ignore_dependencies one, two.sub")
    assert workspace.deps("//a:a") == []


def test_validation_off_and_on_again(workspace):
    files = {"a/x.py": "import nope, a.y\n", "a/y.py": "x = 1\n", "b/x.py": "import nope\n"}
    off = directives("python_validate_import_statements False", "python_ignore_files y.py")
    on = directives("python_validate_import_statements true")
    workspace.write(files | {"BUILD": off, "b/BUILD": on}).sync(status=1)
    assert [finding["path"] for finding in workspace.findings()] == ["b/x.py"]


@pytest.mark.parametrize(
    ("lines", "label"),
    [
        ([], "@pip//zope_event"),
        (["python_label_normalization PEP503"], "@pip//zope-event"),
        (["python_label_normalization none"], "@pip//Zope.Event"),
        (["python_label_convention :$distribution_name$"], "@pip//:zope_event"),
        (["python_label_convention Py-$distribution_name$"], "@pip//py_zope_event"),
        (["python_label_convention $distribution_name$:lib"], "@pip//zope_event:lib"),
    ],
)
def test_labels_of_wheels(workspace, lines, label):
    files = {"gazelle_python.yaml": MANIFEST % ("ev: Zope.Event", "pip"), "a/x.py": "import ev\n"}
    synced(workspace, files, *lines)
    assert workspace.deps("//a:a") == [label]


@pytest.mark.parametrize("name", ["wheels.yaml", "tools/wheels.yaml"])
def test_manifests_are_asked_from_the_nearest_up(workspace, name):
    files = {
        name: MANIFEST % ("one: far_one, two: far_two", "far"),
        "a/gazelle_python.yaml": MANIFEST % ("one: near_one", "near"),
        "a/x.py": "import one, two\n",
    }
    synced(workspace, files, f"python_manifest_file_name {name}")
    assert workspace.deps("//a:a") == ["@far//far_two", "@near//near_one"]


@pytest.mark.parametrize(("value", "attr"), [("true", "pyi_deps"), ("false", "deps")])
@pytest.mark.parametrize("mapping", ["", "map_kind py_library wrapped @far//:defs.bzl"])
def test_pyi_deps(workspace, value, attr, mapping):
    typed = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import b.y\n"
    files = {"MODULE.bazel": "", "a/x.py": typed, "b/y.py": "x = 1\n"}
    synced(workspace, files, f"python_generate_pyi_deps {value}", mapping)
    assert workspace.attr("//a:a", attr) == ["//b"]


def test_sibling_imports(workspace):
    files = {"a/x.py": "import y\n", "a/y.py": "x = 1\n"}
    synced(workspace, files, "python_resolve_sibling_imports true", "python_generation_mode file")
    assert workspace.deps("//a:x") == [":y"]


def test_a_sibling_comes_before_a_module_at_the_root(workspace):
    files = {"a/x.py": "import y\n", "a/y.py": "x = 1\n", "y.py": "x = 1\n"}
    synced(workspace, files, "python_resolve_sibling_imports true", "python_generation_mode file")
    assert workspace.deps("//a:x") == [":y"]


def test_a_kept_rule_gets_nothing(workspace):
    text = LOAD + "\n# keep\n" + rule("x")
    synced(workspace, {"a/BUILD": text, "a/x.py": "import b.y\n", "b/y.py": "x = 1\n"})
    assert workspace.read("a/BUILD") == text


@pytest.mark.parametrize(
    ("source", "deps"),
    [
        ("# gazelle:ignore nope, b.y\nimport nope\nfrom b import y\n", [":conftest"]),
        ("import nope  # gazelle:ignore nope\n", [":conftest"]),
        ("# gazelle:include_dep //b,@far//:x\n", [":conftest", "//b", "@far//:x"]),
        ("# gazelle:include_pytest_conftest false\n", []),
    ],
)
def test_annotations(workspace, source, deps):
    synced(workspace, {"a/x_test.py": source, "a/conftest.py": "x = 1\n", "b/y.py": "x = 1\n"})
    assert workspace.deps("//a:x_test") == deps
