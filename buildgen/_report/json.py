"""Findings for programs. Fields may be added within a version, but none changes or goes."""

import json

from buildgen._report.result import Result

VERSION = 1


def render(result: Result) -> str:
    findings = [
        {
            "code": finding.code,
            "severity": finding.severity,
            "path": finding.path,
            "line": finding.line,
            "message": finding.message,
            "target": finding.target or None,
            "subject": finding.subject or None,
            "details": finding.details,
            "remedy": result.remedy(finding),
            "fixable": finding.is_drift,
            "build_file": finding.build_file or None,
        }
        for finding in result.findings
    ]
    document = {
        "version": VERSION,
        "findings": findings,
        "in_baseline": result.in_baseline,
        "fix_command": result.fix_command if result.drift else None,
    }
    return json.dumps(document, indent=2)
