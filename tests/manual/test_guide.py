"""Types the guide into a shell, from install to the bot, and compares what comes back.

`...` in the guide stands for any text. Bazel and the forge are real, but Bazel has no network: it
gets stand-ins for rules_python and the hub.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest
from support.bazel import offline_bazel
from support.git import ISOLATED
from support.gitea import USER, running_gitea
from support.own_source import copy_of_buildgen
from support.pytest_hub import pytest_hub

ROOT = Path(__file__).parents[2]
END = "-- the command has ended with status"


def steps():
    """Each command after a `$` prompt, with the output that the guide shows."""
    guide = (ROOT / "docs/guide.md").read_text("utf-8")
    transcript = "".join(re.findall(r"^```console\n(.*?)^```$", guide, re.MULTILINE | re.DOTALL))
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE)


def type_in(shell, command):
    """The status and the output. `$?` keeps that status for the next command."""
    shell.stdin.write(f'{command}\nstatus=$?; echo "{END} $status"; (exit $status)\n')
    shell.stdin.flush()
    output = ""
    for line in shell.stdout:
        if line.startswith(END):
            return int(line.removeprefix(END)), output
        output += line
    pytest.fail(f"the shell ended in `{command}`: {output}")


@pytest.fixture
def forge(tmp_path):
    """The variables of a person who has an empty repository on a forge, and may push to it."""
    binary = shutil.which("gitea") or pytest.skip("gitea is not on PATH")
    with running_gitea(binary) as gitea:
        token = gitea.new_token("guide", "write:repository,write:user")
        request = {"json": {"name": "shop"}, "auth": (USER, token), "trust_env": False}
        httpx.post(f"{gitea.url}/api/v1/user/repos", timeout=60, **request).raise_for_status()
        config = tmp_path / "gitconfig"
        config.write_text(
            f'[credential]\nhelper = "!echo username={USER}; echo password={token} #"'
        )
        remote = f"{gitea.url}/{USER}/shop.git"
        yield {"REMOTE": remote, "BUILDGEN_TOKEN": token, "GIT_CONFIG_GLOBAL": str(config)}


@pytest.fixture
def shell(tmp_path, forge):
    clone = copy_of_buildgen(tmp_path / "clone", "testdata/example", "testdata/plain_example")
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("GIT")}
    installing = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        # With this environment's packages in view, pip has only buildgen itself to install.
        "PYTHONPATH": sysconfig.get_path("purelib"),
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    variables = inherited | ISOLATED | installing | forge
    with subprocess.Popen(["bash"], cwd=clone, env=variables, text=True, **pipes) as process:
        yield process


def test_the_guide_is_what_happens(shell, tmp_path):
    typed = steps()
    assert {"init", "sync", "check", "bot"} <= {command.split()[1] for command, _ in typed}
    for (command, shown), (following, _) in zip(typed, [*typed[1:], ("", "")], strict=True):
        if command.startswith("bazel "):
            folder = Path(type_in(shell, "pwd")[1].strip())
            with offline_bazel(folder, pip=pytest_hub(tmp_path / "hub")) as bazel:
                done = bazel.run(*command.split()[1:])
            status, output = done.returncode, done.stdout
        else:
            status, output = type_in(shell, command)
        report = f"$ {command}\n{output}"
        assert doctest.OutputChecker().check_output(shown, output, doctest.ELLIPSIS), report
        assert status == 0 or following == "echo $?", report
