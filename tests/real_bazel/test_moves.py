"""Random moves in a hand-written tree lose nothing, and Bazel and buildifier accept the result."""

import shutil
import subprocess

import pytest
from support.bazel import offline_bazel
from support.hand_written import HandWritten
from support.repository import code


def test_random_moves(workspace):
    if not shutil.which("buildifier"):
        pytest.skip("buildifier is not on PATH")
    names = [f"{folder}/{name}" for folder in ("a", "a/b", "c") for name in ("x", "y", "test_z")]
    workspace.write({f"{name}.py": code(name.replace("/", "_")) for name in names}).sync()
    tree = HandWritten(workspace.root, seed=1)
    subprocess.run(["buildifier", "-r", workspace.root], check=True)
    tree.commit()
    for _ in range(25):
        change = tree.change()
        workspace.sync()
        assert list(tree.losses()) == [], change
        tree.commit()
    check = ["buildifier", "--mode=diff", "--diff_command=diff -u", "-r", workspace.root]
    assert subprocess.run(check, capture_output=True, text=True).stdout == ""
    with offline_bazel(workspace.root) as bazel:
        analysis = bazel.run("build", "--nobuild", "//...")
    assert analysis.returncode == 0, analysis.stderr
