"""Reaches the git remote, and gives it the token only if it is the forge."""

import os
import re
import time
from pathlib import Path

from buildgen._bot.address import Address, parse_address
from buildgen._bot.api import PAUSES
from buildgen._bot.token import Token
from buildgen._errors import BuildgenError
from buildgen._workspace.git import GitError, git, git_line

Settings = list[tuple[str, str]]

_TRANSPORT_KEYS = ("http.", "credential.", "core.sshcommand")
_PASSING_FAULT = re.compile(
    r"(error:|HTTP) (429|50[0234])\b|timed out|too slow|Connection reset|Empty reply|early EOF"
    r"|Could not resolve host|(Failed|Could not|Couldn't) (to )?connect"
)
_REFUSAL = re.compile(
    r"(error:|HTTP) 40[13]\b|Authentication failed|could not read (Username|Password)"
    r"|[Pp]ermission.* denied|not allowed|repository .*not found"
)


class Remote:
    def __init__(
        self, top: Path, address: Address, forge_token: Token | None, permission: str
    ) -> None:
        """`top` is the caller's checkout, whose settings for the transport apply here too."""
        self.url = address.url
        if forge_token:
            # With the suffix no forge redirects, and redirects are off below.
            self.url = address.site + address.path.removesuffix(".git") + ".git"
        self._login = forge_token or (address.login if address.is_http else None)
        self._needs = (
            f"The token needs {permission}."
            if forge_token
            else "Git's own credentials need access: the token is for the forge's HTTPS host only."
        )
        self._settings = [
            ("http.lowSpeedLimit", "1"),
            ("http.lowSpeedTime", "120"),
            *_transport_settings(top),
            *self._login_settings(address),
        ]

    def git(self, folder: Path, *arguments: str) -> str:
        """Run a git command that reaches the remote, again if it meets a passing fault."""
        env = {"GIT_TERMINAL_PROMPT": "0", **_as_variables(self._settings)}
        pauses = iter(PAUSES)
        while True:
            try:
                return os.fsdecode(git(folder, *arguments, env=env))
            except GitError as error:
                said = self._login.scrub(str(error)) if self._login else str(error)
            pause = next(pauses, None)
            if pause is None or not _PASSING_FAULT.search(said):
                raise GitError(f"{said}\n{self._needs}" if _REFUSAL.search(said) else said)
            time.sleep(pause)

    def _login_settings(self, address: Address) -> Settings:
        if not self._login:
            return []
        # For the whole URL, so that these outrank settings for the host. An empty value clears a
        # list, such as the header that a CI checkout has left.
        settings = [
            (f"http.{self.url}.extraHeader", ""),
            (f"http.{self.url}.extraHeader", f"Authorization: Basic {self._login.basic}"),
            (f"http.{self.url}.followRedirects", "false"),
            ("credential.helper", ""),
        ]
        return [*settings, (f"http.{self.url}.proxy", "")] if address.is_loopback else settings


def find_remote(top: Path, name: str) -> Address:
    """The address of the remote called `name` in the checkout `top`, or of a URL or a folder."""
    address = parse_address(git_line(top, "ls-remote", "--get-url", "--", name))
    if address.scheme:
        return address
    if not (top / address.url).exists():
        raise BuildgenError(f"{address.url!r} is neither a remote nor a folder. Pass --remote NAME")
    return address._replace(url=str(top / address.url))


def _transport_settings(top: Path) -> Settings:
    listing = os.fsdecode(git(top, "config", "--local", "--includes", "--list", "-z"))
    entries = (entry.partition("\n") for entry in listing.split("\0"))
    return [
        (key, value if has_value else "true")
        for key, has_value, value in entries
        if key.startswith(_TRANSPORT_KEYS)
    ]


def _as_variables(settings: Settings) -> dict[str, str]:
    """The environment is the one way to configure git that is neither a file nor an argument."""
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for index, (key, value) in enumerate(settings, first):
        variables[f"GIT_CONFIG_KEY_{index}"] = key
        variables[f"GIT_CONFIG_VALUE_{index}"] = value
    return variables
