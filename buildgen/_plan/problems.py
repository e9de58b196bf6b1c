"""Findings for input that could not be read."""

from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._python.source import Problem


def report_source(draft: Draft, path: str, problem: Problem) -> None:
    message = f"cannot read this Python file: {problem.message}"
    remedy = "Repair it, or add it to `exclude`. Until then its targets lose no deps."
    draft.report(Finding("bad-source", path, problem.line, message, remedy=remedy))


def report_problems(draft: Draft) -> None:
    index = draft.index
    findings = index.findings + index.wheels.findings
    for package in index.packages.python.values():
        if package.problem:
            line, reason = package.problem
            message = f"cannot read this BUILD file: {reason}"
            remedy = "Repair it. Until then it is not edited, and no dep on it is removed."
            findings.append(
                Finding("bad-build-file", package.build_file, line, message, remedy=remedy)
            )
    for path, problem in index.tree.gaps:
        if problem:
            remedy = "Repair it, or add it to `exclude`."
            findings.append(
                Finding("bad-path", path, 1, f"cannot list {path}: {problem}", remedy=remedy)
            )
    for finding in findings:
        if draft.scope.covers(finding.path) and not index.policies.is_excluded(finding.path):
            draft.report(finding)
    for path, source in index.sources.items():
        is_ours = source.problem and any(map(draft.concerns, index.targets.owning(path)))
        if source.problem and is_ours and not index.policies.is_excluded(path):
            report_source(draft, path, source.problem)
