"""The forge token, and how it is kept out of text."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field

from buildgen._errors import BuildgenError


@dataclass(frozen=True)
class Token:
    secret: str = field(repr=False)
    user: str = "x-access-token"
    """GitHub asks for this name beside an app's token. The other forges take any."""

    @property
    def basic(self) -> str:
        """The form in which git sends it."""
        return b64encode(f"{self.user}:{self.secret}".encode()).decode()

    def scrub(self, text: str) -> str:
        return text.replace(self.basic, "***").replace(self.secret, "***")


def read_token() -> Token | None:
    secret = os.environ.get("BUILDGEN_TOKEN", "").strip()
    if not re.fullmatch("[!-~]*", secret):
        raise BuildgenError("BUILDGEN_TOKEN holds a space or another character that no token has")
    return Token(secret) if secret else None
