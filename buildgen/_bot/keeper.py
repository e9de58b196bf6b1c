"""Decides what the branch and its pull request need, and does it."""

from dataclasses import dataclass
from typing import NamedTuple

from buildgen._bot import wording
from buildgen._bot.api import Refusal
from buildgen._bot.clone import Clone, Commit
from buildgen._bot.forge import Forge, PullRequest
from buildgen._bot.proposal import Proposal
from buildgen._errors import BuildgenError

_DUPLICATE_STATUSES = (409, 422)


class Outcome(NamedTuple):
    report: str
    needs_person: bool = False


@dataclass(frozen=True)
class Keeper:
    forge: Forge
    clone: Clone
    branch: str
    base: str

    def keep(self, tip: Commit | None, proposal: Proposal | None) -> Outcome:
        """`tip` is the remote's branch, and `proposal` is what it should hold."""
        request = self._open_request()
        if request and tip and not tip.is_bots:
            return Outcome(f"Left {request.url} alone: a person has committed to it.")
        if proposal is None:
            return self._withdraw(tip, request)
        if request is None and (objection := self._objection(tip, proposal)):
            return objection
        if tip and tip.is_bots and tip.content == proposal.commit.content:
            return self._describe(request, proposal, tip, pushed=False)
        self.clone.push(self.branch, tip, proposal.commit)
        return self._describe(request, proposal, proposal.commit, pushed=True)

    def _open_request(self) -> PullRequest | None:
        requests = self.forge.open_requests(self.branch)
        for request in requests:
            if request.base != self.base:
                raise BuildgenError(
                    f"{request.url} proposes {self.branch} for {request.base}, not for "
                    f"{self.base}. Give each base a --branch of its own"
                )
        for duplicate in requests[1:]:
            self.forge.edit(duplicate.number, wording.DUPLICATE_BODY, close=True)
        return requests[0] if requests else None

    def _withdraw(self, tip: Commit | None, request: PullRequest | None) -> Outcome:
        if request:
            self.clone.confirm(self.branch, tip)
            # The new body drops the marker, so that this is not taken for a person's refusal.
            self.forge.edit(request.number, wording.CLOSING_BODY, close=True)
        if tip and tip.is_bots:
            self.clone.push(self.branch, tip, None)
        in_step = f"the BUILD files on {self.base} are in step."
        return Outcome(f"Closed {request.url}: {in_step}" if request else f"No change: {in_step}")

    def _objection(self, tip: Commit | None, proposal: Proposal) -> Outcome | None:
        """The reason not to open a new pull request, if there is one."""
        last = self.forge.last_ended(self.branch)
        if tip and not tip.is_bots and not (last and self._has_merged(last, tip)):
            return Outcome(
                f"Left {self.branch} alone: it holds a person's commits and has no open pull "
                "request. Delete the branch, or pass another --branch.",
                needs_person=True,
            )
        if last and self._has_declined(last, proposal):
            return Outcome(f"Not proposing the same changes again: a person closed {last.url}.")
        return None

    def _has_merged(self, request: PullRequest, tip: Commit) -> bool:
        return (request.state, request.base, request.commit) == ("merged", self.base, tip.id)

    def _has_declined(self, request: PullRequest, proposal: Proposal) -> bool:
        # If the commit is another, then a person had changed what was proposed.
        marker = wording.marker(proposal.patch_id, request.commit)
        return request.state == "closed" and request.base == self.base and marker in request.body

    def _describe(
        self, request: PullRequest | None, proposal: Proposal, tip: Commit, *, pushed: bool
    ) -> Outcome:
        body = proposal.body(tip.id)
        if request is None:
            try:
                created = self.forge.create(self.branch, self.base, proposal.title, body)
            except Refusal as refusal:
                # Another bot was quicker, or our own first try worked and its answer was lost.
                if refusal.status not in _DUPLICATE_STATUSES:
                    raise
                if (request := self._open_request()) is None:
                    raise
            else:
                return Outcome(f"Opened {created.url}")
        is_stale = request.body.replace("\r\n", "\n").strip() != body
        if is_stale:
            self.forge.edit(request.number, body)
        return Outcome(f"{'Updated' if pushed or is_stale else 'Up to date:'} {request.url}")
