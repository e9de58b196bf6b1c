import pytest
from support.git import commit, git, new_repository, write
from support.git_shop import BUILD, SHOP

from buildgen._errors import BuildgenError
from buildgen._pipeline import sync_workspace


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_leaves_the_callers_checkout_alone(one_team, tmp_path, monkeypatch):
    team = one_team
    git(team.checkout, "switch", "--detach")
    write(team.checkout, {"shop/lib.py": "import uncommitted\n", "staged": ""})
    git(team.checkout, "add", "staged")
    monkeypatch.setenv("GIT_DIR", str(team.checkout / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(team.checkout / ".git/index"))
    before = snapshot(team.checkout)

    team.run()

    assert snapshot(team.checkout) == before
    assert git(team.forge.bare, "show", f"{team.branch}:shop/BUILD") == "import tax"


def test_runs_no_hook_or_filter_and_keeps_line_ends(one_team, tmp_path, monkeypatch):
    team, ran = one_team, tmp_path / "ran"
    team.push({"shop/lib.py": "import tax\r\n"})
    team.push({".gitattributes": "BUILD filter=mark text\n", ".gitignore": "BUILD\n"})
    git(team.forge.bare, "config", "core.hooksPath", "hooks")
    for hook in ("pre-push", "post-checkout", "reference-transaction", "post-index-change"):
        write(tmp_path, {f"hooks/{hook}": f"#!/bin/sh\ntouch {ran}\n"})
        (tmp_path / "hooks" / hook).chmod(0o755)
    config = f"""
        [core]
        hooksPath = {tmp_path}/hooks
        autocrlf = true
        [filter "mark"]
        smudge = touch {ran}
        [commit]
        gpgSign = true
    """
    write(tmp_path, {"config": config})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))

    team.run()

    assert not ran.exists()
    blobs = [f"{team.branch}:shop/{name}" for name in ("BUILD", "lib.py")]
    assert len(set(git(team.forge.bare, "rev-parse", *blobs).split())) == 1


def test_commits_only_what_sync_reports(one_team):
    def sync(root, paths, commits):
        synced = one_team.sync(root, paths, commits)
        write(root, {"stray": "", "shop/lib.py": "", "new é/BUILD": "", "old/BUILD": None})
        synced.written += ["new é/BUILD", "old/BUILD"]
        return synced

    one_team.push({"old/BUILD": "old"})
    one_team.run(sync=sync)

    assert one_team.changed() == ['"new \\303\\251/BUILD"', "old/BUILD", "shop/BUILD"]
    git(one_team.forge.bare, "fsck", "--strict")


def test_identity_is_the_bots_unless_the_environment_names_one(one_team, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_EMAIL", "ci@example.invalid")
    one_team.run()
    identity = git(one_team.forge.bare, "show", "-s", "--format=%an %ae %ce", one_team.branch)
    assert identity == "buildgen bot@buildgen.invalid ci@example.invalid"


def test_a_workspace_in_a_subfolder(one_team):
    team = one_team
    (team.checkout / "ws").mkdir()
    with pytest.raises(BuildgenError, match="has no folder ws"):
        team.run(root="ws")

    team.push({"ws/bank/lib.py": "import coins\n", "ws/bank/BUILD": ""})
    team.run(root="ws", remote=team.forge.bare.as_uri())

    assert team.changed() == ["ws/bank/BUILD"]
    assert "`import coins`" in team.forge.pulls[0].body


def test_sees_the_callers_submodules_and_commits_nothing_in_them(one_team):
    team, seen = one_team, []
    vendor = new_repository(team.desk / "vendor", {"lib.py": "pinned", "BUILD": ""})
    git(team.desk, "add", "vendor")
    git(team.desk, "commit", "--message", "Add a submodule")
    git(team.desk, "push", "origin", "main")
    commit(vendor, {"lib.py": "later"})
    git(team.checkout, "clone", vendor)

    def sync(root, paths, commits):
        seen.append((root / "vendor/lib.py").read_text())
        return team.sync(root, paths, commits)

    team.run(sync=sync)

    assert (seen, team.changed()) == (["pinned"], ["shop/BUILD"])


def test_quotes_no_file_that_a_symlink_leads_to(one_team, tmp_path):
    write(tmp_path, {"private": "not for a pull request\n"})
    (one_team.desk / "shop/lib.py").unlink()
    (one_team.desk / "shop/lib.py").symlink_to(tmp_path / "private")
    one_team.push({})
    one_team.run()
    assert "not for a pull request" not in one_team.forge.pulls[0].body


def test_files_of_an_absent_submodule_are_not_deleted(one_team, tmp_path, monkeypatch):
    monkeypatch.setenv("BUILDGEN_CACHE_DIR", str(tmp_path / "cache"))
    new_repository(one_team.desk / "shop/vendor", {"shelf.py": ""})
    one_team.push(SHOP | {"shop/BUILD": BUILD.replace("shelf.py", "vendor/shelf.py")})
    with pytest.raises(BuildgenError, match=r"shop/vendor/shelf\.py, in a submodule"):
        one_team.run(sync=sync_workspace)
