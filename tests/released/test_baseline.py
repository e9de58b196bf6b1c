"""The first release's baseline still silences its findings, and no others."""

import pytest
from released.stored import FIRST

BASELINE = "buildgen-baseline.json"


@pytest.fixture
def accepted(tmp_path):
    return FIRST.copy("findings", tmp_path)


def test_every_entry_silences_its_finding(accepted):
    assert accepted.run("check", "--no-baseline").exit_code == 1
    assert accepted.run("check").exit_code == 0
    assert accepted.findings() == []


def test_pruning_loses_no_entry(accepted):
    assert accepted.run("baseline", "--prune").exit_code == 0
    assert accepted.findings() == []


def test_a_new_finding_is_reported(accepted):
    accepted.write({"drift/deleted.py": "import nowhere\n"})
    assert accepted.codes() == ["unresolved-import"]


def test_a_fixed_finding_is_stale_until_it_is_pruned(accepted):
    [stale] = accepted.write({"drift/missing.py": ""}).findings()
    assert (stale["code"], stale["severity"]) == ("stale-baseline", "warning")
    assert (stale["path"], stale["target"]) == (BASELINE, "//drift:missing")
    accepted.run("baseline", "--prune")
    assert accepted.findings() == []
