"""Findings as SARIF 2.1.0, with the fields that GitHub's code scanning requires.

A fingerprint holds no line number, so an alert outlasts moved lines.
"""

import json
import os
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import quote

from buildgen import __version__
from buildgen._findings import Finding
from buildgen._report.fingerprints import fingerprints
from buildgen._report.line_hashes import line_hashes
from buildgen._report.result import SUMMARIES, Result
from buildgen._workspace.files import read_stamped

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# In a SARIF message these would start a link or a placeholder.
_AS_TEXT = str.maketrans({"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"})


def render(result: Result) -> str:
    driver = {"name": "buildgen", "version": __version__, "rules": list(map(_rule, SUMMARIES))}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": list(_results(result)),
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(code: str) -> dict[str, object]:
    summary = {"text": SUMMARIES[code]}
    advice = {"text": f"{SUMMARIES[code]} Each result says what to do."}
    return {"id": code, "shortDescription": summary, "fullDescription": summary, "help": advice}


def _results(result: Result) -> Iterator[dict[str, object]]:
    names = fingerprints(result.findings)
    for path, group in groupby(result.findings, key=lambda finding: finding.path):
        findings = list(group)
        artifact = {"uri": quote(os.fsencode(result.path_in_repository(path)))}
        content, _ = read_stamped(str(result.root / path))
        lines, hashes = [], {}
        if isinstance(content, bytes):
            lines, hashes = content.splitlines(), line_hashes(content, {x.line for x in findings})
        for finding in findings:
            name = next(names)
            location = {"artifactLocation": artifact, "region": _region(finding, lines)}
            yield {
                "ruleId": finding.code,
                "level": finding.severity,
                "message": {"text": result.full_text(finding).translate(_AS_TEXT)},
                "locations": [{"physicalLocation": location}],
                "partialFingerprints": {
                    "buildgenFinding/v1": name,
                    # GitHub reads only this one, and computes none for a folder or a missing file.
                    "primaryLocationLineHash": hashes.get(finding.line, name),
                },
            }


def _region(finding: Finding, lines: list[bytes]) -> dict[str, int]:
    """One line and no more: a pull request shows an alert only if it changes all of its lines."""
    text = b"".join(lines[finding.line - 1 : finding.line]).decode("utf-8-sig", "replace")
    return {
        "startLine": finding.line,
        "startColumn": 1,
        "endLine": finding.line,
        "endColumn": len(text) + 1,
    }
