"""The bot still knows the commit and the pull request that the first release made."""

import pytest
from released.stored import FIRST
from support.forges import REPO, FakeGitHub, serving
from support.git import commit, git

BRANCH = "buildgen/sync"


@pytest.fixture
def forge(checkout, tmp_path):
    with serving(FakeGitHub, tmp_path / "forge") as forge:
        forge.add(BRANCH, body=(FIRST.folder / "bot/body.md").read_text())
        yield forge


def run_bot(checkout, forge):
    result = checkout.run("bot", "--forge", "github", "--api-url", forge.api_url, "--repo", REPO)
    assert result.exit_code == 0, result.output


def test_its_sealed_commit_is_replaced_when_the_base_moves(checkout, forge):
    base = commit(checkout.root, {"README": "The base moves.\n"})
    git(checkout.root, "push", "origin", "main")
    run_bot(checkout, forge)
    assert git(forge.bare, "rev-parse", f"{BRANCH}^") == base


@pytest.mark.parametrize(("is_marked", "pulls"), [(True, 1), (False, 2)])
def test_the_mark_in_a_closed_pull_request_stops_another(checkout, forge, is_marked, pulls):
    [pull] = forge.pulls
    forge.end(pull, "closed")
    if not is_marked:
        pull.body = pull.body.partition("<!-- buildgen:")[0]
    run_bot(checkout, forge)
    assert len(forge.pulls) == pulls
