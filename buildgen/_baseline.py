"""The findings that a workspace has accepted for now, so that only new ones fail a check."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from buildgen._characters import parse_failure
from buildgen._errors import BuildgenError
from buildgen._findings import Finding
from buildgen._workspace.files import Files
from buildgen._workspace.writing import write_settings

BASELINE_FILE = "buildgen-baseline.json"
_VERSION = 1
_KEYS = ("code", "path", "target", "subject")
_HIDE_OTHERS = ("bad-source", "bad-build-file", "bad-lock-file", "bad-path", "write-failed")

Identity = tuple[str, ...]


class Baseline:
    """The identities of the accepted findings."""

    def __init__(self, text: str = "") -> None:
        self._text = text
        self.entries = _parsed(text) if text else set()

    @classmethod
    def read(cls, root: Path) -> "Baseline":
        return cls(Files(str(root)).text(BASELINE_FILE))

    def new(self, findings: Iterable[Finding]) -> list[Finding]:
        return [finding for finding in findings if finding.identity not in self.entries]

    def fixed(self, findings: Sequence[Finding]) -> set[Identity]:
        """The entries that are gone from the findings of the whole workspace."""
        if self.blockers(findings):
            return set()
        return self.entries - {finding.identity for finding in findings}

    def blockers(self, findings: Iterable[Finding]) -> list[Finding]:
        """While a file is newly unreadable, the findings that it hides only seem fixed."""
        return [finding for finding in self.new(findings) if finding.code in _HIDE_OTHERS]

    def stale_findings(self, findings: Sequence[Finding]) -> list[Finding]:
        rows = enumerate(self._text.splitlines(), start=1)
        lines = {row.strip(" ,"): number for number, row in rows}
        return [_stale(entry, lines.get(_row(entry), 1)) for entry in sorted(self.fixed(findings))]


def write_baseline(root: Path, entries: Iterable[Identity]) -> None:
    """One finding to a line, so that merges and reviews are easy."""
    rows = ",\n".join(f"    {_row(entry)}" for entry in sorted(set(entries)))
    findings = f"[\n{rows}\n  ]" if rows else "[]"
    text = f'{{\n  "version": {_VERSION},\n  "findings": {findings}\n}}\n'
    if "\r\n" in Files(str(root)).text(BASELINE_FILE):
        text = text.replace("\n", "\r\n")
    write_settings(root, BASELINE_FILE, text)


def _stale(entry: Identity, line: int) -> Finding:
    code, path, target, subject = entry
    about = f" ({subject})" if subject else ""
    return Finding(
        "stale-baseline",
        BASELINE_FILE,
        line,
        f"{code} in {path} is fixed{about}",
        target,
        remedy="Run `buildgen baseline --prune`, so that it cannot come back unnoticed.",
        severity="warning",
    )


def _row(entry: Identity) -> str:
    return json.dumps(dict(zip(_KEYS, entry, strict=True)))


def _parsed(text: str) -> set[Identity]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        reason = parse_failure(error, text.encode(errors="surrogateescape"))
        raise _damaged(f"it is not valid JSON: {reason}") from error
    match document:
        case {"version": int(version)} if version > _VERSION:
            raise BuildgenError(f"{BASELINE_FILE} has version {version}; upgrade buildgen")
        case {"version": int(), "findings": list(rows)}:
            return {_entry(number, row) for number, row in enumerate(rows, start=1)}
    raise _damaged("it needs a `version` and a list of `findings`")


def _entry(number: int, row: object) -> Identity:
    if isinstance(row, dict) and all(isinstance(row.get(key), str) for key in _KEYS):
        return tuple(row[key] for key in _KEYS)
    raise _damaged(f"finding {number} needs the strings {', '.join(_KEYS)}")


def _damaged(reason: str) -> BuildgenError:
    return BuildgenError(
        f"{BASELINE_FILE}: {reason}. Repair it, or record it afresh with `buildgen baseline`."
    )
