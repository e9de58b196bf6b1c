"""A test target runs its tests, or `check` fails."""

import pytest
from support.hub import hub
from support.pytest_projects import CASE, GUARD, RUNNER, TEST, options, project, py_tests
from support.workspace import build_file, rule

UNITTEST_GUARD = 'if __name__ == "__main__":\n    unittest.main()\n'
DROPPING_GUARD = 'if __name__ == "__main__":\n    pytest.main([__file__])\n'


def runner_attrs(workspace, package, name):
    test = workspace.rules(package)[name]
    return {key: test[key] for key in test.keys() - {"name", "deps"}}


@pytest.mark.parametrize(
    "text",
    [
        TEST,
        CASE,
        "class TestIt:\n    async def test_it(self): pass\n",
        "from shop.base import TestBase\n",
        "import shop.base\nclass TestIt(shop.base.TestBase): pass\n",
        "def make():\n    globals()['test_it'] = lambda: None\nmake()\n",
        "import sys\nsys.path.append('.')\nif sys.argv:\n    def test_it(): pass\n",
        f"import unittest\n{TEST}{UNITTEST_GUARD}",
        f"{CASE}{TEST}{UNITTEST_GUARD}",
        "from shop.base import *\n" + TEST,
        "from .base import TestBase as TestAgain\n",
        "class Mixin:\n    def test_it(self): pass\nclass TestIt(Mixin): pass\n",
        f"{TEST}if __name__ == '__main__':\n    print('Run me with pytest')\n",
        f"import pytest\n{TEST}{DROPPING_GUARD}",
    ],
)
def test_a_file_that_does_not_start_all_its_tests_gets_the_runner(workspace, text):
    files = {"shop/a_test.py": text, "shop/base.py": "class TestBase: pass\n"}
    assert "wrote this runner" in workspace.write(hub("pytest") | files).sync().stdout
    assert runner_attrs(workspace, "shop", "a_test") == {
        "kind": "py_test",
        "srcs": ["a_test.py", RUNNER],
        "main": RUNNER,
        "args": ["$(rootpath a_test.py)"],
    }
    assert "@pypi//pytest" in workspace.deps("//shop:a_test")
    assert workspace.rules("tools") == {}


@pytest.mark.parametrize(
    "text",
    [
        CASE + UNITTEST_GUARD,
        f"import pytest\n{TEST}{GUARD}",
        f"{CASE}unittest.main()\n",
        "assert 1",
    ],
)
def test_a_file_that_starts_itself_needs_none(workspace, text):
    workspace.write(hub("pytest") | {"shop/a_test.py": text}).sync()
    assert runner_attrs(workspace, "shop", "a_test") == {"kind": "py_test", "srcs": ["a_test.py"]}
    assert not (workspace.root / "tools").exists()


def test_in_a_pytest_project_only_another_framework_keeps_its_own_main(workspace):
    absl = f"from absl.testing import absltest\n{CASE}{UNITTEST_GUARD.replace('unit', 'absl')}"
    files = {"tests/test_a.py": CASE + UNITTEST_GUARD, "tests/test_b.py": absl}
    workspace.write(project("absl-py") | files).sync()
    assert [workspace.attr(f"//tests:test_{x}", "main") for x in "ab"] == [RUNNER, []]


def test_the_runner_is_written_once_and_is_then_the_users(workspace):
    workspace.write(hub("pytest", "rich") | {"a/a_test.py": TEST}).sync()
    own = workspace.read("tools/pytest_main.py") + "import rich\n"
    workspace.write({"tools/pytest_main.py": own, "b/b_test.py": TEST}).sync()
    assert workspace.read("tools/pytest_main.py") == own
    assert workspace.deps("//b:b_test") == ["@pypi//pytest", "@pypi//rich"]


def test_a_deleted_runner_is_written_again(repository):
    repository.commit(hub("pytest") | {"a/a_test.py": TEST}).sync()
    before = repository.commit({}).contents()
    assert "runs-no-test" in repository.write({"tools/pytest_main.py": None}).codes()
    repository.sync()
    assert repository.contents() == before


def test_a_file_with_nothing_to_run_gets_its_target_with_its_first_test(workspace):
    workspace.write(project() | {"t/test_a.py": TEST, "t/test_b.py": "import os\n"}).sync()
    assert py_tests(workspace, "t") == ["test_a"]
    workspace.write({"t/test_b.py": TEST}).sync()
    assert workspace.attr("//t:test_b", "main") == RUNNER


@pytest.mark.parametrize(
    "files",
    [
        {"t/test_b.py": "import pytest\n@pytest.fixture\ndef test_client(): pass"},
        {"t/test_b.py": "test_cases = [1]"},
        project(pyproject=options('addopts = "--ignore=t/test_b.py"')),
    ],
)
def test_a_managed_test_goes_when_pytest_has_nothing_to_run_there(workspace, files):
    workspace.write(project() | {"t/test_a.py": TEST, "t/test_b.py": TEST}).sync()
    assert "removed //t:test_b, as" in workspace.write(files).sync().stdout
    assert list(workspace.rules("t")) == ["test_a"]


def test_a_test_that_becomes_a_helper_becomes_a_library(repository):
    text = "".join(f"VALUE_{n} = {n}\n" for n in range(20))
    repository.commit(project() | {"t/test_a.py": text + TEST}).sync()
    repository.commit({}).move("t/test_a.py", "t/helpers.py").write({"t/helpers.py": text}).sync()
    assert [x["kind"] for x in repository.rules("t").values()] == ["py_library"]


@pytest.mark.parametrize(
    "files",
    [
        {"t/test_a.py": "from shop.common import test_it"},
        {"t/test_a.py": "from shop.common import *"},
        {"t/test_a.py": "def describe_cart(): pass"},
        {"t/test_a.py": "import sys\nsetattr(sys.modules[__name__], 'test_' + 'it', print)"},
        {"pytest.ini": "[pytest]\npython_files = check_*.py\ntestpaths = t/test_a.py"},
        {"pytest.ini": "[pytest]\ntestpaths = shop\naddopts = t/test_a.py"},
    ],
)
@pytest.mark.parametrize("is_new", [False, True])
def test_a_file_in_which_pytest_may_find_tests_has_its_target(workspace, files, is_new):
    workspace.write(project() | {"t/test_a.py": TEST, "shop/common.py": TEST})
    if not is_new:
        workspace.sync()
    workspace.write(files).sync()
    assert workspace.attr("//t:test_a", "main") == RUNNER


@pytest.mark.parametrize(
    ("files", "codes"),
    [
        ({"t/test_a.py": "x = 1"}, ["runs-no-test"]),
        (project(pyproject=options('addopts = "--ignore=t"')), []),
    ],
)
def test_a_target_with_attributes_of_a_person_stays(workspace, files, codes):
    workspace.write(project() | {"t/test_a.py": TEST}).sync()
    text = workspace.read("t/BUILD.bazel").replace("    deps", '    tags = ["slow"],\n    deps')
    workspace.write(files | {"t/BUILD.bazel": text}).sync(status=len(codes))
    assert (workspace.codes(), workspace.attr("//t:test_a", "tags")) == (codes, ["slow"])


def test_check_and_diff_show_the_runner_and_write_nothing(workspace):
    before = workspace.write(hub("pytest") | {"a/a_test.py": TEST}).contents()
    assert workspace.codes() == ["missing-target", "runs-no-test"]
    assert "+++ b/tools/pytest_main.py" in workspace.run("sync", "--diff").stdout
    assert workspace.contents() == before
    assert not (workspace.root / "tools").exists()


def test_new_tests_follow_a_runner_that_was_moved(repository):
    repository.commit(hub("pytest") | {"a/a_test.py": TEST}).sync()
    repository.commit({}).move("tools/pytest_main.py", "support/run.py").sync()
    repository.write({"b/b_test.py": TEST}).sync()
    assert repository.attr("//b:b_test", "main") == "//support:run.py"
    assert not (repository.root / "tools/pytest_main.py").exists()


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"buildgen.toml": 'generate.test_runner = "ci/run.py"'}, "//ci:run.py"),
        ({"buildgen.toml": 'exclude = ["tools/"]'}, "//:pytest_main.py"),
        ({"tools": "a file"}, "//:pytest_main.py"),
        ({"tools/__init__.py": "x = 1"}, "//:pytest_main.py"),
        ({".bazelignore": "tools", "tools/x.txt": ""}, "//:pytest_main.py"),
        ({".gitignore": "/tools"}, "//:pytest_main.py"),
        ({"tools/pytest_main.py": "x = 1"}, "//:pytest_main.py"),
        ({"tools/BUILD": 'sh_library(name = "x")'}, RUNNER),
    ],
)
def test_where_the_runner_goes(workspace, files, main):
    workspace.write(hub("pytest") | files | {"a/a_test.py": TEST}).sync()
    assert workspace.attr("//a:a_test", "main") == main


@pytest.mark.parametrize(("text", "other_way"), [(TEST, False), (CASE, True)])
def test_with_no_pytest_the_finding_says_what_to_add(workspace, text, other_way):
    before = workspace.write(hub("rich") | {"a/BUILD": "", "a/a_test.py": text}).contents()
    said = workspace.sync(status=1).stdout
    assert "Add pytest to lock.txt" in said
    assert ("unittest.main()" in said) == other_way
    assert workspace.contents() == before


ASPECT = 'load("@aspect_rules_py//py:defs.bzl", "py_pytest_main", "py_pytest_test", "py_test")\n'
OUTSIDE = 'load("@testing//:defs.bzl", "house_test")\n'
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


def idle(text, header="", **attrs):
    test = rule("a_test", **{"kind": "py_test", **attrs})
    return hub("pytest") | {"p/BUILD": header + build_file(test), "p/a_test.py": text}


@pytest.mark.parametrize(
    "text",
    [
        TEST,
        CASE,
        f"import unittest\n{TEST}{UNITTEST_GUARD}",
        f"from unittest import main\n{TEST}if __name__ == '__main__':\n    main()\n",
        f"{TEST}if __name__ == '__main__':\n    pass\n",
    ],
)
def test_a_hand_written_target_that_runs_nothing_is_a_finding(workspace, text):
    before = workspace.write(idle(text)).contents()
    said = workspace.sync(status=1).stdout
    assert "//p:a_test passes without running a test" in said
    assert "raise SystemExit(pytest.main([__file__]))" in said
    assert workspace.contents() == before


def test_so_is_one_that_runs_only_what_unittest_finds(workspace):
    said = workspace.write(idle(CASE + TEST + UNITTEST_GUARD)).sync(status=1).stdout
    assert "//p:a_test leaves out the tests of p/a_test.py that only pytest finds" in said


@pytest.mark.parametrize(
    "files",
    [
        idle(f"{CASE}def test_helper(): pass\nX = test_helper\n{UNITTEST_GUARD}"),
        idle(f"{CASE}if __name__ == '__main__':\n    unittest.TestProgram()"),
        idle(f"{CASE}def test_suite(): pass\nunittest.main(defaultTest='test_suite')"),
        idle(f"{CASE}def testdata_path():\n    return 1\n{UNITTEST_GUARD}"),
        idle(f"def now(f): f()\n@now\n{TEST}"),
        idle(f"{TEST}test_it()\n"),
        idle(f"{CASE}unittest.main()\n"),
        idle("import p\n"),
        idle(TEST, interpreter_args=["-m", "pytest"]),
        idle(TEST, OUTSIDE, kind="house_test"),
        idle(TEST) | {"buildgen.toml": 'severity.runs-no-test = "off"'},
    ],
)
def test_only_what_is_proven_is_a_finding(workspace, files):
    assert workspace.write(files).codes() == []


@pytest.mark.parametrize(
    "files",
    [
        idle(TEST, "# buildgen: managed\n", main="a_test.py"),
        idle(f"import pytest\n{TEST}{DROPPING_GUARD}", "# buildgen: managed\n"),
        idle(TEST) | {"buildgen.toml": "generate.repair_tests = true"},
    ],
)
def test_sync_repairs_it_where_it_may(workspace, files):
    workspace.write(files).sync()
    test = workspace.rules("p")["a_test"]
    assert (test["srcs"], test["main"]) == (["a_test.py", RUNNER], RUNNER)
    assert test["args"] == ["$(rootpath a_test.py)"]


@pytest.mark.parametrize(
    "files",
    [
        idle(CASE + TEST + UNITTEST_GUARD, "# buildgen: managed\n", args=["It"]),
        idle(f"{CASE}{TEST}unittest.main()", "# buildgen: managed\n"),
    ],
)
def test_where_a_runner_would_break_it_there_is_only_a_finding(workspace, files):
    workspace.write(files).sync(status=1)
    assert (workspace.codes(), workspace.attr("//p:a_test", "main")) == (["runs-no-test"], [])


def test_a_status_that_is_dropped_is_a_warning(workspace):
    files = idle(f"import pytest\n{TEST}{DROPPING_GUARD}")
    assert "passes whatever fails" in workspace.write(files).sync().stdout


@pytest.mark.parametrize(
    ("text", "attrs", "codes"),
    [
        (CASE + UNITTEST_GUARD, {}, ["runs-no-test"]),
        (TEST, {"main": "run.py", "args": ["$(location a_test.py)"]}, ["runs-no-test"]),
        (f"from p.b_test import *\n{CASE}{UNITTEST_GUARD}", {}, []),
        (f"{CASE}def load_tests(*a): pass\n{UNITTEST_GUARD}", {}, []),
        (TEST, {"main": "run.py"}, []),
        (TEST, {"main": "run.py", "args": ["p", "--ignore=p/a_test.py"]}, []),
        (TEST, {"main": "run.py", "args": ["p/a_test.py", "--log=b_tests"]}, ["runs-no-test"]),
        (f"{CASE}unittest.main(module=None, argv=['x', 'discover'])", {}, []),
    ],
)
def test_a_test_file_that_is_only_in_srcs(workspace, text, attrs, codes):
    files = idle(text, srcs=["a_test.py", "b_test.py", "run.py"], **attrs)
    assert workspace.write(files | {"p/b_test.py": CASE, "p/run.py": "main()"}).codes() == codes


def test_a_macro_may_make_a_test_of_each_of_its_srcs(workspace):
    macro = """
        def each_test(name, srcs, deps = []):
            for src in srcs:
                native.py_test(name = src[:-3], srcs = [src], main = src, deps = deps)
    """
    call = rule("all", kind="each_test", srcs=["a_test.py", "b_test.py"])
    files = {"p/m.bzl": macro, "p/BUILD": 'load(":m.bzl", "each_test")\n' + call}
    files |= dict.fromkeys(["p/a_test.py", "p/b_test.py"], CASE + UNITTEST_GUARD)
    assert workspace.write(files).codes() == []


def test_a_cached_check_sees_the_first_test_of_a_file(workspace):
    assert workspace.write(idle("import os\n")).codes() == []
    assert workspace.write({"p/a_test.py": f"import os\n{TEST}"}).codes() == ["runs-no-test"]


def test_a_name_that_bazel_would_expand_stays_text(workspace):
    workspace.write(hub("pytest") | {"p/test_$(x) y.py": TEST}).sync()
    [test] = workspace.rules("p").values()
    assert test["args"] == ["'p/test_$$(x) y.py'"]
