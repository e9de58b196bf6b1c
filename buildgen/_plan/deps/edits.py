"""Carries out verdicts: the only place that adds a dep to a target, or removes one."""

from collections.abc import Sequence

from buildgen._bazel.edits import Element, ExtendHelper
from buildgen._bazel.label import short
from buildgen._plan.deps.findings import drift_of, problems_of
from buildgen._plan.deps.spelling import Spelling
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Verdict
from buildgen._resolve.imports import HELPER_PREFIX
from buildgen._resolve.targets import Target


def carry_out(
    draft: Draft, spelling: Spelling, target: Target, verdicts: Sequence[Verdict]
) -> None:
    changes: dict[str, tuple[list[Element], list[Element]]] = {}
    for verdict in verdicts:
        if verdict.reason.code:
            for finding in problems_of(verdict):
                draft.report(finding)
        if verdict.action not in ("add", "remove"):
            continue
        dep, shown = verdict.dep, short(verdict.dep.written)
        added, removed = changes.setdefault(dep.attr, ([], []))
        if verdict.action == "remove":
            removed.append(dep.element)
        elif dep.label.startswith(HELPER_PREFIX):
            function, argument = spelling.helper_call(dep.label, target.package)
            edit = ExtendHelper(target.rule.name, dep.attr, function, (argument,))
            draft.edit_rule(target.label, edit)
            shown = f'{function}(["{argument}"])'
        else:
            chosen = verdict.imports[0].resolution.chosen if verdict.imports else ()
            element = dep.element or spelling.element(dep.written, target.package, chosen)
            added.append(element)
            shown = element if dep.written[0] == "@" and isinstance(element, str) else shown
        if verdict.reason.code and target.label not in draft.new_rules:  # else that is the news
            draft.report(drift_of(verdict, shown))
    for attr, (added, removed) in changes.items():
        draft.change_list(target.label, attr, added, removed)


def mark_strict(draft: Draft, target: Target, verdicts: Sequence[Verdict]) -> None:
    """Set `strict_deps = True` where policy asks for it, unless an import lacks its dep."""
    label, policy = target.label, draft.policy(target.package)
    if not (target.macro.takes_strict_deps and target.is_strict and target.rule.editable):
        return
    refusals = (verdict.reason.code for verdict in verdicts if verdict.action == "refuse")
    if "strict_deps" in target.rule.attrs or any(
        x not in ("cycle", "lazy-cycle") for x in refusals
    ):
        return
    if label in draft.new_rules:
        draft.set_attribute(label, "strict_deps", True)
    elif (
        policy.strict_deps and policy.mark_strict and draft.is_on("wrong-attribute", target.package)
    ):
        draft.set_attribute(label, "strict_deps", True)
        message = f"{label} needs strict_deps = True"
        draft.drift("wrong-attribute", label, draft.index.place(label), message, "strict_deps")
