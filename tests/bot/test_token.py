import subprocess

import pytest
from support.forges import REPO, TOKEN, FakeGitHub, Reply, serving
from support.git import git

from buildgen._bot.token import Token
from buildgen._errors import BuildgenError

BASIC = Token(TOKEN).basic


@pytest.fixture
def elsewhere(tmp_path):
    with serving(FakeGitHub, tmp_path / "elsewhere") as other:
        yield other


def test_git_gets_it_by_environment_in_place_of_a_checkouts_header(one_team, monkeypatch):
    team, commands = one_team, []
    git(team.checkout, "remote", "set-url", "origin", f"{team.forge.url}/{REPO}")
    git(team.checkout, "config", f"http.{team.forge.url}/.extraheader", "AUTHORIZATION: basic eDp5")
    run = subprocess.run

    def recording_run(command, **options):
        commands.append((command, options["env"]))
        return run(command, **options)

    def sync(root, paths, commits):
        files = [path.read_bytes() for path in root.rglob("*") if path.is_file()]
        assert not any(TOKEN.encode() in file or BASIC.encode() in file for file in files)
        return team.sync(root, paths, commits)

    monkeypatch.setattr(subprocess, "run", recording_run)
    assert team.run(sync=sync, forge="", repo="").report.startswith("Opened")

    assert not any(TOKEN in str(command) or BASIC in str(command) for command, _ in commands)
    holders = {command[1] for command, env in commands if BASIC in str(env)}
    assert holders == {"ls-remote", "fetch", "push"}


def test_a_dry_run_reads_with_the_checkouts_own_credentials(one_team, monkeypatch):
    team = one_team
    monkeypatch.delenv("BUILDGEN_TOKEN")
    with_password = f"{team.forge.url}/{REPO}.git".replace("://", f"://job:{TOKEN}@")
    assert team.run(dry_run=True, remote=with_password).report.startswith("Would push")

    git(team.checkout, "config", "http.extraheader", f"Authorization: Basic {BASIC}")
    assert team.run(dry_run=True, remote=f"{team.forge.url}/{REPO}.git").report.startswith("Would")


def test_a_remote_on_another_host_does_not_get_it(one_team, elsewhere):
    with pytest.raises(BuildgenError, match="Git's own credentials need access"):
        one_team.run(remote=f"{elsewhere.url}/{REPO}.git")
    assert {request.headers["Authorization"] for request in elsewhere.requests} == {None}


@pytest.mark.parametrize("path", ["/api", f"/{REPO}"], ids=["api", "git"])
def test_follows_no_redirect(one_team, elsewhere, path):
    def redirect(request):
        target = f"{elsewhere.url}{request.path}?service=git-upload-pack"
        return Reply(301, headers=[("Location", target)])

    one_team.forge.fail("GET", redirect, path=path)
    with pytest.raises(BuildgenError, match="301"):
        one_team.run(remote=f"{one_team.forge.url}/{REPO}.git")
    assert elsewhere.requests == []


def test_follows_no_link_and_uses_no_proxy_in_plain_http(one_team, elsewhere, monkeypatch):
    forge = one_team.forge
    forge.page_size, forge.links_to = 1, elsewhere.url
    for _ in range(2):
        forge.add(one_team.branch, is_fork=True)
    monkeypatch.setenv("http_proxy", elsewhere.url)

    one_team.run(remote=f"{forge.url}/{REPO}.git")

    assert any(request.query.get("page") == "2" for request in forge.requests)
    assert elsewhere.requests == []


@pytest.mark.parametrize("path", ["/api", f"/{REPO}"], ids=["api", "git"])
def test_is_scrubbed_from_what_a_server_echoes(one_team, path):
    def echo(request):
        return Reply(
            403, request.headers["Authorization"].encode(), [("Content-Type", "text/plain")]
        )

    one_team.forge.fail("GET", echo, path=path)
    with pytest.raises(BuildgenError, match=r"(Bearer|Basic) \*\*\*") as refusal:
        one_team.run(remote=f"{one_team.forge.url}/{REPO}.git")
    assert TOKEN not in str(refusal.value)
    assert BASIC not in str(refusal.value)


def test_a_malformed_token_is_not_shown(one_team, monkeypatch):
    monkeypatch.setenv("BUILDGEN_TOKEN", f"{TOKEN}\nmore")
    with pytest.raises(BuildgenError, match="no token has") as refusal:
        one_team.run()
    assert TOKEN not in str(refusal.value)
