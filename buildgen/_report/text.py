"""Findings for a person at a terminal."""

from collections import Counter
from collections.abc import Iterator

import click

from buildgen._findings import Finding
from buildgen._report.result import Result, counted, place, printable, shown_path

_PLACES_SHOWN = 5
_CHANGES_SHOWN = 200
_COLOURS = {"error": "red", "warning": "yellow"}


def render(result: Result) -> str:
    """What `check` prints."""
    return "\n".join([*map(_headline, result.drift), *for_a_person(result), last_line(result)])


def render_synced(result: Result) -> str:
    if len(result.drift) > _CHANGES_SHOWN:
        per_file = sorted(Counter(finding.build_file for finding in result.drift).items())
        lines = [f"{shown_path(path)}: {counted(number, 'change')}" for path, number in per_file]
    else:
        lines = [_headline(finding, is_fixed=True) for finding in result.drift]
    return "\n".join([*lines, *for_a_person(result), _summary(result, "made")])


def last_line(result: Result) -> str:
    """Sums up a check, and ends with the command to run."""
    summary = _summary(result, "needed")
    if not result.drift:
        return summary
    return f"{summary} To fix the drift, run: {printable(result.fix_command)}"


def for_a_person(result: Result) -> Iterator[str]:
    """The findings that `sync` cannot fix, with the repeats of each under its first."""
    groups: dict[tuple[str, ...], list[Finding]] = {}
    for finding in result.findings:
        if not finding.is_drift:
            key = (finding.code, finding.severity, finding.remedy, _topic(finding))
            groups.setdefault(key, []).append(finding)
    for first, *repeats in groups.values():
        yield _headline(first)
        yield from (f"    {printable(detail)}" for detail in first.details)
        if places := [x for x in dict.fromkeys(map(place, repeats)) if x != place(first)]:
            hidden = len(places) - _PLACES_SHOWN
            more = f" and {hidden:,} more" if hidden > 0 else ""
            yield f"    also at {', '.join(places[:_PLACES_SHOWN])}{more}"
        yield f"  {printable(first.remedy)}"


def _topic(finding: Finding) -> str:
    """What repeats of a finding share. Each cycle has a chain of its own to show."""
    if finding.code == "stale-baseline":
        return ""
    if finding.subject and "cycle" not in finding.code:
        return finding.subject
    return f"{place(finding)} {finding.message}"


def _summary(result: Result, verb: str) -> str:
    files = counted(len({finding.build_file for finding in result.drift}), "BUILD file")
    changes = counted(len(result.drift), "change")
    parts = [f"{changes} {verb} in {files}" if result.drift else "No drift"]
    if others := Counter(f.severity for f in result.findings if not f.is_drift):
        counts = (counted(number, severity) for severity, number in sorted(others.items()))
        parts.append(f"{' and '.join(counts)} to settle")
    if result.in_baseline:
        parts.append(f"{counted(result.in_baseline, 'finding')} in the baseline")
    return click.style("; ".join(parts) + ".", bold=True)


def _headline(finding: Finding, *, is_fixed: bool = False) -> str:
    if is_fixed:
        code = click.style(f"{finding.code} (fixed)", fg="green")
    else:
        note = " (warning)" if finding.severity == "warning" else ""
        code = click.style(finding.code + note, fg=_COLOURS[finding.severity])
    return f"{place(finding)}: {code}: {printable(finding.message)}"
