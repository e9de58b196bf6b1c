"""GitHub, and GitHub Enterprise."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar
from urllib.parse import quote

from buildgen._bot.address import Address
from buildgen._bot.forge import CiVariables, Forge, PullRequest


class GitHub(Forge):
    name = "github"
    hosts: ClassVar[tuple[str, ...]] = ("github", "ghe")
    ci = CiVariables("GITHUB_ACTIONS", "GITHUB_API_URL", "GITHUB_REPOSITORY")
    api_path = "/api/v3"
    body_limit = 65_536
    push_permission = "the permission `contents: write`"
    api_permission = (
        "the permission `pull-requests: write`; for a workflow's own token, also turn on "
        '"Allow GitHub Actions to create and approve pull requests" in the settings'
    )

    @classmethod
    def api_url(cls, site: str) -> str:
        if site == "https://github.com" or site.endswith(".ghe.com"):
            return site.replace("://", "://api.", 1)
        return super().api_url(site)

    @classmethod
    def site(cls, api: Address) -> str:
        site = api.site.replace("://api.", "://", 1)
        return site if cls.api_url(site) == api.site else api.site

    @property
    def _pulls(self) -> str:
        return f"/repos/{quote(self.repo)}/pulls"

    def edit(self, number: int, body: str, *, close: bool = False) -> None:
        state = {"state": "closed"} if close else {}
        self.api.send("PATCH", f"{self._pulls}/{number}", {"body": body, **state})

    def _list(self, branch: str, *, is_open: bool, pages: int) -> Iterable[Mapping[str, Any]]:
        owner = self.repo.partition("/")[0]
        state = "open" if is_open else "closed"
        query = {"state": state, "head": f"{owner}:{branch}", "per_page": "100"}
        items = self.api.pages(self._pulls, query, pages)
        return (item for item in items if item["head"]["ref"] == branch and self._is_ours(item))

    def _is_ours(self, item: Mapping[str, Any]) -> bool:
        source = item["head"]["repo"]  # None once a fork is deleted.
        return bool(source and source["full_name"].lower() == self.repo.lower())

    def _create(self, branch: str, base: str, title: str, body: str) -> Any:
        fields = {"head": branch, "base": base, "title": title, "body": body}
        return self.api.send("POST", self._pulls, fields)

    def _parse(self, item: Mapping[str, Any]) -> PullRequest:
        return PullRequest(
            number=item["number"],
            url=item["html_url"],
            state="merged" if item.get("merged_at") else item["state"],
            base=item["base"]["ref"],
            commit=item["head"]["sha"],
            body=item["body"] or "",
        )
