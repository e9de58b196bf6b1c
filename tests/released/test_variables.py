"""Each environment variable still does what it did."""

import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from released.stored import FIRST
from support.forges import REPO, FakeGitHub, FakeGitLab, serving
from support.git import git

from buildgen._cli.main import cli

BUILDGEN = [sys.executable, "-m", "buildgen"]
IDENTITY = {
    "GIT_AUTHOR_NAME": "author",
    "GIT_AUTHOR_EMAIL": "author@example.invalid",
    "GIT_COMMITTER_NAME": "committer",
    "GIT_COMMITTER_EMAIL": "committer@example.invalid",
}


class EmptyGitea(FakeGitHub):
    api_path = "/api/v1"

    def select(self, query):
        return []


def test_each_released_variable_is_set_in_this_file(interface):
    named = re.findall(r'"([A-Z_0-9]+)"', Path(__file__).read_text())
    assert set(interface["variables"]) <= set(named)


def test_cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BUILDGEN_CACHE_DIR", str(tmp_path / "cache"))
    FIRST.copy("managed", tmp_path).run("check")
    assert any((tmp_path / "cache").iterdir())


@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_colour(no_color, has_colour, tmp_path):
    root = FIRST.copy("preset_rules_python", tmp_path).root
    env = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stdout:
        subprocess.run([*BUILDGEN, "check"], cwd=root, env=env, stdout=stdout, timeout=60)
        os.write(terminal, b"\n")  # so that the read returns even if nothing was printed
        assert (b"\x1b[" in shown.read(4096)) == has_colour


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion(shell):
    env = {"_BUILDGEN_COMPLETE": f"{shell}_source"}
    assert f"{shell}_complete" in CliRunner().invoke(cli, env=env, prog_name="buildgen").stdout


def test_the_bot_needs_its_token(checkout, tmp_path, monkeypatch):
    with serving(FakeGitHub, tmp_path / "forge") as forge:
        arguments = ("bot", "--api-url", forge.api_url, "--repo", REPO)
        assert checkout.run(*arguments).exit_code == 0
        monkeypatch.delenv("BUILDGEN_TOKEN")
        assert checkout.run(*arguments).exit_code == 2


@pytest.mark.parametrize(
    ("kind", "flag", "api_url", "repo"),
    [
        (FakeGitHub, "GITHUB_ACTIONS", "GITHUB_API_URL", "GITHUB_REPOSITORY"),
        (EmptyGitea, "GITEA_ACTIONS", "GITHUB_API_URL", "GITHUB_REPOSITORY"),
        (FakeGitLab, "GITLAB_CI", "CI_API_V4_URL", "CI_PROJECT_PATH"),
    ],
)
def test_the_bot_in_ci(kind, flag, api_url, repo, checkout, tmp_path, monkeypatch):
    with serving(kind, tmp_path / "forge") as forge:
        git(forge.bare, "symbolic-ref", "HEAD", "refs/heads/unborn")  # so only CI tells the base
        ci = {flag: "true", api_url: forge.api_url, repo: REPO, "CI_DEFAULT_BRANCH": "main"}
        for name, value in (ci | IDENTITY).items():
            monkeypatch.setenv(name, value)
        result = checkout.run("bot", "--branch", "fresh")
    assert result.exit_code == 0, result.output
    assert [(pull.branch, pull.base) for pull in forge.pulls] == [("fresh", "main")]
    people = git(forge.bare, "log", "-1", "--format=%an %ae %cn %ce", "fresh")
    assert people.split() == list(IDENTITY.values())
