"""The findings that a verdict gives."""

from collections.abc import Iterator

from buildgen._findings import Finding
from buildgen._plan.verdict import Verdict
from buildgen._resolve.target_imports import ResolvedImport

_DRIFT = ("missing-dep", "unused-dep")
_ONCE_FOR_A_DEP = ("cycle", "lazy-cycle", "cannot-edit")
# No line shows the dep on a parent `__init__.py` or a conftest.py, so there is none to correct.
_NOT_FOR_IMPLIED = ("lazy-cycle", "testonly-import")


def drift_of(verdict: Verdict, shown: str) -> Finding:
    """For an addition or removal. `shown` is how the message spells the dep."""
    target, dep, reason = verdict.target, verdict.dep, verdict.reason
    if verdict.action == "add":
        where = " in pyi_deps" if dep.attr == "pyi_deps" else ""
        message = (
            f"{target.label} needs {shown}{where} for {reason.text or _purpose(verdict.imports[0])}"
        )
        found = Finding("missing-dep", *verdict.evidence, message)
    else:
        why = reason.text if reason.code == "unused-dep" else "would close a cycle"
        message = f"{target.label} depends on {shown}, which {why}"
        found = Finding("unused-dep", target.build_file, dep.line, message)
    subject = reason.subject or dep.label
    return found._replace(target=target.label, subject=subject, build_file=target.build_file)


def _purpose(item: ResolvedImport) -> str:
    return "a comment" if item.origin == "comment" else item.resolution.module


def problems_of(verdict: Verdict) -> Iterator[Finding]:
    """What a person has to settle."""
    reason, is_refused = verdict.reason, verdict.action == "refuse"
    if reason.code is None or reason.code in _DRIFT:
        return
    about = verdict.target.label, reason.subject or verdict.dep.written
    is_for_each = is_refused and reason.code not in _ONCE_FOR_A_DEP
    for item in verdict.imports if is_for_each else verdict.imports[:1]:
        if not (is_refused and item.is_implied and reason.code in _NOT_FOR_IMPLIED):
            details = (item.describe(), *reason.details) if item.owners or verdict.dep.label else ()
            yield Finding(reason.code, *item.place, reason.text, *about, details, reason.remedy)
