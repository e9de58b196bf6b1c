"""Each JSON document still says what it said, with the same exit status."""

import json

import pytest
from released.comparison import breaks
from released.stored import RELEASES

RUNS = [
    pytest.param(release, run, id=f"{release}/{run['printed']}")
    for release in RELEASES
    for run in release.json("runs.json")
]


@pytest.mark.parametrize(("release", "run"), RUNS)
def test_document(release, run, tmp_path):
    result = release.copy(run["workspace"], tmp_path).run(*run["arguments"].split())
    assert result.exit_code == run["status"], result.output
    assert breaks(release.json(f"printed/{run['printed']}"), json.loads(result.stdout)) == []
