"""How policy files combine."""

import json

import pytest
from support.workspace import build_file, rule

from buildgen._policy.layers import preset_texts
from buildgen._policy.validation import validated


def importing(workspace, *folders, source="import fancy"):
    for folder in folders:
        workspace.write({f"{folder}/BUILD": build_file(rule("m")), f"{folder}/m.py": source})
    return workspace


@pytest.mark.parametrize("name", preset_texts())
def test_presets_are_valid_and_short(name):
    text = preset_texts()[name]
    if name == "preset:frameworks":  # a table, which grows with each framework
        assert validated(name, text.encode())["frameworks"]
        return
    assert validated(name, text.encode())["macros"]
    assert len(text.splitlines()) <= 200


@pytest.mark.parametrize(
    "override",
    [
        {"b/buildgen.toml": 'resolve.fancy = "@new//:fancy"'},
        {"base.toml": 'resolve.fancy = "@old//:fancy"\nsubtree.b.resolve.fancy = "@new//:fancy"'},
    ],
)
def test_a_subtree_overrides_and_tables_merge(workspace, override):
    files = {"buildgen.toml": 'extends = ["base.toml"]\nresolve.plain = "@x//:plain"'}
    files["base.toml"] = 'resolve.fancy = "@old//:fancy"'
    importing(workspace, "a", "b/c", source="import fancy, plain").write(files | override).sync()
    assert workspace.deps("//a:m") == ["@old//:fancy", "@x//:plain"]
    assert workspace.deps("//b/c:m") == ["@new//:fancy", "@x//:plain"]


def test_exclude_extends_and_is_relative_to_its_file(workspace):
    importing(workspace, "old", "a/old", "a/gen", "gen", "a/x/gen")
    workspace.write(
        {"buildgen.toml": 'exclude = ["old/"]', "a/buildgen.toml": 'exclude = ["/gen"]'}
    )
    assert [f["path"] for f in workspace.findings()] == ["a/x/gen/m.py", "gen/m.py"]


def test_excluded_code_is_still_indexed(workspace):
    importing(workspace, "vendor").write({"buildgen.toml": 'exclude = ["vendor/"]'})
    importing(workspace, "app", source="import vendor.m").sync()
    assert workspace.deps("//app:m") == ["//vendor:m"]


@pytest.mark.parametrize(
    ("level", "status", "count"), [("error", 1, 1), ("warning", 0, 1), ("off", 0, 0)]
)
def test_severity(workspace, level, status, count):
    importing(workspace, "a").write({"buildgen.toml": f'severity.unresolved-import = "{level}"'})
    assert workspace.run("check").exit_code == status
    assert len(workspace.findings()) == count


def test_a_macro_is_known_by_its_file_and_symbol(workspace):
    policy = '[[macros]]\nname = "module"\nload = "@a//:defs.bzl"\ndeps_attr = "needs"'
    loads = 'load("@a//:defs.bzl", renamed = "module")\nload("@b//:defs.bzl", "module")\n'
    rules = loads, rule("x", kind="renamed"), rule("y", kind="module"), rule("z")
    files = {"x.py": "import z", "y.py": "import z", "z.py": ""}
    workspace.write(files | {"BUILD": build_file(*rules), "buildgen.toml": policy}).sync()
    assert workspace.attr("//:x", "needs") == workspace.deps("//:y") == [":z"]


def test_a_date_is_no_string(workspace):
    policy = '[[forbid]]\nfrom = "//a"\nto = "//b"\nreason = 2026-01-01\n'
    result = workspace.write({"buildgen.toml": policy}).run("check")
    assert result.exit_code == 2
    assert "forbid[0].reason: should be a valid string" in result.stderr


def test_the_schema_describes_the_keys(workspace):
    schema = json.loads(workspace.run("schema").stdout)
    assert schema["$defs"]["Forbid"]["required"] == ["from", "to", "reason"]
    assert schema["$defs"]["Policy"]["additionalProperties"] is False
    assert "gitignore" in schema["$defs"]["Policy"]["properties"]["exclude"]["description"]
