"""A managed test has a target for as long as pytest may find tests in its file."""

import pytest
from support.pytest_projects import (
    RUNNER,
    TEST,
    options,
    project,
    py_tests,
)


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
