"""`python_generation_mode_per_package_require_test_entry_point` says when tests share a target."""

import pytest
from support.gazelle import directives, srcs, synced
from support.hub import hub
from support.pytest_projects import CASE, TEST, UNITTEST_GUARD
from support.repository import code
from support.workspace import build_file, rule

KEY = "python_generation_mode_per_package_require_test_entry_point"
ALWAYS = f"{KEY} false"
MAPPED = "map_kind py_test house_test @far//:defs.bzl"
GUARDED = CASE + UNITTEST_GUARD
RUNNER = "//:tools/pytest_main.py"
BOTH = ["x_test.py", "y_test.py"]


@pytest.fixture(params=["managed", "hand-written"])
def package(request):
    """A package `a` with two tests, in which a sync writes the targets."""
    files = {f"a/{name}": GUARDED for name in BOTH}
    return files | ({} if request.param == "managed" else {"a/BUILD": ""})


def arguments(*names):
    return [f"$(rootpath {name}_test.py)" for name in names]


def test_a_mapped_macro_gets_all_the_files_and_no_main(workspace, package):
    synced(workspace, package, ALWAYS, MAPPED, "python_test_naming_convention all_$package_name$")
    assert workspace.rules("a") == {"all_a": {"kind": "house_test", "name": "all_a", "srcs": BOTH}}
    workspace.write({"a/z_test.py": TEST, "a/x_test.py": None}).sync()
    assert srcs(workspace, "a") == {"all_a": ["y_test.py", "z_test.py"]}


def test_a_macro_that_gives_the_stock_rule_a_main(workspace, package):
    macro = """
        load("@rules_python//python:defs.bzl", _py_test = "py_test")
        def py_test(name, srcs, **kwargs):
            _py_test(name = name, srcs = srcs + ["//:main.py"], main = "//:main.py", **kwargs)
    """
    files = {"defs.bzl": macro, "main.py": "import unittest\n" + UNITTEST_GUARD}
    synced(workspace, package | files, ALWAYS, "map_kind py_test py_test //:defs.bzl")
    assert workspace.rules("a") == {"a_test": {"kind": "py_test", "name": "a_test", "srcs": BOTH}}


def test_the_stock_rule_gets_the_runner_and_tells_it_of_each_file(workspace, package):
    synced(workspace, package | hub("pytest"), ALWAYS)
    assert srcs(workspace, "a") == {"a_test": [*BOTH, RUNNER]}
    assert workspace.attr("//a:a_test", "main") == RUNNER
    assert workspace.attr("//a:a_test", "args") == arguments("x", "y")
    workspace.write({"a/z_test.py": TEST, "a/x_test.py": None}).sync()
    assert workspace.attr("//a:a_test", "args") == arguments("y", "z")


def test_the_arguments_follow_moved_files(repository):
    files = {f"a/{name}_test.py": code(f"test_{name}") for name in "xyz"}
    files |= {"BUILD": directives(ALWAYS), "b/v_test.py": TEST}
    repository.commit(hub("pytest") | files).sync()
    repository.commit().move("a/x_test.py", "a/w_test.py").move("a/y_test.py", "b/y_test.py").sync()
    assert repository.attr("//a:a_test", "args") == arguments("w", "z")
    assert repository.attr("//b:b_test", "args") == arguments("v", "y")


def test_a_script_that_pytest_would_not_run_stays_apart(workspace, package):
    script = 'if __name__ == "__main__":\n    assert 1\n'
    synced(workspace, package | hub("pytest") | {"a/b_test.py": script}, ALWAYS)
    assert srcs(workspace, "a") == {"a_test": [*BOTH, RUNNER], "b_test": ["b_test.py"]}


def test_with_nothing_to_start_them_all_each_gets_a_target(workspace, package):
    synced(workspace, package | {"a/a_test.py": GUARDED}, ALWAYS)
    assert srcs(workspace, "a") == {f"{x}_test": [f"{x}_test.py"] for x in "axy"}


def test_a_macro_that_only_neighbours_use_may_need_a_main(workspace, package):
    text = 'load("@far//:defs.bzl", "house_test")\n' + rule("v_test", kind="house_test")
    synced(workspace, package | {"b/BUILD": text, "b/v_test.py": GUARDED}, ALWAYS)
    assert srcs(workspace, "a") == {"x_test": ["x_test.py"], "y_test": ["y_test.py"]}


@pytest.mark.parametrize("lines", [[], [ALWAYS]])
def test_an_entry_point_runs_them_all(workspace, package, lines):
    synced(workspace, package | {"a/__test__.py": "import unittest\n" + UNITTEST_GUARD}, *lines)
    assert srcs(workspace, "a") == {"a_test": ["__test__.py", *BOTH]}
    assert workspace.attr("//a:a_test", "main") == "__test__.py"


def test_a_generated_entry_point_runs_them_all(workspace):
    text = 'load("@far//:defs.bzl", "py_pytest_main")\n\npy_pytest_main(name = "__test__")\n'
    synced(workspace, {"a/BUILD": text} | {f"a/{name}": TEST for name in BOTH})
    test = workspace.rules("a")["a_test"]
    assert (test["srcs"], test["main"]) == ([*BOTH, ":__test__"], ":__test__.py")
    assert test["deps"] == [":__test__"]


def test_it_is_inherited_until_it_is_reset(workspace):
    files = {f"{folder}/{name}": GUARDED for folder in ("a/b", "c/d", "e") for name in BOTH}
    files["c/BUILD"] = directives(f"{KEY} true")
    files["e/BUILD"] = directives("python_generation_mode file")
    synced(workspace, files, ALWAYS, MAPPED)
    assert [len(workspace.rules(folder)) for folder in ("a/b", "c/d", "e")] == [1, 2, 2]


def test_the_targets_that_people_wrote_stay(workspace):
    held = rule("x_test", kind="py_test"), rule("y_test", kind="py_test")
    files = {f"a/{name}_test.py": GUARDED for name in "vwxy"} | {"a/BUILD": build_file(*held)}
    synced(workspace, files | hub("pytest"), ALWAYS)
    assert list(workspace.rules("a")) == ["x_test", "y_test", "a_test"]
    assert workspace.attr("//a:a_test", "args") == arguments("v", "w")


def told_of(*args):
    srcs = [*BOTH, "run.py"]
    test = rule("a_test", "@pypi//pytest", kind="py_test", srcs=srcs, main="run.py", args=args)
    files = {f"a/{name}": TEST for name in BOTH} | {"a/run.py": "import pytest\n"}
    return hub("pytest") | files | {"a/BUILD": build_file(test)}


@pytest.mark.parametrize(
    "form", ["$(location :{}_test.py)", "$(rootpath //a:{}_test.py)", "a/{}_test.py"]
)
def test_arguments_keep_the_spelling_that_people_gave_them(workspace, form):
    synced(workspace, told_of("-v", *map(form.format, "xy")))
    workspace.write({"a/z_test.py": TEST}).sync()
    workspace.write({"a/x_test.py": None}).sync()
    assert workspace.attr("//a:a_test", "args") == ["-v", *map(form.format, "yz")]


def test_a_file_that_is_left_out_is_no_model(workspace):
    args = ["a", "--ignore", "$(location x_test.py)"]
    synced(workspace, told_of(*args) | {"a/z_test.py": TEST})
    assert workspace.attr("//a:a_test", "args") == args


@pytest.mark.parametrize("function", ["rootpath", "location"])
@pytest.mark.parametrize("more", ["", ', args = ["-v"]'])
def test_a_macro_that_names_the_files_itself(workspace, function, more):
    macro = f"""
        load("@rules_python//python:defs.bzl", "py_test")
        def suite(name, srcs, args = [], **kwargs):
            args = args + ["$({function} %s)" % x for x in srcs]
            main = "//:main.py"
            py_test(name = name, srcs = srcs + [main], main = main, args = args, **kwargs)
    """
    call = f'load("//:defs.bzl", "suite")\n\nsuite(name = "a_test", srcs = {BOTH}{more})\n'
    files = {"defs.bzl": macro, "main.py": "import unittest\n" + UNITTEST_GUARD, "a/BUILD": call}
    files |= {f"{folder}/{name}_test.py": GUARDED for folder in "ab" for name in "xyz"}
    synced(workspace, files, ALWAYS, "map_kind py_test suite //:defs.bzl")
    assert [srcs(workspace, x) for x in "ab"] == [{f"{x}_test": [*BOTH, "z_test.py"]} for x in "ab"]
    assert workspace.attr("//a:a_test", "args") == ["-v"] * bool(more)


def test_the_test_of_a_generated_entry_point_goes_with_its_last_file(repository):
    text = 'load("@far//:defs.bzl", "py_pytest_main")\n\npy_pytest_main(name = "__test__")\n'
    synced(repository.commit(), {"a/BUILD": text, "a/x_test.py": TEST})
    repository.commit().write({"a/x_test.py": None}).sync()
    assert list(repository.rules("a")) == ["__test__"]


def test_an_entry_point_that_ignores_failures_is_not_handed_to_the_runner(workspace, package):
    """It has no test of its own, so pytest would fail."""
    entry = 'import pytest\nif __name__ == "__main__":\n    pytest.main()\n'
    synced(workspace, package | hub("pytest") | {"a/__test__.py": entry})
    assert srcs(workspace, "a") == {"a_test": ["__test__.py", *BOTH]}
    [finding] = workspace.findings()
    assert (finding["code"], finding["severity"]) == ("runs-no-test", "warning")


def test_a_generated_entry_point_is_not_taken_to_write_the_tests(workspace):
    text = 'load("@far//:defs.bzl", "py_pytest_main")\n\npy_pytest_main(name = "__test__")\n'
    test = rule("a_test", kind="py_test", srcs=["__test__.py", *BOTH], main="__test__.py")
    synced(workspace, {"a/BUILD": text + test, "a/y_test.py": TEST})
    assert workspace.attr("//a:a_test", "srcs") == ["__test__.py", "y_test.py"]


def test_an_argument_does_not_part_an_option_from_its_value(workspace):
    synced(workspace, told_of("-c", "$(rootpath w.ini)", *arguments("x", "y")))
    workspace.write({"a/v_test.py": TEST}).sync()
    wanted = ["-c", "$(rootpath w.ini)", *arguments("v", "x", "y")]
    assert workspace.attr("//a:a_test", "args") == wanted
