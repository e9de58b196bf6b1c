"""The architecture rules of `[[forbid]]`."""

from collections.abc import Iterator

from buildgen._bazel.label import matches, package_of
from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._plan.naming import preferred_name
from buildgen._policy.schema import Forbid, as_list
from buildgen._resolve.matching import TargetDeps
from buildgen._resolve.trail import WORKSPACE
from buildgen._workspace.paths import join


def broken_rule(draft: Draft, user: str, names: list[str]) -> Forbid | None:
    """The first rule against a dep from `user` on a target with these names."""
    rules = _applying(draft, user, names)
    return next((rule for rule in rules if not any(_exceptions(rule, user, names))), None)


def forbids_import(draft: Draft, path: str, imported: str) -> bool:
    """Whether policy would forbid the dep if the two files were kept apart."""
    user, label = _own_label(draft, path), _own_label(draft, imported)
    return user != label and broken_rule(draft, user, [label]) is not None


def _applying(draft: Draft, user: str, names: list[str]) -> Iterator[Forbid]:
    for rule in draft.policy(package_of(user)).forbid:
        is_from = any(matches(pattern, user) for pattern in as_list(rule.from_))
        if is_from and any(matches(to, name) for to in as_list(rule.to) for name in names):
            yield rule


def _exceptions(rule: Forbid, user: str, names: list[str]) -> Iterator[str]:
    for exception in rule.except_:
        source, _, goal = (side.strip() for side in exception.partition("->"))
        if matches(source, user) and (not goal or any(matches(goal, name) for name in names)):
            yield exception


def report_stale_exceptions(draft: Draft) -> None:
    policies = draft.index.policies
    unused = {
        (rule.reason, exception): folder
        for folder, policy in reversed(policies.distinct.items())
        for rule in policy.forbid
        for exception in rule.except_
    }
    if not unused:
        return
    for match in draft.index.matches.all():
        for user, names in _needed_deps(draft, match):
            for rule in _applying(draft, user, names):
                for exception in _exceptions(rule, user, names):
                    if unused.pop((rule.reason, exception), None) is not None:
                        draft.index.trail.read(WORKSPACE, [match.target.label])
    for (_, exception), folder in unused.items():
        draft.index.trail.read_everything()
        path, line = policies.locate(folder, exception)
        message = f"no import needs the exception {exception!r} any more"
        remedy = "Delete it, so that the rule holds there too."
        if draft.scope.covers(path):
            draft.report(
                Finding("stale-exception", path, line, message, subject=exception, remedy=remedy)
            )


def _needed_deps(draft: Draft, match: TargetDeps) -> Iterator[tuple[str, list[str]]]:
    """Each user with the names of a dep, counting those that lie inside a managed library."""
    target = match.target
    wanted = {label for item in match.unmet for label in item.owners}
    for label in wanted | set(match.served):
        yield target.label, [label, *draft.index.graph.aliases.get(label, ())]
    if len(target.sources) > 1 and target.is_managed:
        for item in match.imports:
            for path in item.resolution.files:
                yield _own_label(draft, item.path), [_own_label(draft, path)]


def _own_label(draft: Draft, path: str) -> str:
    """The library that a file has, or would have if it were in no import cycle."""
    for owner in draft.index.targets.owning(path):
        if owner.role == "library" and len(owner.sources) == 1:
            return owner.label
    home = draft.home_of(path)
    generate = draft.policy(home).generate
    named_after = join(home, "__init__.py") if generate.mode == "package" else path
    return f"//{home}:{preferred_name(generate, named_after, 'library')}"
