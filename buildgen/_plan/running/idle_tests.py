"""Finds the test targets that provably run nothing, and gives them a runner where that is ours."""

from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._plan.targets.runners import Runners, Way, missing_runner
from buildgen._python.testing import may_have_a_weak_guard
from buildgen._resolve.targets import Target
from buildgen._resolve.testing import main_script
from buildgen._resolve.trail import users_of

_GUARD = 'if __name__ == "__main__": raise SystemExit(pytest.main([__file__]))'


def settle_idle_tests(draft: Draft, runners: Runners) -> None:
    for target in [x for x in draft.targets() if x.role == "test"]:
        if target.label in draft.new_rules or not draft.concerns(target):
            continue
        path = _idle_file(draft, runners, target)
        if path and draft.is_on("runs-no-test", target.package):
            _settle(draft, runners, target, path)
        if len(target.sources) > 1:
            _report_passengers(draft, target)


def _idle_file(draft: Draft, runners: Runners, target: Target) -> str:
    """Managed targets are held to what a new one would get, and others to what is proven."""
    index, path = draft.index, main_script(target.rule, target.package, draft.index.facts.modules)
    if path not in target.sources or (source := index.sources[path]).problem:
        return ""
    is_held = target.is_managed and runners.has_pytest(target.package)
    if is_held and index.testing.is_named_as_test(path) and runners.is_needed(path):
        return path
    if source.has_main_guard and not index.facts.examined(path, bool, may_have_a_weak_guard):
        return ""
    suite = index.testing.suite(path)
    return path if suite.leaves_tests_unrun or suite.drops_status else ""


def _report_passengers(draft: Draft, target: Target) -> None:
    """Test files that are in `srcs`, often by a glob, and that no main file is told of."""
    index = draft.index
    for path in filter(index.testing.is_named_as_test, target.sources):
        index.trail.read(target.label, [*index.targets.owners[path], users_of(path)])
        if not all(index.testing.passes_by(owner, path) for owner in index.targets.owning(path)):
            continue
        suite = index.testing.suite(path)
        if (suite.has_plain_tests or suite.has_test_cases) and not any(
            index.resolver.importers(path)
        ):
            message = f"{target.label} has {path} in its srcs, and never runs its tests"
            remedy = "Take it out of `srcs` and sync, so that it gets a target of its own."
            about = message, target.label, path
            draft.report(Finding("runs-no-test", *index.place(target.label), *about, remedy=remedy))


def _settle(draft: Draft, runners: Runners, target: Target, path: str) -> None:
    label, rule, package = target.label, target.rule, target.package
    suite = draft.index.testing.suite(path)
    message = f"{label} passes without running a test, as nothing starts those of {path}"
    if suite.drops_status:
        message = f"{label} passes whatever fails, as {path} ignores what `pytest.main` returns"
    elif suite.starter == "unittest" and suite.has_test_cases:
        message = f"{label} leaves out the tests of {path} that only pytest finds"
    is_ours = target.is_managed or draft.policy(package).generate.repair_tests
    starts_only_others = suite.drops_status and not runners.is_needed(path)
    can_repair = _can_repair(target) and not (suite.starts_on_import or starts_only_others)
    if is_ours and can_repair:
        draft.index.trail.read_everything(label)  # any other test may show how to start it
        own = (None, (rule.load, rule.symbol))
        if way := next((x for x in runners.ways(package, path) if x.symbol in own), None):
            _repair(draft, runners, target, way)
            done = f"gave {label} a runner, so that all the tests of {path} count"
            draft.drift("runs-no-test", label, message, path, done=done)
            return
    if not suite.drops_status and ((is_ours and can_repair) or not runners.has_pytest(package)):
        remedy = missing_runner(draft, runners, path, package)
    else:
        policy = "; or set `generate.repair_tests = true` in buildgen.toml and sync"
        remedy = f"Let `{_GUARD}` alone start its tests{policy if can_repair else ''}."
    place = draft.index.place(label)
    finding = Finding("runs-no-test", *place, message, label, path, remedy=remedy)
    # Its tests do run, and only their outcome is lost.
    draft.report(finding._replace(severity="warning") if suite.drops_status else finding)


def _can_repair(target: Target) -> bool:
    """Arguments were meant for the old main, and pytest would take them for its own."""
    rule, srcs = target.rule, target.rule.attrs["srcs"]
    is_plain = srcs.extendable and not srcs.keep and "args" not in rule.attrs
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
