"""Finds the forge from options, CI variables and the remote: never from a file in the workspace."""

import os
import re
from typing import NamedTuple

from buildgen._bot.address import Address, parse_address
from buildgen._bot.forge import Forge
from buildgen._bot.gitea import Gitea
from buildgen._bot.github import GitHub
from buildgen._bot.gitlab import GitLab
from buildgen._errors import BuildgenError

# Gitea goes before GitHub, as its CI sets GitHub's variables too.
FORGES: tuple[type[Forge], ...] = (Gitea, GitHub, GitLab)
_NAMES = "|".join(sorted(kind.name for kind in FORGES))
# These serve git, most of them by SSH on port 443, but no API.
_MAIN_HOSTS = {
    "ssh.github.com": "github.com",
    "www.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
}


class Undetected(BuildgenError):
    """An option is needed, since nothing else tells its value."""


class Location(NamedTuple):
    kind: type[Forge]
    api: Address
    repo: str

    def serves(self, remote: Address) -> bool:
        return remote.is_http and remote.site == self.kind.site(self.api)


def locate(remote: Address, forge: str, api_url: str, repo: str) -> Location:
    """Complete the options that were left empty."""
    remote = remote._replace(host=_MAIN_HOSTS.get(remote.host, remote.host))
    ci = _ci_of(remote)
    kind = _named(forge) if forge else _guessed(remote, api_url, ci)
    if kind is ci:
        api_url = api_url or os.environ[kind.ci.api_url]
        repo = repo or ("" if remote.host else os.environ.get(kind.ci.repo, ""))
    if not remote.host and not (api_url and repo):
        raise Undetected("the remote is a folder, so pass --api-url URL and --repo OWNER/NAME")
    api = _checked_api(api_url or kind.api_url(remote.site))
    # A forge may be served below the top of its host.
    folder = api.path.removesuffix(kind.api_path)
    repo = repo or remote.path.removeprefix(f"{folder}/").strip("/").removesuffix(".git")
    if not re.fullmatch(r"[\w.+-]+(/[\w.+-]+)+", repo) or {".", ".."} & set(repo.split("/")):
        raise Undetected(f"{repo!r} is no repository. Pass --repo OWNER/NAME")
    return Location(kind, api, repo)


def _ci_of(remote: Address) -> type[Forge] | None:
    """The forge whose CI is running, unless the remote lies elsewhere."""
    for kind in FORGES:
        if os.environ.get(kind.ci.flag) and (api_url := os.environ.get(kind.ci.api_url)):
            host = parse_address(kind.site(parse_address(api_url))).host
            return kind if remote.host in ("", host) else None
    return None


def _named(name: str) -> type[Forge]:
    for kind in FORGES:
        if kind.name == name:
            return kind
    raise BuildgenError(f"{name!r} is no known forge. Pass --forge {_NAMES}")


def _guessed(remote: Address, api_url: str, ci: type[Forge] | None) -> type[Forge]:
    api = parse_address(api_url)
    by_path = [kind for kind in FORGES if api.path.endswith(kind.api_path)]
    words = (api.host or remote.host).split(".")
    by_host = [kind for word in words for kind in FORGES if word in kind.hosts]
    for kind in (*by_path, ci, *by_host):
        if kind:
            return kind
    raise Undetected(f"cannot tell which forge hosts the remote. Pass --forge {_NAMES}")


def _checked_api(url: str) -> Address:
    api = parse_address(url)
    if api.login or not api.is_http or not api.host:
        raise BuildgenError("--api-url must be an https:// URL that holds no password")
    if api.scheme == "http" and not api.is_loopback:
        raise BuildgenError(
            f"not sending the token to {api.site} unencrypted. Pass an https:// URL as --api-url"
        )
    return api
