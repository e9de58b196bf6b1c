"""Ctrl-C ends a run quietly with status 130, wherever it lands."""

import os
import signal
import subprocess
import sys

import pytest
from support.trust import APP_BUILD, APP_SYNCED, DRIFTED, finish

# Python imports `sitecustomize` as it starts. This one presses Ctrl-C once the functions that
# $CALLS names have been called in that order.
PRESSING = """
import os, signal, sys
awaited = os.environ["CALLS"].split()
def watch(frame, event, _):
    if event == "call" and awaited[0] in (frame.f_code.co_name, frame.f_code.co_qualname):
        if len(awaited) == 1:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)
        del awaited[0]
sys.setprofile(watch)
"""
MOMENTS = {
    "in an import": "main exec_module",
    "in a callback of the import system": "main cb",
    "while a class is made": "main cached_property.__set_name__",
    "while the streams are set up": "main _open_streams",
    "while the arguments are read": "main parse_args",
    "in a callback of a late import": "sync_workspace cb",
    "while a late class is made": "sync_workspace cached_property.__set_name__",
    "on the way out": "_drop_unwritable_output",
}
STARTS = {
    "script": ["-c", "from buildgen.__main__ import main; main()"],
    "module": ["-m", "buildgen"],
}


def sync_pressing(workspace, calls, start, **options):
    (site := workspace.root.parent / "site").mkdir()
    (site / "sitecustomize.py").write_text(PRESSING)
    path = os.pathsep.join([str(site), *sys.path])
    process = subprocess.Popen(
        [sys.executable, "-P", *start, "sync"],
        cwd=workspace.write(DRIFTED).root,
        env=os.environ | {"PYTHONPATH": path, "CALLS": calls},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )
    return finish(process)


@pytest.mark.parametrize("start", STARTS.values(), ids=STARTS)
@pytest.mark.parametrize("calls", MOMENTS.values(), ids=MOMENTS)
def test_ctrl_c(workspace, calls, start):
    result = sync_pressing(workspace, calls, start)
    assert (result.returncode, result.stderr) == (130, "")
    state = workspace.read("app/BUILD"), workspace.deps("//lib:new")
    assert state in ((APP_BUILD, []), (APP_SYNCED, [":old"]))


def test_ctrl_c_while_writing_lets_the_renames_finish(workspace):
    result = sync_pressing(workspace, "_carry_out _is_as_read _is_as_read", STARTS["script"])
    assert (result.returncode, result.stderr) == (130, "")
    assert (workspace.read("app/BUILD"), workspace.deps("//lib:new")) == (APP_SYNCED, [":old"])


@pytest.mark.parametrize("calls", ["main exec_module", "sync_workspace"])
def test_a_background_job_goes_on_ignoring_it(workspace, calls):
    def ignore():
        signal.signal(signal.SIGINT, signal.SIG_IGN)

    assert sync_pressing(workspace, calls, STARTS["script"], preexec_fn=ignore).returncode == 0
