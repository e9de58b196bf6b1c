"""An existing test target runs its tests, or `check` fails."""

import pytest
from support.hub import hub
from support.pytest_projects import (
    CASE,
    DROPPING_GUARD,
    OUTSIDE,
    RUNNER,
    TEST,
    UNITTEST_GUARD,
)
from support.workspace import build_file, rule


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
