"""A new test is started in the way that its neighbours are."""

import pytest
from support.hub import hub
from support.pytest_projects import (
    CASE,
    OUTSIDE,
    RUNNER,
    TEST,
    UNITTEST_GUARD,
    options,
    project,
    runner_attrs,
)
from support.workspace import build_file, rule

ASPECT = 'load("@aspect_rules_py//py:defs.bzl", "py_pytest_main", "py_pytest_test", "py_test")\n'
MACRO = """
    def suite_test(name, srcs, **kwargs):
        native.py_test(name = name, srcs = srcs + ["//m:run.py"], main = "//m:run.py", **kwargs)
"""


@pytest.mark.parametrize(
    ("load", "attrs"),
    [
        (ASPECT, {"kind": "py_test", "pytest_main": True}),
        (ASPECT, {"kind": "py_pytest_test"}),
        (OUTSIDE, {"kind": "house_test"}),
        ('load("//m:m.bzl", "suite_test")\n', {"kind": "suite_test"}),
        ("", {"kind": "py_test", "main_module": "pytest", "args": ["$(location {}.py)"]}),
    ],
)
def test_one_neighbour_that_is_run_is_followed_among_many_that_start_themselves(
    workspace, load, attrs
):
    def filled(name):
        return {k: [x.format(name) for x in v] if k == "args" else v for k, v in attrs.items()}

    files = {f"own/{x}_test.py": CASE + UNITTEST_GUARD for x in "abcde"}
    files["own/BUILD"] = build_file(*(rule(f"{x}_test", kind="py_test") for x in "abcde"))
    files["run/BUILD"] = load + rule("r_test", "@pypi//pytest", **filled("r_test"))
    files |= {"run/r_test.py": TEST, "own/new_test.py": TEST, "m/m.bzl": MACRO}
    files |= {"m/BUILD": 'exports_files(["run.py"])', "m/run.py": "import pytest\n"}
    workspace.write(hub("pytest") | files).sync()
    found = runner_attrs(workspace, "own", "new_test")
    assert found.pop("kind").endswith(attrs["kind"])
    assert found | {"kind": attrs["kind"]} == {"srcs": ["new_test.py"], **filled("new_test")}
    assert workspace.deps("//own:new_test") == ["@pypi//pytest"]
    assert not (workspace.root / "tools").exists()


@pytest.mark.parametrize(
    ("main", "args", "copied"),
    [
        (
            "//m:run.py",
            ["$(location {})", "-k", "test_it", "-mslow", "-q"],
            ["$(location {})", "-q"],
        ),
        ("//m:run.py", ["$(location {})::test_it"], ["$(location {})"]),
        ("//m:run.py", ["-m", "pytest", "$(location {})"], ["-m", "pytest", "$(location {})"]),
        (RUNNER, ["--file=$(location {})"], ["--file=$(location {})"]),
    ],
)
def test_a_neighbours_arguments_are_copied_without_its_choice_of_tests(
    workspace, main, args, copied
):
    own = [x.format("a_test.py") for x in args]
    test = rule("a_test", kind="py_test", srcs=["a_test.py", main], main=main, args=own)
    folder, name = main[2:].split(":")
    files = {f"{folder}/BUILD": f'exports_files(["{name}"])', f"{folder}/{name}": "main()"}
    files |= {"p/BUILD": build_file(test), "p/a_test.py": TEST, "p/b_test.py": TEST}
    workspace.write(hub("pytest") | files).sync()
    assert workspace.attr("//p:b_test", "args") == [x.format("b_test.py") for x in copied]


def test_a_new_test_of_a_macro_gets_a_configuration_that_says_what_a_test_is(workspace):
    files = {"m/m.bzl": MACRO, "m/BUILD": 'exports_files(["run.py"])', "m/run.py": "import pytest"}
    files["p/BUILD"] = 'load("//m:m.bzl", "suite_test")\n' + rule("a_test", kind="suite_test")
    files |= {"p/a_test.py": TEST, "p/b_test.py": TEST}
    workspace.write(project(pyproject=options('python_functions = "check test"')) | files).sync()
    assert workspace.attr("//p:b_test", "data") == ["//:pyproject.toml"]


def test_a_generated_main_of_the_package_is_followed(workspace):
    shared = {"kind": "py_test", "srcs": ["a_test.py", ":__test__"], "main": ":__test__.py"}
    main = 'py_pytest_main(name = "__test__", deps = ["@pypi//pytest"])\n'
    text = ASPECT + main + rule("a_test", ":__test__", **shared) + rule("c_test", kind="py_test")
    files = {"p/BUILD": text, "p/a_test.py": TEST, "p/b_test.py": TEST}
    workspace.write(hub("pytest") | files | {"p/c_test.py": CASE + UNITTEST_GUARD}).sync()
    test = workspace.rules("p")["b_test"]
    assert (test["srcs"], test["main"]) == (["b_test.py", ":__test__"], ":__test__.py")
    assert test["deps"] == [":__test__"]


def test_an_opaque_macro_whose_files_all_start_themselves_is_not_trusted(workspace):
    files = {"p/BUILD": OUTSIDE + rule("a_test", kind="house_test"), "p/b_test.py": TEST}
    workspace.write(hub("pytest") | files | {"p/a_test.py": CASE + UNITTEST_GUARD}).sync()
    assert workspace.rules("p")["b_test"]["main"] == RUNNER


def test_aspects_main_needs_pytest_and_keeps_coverage(workspace):
    test = rule("a_test", "@pypi//coverage", kind="py_test", pytest_main=True)
    workspace.write(hub("coverage") | {"p/BUILD": ASPECT + test, "p/a_test.py": TEST})
    assert "nothing provides pytest" in workspace.sync(status=1).stdout
    workspace.write(hub("pytest", "coverage")).sync()
    assert workspace.deps("//p:a_test") == ["@pypi//coverage", "@pypi//pytest"]
