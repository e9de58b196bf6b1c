"""Carries out verdicts: turns them into edits and findings."""

from itertools import chain

from buildgen._bazel.edits import Element, ExtendHelper
from buildgen._bazel.label import short
from buildgen._plan.deps.findings import CYCLE_CODES, report_drift_of, report_problems_of
from buildgen._plan.deps.selects import Selects
from buildgen._plan.deps.spelling import Spelling
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Verdicts
from buildgen._resolve.imports import HELPER_PREFIX


def carry_out(draft: Draft, verdicts: Verdicts) -> None:
    spelling, selects = Spelling(draft), Selects(draft)
    changes: dict[tuple[str, str], tuple[list[Element], list[Element]]] = {}
    for verdict in chain(*verdicts.values()):
        if verdict.reason.code and draft.concerns(verdict.target):
            report_problems_of(draft, verdict)
        is_for_wheel = verdict.imports and verdict.dep.label.startswith("@")
        if is_for_wheel and verdict.action in ("keep", "add") and draft.concerns(verdict.target):
            selects.report_absence(verdict)
            if verdict.action == "keep":
                selects.correct(verdict)
        if verdict.action not in ("add", "remove"):
            continue
        target, dep, shown = verdict.target, verdict.dep, short(verdict.dep.written)
        added, removed = changes.setdefault((target.label, dep.attr), ([], []))
        if verdict.action == "remove":
            removed += [] if selects.remove(target, dep) else [dep.element]
        elif dep.label.startswith(HELPER_PREFIX):
            function, argument = spelling.helper_call(dep.label, target.package)
            edit = ExtendHelper(target.rule.call, dep.attr, function, (argument,))
            draft.edit_rule(target.label, edit)
            shown = f'{function}(["{argument}"])'
        else:
            chosen = verdict.imports[0].resolution.chosen if verdict.imports else ()
            new = dep.element or spelling.element(dep.written, target.package, chosen)
            added += [] if selects.add(target, dep, new) else [new]
            shown = new if dep.written[0] == "@" and isinstance(new, str) else shown
        # A new target is reported once, as missing, and not again for each of its deps.
        if verdict.reason.code and target.label not in draft.new_rules:
            report_drift_of(draft, verdict, shown)
    for (label, attr), (added, removed) in changes.items():
        draft.change_list(label, attr, added, removed)


def mark_strict(draft: Draft, verdicts: Verdicts) -> None:
    """Set `strict_deps = True` where policy asks for it, unless an import lacks its dep."""
    for label, own in verdicts.items():
        target = draft.index.targets.by_label[label]
        is_unmarked = target.macro.takes_strict_deps and "strict_deps" not in target.rule.attrs
        if not (is_unmarked and target.is_strict and draft.may_edit(target)):
            continue
        if any(x.action == "refuse" and x.reason.code not in CYCLE_CODES for x in own):
            continue
        policy, is_on = draft.policy(target.package), draft.is_on("wrong-attribute", target.package)
        if label in draft.new_rules or (
            policy.strict_deps is True and policy.mark_strict and is_on
        ):
            draft.set_attribute(label, "strict_deps", True)
            if label not in draft.new_rules:
                message = f"{label} needs strict_deps = True"
                done = f"gave {label} strict_deps = True"
                draft.drift("wrong-attribute", label, message, "strict_deps", done=done)
