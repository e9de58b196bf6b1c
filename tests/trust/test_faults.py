"""After a kill, a full disk or a second sync, every BUILD file is whole and the job can be done."""

import errno
import itertools
import os
import resource
import signal
from pathlib import Path

import pytest
from support.trust import APP_BUILD, APP_SYNCED, DRIFTED, finish, run, start
from support.workspace import Workspace, build_file, rule

from buildgen import _apply
from buildgen._edit import apply as editor
from buildgen._workspace import writing

# Half of these edits would be another workspace: a new file is placed, and a dep moves with it.
MOVED = DRIFTED | {
    "lib/BUILD": build_file(rule("gone"), rule("new", ":gone"), rule("old")),
    "lib/new.py": "from fresh import gone\n",
    "fresh/gone.py": "from lib import old\n",
}


@pytest.fixture
def synced(tmp_path):
    """What an undisturbed sync makes of MOVED."""
    undisturbed = Workspace.create(tmp_path / "undisturbed").write(MOVED)
    undisturbed.sync()
    return undisturbed.contents()


def assert_whole(workspace, old, new):
    now = workspace.contents()
    for name in old.keys() | new.keys():
        assert now.get(name) in (old.get(name), new.get(name)), name


def disturb_step(patch, number, disturb):
    """Call `disturb` at one of the moments before and after each change to the disk."""
    steps = itertools.count()

    def stepping(function):
        def step(*arguments):
            if next(steps) == number:
                disturb()
            result = function(*arguments)
            if next(steps) == number:
                disturb()
            return result

        return step

    patch.setattr(os, "replace", stepping(os.replace))
    patch.setattr(writing, "open", stepping(open), raising=False)


def test_a_kill_at_each_step_of_writing(tmp_path, synced):
    for step in itertools.count():
        workspace = Workspace.create(tmp_path / str(step)).write(MOVED)
        old = workspace.contents()
        if (child := os.fork()) == 0:
            try:
                patch = pytest.MonkeyPatch()
                disturb_step(patch, step, lambda: os.kill(os.getpid(), signal.SIGKILL))
                workspace.run("sync", "--no-cache")
            finally:
                os._exit(0)
        was_killed = os.WIFSIGNALED(os.waitpid(child, 0)[1])
        assert_whole(workspace, old, synced)
        assert workspace.run("sync").exit_code == 0
        assert workspace.contents() == synced
        if not was_killed:
            break
    assert step == 16  # three BUILD files and the journal, each created and renamed


@pytest.mark.parametrize("step", range(16))
def test_ctrl_c_while_writing_leaves_all_or_nothing(workspace, synced, monkeypatch, step):
    old = workspace.write(MOVED).contents()
    disturb_step(monkeypatch, step, lambda: signal.raise_signal(signal.SIGINT))
    result = workspace.run("sync", "--no-cache")
    assert (result.exit_code, result.output) == (130, "")
    assert workspace.contents() in (old, synced)


def failing_with(code):
    def fail():
        raise OSError(code, os.strerror(code))

    return fail


@pytest.mark.parametrize("step", range(9))
def test_a_disk_that_fills_up(workspace, synced, monkeypatch, step):
    old = workspace.write(MOVED).contents()
    disturb_step(monkeypatch, step, failing_with(errno.ENOSPC))
    result = workspace.run("sync", "--no-cache")
    assert result.exit_code == 2
    assert "No space left on device; nothing was written" in result.stderr
    assert workspace.contents() == old
    workspace.sync()
    assert workspace.contents() == synced


def test_a_write_that_is_cut_short(workspace):
    old = workspace.write(MOVED).contents()
    result = run(workspace, "sync", limits={resource.RLIMIT_FSIZE: 100})
    assert result.returncode == 2
    assert "cannot write app/BUILD: File too large" in result.stderr
    assert workspace.contents() == old


def test_a_rename_that_fails_is_made_up_for(workspace, synced, monkeypatch):
    old = workspace.write(MOVED).contents()
    disturb_step(monkeypatch, 12, failing_with(errno.EBUSY))
    result = workspace.run("sync", "--no-cache")
    assert result.exit_code == 2
    assert "cannot replace fresh/BUILD" in result.stderr
    assert_whole(workspace, old, synced)
    workspace.sync()
    assert workspace.contents() == synced


def test_an_edit_after_an_interrupted_sync_is_not_overwritten(workspace, monkeypatch):
    disturb_step(monkeypatch, 10, failing_with(errno.EIO))
    assert workspace.write(MOVED).run("sync", "--no-cache").exit_code == 2
    workspace.write({"app/BUILD": "# Mine.\n" + APP_BUILD}).sync()
    assert workspace.read("app/BUILD") == "# Mine.\n" + APP_SYNCED


def test_a_read_only_file(workspace):
    (workspace.write(DRIFTED).root / "app/BUILD").chmod(0o444)
    result = workspace.run("sync")
    assert result.exit_code == 1
    assert "app/BUILD:1: write-failed: this file was not changed: It is read-only" in result.stdout
    assert workspace.read("app/BUILD") == APP_BUILD
    assert workspace.deps("//lib:new") == [":old"]
    (workspace.root / "app/BUILD").chmod(0o644)
    workspace.sync()
    assert workspace.read("app/BUILD") == APP_SYNCED


def test_a_read_only_root(workspace, monkeypatch):
    """Only a change to several files needs the journal."""

    def open_unless_in_root(path, mode):
        if Path(path).parent == workspace.root:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return open(path, mode)

    monkeypatch.setattr(writing, "open", open_unless_in_root, raising=False)
    old = workspace.write(DRIFTED).contents()
    result = workspace.run("sync")
    assert result.exit_code == 2
    assert f"in {workspace.root}: Permission denied; nothing was written" in result.stderr
    assert workspace.contents() == old
    workspace.sync("app")
    assert workspace.read("app/BUILD") == APP_SYNCED


@pytest.mark.parametrize("folder", ["app", "fresh", "lib"])
def test_no_dep_names_a_target_that_could_not_be_written(workspace, synced, monkeypatch, folder):
    def open_unless_in_folder(path, mode):
        if Path(path).parent.name == folder:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return open(path, mode)

    with monkeypatch.context() as patch:
        patch.setattr(writing, "open", open_unless_in_folder, raising=False)
        result = workspace.write(MOVED).run("sync")
    assert result.exit_code == 1
    assert f"{folder}/BUILD:1: write-failed" in result.stdout
    packages = [name.partition("/")[0] for name in workspace.contents() if name.endswith("BUILD")]
    targets = [(package, name) for package in packages for name in workspace.rules(package)]
    for package, name in targets:
        for dep in workspace.deps(f"//{package}:{name}"):
            home, _, wanted = dep.removeprefix("//").partition(":")
            assert (home or package, wanted) in targets
    workspace.sync()
    assert workspace.contents() == synced


@pytest.mark.parametrize(
    ("module", "function"),
    [(editor, "apply_edits"), (_apply, "destination")],
    ids=["edit", "write"],
)
@pytest.mark.parametrize("name", ["lib/BUILD", "fresh/BUILD"])
def test_a_file_saved_during_the_sync_wins(workspace, monkeypatch, module, function, name):
    old, original = workspace.write(MOVED).contents(), getattr(module, function)

    def save_then_go_on(*arguments):
        workspace.write({name: "# Mine.\n"})
        return original(*arguments)

    monkeypatch.setattr(module, function, save_then_go_on)
    result = workspace.run("sync")
    assert workspace.read(name) == "# Mine.\n"
    assert result.exit_code != 0
    assert workspace.contents().keys() <= {*old, "fresh/BUILD"}


def test_several_syncs_at_once(workspace, synced):
    workspace.write(MOVED)
    results = [finish(process) for process in [start(workspace, "sync") for _ in range(3)]]
    assert [result.returncode for result in results] == [0, 0, 0]
    assert [result.stdout for result in results].count("No drift.\n") == 2
    assert workspace.contents() == synced


def test_a_file_system_without_locks(workspace, synced, monkeypatch):
    monkeypatch.setattr("fcntl.flock", lambda *_: failing_with(errno.ENOLCK)())
    workspace.write(MOVED).sync()
    assert workspace.contents() == synced


def test_a_workspace_that_is_gone(workspace):
    prelude = f"import shutil; shutil.rmtree({str(workspace.root)!r})"
    result = run(workspace, "sync", prelude=prelude)
    assert (result.returncode, result.stderr) == (2, "buildgen: No such file or directory\n")
