"""Findings as a GitLab Code Quality report, which merge requests show."""

import json

from buildgen._findings import Finding
from buildgen._report.fingerprints import fingerprints
from buildgen._report.result import Result, printable

_SEVERITIES = {"error": "major", "warning": "minor"}


def render(result: Result) -> str:
    # GitLab merges the reports of all jobs by fingerprint, so each is made from the full path.
    findings = [x._replace(path=result.path_in_repository(x.path)) for x in result.findings]
    named = zip(findings, fingerprints(findings), strict=True)
    return json.dumps([_issue(result, *pair) for pair in named], indent=2)


def _issue(result: Result, finding: Finding, fingerprint: str) -> dict[str, object]:
    return {
        "check_name": finding.code,
        "description": result.full_text(finding),
        "severity": _SEVERITIES[finding.severity],
        "fingerprint": fingerprint,
        "location": {"path": printable(finding.path), "lines": {"begin": finding.line}},
    }
