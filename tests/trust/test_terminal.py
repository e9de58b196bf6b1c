"""Ctrl-C, pipes, progress and other dealings with whoever runs buildgen."""

import os
import pty
import re
import resource
import signal

import pytest
from support.trust import ALWAYS_POOL, APP_BUILD, APP_SYNCED, DRIFTED, finish, run, start

# Holds the work on a source until a line comes through the named pipe `gate`.
HELD_AT_GATE = """
from buildgen._python import skim
scan = skim.scan
def held(data, **options):
    if b"import new" in data:
        with open("../gate") as gate:
            gate.readline()
    return scan(data, **options)
skim.scan = held
import multiprocessing
multiprocessing.set_start_method("fork")
"""


@pytest.fixture
def gate(workspace):
    """Opening it for writing waits until the run has come that far."""
    workspace.write(DRIFTED)
    os.mkfifo(path := workspace.root.parent / "gate")
    return path


def start_held(workspace, jobs):
    prelude = HELD_AT_GATE + ALWAYS_POOL
    return start(workspace, "sync", "--jobs", jobs, prelude=prelude, process_group=0)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_ends_quietly(workspace, gate, jobs):
    process = start_held(workspace, jobs)
    with gate.open("w"):
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does, to the workers too
    result = finish(process)
    assert (result.returncode, result.stdout, result.stderr) == (130, "", "")
    assert workspace.read("app/BUILD") == APP_BUILD


def test_workers_end_with_a_killed_sync(workspace, gate):
    process = start_held(workspace, "2")
    with gate.open("w"):
        process.kill()
        finish(process)  # the workers hold its output open for as long as they live
    workspace.sync()
    assert workspace.read("app/BUILD") == APP_SYNCED


def test_a_killed_worker_is_a_message(workspace):
    prelude = "import os, multiprocessing, buildgen._python.skim as skim\n"
    prelude += "skim.scan = lambda *a, **k: os._exit(9)\nmultiprocessing.set_start_method('fork')"
    result = run(workspace.write(DRIFTED), "sync", "-j2", prelude=prelude + ALWAYS_POOL)
    assert result.returncode == 2
    assert "a worker process was killed" in result.stderr


@pytest.mark.parametrize("command", ["sync", "sync --diff", "check"])
def test_a_closed_pipe_ends_quietly(workspace, command):
    reading, writing = os.pipe()
    os.close(reading)
    result = run(workspace.write(DRIFTED), *command.split(), stdout=writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, "")
    assert workspace.read("app/BUILD") == (APP_SYNCED if command == "sync" else APP_BUILD)


def test_a_run_without_any_streams(workspace):
    prelude = "import sys; sys.stdin = sys.stdout = sys.stderr = None"  # as after `<&- >&- 2>&-`
    assert run(workspace.write(DRIFTED), "sync", prelude=prelude).returncode == 0
    assert workspace.read("app/BUILD") == APP_SYNCED


def test_a_report_that_does_not_fit_on_the_disk(workspace, tmp_path):
    with open(tmp_path / "report", "w") as report:
        limits = {resource.RLIMIT_FSIZE: 0}
        result = run(workspace.write(DRIFTED), "check", stdout=report, limits=limits)
    assert (result.returncode, result.stderr) == (2, "buildgen: File too large\n")


def test_a_fault_of_our_own_is_not_taken_for_drift(workspace):
    prelude = "import buildgen._facts.survey as survey; survey.walk = lambda *_: 1 / 0"
    process = start(workspace, "check", prelude=prelude, env={"PYTHONDEVMODE": ""})
    assert process.communicate()[1].startswith("buildgen: internal error: ZeroDivisionError")
    assert process.returncode == 2
    process = start(workspace, "check", prelude=prelude, env={"PYTHONDEVMODE": "1"})
    assert "Traceback" in process.communicate()[1]


def read_until(terminal, ending):
    shown = ""
    while not re.search(ending, shown):
        shown += os.read(terminal, 4096).decode()
    return shown


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_shows_progress_and_then_only_the_result(workspace, gate, no_color):
    terminal, other_end = pty.openpty()
    streams = {"stdout": other_end, "stderr": other_end}
    env = {"TERM": "xterm", "NO_COLOR": no_color}
    process = start(workspace, "check", prelude=HELD_AT_GATE, env=env, **streams)
    os.close(other_end)
    with gate.open("w"):
        read_until(terminal, r"\rbuildgen: scan sources \(\d+\.\d s\)")
    rest = read_until(terminal, "buildgen sync")
    assert finish(process).returncode == 1
    os.close(terminal)
    assert re.search(r"\r +\rapp/BUILD:\d+: ", rest)
    assert ("\x1b[" in rest) != bool(no_color)


def test_a_log_gets_no_progress(workspace):
    prelude = "import buildgen._cli.progress as progress; progress._QUIET_SECONDS = 0"
    assert run(workspace.write(DRIFTED), "check", prelude=prelude).stderr == ""


def test_profile_times_each_stage_on_stderr(workspace):
    result = workspace.write(DRIFTED).run("sync", "--profile")
    stages = [re.fullmatch(r" *\d+\.\d{3} s  (.+)", line)[1] for line in result.stderr.splitlines()]
    assert {"list files", "read BUILD files", "scan sources", "plan", "edit", "write"} < set(stages)
    assert stages[-1] == "total"
    assert "total" not in result.stdout
