"""Finds the test targets that provably run nothing, and gives them a runner where that is ours."""

from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._plan.targets.removal import Removal
from buildgen._plan.targets.runners import Runners, Way, missing_runner
from buildgen._python.testing import may_outgrow_unittest
from buildgen._resolve.targets import Target
from buildgen._resolve.testing import main_script

_GUARD = 'if __name__ == "__main__": raise SystemExit(pytest.main([__file__]))'


def settle_idle_tests(draft: Draft, runners: Runners) -> None:
    for target in [x for x in draft.index.targets.by_label.values() if x.role == "test"]:
        if target.label in draft.new_rules or not draft.concerns(target):
            continue
        if _has_lost_its_doctests(draft, target):
            _remove(draft, target)
            continue
        path = _idle_file(draft, runners, target)
        if path and draft.is_on("runs-no-test", target.package):
            _settle(draft, runners, target, path)


def _idle_file(draft: Draft, runners: Runners, target: Target) -> str:
    """Managed targets are held to what a new one would get, and others to what is proven."""
    index, path = draft.index, main_script(target.rule, target.package)
    if path not in target.sources or (source := index.sources[path]).problem:
        return ""
    if target.is_managed and runners.has_pytest(target.package) and _can_repair(target):
        return path if index.testing.is_named_as_test(path) and runners.is_needed(path) else ""
    # A main guard starts something, though that of unittest finds none of pytest's tests.
    if source.has_main_guard:
        has_unittest = any(item.module == "unittest" for item in source.imports)
        if not (has_unittest and index.facts.examined(path, bool, may_outgrow_unittest)):
            return ""
    return path if index.testing.suite(path).leaves_tests_unrun else ""


def _settle(draft: Draft, runners: Runners, target: Target, path: str) -> None:
    label, rule, package = target.label, target.rule, target.package
    suite = draft.index.testing.suite(path)
    message = f"{label} passes without running a test, as nothing starts those of {path}"
    if suite.drops_status:
        message = f"{label} passes whatever fails, as {path} ignores what `pytest.main` returns"
    elif suite.starter == "unittest" and suite.has_test_cases:
        message = f"{label} leaves out the tests of {path} that only pytest finds"
    is_ours = target.is_managed or draft.policy(package).generate.repair_tests
    if is_ours and _can_repair(target):
        own = (None, (rule.load, rule.symbol))
        if way := next((x for x in runners.ways(package, path) if x.symbol in own), None):
            _repair(draft, runners, target, way)
            done = f"gave {label} a runner, so that all the tests of {path} count"
            draft.drift("runs-no-test", label, message, path, done=done)
            return
    if (is_ours and _can_repair(target)) or not runners.has_pytest(package):
        remedy = missing_runner(draft, runners, path, package)
    else:
        policy = "; or set `generate.repair_tests = true` in buildgen.toml and sync"
        remedy = f"Import pytest, and end the file with `{_GUARD}`{policy * _can_repair(target)}."
    place = draft.index.place(label)
    draft.report(Finding("runs-no-test", *place, message, label, path, remedy=remedy))


def _can_repair(target: Target) -> bool:
    rule = target.rule
    lists = [held for attr in ("srcs", "args") if (held := rule.attrs.get(attr))]
    is_plain = all(held.extendable and not held.keep for held in lists)
    is_written = {"srcs", *rule.attrs.keys() & {"main"}} <= rule.arguments
    takes_all = rule.takes("main") and rule.takes("args")
    return rule.editable and not rule.keep and is_plain and is_written and takes_all


def _repair(draft: Draft, runners: Runners, target: Target, way: Way) -> None:
    arguments = runners.arguments(way, target.package, target.rule)
    if "main" in target.rule.attrs and "main" not in arguments:
        draft.set_attribute(target.label, "main", None)
    for attr, value in arguments.items():
        if isinstance(value, tuple) and attr in target.rule.attrs:
            draft.change_list(target.label, attr, add=value)
        else:
            draft.set_attribute(target.label, attr, value)
    runners.take(way, target.label)


def _has_lost_its_doctests(draft: Draft, target: Target) -> bool:
    index = draft.index
    if not (target.is_managed and target.rule.name.endswith("_doctest") and target.rule.editable):
        return False
    runner = index.testing.runner_of(target)
    modules = [path for path in target.sources if path != runner]
    if not (runner and modules) or index.projects.findings or Removal(draft).obstacle(target.label):
        return False
    is_left = any(index.sources[x].problem or index.testing.has_doctests_to_run(x) for x in modules)
    return not is_left and all(len(index.targets.owners[x]) > 1 for x in modules)


def _remove(draft: Draft, target: Target) -> None:
    message = f"{target.label} has no doctest left to run"
    done = f"removed {target.label}, as it has no doctest left to run"
    draft.drift("runs-no-test", target.label, message, target.sources[0], done=done)
    draft.remove_rule(target.label)
