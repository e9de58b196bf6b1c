import pytest

from buildgen._bot.address import parse_address
from buildgen._bot.detect import locate
from buildgen._errors import BuildgenError

ACTIONS = {
    "GITHUB_ACTIONS": "true",
    "GITHUB_API_URL": "https://code.example/api/v3",
    "GITHUB_REPOSITORY": "ci/repo",
}
GITEA_ACTIONS = ACTIONS | {"GITEA_ACTIONS": "true", "GITHUB_API_URL": "https://code.example/api/v1"}
GITLAB_CI = {
    "GITLAB_CI": "true",
    "CI_API_V4_URL": "https://code.example/git/api/v4",
    "CI_PROJECT_PATH": "ci/repo",
}


def located(remote, forge="", api_url="", repo=""):
    address = parse_address(remote)
    found = locate(address, forge, api_url, repo)
    access = "token" if found.serves(address) else "own"
    return f"{found.kind.name} {found.api.site}{found.api.path} {found.repo} {access}"


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ("https://github.com/a/b", "github https://api.github.com a/b token"),
        ("https://GitHub.com:443/a/b.git/", "github https://api.github.com a/b token"),
        ("git@github.com:a/b.git", "github https://api.github.com a/b own"),
        ("ssh://git@ssh.github.com:443/a/b.git", "github https://api.github.com a/b own"),
        ("git@SSH.github.com:a/b.git", "github https://api.github.com a/b own"),
        ("[git@ssh.github.com:443]:a/b.git", "github https://api.github.com a/b own"),
        ("https://www.github.com/a/b", "github https://api.github.com a/b own"),
        ("ssh://git@altssh.gitlab.com:443/a/b/c", "gitlab https://gitlab.com/api/v4 a/b/c own"),
        ("ssh://git@gitea.example:2222/a/b", "gitea https://gitea.example/api/v1 a/b own"),
        ("git@[gitea.example:2222]:a/b", "gitea https://gitea.example/api/v1 a/b own"),
        ("https://acme.ghe.com/a/b", "github https://api.acme.ghe.com a/b token"),
        ("https://github.acme.example/a/b", "github https://github.acme.example/api/v3 a/b token"),
        ("ssh://git@gitlab.com:22/a/b/c.git", "gitlab https://gitlab.com/api/v4 a/b/c own"),
        ("https://job:pw@gitlab.com/a/b.git", "gitlab https://gitlab.com/api/v4 a/b token"),
        ("https://gitea.example:3000/a/b", "gitea https://gitea.example:3000/api/v1 a/b token"),
    ],
)
def test_from_the_remote(remote, expected):
    assert located(remote) == expected


@pytest.mark.parametrize(
    ("variables", "remote", "expected"),
    [
        (ACTIONS, "https://code.example/a/b", "github https://code.example/api/v3 a/b token"),
        (ACTIONS, "/srv/mirror", "github https://code.example/api/v3 ci/repo own"),
        (ACTIONS, "https://gitlab.com/a/b", "gitlab https://gitlab.com/api/v4 a/b token"),
        (GITEA_ACTIONS, "https://code.example/a/b", "gitea https://code.example/api/v1 a/b token"),
        (
            GITLAB_CI,
            "https://code.example/git/a/b/c.git",
            "gitlab https://code.example/git/api/v4 a/b/c token",
        ),
    ],
)
def test_from_ci(monkeypatch, variables, remote, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert located(remote) == expected


def test_options_win():
    api = "http://[::1]:3000/api/v1"
    assert located("https://github.com/a/b", "", api, "c/d") == f"gitea {api} c/d own"
    assert located("http://[::1]:3000/a/b", "gitea") == f"gitea {api} a/b token"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["https://code.example/a/b"], r"Pass --forge gitea\|github\|gitlab"),
        (["https://github.com/a/b", "svn"], "no known forge"),
        (["file:///srv/mirror", "github"], "pass --api-url URL and --repo"),
        (["http://gitlab.example/a/b"], "unencrypted"),
        (["https://github.com/a/b", "github", "http://127.0.0.1.example"], "unencrypted"),
        (["https://github.com/a/b", "", "https://me:pw@api.github.com"], "holds no password"),
        (["https://github.com/a/b", "", "api.github.com"], "must be an https"),
        (["https://github.com:port/a/b"], "bad host or port"),
        (["https://github.com/a"], "Pass --repo"),
        (["https://github.com/a/b", "", "", "../b"], "Pass --repo"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(BuildgenError, match=message):
        located(*arguments)


def test_a_password_leaves_the_url():
    address = parse_address("https://job:p%40ss@code.example/a/b.git")
    assert (address.url, address.login.secret) == ("https://code.example/a/b.git", "p@ss")
    assert "p@ss" not in repr(address)
