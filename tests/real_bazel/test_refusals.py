"""`check` refuses a package where Bazel does."""

import pytest
from support.load_cycles import LOAD_CYCLES, NO_LOAD_CYCLE

CASES = LOAD_CYCLES | {"none": NO_LOAD_CYCLE}


@pytest.mark.parametrize("case", CASES)
def test_load_cycles(workspace, bazel, case):
    build = 'load(":a.bzl", "A")\nfilegroup(name = "all_of_it", srcs = glob(["*.py"]))\n'
    workspace.write(CASES[case] | {"app/BUILD": build, "app/main.py": "", "lib/BUILD": ""})
    is_cycle = case in LOAD_CYCLES
    result = bazel.run("query", "//app:all")
    assert (result.returncode != 0, "cycle detected" in result.stderr) == (is_cycle, is_cycle)
    assert ("bad-build-file" in workspace.codes()) == is_cycle
