"""Broken input gives a message that names the file, costs no dep, and lets the rest be synced."""

import errno
import os
from pathlib import Path

import pytest
from support.load_cycles import LOAD_CYCLES, NO_LOAD_CYCLE
from support.trust import APP_BUILD, DRIFTED, PIP_MODULE, places
from support.workspace import LOAD, MODULE, build_file, rule

from buildgen._workspace import files

CONFLICT = b"<<<<<<< HEAD\nA = 1\n=======\nA = 2\n>>>>>>> topic\n"
GLOBBED = LOAD + 'py_library(name = "main", srcs = glob(["**/*.py"]), deps = ["//lib:old"])\n'


def refuse(monkeypatch, owner, name, function, path):
    """Make `function` fail for one path. A file's mode would not stop root."""

    def guarded(given, *arguments, **options):
        if Path(given) == path:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return function(given, *arguments, **options)

    monkeypatch.setattr(owner, name, guarded, raising=False)


DAMAGE = {
    "conflict": lambda path, _: path.write_bytes(CONFLICT),
    "binary": lambda path, _: path.write_bytes(bytes(range(256))),
    "utf-16": lambda path, _: path.write_text("A = 1\n", encoding="utf-16"),
    "open bracket": lambda path, _: path.write_text("A = [(\n"),
    "link loop": lambda path, _: path.symlink_to(path.name),
    "dangling link": lambda path, _: path.symlink_to("nowhere"),
    "named pipe": lambda path, _: os.mkfifo(path),
    "unreadable": lambda path, patch: (path.touch(), refuse(patch, files, "open", open, path)),
}


@pytest.fixture(params=DAMAGE)
def damage(request, workspace, monkeypatch):
    def apply(name):
        (workspace.root / name).unlink(missing_ok=True)
        DAMAGE[request.param](workspace.root / name, monkeypatch)

    workspace.write(DRIFTED)
    return apply


def test_a_source(workspace, damage):
    damage("app/main.py")
    workspace.sync(status=1)
    assert places(workspace) == [("bad-source", "app/main.py")]
    assert workspace.read("app/BUILD") == APP_BUILD
    assert workspace.deps("//lib:new") == [":old"]


def test_a_syntax_error_that_only_a_full_parse_shows(workspace):
    source = "from lib import new\n" + "def f():\n    return 1\n" * 200 + "x = = 1\n"
    said = workspace.write(DRIFTED | {"app/main.py": source}).sync(status=1).stdout
    assert "app/main.py:402: bad-source" in said
    assert workspace.deps("//app:main") == ["//lib:new", "//lib:old"]


def test_a_build_file(workspace, damage):
    damage("lib/BUILD")
    before = workspace.contents()
    workspace.sync(status=1)
    assert ("bad-build-file", "lib/BUILD") in places(workspace)
    assert workspace.contents() == before


def test_a_policy(workspace, damage):
    damage("app/buildgen.toml")
    before = workspace.contents()
    result = workspace.run("sync")
    assert result.exit_code == 2
    assert result.stderr.startswith("buildgen: app/buildgen.toml: ")
    assert workspace.contents() == before


def test_a_lock_file(workspace, damage):
    build = build_file(rule("main", "@pypi//pyyaml"))
    workspace.write({"MODULE.bazel": PIP_MODULE, "app/BUILD": build, "app/main.py": "import yaml"})
    damage("requirements.txt")
    workspace.sync(status=1)
    assert ("bad-lock-file", "requirements.txt") in places(workspace)
    assert workspace.read("app/BUILD") == build


def test_a_loaded_file(workspace, damage):
    build = 'load(":names.bzl", "MORE")\n' + APP_BUILD.replace('.py"]', '.py"] + MORE')
    workspace.write({"app/BUILD": build, "app/more.py": "from lib import old\n"})
    damage("app/names.bzl")
    workspace.sync(status=1)
    assert ("bad-build-file", "app/names.bzl") in places(workspace)
    assert "//lib:old" in workspace.deps("//app:main")
    assert list(workspace.rules("app")) == ["main"]


def test_a_file_that_a_loaded_file_loads(workspace, damage):
    build = 'load(":names.bzl", "MORE")\n' + APP_BUILD.replace('.py"]', '.py"] + MORE')
    workspace.write({"app/BUILD": build, "app/names.bzl": 'load(":deep.bzl", "A")\nMORE = A\n'})
    damage("app/deep.bzl")
    workspace.sync(status=1)
    assert ("bad-build-file", "app/deep.bzl") in places(workspace)
    assert "//lib:old" in workspace.deps("//app:main")


@pytest.mark.parametrize(
    ("text", "found"), [(CONFLICT, [("bad-build-file", "app/deep.bzl")]), (b"A = = 1\n", [])]
)
def test_a_loaded_file_that_hides_no_sources(workspace, text, found):
    workspace.write(DRIFTED | {"app/BUILD": 'load(":names.bzl", "MORE")\n' + APP_BUILD})
    workspace.write({"app/names.bzl": 'load(":deep.bzl", "A")\nMORE = A\n', "app/deep.bzl": text})
    workspace.sync(status=len(found))
    assert places(workspace) == found
    assert workspace.deps("//app:main") == ["//lib:new"]


@pytest.mark.parametrize("name", ["MODULE.bazel", "WORKSPACE"])
def test_a_root_file_with_a_syntax_error(workspace, name):
    workspace.write(DRIFTED | {name: "a = = 1\n"}).sync(status=1)
    assert places(workspace) == [("bad-build-file", name)]
    assert workspace.deps("//app:main") == ["//lib:new"]


@pytest.mark.parametrize("name", ["MODULE.bazel", "WORKSPACE", ".bazelignore", "pyproject.toml"])
def test_a_root_file_that_cannot_be_opened(workspace, monkeypatch, name):
    before = workspace.write(DRIFTED | {name: ""}).contents()
    refuse(monkeypatch, files, "open", open, workspace.root / name)
    result = workspace.run("sync")
    assert (result.exit_code, result.stderr) == (2, f"buildgen: {name}: Permission denied\n")
    assert workspace.contents() == before


def test_a_module_file(workspace):
    build = build_file(rule("main", "@pypi//pyyaml"))
    workspace.write({"MODULE.bazel": PIP_MODULE.encode() + CONFLICT, "requirements.txt": "pyyaml"})
    workspace.write({"app/BUILD": build, "app/main.py": "import yaml"})
    assert "MODULE.bazel:" in workspace.run("sync").output
    assert workspace.read("app/BUILD") == build


def test_an_included_module_file(workspace):
    workspace.write(DRIFTED | {"MODULE.bazel": MODULE + 'include("//lib:a.MODULE.bazel")\n'})
    workspace.write({"lib/a.MODULE.bazel": 'include(\n    "//lib:b.MODULE.bazel",\n)\n'})
    workspace.write({"lib/b.MODULE.bazel": "", "lib/spare.MODULE.bazel": CONFLICT}).sync()
    workspace.write({"lib/b.MODULE.bazel": "a = = 1\n"})
    assert places(workspace) == [("bad-build-file", "lib/b.MODULE.bazel")]


def test_a_baseline(workspace):
    workspace.write(DRIFTED | {"buildgen-baseline.json": CONFLICT})
    result = workspace.run("sync")
    assert result.exit_code == 2
    assert "buildgen-baseline.json" in result.stderr
    assert workspace.read("app/BUILD") == APP_BUILD


def test_duplicate_target_names(workspace):
    twice = APP_BUILD + rule("main")
    workspace.write(DRIFTED | {"app/BUILD": twice})
    assert "'main' is already used on line 5" in workspace.sync(status=1).stdout
    assert places(workspace) == [("bad-build-file", "app/BUILD")]
    assert workspace.read("app/BUILD") == twice


def test_a_load_cycle(workspace):
    build = 'load(":a.bzl", "MORE")\n' + APP_BUILD.replace('.py"]', '.py"] + MORE')
    workspace.write(DRIFTED | {"app/BUILD": build})
    workspace.write({"app/a.bzl": 'load(":b.bzl", "B")\nMORE = B\n'})
    workspace.write({"app/b.bzl": 'load(":a.bzl", "MORE")\nB = MORE\n'})
    assert "load cycle: //app:b.bzl loads //app:a.bzl" in workspace.sync(status=1).stdout
    assert workspace.read("app/BUILD") == build


@pytest.mark.parametrize("files", LOAD_CYCLES.values(), ids=LOAD_CYCLES)
def test_a_load_cycle_whose_values_are_not_used(workspace, files):
    build = '# Tools.\nload(":a.bzl", "A")\n' + APP_BUILD
    workspace.write(DRIFTED | files | {"app/BUILD": build})
    said = workspace.sync(status=1).stdout
    assert "app/BUILD:2: bad-build-file: cannot read this BUILD file: load cycle: //" in said
    assert workspace.read("app/BUILD") == build
    assert workspace.deps("//lib:new") == [":old"]


def test_a_load_cycle_comes_and_goes_between_cached_runs(workspace):
    workspace.write(DRIFTED | {"app/BUILD": 'load(":a.bzl", "A")\n' + APP_BUILD})
    workspace.write(LOAD_CYCLES["of two"] | {"app/b.bzl": "B = 1\n"}).sync()
    said = workspace.write(LOAD_CYCLES["of two"]).run("check").stdout
    assert "load cycle: //app:a.bzl loads //app:b.bzl loads //app:a.bzl" in said
    assert workspace.write({"app/b.bzl": "B = 2\n"}).findings() == []


def test_what_only_looks_like_a_load_cycle(workspace):
    workspace.write(DRIFTED | NO_LOAD_CYCLE | {"app/BUILD": 'load(":a.bzl", "A")\n' + APP_BUILD})
    workspace.sync()
    assert workspace.deps("//app:main") == ["//lib:new"]


def test_an_alias_cycle(workspace):
    aliases = 'alias(name = "a", actual = ":b")\nalias(name = "b", actual = ":a")\n'
    workspace.write(DRIFTED | {"app/BUILD": build_file(rule("main", ":a"), aliases)}).sync()
    assert workspace.deps("//app:main") == [":a", "//lib:new"]


@pytest.mark.parametrize("target", ["loop", ".", ".."])
def test_a_folder_link_that_loops(workspace, target):
    workspace.write(DRIFTED | {"app/BUILD": GLOBBED})
    (workspace.root / "app/loop").symlink_to(target)
    workspace.sync()
    assert places(workspace) == [("bad-path", "app/loop")]
    assert workspace.deps("//app:main") == ["//lib:new", "//lib:old"]


@pytest.mark.parametrize("build", [GLOBBED, APP_BUILD.replace('.py"', '.py", "sub/more.py"')])
def test_an_unreadable_folder(workspace, monkeypatch, build):
    workspace.write(DRIFTED | {"app/BUILD": build, "app/sub/more.py": "from lib import old\n"})
    sources = workspace.attr("//app:main", "srcs")
    with monkeypatch.context() as patch:
        refuse(patch, os, "scandir", os.scandir, workspace.root / "app/sub")
        result = workspace.run("sync")
    assert "app/sub:1: bad-path (warning): cannot list app/sub: Permission denied" in result.stdout
    assert workspace.deps("//app:main") == ["//lib:new", "//lib:old"]
    assert workspace.attr("//app:main", "srcs") == sources


def test_sources_behind_a_dangling_folder_link_are_not_deleted(workspace):
    build = build_file(rule("main", "//lib:old", srcs=["mounted/main.py"]))
    workspace.write(DRIFTED | {"app/BUILD": build}).write({"app/main.py": None})
    (workspace.root / "app/mounted").symlink_to("../../not mounted")
    workspace.sync()
    assert workspace.read("app/BUILD") == build


def test_folders_with_the_names_of_files(workspace):
    workspace.write(DRIFTED | {"app/odd.py/notes": "", "docs/BUILD/notes": "", "docs/a.py": "A=1"})
    workspace.sync()
    assert workspace.deps("//app:main") == ["//lib:new"]
    assert (workspace.root / "docs/BUILD/notes").exists()


def test_outside_a_workspace(workspace):
    result = workspace.write({"MODULE.bazel": None}).run("check")
    assert result.exit_code == 2
    assert "create a MODULE.bazel" in result.stderr
