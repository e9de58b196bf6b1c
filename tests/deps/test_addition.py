"""How and where a dep is written."""

import pytest
from support.workspace import build_file, rule

TYPE_ONLY = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import b\n"


def pair(workspace, a, b="", rules=None):
    rules = rules or (rule("a"), rule("b"))
    return workspace.write({"BUILD": build_file(*rules), "a.py": a, "b.py": b})


@pytest.mark.parametrize(("version", "attr"), [("1.0.0", "deps"), ("1.1.0", "pyi_deps")])
def test_type_only_imports_follow_the_version_of_rules_python(workspace, version, attr):
    module = f'bazel_dep(name = "rules_python", version = "{version}")'
    pair(workspace, TYPE_ONLY).write({"MODULE.bazel": module}).sync()
    assert workspace.attr("//:a", attr) == [":b"]


def test_a_type_only_dep_may_stay_in_deps(workspace):
    before = pair(workspace, TYPE_ONLY, rules=(rule("a", ":b"), rule("b"))).contents()
    workspace.sync()
    assert workspace.contents() == before


def test_a_dep_moves_to_deps_when_it_is_needed_at_run_time(workspace):
    pair(workspace, "import b", rules=(rule("a", pyi_deps=[":b"]), rule("b"))).sync()
    assert (workspace.deps("//:a"), workspace.attr("//:a", "pyi_deps")) == ([":b"], [])


@pytest.mark.parametrize("lazy", ["def f():\n    import b\n", TYPE_ONLY])
def test_a_lazy_import_gives_way_in_a_cycle(workspace, lazy):
    pair(workspace, lazy, "import a").sync()
    assert (workspace.deps("//:a"), workspace.deps("//:b")) == ([], [":a"])
    assert [(f["code"], f["severity"]) for f in workspace.findings()] == [("lazy-cycle", "warning")]


def test_a_cycle_is_reported_with_its_import_lines(workspace):
    pair(workspace, "import b", "\n\nX = 1\nimport a").sync(status=1)
    assert workspace.findings()[0]["details"] == ["b.py:2 imports a", "a.py:1 imports b"]


def test_an_unused_dep_makes_room_for_its_reverse(workspace):
    pair(workspace, "X = 1", "import a", (rule("a", ":b"), rule("b"))).sync()
    assert (workspace.deps("//:a"), workspace.deps("//:b")) == ([], [":a"])


def test_a_cycle_through_data_is_seen(workspace):
    pair(workspace, "import b", rules=(rule("a"), rule("b", data=[":a"]))).sync(status=1)
    assert workspace.codes() == ["cycle"]


@pytest.mark.parametrize(("old", "new"), [(":c", ":b"), ("c", "b"), ("//:c", "//:b")])
def test_the_files_own_spelling_is_followed(workspace, old, new):
    rules = rule("a", old), rule("b"), rule("c")
    pair(workspace, "import b, c", rules=rules).write({"c.py": ""}).sync()
    assert workspace.deps("//:a") == [new, old]


def test_a_binary_leaves_its_imports_to_its_library(workspace):
    rules = rule("run", ":a", kind="py_binary", srcs=["a.py"], main="a.py"), rule("a"), rule("b")
    pair(workspace, "import b", rules=rules).sync()
    assert (workspace.deps("//:run"), workspace.deps("//:a")) == ([":a"], [":b"])


def test_what_a_macro_adds_is_read_from_its_definition(workspace):
    macro = """
        def check(name, srcs, extra_deps = []):
            native.py_test(name = name, srcs = srcs, deps = extra_deps + ["//:b"])
    """
    rules = 'load(":m.bzl", "check")', rule("a", kind="check", extra_deps=[]), rule("b"), rule("c")
    pair(workspace, "import b, c", rules=rules).write({"m.bzl": macro, "c.py": ""}).sync()
    assert workspace.attr("//:a", "extra_deps") == [":c"]


def test_a_macro_that_takes_no_deps_gets_none(workspace):
    macro = "def plain(name, srcs):\n    native.py_library(name = name, srcs = srcs)\n"
    rules = 'load(":m.bzl", "plain")', rule("a", kind="plain"), rule("b")
    pair(workspace, "import b", rules=rules).write({"m.bzl": macro}).sync(status=1)
    assert workspace.codes() == ["cannot-edit"]


class TestUmbrellas:
    def write(self, workspace, use, *deps):
        rules = rule("a", *deps), rule("b"), rule("c"), rule("kit", ":b", ":c", srcs=[])
        policy = f'[umbrellas]\n"//:kit" = "{use}"' if use else ""
        pair(workspace, "import b", "import c", rules).write({"c.py": "", "buildgen.toml": policy})
        workspace.sync()
        return workspace.deps("//:a")

    def test_strict_deps_see_past_one(self, workspace):
        assert self.write(workspace, None, ":kit") == [":b", ":kit"]

    def test_an_accepted_one_will_do(self, workspace):
        assert self.write(workspace, "accept", ":kit") == [":kit"]

    def test_a_preferred_one_is_written_but_not_for_its_members(self, workspace):
        assert self.write(workspace, "prefer") == [":kit"]
        assert workspace.deps("//:b") == [":c"]


def test_a_helper_is_extended_and_loaded(workspace):
    policy = """
        [[helpers]]
        name = "wheels"
        load = "//:wheels.bzl"
        modules = { yaml = "pyyaml", numpy = "numpy" }
    """
    helper = 'def wheels(names):\n    return ["@outside//:" + name for name in names]\n'
    pair(workspace, "import yaml").write({"buildgen.toml": policy, "wheels.bzl": helper}).sync()
    assert workspace.deps("//:a") == "wheels(['pyyaml'])"
    workspace.write({"a.py": "import numpy, yaml"}).sync()
    assert workspace.deps("//:a") == "wheels(['numpy', 'pyyaml'])"
    assert 'load("//:wheels.bzl", "wheels")' in workspace.read("BUILD")


def test_parent_inits_are_added_only_by_policy(workspace):
    rules = rule("app", srcs=["__init__.py"]), rule("main")
    files = {"app/BUILD": build_file(*rules), "app/__init__.py": "X = 1", "app/main.py": ""}
    workspace.write(files).sync()
    assert workspace.deps("//app:main") == []
    workspace.write({"buildgen.toml": "parent_inits = true"}).sync()
    assert workspace.deps("//app:main") == [":app"]
