import os
import subprocess

import pytest
from released.stored import FIRST, RELEASES
from support.forges import REPO, TOKEN
from support.git import git
from support.workspace import Workspace


@pytest.fixture(params=RELEASES, ids=str)
def release(request):
    return request.param


@pytest.fixture
def interface(release):
    return release.json("interface.json")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A clone of `tmp_path/forge`, to which the first release's bot has pushed its branch."""
    for name in list(os.environ):
        if name.startswith(("GIT", "CI_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("BUILDGEN_TOKEN", TOKEN)
    bare = tmp_path / f"forge/{REPO}.git"
    git(tmp_path, "init", "--bare", "--initial-branch=main", "--template=", bare)
    history = (FIRST.folder / "bot/history.fast-export").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=bare, input=history, check=True)
    git(tmp_path, "clone", "--template=", bare, "checkout")
    return Workspace(tmp_path / "checkout")
