"""`init` learns what the evidence bears out, and says how well that went."""

import pytest
from support.learning import importers, learned, library
from support.workspace import MODULE, build_file, rule

GUARDED = "import lib.a\ntry:\n    import lib.b\nexcept ImportError:\n    pass\n"


@pytest.mark.parametrize(
    "project",
    [
        '[tool.setuptools.packages.find]\nwhere = ["code"]',
        '[tool.setuptools]\npackage-dir = { "" = "code" }',
        '[tool.setuptools.package-dir]\nkit = "code/kit"',
        '[tool.poetry]\npackages = [{ include = "kit", from = "code" }]',
        '[tool.hatch.build.targets.wheel]\npackages = ["code/kit/"]',
        '[tool.maturin]\npython-source = "./code"',
    ],
)
def test_a_root_that_pyproject_names(workspace, project):
    workspace.write({"py/pyproject.toml": project, "py/code/kit/a.py": "X = 1"})
    assert learned(workspace)["roots"] == ["py/code"]


def test_a_broken_pyproject_is_named(workspace):
    workspace.write({"pyproject.toml": "[tool", "code/kit/a.py": "X = 1"})
    assert "roots" not in learned(workspace)
    assert "pyproject.toml, which is broken" in workspace.read("buildgen.toml")


def test_the_modules_of_a_known_bazel_dep(workspace):
    module = MODULE + 'bazel_dep(name = "abseil-py", version = "2.1.0", repo_name = "absl_py")'
    importers(workspace.write({"MODULE.bazel": module}), 1, "from absl.testing import absltest")
    learned(workspace)
    workspace.sync()
    assert workspace.deps("//app:m0") == ["@absl_py//absl/testing:absltest"]


def test_the_modules_of_a_repository_in_a_local_folder(workspace):
    module = 'bazel_dep(name = "kit")\nlocal_path_override(module_name = "kit", path = "vendor")'
    files = {"MODULE.bazel": MODULE + module, "vendor/MODULE.bazel": 'module(name = "kit")'}
    files |= {"vendor/gear/BUILD": build_file(rule("cog")), "vendor/gear/cog.py": ""}
    importers(workspace.write(files), 1, "import gear.cog")
    assert learned(workspace)["resolve"] == {"gear.cog": "@kit//gear:cog"}


def test_the_modules_of_a_repository_whose_build_file_is_here(workspace):
    archive = 'http_archive(name = "kit_src", build_file = "//third_party:kit.BUILD")'
    supplied = build_file('py_library(name = "lib", srcs = glob(["gear/**/*.py"]))')
    files = {"WORKSPACE": archive, "third_party/BUILD": "", "third_party/kit.BUILD": supplied}
    importers(workspace.write(files), 1, "import gear.cog")
    assert learned(workspace)["resolve"] == {"gear": "@kit_src//:lib"}


def test_a_testonly_label_is_not_learned_for_other_code(workspace):
    workspace.write({"kit/BUILD": build_file(rule("fancy", srcs=[], testonly=True))})
    importers(workspace, 5, "import fancy", "//kit:fancy", kind="py_test")
    assert learned(workspace)["resolve"] == {"fancy": "//kit:fancy"}
    importers(workspace.write({"buildgen.toml": None}), 1, "import fancy", folder="core")
    assert "resolve" not in learned(workspace)


def test_a_foreign_macro_that_is_given_test_files_is_no_library(workspace):
    rules = [rule(f"m{n}", kind="verify", srcs=[f"m{n}_test.py"]) for n in range(4)]
    workspace.write({f"app/m{n}_test.py": "" for n in range(4)})
    workspace.write({"app/BUILD": build_file('load("@kit//:kit.bzl", "verify")', *rules)})
    assert learned(workspace)["macros"][0]["role"] == "test"


def test_libraries_that_are_left_to_the_interpreter(workspace):
    source = "import lib.a\nfrom one import X\nimport two, three, four, five"
    importers(library(workspace), 1, source, "//lib:a")
    assert learned(workspace)["ignore_imports"] == ["five", "four", "one", "three", "two"]


@pytest.mark.parametrize(("deps", "value"), [([], False), (["//lib:b"], None)])
def test_the_habit_of_guarded_imports(workspace, deps, value):
    importers(library(workspace), 3, GUARDED, "//lib:a", *deps)
    assert learned(workspace).get("guarded_imports") is value
    assert workspace.findings() == []


def test_one_package_may_do_without_deps_for_guarded_imports(workspace):
    importers(library(workspace), 4, GUARDED, "//lib:a", "//lib:b", folder="app/inner")
    importers(workspace, 1, GUARDED, "//lib:a")
    expected = {"app": {"guarded_imports": "changes"}, "app/inner": {"guarded_imports": True}}
    assert learned(workspace)["subtree"] == expected
    assert workspace.findings() == []


def test_the_habit_of_the_nearest_init_adds_nothing_where_it_is_broken(workspace):
    for folder, count, dep in (("app", 6, ":package"), ("tool", 1, "//lib:a")):
        package = rule("package", srcs=["__init__.py"])
        importers(library(workspace), count, "", dep, folder=folder, before=package)
        workspace.write({f"{folder}/__init__.py": ""})
    policy = learned(workspace.write({"tool/m0.py": "import lib.a"}))
    assert (policy["parent_inits"], policy["subtree"]) == (
        "nearest",
        {"tool": {"parent_inits": False}},
    )
    assert workspace.findings() == []


@pytest.mark.parametrize(("first", "subtree"), [("", True), ("import lib.b", False)])
def test_amid_lax_targets_a_folder_is_strict_only_if_all_of_it_is(workspace, first, subtree):
    library(workspace).write({"lib/BUILD": build_file(rule("a", ":b"), rule("b"))})
    importers(workspace, 9, "import lib.a, lib.b", "//lib:a", folder="lax")
    importers(workspace, 12, "import lib.a", "//lib:a")
    policy = learned(workspace.write({"app/m0.py": f"import lib.a\n{first}"}))
    assert (policy["strict_deps"], "subtree" in policy) == ("changes", subtree)


def test_a_folder_that_is_explained_badly_loses_no_dep(workspace):
    importers(library(workspace), 30, "import lib.a", "//lib:a")
    importers(workspace, 10, "X = 1", "//lib:b", folder="odd")
    report = workspace.run("init").stdout
    assert "10 of 10 serve no import, such as //lib:b in //odd:m0." in report
    assert "too little of //odd, and removes a dep there only as its import goes." in report
    workspace.sync()
    assert workspace.deps("//odd:m0") == ["//lib:b"]


def test_a_stray_script_in_a_maintained_workspace_gets_no_target(workspace):
    importers(library(workspace), 10, "import lib.a", "//lib:a").write({"app/stray.py": "X = 1"})
    assert learned(workspace)["generate"]["skip_until_imported"] == ["/app/stray.py"]
    assert workspace.write({"app/new.py": "X = 1"}).codes() == ["missing-target"]


@pytest.mark.parametrize("by_macro", [True, False])
def test_a_dep_that_is_there_for_another_reason_shows_no_root(workspace, by_macro):
    macro = """
        def house(deps = [], **kwargs):
            native.py_library(deps = deps + ["//shims/fancy"], **kwargs)
    """
    shim = build_file(rule("fancy", srcs=["__init__.py"]))
    library(workspace).write({"shims/fancy/BUILD": shim, "shims/fancy/__init__.py": "X = 1"})
    if by_macro:
        load = 'load("//lib:m.bzl", "house")'
        workspace.write({"lib/m.bzl": macro})
        importers(workspace, 3, "import fancy, lib.a", "//lib:a", before=load, kind="house")
    else:
        importers(workspace, 3, "import fancy, shims.fancy", "//shims/fancy")
    assert "roots" not in learned(workspace)


def test_a_package_named_like_a_library_does_not_declare_it(workspace):
    workspace.write({"fancy_tools/BUILD": build_file(rule("a")), "fancy_tools/a.py": ""})
    importers(workspace, 5, "import fancy", "//fancy_tools:a")
    assert learned(workspace)["ignore_imports"] == ["fancy"]


def test_a_macro_for_test_code_is_not_the_rule_for_all_libraries(workspace):
    macro = "def helper(**kwargs):\n    native.py_library(testonly = True, **kwargs)"
    load = 'load("//lib:m.bzl", "helper")'
    importers(library(workspace).write({"lib/m.bzl": macro}), 6, "", before=load, kind="helper")
    assert "rules" not in learned(workspace).get("generate", {})
