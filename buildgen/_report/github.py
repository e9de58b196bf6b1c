"""Findings as annotations of a GitHub Actions step."""

import click

from buildgen._findings import Finding
from buildgen._report.result import Result, place
from buildgen._report.text import last_line

_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def render(result: Result) -> str:
    annotations = [_annotation(result, finding) for finding in result.findings]
    return "\n".join([*annotations, click.unstyle(last_line(result))])


def _annotation(result: Result, finding: Finding) -> str:
    path = result.path_in_repository(finding.path).translate(_IN_PROPERTIES)
    properties = f"file={path},line={finding.line},title=buildgen {finding.code}"
    # A step shows only ten annotations, and its log shows the message without the properties.
    message = f"{place(finding)}: {result.full_text(finding)}"
    return f"::{finding.severity} {properties}::{message.translate(_IN_MESSAGES)}"
