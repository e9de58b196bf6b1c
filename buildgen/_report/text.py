"""Findings for a person at a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

import click

from buildgen._findings import Finding
from buildgen._report.result import Result, counted, printable

_PLACES_SHOWN = 5
_CHANGES_SHOWN = 200
_COLOURS = {"error": "red", "warning": "yellow"}


def render(result: Result) -> str:
    """What `check` prints. The last line sums up, and ends with the command to run."""
    drift = [finding for finding in result.findings if finding.is_drift]
    lines = [*map(_headline, drift), *for_a_person(result.findings)]
    return "\n".join([*lines, summary(result, "needed") + fix_hint(result)])


def render_synced(result: Result) -> str:
    drift = [finding for finding in result.findings if finding.is_drift]
    if len(drift) > _CHANGES_SHOWN:
        per_file = sorted(Counter(finding.build_file for finding in drift).items())
        lines = [f"{printable(path)}: {counted(number, 'change')}" for path, number in per_file]
    else:
        lines = [_headline(finding, is_fixed=True) for finding in drift]
    return "\n".join([*lines, *for_a_person(result.findings), summary(result, "made")])


def fix_hint(result: Result) -> str:
    has_drift = any(finding.is_drift for finding in result.findings)
    return f" To fix the drift, run: {printable(result.fix_command)}" * has_drift


def summary(result: Result, verb: str) -> str:
    drift = [finding for finding in result.findings if finding.is_drift]
    others = Counter(finding.severity for finding in result.findings if not finding.is_drift)
    files = counted(len({finding.build_file for finding in drift}), "BUILD file")
    parts = [f"{counted(len(drift), 'change')} {verb} in {files}" if drift else "No drift"]
    if others:
        parts.append(" and ".join(counted(others[s], s) for s in sorted(others)) + " to settle")
    if result.in_baseline:
        parts.append(f"{counted(result.in_baseline, 'finding')} in the baseline")
    return click.style("; ".join(parts) + ".", bold=True)


def for_a_person(findings: Sequence[Finding]) -> Iterator[str]:
    groups: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        if not finding.is_drift:
            is_alike = finding.subject and "cycle" not in finding.code
            topic = (
                finding.subject if is_alike else f"{finding.path}:{finding.line} {finding.message}"
            )
            groups.setdefault((finding.code, finding.severity, topic, finding.remedy), []).append(
                finding
            )
    for first, *repeats in groups.values():
        yield _headline(first)
        yield from (f"    {printable(detail)}" for detail in first.details)
        places = list(dict.fromkeys(map(_place, repeats)).keys() - {_place(first)})
        if places:
            more = len(places) - _PLACES_SHOWN
            shown = ", ".join(sorted(places)[:_PLACES_SHOWN])
            yield f"    also at {shown}" + f" and {more:,} more" * (more > 0)
        yield f"  {printable(first.remedy)}"


def _place(finding: Finding) -> str:
    return f"{printable(finding.path)}:{finding.line}"


def _headline(finding: Finding, *, is_fixed: bool = False) -> str:
    note = " (fixed)" if is_fixed else " (warning)" * (finding.severity == "warning")
    code = click.style(finding.code + note, fg="green" if is_fixed else _COLOURS[finding.severity])
    return f"{_place(finding)}: {code}: {printable(finding.message)}"
