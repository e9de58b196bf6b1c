"""What the cache spares a run, and that a cache in trouble only costs time."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.caching import age_all_files, change, checked, record_work
from support.trust import APP_SYNCED, DRIFTED, PIP_MODULE, finish, run, start
from support.workspace import LOAD, Workspace

from buildgen._workspace import cache, files

PROJECT = DRIFTED | {
    "MODULE.bazel": PIP_MODULE,
    "requirements.txt": "pyyaml==6.0\n",
    "buildgen.toml": 'extends = ["rules_python"]\nexclude = ["vendor/"]\n',
}


@pytest.fixture
def project(workspace):
    return workspace.write(PROJECT)


@pytest.fixture
def folder():
    return Path(os.environ["BUILDGEN_CACHE_DIR"])


def loaded_modules(workspace, command):
    result = run(workspace, command, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.returncode == 0
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def test_a_run_with_nothing_changed_loads_no_heavy_library(project):
    heavy = {"libcst", "pydantic", "httpx", "yaml", "packaging"}
    project.write(
        {
            "buildgen.toml": '[[forbid]]\nfrom = "//lib"\nto = "//app"\nreason = "layers"\n',
            "app/BUILD": f'{LOAD}py_library(name = "main", srcs = ["main.py"], tags = (["a"]))\n',
        }
    )
    assert loaded_modules(project, "sync") >= {"libcst", "pydantic"}
    for command in ("check", "check", "sync"):
        assert heavy.isdisjoint(loaded_modules(project, command))


def test_a_plain_first_sync_loads_neither_libcst_nor_pydantic(project):
    assert loaded_modules(project, "sync").isdisjoint({"libcst", "pydantic"})
    assert project.read("app/BUILD") == APP_SYNCED


def test_a_check_with_nothing_changed_reads_no_file(project, monkeypatch):
    age_all_files(monkeypatch)
    before, opened = project.findings(), []
    monkeypatch.setattr(files, "open", lambda path, *_, **__: opened.append(path), raising=False)
    assert project.findings() == before
    assert opened == []


def test_one_edit_rescans_one_file(project, monkeypatch):
    project.findings()
    work = record_work(monkeypatch)
    change(project, {"lib/old.py": "AGE = 2\n"})
    project.findings()
    assert work == ["lib/old.py"]


@pytest.mark.parametrize("place", [".", "another machine"])
def test_a_fresh_checkout_rescans_nothing(project, tmp_path, monkeypatch, place):
    before = project.findings()
    shutil.rmtree(project.root)
    checkout = Workspace(tmp_path / place / project.root.name)
    change(checkout, PROJECT)
    work = record_work(monkeypatch)
    assert checkout.findings() == before
    assert work == []


def test_no_cache_neither_writes_nor_reads(project, folder, monkeypatch):
    project.findings("--no-cache")
    assert list(folder.iterdir()) == []
    project.findings()
    work = record_work(monkeypatch)
    project.findings("--no-cache")
    assert set(work) == set(DRIFTED)


DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "binary": lambda path: path.write_bytes(bytes(range(256))),
    "one word changed": lambda path: path.write_bytes(path.read_bytes().replace(b"old", b"new")),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_corrupt_cache(project, folder, damage):
    before, tables = checked(project), sorted(folder.iterdir())
    assert tables
    for path in tables:
        damage(path)
    assert checked(project) == before
    assert sorted(folder.iterdir()) == tables


@pytest.mark.parametrize("place", [b"CREATE TABLE", b"seal BLOB", 18, 47])
def test_a_cache_with_a_damaged_header_is_replaced(project, folder, monkeypatch, place):
    before, (path,) = checked(project), folder.iterdir()
    data = bytearray(path.read_bytes())
    data[data.index(place) if isinstance(place, bytes) else place] ^= 0x80
    path.write_bytes(data)
    change(project, {"lib/old.py": "import os\n"})
    assert checked(project) == checked(project) == before
    work = record_work(monkeypatch)
    project.findings()
    assert work == []


def test_a_locked_cache_is_waited_for_once(project, folder, monkeypatch):
    before, (path,) = checked(project), folder.iterdir()
    monkeypatch.setattr(cache, "_PATIENCE_SECONDS", 0)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        tries, connect = [], sqlite3.connect
        monkeypatch.setattr(sqlite3, "connect", lambda *x, **y: tries.append(x) or connect(*x, **y))
        assert checked(project) == before
    assert (len(tries), path.exists()) == (1, True)


def test_a_python_without_sqlite_gets_no_cache(project, folder, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['_sqlite3'] = None")
    assert run(project, "sync", env={"PYTHONPATH": str(tmp_path)}).returncode == 0
    assert list(folder.iterdir()) == []


def test_a_cache_that_cannot_be_written(project, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("BUILDGEN_CACHE_DIR", str(tmp_path / "file/cache"))
    assert project.sync().stderr == ""
    assert project.read("app/BUILD") == APP_SYNCED


def test_a_user_without_a_home_gets_no_cache(project, monkeypatch):
    for variable in ("BUILDGEN_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(os.path, "expanduser", lambda path: path)
    project.sync()
    assert project.contents().keys() == PROJECT.keys()


def test_a_contended_cache(project, tmp_path):
    """Checkouts of one name write the same table."""
    other = Workspace(tmp_path / "other" / project.root.name)
    other.write(PROJECT | {"app/main.py": "import yaml\n"})
    checkouts = [project, other] * 2
    processes = [start(checkout, "check", "--format", "json") for checkout in checkouts]
    for checkout, process in zip(checkouts, processes, strict=True):
        assert finish(process).stdout == checked(checkout)


@pytest.mark.parametrize(("limit", "value"), [("MAX_CACHE_FILES", 3), ("MAX_CACHE_BYTES", 200_000)])
def test_the_folder_is_bounded(tmp_path, folder, monkeypatch, limit, value):
    monkeypatch.setattr(cache, limit, value)
    (folder / "not ours").touch()
    for number in range(8):
        Workspace(tmp_path / str(number)).write(PROJECT).findings()
    sizes = [path.stat().st_size for path in folder.iterdir() if path.name != "not ours"]
    assert 0 < len(sizes) <= min(cache.MAX_CACHE_FILES, 15)
    assert sum(sizes) <= cache.MAX_CACHE_BYTES
    assert (folder / "not ours").exists()


@pytest.mark.parametrize("name", ["lib/old.py", "buildgen.toml"])
def test_a_table_does_not_grow_with_edits(project, folder, monkeypatch, name):
    monkeypatch.setattr(cache, "MAX_SPARE_ENTRIES", 5)
    age_all_files(monkeypatch)  # or the stamps get their entry at a moment that the clock decides
    sizes = []
    for number in range(40):
        change(project, {name: f"# {number}\n"})
        project.findings()
        (path,) = folder.iterdir()
        with closing(sqlite3.connect(path)) as database:
            sizes += database.execute("SELECT count(*) FROM entries").fetchone()
    assert max(sizes[20:]) <= max(sizes[:20])
