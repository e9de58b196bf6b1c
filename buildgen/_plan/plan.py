"""The steps of a plan, in order."""

from collections.abc import Iterable
from typing import NamedTuple

from buildgen._bazel.edits import Edit
from buildgen._findings import Finding
from buildgen._plan.access.forbid import report_stale_exceptions
from buildgen._plan.access.objections import Access
from buildgen._plan.access.visibility import follow_importers
from buildgen._plan.deps.edits import carry_out, mark_strict
from buildgen._plan.deps.gone_targets import follow_targets
from buildgen._plan.deps.judge import Judge
from buildgen._plan.deps.spelling import Spelling
from buildgen._plan.draft import Draft
from buildgen._plan.loads import Loads
from buildgen._plan.problems import report_problems
from buildgen._plan.references import References
from buildgen._plan.scope import Scope
from buildgen._plan.targets.conform import conform_targets
from buildgen._plan.targets.deleted import drop_deleted_files
from buildgen._plan.targets.macro_choice import MacroChoice
from buildgen._plan.targets.new_rules import NewRules
from buildgen._plan.targets.shape import shape_targets
from buildgen._plan.targets.sources import withdraw_exports
from buildgen._plan.verdict import Verdicts
from buildgen._resolve.index import Index


class Plan(NamedTuple):
    """What `sync` writes, and `check` reports."""

    edits: dict[str, list[Edit]]
    """By BUILD file."""
    findings: list[Finding]


def make_plan(index: Index, scope: Scope) -> Plan:
    draft = Draft(index, scope)
    references, loads = References(draft), Loads(draft)
    _plan_targets(draft, references, loads)

    access, spelling, targets = (
        Access(draft),
        Spelling(draft, loads),
        dict(draft.index.targets.by_label),
    )
    verdicts = Judge(draft, access, spelling).verdicts(targets)
    for target in filter(draft.concerns, targets.values()):
        carry_out(draft, spelling, target, verdicts[target.label])
        mark_strict(draft, target, verdicts[target.label])
    follow_importers(draft, verdicts, access, references)

    report_stale_exceptions(draft)
    report_problems(draft)
    return Plan(draft.edits(), sorted(set(draft.findings), key=lambda f: (f.path, f.line, f)))


def verdicts_on(index: Index, labels: Iterable[str]) -> Verdicts:
    """What a plan of the whole workspace decides for those of the labels that stay targets."""
    draft = Draft(index, Scope())
    loads = Loads(draft)
    earlier = _plan_targets(draft, References(draft), loads)
    labels = [label for label in labels if label in draft.index.targets.by_label]
    found = Judge(draft, Access(draft), Spelling(draft, loads)).verdicts(labels)
    for label in found.keys() & earlier.keys():
        added = {verdict.dep.label for verdict in earlier[label] if verdict.action == "add"}
        found[label] = earlier[label] + [x for x in found[label] if x.dep.label not in added]
    return found


def _plan_targets(draft: Draft, references: References, loads: Loads) -> Verdicts:
    """Settles which targets exist. Returns the verdicts that follow from that alone."""
    macros = MacroChoice(draft)
    drop_deleted_files(draft, references)
    shape_targets(draft, references, NewRules(draft, loads, macros))
    withdraw_exports(draft)
    conform_targets(draft, loads, macros)
    if any(finding.is_drift for finding in draft.findings):
        draft.overlay.refresh()

    targets, spelling = dict(draft.index.targets.by_label), Spelling(draft, loads)
    found = {x: v for x in targets if (v := list(follow_targets(draft, references, targets[x])))}
    for label, verdicts in found.items():
        carry_out(draft, spelling, targets[label], verdicts)
    if found:
        draft.overlay.refresh()
    return found
