"""Stored policies and marker comments still lead `sync` to the same BUILD files."""

import pytest
from released.stored import RELEASES, build_files

SYNCS = [
    (release, name, status)
    for release in RELEASES
    for name, status in release.json("synced/statuses.json").items()
]


@pytest.mark.parametrize(("release", "name", "status"), SYNCS, ids=str)
def test_sync(release, name, status, tmp_path):
    workspace = release.copy(name, tmp_path)
    result = workspace.run("sync")
    assert result.exit_code == status, result.output
    assert build_files(workspace) == release.synced(name)
