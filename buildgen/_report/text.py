"""Findings for a person at a terminal."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator

import click

from buildgen._findings import Finding
from buildgen._report.result import Result, counted, place, printable, shown_path

_PLACES_SHOWN = 5
_CHANGES_SHOWN = 200
_DRIFT_SHOWN = 50
_BY_MODULE = ("unresolved-import", "unowned-import", "ambiguous-import")
_COLOURS = {"error": "red", "warning": "yellow"}


def render(result: Result) -> str:
    """What `check` prints."""
    is_few = len(result.drift) <= _DRIFT_SHOWN
    drift = map(_headline, result.drift) if is_few else _by_cause(result.drift)
    return "\n".join([*drift, *for_a_person(result), last_line(result)])


def render_synced(result: Result, told: Container[tuple[str, ...]] = ()) -> str:
    """Findings whose identity is in `told` are only counted."""
    if len(result.drift) > _CHANGES_SHOWN:
        per_file = sorted(Counter(finding.build_file for finding in result.drift).items())
        lines = [f"{shown_path(path)}: {counted(number, 'change')}" for path, number in per_file]
    else:
        lines = [_report_of(finding) for finding in result.drift]
    untold = result._replace(findings=[f for f in result.findings if f.identity not in told])
    return "\n".join([*lines, *for_a_person(untold), _summary(result, "made")])


def last_line(result: Result) -> str:
    """Sums up a check, and ends with the command to run."""
    summary = _summary(result, "needed")
    if not result.drift:
        return summary
    return f"{summary} To fix the drift, run: {printable(result.fix_command)}"


def for_a_person(result: Result) -> Iterator[str]:
    """The findings that `sync` cannot fix."""
    return _by_cause(finding for finding in result.findings if not finding.is_drift)


def _by_cause(findings: Iterable[Finding]) -> Iterator[str]:
    """The first finding of each cause, with how often and where it repeats."""
    groups: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        key = (finding.code, finding.severity, finding.remedy, _cause(finding))
        groups.setdefault(key, []).append(finding)
    for group in groups.values():
        first, places = group[0], list(dict.fromkeys(map(place, group)))
        yield _headline(first) + f" ({len(places):,} places)" * (len(places) > 1)
        yield from (f"    {printable(detail)}" for detail in first.details)
        subjects = list(dict.fromkeys(printable(finding.subject) for finding in group))
        if subjects[1:] and first.code in _BY_MODULE:
            yield f"    likewise {_some(subjects[1:])}"
        if places[1:]:
            yield f"    also at {_some(places[1:])}"
        if first.remedy:
            yield f"  {printable(first.remedy)}"


def _some(texts: list[str]) -> str:
    hidden = len(texts) - _PLACES_SHOWN
    return ", ".join(texts[:_PLACES_SHOWN]) + f" and {hidden:,} more" * (hidden > 0)


def _cause(finding: Finding) -> str:
    """What repeats of a finding share, besides a remedy. Each cycle has its own chain to show."""
    if finding.code in ("stale-baseline", "missing-target"):
        return ""
    if finding.code in _BY_MODULE and finding.subject[:1].isidentifier():
        return finding.subject.partition(".")[0]
    if finding.subject and "cycle" not in finding.code:
        return finding.subject
    return f"{place(finding)} {finding.message}"


def _summary(result: Result, verb: str) -> str:
    number = result.files_written or len({finding.build_file for finding in result.drift})
    files = counted(number, "BUILD file")
    changes = counted(len(result.drift), "change")
    parts = [f"{changes} {verb} in {files}" if result.drift else "No drift"]
    if others := Counter(f.severity for f in result.findings if not f.is_drift):
        counts = (counted(number, severity) for severity, number in sorted(others.items()))
        parts.append(f"{' and '.join(counts)} to settle")
    if result.in_baseline:
        parts.append(f"{counted(result.in_baseline, 'finding')} in the baseline")
    return click.style("; ".join(parts) + ".", bold=True)


def _headline(finding: Finding) -> str:
    note = " (warning)" if finding.severity == "warning" else ""
    code = click.style(finding.code + note, fg=_COLOURS[finding.severity])
    return f"{place(finding)}: {code}: {printable(finding.message)}"


def _report_of(finding: Finding) -> str:
    verb, _, rest = printable(finding.done).partition(" ")
    code = click.style(f"({finding.code})", dim=True)
    return f"{place(finding)}: {click.style(verb, fg='green')} {rest} {code}"
