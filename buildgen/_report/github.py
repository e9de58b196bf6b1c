"""Findings as annotations of a GitHub Actions step."""

import click

from buildgen._report.result import Result
from buildgen._report.text import fix_hint, summary

_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def render(result: Result) -> str:
    lines = []
    for finding in result.findings:
        path = (result.prefix + finding.path).translate(_IN_PROPERTIES)
        message = result.full_text(finding).translate(_IN_MESSAGES)
        properties = f"file={path},line={finding.line},title=buildgen {finding.code}"
        lines.append(f"::{finding.severity} {properties}::{message}")
    return "\n".join([*lines, click.unstyle(summary(result, "needed")) + fix_hint(result)])
