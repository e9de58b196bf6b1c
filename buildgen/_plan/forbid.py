"""The architecture rules of `[[forbid]]`."""

from collections.abc import Iterator

from buildgen._bazel.label import matches
from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._plan.spelling import Spelling
from buildgen._policy.schema import Forbid, as_list
from buildgen._resolve.ledger import Ledgers


def applying(draft: Draft, package: str, user: str, names: list[str]) -> Iterator[Forbid]:
    """The rules that speak of a dep from `user` on a target with these names."""
    for rule in draft.policy(package).forbid:
        if any(matches(pattern, user) for pattern in as_list(rule.from_)) and any(
            matches(pattern, name) for pattern in as_list(rule.to) for name in names
        ):
            yield rule


def exceptions(rule: Forbid, user: str, names: list[str]) -> Iterator[str]:
    for exception in rule.except_:
        source, _, goal = (side.strip() for side in exception.partition("->"))
        if matches(source, user) and (not goal or any(matches(goal, name) for name in names)):
            yield exception


def report_stale_exceptions(draft: Draft, ledgers: Ledgers, spelling: Spelling) -> None:
    policies = draft.index.policies
    listed = {
        (rule.reason, exception): folder
        for folder, policy in reversed(policies.distinct.items())
        for rule in policy.forbid
        for exception in rule.except_
    }
    if not listed:
        return
    for user, ledger in ledgers.by_label.items():
        wanted = {label for need in ledger.unmet for label in need.providers}
        for label in wanted | set(ledger.served):
            names = spelling.names(label, ledger.target.package)
            for rule in applying(draft, ledger.target.package, user, names):
                for exception in exceptions(rule, user, names):
                    listed.pop((rule.reason, exception), None)
    for (_, exception), folder in listed.items():
        path, line = policies.locate(folder, exception)
        message = f"no import needs the exception {exception!r} any more"
        remedy = "Delete it, so that the rule holds there too."
        if draft.scope.covers(path):
            draft.report(
                Finding("stale-exception", path, line, message, subject=exception, remedy=remedy)
            )
