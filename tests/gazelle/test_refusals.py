"""Directives that are unsupported or malformed give a warning, and change nothing."""

import pytest
from support.workspace import Workspace

FILES = {"gazelle_python.yaml": "", "a/x.py": "import b.y\n", "b/y.py": "x = 1\n"}


@pytest.fixture(scope="module")
def undirected(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("plain"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BUILDGEN_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        workspace.write(FILES | {"BUILD": ""}).sync()
    return workspace.read("a/BUILD")


@pytest.mark.parametrize(
    "line",
    [
        "python_generate_proto yes",
        "python_proto_naming_convention $package_name$_py",
        "python_generation_mode_per_file_include_init yes",
        "python_no_such_thing",
        "python_extension off",
        "python_generation_mode",
        "generation_mode never",
        "build_file_name BUILD.in,BUILD",
        "python_generate_pyi_deps maybe",
        "resolve_regexp py b",
        'resolve_regexp py (b) //$1"]+[x("',
        "resolve py b.y",
        "resolve py * //c",
        'resolve py b.y //c"]+[x("',
        "resolve py b.y //c:d:e",
        "map_kind py_library lambda //:x.bzl",
        "map_kind py_library fail(1) //:x.bzl",
        'map_kind py_library ours //:x.bzl","y',
        "map_kind py_library ours",
        "python_library_naming_convention {package.__class__}",
        "python_library_naming_convention ../$package_name$",
        'python_default_visibility //a:b"]+[',
        "python_visibility //a b",
        "python_label_convention {name}",
        "python_label_convention fixed",
        "python_ignore_dependencies **",
        "python_test_file_pattern [z-a].py",
        "python_test_file_pattern x\\",
        "exclude ../outside",
        "exclude [",
        "exclude " + "*a" * 20,
        "exclude " + "{a,b}" * 40,
    ],
)
def test_a_refused_directive(workspace, undirected, line):
    workspace.write(FILES | {"BUILD": f"\n# gazelle:{line}\n"}).sync()
    (finding,) = workspace.findings()
    assert (finding["code"], finding["severity"]) == ("unsupported-directive", "warning")
    assert workspace.read("a/BUILD") == undirected


@pytest.mark.parametrize(
    "line",
    [
        "python_generate_proto false",
        "python_experimental_allow_relative_imports true",
        "go_naming_convention import",
        "resolve py go b.y //c",
        "follow vendor",
        "default_visibility //a:__pkg__",
        "map_kind go_library ours //:x.bzl",
        "resolve_regexp go a(.*) //$1",
    ],
)
def test_a_directive_that_asks_for_nothing_is_silent(workspace, line):
    workspace.write(FILES | {"BUILD": f"# gazelle:{line}\n"}).sync()
    assert workspace.findings() == []
