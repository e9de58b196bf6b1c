"""The findings that a verdict gives."""

from buildgen._bazel.label import short
from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import UNUSED, Verdict

CYCLE_CODES = ("cycle", "lazy-cycle")
# No line shows the dep on a parent `__init__.py` or a conftest.py, so there is none to correct.
_NOT_FOR_IMPLIED = ("lazy-cycle", "testonly-import")
# The code runs without the module, so the build works without the dep.
_NOT_FOR_GUARDED = ("ambiguous-import", "not-visible", "testonly-import")


def report_drift_of(draft: Draft, verdict: Verdict, shown: str) -> None:
    """For an addition or a removal. `shown` is how the message spells the dep."""
    target, dep, reason = verdict.target, verdict.dep, verdict.reason
    subject, why = reason.subject or dep.label, reason.text
    if verdict.action == "remove":
        why = "would close a cycle" if reason.code in CYCLE_CODES else why
        message = f"{target.label} depends on {shown}, which {why}"
        done, at = f"removed {shown} from {target.label}", (target.build_file, dep.line)
        done += ", as none of its sources imports it" if reason is UNUSED else f", as it {why}"
        draft.drift("unused-dep", target.label, message, subject, at, done=done)
        return
    for item in verdict.imports[:1]:
        why = "a comment" if item.origin == "comment" else item.resolution.module
    where = " in pyi_deps" * (dep.attr == "pyi_deps")
    message = f"{target.label} needs {shown}{where} for {why}"
    done = f"added {shown} to {target.label}{where} for {why}"
    draft.drift("missing-dep", target.label, message, subject, verdict.evidence, done=done)


def report_problems_of(draft: Draft, verdict: Verdict) -> None:
    """What a person has to settle."""
    reason, code, is_refused = verdict.reason, verdict.reason.code, verdict.action == "refuse"
    if code is None or code in ("missing-dep", "unused-dep"):
        return
    if code in ("unsure-dep", "guessed-dep"):
        draft.report(_unsure(verdict) if code == "unsure-dep" else _guessed(verdict))
        return
    about = reason.text, verdict.target.label, reason.subject or verdict.dep.written
    is_for_each_line = is_refused and code not in (*CYCLE_CODES, "cannot-edit")
    for item in verdict.imports if is_for_each_line else verdict.imports[:1]:
        if item.is_by_convention and verdict.action != "keep":
            continue
        if is_refused and item.is_guarded and code in _NOT_FOR_GUARDED:
            continue
        if not (is_refused and item.is_implied and code in _NOT_FOR_IMPLIED):
            details = (item.describe(), *reason.details) if item.owners or verdict.dep.label else ()
            finding = Finding(code, *item.place, *about, details, reason.remedy)
            draft.report(finding._replace(severity="warning") if reason.is_mild else finding)


def _unsure(verdict: Verdict) -> Finding:
    target, dep, why = verdict.target, verdict.dep, verdict.reason.text
    message = f"{target.label} depends on {short(dep.written)}, which nothing imports, but {why}"
    remedy = "If it is needed at run time, mark it `# keep`. If not, delete it."
    place = target.build_file, dep.line
    return Finding("unsure-dep", *place, message, target.label, dep.label, remedy=remedy)


def _guessed(verdict: Verdict) -> Finding:
    item, label = verdict.imports[0], short(verdict.dep.written)
    module = item.resolution.module
    message = f"only its name suggests that {label} provides {module}"
    remedy = "If it does, say so under [resolve] in buildgen.toml. If not, add the dep that does."
    about = verdict.target.label, verdict.dep.label
    return Finding("guessed-dep", *item.place, message, *about, remedy=remedy)
