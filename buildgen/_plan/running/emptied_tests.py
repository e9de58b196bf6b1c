"""Removes the managed tests whose runner would now find nothing that pytest is meant to run."""

from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._plan.targets.removal import Removal
from buildgen._resolve.index import Index
from buildgen._resolve.targets import Target


def remove_emptied_tests(draft: Draft) -> None:
    """Before new targets are made, since a file that has become a helper needs a library."""
    index = draft.index
    tests = [x for x in index.targets.by_label.values() if x.is_managed and x.role == "test"]
    for target in () if index.projects.findings else tests:
        runner = index.testing.runner_of(target)
        files = [path for path in target.sources if path != runner]
        if not (runner and files and draft.concerns(target)) or not target.is_complete:
            continue
        reasons = [_why_not_run(index, target, path) for path in files]
        if all(reasons) and draft.is_on("runs-no-test", target.package):
            _remove(draft, target, files, reasons[0])


def _why_not_run(index: Index, target: Target, path: str) -> str:
    testing = index.testing
    if index.sources[path].problem or testing.has_doctests_to_run(path):
        return ""
    if target.rule.name.endswith("_doctest") and not testing.is_named_as_test(path):
        return f"{path} has no doctest left to run"
    if testing.is_passed_over(path):
        return f"pytest is told to pass over {path}"
    is_for_pytest = testing.runner_of(target) in testing.runner_paths(target.package)
    suite = testing.suite(path)
    is_empty = is_for_pytest and not (suite.may_have_tests or suite.has_doctests)
    return f"{path} has no test left" if is_empty else ""


def _remove(draft: Draft, target: Target, files: list[str], reason: str) -> None:
    label, testing = target.label, draft.index.testing
    message = f"{label} has nothing to run, as {reason}"
    # A file that does something as a script would get a test target again.
    scripts = (x for x in files if testing.is_named_as_test(x) and not testing.is_passed_over(x))
    is_script = any(testing.suite(path).acts for path in scripts)
    if draft.may_edit(target) and not is_script and not Removal(draft).obstacle(label):
        draft.drift("runs-no-test", label, message, files[0], done=f"removed {label}, as {reason}")
        draft.remove_rule(label)
    elif not target.rule.keep:
        remedy = "Give the file a test, or delete the target."
        place = draft.index.place(label)
        draft.report(Finding("runs-no-test", *place, message, label, files[0], remedy=remedy))
