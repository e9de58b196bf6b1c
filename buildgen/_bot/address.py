"""The parts of a git remote's address, or of an API's."""

import re
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from buildgen._bot.token import Token
from buildgen._errors import BuildgenError

_SCP_FORM = re.compile(r"(?:[^@/:]+@)?([^@/:]{2,}):(?!//|:)(.*)")
# To give a port in that form, git takes `[user@host:port]:path` and `user@[host:port]:path`.
_BRACKETED_PORT = re.compile(r"^([^@/:]+@)?\[([^/:]+):\d+\](?=:)")
_DEFAULT_PORTS = {"http": 80, "https": 443}


class Address(NamedTuple):
    url: str
    """As it was given, less any password."""
    scheme: str
    host: str
    """Empty for a folder on this machine."""
    port: int | None
    path: str
    login: Token | None = None
    """The user and password that the URL held."""

    @property
    def is_http(self) -> bool:
        return self.scheme in _DEFAULT_PORTS

    @property
    def is_loopback(self) -> bool:
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def site(self) -> str:
        """The origin of the web pages on this host, in one spelling."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        if not self.is_http:
            return f"https://{host}"
        port = "" if self.port in (None, _DEFAULT_PORTS[self.scheme]) else f":{self.port}"
        return f"{self.scheme}://{host}{port}"


def parse_address(url: str) -> Address:
    if scp := _SCP_FORM.fullmatch(_BRACKETED_PORT.sub(r"\1\2", url)):
        return Address(url, "ssh", scp[1].lower(), None, "/" + scp[2].strip("/"))
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        # The URL is not shown, as it may hold a password.
        raise BuildgenError("the URL of the remote or the API has a bad host or port") from None
    login = None
    if parts.password:
        login = Token(unquote(parts.password), unquote(parts.username or ""))
        url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return Address(url, parts.scheme, parts.hostname or "", port, parts.path.rstrip("/"), login)
