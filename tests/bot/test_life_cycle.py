import pytest
from support.git import git, write

from buildgen._errors import BuildgenError

IN_STEP = {"shop/BUILD": "import tax\n"}
MORE_DRIFT = {"shop/lib.py": "import tax, stock\n"}


def test_opens_updates_and_closes(team):
    assert team.run().report.startswith("Opened http://127.0.0.1")
    [pull] = team.forge.pulls
    assert team.changed() == ["shop/BUILD"]
    assert "`//shop needs a dep` at `shop/lib.py:1`\n  - `import tax`" in pull.body

    first = team.tip()
    team.forge.requests.clear()
    pull.body = pull.body.replace("\n", "\r\n")  # As a web form saves it.
    assert team.run().report.startswith("Up to date")
    assert team.tip() == first
    assert {request.method for request in team.forge.requests} == {"GET"}

    team.push(MORE_DRIFT)
    assert team.run().report.startswith("Updated")
    assert git(team.forge.bare, "rev-parse", f"{team.branch}^") == team.forge.tip("main")
    assert "`import tax, stock`" in pull.body

    team.push({"shop/lib.py": "import tax\n", **IN_STEP})
    assert team.run().report.startswith("Closed")
    assert (team.states(), team.tip()) == (["closed"], "")
    assert team.run().report.startswith("No change")

    team.push({"shop/BUILD": "\n"})
    assert team.run().report.startswith("Opened")
    assert team.states() == ["closed", "open"]


def test_a_persons_commit_stops_it_until_the_merge(team):
    team.run()
    team.push({"NOTES": "by hand"}, team.branch)
    theirs = team.tip()
    team.push({"README": "The base moves."})

    outcome = team.run()

    assert "a person has committed" in outcome.report
    assert (outcome.needs_person, team.tip(), team.states()) == (False, theirs, ["open"])

    team.merge(team.forge.pulls[0])
    team.push(MORE_DRIFT)
    team.run()
    assert (team.states(), team.changed()) == (["merged", "open"], ["shop/BUILD"])


@pytest.mark.parametrize(
    "rewrite",
    [
        ["commit", "--amend", "--all", "--no-edit"],
        ["commit", "--amend", "--no-edit"],
        ["rebase", "--autostash", "origin/main"],
        ["merge", "--no-edit", "origin/main"],
    ],
    ids=["amended files", "amended nothing", "rebased", "merged the base"],
)
def test_a_rewritten_commit_is_a_persons(one_team, rewrite):
    team = one_team
    team.run()
    team.push({"shop/lib.py": "\n"})  # With no drift left, the bot would close its own.
    team.switch(team.branch)
    write(team.desk, {"shop/BUILD": "by hand\n"})
    git(team.desk, *rewrite)
    git(team.desk, "push", "--force", "origin", f"HEAD:{team.branch}")

    assert "a person has committed" in team.run().report
    assert (team.tip(), team.states()) == (git(team.desk, "rev-parse", "HEAD"), ["open"])


def test_closed_changes_are_not_proposed_again(team):
    team.run()
    team.forge.end(team.forge.pulls[0], "closed")
    git(team.desk, "push", "origin", f":{team.branch}")
    team.push({"README": "The base moves."})

    assert "a person closed" in team.run().report
    assert (team.states(), team.tip()) == (["closed"], "")

    team.push(MORE_DRIFT)
    team.run()
    assert team.states() == ["closed", "open"]


def test_a_persons_branch_is_kept_until_they_delete_it(one_team):
    team = one_team
    team.run()
    team.push({"NOTES": "by hand"}, team.branch)
    team.forge.end(team.forge.pulls[0], "closed")
    theirs = team.tip()

    assert team.run().needs_person
    assert team.tip() == theirs

    git(team.desk, "push", "origin", f":{team.branch}")
    assert team.run().report.startswith("Opened")


def test_removes_its_branch_after_a_merge(one_team):
    one_team.run()
    one_team.merge(one_team.forge.pulls[0])
    assert one_team.run().report.startswith("No change")
    assert (one_team.tip(), one_team.states()) == ("", ["merged"])


def test_each_team_has_a_pull_request_of_its_own(one_team):
    team = one_team
    team.push({"bank/lib.py": "import coins\n", "bank/BUILD": ""})
    for folder in ("bank", "shop"):
        team.run(branch=f"buildgen/{folder}", paths=[folder])
        assert team.changed(f"buildgen/{folder}") == [f"{folder}/BUILD"]
    assert [pull.title.split()[-1] for pull in team.forge.pulls] == ["bank", "shop"]


def test_forks_are_not_ours_and_may_fill_pages(team):
    team.run()
    team.forge.page_size = 2
    forks = [team.forge.add(team.branch, is_fork=True) for _ in range(4)]
    team.push(IN_STEP)

    team.run()

    assert team.states() == ["closed"] + ["open"] * 4
    assert {fork.body for fork in forks} == {None}


def test_closes_a_second_pull_request_for_its_branch(one_team):
    one_team.run()
    one_team.forge.add(one_team.branch)
    one_team.run()
    assert one_team.states() == ["open", "closed"]


def test_one_branch_cannot_serve_two_bases(one_team):
    one_team.run()
    first = one_team.tip()
    git(one_team.desk, "push", "origin", "main:refs/heads/release")
    with pytest.raises(BuildgenError, match="a --branch of its own"):
        one_team.run(base="release")
    assert one_team.tip() == first


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"branch": "main"}, "is the base or the default branch"),
        ({"branch": "main", "base": "release"}, "is the base or the default branch"),
        ({"branch": "a:b"}, "no valid name"),
        ({"branch": "--force"}, "no valid name"),
        ({"base": "absent"}, "has no branch absent"),
        ({"remote": "upstream"}, "neither a remote nor a folder"),
    ],
)
def test_refuses_bad_names(one_team, options, message):
    with pytest.raises(BuildgenError, match=message):
        one_team.run(**options)


def test_a_dry_run_needs_no_token_or_forge_and_changes_nothing(one_team, monkeypatch):
    monkeypatch.delenv("BUILDGEN_TOKEN")

    report = one_team.run(dry_run=True, forge="", api_url="", repo="").report

    assert report.startswith("Would push buildgen/sync")
    assert "`shop/lib.py:1`" in report
    assert "+++ b/shop/BUILD\n@@ -1 +1 @@\n-\n+import tax" in report
    assert (one_team.tip(), one_team.forge.requests) == ("", [])
    with pytest.raises(BuildgenError, match="set BUILDGEN_TOKEN"):
        one_team.run()
