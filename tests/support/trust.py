"""A small workspace with drift, and ways to run buildgen on it as a process of its own."""

import os
import resource
import subprocess
import sys

from support.workspace import MODULE, build_file, rule

PIP_MODULE = f"""{MODULE}
pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(hub_name = "pypi", python_version = "3.12", requirements_lock = "//:requirements.txt")
"""
APP_BUILD = build_file(rule("main", "//lib:old"))
APP_SYNCED = build_file(rule("main", "//lib:new"))
# //app:main lacks //lib:new and does not need //lib:old, and //lib:new lacks //lib:old.
DRIFTED = {
    "app/BUILD": APP_BUILD,
    "app/main.py": "from lib import new\n",
    "lib/BUILD": build_file(rule("new"), rule("old")),
    "lib/new.py": "from lib import old\n",
    "lib/old.py": "AGE = 1\n",
}
# For a prelude: small workspaces then get worker processes too.
ALWAYS_POOL = """
from buildgen._edit import editor
from buildgen._facts import facts
editor._WORTH_A_POOL = 1
facts._WORTH_A_POOL = dict.fromkeys(facts._WORTH_A_POOL, 1)
"""


def start(workspace, *arguments, prelude="", env=None, limits=None, **options):
    """`prelude` is Python code that runs first, and `limits` maps RLIMIT_* to a number."""

    def set_limits():
        for kind, amount in limits.items():
            resource.setrlimit(kind, (amount, amount))

    program = f"{prelude}\nfrom buildgen.__main__ import main\nmain()"
    defaults = {"cwd": workspace.root, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    flags = ["-P", "-B"] if limits else ["-P"]  # a limit could leave bytecode half written
    return subprocess.Popen(
        [sys.executable, *flags, "-c", program, *arguments],
        env=os.environ | (env or {}),
        preexec_fn=set_limits if limits else None,
        encoding="utf-8",
        **defaults | options,
    )


def finish(process):
    try:
        stdout, stderr = process.communicate(timeout=120)
    finally:
        process.kill()
    for sign in ("Traceback", "Exception ignored", "internal error"):
        assert sign not in (stderr or ""), stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(workspace, *arguments, **options):
    return finish(start(workspace, *arguments, **options))


def places(workspace):
    """The code and path of each finding that a person must settle."""
    return sorted((f["code"], f["path"]) for f in workspace.findings() if not f["fixable"])
