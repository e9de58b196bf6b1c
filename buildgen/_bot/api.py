"""Calls a forge's REST API, with time-outs, retries and paging."""

import time
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import httpx

from buildgen import __version__
from buildgen._bot.address import Address
from buildgen._bot.token import Token
from buildgen._errors import BuildgenError

TIMEOUT_SECONDS = 30.0
PAUSES = (1, 2, 4, 8)
"""Seconds before each new try, unless the forge names a time."""
LONGEST_PAUSE = 300
_SERVER_FAULTS = (500, 502, 503, 504)


class Refusal(BuildgenError):
    """The forge answered with an error."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Lag(NamedTuple):
    """How a forge answers while it has yet to learn of a branch that was just pushed."""

    status: int
    text: str = ""
    """A part of the body."""
    pauses: tuple[int, ...] = PAUSES

    def explains(self, response: httpx.Response) -> bool:
        return response.status_code == self.status and self.text in response.text


class Api:
    """Every request goes to the one address given here: no redirect or link is followed."""

    def __init__(self, address: Address, token: Token, permission: str, lag: Lag | None) -> None:
        self._url = address.site + address.path
        self._token = token
        self._permission = permission
        self._lag = lag
        headers = {
            "Accept": "application/json",
            "Authorization": f"Bearer {token.secret}",
            "User-Agent": f"buildgen/{__version__}",
        }
        # A proxy could read the token in a plain request.
        may_proxy = address.scheme == "https"
        try:
            self._client = httpx.Client(
                headers=headers, timeout=TIMEOUT_SECONDS, trust_env=may_proxy
            )
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            raise BuildgenError(f"bad proxy or certificate variables: {error}") from None

    def close(self) -> None:
        self._client.close()

    def send(self, method: str, path: str, fields: Mapping[str, str]) -> Any:
        return self._json(self._request(method, path, json=fields))

    def pages(self, path: str, query: Mapping[str, str], limit: int) -> Iterator[Any]:
        """The items on the first `limit` pages of a list, fetched as they are needed."""
        for page in range(1, limit + 1):
            response = self._request("GET", path, params={**query, "page": page})
            yield from self._json(response)
            if "next" not in response.links:
                return

    def _request(self, method: str, path: str, **content: Any) -> httpx.Response:
        # Every call is safe to repeat: a forge refuses a second pull request for one branch.
        call = f"{method} {self._url}{path}"
        fault_pauses = iter(PAUSES)
        lag_pauses = iter(self._lag.pauses if self._lag else ())
        pause: float | None
        while True:
            try:
                response = self._client.request(method, self._url + path, **content)
            except httpx.InvalidURL as error:
                raise BuildgenError(f"{call}: {error}") from None
            except httpx.RequestError as error:
                if (pause := next(fault_pauses, None)) is None:
                    raise BuildgenError(f"{call} got no answer: {error}") from None
            else:
                if response.is_success:
                    return response
                if self._lag and self._lag.explains(response):
                    pause = next(lag_pauses, None)
                else:
                    pause = _pause_after(response, next(fault_pauses, None))
                if pause is None:
                    raise Refusal(self._explain(call, response), response.status_code)
            time.sleep(pause)

    def _explain(self, call: str, response: httpx.Response) -> str:
        # Scrubbed before it is cut, so that no part of the token is left.
        said = " ".join(self._token.scrub(response.text).split())[:500]
        return f"{call} answered {response.status_code}: {said}\n{self._remedy(response)}".strip()

    def _remedy(self, response: httpx.Response) -> str:
        if (asked := _asked_pause(response)) is not None:
            return f"The forge limits the rate of requests. Try again in {asked:.0f} seconds."
        if response.status_code < 400:
            return "Redirects are not followed. Give the present address in --api-url and --repo."
        remedies = {
            401: "BUILDGEN_TOKEN is wrong or has expired.",
            403: f"The token needs {self._permission}.",
            404: f"Check --api-url and --repo. The token needs {self._permission}.",
        }
        return remedies.get(response.status_code, "")

    def _json(self, response: httpx.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise BuildgenError(f"{self._url} does not answer in JSON. Check --api-url") from None


def _pause_after(response: httpx.Response, usual: float | None) -> float | None:
    """How long to wait before trying again; None to give up."""
    asked = _asked_pause(response)
    if usual is None or (asked or 0) > LONGEST_PAUSE:
        return None
    if asked is not None:
        return max(asked, usual)
    return usual if response.status_code in _SERVER_FAULTS else None


def _asked_pause(response: httpx.Response) -> float | None:
    """The seconds that a rate limit asks us to wait, if this answer is one."""
    headers = response.headers
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return float(seconds)
    if response.status_code not in (403, 429):
        return None
    for prefix in ("x-ratelimit", "ratelimit"):
        reset = headers.get(f"{prefix}-reset", "")
        if headers.get(f"{prefix}-remaining") == "0" and reset.isdecimal():
            return max(float(reset) - time.time(), 0) + 1
    return 60 if response.status_code == 429 or "rate limit" in response.text.lower() else None
