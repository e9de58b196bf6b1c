"""Layouts and idioms that are easy to get wrong."""

import pytest
from support.workspace import MODULE, PUBLIC, build_file, rule

LIBRARY = {"lib/BUILD": build_file(rule("x"), rule("y")), "lib/x.py": "", "lib/y.py": ""}
SELECT = 'select({":windows": ["//lib:x"], "//conditions:default": ["//lib:y"]})'


def app(source, *deps, **attrs):
    return {"app/BUILD": build_file(rule("app", *deps, **attrs)), "app/app.py": source}


@pytest.mark.parametrize(
    "switch",
    [
        f'py_library(name = "port", deps = {SELECT})',
        f'alias(name = "port", actual = {SELECT.replace("[", "").replace("]", "")})',
    ],
)
def test_a_dep_that_selects_by_platform_serves_its_branches(workspace, switch):
    workspace.write(LIBRARY | app("import lib.x, lib.y", "//port"))
    workspace.write({"port/BUILD": build_file(switch)}).sync()
    assert workspace.deps("//app:app") == ["//port"]


@pytest.mark.parametrize(
    "files",
    [
        {"MODULE.bazel": 'module(name = "shop")\n' + MODULE},
        {"MODULE.bazel": 'module(name = "store", repo_name = "shop")\n' + MODULE},
        {"WORKSPACE": 'workspace(name = "shop")\n'},
    ],
)
def test_a_label_may_call_the_workspace_by_its_name(workspace, files):
    workspace.write(LIBRARY | files | app("import lib.x", "@shop//lib:x", "@shop//lib:y")).sync()
    assert workspace.deps("//app:app") == ["@shop//lib:x"]


@pytest.mark.parametrize(
    ("source", "attrs", "module"),
    [
        ("v1/order.proto", {"strip_import_prefix": "/api"}, "v1.order_pb2"),
        ("v1/order.proto", {"strip_import_prefix": "v1"}, "order_pb2"),
        ("order.proto", {"import_prefix": "shop"}, "shop.api.order_pb2"),
        ("order.proto", {"strip_import_prefix": "", "import_prefix": "shop"}, "shop.order_pb2"),
        ("back-order.proto", {}, "api.back_order_pb2"),
    ],
)
def test_a_proto_module_has_the_name_that_protoc_gives_it(workspace, source, attrs, module):
    proto = rule("proto", kind="proto_library", srcs=[source], **attrs)
    python = 'py_proto_library(name = "py", deps = [":proto"])'
    workspace.write({"api/BUILD": PUBLIC + proto + python, f"api/{source}": ""})
    workspace.write(app(f"import {module}")).sync()
    assert workspace.deps("//app:app") == ["//api:py"]


EXTENSION = """load("@pybind11_bazel//:build_defs.bzl", "pybind_extension")
pybind_extension(name = "fast", srcs = ["fast.cc"])
"""


@pytest.mark.parametrize("data", [":fast", ":fast.so"])
def test_a_bare_extension_is_reached_through_the_library_that_holds_it(workspace, data):
    holder = f'py_library(name = "holder", data = ["{data}"])'
    workspace.write({"ext/BUILD": build_file(EXTENSION, holder)} | app("import ext.fast")).sync()
    assert workspace.deps("//app:app") == ["//ext:holder"]


@pytest.mark.parametrize("data", ["//ext:fast", "//ext:fast.so"])
@pytest.mark.parametrize("others", ["", 'py_library(name = "holder", data = [":fast.so"])'])
def test_an_extension_in_data_needs_no_dep(workspace, data, others):
    workspace.write(app("import ext.fast", kind="py_binary", data=[data]))
    workspace.write({"ext/BUILD": build_file(EXTENSION, others)}).sync()
    assert workspace.deps("//app:app") == []


@pytest.mark.parametrize(
    "source", ["from _typeshed import StrPath", 'pytest_plugins = ["pytester"]']
)
def test_modules_that_come_with_a_tool_are_no_finding(workspace, source):
    assert workspace.write(app(source)).codes() == []


@pytest.mark.parametrize("source", ["from . import version", "from shop import version"])
def test_a_package_does_not_supply_what_it_imports_from_itself(workspace, source):
    workspace.write({"shop/BUILD": build_file(rule("__init__")), "shop/__init__.py": source})
    assert [f["message"] for f in workspace.findings()] == ["nothing provides shop.version"]


def test_a_package_that_extends_its_path_hides_no_wheel(workspace):
    hub = """pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(hub_name = "pypi", requirements_lock = "//:lock.txt")
"""
    workspace.write(
        {
            "MODULE.bazel": MODULE + hub,
            "lock.txt": "protobuf==5.29.2",
            "google/BUILD": build_file(rule("__init__")),
            "google/__init__.py": "__path__ = extend_path(__path__, __name__)",
        }
    )
    workspace.write(app("from google.protobuf import message")).sync()
    assert workspace.deps("//app:app") == ["@pypi//protobuf"]


def test_a_standard_library_import_keeps_no_dep_on_a_sibling(workspace):
    rules = build_file(rule("app", ":logging"), rule("logging"))
    workspace.write({"app/BUILD": rules, "app/app.py": "import logging", "app/logging.py": ""})
    workspace.sync()
    assert workspace.deps("//app:app") == []


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ('py_test(name = "t", srcs = ["t.py"], deps = ["//app"]', 1),
        ('load("@far//:defs.bzl", "SRCS")\npy_test(name = "t", srcs = SRCS, deps = ["//app"])', 0),
    ],
)
def test_a_dep_stays_for_a_dependent_that_cannot_be_read(workspace, text, status):
    workspace.write(LIBRARY | app("", "//lib:x", "//lib:y"))
    workspace.write({"user/BUILD": text, "user/t.py": "import lib.y"}).sync(status=status)
    assert workspace.deps("//app:app") == ["//lib:y"]


@pytest.mark.parametrize(
    ("source", "attrs"),
    [
        ("from lib import *", {}),
        ('__import__("lib", fromlist=["x"])', {}),
        ("", {"kind": "py_test", "main": "//tools:runner.py"}),
    ],
)
def test_a_dep_stays_that_is_loaded_in_a_roundabout_way(workspace, source, attrs):
    workspace.write(LIBRARY | app(source, "//lib:x", **attrs))
    workspace.write(
        {
            "lib/BUILD": build_file(rule("__init__"), rule("x"), rule("y")),
            "lib/__init__.py": '__all__ = ["x"]',
            "tools/BUILD": 'exports_files(["runner.py"])',
            "tools/runner.py": "import lib.x",
        }
    ).sync()
    assert "//lib:x" in workspace.deps("//app:app")


@pytest.mark.parametrize(
    ("more", "before"), [("", []), ("py_binary(name = name, srcs = srcs)", [":tool_lib"])]
)
def test_a_library_has_the_name_that_its_macro_gives_it(workspace, more, before):
    macro = f"""
        load("@rules_python//python:defs.bzl", "py_binary", "py_library")
        def house(name, srcs, deps = []):
            py_library(name = name + "_lib", srcs = srcs, deps = deps)
            {more}
    """
    rules = ['load(":defs.bzl", "house")', rule("tool", kind="house"), rule("app", *before)]
    workspace.write({"app/defs.bzl": macro, "app/BUILD": build_file(*rules)})
    workspace.write({"app/tool.py": "", "app/app.py": "import app.tool"}).sync()
    assert workspace.deps("//app:app") == [":tool_lib"]


@pytest.mark.parametrize(("kind", "dep"), [("py_library", "@shop//app:old"), ("house", ":old_lib")])
def test_a_deleted_target_takes_along_deps_of_any_spelling(workspace, kind, dep):
    macro = 'def house(name, **kwargs):\n    native.py_library(name = name + "_lib", **kwargs)'
    rules = ['load(":defs.bzl", "house")', rule("old", kind=kind), rule("app", dep)]
    workspace.write({"MODULE.bazel": 'module(name = "shop")\n' + MODULE, "app/defs.bzl": macro})
    workspace.write({"app/BUILD": build_file(*rules), "app/app.py": ""}).sync()
    assert list(workspace.rules("app")) == ["app"]
    assert workspace.deps("//app:app") == []
