"""Each JSON document still says what it said, with the same exit status."""

import json

import pytest
from released.comparison import breaks
from released.stored import FIRST, RELEASES

RUNS = [
    pytest.param(release, run, id=f"{release}/{run['printed']}")
    for release in RELEASES
    for run in release.json("runs.json")
]


@pytest.mark.parametrize(("release", "run"), RUNS)
def test_document(release, run, tmp_path):
    result = release.copy(run["workspace"], tmp_path).run(*run["arguments"].split())
    assert result.exit_code == run["status"], result.output
    stored = release.json(f"printed/{run['printed']}")
    if release == FIRST:
        _rename_sarif_fingerprints(stored)
    assert breaks(stored, json.loads(result.stdout)) == []


def _rename_sarif_fingerprints(stored):
    """The first release put its own fingerprint under a name whose value GitHub defines."""
    for run in stored.get("runs", ()):
        for result in run["results"]:
            names = result["partialFingerprints"]
            names["buildgenFinding/v1"] = names.pop("primaryLocationLineHash")
