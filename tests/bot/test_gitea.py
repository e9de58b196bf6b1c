"""The `buildgen bot` command, from end to end, against a real Gitea."""

import os
import shutil
import subprocess
import sys
import time

import httpx
import pytest
from support.git import commit, git, new_repository
from support.git_shop import SHOP
from support.gitea import USER, running_gitea

BRANCH = "buildgen/sync"
DRIFT = {"shop/cart.py": "from shop import pricing\n"}


@pytest.fixture(scope="module")
def gitea():
    binary = shutil.which("gitea") or pytest.skip("gitea is not on PATH")
    with running_gitea(binary) as server:
        server.token = server.new_token("write", "write:repository,write:user")
        yield server


class Project:
    """A private repository, and a checkout whose remote holds no credentials."""

    def __init__(self, gitea, folder):
        self.gitea = gitea
        self.api = httpx.Client(
            base_url=f"{gitea.url}/api/v1",
            headers={"Authorization": f"token {gitea.token}"},
            timeout=60,
            trust_env=False,
        )
        self.api.post("/user/repos", json={"name": folder.name, "private": True}).raise_for_status()
        self.pulls_path = f"/repos/{USER}/{folder.name}/pulls"
        url = f"{gitea.url}/{USER}/{folder.name}"
        self.persons_url = url.replace("://", f"://{USER}:{gitea.token}@")
        self.folder = new_repository(folder, SHOP | DRIFT)
        git(folder, "remote", "add", "origin", url)
        git(folder, "push", self.persons_url, "main")

    def bot(self, token=None, status=0):
        env = os.environ | {"BUILDGEN_TOKEN": token or self.gitea.token}
        command = [sys.executable, "-m", "buildgen", "-C", self.folder, "bot", "--forge", "gitea"]
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def push(self, files, branch="main"):
        git(self.folder, "switch", "--detach", self.fetch(branch))
        commit(self.folder, files)
        git(self.folder, "push", self.persons_url, f"HEAD:{branch}")

    def fetch(self, branch):
        git(self.folder, "fetch", self.persons_url, branch)
        return "FETCH_HEAD"

    def tip(self):
        return git(self.folder, "ls-remote", self.persons_url, BRANCH).partition("\t")[0]

    def pull(self, number):
        return self.api.get(f"{self.pulls_path}/{number}").raise_for_status().json()

    def merge(self, number):
        # Gitea refuses until it has worked out that the branch merges.
        for _ in range(300):
            answer = self.api.post(f"{self.pulls_path}/{number}/merge", json={"Do": "squash"})
            if answer.status_code not in (405, 409):
                break
            time.sleep(0.1)
        answer.raise_for_status()


@pytest.fixture
def project(gitea, tmp_path):
    project = Project(gitea, tmp_path)
    yield project
    project.api.close()


def test_open_keep_update_close(project):
    assert project.bot() == f"Opened {project.pull(1)['html_url']}\n"
    assert "at `shop/cart.py:1`\n  - `from shop import pricing`" in project.pull(1)["body"]
    first = project.tip()

    # Newer pull requests move the bot's to the second page.
    git(project.folder, "push", project.persons_url, "main:refs/heads/a", "main:refs/heads/b")
    for branch in "ab":
        fields = {"head": branch, "base": "main", "title": branch}
        project.api.post(project.pulls_path, json=fields).raise_for_status()
    assert project.bot().startswith("Up to date")
    assert project.tip() == first

    project.push({"shop/pricing.py": "from shop import stock\n"})
    assert project.bot().startswith("Updated")
    assert "`from shop import stock`" in project.pull(1)["body"]
    build = git(project.folder, "show", f"{project.fetch(BRANCH)}:shop/BUILD")
    assert 'deps = [":pricing"]' in build
    assert 'deps = [":stock"]' in build

    project.push(SHOP)
    assert project.bot().startswith("Closed")
    assert [project.pull(number)["state"] for number in (1, 2, 3)] == ["closed", "open", "open"]
    assert project.tip() == ""


def test_people_commit_merge_and_decline(project):
    project.bot()
    project.push({"NOTES": "by hand"}, BRANCH)
    theirs = project.tip()
    assert "a person has committed" in project.bot()
    assert project.tip() == theirs

    project.merge(1)
    project.push({"shop/pricing.py": "from shop import stock\n"})
    project.push({"NOTES": "after the merge"}, BRANCH)
    assert "holds a person's commits" in project.bot(status=1)

    git(project.folder, "push", "--force", project.persons_url, f"{theirs}:{BRANCH}")
    assert project.bot() == f"Opened {project.pull(2)['html_url']}\n"

    project.api.patch(f"{project.pulls_path}/2", json={"state": "closed"}).raise_for_status()
    git(project.folder, "push", project.persons_url, f":{BRANCH}")
    assert "a person closed" in project.bot()


def test_a_token_that_may_only_read(project, gitea):
    token = gitea.new_token("read", "read:repository")
    output = project.bot(token, status=2)
    assert "write:repository" in output
    assert token not in output
