import os
import signal

import pytest
from support.repository import Repository
from support.workspace import Workspace


def pytest_configure():
    """A shell starts background jobs with Ctrl-C ignored, and some tests press it."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("BUILDGEN_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(autouse=True)
def outside_pre_commit(monkeypatch):
    """The tests may themselves be run by a hook."""
    monkeypatch.delenv("PRE_COMMIT", raising=False)


@pytest.fixture
def workspace(tmp_path):
    """A workspace with rules_python and nothing else."""
    return Workspace.create(tmp_path / "workspace")


@pytest.fixture
def repository(tmp_path):
    return Repository.create(tmp_path / "workspace")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every outside program, so there a skipped test is a failure."""
    report = yield
    if report.skipped and os.environ.get("BUILDGEN_NO_SKIPS"):
        report.outcome = "failed"
    return report
