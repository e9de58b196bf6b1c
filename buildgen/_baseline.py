"""The findings that a workspace has accepted for now, so that only new ones fail a check."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from buildgen._errors import BuildgenError
from buildgen._findings import Finding
from buildgen._workspace.files import Files
from buildgen._workspace.writing import write_settings

BASELINE_FILE = "buildgen-baseline.json"
_VERSION = 1
_KEYS = ("code", "path", "target", "subject")

Identity = tuple[str, ...]


class Baseline:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._text = Files(str(root)).text(BASELINE_FILE)
        self.entries = _parsed(self._text) if self._text else set()

    def new(self, findings: Iterable[Finding]) -> list[Finding]:
        return [finding for finding in findings if finding.identity not in self.entries]

    def fixed(
        self, findings: Iterable[Finding], was_checked: Callable[[str], bool]
    ) -> set[Identity]:
        current = {finding.identity for finding in findings}
        return {entry for entry in self.entries - current if was_checked(entry[1])}

    def stale_findings(self, fixed: set[Identity]) -> list[Finding]:
        lines = {line.strip(" ,"): n for n, line in enumerate(self._text.splitlines(), start=1)}
        return [
            Finding(
                "stale-baseline",
                BASELINE_FILE,
                lines.get(_line(entry), 1),
                f"{entry[0]} in {entry[1]} is fixed" + f" ({entry[3]})" * bool(entry[3]),
                remedy="Run `buildgen baseline --prune`, so that it cannot come back unnoticed.",
                severity="warning",
            )
            for entry in sorted(fixed)
        ]


def write_baseline(root: Path, entries: Iterable[Identity]) -> None:
    """One finding to a line, so that merges and reviews are easy."""
    rows = ",\n".join(f"    {_line(entry)}" for entry in sorted(set(entries)))
    text = f'{{\n  "version": {_VERSION},\n  "findings": [\n{rows}\n  ]\n}}\n'
    write_settings(root, BASELINE_FILE, text.replace("[\n\n  ]", "[]"))


def _line(entry: Identity) -> str:
    return json.dumps(dict(zip(_KEYS, entry, strict=True)))


def _parsed(text: str) -> set[Identity]:
    remedy = "Repair it, or record it afresh with `buildgen baseline`."
    try:
        document = json.loads(text)
        if document["version"] != _VERSION:
            raise BuildgenError(
                f"{BASELINE_FILE} has version {document['version']}; upgrade buildgen"
            )
        return {tuple(str(row[key]) for key in _KEYS) for row in document["findings"]}
    except (ValueError, RecursionError) as error:
        raise BuildgenError(f"{BASELINE_FILE} is not valid JSON: {error}. {remedy}") from error
    except (KeyError, TypeError) as error:
        raise BuildgenError(f"{BASELINE_FILE} is not a baseline: {error}. {remedy}") from error
