"""The number of processes, and how they start, changes no result."""

import multiprocessing
import os
import resource
import sys

import pytest
from support.trust import ALWAYS_POOL, DRIFTED, run
from support.workspace import LOAD, Workspace, build_file, rule

from buildgen._workspace import pool

PROJECT = DRIFTED | {
    "broken/BUILD": "py_library(",
    "broken/a.py": b"\0",
    "café/thé.py": "import lib.old\n",
    "data/BUILD": f'{LOAD}load(":names.bzl", "SRCS")\npy_library(name = "data", srcs = SRCS)\n',
    "data/names.bzl": 'SRCS = ["a.py"]\n',
    "data/a.py": "import absent, lib.new\n",
}
PROJECT |= {f"p{n}/BUILD": build_file(rule("m", "//lib:old")) for n in range(30)}
PROJECT |= {f"p{n}/m.py": f"import p{n + 1}.m\n" for n in range(30)}
# Shows that the run did not do without workers.
TELL_OF_WORKERS = """
import sys
from buildgen._workspace import pool
start = pool.Pool.start
pool.Pool.start = lambda *arguments: print("pool", file=sys.stderr) or start(*arguments)
"""
# A worker signals the run's own process group, as Ctrl-C would, before it has loaded buildgen.
INTERRUPTS_AT_START = """
import os, signal, sys
def press_once():
    try:
        os.mkdir("../interrupted")
        os.killpg(0, signal.SIGINT)
    except FileExistsError:
        pass
os.register_at_fork(after_in_child=press_once)
if "--multiprocessing-fork" in sys.argv:
    press_once()
"""


def starting_by(method):
    return f"import multiprocessing\nmultiprocessing.set_start_method({method!r})\n{ALWAYS_POOL}"


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_give_the_result_of_one_process(tmp_path, method):
    alone, shared = (Workspace.create(tmp_path / name).write(PROJECT) for name in ("a", "b"))
    expected = alone.run("sync", "--jobs", "1")
    result = run(shared, "sync", "--jobs", "2", prelude=starting_by(method) + TELL_OF_WORKERS)
    assert set(result.stderr.splitlines()) == {"pool"}
    assert (result.returncode, result.stdout) == (expected.exit_code, expected.stdout)
    assert shared.contents() == alone.contents()
    assert shared.findings() == alone.findings("--no-cache")


def test_no_thread_runs_while_workers_are_forked(workspace):
    tell = "import os, sys, threading\n"
    tell += "os.register_at_fork(before=lambda: print(threading.active_count(), file=sys.stderr))\n"
    result = run(workspace.write(PROJECT), "sync", "-j2", prelude=tell + starting_by("fork"))
    assert result.stderr.split() == ["1"] * 4  # two to read, and two to edit


def test_a_small_workspace_starts_no_process(workspace, monkeypatch):
    monkeypatch.delattr(pool, "Pool")
    assert workspace.write(DRIFTED).run("check", "--jobs", "8").exit_code == 1


def test_a_system_that_cannot_start_workers(workspace):
    """Without room for a file there are no semaphores, as where /dev/shm is missing."""
    limits = {resource.RLIMIT_FSIZE: 0}
    result = run(workspace.write(PROJECT), "check", "-j2", prelude=ALWAYS_POOL, limits=limits)
    assert (result.returncode, result.stdout) == (1, workspace.run("check").stdout)


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_ctrl_c_while_a_worker_starts(workspace, tmp_path, method):
    (tmp_path / "sitecustomize.py").write_text(INTERRUPTS_AT_START)
    path = os.pathsep.join([str(tmp_path), *sys.path])
    options = {"prelude": starting_by(method), "env": {"PYTHONPATH": path}}
    result = run(workspace.write(PROJECT), "check", "-j2", process_group=0, **options)
    assert (result.returncode, result.stderr) == (130, "")
