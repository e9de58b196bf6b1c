"""What the bot needs from a forge. Each forge is one subclass, listed in `detect.FORGES`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Literal, NamedTuple

from buildgen._bot.address import Address
from buildgen._bot.api import Api, Lag
from buildgen._bot.token import Token
from buildgen._errors import BuildgenError

State = Literal["open", "closed", "merged"]
OPEN_PAGES = 200
RECENT_PAGES = 10


class PullRequest(NamedTuple):
    number: int
    url: str
    state: State
    base: str
    commit: str
    """The tip of its branch: now if it is open, else when it ended."""
    body: str


class CiVariables(NamedTuple):
    """The names of the variables by which a forge's own CI describes the repository."""

    flag: str
    api_url: str
    repo: str


class Forge(ABC):
    name: ClassVar[str]
    hosts: ClassVar[tuple[str, ...]]
    """Parts of a host name, between dots, that give this forge away."""
    ci: ClassVar[CiVariables]
    api_path: ClassVar[str]
    body_limit: ClassVar[int]
    push_permission: ClassVar[str]
    api_permission: ClassVar[str]
    lag: ClassVar[Lag | None] = None

    def __init__(self, api: Address, repo: str, token: Token) -> None:
        self.repo = repo
        self.api = Api(api, token, self.api_permission, self.lag)

    @classmethod
    def api_url(cls, site: str) -> str:
        return site + cls.api_path

    @classmethod
    def site(cls, api: Address) -> str:
        """The origin that serves git for the API at this address."""
        return api.site

    def open_requests(self, branch: str) -> list[PullRequest]:
        """The open pull requests from this repository's `branch`, oldest first."""
        with self._expecting_pull_requests():
            return sorted(set(map(self._parse, self._list(branch, is_open=True, pages=OPEN_PAGES))))

    def last_ended(self, branch: str) -> PullRequest | None:
        """The newest closed or merged pull request from this repository's `branch`."""
        with self._expecting_pull_requests():
            found = map(self._parse, self._list(branch, is_open=False, pages=RECENT_PAGES))
            return next((request for request in found if request.state != "open"), None)

    def create(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        with self._expecting_pull_requests():
            return self._parse(self._create(branch, base, title, body))

    @abstractmethod
    def edit(self, number: int, body: str, *, close: bool = False) -> None: ...

    @abstractmethod
    def _list(self, branch: str, *, is_open: bool, pages: int) -> Iterable[Mapping[str, Any]]:
        """Newest first, and without those from forks."""

    @abstractmethod
    def _create(self, branch: str, base: str, title: str, body: str) -> Any: ...

    @abstractmethod
    def _parse(self, item: Mapping[str, Any]) -> PullRequest: ...

    @contextmanager
    def _expecting_pull_requests(self) -> Iterator[None]:
        try:
            yield
        except (AttributeError, KeyError, TypeError):
            raise BuildgenError(
                f"the API does not answer as {self.name} does. Check --forge and --api-url"
            ) from None
