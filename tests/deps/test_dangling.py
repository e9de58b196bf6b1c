"""A dep on a label of the workspace that provably names nothing."""

import pytest
from support.workspace import build_file, rule

LIBRARY = {"lib/BUILD": build_file(rule("tax")), "lib/tax.py": "RATE = 1"}
FOREIGN = 'load("@kit//:kit.bzl", "kit")\nkit(name = "other")'
MACRO = """
def pair(name):
    native.py_library(name = name + "_left")
    native.py_library(name = "fixed")
"""


def app(dep, source="X = 1", **attrs):
    return {"app/BUILD": build_file(rule("main", dep, **attrs)), "app/main.py": source} | LIBRARY


@pytest.mark.parametrize("policy", ["", "strict_deps = false"])
@pytest.mark.parametrize("dep", ["//gone:tax", "//lib:gone", ":gone"])
def test_it_is_drift_in_a_file_that_people_wrote(workspace, dep, policy):
    workspace.write(app(dep) | {"buildgen.toml": policy})
    [finding] = workspace.findings()
    assert (finding["code"], finding["fixable"]) == ("unused-dep", True)
    assert finding["message"].endswith("which does not exist")
    workspace.sync()
    assert workspace.deps("//app:main") == []


@pytest.mark.parametrize("dep", ["//old:tax", "//lib:old_tax"])
def test_it_gives_way_to_the_real_owner(workspace, dep):
    workspace.write(app(dep, "import lib.tax")).sync()
    assert workspace.deps("//app:main") == ["//lib:tax"]


def test_an_umbrella_loses_it_too(workspace):
    workspace.write({"BUILD": build_file(rule("all", "//gone", "//lib:tax", srcs=[]))} | LIBRARY)
    workspace.sync()
    assert workspace.deps("//:all") == ["//lib:tax"]


@pytest.mark.parametrize(
    ("dep", "files"),
    [
        ("@other//gone:tax", {}),
        ("//kit:tax", {"kit/BUILD": FOREIGN}),
        ("//inner/gone:tax", {"inner/MODULE.bazel": ""}),
        ("//made:tax", {".gitignore": "/made/"}),
        ("//module:tax", {".gitmodules": '[submodule "m"]\npath = module'}),
        ("//gone:tax", {"buildgen.toml": 'keep_deps = ["//gone/..."]'}),
        ("//kit:a_left", {"kit/BUILD": 'load(":m.bzl", "pair")\npair("a")', "kit/m.bzl": MACRO}),
        ("//kit:fixed", {"kit/BUILD": 'load(":m.bzl", "pair")\npair("a")', "kit/m.bzl": MACRO}),
    ],
)
def test_what_may_be_there_stays(workspace, dep, files):
    workspace.write(app(dep) | files).sync()
    assert workspace.deps("//app:main") == [dep]


def test_a_macro_proves_what_it_does_not_declare(workspace):
    files = {"kit/BUILD": 'load(":m.bzl", "pair")\npair(name = "a")', "kit/m.bzl": MACRO}
    workspace.write(app("//kit:a_right") | files).sync()
    assert workspace.deps("//app:main") == []


def test_a_keep_mark_holds_it(workspace):
    text = build_file(rule("main", "//gone")).replace('"//gone"]', '"//gone",  # keep\n]')
    workspace.write({"app/BUILD": text, "app/main.py": ""}).sync()
    assert workspace.read("app/BUILD") == text


def test_where_it_cannot_be_edited_it_is_an_error(workspace):
    text = build_file(
        'DEPS = ["//gone"]\npy_library(name = "main", srcs = ["main.py"], deps = DEPS)'
    )
    workspace.write({"app/BUILD": text, "app/main.py": ""}).sync(status=1)
    assert workspace.codes() == ["cannot-edit"]


def test_a_missing_namesake_of_a_library_serves_nothing(workspace):
    workspace.write(app("//third_party/numpy", "import numpy"))
    assert workspace.run("check").exit_code == 1
    assert "//third_party/numpy, which does not exist" in workspace.run("check").stdout


def test_a_library_that_only_looks_like_a_module_serves_nothing(workspace):
    files = {"util/BUILD": build_file(rule("yaml_tools")), "util/yaml_tools.py": ""}
    workspace.write(app("//util:yaml_tools", "import yaml") | files)
    assert workspace.codes() == ["unresolved-import"]


@pytest.mark.parametrize(("source", "attrs"), [("import kit.a", {}), ("", {"srcs": []})])
def test_the_name_of_a_call_is_no_label_unless_its_macro_uses_it(workspace, source, attrs):
    macro = """
        def named(name, **kwargs):
            native.py_library(name = name + "_py", visibility = ["//visibility:public"], **kwargs)
    """
    call = 'load(":m.bzl", "named")\nnamed(name = "a", srcs = ["a.py"])'
    workspace.write({"kit/m.bzl": macro, "kit/BUILD": call, "kit/a.py": ""})
    workspace.write(app("//kit:a", source, **attrs)).sync()
    assert workspace.deps("//app:main") == ["//kit:a_py"]


@pytest.mark.parametrize(
    ("deps", "codes"), [('["//gone"]', ["cannot-edit"]), ('select({":x": ["//gone"]})', [])]
)
def test_a_macro_that_always_adds_it_is_an_error(workspace, deps, codes):
    macro = f'def house(name):\n    native.py_library(name = name, srcs = ["a.py"], deps = {deps})'
    call = 'load(":m.bzl", "house")\nhouse(name = "a")'
    assert workspace.write({"m.bzl": macro, "BUILD": call, "a.py": ""}).codes() == codes
