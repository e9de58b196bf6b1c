"""Findings as SARIF 2.1.0, with the fields that GitHub's code scanning requires."""

import json
import os
from urllib.parse import quote

from buildgen import __version__
from buildgen._findings import Finding
from buildgen._report.result import SUMMARIES, Result
from buildgen._workspace.files import digest_of

# In a SARIF message these would start a link or a placeholder.
_AS_TEXT = str.maketrans({"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"})


def render(result: Result) -> str:
    driver = {"name": "buildgen", "version": __version__, "rules": list(map(_rule, SUMMARIES))}
    run = {"tool": {"driver": driver}, "results": [_result(result, f) for f in result.findings]}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(code: str) -> dict[str, object]:
    summary = {"text": SUMMARIES[code]}
    advice = {"text": f"{SUMMARIES[code]} Each result says what to do."}
    return {"id": code, "shortDescription": summary, "fullDescription": summary, "help": advice}


def _result(result: Result, finding: Finding) -> dict[str, object]:
    uri = quote(os.fsencode(result.prefix + finding.path))
    region = {
        "startLine": finding.line,
        "startColumn": 1,
        "endLine": finding.line + 1,
        "endColumn": 1,
    }
    fingerprint = digest_of(json.dumps(finding.identity).encode())
    return {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": {"text": result.full_text(finding).translate(_AS_TEXT)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }
