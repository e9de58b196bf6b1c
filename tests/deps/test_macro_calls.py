"""Deps and targets where a macro of the workspace stands between the call and its rules."""

import pytest
from support.caching import age_all_files, change, checked, record_work
from support.macro_calls import calling
from support.workspace import build_file, rule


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


@pytest.mark.parametrize(
    ("parameters", "deps", "left"),
    [
        ("deps = []", "deps", None),
        ("deps = None", "deps or []", None),
        ("deps", "deps", []),
        ("deps = None", 'deps + ["//lib:net"]', []),
        ("**kwargs", 'kwargs.pop("deps")', []),
        ('deps = ["//lib:net"]', "deps", []),
    ],
)
def test_an_emptied_argument_stays_if_the_macro_needs_it(workspace, parameters, deps, left):
    macro = f"""
        def house(name, {parameters}):
            native.py_library(name = name, srcs = ["a.py"], deps = {deps})
    """
    calling(workspace, macro, 'house(name = "a", deps = ["//lib:tax"])', a="X = 1").sync()
    assert workspace.rules("app")["a"].get("deps") == left


@pytest.mark.parametrize(
    ("parameter", "deps", "is_written"),
    [
        ("more = None", "[more] if more else []", False),
        ("more = []", 'select({":gpu": more, "//conditions:default": []})', False),
        ("more = []", 'select({":bare": [], "//conditions:default": more})', True),
        ("more = []", 'select({":gpu": more, ":cpu": more})', True),
    ],
)
def test_only_a_list_that_reaches_the_usual_build_takes_deps(
    workspace, parameter, deps, is_written
):
    macro = f"""
        def house(name, {parameter}):
            native.py_library(name = name, srcs = ["a.py"], deps = {deps})
    """
    calling(workspace, macro, 'house(name = "a")', a="import lib.tax").sync(status=1 - is_written)
    assert workspace.attr("//app:a", "more") == ["//lib:tax"] * is_written


@pytest.mark.parametrize(
    ("entry", "rules"),
    [
        ("tax", 'library(name, [x if ":" in x else "//lib:" + x for x in deps])'),
        ("//lib:tax", 'library(name, deps); native.genrule(name = "zip", srcs = deps)'),
        ("//lib:tax", 'library(name, deps); native.py_test(name = "t", deps = deps, **RUN)'),
    ],
)
def test_a_dep_stays_that_the_macro_has_another_use_for(workspace, entry, rules):
    macro = f"""
        RUN = dict(srcs = ["a.py"], env = dict(PLUGINS = "other,lib.tax"))

        def library(name, deps):
            native.py_library(name = name, srcs = ["a.py"], deps = deps)

        def house(name, deps = []):
            {rules}
    """
    calling(workspace, macro, f'house(name = "a", deps = ["{entry}"])', a="X = 1").sync()
    assert workspace.deps("//app:a") == [entry]


def test_twins_go_with_their_source(workspace):
    macro = """
        load("@rules_python//python:defs.bzl", "py_binary", "py_library")

        def house(name, srcs, deps = []):
            py_library(name = name + "_lib", srcs = srcs, deps = deps)
            py_binary(name = name, srcs = srcs, deps = [name + "_lib"])
    """
    calling(workspace, macro, 'house(name = "a", srcs = ["a.py"])').sync()
    assert "app/BUILD" not in workspace.contents()


def test_a_call_of_one_kind_says_nothing_of_the_next(workspace):
    macro = """
        def house(name, kind, deps = []):
            if kind == "native":
                native.cc_library(name = name, srcs = [name + ".cc"])
            else:
                native.py_library(name = name, srcs = [name + ".py"], deps = deps)
    """
    calls = 'house(name = "a", kind = "native")', 'house(name = "b", kind = "script")'
    calling(workspace, macro, *calls, b="import lib.tax").sync()
    assert (list(workspace.rules("app")), workspace.deps("//app:b")) == (["a", "b"], ["//lib:tax"])


def test_a_glob_in_data_hides_no_new_file(workspace):
    macro = """
        def house(name):
            native.sh_test(name = name, srcs = ["lint.sh"], data = native.glob(["*.py"]))
    """
    calls = 'py_library(name = "a", srcs = ["a.py"])', 'house(name = "lint")'
    assert calling(workspace, macro, *calls, a="X = 1", b="X = 1").codes() == ["missing-target"]
