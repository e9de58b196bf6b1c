"""Which files get the runner, and where `sync` writes it."""

import pytest
from support.hub import hub
from support.pytest_projects import (
    CASE,
    DROPPING_GUARD,
    GUARD,
    RUNNER,
    TEST,
    UNITTEST_GUARD,
    project,
    runner_attrs,
)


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


def test_a_name_that_bazel_would_expand_stays_text(workspace):
    workspace.write(hub("pytest") | {"p/test_$(x) y.py": TEST}).sync()
    [test] = workspace.rules("p").values()
    assert test["args"] == ["'p/test_$$(x) y.py'"]
