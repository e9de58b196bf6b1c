"""The `virtual_deps` of Aspect's rules_py: a library names a wheel, and its binary supplies it."""

import pytest
from support.hub import hub
from support.workspace import PUBLIC, rule

LOAD = 'load("@aspect_rules_py//py:defs.bzl", "py_binary", "py_library")\n'


def package(workspace, *rules, locked=("pyyaml", "six"), **sources):
    files = {f"a/{name}.py": text for name, text in sources.items()}
    return workspace.write(hub(*locked) | files | {"a/BUILD": "\n".join([LOAD, PUBLIC, *rules])})


@pytest.mark.parametrize("locked", [("pyyaml", "six"), ("six",)])
def test_it_serves_its_import_and_no_other(workspace, locked):
    library = rule("x", virtual_deps=["PyYAML"])
    package(workspace, library, locked=locked, x="import six, yaml.nodes").sync()
    assert (workspace.deps("//a:x"), workspace.codes()) == (["@pypi//six"], [])
    assert "virtual dep" in workspace.run("explain", "//a:x").stdout


def test_policy_tells_the_modules_of_its_name(workspace):
    workspace.write({"buildgen.toml": 'pip.modules = { client = "acme-sdk" }'})
    package(workspace, rule("x", virtual_deps=["acme-sdk"]), x="import client")
    assert workspace.codes() == []


def test_a_library_of_the_workspace_may_stand_in_for_it(workspace):
    rules = rule("x", virtual_deps=["six"]), rule("fake", srcs=["fake/six.py"], imports=["fake"])
    package(workspace, *rules, x="import six", **{"fake/six": ""})
    assert workspace.codes() == []


def test_a_name_that_only_looks_alike_hides_no_module_of_the_workspace(workspace):
    rules = rule("x", virtual_deps=["python-a"]), rule("y")
    package(workspace, *rules, x="import a.y", y="").sync()
    assert workspace.deps("//a:x") == [":y"]


def test_a_resolution_serves_the_binary_too(workspace):
    binary = rule("x", kind="py_binary", resolutions={"pyyaml": "@pypi//pyyaml"})
    assert package(workspace, binary, x="import yaml").codes() == []


def test_it_reaches_dependents_and_the_way_to_it_stays(workspace):
    rules = rule("x", ":y"), rule("y", ":z"), rule("z", virtual_deps=["pyyaml"]), rule("far")
    package(workspace, *rules, x="import yaml, a.y", y="", z="", far="import yaml").sync()
    deps = [workspace.deps(f"//a:{name}") for name in ("x", "y", "far")]
    assert (deps, workspace.codes()) == ([[":y"], [":z"], ["@pypi//pyyaml"]], [])
    workspace.write({"a/x.py": "import a.y"}).sync()
    assert workspace.deps("//a:y") == []


def test_it_comes_with_a_new_dep(workspace):
    rules = rule("x"), rule("y", virtual_deps=["pyyaml"])
    package(workspace, *rules, x="import yaml, a.y", y="").sync()
    assert workspace.deps("//a:x") == [":y"]


def test_what_resolves_one_stays(workspace):
    rules = (
        rule("x", ":fake", ":idle", ":y", kind="py_binary", resolutions={"six": ":fake"}),
        rule("y", ":pins"),
        rule("pins", resolutions={"pyyaml": "@pypi//pyyaml"}),
        rule("fake"),
        rule("idle"),
    )
    package(workspace, *rules, x="", y="", pins="", fake="", idle="").sync()
    assert [workspace.deps(f"//a:{name}") for name in "xy"] == [[":fake", ":y"], [":pins"]]


def test_a_resolution_is_an_edge_that_can_close_a_cycle(workspace):
    rules = rule("x", resolutions={"six": ":fake"}), rule("fake")
    package(workspace, *rules, x="", fake="import a.x").sync(status=1)
    assert (workspace.deps("//a:fake"), workspace.codes()) == ([], ["cycle"])


def test_a_cached_run_sees_one_come_and_go(workspace):
    def codes(*rules, **sources):
        found = package(workspace, *rules, locked=(), **sources).codes()
        assert found == workspace.codes("--no-cache")
        return found

    assert codes(rule("x"), x="import os") == []
    rules = rule("x", ":y"), rule("y", virtual_deps=["pyyaml"])
    assert codes(*rules, x="import a.y", y="") == []
    assert codes(*rules, x="import yaml, a.y") == []
    assert codes(rule("x"), rules[1], x="import yaml") == ["unresolved-import"]
    assert codes(*rules) == []
    assert codes(rule("x", ":y"), rule("y")) == ["unresolved-import"]


def test_a_managed_target_that_only_a_resolution_names_stays_visible(workspace):
    workspace.write({"fakes/BUILD.bazel": "# buildgen: managed\n", "fakes/stub.py": ""}).sync()
    binary = rule("x", kind="py_binary", resolutions={"six": "//fakes:stub"})
    package(workspace, binary, x="import fakes.stub, six").sync()
    visibility = workspace.attr("//fakes:stub", "visibility")
    workspace.write({"a/x.py": "import six"}).sync()
    assert workspace.attr("//fakes:stub", "visibility") == visibility != []
