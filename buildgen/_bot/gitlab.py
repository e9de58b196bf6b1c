"""GitLab, where a pull request is a merge request."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from buildgen._bot.api import PAUSES, Lag
from buildgen._bot.forge import CiVariables, Forge, PullRequest, State

# A merge request is locked while it is being merged.
_STATES: Mapping[str, State] = {
    "opened": "open",
    "closed": "closed",
    "locked": "merged",
    "merged": "merged",
}


class GitLab(Forge):
    name = "gitlab"
    hosts = ("gitlab",)
    ci = CiVariables("GITLAB_CI", "CI_API_V4_URL", "CI_PROJECT_PATH")
    api_path = "/api/v4"
    body_limit = 1_048_576
    push_permission = "the scope `write_repository` or `api`, and the Developer role"
    api_permission = "the scope `api` and the Developer role; CI_JOB_TOKEN is not enough"
    # A background job records the push, which can take over half a minute. Only the field's name
    # is matched, as the complaint about it may be translated.
    lag = Lag(400, '"source_branch":', (*PAUSES, 15, 30))

    @property
    def _requests(self) -> str:
        return f"/projects/{quote(self.repo, safe='')}/merge_requests"

    def edit(self, number: int, body: str, *, close: bool = False) -> None:
        state = {"state_event": "close"} if close else {}
        self.api.send("PUT", f"{self._requests}/{number}", {"description": body, **state})

    def _list(self, branch: str, *, is_open: bool, pages: int) -> Iterable[Mapping[str, Any]]:
        state = "opened" if is_open else "all"
        query = {"state": state, "source_branch": branch, "per_page": "100"}
        items = self.api.pages(self._requests, query, pages)
        return (item for item in items if item["source_project_id"] == item["target_project_id"])

    def _create(self, branch: str, base: str, title: str, body: str) -> Any:
        fields = {"source_branch": branch, "target_branch": base, "title": title}
        return self.api.send("POST", self._requests, {**fields, "description": body})

    def _parse(self, item: Mapping[str, Any]) -> PullRequest:
        return PullRequest(
            number=item["iid"],
            url=item["web_url"],
            state=_STATES[item["state"]],
            base=item["target_branch"],
            commit=item["sha"],
            body=item["description"] or "",
        )
