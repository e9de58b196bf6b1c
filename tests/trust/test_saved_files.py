"""Files as people save them give the same result as clean ones."""

import codecs
import os
from pathlib import Path

import pytest
from support.trust import APP_BUILD, APP_SYNCED, DRIFTED, PIP_MODULE, places, run
from support.workspace import LOAD, Workspace, build_file, rule


def crlf(data):
    return data.replace(b"\n", b"\r\n")


SAVED = {
    "crlf": crlf,
    "mixed line ends": lambda data: data.replace(b"\n", b"\r\n", 1),
    "byte-order mark": lambda data: codecs.BOM_UTF8 + data,
    "byte-order mark and crlf": lambda data: codecs.BOM_UTF8 + crlf(data),
    "no final newline": bytes.rstrip,
    "trailing spaces": lambda data: data.replace(b"\n", b"  \n"),
    "accents in a comment": lambda data: "# café\n".encode() + data,
}
any_saving = pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)

SOURCES = {
    "coding line": "# coding: latin-1\nNAME = 'é'\nfrom lib import new\n".encode("latin-1"),
    "coding line after a shebang": "#!/bin/py\n# coding: sjis\n'表'\nimport lib.new".encode("sjis"),
    "carriage returns": b"import os\rfrom lib import new\r",
    "tabs": b"def load():\n\tif True:\n\t\tfrom\tlib\timport\tnew\n",
    "form feeds": b"import os\n\x0c\n\x0cfrom lib import new\n",
    "one line": b"import os; from lib import (new,)",
    "python 2": b"import lib.new\ntry:\n  print 'hi', 0777\nexcept OSError, e:\n  exec `e`\n",
    "python 3.12": b"type Pair[T] = tuple[T, T]\nfrom lib import new\n",
}


@any_saving
def test_a_source(workspace, saved):
    workspace.write(DRIFTED | {"app/main.py": saved(b"import os\nfrom lib import new\n")}).sync()
    assert workspace.read("app/BUILD") == APP_SYNCED


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_a_source_of_another_age_or_land(workspace, source):
    workspace.write(DRIFTED | {"app/main.py": source}).sync()
    assert workspace.read("app/BUILD") == APP_SYNCED


BUILD_STYLES = SAVED | {
    "tabs": lambda data: data.replace(b"    ", b"\t"),
    "single quotes": lambda data: data.replace(b'"', b"'"),
    "one line": lambda data: data.replace(b"\n    ", b" ").replace(b",\n)", b")"),
    "latin-1 in a comment": lambda data: b"# caf\xe9\n" + data,
    "form feed": lambda data: data.replace(b"\n\n", b"\n\x0c\n"),
}


@pytest.mark.parametrize("saved", BUILD_STYLES.values(), ids=BUILD_STYLES)
def test_a_build_file_keeps_its_conventions(workspace, saved):
    workspace.write(DRIFTED | {"app/BUILD": saved(APP_BUILD.encode())}).sync()
    assert workspace.contents()["app/BUILD"] == saved(APP_SYNCED.encode())


@any_saving
def test_settings_files(workspace, saved):
    files = {
        "MODULE.bazel": PIP_MODULE,
        "buildgen.toml": '[resolve]\n"clock" = "@time//:clock"\n',
        "requirements.txt": "PyYAML==6.0.2\nsix==1.16.0\n",
        ".bazelignore": "first\nlast/\n",
        ".gitignore": "scratch.py\nnotes.py\n",
        "app/names.bzl": 'MAIN = ["main.py"]\n',
    }
    workspace.write(DRIFTED | {name: saved(text.encode()) for name, text in files.items()})
    unwanted = dict.fromkeys(["first/a.py", "last/a.py", "scratch.py", "notes.py"], "import lost")
    build = f'{LOAD}load(":names.bzl", "MAIN")\npy_library(name = "main", srcs = MAIN)\n'
    workspace.write(unwanted | {"app/main.py": "import clock, six, yaml", "app/BUILD": build})
    workspace.sync()
    assert workspace.deps("//app:main") == ["@pypi//pyyaml", "@pypi//six", "@time//:clock"]


ACCENTED = {
    "café/BUILD": build_file(rule("NAME")).replace("NAME", "crème"),
    "café/crème.py": "FAT = 30\n",
    "café/thé.py": "from café import crème\n",
    "my tools/run me.py": "import café.thé\n",
}


def test_names_with_spaces_and_accents(tmp_path):
    workspace = Workspace.create(tmp_path / "mon dépôt").write(ACCENTED)
    workspace.sync()
    [tea] = workspace.rules("café").keys() - {"crème"}
    assert workspace.deps(f"//café:{tea}") == [":crème"]
    [tool] = workspace.rules("my tools").values()
    assert (tool["srcs"], tool["deps"]) == (["run me.py"], [f"//café:{tea}"])


@pytest.mark.parametrize("utf8_mode", ["", "0"])
def test_the_c_locale(tmp_path, utf8_mode):
    usual, plain = (Workspace.create(tmp_path / name).write(ACCENTED) for name in ("é", "è"))
    result = run(plain, "sync", env={"LC_ALL": "C", "PYTHONUTF8": utf8_mode})
    assert (result.returncode, result.stdout) == (0, usual.run("sync").stdout)
    assert plain.contents() == usual.contents()


def test_a_terminal_that_cannot_show_a_name(workspace):
    workspace.write(ACCENTED | {"café/thé.py": "import 茶\n"})
    result = run(workspace, "check", env={"PYTHONIOENCODING": "cp1252"}, errors="replace")
    assert result.returncode == 1
    assert "nothing provides \\u8336" in result.stdout


def test_mode_and_owner_stay(workspace):
    build = workspace.write(DRIFTED).root / "app/BUILD"
    owner = os.getuid() or 4321  # only root can give a file away
    os.chown(build, owner, -1)
    build.chmod(0o750)
    workspace.sync()
    assert workspace.read("app/BUILD") == APP_SYNCED
    assert (build.stat().st_uid, build.stat().st_mode & 0o777) == (owner, 0o750)


def move_behind_link(workspace, name, new_place):
    (workspace.root / name).rename(new_place)
    (workspace.root / name).symlink_to(new_place)


def test_a_linked_source(workspace, tmp_path):
    move_behind_link(workspace.write(DRIFTED), "app/main.py", tmp_path / "elsewhere.py")
    workspace.sync()
    assert workspace.read("app/BUILD") == APP_SYNCED


def test_a_linked_build_file_stays_a_link(workspace):
    move_behind_link(workspace.write(DRIFTED), "app/BUILD", workspace.root / "app.BUILD")
    workspace.sync()
    assert (workspace.root / "app/BUILD").is_symlink()
    assert workspace.read("app.BUILD") == APP_SYNCED


def test_a_build_file_that_two_packages_share_is_left_alone(workspace):
    workspace.write(DRIFTED | {"twin/main.py": "from lib import old\n"})
    (workspace.root / "twin/BUILD").symlink_to("../app/BUILD")
    result = workspace.run("sync")
    assert result.exit_code == 1
    assert "app/BUILD:1: write-failed" in result.stdout
    assert workspace.read("app/BUILD") == APP_BUILD
    assert workspace.deps("//lib:new") == [":old"]


def test_a_linked_folder_is_a_package_too(workspace):
    workspace.write(DRIFTED | {"app/main.py": "from mirror import old\n"})
    (workspace.root / "mirror").symlink_to("lib")
    workspace.sync()
    assert workspace.deps("//app:main") == ["//mirror:old"]
    assert workspace.deps("//lib:new") == [":old"]


def test_a_linked_workspace(workspace, tmp_path):
    workspace.write(DRIFTED)
    (link := tmp_path / "link").symlink_to(workspace.root)
    Workspace(link / "lib").sync(str(link / "app"))
    assert workspace.read("app/BUILD") == APP_SYNCED
    assert workspace.deps("//lib:new") == []


@pytest.mark.parametrize("target", [".", "../cleaned away"])
def test_links_of_bazel_and_editors_are_passed_over(workspace, target):
    workspace.write(DRIFTED)
    (workspace.root / "bazel-workspace").symlink_to(target)
    Path(workspace.root, "app/.#main.py").symlink_to("someone@laptop.1234")
    workspace.sync()
    assert places(workspace) == []
    assert workspace.read("app/BUILD") == APP_SYNCED
