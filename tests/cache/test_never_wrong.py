"""Whatever changes, the cached answer is the uncached one."""

import os
import shutil
from pathlib import Path

import pytest
from support.caching import age_all_files, change, checked, record_work
from support.git import git
from support.trust import DRIFTED, PIP_MODULE, run
from support.workspace import LOAD, PUBLIC, build_file, rule

import buildgen
from buildgen._workspace import files

LOADING = f'{LOAD}load(":names.bzl", "SRCS")\n{PUBLIC}py_library(name = "data", srcs = SRCS)\n'
PROJECT = DRIFTED | {
    "MODULE.bazel": PIP_MODULE,
    "requirements.txt": "-r more.txt\npyyaml==6.0\n",
    "more.txt": "six==1.16\n",
    "buildgen.toml": 'extends = ["base.toml"]\n[pip]\nmetadata = ["env"]\n',
    "base.toml": "",
    "env/pyvenv.cfg": "",
    "app/main.py": "import clock, six, yaml\nfrom lib import new\nfrom native import _fast\n",
    "all/BUILD": LOAD + 'py_library(name = "all", srcs = glob(["**/*.py"]))\n',
    "all/sub/one.py": "import lib.old\n",
    "data/BUILD": LOADING,
    "data/names.bzl": 'load(":deeper.bzl", "NAMES")\nSRCS = NAMES\n',
    "data/deeper.bzl": 'NAMES = ["a.py"]\n',
    "data/a.py": "import lib.old\n",
    "data/b.py": "import lib.new\n",
    "native/BUILD": PUBLIC,
    "native/notes.txt": "",
    "loose/tool.py": "import lib.old\n",
}
MANIFEST = "manifest:\n  modules_mapping: {clock: six}\n  pip_repository: {name: pypi}\n"
CHANGES = {
    "source of the same size": {"lib/new.py": "from lib import new\n"},
    "source deleted": {"lib/old.py": None},
    "source broken": {"app/main.py": "<<<<<<< HEAD\n"},
    "BUILD file": {"lib/BUILD": build_file(rule("new", ":old"), rule("old"))},
    "BUILD.bazel beside BUILD": {"lib/BUILD.bazel": build_file(rule("new"), public=False)},
    "BUILD file without Python": {"native/BUILD": PUBLIC + 'pybind_extension(name = "_fast")'},
    "file that a glob matches": {"all/two.py": "import lib.new\n"},
    "package that cuts a glob": {"all/sub/BUILD": ""},
    "module that shadows a wheel": {"yaml.py": "SAFE = True\n"},
    "package that shadows a module": {"lib/new/__init__.py": "NEW = True\n"},
    "loaded file": {"data/names.bzl": 'SRCS = ["b.py"]\n'},
    "file that a loaded file loads": {"data/deeper.bzl": 'NAMES = ["b.py"]\n'},
    "loaded file deleted": {"data/deeper.bzl": None},
    "lock file": {"requirements.txt": "-r more.txt\n"},
    "included lock file": {"more.txt": "clock==1.0\n"},
    "hub": {"MODULE.bazel": PIP_MODULE.replace("pypi", "deps")},
    "manifest": {"gazelle_python.yaml": MANIFEST},
    "installed metadata": {"env/six-1.16.dist-info/RECORD": "clock/__init__.py,,\n"},
    "policy": {"buildgen.toml": "remove_deps = false\nignore_imports = ['clock']\n"},
    "extended policy": {"base.toml": "ignore_imports = ['clock']\n"},
    "extended policy broken": {"base.toml": "ignore_import = []\n"},
    "policy of a subfolder": {"app/buildgen.toml": "enabled = false\n"},
    "directive": {"native/BUILD": PUBLIC + "# gazelle:python_generation_mode nonsense\n"},
    ".bazelignore": {".bazelignore": "loose\n"},
    ".gitignore": {".gitignore": "tool.py\n"},
    "nested workspace": {"loose/MODULE.bazel": ""},
}


@pytest.fixture
def project(workspace, monkeypatch):
    age_all_files(monkeypatch)
    return workspace.write(PROJECT)


@pytest.mark.parametrize("contents", CHANGES.values(), ids=CHANGES)
def test_a_change_and_its_undoing(project, contents):
    before = checked(project)
    change(project, contents)
    assert checked(project) != before
    change(project, {name: PROJECT.get(name) for name in contents})
    assert checked(project) == before


def test_a_same_size_edit_within_one_tick_of_the_clock(workspace, monkeypatch):
    monkeypatch.setattr(files, "_status", lambda result: str(result.st_size))  # times stand still
    monkeypatch.setattr(files, "_CLOCK_TICK_NS", 3600 * 10**9)
    before = checked(workspace.write(DRIFTED))
    assert checked(workspace.write({"app/main.py": "from lib import old\n"})) != before


def test_a_same_size_edit_that_restores_the_modification_time(project):
    before, path = checked(project), project.root / "lib/new.py"
    status = path.stat()
    path.write_text("from lib import new\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert checked(project) != before


def test_a_link_that_leads_elsewhere(project):
    link = project.root / "lib/new.py"
    outputs = set()
    for target in ("../data/a.py", "../data/b.py", "nowhere"):
        link.unlink()
        link.symlink_to(target)
        outputs.add(checked(project))
    assert len(outputs) == 3


def test_a_new_loader_rescans_the_sources(project):
    change(project, {"lib/old.py": 'Lazy("absent")\n'})
    assert "absent" not in checked(project)
    change(project, {"base.toml": 'loaders = ["Lazy"]\n'})
    assert "absent" in checked(project)


def test_a_metadata_folder_that_goes(project):
    before = checked(project)
    shutil.rmtree(project.root / "env")
    assert checked(project) != before


def test_other_paths(project):
    assert len({checked(project, *paths) for paths in ([], ["app"], ["lib"], [])}) == 3


def test_a_branch_switch(workspace, monkeypatch):
    root = workspace.write(PROJECT).root
    git(root, "init", "--initial-branch=main")
    outputs = {}
    for branch in ("main", "topic"):
        git(root, "checkout", "-B", branch)
        git(root, "add", "--all")
        git(root, "commit", "--message", branch)
        outputs[branch] = checked(workspace)
        if branch == "main":
            workspace.write(CHANGES["source of the same size"] | CHANGES["BUILD file"])
    git(root, "checkout", "main")
    work = record_work(monkeypatch)
    assert workspace.run("check", "--format", "json").output == outputs["main"] != outputs["topic"]
    assert work == []


def test_a_new_buildgen(workspace, tmp_path):
    installed = tmp_path / "site/buildgen"
    shutil.copytree(Path(buildgen.__file__).parent, installed)
    shutil.copytree(
        Path(__file__).parents[2] / "policies", installed / "_presets", dirs_exist_ok=True
    )
    env = {"PYTHONPATH": str(installed.parent)}
    assert run(workspace.write(DRIFTED), "check", env=env).returncode == 1
    with open(installed / "_plan/planner.py", "a") as code:
        code.write("Planner.plan = lambda self: Plan({}, [])\n")
    assert run(workspace, "check", env=env).returncode == 0
