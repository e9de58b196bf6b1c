"""The steps of a plan, in order."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from buildgen._bazel.edits import Edit
from buildgen._findings import Finding
from buildgen._plan.access.forbid import report_stale_exceptions
from buildgen._plan.access.visibility import Viewers
from buildgen._plan.deps.edits import DepEdits, mark_strict
from buildgen._plan.deps.gone_targets import follow_targets
from buildgen._plan.deps.habitual import add_habitual_deps, mark_habitual_deps
from buildgen._plan.deps.judge import Judge
from buildgen._plan.draft import Carried, Draft
from buildgen._plan.footprints import Footprints
from buildgen._plan.naming import Names
from buildgen._plan.plan_record import PlanRecord, begin_record, complete_record, may_be_built_on
from buildgen._plan.problems import report_broken_sources, report_problems
from buildgen._plan.running.data import add_data
from buildgen._plan.running.dead_data import drop_dead_data
from buildgen._plan.running.emptied_tests import remove_emptied_tests
from buildgen._plan.running.idle_tests import settle_idle_tests
from buildgen._plan.running.metadata import follow_metadata
from buildgen._plan.running.preloads import follow_preloads
from buildgen._plan.running.pytest_needs import add_configuration, add_inserted_roots
from buildgen._plan.running.scripts import follow_scripts
from buildgen._plan.scope import Scope
from buildgen._plan.targets.conform import conform_targets
from buildgen._plan.targets.deleted import drop_deleted_files
from buildgen._plan.targets.empty_packages import remove_empty_packages
from buildgen._plan.targets.inits import include_inits
from buildgen._plan.targets.macro_choice import MacroChoice
from buildgen._plan.targets.runners import Runners
from buildgen._plan.targets.shape import shape_targets
from buildgen._plan.targets.sources import withdraw_exports
from buildgen._plan.verdict import Verdicts
from buildgen._resolve.index import Index


class Plan(NamedTuple):
    """What `sync` writes, and `check` reports."""

    edits: dict[str, list[Edit]]
    """By BUILD file."""
    findings: list[Finding]
    prepared: Mapping[str, bytes | None] = {}
    """The BUILD files as earlier rounds have left them, which is where the edits start from."""
    wanted_files: Mapping[str, bytes] = {}
    """With any of these, the plan is to be made again for a workspace that has them."""
    record: PlanRecord | None = None


def make_plan(
    index: Index, scope: Scope, carried: Carried | None = None, *, is_recorded: bool = False
) -> Plan:
    """If it `is_recorded`, it has a record for a later plan to build on, provided that one can."""
    draft = Draft(index, scope, carried)
    names = Names(draft)
    _plan_targets(draft, names)
    if draft.wanted_files:
        return Plan({}, [], wanted_files=draft.wanted_files)
    record = _plan_deps(draft, is_recorded=is_recorded and may_be_built_on(draft))
    draft.is_edited = False
    add_inserted_roots(draft)
    add_data(draft, names)
    draft.on_workspace(report_stale_exceptions, draft)
    remove_empty_packages(draft)
    report_broken_sources(draft)
    draft.on_workspace(report_problems, draft)
    record = complete_record(draft, record) if record and not draft.is_edited else None
    return Plan(draft.edits(), in_order(draft.findings), record=record)


def _plan_deps(draft: Draft, *, is_recorded: bool) -> PlanRecord | None:
    footprints, record = Footprints(draft.index), None
    judge = Judge(draft, is_terse=True, observe=footprints.note if is_recorded else None)
    verdicts = judge.verdicts([target.label for target in draft.targets()])
    if is_recorded:
        record = begin_record(draft, footprints, verdicts, judge.outcome)
    edits, viewers = DepEdits(draft), Viewers(draft)
    for label in list(verdicts):
        edits.carry_out(own := verdicts.pop(label))
        mark_habitual_deps(draft, label, own)
        mark_strict(draft, label, own)
        viewers.note(label, own)
    viewers.follow()
    return record


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(set(findings), key=lambda finding: (finding.path, finding.line, finding))


def verdicts_on(index: Index, labels: Iterable[str]) -> Verdicts:
    """What a plan of the whole workspace decides for those of the labels that stay targets."""
    draft = Draft(index, Scope())
    earlier = _plan_targets(draft, Names(draft))
    found = Judge(draft).verdicts([x for x in labels if x in draft.index.targets.by_label])
    for label in found.keys() & earlier.keys():
        added = {verdict.dep.label for verdict in earlier[label] if verdict.action == "add"}
        found[label] = earlier[label] + [x for x in found[label] if x.dep.label not in added]
    return found


def _plan_targets(draft: Draft, names: Names) -> Verdicts:
    """Settles which targets exist. Returns the verdicts that follow from that alone."""
    macros, runners = MacroChoice(draft), Runners(draft)
    runners.restore_deleted()
    drop_deleted_files(draft)
    remove_emptied_tests(draft)
    drop_dead_data(draft)
    shape_targets(draft, macros, names, runners)
    include_inits(draft)
    settle_idle_tests(draft, runners)
    withdraw_exports(draft)
    conform_targets(draft, macros)
    draft.on_workspace(follow_scripts, draft, names)
    draft.on_workspace(follow_metadata, draft, names)
    add_configuration(draft)
    follow_preloads(draft)
    if any(finding.is_drift for finding in draft.findings):
        draft.overlay.refresh()
    if verdicts := follow_targets(draft):
        edits = DepEdits(draft)
        for own in verdicts.values():
            edits.carry_out(own)
        draft.overlay.refresh()
    if add_habitual_deps(draft):
        draft.overlay.refresh()
    return verdicts
