"""Gitea, whose API follows GitHub's but for how pull requests are listed."""

from collections.abc import Iterable, Mapping
from typing import Any

from buildgen._bot.api import Lag
from buildgen._bot.forge import CiVariables
from buildgen._bot.github import GitHub


class Gitea(GitHub):
    name = "gitea"
    hosts = ("gitea", "forgejo", "codeberg")
    ci = CiVariables("GITEA_ACTIONS", "GITHUB_API_URL", "GITHUB_REPOSITORY")
    api_path = "/api/v1"
    push_permission = api_permission = "the scope `write:repository`, and write access"
    lag = Lag(404)

    def _list(self, branch: str, *, is_open: bool, pages: int) -> Iterable[Mapping[str, Any]]:
        query = {"state": "open" if is_open else "closed", "limit": "50"}
        items = self.api.pages(self._pulls, query, pages)
        # There is no filter by branch, and only `label` names one that was deleted.
        return (item for item in items if item["head"]["label"] == branch and self._is_ours(item))
