"""Nothing in a workspace makes buildgen run code, write elsewhere or write something else."""

import ast
import json
import os
import subprocess
import sysconfig
from hashlib import sha256

import pytest
from support.trust import APP_BUILD, APP_SYNCED, DRIFTED, PIP_MODULE, places, run
from support.workspace import Workspace, build_file, rule


@pytest.fixture
def outside(tmp_path):
    """A folder beside the workspace, which the test must leave as it is."""
    folder = Workspace(tmp_path / "outside")
    folder.write({"BUILD": APP_BUILD, "main.py": "import lib.new", "a/b.py": "B=1"})
    before = folder.contents()
    yield folder.root
    assert folder.contents() == before


def test_no_code_of_the_workspace_runs(workspace, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    names = ["setup", "conftest", "sitecustomize", "click", "libcst", "json", "lib/__init__"]
    workspace.write(DRIFTED | {f"{name}.py": code for name in names})
    workspace.write({"evil/BUILD": f'load(":a.bzl", "A")\n{code}', "evil/a.bzl": f"A = {code}"})
    workspace.write({"evil/a.py": code, "env/a.pth": f"import os; {code}"})
    workspace.write({"gazelle_python.yaml": f"!!python/object/apply:exec [{json.dumps(code)}]"})
    workspace.write({"buildgen.toml": '[pip]\nmetadata = ["env"]\n'})
    program = os.path.join(sysconfig.get_path("scripts"), "buildgen")
    subprocess.run([program, "sync"], cwd=workspace.root, capture_output=True)
    assert "//lib:new" in workspace.deps("//app:main")
    assert not (tmp_path / "ran").exists()


def test_a_build_file_that_links_outside_is_not_written(workspace, outside):
    workspace.write(DRIFTED).write({"app/BUILD": None})
    (workspace.root / "app/BUILD").symlink_to(outside / "BUILD")
    result = workspace.run("sync")
    assert result.exit_code == 1
    assert "app/BUILD:1: write-failed" in result.stdout
    assert (workspace.root / "app/BUILD").is_symlink()
    assert workspace.deps("//lib:new") == [":old"]


def test_a_build_file_that_links_into_git_is_not_written(workspace):
    workspace.write(DRIFTED | {".git/description": APP_BUILD}).write({"app/BUILD": None})
    (workspace.root / "app/BUILD").symlink_to("../.git/description")
    assert workspace.run("sync").exit_code == 1
    assert workspace.read(".git/description") == APP_BUILD


def test_a_folder_that_links_outside_gets_no_edits(workspace, outside):
    (workspace.write(DRIFTED).root / "vendor").symlink_to(outside)
    workspace.sync()
    assert workspace.read("app/BUILD") == APP_SYNCED


def test_a_dangling_link_does_not_place_a_new_build_file(workspace, outside):
    workspace.write({"new/a.py": "A = 1"})
    (workspace.root / "new/BUILD.bazel").symlink_to(outside / "created")
    workspace.sync(status=1)
    assert places(workspace) == [("bad-build-file", "new/BUILD.bazel")]


@pytest.mark.parametrize(
    ("name", "command"),
    [("buildgen-baseline.json", ["baseline"]), ("buildgen.toml", ["init", "--force"])],
)
def test_settings_are_not_written_through_a_link(workspace, outside, name, command):
    (workspace.root / name).symlink_to(outside / "created")
    result = workspace.run(*command)
    assert result.exit_code == 2
    assert name in result.stderr


def test_a_link_in_the_place_of_a_staged_file_is_not_followed(workspace, outside):
    workspace.write(DRIFTED)
    for name in (f"app/.BUILD.{os.getpid()}.buildgen-tmp", ".journal.buildgen-tmp"):
        (workspace.root / name).symlink_to(outside / "created")
    workspace.sync()
    assert workspace.read("app/BUILD") == APP_SYNCED


@pytest.mark.parametrize(
    ("victim", "is_from_here"), [("../outside/BUILD", True), ("app/BUILD", False), ("\0", True)]
)
def test_a_journal_that_no_sync_wrote_is_dropped(workspace, outside, victim, is_from_here):
    inode = workspace.root.stat().st_ino if is_from_here else 1
    journal = [inode, [["app/a.buildgen-tmp", victim, sha256(APP_BUILD.encode()).hexdigest()[:32]]]]
    workspace.write(DRIFTED | {".journal.buildgen-tmp": json.dumps(journal)})
    workspace.write({"app/a.buildgen-tmp": "planted"}).sync()
    assert workspace.read("app/BUILD") == APP_SYNCED
    assert workspace.contents().keys() == {"MODULE.bazel", *DRIFTED}


def test_paths_outside_are_refused(workspace, outside):
    result = workspace.run("sync", str(outside))
    assert result.exit_code == 2
    assert "is outside the workspace" in result.stderr


@pytest.mark.parametrize("label", ["../../outside/main.py", "//../outside:main.py", "a\0b.py"])
def test_sources_that_name_no_file_of_the_workspace(workspace, outside, label):
    odd = rule("odd", srcs=["odd.py", label], imports=["../../outside"])
    workspace.write(DRIFTED | {"odd/BUILD": build_file(odd), "odd/odd.py": "A = 1"})
    assert workspace.run("sync").exit_code in (0, 1)
    assert workspace.read("app/BUILD") == APP_SYNCED


@pytest.mark.parametrize("name", ["requirements.txt", "gazelle_python.yaml", "a.py", "x/BUILD"])
def test_the_text_of_a_linked_outside_file_is_not_quoted(workspace, tmp_path, name):
    (secret := tmp_path / "secret").write_text("[http]\n\theader = basic: swordfish: ]\n")
    workspace.write({"MODULE.bazel": PIP_MODULE, "x/a.py": "A = 1"})
    (workspace.root / name).symlink_to(secret)
    output = workspace.run("check").output
    assert f"{name}:" in output
    assert "swordfish" not in output


ODD_NAMES = ['a"], x = ["b', "it's", "a#b", "%s{stem}", "$(x)", "-rf", "*", "@a", "a,b)"]
IMPOSSIBLE_NAMES = ["a\n::error::b", "a\rb", "\x1b[2J", "a\\", "a:b", os.fsdecode(b"\xff")]


def only_declares_rules(text):
    calls = [statement.value for statement in ast.parse(text).body]
    attributes = {keyword.arg for call in calls for keyword in call.keywords}
    kinds = {call.func.id for call in calls}
    return kinds == {"load", "py_library"} and attributes <= {"name", "srcs", "deps", "visibility"}


@pytest.mark.parametrize("name", ODD_NAMES)
def test_an_odd_name_stays_text(workspace, name):
    workspace.write(
        {f"p/{name}.py": "A = 1", f"{name}/a.py": "from . import b", f"{name}/b.py": "B"}
    )
    workspace.sync()
    [target] = workspace.rules("p").values()
    assert [source.removeprefix(":") for source in target["srcs"]] == [f"{name}.py"]
    assert workspace.deps(f"//{name}:a") == [":b"]
    assert only_declares_rules(workspace.read("p/BUILD.bazel"))
    assert only_declares_rules(workspace.read(f"{name}/BUILD.bazel"))


@pytest.mark.parametrize("form", ["text", "diff", "json", "github", "gitlab", "sarif"])
def test_a_name_that_no_label_can_hold_is_a_finding(workspace, form):
    paths = [path for name in IMPOSSIBLE_NAMES for path in (f"p/{name}.py", f"{name}/a.py")]
    workspace.write(dict.fromkeys(paths, "A = 1"))
    result = run(workspace, "check", "--format", form)
    assert result.returncode == 0
    output = result.stdout + result.stderr
    assert output.count("bad-path") >= len(paths)
    assert "\x1b" not in output
    assert "\n::error::" not in output


def test_a_name_cannot_begin_a_line_of_an_error(workspace):
    result = workspace.write({"a\n::error::\x1b/buildgen.toml": "["}).run("check")
    assert result.exit_code == 2
    assert all(line.startswith("buildgen: ") for line in result.stderr.splitlines())
    assert "\x1b" not in result.stderr


INJECTION = '")\nfail("'
TOML_INJECTION = json.dumps(INJECTION)


@pytest.mark.parametrize(
    "policy",
    [
        f"[generate]\nlibrary_name = {TOML_INJECTION}",
        '[generate]\nlibrary_name = "../../outside/{stem}"',
        f'[generate]\nrules = [{{ role = "library", attrs.tags = [{TOML_INJECTION}] }}]',
        f'[generate]\nrules = [{{ role = "library", attrs.{TOML_INJECTION} = 1 }}]',
        f'[[macros]]\nname = {TOML_INJECTION}\nrole = "library"',
        '[resolve]\nclock = "//a:b\\"]), fail([\\""',
        '[pip.hubs]\npypi = ["a\\u0000b"]',
        '[pip]\nmetadata = ["a\\u0000b"]',
        'extends = ["a\\u0000.toml"]',
    ],
)
def test_a_policy_value_stays_text(workspace, outside, policy):
    workspace.write({"buildgen.toml": policy, "BUILD": "", "tool.py": "import clock"})
    workspace.run("sync")
    nodes = ast.walk(ast.parse(workspace.read("BUILD")))
    assert {node.id for node in nodes if isinstance(node, ast.Name)} <= {"load", "py_library"}


def test_a_comment_that_adds_a_dep_stays_text(workspace):
    source = 'from lib import new\n# gazelle:include_dep //a:b"]+fail()+["\n'
    workspace.write(DRIFTED | {"app/main.py": source}).run("sync")
    assert isinstance(workspace.deps("//app:main"), list)
    assert "//lib:new" in workspace.deps("//app:main")
