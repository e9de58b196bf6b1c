"""The order in which a plan is made."""

from typing import NamedTuple

from buildgen._bazel.edits import Edit
from buildgen._findings import Finding
from buildgen._plan.access.forbid import report_stale_exceptions
from buildgen._plan.access.objections import Access
from buildgen._plan.access.visibility import follow_importers
from buildgen._plan.deps.additions import Additions
from buildgen._plan.deps.choice import Choice
from buildgen._plan.deps.edits import DepEdits
from buildgen._plan.deps.judge import DepPlan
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
from buildgen._resolve.index import Index
from buildgen._resolve.ledger import Ledgers


class Plan(NamedTuple):
    edits: dict[str, list[Edit]]
    """By BUILD file."""
    findings: list[Finding]


def make_plan(index: Index, scope: Scope) -> Plan:
    draft = Draft(index, scope)
    references, loads, macros = References(draft), Loads(draft), MacroChoice(draft)

    drop_deleted_files(draft, references)
    shape_targets(draft, references, NewRules(draft, loads, macros))
    withdraw_exports(draft)
    conform_targets(draft, loads, macros)
    if any(finding.is_drift for finding in draft.findings):
        draft.index.resolver.forget()

    ledgers = Ledgers(draft.index)
    spelling = Spelling(draft, ledgers, loads)
    access = Access(draft, spelling)
    deps = DepPlan(
        draft, ledgers, Additions(draft, ledgers, Choice(draft, ledgers, spelling, access), access)
    )
    dep_edits = DepEdits(draft, deps, spelling, loads, access)
    for ledger in ledgers.by_label.values():
        if draft.concerns(ledger.target):
            dep_edits.write(ledger)
    follow_importers(draft, ledgers, deps, access, references)

    report_stale_exceptions(draft, ledgers, spelling)
    report_problems(draft)
    return Plan(draft.edits(), sorted(set(draft.findings), key=lambda f: (f.path, f.line, f)))
