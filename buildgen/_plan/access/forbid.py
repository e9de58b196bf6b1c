"""The architecture rules of `[[forbid]]`."""

from collections.abc import Iterator

from buildgen._bazel.label import matches, package_of
from buildgen._findings import Finding
from buildgen._plan.deps.spelling import Spelling
from buildgen._plan.draft import Draft
from buildgen._plan.naming import preferred_name
from buildgen._policy.schema import Forbid, as_list
from buildgen._resolve.ledger import Ledger, Ledgers
from buildgen._workspace.paths import join


def applying(draft: Draft, package: str, user: str, names: list[str]) -> Iterator[Forbid]:
    """The rules that speak of a dep from `user` on a target with these names."""
    for rule in draft.policy(package).forbid:
        is_from = any(matches(pattern, user) for pattern in as_list(rule.from_))
        if is_from and any(matches(to, name) for to in as_list(rule.to) for name in names):
            yield rule


def exceptions(rule: Forbid, user: str, names: list[str]) -> Iterator[str]:
    for exception in rule.except_:
        source, _, goal = (side.strip() for side in exception.partition("->"))
        if matches(source, user) and (not goal or any(matches(goal, name) for name in names)):
            yield exception


def forbids_import(draft: Draft, path: str, imported: str) -> bool:
    """Whether policy would forbid the dep if the two files were kept apart."""
    package = draft.home_of(path)
    user, names = _own_label(draft, path), [_own_label(draft, imported)]
    rules = applying(draft, package, user, names) if user not in names else ()
    return any(not any(exceptions(rule, user, names)) for rule in rules)


def report_stale_exceptions(draft: Draft, ledgers: Ledgers, spelling: Spelling) -> None:
    policies = draft.index.policies
    unused = {
        (rule.reason, exception): folder
        for folder, policy in reversed(policies.distinct.items())
        for rule in policy.forbid
        for exception in rule.except_
    }
    if not unused:
        return
    for ledger in ledgers.by_label.values():
        for user, names in _needed_deps(draft, ledger, spelling):
            for rule in applying(draft, package_of(user), user, names):
                for exception in exceptions(rule, user, names):
                    unused.pop((rule.reason, exception), None)
    for (_, exception), folder in unused.items():
        path, line = policies.locate(folder, exception)
        message = f"no import needs the exception {exception!r} any more"
        remedy = "Delete it, so that the rule holds there too."
        if draft.scope.covers(path):
            draft.report(
                Finding("stale-exception", path, line, message, subject=exception, remedy=remedy)
            )


def _needed_deps(
    draft: Draft, ledger: Ledger, spelling: Spelling
) -> Iterator[tuple[str, list[str]]]:
    """Each user with the names of a dep, counting those that a managed ring keeps inside."""
    target = ledger.target
    wanted = {label for need in ledger.unmet for label in need.providers}
    for label in wanted | set(ledger.served):
        yield target.label, spelling.names(label, target.package)
    if len(target.sources) > 1 and target.is_managed:
        for need in ledger.needs:
            for path in need.resolution.files:
                yield _own_label(draft, need.path), [_own_label(draft, path)]


def _own_label(draft: Draft, path: str) -> str:
    """The library that a file has, or would have if it were in no ring."""
    for owner in draft.index.targets.owning(path):
        if owner.role == "library" and len(owner.sources) == 1:
            return owner.label
    home = draft.home_of(path)
    generate = draft.policy(home).generate
    named_after = join(home, "__init__.py") if generate.mode == "package" else path
    return f"//{home}:{preferred_name(generate, named_after, 'library')}"
