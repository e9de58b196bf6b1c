"""`python_generate_proto` keeps a `py_proto_library` for each `proto_library`."""

import pytest
from support.caching import age_all_files, change, checked
from support.gazelle import EVERYWHERE, directives, synced
from support.workspace import MODULE, PUBLIC, rule

ON, OFF = "python_generate_proto true", "python_generate_proto false"
PROTOBUF = {"MODULE.bazel": MODULE + 'bazel_dep(name = "protobuf", version = "29.3")\n'}
LOAD = 'load("@protobuf//bazel:py_proto_library.bzl", "py_proto_library")\n'


def proto(name, **attrs):
    return rule(f"{name}_proto", kind="proto_library", srcs=[f"{name}.proto"], **attrs)


def wrapper(name, dep):
    return f'py_proto_library(name = "{name}", deps = ["{dep}"])\n'


def package(folder, *lines, text=""):
    build = (directives(*lines) if lines else "") + (text or proto("m"))
    return PROTOBUF | {f"{folder}/BUILD": build, f"{folder}/m.proto": ""}


def test_a_proto_that_nothing_imports(workspace):
    synced(workspace, package("p", text=proto("m", testonly=True)), ON)
    assert workspace.read("p/BUILD").startswith(LOAD)
    assert workspace.rules("p")["m_py_pb2"] == {
        "kind": "py_proto_library",
        "name": "m_py_pb2",
        "testonly": True,
        "visibility": EVERYWHERE,
        "deps": [":m_proto"],
    }


def test_it_is_inherited_until_it_is_reset(workspace):
    files = package("a") | package("b", OFF) | package("b/c") | package("b/d", ON)
    synced(workspace, files | package("e", "proto disable") | package("e/f", "proto file"), ON)
    folders = ("a", "b", "b/c", "b/d", "e", "e/f")
    assert [x for x in folders if "m_py_pb2" in workspace.rules(x)] == ["a", "b/d", "e/f"]


def test_the_name_and_the_macro_also_hold_for_imported_files(workspace):
    files = package("p") | {"q/n.proto": 'import "q/o.proto";', "q/o.proto": ""}
    files["a/x.py"] = "import p.m_pb2, q.n_pb2\n"
    naming = "python_proto_naming_convention py_$proto_name$"
    synced(workspace, files, ON, naming, "map_kind py_proto_library messages @far//:defs.bzl")
    assert workspace.deps("//a:a") == ["//p:py_m", "//q:py_n"]
    assert [workspace.rules("q")[name]["kind"] for name in ("py_n", "py_o")] == ["messages"] * 2
    assert 'load("@far//:defs.bzl", "messages")' in workspace.read("p/BUILD")


def test_an_existing_rule_keeps_its_name_and_lends_its_load(workspace):
    load = 'load("@grpc//bazel:python_rules.bzl", "py_proto_library")\n'
    text = load + proto("m") + wrapper("mine", ":m_proto")
    synced(workspace, package("p", text=text) | package("q"), ON)
    assert workspace.read("p/BUILD") == text
    assert workspace.read("q/BUILD").startswith(load)


def test_a_mapped_macro_over_a_generated_file_is_written_once(workspace):
    text = rule("m_proto", kind="proto_library", srcs=[":made"])
    files = {"p/BUILD": directives(ON, "map_kind py_proto_library messages @far//:x.bzl") + text}
    workspace.write(files).sync()
    assert list(workspace.rules("p")) == ["m_proto", "m_py_pb2"]


def test_a_name_that_is_taken(workspace):
    synced(workspace, package("p", text=proto("m") + 'filegroup(name = "m_py_pb2")\n'), ON)
    assert workspace.deps("//p:m_py_pb2_lib") == [":m_proto"]


@pytest.mark.parametrize(
    ("line", "mark", "stays"), [(ON, "", False), (ON, "# keep\n", True), (OFF, "", True)]
)
def test_a_rule_goes_with_its_proto_library(workspace, line, mark, stays):
    text = LOAD + proto("m") + mark + wrapper("old_py", ":old_proto")
    synced(workspace, package("p", text=text), line)
    assert ("old_py" in workspace.rules("p")) == stays


def test_paths_limit_it_and_the_cache_follows(workspace, monkeypatch):
    age_all_files(monkeypatch)
    workspace.write(package("p", ON) | package("q", ON)).sync("p/m.proto")
    assert ["m_py_pb2" in workspace.rules(x) for x in "pq"] == [True, False]
    assert "//q:m_py_pb2" in checked(workspace)
    workspace.sync()
    change(workspace, {"p/BUILD": workspace.read("p/BUILD") + proto("n")})
    assert "//p:n_py_pb2" in checked(workspace)


def test_policy_says_the_same(workspace):
    policy = '[generate]\nprotos = "all"\nproto_name = "{stem}_py"\n'
    workspace.write(package("p") | {"buildgen.toml": policy}).sync()
    assert workspace.deps("//p:m_py") == [":m_proto"]
    result = workspace.write({"buildgen.toml": policy + 'proto_macro = "nope"'}).run("check")
    assert result.exit_code == 2
    assert "generate.proto_macro: no entry of [[macros]]" in result.stderr


def test_a_rule_in_another_package_is_enough(workspace, monkeypatch):
    """With a second one, an import of the module would be ambiguous."""
    age_all_files(monkeypatch)
    files = package("p", text=PUBLIC + proto("m")) | {"a/x.py": "import p.m_pb2\n"}
    synced(workspace, files | {"q/BUILD": LOAD + PUBLIC + wrapper("m_py", "//p:m_proto")}, ON)
    assert list(workspace.rules("p")) == ["m_proto"]
    assert workspace.deps("//a:a") == ["//q:m_py"]
    change(workspace, {"a/x.py": "x = 1\n"})
    workspace.sync()
    change(workspace, {"q/BUILD": ""})
    assert "//p:m_py_pb2" in checked(workspace)
