"""Types into each shell, set up as the manual says, and reads what Tab makes of it."""

import os
import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs/reference/editors.md"
PATIENCE_SECONDS = 60


def set_up_line(shell):
    lines = MANUAL.read_text("utf-8").splitlines()
    return next(line for line in lines if f"_BUILDGEN_COMPLETE={shell}_source" in line)


def environment(shell, home):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not on PATH")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return {"PATH": path, "HOME": str(home), "TERM": "dumb", "LANG": "C.UTF-8"}


def wait_for(terminal, text):
    shown = b""
    while text not in shown and select.select([terminal], [], [], PATIENCE_SECONDS)[0]:
        shown += os.read(terminal, 4096)
    return shown


@pytest.mark.parametrize(
    ("command", "prelude"),
    [(["bash", "--norc"], ""), (["zsh", "-f"], "autoload -U compinit; compinit -u -D\n")],
    ids=["bash", "zsh"],
)
def test_tab_completes_commands_and_choices(tmp_path, command, prelude):
    pty = pytest.importorskip("pty")
    variables = environment(command[0], tmp_path)
    (tmp_path / "rc").write_text(f"{prelude}{set_up_line(command[0])}\nPS1=READY\n")
    terminal, inner = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
    with subprocess.Popen(
        command, cwd=tmp_path, env=variables, start_new_session=True, **streams
    ) as shell:
        try:
            os.write(terminal, b"source ./rc\n")
            wait_for(terminal, b"READY")
            os.write(terminal, b"buildgen che\t--format sa\t")
            assert b"sarif" in wait_for(terminal, b"sarif")
        finally:
            shell.kill()
            os.close(terminal)
            os.close(inner)


def test_fish_completes_commands_and_choices(tmp_path):
    script = (
        f"{set_up_line('fish')}\ncomplete -C 'buildgen aff'\ncomplete -C 'buildgen graph --by p'"
    )
    command = ["fish", "--no-config", "-c", script]
    done = subprocess.run(
        command, env=environment("fish", tmp_path), capture_output=True, text=True
    )
    assert [line.split("\t")[0] for line in done.stdout.splitlines()] == ["affected", "package"]
