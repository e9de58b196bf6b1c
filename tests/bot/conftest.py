"""A team's repository on a fake forge, and a stand-in for `sync` that is quick and plain."""

import functools
import os
import shutil
import ssl
import time
from types import SimpleNamespace

import pytest
from support.forges import REPO, TOKEN, FakeGitHub, FakeGitLab, serving
from support.git import commit, git, new_repository

from buildgen._bot import api, remote
from buildgen._bot.run import Options, run_bot
from buildgen._findings import Finding

BRANCH = "buildgen/sync"
_load_certificates_once = functools.cache(ssl.create_default_context)


@pytest.fixture(autouse=True)
def bare_environment(monkeypatch):
    """No CI, no proxy, and a git that knows no user."""
    for name in list(os.environ):
        if name.startswith(("GIT", "CI_", "BUILDGEN_TOKEN")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the bot would have slept."""
    asked = []
    clock = SimpleNamespace(sleep=asked.append, time=time.time)
    monkeypatch.setattr(api, "time", clock)
    monkeypatch.setattr(remote, "time", clock)
    return asked


def copy_imports(root, paths, commits):
    """A folder is in step when its BUILD file holds the same bytes as its `lib.py`."""
    written, findings = [], []
    for source in sorted(root.glob("*/lib.py")):
        folder, build = source.parent.name, source.with_name("BUILD")
        if (paths and folder not in paths) or build.read_bytes() == source.read_bytes():
            continue
        build.write_bytes(source.read_bytes())
        written.append(f"{folder}/BUILD")
        message = f"//{folder} needs a dep"
        findings.append(Finding("dep", f"{folder}/lib.py", 1, message, build_file=written[-1]))
    return SimpleNamespace(written=written, findings=findings)


class Team:
    """`desk` is where people work, and `checkout` is where the bot is started."""

    branch = BRANCH
    sync = staticmethod(copy_imports)

    def __init__(self, folder, forge):
        self.forge = forge
        self.desk = folder / "desk"
        self.checkout = folder / "checkout"

    def run(self, *, sync=copy_imports, root="", **options):
        given = {"branch": BRANCH, "forge": self.forge.name, "api_url": self.forge.api_url}
        return run_bot(self.checkout / root, Options(**given | {"repo": REPO} | options), sync)

    def push(self, files, branch="main"):
        self.switch(branch)
        commit(self.desk, files)
        git(self.desk, "push", "origin", f"HEAD:{branch}")

    def switch(self, branch):
        git(self.desk, "fetch", "origin")
        git(self.desk, "switch", "--detach", f"origin/{branch}")

    def merge(self, pull):
        self.switch("main")
        git(self.desk, "merge", "--squash", f"origin/{pull.branch}")
        git(self.desk, "commit", "--message", "Merge")
        git(self.desk, "push", "origin", "HEAD:main")
        self.forge.end(pull, "merged")

    def tip(self):
        return self.forge.tip(BRANCH)

    def changed(self, branch=BRANCH):
        return git(self.forge.bare, "diff", "--name-only", "main", branch).splitlines()

    def states(self):
        return [pull.state for pull in self.forge.pulls]


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    bare = f"forge/{REPO}.git"
    desk = new_repository(folder / "desk", {"shop/lib.py": "import tax\n", "shop/BUILD": "\n"})
    git(folder, "clone", "--bare", "--template=", desk, bare)
    git(folder, "clone", "--depth=1", "--template=", (folder / bare).as_uri(), "checkout")
    git(desk, "remote", "add", "origin", f"../{bare}")
    git(folder / "checkout", "remote", "set-url", "origin", f"../{bare}")
    return folder


@pytest.fixture
def repositories(template, tmp_path, monkeypatch, pauses):
    monkeypatch.setenv("BUILDGEN_TOKEN", TOKEN)
    monkeypatch.setattr(ssl, "create_default_context", _load_certificates_once)
    return shutil.copytree(template, tmp_path, dirs_exist_ok=True)


@pytest.fixture(params=[FakeGitHub, FakeGitLab], ids=lambda kind: kind.name)
def team(request, repositories):
    with serving(request.param, repositories / "forge") as forge:
        yield Team(repositories, forge)


@pytest.fixture
def gitlab_team(repositories):
    with serving(FakeGitLab, repositories / "forge") as forge:
        yield Team(repositories, forge)


@pytest.fixture
def one_team(repositories):
    """For what does not depend on the forge."""
    with serving(FakeGitHub, repositories / "forge") as forge:
        yield Team(repositories, forge)
