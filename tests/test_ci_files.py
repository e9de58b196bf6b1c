"""The files that users paste into their CI, run by the real programs that read them."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from support.git import ISOLATED, git, new_repository, write
from support.git_shop import BUILD, SHOP
from support.own_source import copy_of_buildgen

from buildgen._cli.main import cli

PROJECT = Path(__file__).parent.parent
ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
HOOKS = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
PATH = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
# The first major version of each action whose own action.yml has `using: node24`.
FIRST_ON_NODE_24 = {
    "actions/cache": 5,
    "actions/checkout": 5,
    "actions/setup-python": 6,
    "github/codeql-action/upload-sarif": 4,
}
# Stands in for an interpreter outside the folder that it was built for, and for what it installs.
MOVED_PYTHON = """\
#!/bin/bash
[[ -e ${LD_LIBRARY_PATH%%:*}/libpython.so ]] || { echo "cannot open libpython.so"; exit 127; }
case $3 in
  venv) mkdir -p "$4/bin" && cp "$0" "$4/bin/python" ;;
  pip) cp "$0" "${0%/*}/buildgen" ;;
  *) exec buildgen "$@" ;;
esac
"""


def run(folder, *command, **variables):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(command, cwd=folder, env=inherited | variables, **options)


def test_actionlint_accepts_the_workflows_and_their_use_of_the_action(tmp_path):
    actionlint = shutil.which("actionlint") or pytest.skip("actionlint is not on PATH")
    files = {"action.yml": (PROJECT / "action.yml").read_text()}
    for path in PROJECT.glob("docs/ci/github-*.yml"):
        text = path.read_text()
        files[f".github/workflows/{path.name}"] = text
        files[f".github/workflows/local-{path.name}"] = text.replace("OWNER/buildgen@VERSION", "./")
    assert len(files) == 5

    done = run(new_repository(tmp_path, files), actionlint)

    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("name", ["check", "bot"])
def test_gitlab_jobs_call_real_commands(name):
    [job] = yaml.safe_load((PROJECT / f"docs/ci/gitlab-{name}.yml").read_text()).values()
    program, *arguments = shlex.split(job["script"][-1])
    assert (program, arguments[0]) == ("buildgen", name)
    assert CliRunner().invoke(cli, [*arguments, "--help"]).exit_code == 0


@pytest.mark.parametrize(("cart", "codes"), [("", []), ("import shop.pricing\n", ["missing-dep"])])
def test_the_gitlab_check_leaves_a_report_and_no_cache_in_the_checkout(tmp_path, cart, codes):
    [job] = yaml.safe_load((PROJECT / "docs/ci/gitlab-check.yml").read_text()).values()
    checkout = new_repository(tmp_path, SHOP | {"shop/cart.py": cart})
    settings = [f'export {name}="{value}"' for name, value in job.get("variables", {}).items()]
    _install, *commands = job["script"]

    script = "\n".join([*settings, *commands])
    done = run(checkout, "bash", "-ec", script, CI_PROJECT_DIR=str(checkout), PATH=PATH)

    assert done.returncode == len(codes), done.stdout
    assert all(f"shop/cart.py:1: {code}" in done.stdout for code in codes)
    [report] = git(checkout, "ls-files", "--others").splitlines()
    assert job["artifacts"]["reports"] == {"codequality": report}
    assert [x["check_name"] for x in json.loads((checkout / report).read_text())] == codes


def test_the_action_passes_its_inputs_as_text(tmp_path):
    steps = ACTION["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    (tmp_path / "buildgen-env").mkdir()
    (tmp_path / "buildgen-env/bin").symlink_to(sysconfig.get_path("scripts"))
    write(tmp_path / "my workspace", SHOP | {"shop/cart.py": "import shop.pricing\n"})

    def action(args, output=""):
        inputs = {"ARGS": args, "FOLDER": "my workspace", "OUTPUT": output}
        script = steps[-1]["run"]
        return run(tmp_path, "bash", "-ec", script, RUNNER_TEMP=str(tmp_path), **inputs)

    annotated = action(ACTION["inputs"]["args"]["default"])
    assert annotated.returncode == 1
    assert "shop/cart.py,line=1" in annotated.stdout

    action("check\n--format sarif", output="out.sarif")
    assert '"2.1.0"' in (tmp_path / "out.sarif").read_text()

    action("check $(touch ran) ; touch ran")
    assert not (tmp_path / "ran").exists()


def test_the_action_runs_a_python_that_cannot_find_its_own_library(tmp_path):
    setup, *steps = ACTION["runs"]["steps"]
    assert setup["with"]["update-environment"] is False
    write(tmp_path, {"tool cache/bin/python": MOVED_PYTHON, "tool cache/lib/libpython.so": ""})
    write(tmp_path, SHOP | {"for-later-steps": ""})
    python = tmp_path / "tool cache/bin/python"
    python.chmod(0o755)
    variables = {"RUNNER_TEMP": str(tmp_path), "PYTHON": str(python), "PATH": PATH}
    variables |= dict.fromkeys(("GITHUB_ENV", "GITHUB_PATH"), str(tmp_path / "for-later-steps"))

    for step in steps:
        done = run(tmp_path, "bash", "-ec", step["run"], ARGS="check", FOLDER=".", **variables)
        assert done.returncode == 0, done.stdout

    assert done.stdout == "No drift.\n"
    assert (tmp_path / "for-later-steps").read_text() == ""


def test_the_actions_in_use_run_on_node_24():
    texts = [path.read_text() for path in (PROJECT / "action.yml", *PROJECT.glob("docs/ci/*.yml"))]
    used = set(re.findall(r"uses: (\S+)@v(\d+)", "\n".join(texts)))
    assert {name for name, _ in used} == set(FIRST_ON_NODE_24)
    assert [name for name, major in used if int(major) < FIRST_ON_NODE_24[name]] == []


def test_pre_commit_fixes_a_commit_that_only_deletes_a_file_and_sees_no_scratch_file(tmp_path):
    hooks = copy_of_buildgen(tmp_path / "hooks", ".pre-commit-hooks.yaml")
    new_repository(hooks, {})
    workspace = new_repository(tmp_path / "workspace", SHOP)
    git(workspace, "rm", "shop/shelf.py")
    write(workspace, {"shop/scratch.py": "import nowhere\n"})

    # With this environment's packages in view, pip has only buildgen itself to install.
    variables = {"PYTHONPATH": sysconfig.get_path("purelib"), "PRE_COMMIT_HOME": str(tmp_path)}
    done = run(workspace, sys.executable, "-m", "pre_commit", "try-repo", hooks, **variables)

    results = [line.replace(".", "") for line in done.stdout.splitlines() if "....." in line]
    assert results == ["buildgen checkFailed", "buildgen syncFailed"], done.stdout
    assert "files were modified by this hook" in done.stdout
    assert (workspace / "shop/BUILD").read_text() == BUILD.replace('        "shelf.py",\n', "")


@pytest.mark.parametrize("hook", HOOKS, ids=lambda hook: hook["id"])
def test_a_hook_judges_only_what_git_is_committing(tmp_path, hook):
    local = {"repo": "local", "hooks": [hook | {"language": "system"}]}
    config = {".pre-commit-config.yaml": yaml.safe_dump({"repos": [local]})}
    workspace = new_repository(tmp_path / "workspace", SHOP | config)
    variables = {"PATH": PATH, "PRE_COMMIT_HOME": str(tmp_path / "home"), **ISOLATED}
    run(workspace, sys.executable, "-m", "pre_commit", "install", **variables).check_returncode()

    def commit(*arguments):
        return run(workspace, "git", "commit", "--message=Change", *arguments, **variables)

    write(workspace, {"shop/scratch.py": "import nowhere\n", "shop/cart.py": "X = 1\n"})
    done = commit("--all")
    assert done.returncode == 0, done.stdout

    # Given paths, git commits from an index of its own, which lacks the other staged files.
    write(workspace, {"shop/later.py": "X = 1\n", "shop/cart.py": "X = 2\n"})
    git(workspace, "add", "shop/later.py")
    done = commit("shop/cart.py")
    assert done.returncode == 0, done.stdout
    assert (workspace / "shop/BUILD").read_text() == BUILD

    done = commit()
    assert done.returncode == 1
    assert "missing-target" in done.stdout
    assert "scratch" not in done.stdout + (workspace / "shop/BUILD").read_text()
