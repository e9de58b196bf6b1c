"""The ways in which editors save, and files that are half typed."""

import os

import pytest
from support.watching import IN_STEP, WITH_NEW
from support.workspace import build_file, rule

# Only a full parse finds this, and the import is gone.
HALF_TYPED = "def main():\n    return 1 +\n"
PATIENT = """
from buildgen._watch import unfinished
unfinished._SAVING_SECONDS = unfinished._TYPING_SECONDS = 600
"""


def test_a_sync_is_told_of_all_changes_since_the_last(shop, watch):
    watcher = watch()
    watcher.next_report({"app/main.py": WITH_NEW})
    watcher.next_report({"app/.main.py.swp": "swap", "app/main.py": "AGE = 2\n"})
    first, second, third = watcher.syncs
    assert (first, second) == (None, ["app/main.py"])
    assert {"app/.main.py.swp", "app/BUILD", "app/main.py"} <= set(third)


def test_a_save_by_rename(shop, watch):
    watcher = watch()
    shop.write({"app/main.py.tmp": WITH_NEW}).move("app/main.py.tmp", "app/main.py")
    watcher.until_deps("//lib:new")


@pytest.mark.parametrize("gap", [None, ""], ids=["moved away", "emptied"])
def test_the_gap_in_a_slow_save_is_waited_out(shop, watch, gap):
    watcher = watch(prelude=PATIENT)
    shop.write({"app/main.py": gap})
    watcher.linger()
    assert len(watcher.syncs) == 1
    shop.write({"app/main.py": WITH_NEW})
    watcher.until_deps("//lib:new")


def test_a_file_that_stays_empty_is_synced(shop, watch):
    watcher = watch()
    shop.write({"app/main.py": ""})
    watcher.until_deps()


def test_a_save_during_the_first_sync_is_not_missed(shop, watch):
    watcher = watch(paused=True, ready=False).until_paused()
    shop.write({"app/main.py": WITH_NEW})
    watcher.resume()
    watcher.until_deps("//lib:new")


def test_a_sync_that_a_save_overtakes_writes_nothing(shop, watch):
    watcher = watch()
    watcher.pause()
    shop.write({"app/main.py": "AGE = 2\n"})
    watcher.until_paused()
    shop.write({"app/main.py": IN_STEP["app/main.py"] + WITH_NEW})
    watcher.linger()
    watcher.resume()
    watcher.until_deps("//lib:new", "//lib:old")
    assert "removed" not in watcher.output and "nothing was written" not in watcher.output
    assert watcher.syncs[2] is None


@pytest.mark.parametrize(
    ("path", "half", "whole"),
    [
        ("lib/new.py", HALF_TYPED, "AGE = 2\n"),
        ("lib/BUILD", "py_library(name = \n", IN_STEP["lib/BUILD"]),
        ("lib/defs.bzl", "def macro(:\n", "AGE = 1\n"),
        ("lib/draft.py", HALF_TYPED, None),
        ("fresh/draft.py", HALF_TYPED, None),
    ],
)
def test_it_waits_for_a_half_typed_file(shop, watch, path, half, whole):
    watcher = watch(prelude=PATIENT if whole else "")
    shop.write({path: half})
    watcher.until_said(f"buildgen: waiting for {path} to parse (line ")
    shop.write({"app/main.py": WITH_NEW})
    watcher.linger()
    assert len(watcher.syncs) == 1
    shop.write({path: whole})
    watcher.until_deps("//lib:new")


def test_an_abandoned_file_holds_up_nothing_and_costs_no_dep(shop, watch):
    watcher = watch()
    shop.write({"app/main.py": HALF_TYPED, "lib/new.py": "from lib import old\n"})
    watcher.until_said("waiting for app/main.py")
    os.utime(shop.root / "app/main.py", (0, 0))
    watcher.until_deps(":old", of="//lib:new").until_said("app/main.py:2: bad-source")
    assert shop.deps("//app:main") == ["//lib:old"]


def test_a_file_that_was_broken_before_holds_up_nothing(shop, watch):
    shop.write({"lib/old.py": HALF_TYPED})
    watcher = watch(prelude=PATIENT)
    shop.write({"app/main.py": WITH_NEW})
    watcher.until_deps("//lib:new")


def test_a_bad_policy_is_reported_once_and_ends_nothing(shop, watch):
    shop.write({"buildgen.toml": "exclude = ["})
    watcher = watch()
    assert watcher.reports[0].startswith("buildgen: buildgen.toml")
    shop.write({"app/main.py": WITH_NEW})
    watcher.until(lambda: len(watcher.syncs) == 2)
    shop.write({"buildgen.toml": "exclude = []\n"})
    watcher.until_deps("//lib:new")
    assert watcher.output.count("buildgen.toml") == 1
    assert watcher.syncs[1] is None


def test_its_own_writes_do_not_wake_it(shop, watch):
    shop.write({"lib/rules.txt": IN_STEP["lib/BUILD"], "lib/BUILD": None})
    (shop.root / "lib/BUILD").symlink_to("rules.txt")
    shop.write({"app/main.py": WITH_NEW, "lib/new.py": "from lib import old\n"})
    watcher = watch()
    assert "in 2 BUILD files" in watcher.output
    watcher.linger()
    assert watcher.syncs == [None]


def test_an_edit_to_a_file_that_it_wrote_wakes_it(shop, watch):
    shop.write({"app/main.py": WITH_NEW})
    watcher = watch()
    assert "added //lib:new" in watcher.next_report({"app/BUILD": build_file(rule("main"))})


def test_the_scratch_files_of_editors_do_not_wake_it(shop, watch):
    watcher = watch()
    names = [".main.py.swp", "main.py~", "4913", "#main.py#", "main.py___jb_tmp___"]
    shop.write({f"app/{name}": "x" for name in [*names, "__pycache__/main.cpython-311.pyc"]})
    (shop.root / "app/.#main.py").symlink_to("someone@host.1")
    watcher.linger()
    assert watcher.syncs == [None]


def test_a_growing_log_does_not_put_the_sync_off(shop, watch):
    watcher = watch()
    shop.write({"app/main.py": WITH_NEW})
    with open(shop.root / "server.log", "wb", buffering=0) as log:
        watcher.until(lambda: log.write(b"line\n") and shop.deps("//app:main") == ["//lib:new"])


def test_a_save_to_a_file_of_gazelles_directives(shop, watch):
    files = {"BUILD": "# gazelle:directive_file more.cfg\n", "app/main.py": "import far\n"}
    shop.write(files | {"more.cfg": "resolve py far //lib:old\n"})
    watcher = watch()
    shop.write({"more.cfg": "resolve py far //lib:new\n"})
    watcher.until_deps("//lib:new")
