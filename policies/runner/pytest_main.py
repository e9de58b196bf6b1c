"""Runs pytest as the `main` of a py_test, on the files and options in that test's `args`.

buildgen wrote this file once. It is yours to change.
"""

from __future__ import annotations

import importlib
import os
import re
import sys
import tempfile
from collections.abc import Iterator

import pytest


class BazelPlugin:
    """Keeps the tests of this shard, and notes whether there were any to choose from."""

    def __init__(self) -> None:
        self.found_tests = False

    def pytest_addoption(self, parser: pytest.Parser) -> None:
        purpose = "import a module that the tests use, but leave to other test files to import"
        parser.addoption("--preload", action="append", default=[], help=purpose)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Iterator[None]:
        # The configuration's `--cov` is for the whole suite, whose threshold no one file reaches.
        if not any(argument.startswith("--cov") for argument in sys.argv[1:]):
            early_config.known_args_namespace.no_cov = True
        yield

    def pytest_collection(self, session: pytest.Session) -> None:
        # Paths in the configuration's `addopts` are for the whole suite, and are not all here.
        paths = session.config.args
        paths[:] = [path for path in paths if path in sys.argv] or paths
        for module in session.config.getoption("preload"):
            importlib.import_module(module)

    def pytest_itemcollected(self) -> None:
        self.found_tests = True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.found_tests |= report.skipped  # a file that skips itself

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        shards = int(os.environ.get("TEST_TOTAL_SHARDS") or 1)
        shard = int(os.environ.get("TEST_SHARD_INDEX") or 0)
        # By name, since a plugin may shuffle the tests differently in each shard.
        own = set(sorted(item.nodeid for item in items)[shard::shards])
        items[:] = [item for item in items if item.nodeid in own]


def keyword_expression(test_filter: str) -> str:
    """`Class.test_a,test_b` is understood too, beside all that `pytest -k` takes."""
    if not re.fullmatch(r"[\w.:,]+", test_filter):
        return test_filter
    tests = (re.findall(r"\w+", test) for test in test_filter.split(","))
    return " or ".join(" and ".join(names) for names in tests if names)


def main() -> int:
    env, options = os.environ, []
    sys.dont_write_bytecode = True
    env["PYTHONDONTWRITEBYTECODE"] = "1"
    env.pop("PYTHONSAFEPATH", None)  # scripts that a test starts expect to find their neighbours
    if scratch := env.get("TEST_TMPDIR"):
        env["TMPDIR"] = tempfile.tempdir = scratch
        env.setdefault("COVERAGE_FILE", os.path.join(scratch, ".coverage"))
        env.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", os.path.join(scratch, ".hypothesis"))
        options += ["-o", "cache_dir=" + os.path.join(scratch, ".pytest_cache")]
    if report := env.get("XML_OUTPUT_FILE"):
        options += ["--junitxml", report]
    if test_filter := env.get("TESTBRIDGE_TEST_ONLY"):
        options += ["-k", keyword_expression(test_filter)]
    if status_file := env.get("TEST_SHARD_STATUS_FILE"):
        open(status_file, "a").close()  # tells Bazel that sharding is honoured

    plugin = BazelPlugin()
    status = pytest.main([*options, *sys.argv[1:]], plugins=[plugin])
    # A filter, a mark or a shard may leave nothing to run. A file with no test is a failure.
    is_all_left_out = status == pytest.ExitCode.NO_TESTS_COLLECTED and plugin.found_tests
    return 0 if is_all_left_out else status


if __name__ == "__main__":
    sys.exit(main())
