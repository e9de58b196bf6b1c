"""Removes the managed tests whose runner would now find nothing that pytest is meant to run."""

from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._plan.running.preloads import PRELOAD
from buildgen._plan.targets.macro_choice import GENERATED_ATTRS
from buildgen._plan.targets.removal import Removal
from buildgen._resolve.index import Index
from buildgen._resolve.targets import Target

_WRITTEN_ATTRS = {*GENERATED_ATTRS, "main", "args", "data", "legacy_create_init"}


def remove_emptied_tests(draft: Draft) -> None:
    """Before new targets are made, since a file that has become a helper needs a library."""
    index = draft.index
    tests = [x for x in draft.targets() if x.is_managed and x.role == "test"]
    for target in () if index.projects.findings else tests:
        runner, files = index.testing.runner_of(target), index.testing.own_sources(target)
        if not (runner and files and draft.concerns(target)) or not target.is_complete:
            continue
        reasons = [_why_not_run(index, target, path) for path in files]
        if not (all(reasons) and draft.is_on("runs-no-test", target.package)):
            continue
        label, message = target.label, f"{target.label} has nothing to run, as {reasons[0]}"
        if _may_go(draft, target):
            done = f"removed {label}, as {reasons[0]}"
            draft.drift("runs-no-test", label, message, files[0], done=done)
            draft.remove_rule(label)
        # A file that pytest passes over still runs in its own target, which names it.
        elif not (target.rule.keep or any(map(index.testing.is_passed_over, files))):
            remedy = "Give the file a test, or delete the target."
            about = message, label, files[0]
            draft.report(Finding("runs-no-test", *index.place(label), *about, remedy=remedy))


def _why_not_run(index: Index, target: Target, path: str) -> str:
    testing = index.testing
    if index.sources[path].problem or testing.has_doctests_to_run(path):
        return ""
    if target.rule.name.endswith("_doctest") and not testing.is_named_as_test(path):
        return f"{path} has no doctest left to run"
    if testing.is_passed_over(path):
        return f"pytest is told to pass over {path}"
    suite = testing.suite(path)
    is_for_pytest = testing.runner_of(target) in testing.runner_paths(target.package)
    may_make_some = suite.has_doctests or (suite.acts and testing.is_named_as_test(path))
    is_empty = is_for_pytest and not (suite.may_have_tests or may_make_some)
    return f"{path} has no test left" if is_empty else ""


def _may_go(draft: Draft, target: Target) -> bool:
    """Not with what a person has given it, which would be lost."""
    options = [x for x in target.rule.values("args") if x.startswith("-")]
    is_plain = target.rule.arguments <= {*_WRITTEN_ATTRS, target.macro.deps_attr}
    is_plain = is_plain and all(option.startswith(PRELOAD) for option in options)
    return is_plain and draft.may_edit(target) and not Removal(draft).obstacle(target.label)
