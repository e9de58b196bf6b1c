"""Carries out verdicts: turns them into edits and findings."""

from buildgen._bazel.edits import Element, ExtendHelper
from buildgen._bazel.label import short
from buildgen._plan.deps.findings import CYCLE_CODES, report_drift_of, report_problems_of
from buildgen._plan.deps.selects import Selects
from buildgen._plan.deps.spelling import Spelling
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Verdict
from buildgen._resolve.imports import HELPER_PREFIX


class DepEdits:
    """Takes the verdicts on one target at a time."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._spelling = Spelling(draft)
        self._selects = Selects(draft)

    def carry_out(self, verdicts: list[Verdict]) -> None:
        draft = self._draft
        changes: dict[str, tuple[list[Element], list[Element]]] = {}
        for verdict in verdicts:
            if draft.concerns(verdict.target):
                self._report(verdict)
            if verdict.action in ("add", "remove"):
                shown = self._change(verdict, *changes.setdefault(verdict.dep.attr, ([], [])))
                # A new target is reported once, as missing, and not again for each of its deps.
                if verdict.reason.code and verdict.target.label not in draft.new_rules:
                    report_drift_of(draft, verdict, shown)
        for attr, (added, removed) in changes.items():
            draft.change_list(verdicts[0].target.label, attr, added, removed)

    def _report(self, verdict: Verdict) -> None:
        if verdict.reason.code:
            report_problems_of(self._draft, verdict)
        is_for_wheel = verdict.imports and verdict.dep.label.startswith("@")
        if is_for_wheel and verdict.action in ("keep", "add"):
            self._selects.report_absence(verdict)
            if verdict.action == "keep":
                self._selects.correct(verdict)

    def _change(self, verdict: Verdict, added: list[Element], removed: list[Element]) -> str:
        """Returns how a message is to spell the dep."""
        target, dep = verdict.target, verdict.dep
        if verdict.action == "remove":
            removed += [] if self._selects.remove(target, dep) else [dep.element]
            return short(dep.written)
        if dep.label.startswith(HELPER_PREFIX):
            function, argument = self._spelling.helper_call(dep.label, target.package)
            edit = ExtendHelper(target.rule.call, dep.attr, function, (argument,))
            self._draft.edit_rule(target.label, edit)
            return f'{function}(["{argument}"])'
        chosen = verdict.imports[0].resolution.chosen if verdict.imports else ()
        new = dep.element or self._spelling.element(dep.written, target.package, chosen)
        added += [] if self._selects.add(target, dep, new) else [new]
        return new if dep.written[0] == "@" and isinstance(new, str) else short(dep.written)


def mark_strict(draft: Draft, label: str, verdicts: list[Verdict]) -> None:
    """Set `strict_deps = True` where policy asks for it, unless an import lacks its dep."""
    target = draft.index.targets.by_label[label]
    is_unmarked = target.macro.takes_strict_deps and "strict_deps" not in target.rule.attrs
    if not (is_unmarked and target.is_strict and draft.may_edit(target)):
        return
    if any(x.action == "refuse" and x.reason.code not in CYCLE_CODES for x in verdicts):
        return
    policy, is_on = draft.policy(target.package), draft.is_on("wrong-attribute", target.package)
    if label in draft.new_rules or (policy.strict_deps is True and policy.mark_strict and is_on):
        draft.set_attribute(label, "strict_deps", True)
        if label not in draft.new_rules:
            message, done = f"{label} needs strict_deps = True", f"gave {label} strict_deps = True"
            draft.drift("wrong-attribute", label, message, "strict_deps", done=done)
