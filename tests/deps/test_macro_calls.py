"""Deps and targets where a macro of the workspace stands between the call and its rules."""

import pytest
from support.caching import age_all_files, change, checked, record_work
from support.workspace import build_file, rule

LIBRARY = {"lib/BUILD": build_file(rule("tax"), rule("net")), "lib/tax.py": "", "lib/net.py": ""}


def calling(workspace, macro, *calls, **sources):
    files = {
        "tools/BUILD": "",
        "tools/m.bzl": macro,
        "app/BUILD": 'load("//tools:m.bzl", "house")\n\n' + "\n".join(calls) + "\n",
    }
    return workspace.write(LIBRARY | files | {f"app/{x}.py": text for x, text in sources.items()})


def test_a_dep_goes_in_the_parameter_that_leads_to_deps(workspace):
    macro = """
        def house(name, src, deps = [], needs = []):
            native.py_library(name = name, srcs = [src], deps = needs, data = deps)
    """
    calling(workspace, macro, 'house(name = "a", src = "a.py")', a="import lib.tax").sync()
    expected = {"kind": "house", "name": "a", "src": "a.py", "needs": ["//lib:tax"]}
    assert workspace.rules("app") == {"a": expected}


def test_a_macro_that_takes_no_deps_is_given_none(workspace):
    macro = """
        def house(name):
            native.py_library(name = name, srcs = [name + ".py"])
    """
    before = calling(workspace, macro, 'house(name = "a")', a="import lib.tax").contents()
    workspace.sync(status=1)
    assert (workspace.codes(), workspace.contents()) == (["cannot-edit"], before)


def test_what_a_macro_adds_depends_on_the_call(workspace):
    macro = """
        def house(name, online = False, deps = []):
            more = ["//lib:net"] if online else []
            native.py_test(name = name, srcs = [name + ".py"], deps = deps + more)
    """
    calls = 'house(name = "a", online = True)', 'house(name = "b")'
    calling(workspace, macro, *calls, a="import lib.net", b="import lib.net").sync()
    assert (workspace.deps("//app:a"), workspace.deps("//app:b")) == ([], ["//lib:net"])


def test_an_importer_takes_the_twin_library_and_not_the_binary(workspace):
    macro = """
        def house(name, srcs, deps = []):
            public = ["//visibility:public"]
            native.py_library(name = name + "_lib", srcs = srcs, deps = deps, visibility = public)
            native.py_binary(name = name, srcs = srcs, deps = [name + "_lib"])
    """
    calling(workspace, macro, 'house(name = "a", srcs = ["a.py"])', a="X = 1")
    workspace.write({"user/BUILD": build_file(rule("b")), "user/b.py": "import app.a"}).sync()
    assert workspace.deps("//user:b") == ["//app:a_lib"]


@pytest.mark.parametrize("last", ["house()", '# Keep this last.\nhouse(name = "lint")'])
def test_a_lint_macro_hides_no_new_file_and_stays_last(workspace, last):
    macro = """
        def house(name = ""):
            for rule in native.existing_rules().values():
                native.py_test(name = rule["name"] + "_lint", srcs = rule["srcs"])
    """
    calls = 'py_library(name = "a", srcs = ["a.py"])', last
    calling(workspace, macro, *calls, a="X = 1", b="import lib.tax", c="X = 1")
    assert "missing-target" in workspace.codes()
    workspace.sync()
    assert workspace.deps("//app:b") == ["//lib:tax"]
    assert list(workspace.rules("app"))[:3] == ["a", "b", "c"]
    assert workspace.read("app/BUILD").endswith(f")\n\n{last}\n")


def test_a_module_that_a_macro_generates_for_its_own_test(workspace):
    macro = """
        _translate = rule(implementation = len, attrs = {"generated_name": attr.output()})

        def house(name, deps = []):
            _translate(name = name + "_gen", generated_name = name + "_made.py")
            native.py_library(name = name + "_lib", srcs = [name + "_made.py"], deps = deps)
            native.py_test(name = name, srcs = [name + ".py"], deps = deps + [name + "_lib"])
    """
    calling(workspace, macro, 'house(name = "a")', a="from app import a_made")
    assert workspace.findings() == []


@pytest.mark.parametrize("name", ["name", 'name + "_py"'])
def test_generated_modules_of_a_package_with_no_python_need_no_policy(workspace, name):
    macro = f"""
        def house(name, srcs):
            made = [src.replace(".idl", "_api.py") for src in srcs]
            native.genrule(name = name + "_gen", srcs = srcs, outs = made)
            native.py_library(name = {name}, srcs = made, visibility = ["//visibility:public"])
    """
    calling(workspace, macro, 'house(name = "wire", srcs = ["order.idl"])')
    workspace.write({"user/BUILD": build_file(rule("b")), "user/b.py": "import app.order_api"})
    workspace.sync()
    assert workspace.deps("//user:b") == ["//app:wire" + "_py" * ("_py" in name)]


def test_a_new_target_gets_no_argument_that_its_macro_lacks(workspace):
    macro = """
        def house(name, srcs, deps = []):
            native.py_library(name = name, srcs = srcs, deps = deps)
    """
    calling(workspace, macro, 'house(name = "a", srcs = ["a.py"])', a="X = 1", b="X = 1")
    workspace.write({"user/BUILD": build_file(rule("c")), "user/c.py": "import app.b"}).sync()
    made = workspace.rules("app")["b"]
    assert (made["kind"], made["visibility"]) == ("py_library", ["//user:__pkg__"])


def test_a_file_that_an_unseen_rule_may_list_is_not_called_in_step(workspace):
    text = 'load("@kit//:kit.bzl", "FILES")\npy_library(name = "a", srcs = FILES)\n'
    workspace.write({"app/BUILD": text, "app/a.py": "import os", "app/__init__.py": ""})
    [finding] = workspace.findings()
    assert (finding["code"], finding["path"]) == ("unseen-source", "app/a.py")
    assert "1 warning to settle" in workspace.sync().stdout
    assert workspace.read("app/BUILD") == text
    assert workspace.write({"buildgen.toml": 'generate.skip = ["a.py"]'}).findings() == []


def test_an_edit_to_a_bzl_file_rereads_only_the_packages_that_load_it(workspace, monkeypatch):
    macro = """
        load(":inner.bzl", "MORE")

        def house(name, deps = []):
            native.py_library(name = name, srcs = [name + ".py"], deps = deps + MORE)
    """
    calling(workspace, macro, 'house(name = "a")', a="import lib.tax")
    workspace.write({"tools/inner.bzl": 'MORE = ["//lib:tax"]'})
    age_all_files(monkeypatch)
    assert workspace.findings() == []
    read = record_work(monkeypatch)
    change(workspace, {"tools/inner.bzl": "MORE = []"})
    assert workspace.codes() == ["missing-dep"]
    assert read == ["app/BUILD"]
    checked(workspace)
