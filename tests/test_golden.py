"""Runs the workspaces of testdata/. BUILDGEN_UPDATE_GOLDEN=1 rewrites what they expect."""

import os
import shutil
from pathlib import Path

import pytest
from support.workspace import Workspace

TESTDATA = Path(__file__).parents[1] / "testdata"
CASES = sorted(path.name for path in (TESTDATA / "golden").iterdir() if path.is_dir())
CANNOT_RUN = 2


def wanted(case):
    return {name: data for name, data in case.contents().items() if name.endswith(".want")}


def as_text(files):
    return {name: data.decode() for name, data in files.items()}


@pytest.mark.parametrize("name", CASES)
def test_golden_workspace(name, tmp_path):
    case, copy = Workspace(TESTDATA / "golden" / name), Workspace(tmp_path / name)
    shutil.copytree(case.root, copy.root, ignore=shutil.ignore_patterns("*.want"))
    before = copy.contents()

    result = copy.run("sync")
    after = copy.contents()
    got = {f"{path}.want": data for path, data in after.items() if data != before.get(path)}
    got["output.want"] = f"{result.output}exit status {result.exit_code}\n".encode()
    if os.environ.get("BUILDGEN_UPDATE_GOLDEN"):
        case.write(dict.fromkeys(wanted(case))).write(got)
    assert as_text(got) == as_text(wanted(case))
    assert before.keys() <= after.keys()

    assert copy.run("sync").exit_code == result.exit_code
    assert copy.contents() == after
    if result.exit_code != CANNOT_RUN:
        assert [finding for finding in copy.findings() if finding["fixable"]] == []


def test_the_example_shows_each_kind_of_edit_on_one_screen():
    example = Workspace(TESTDATA / "example")
    before = example.contents()
    result = Workspace(TESTDATA).run("-C", "example", "sync", "--diff")
    assert result.exit_code == 0
    assert len(result.output.splitlines()) < 40
    assert {
        '+        "@pypi//pyyaml",',
        '-        ":coupons",',
        '         ":pricing",  # Prices include tax.',
        '+    name = "receipt",',
    } <= set(result.stdout.splitlines())
    assert example.contents() == before
