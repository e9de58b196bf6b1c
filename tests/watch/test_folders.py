"""Which folders are watched, and changes that no single event tells of."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from support.watching import IN_STEP, WITH_NEW, WITH_OLD
from support.workspace import build_file, rule

TOOL = {"BUILD": build_file(rule("tool")), "tool.py": WITH_OLD}


def below(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def inodes(root, *folders):
    return {(root / folder).stat().st_ino for folder in folders}


def test_what_a_sync_skips_is_neither_watched_nor_wakes_it(shop, watch, tmp_path):
    (tmp_path / "output" / "deep").mkdir(parents=True)
    (shop.root / "bazel-out").symlink_to(tmp_path / "output")
    skipped = ["ignored/deep", "env/lib", "nested/deep", "bazel-out/deep", ".git/deep"]
    shop.write({".bazelignore": "ignored\n", "env/pyvenv.cfg": "", "nested/MODULE.bazel": ""})
    shop.write({f"{folder}/a.py": "" for folder in skipped})
    watcher = watch()
    assert watcher.inodes_watched == inodes(shop.root, "", "app", "lib", "env", "nested")
    shop.write({f"{folder}/b.py": "x = 1" for folder in [*skipped, "env", "nested"]})
    (shop.root / "bazel-out").unlink()
    (shop.root / "bazel-bin").symlink_to(tmp_path / "output")
    watcher.linger()
    assert watcher.syncs == [None]


@pytest.mark.parametrize("folder", ["tools/deep", "node_modules", "bazel-tools", "4913"])
def test_a_new_folder_is_synced_and_then_watched(shop, watch, folder):
    watcher = watch()
    shop.write(below(folder, TOOL))
    watcher.until_deps("//lib:old", of=f"//{folder}:tool")
    shop.write({f"{folder}/tool.py": WITH_NEW})
    watcher.until_deps("//lib:new", of=f"//{folder}:tool")


def test_a_folder_that_is_moved_in_whole_and_then_replaced(shop, watch):
    watcher = watch()
    for text, dep in [(WITH_OLD, "//lib:old"), (WITH_NEW, "//lib:new")]:
        shop.write(below("../outside/deep", TOOL | {"tool.py": text}))
        shutil.rmtree(shop.root / "tools", ignore_errors=True)
        shop.move("../outside", "tools")
        watcher.until_deps(dep, of="//tools/deep:tool")
    assert watcher.syncs[-1] is None
    shop.write({"tools/deep/tool.py": WITH_OLD})
    watcher.until_deps("//lib:old", of="//tools/deep:tool")


@pytest.mark.parametrize(
    ("border", "text"),
    [
        (".bazelignore", "tools\n"),
        ("tools/MODULE.bazel", ""),
        ("REPO.bazel", 'ignore_directories(["to*"])\n'),
    ],
)
def test_a_folder_that_joins_the_workspace(shop, watch, border, text):
    shop.write(below("tools", TOOL) | {border: text})
    watcher = watch()
    shop.write({border: None})
    watcher.until_deps("//lib:old", of="//tools:tool")
    shop.write({"tools/tool.py": WITH_NEW})
    watcher.until_deps("//lib:new", of="//tools:tool")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("REPO.bazel", 'ignore_directories(["tools"])\n'),
        (".bazelrc", "build --deleted_packages=tools\n"),
        ("ignored/more.rc", "build --deleted_packages=tools\n"),
    ],
)
def test_an_edit_to_bazels_settings_brings_a_package_in(shop, watch, path, text):
    shop.write({".bazelignore": "ignored\n", ".bazelrc": "try-import %workspace%/ignored/more.rc"})
    shop.write(below("tools", TOOL) | {path: text})
    watcher = watch()
    assert shop.deps("//tools:tool") == []
    shop.write({path: "\n"})
    watcher.until_deps("//lib:old", of="//tools:tool")
    shop.write({"tools/tool.py": WITH_NEW})
    watcher.until_deps("//lib:new", of="//tools:tool")


def test_a_change_behind_a_symlink_is_told_by_every_name(shop, watch):
    shop.write({"../outside.py": WITH_OLD, "app/main.py": None, "data/rows.txt": "1"})
    (shop.root / "app/main.py").symlink_to("../../outside.py")
    (shop.root / "mirror").symlink_to("data")
    watcher = watch()
    shop.write({"../outside.py": WITH_NEW})
    watcher.until_deps("//lib:new")
    shop.write({"data/rows.txt": "2"})
    watcher.until(lambda: len(watcher.syncs) == 3)
    assert watcher.syncs[1] == ["app/main.py"]
    assert {"data/rows.txt", "mirror/rows.txt"} <= set(watcher.syncs[2])


def test_names_that_are_not_utf8_do_not_end_the_watch(shop, watch):
    os.mkdir(bytes(shop.root) + b"/\xfe")
    watcher = watch()
    shop.write({os.fsdecode(b"app/\xff.txt"): "", "app/main.py": WITH_NEW})
    watcher.until_deps("//lib:new")
    shop.write({"app/main.py": WITH_OLD})
    watcher.until_deps("//lib:old")


def test_a_save_that_the_kernel_drops_while_it_is_suspended(shop, watch):
    shop.write({"a~": "", "b~": ""})
    watcher = watch()
    watcher.process.send_signal(signal.SIGSTOP)
    os.waitpid(watcher.process.pid, os.WUNTRACED)
    for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())):
        os.utime(shop.root / "a~")
        os.utime(shop.root / "b~")  # the kernel would merge repeats of one event
    shop.write({"app/main.py": WITH_NEW})
    watcher.process.send_signal(signal.SIGCONT)
    watcher.until_deps("//lib:new")


def test_a_flood_of_events_is_not_trusted(shop, watch):
    watcher = watch()
    watcher.pause()
    shop.write({"app/main.py": IN_STEP["app/main.py"] + WITH_NEW})
    watcher.until_paused()
    shop.write({f"lib/{number}.txt": "" for number in range(1500)})
    watcher.resume()
    assert watcher.until(lambda: len(watcher.syncs) > 2).syncs[2] is None


@pytest.mark.parametrize(
    ("error", "setting"),
    [
        (
            "OSError('OS file watch limit reached. (Error { kind: MaxFilesWatch })')",
            "max_user_watches",
        ),
        (
            "notifier.WatchfilesRustInternalError('Too many open files (os error 24)')",
            "max_user_instances",
        ),
    ],
)
def test_a_limit_of_inotify_is_named(watch, error, setting):
    # The real limits are shared with every other process of the user.
    refuse = f"""
from buildgen._watch import notifier
def refuse(*arguments):
    raise {error}
notifier.RustNotify = refuse
"""
    watcher = watch(prelude=refuse, ready=False)
    assert watcher.process.wait(60) == 2
    assert f"Raise fs.inotify.{setting}" in watcher.output
