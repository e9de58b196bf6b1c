"""The watcher keeps its hands off the files while git is at work."""

import pytest
from support.git import git
from support.repository import Repository
from support.watching import IN_STEP, WITH_NEW, WITH_OLD
from support.workspace import build_file, rule

ON_NEW = {"app/main.py": WITH_NEW, "app/BUILD": build_file(rule("main", "//lib:new"))}


@pytest.fixture
def branches(shop):
    """`main` is checked out. `topic` has drift, and conflicts with it in notes.txt."""
    shop.commit({"notes.txt": "start\n"})
    git(shop.root, "switch", "--create", "topic")
    shop.commit({"notes.txt": "topic\n", "app/main.py": WITH_NEW})
    git(shop.root, "switch", "main")
    return shop.commit({"notes.txt": "main\n"})


def run_into_conflict(root, *arguments):
    with pytest.raises(AssertionError):
        git(root, *arguments)
    assert "<<<<<<<" in (root / "notes.txt").read_text()


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("rebase", "rebase"),
        ("rebase --apply", "rebase or `git am`"),
        ("merge", "merge"),
        ("cherry-pick", "cherry-pick"),
    ],
)
def test_it_waits_out_a_conflict(branches, watch, command, name):
    watcher = watch()
    run_into_conflict(branches.root, *command.split(), "topic")
    watcher.until_said(f"waiting for git's {name} to end").linger()
    assert watcher.syncs == [None]
    git(branches.root, "checkout", "--theirs", "notes.txt")
    git(branches.root, "add", "notes.txt")
    git(branches.root, "-c", "core.editor=true", command.split()[0], "--continue")
    watcher.until_deps("//lib:new")
    assert watcher.syncs[1] is None


def test_it_does_not_start_in_a_rebase_that_has_stopped_to_edit(branches, watch):
    git(branches.root, "switch", "topic")
    editor = "sequence.editor=sed -i s/^pick/edit/"
    git(branches.root, "-c", editor, "rebase", "--interactive", "HEAD~")
    watcher = watch(ready=False).until_said("waiting for git's rebase to end")
    assert watcher.syncs == []
    git(branches.root, "rebase", "--continue")
    watcher.until_deps("//lib:new")


def test_it_waits_out_a_bisection(branches, watch):
    git(branches.root, "switch", "topic")
    branches.commit(ON_NEW)
    watcher = watch()
    git(branches.root, "bisect", "start", "HEAD", "HEAD~2")
    watcher.until_said("waiting for git's bisection to end").linger()
    assert git(branches.root, "status", "--porcelain") == ""
    git(branches.root, "bisect", "reset")
    watcher.until(lambda: len(watcher.reports) == 2)
    assert watcher.reports[1] == "No drift.\n"


def test_it_never_sees_half_of_a_slow_checkout(shop, watch):
    # Git writes app/BUILD, and is then held up before app/main.py.
    shop.commit({".gitattributes": "main.py filter=slow\n"})
    git(shop.root, "switch", "--create", "topic")
    shop.commit({"app/BUILD": ON_NEW["app/BUILD"], "app/main.py": WITH_NEW})
    git(shop.root, "switch", "main")
    watcher = watch()
    git(shop.root, "-c", "filter.slow.smudge=sleep 2; cat", "switch", "topic")
    watcher.until(lambda: len(watcher.syncs) > 1).linger()
    assert watcher.syncs == [None, None]
    assert git(shop.root, "status", "--porcelain") == ""


def test_a_stash_and_its_return(shop, watch):
    shop.commit()
    watcher = watch()
    watcher.next_report({"app/main.py": WITH_NEW})
    git(shop.root, "stash")
    watcher.until(lambda: len(watcher.syncs) == 3).linger()
    assert git(shop.root, "status", "--porcelain") == ""
    git(shop.root, "stash", "pop")
    watcher.until(lambda: len(watcher.syncs) == 4)
    shop.write({"app/main.py": WITH_OLD})
    watcher.until_deps("//lib:old")


def test_a_sync_that_git_overtakes_writes_nothing(shop, watch):
    shop.commit()
    watcher = watch()
    watcher.pause()
    shop.write({"app/main.py": WITH_NEW})
    watcher.until_paused()
    shop.write({".git/index.lock": ""})
    watcher.resume()
    watcher.until_said("index.lock")
    assert shop.deps("//app:main") == ["//lib:old"]


@pytest.mark.parametrize("place", ["top", "below the top", "worktree"])
def test_a_stale_lock_is_named(shop, watch, tmp_path, place):
    if place == "below the top":
        shop = Repository.create(tmp_path / "top" / "inner").write(IN_STEP)
        Repository(tmp_path / "top").commit()
    else:
        shop.commit()
    if place == "worktree":
        git(shop.root, "worktree", "add", tmp_path / "second")
        shop = Repository(tmp_path / "second")
    watcher = watch(workspace=shop)
    lock = shop.root / git(shop.root, "rev-parse", "--absolute-git-dir") / "index.lock"
    lock.touch()
    shop.write({"app/main.py": WITH_NEW})
    watcher.until_said(f"waiting for git to release {lock}. If no git is running, delete that")
    assert watcher.syncs == [None]
    lock.unlink()
    watcher.until_deps("//lib:new")
