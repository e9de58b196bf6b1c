"""Bazel runs a generated pytest suite, with the pytest that runs these tests as its wheel."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.bazel import offline_bazel
from support.edit_cases import buildified
from support.pytest_hub import pytest_hub
from support.pytest_projects import CASE, options, project
from support.workspace import Workspace

ADDOPTS = "addopts = \"-m 'not slow' src tests wrong\""
TABLES = '[project.scripts]\ntill = "shop.cli:main"\n' + options(ADDOPTS)
SHOP = project(pyproject=TABLES) | {
    "lock.txt": "pytest==8\npywin32==1 ; sys_platform == 'win32'\n",
    "src/shop/__init__.py": """
        import importlib.metadata, importlib.resources, sys
        if sys.platform == "win32":
            import win32api
        VERSION = importlib.metadata.version("shop")
        VAT = int(importlib.resources.files(__package__).joinpath("vat.txt").read_text())
    """,
    "src/shop/vat.txt": "20",
    "src/shop/cli.py": "import shop\ndef main():\n    print('VAT', shop.VAT)\n",
    "src/shop/inner/__init__.py": "",
    "src/shop/inner/test_name.py": "def test_a():\n    assert __name__ == 'shop.inner.test_name'",
    "tests/helper.py": "EXPECTED = 20",
    "tests/cases/a.txt": "1",
    "tests/cases/deep/b.txt": "2",
    "tests/test_shop.py": """
        import os, pathlib, pytest, helper, shop

        CASES = sorted((pathlib.Path(__file__).parent / "cases").rglob("*.txt"))

        def test_vat():
            assert (shop.VAT, shop.VERSION) == (helper.EXPECTED, "1.2")

        def test_files():
            assert [path.read_text() for path in CASES] == ["1", "2"]

        class TestMore:
            def test_submodule(self):
                assert shop.cli.main

            def test_writes(self, tmp_path, cache):
                cache.set("a/b", 1)
                scratch = pathlib.Path(os.environ["TEST_TMPDIR"])
                assert tmp_path.is_relative_to(scratch.resolve())
                assert not os.path.exists(".pytest_cache")
                assert not list(pathlib.Path().rglob("__pycache__"))

        @pytest.mark.slow
        def test_left_out():
            assert False
    """,
    "tests/test_unit.py": CASE,
    "tests/test_skipped.py": "import pytest\npytest.importorskip('absent')\ndef test_a(): pass",
    "wrong/test_fails.py": "def test_good(): pass\ndef test_bad():\n    assert 1 == 2",
    "wrong/test_none.py": "class Helper:\n    def test_a(self): pass",
}
ALL = ["test_files", "test_submodule", "test_vat", "test_writes"]


class Suite:
    def __init__(self, workspace, bazel):
        self.workspace, self.bazel = workspace, bazel
        self._logs = Path(bazel.run("info", "bazel-testlogs").stdout.strip())

    def test(self, *arguments):
        """The status of each target."""
        shutil.rmtree(self._logs, ignore_errors=True)
        result = self.bazel.run("test", "--nocache_test_results", *arguments)
        statuses = dict(re.findall(r"^(//\S+) +(PASSED|FAILED)", result.stdout, re.MULTILINE))
        assert statuses, result.stderr
        return statuses

    def ran(self, path):
        """The tests in each report of a target, with `!` after those that failed."""
        reports = map(ElementTree.parse, sorted((self._logs / path).rglob("test.xml")))
        cases = (report.iter("testcase") for report in reports)
        return [sorted(x.get("name") + "!" * len(x.findall("failure")) for x in y) for y in cases]


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    hub = pytest_hub(tmp_path_factory.mktemp("hub"))
    workspace = Workspace(tmp_path_factory.mktemp("shop")).write(SHOP)
    workspace.run("init", "--no-cache")
    workspace.sync("--no-cache")
    with offline_bazel(workspace.root, pypi=hub) as bazel:
        yield Suite(workspace, bazel)


def test_every_test_runs_and_a_failing_one_fails(suite):
    assert suite.test("//...") == {
        "//src/shop/inner:test_name": "PASSED",
        "//tests:test_shop": "PASSED",
        "//tests:test_skipped": "PASSED",
        "//tests:test_unit": "PASSED",
        "//wrong:test_fails": "FAILED",
        "//wrong:test_none": "FAILED",
    }
    assert suite.ran("tests/test_shop") == [ALL]
    assert suite.ran("tests/test_unit") == [["test_it"]]
    assert suite.ran("wrong/test_fails") == [["test_bad!", "test_good"]]


@pytest.mark.parametrize(
    ("test_filter", "names"),
    [
        ("test_vat", ["test_vat"]),
        ("TestMore.test_writes,test_files", ["test_files", "test_writes"]),
        ("not TestMore", ["test_files", "test_vat"]),
    ],
)
def test_a_filter(suite, test_filter, names):
    statuses = suite.test("//tests/...", f"--test_filter={test_filter}")
    assert set(statuses.values()) == {"PASSED"}
    assert suite.ran("tests/test_shop") == [names]


def test_two_shards_share_the_tests(suite):
    flags = "--test_sharding_strategy=forced=2", "--incompatible_check_sharding_support"
    assert set(suite.test("//tests/...", *flags).values()) == {"PASSED"}
    first, second = suite.ran("tests/test_shop")
    assert (len(first), sorted(first + second)) == (2, ALL)
    assert suite.ran("tests/test_unit") == [["test_it"], []]


def test_a_script_runs(suite):
    assert suite.bazel.run("run", "//:till").stdout == "VAT 20\n"


def test_buildifier_leaves_the_files_alone(suite, tmp_path):
    texts = [x for path, x in suite.workspace.contents().items() if "BUILD" in path]
    assert buildified(texts, tmp_path) == texts
