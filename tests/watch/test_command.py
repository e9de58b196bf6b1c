"""The flag, the output, and how the watcher ends and shares a workspace."""

import json
import re
import shutil
import signal
from pathlib import Path

import pytest
from support.trust import ALWAYS_POOL, DRIFTED, finish, start
from support.watching import WITH_NEW, WITH_OLD
from support.workspace import Workspace

BASELINE = "buildgen-baseline.json"
STRICT = {"buildgen.toml": '[severity]\nunresolved-import = "error"\n'}


@pytest.mark.parametrize("option", [["--diff"], ["--since", "HEAD"]])
def test_options_that_make_no_sense_with_it(shop, option):
    result = shop.run("sync", "--watch", *option)
    assert result.exit_code == 2
    assert f"--watch cannot be used with {option[0]}" in result.stderr


def test_a_plain_sync_does_not_import_watchfiles(shop):
    refuse = "import sys; sys.modules['watchfiles'] = None"
    assert finish(start(shop, "sync", prelude=refuse)).returncode == 0


def test_the_first_report_is_that_of_a_plain_sync(shop, watch, tmp_path):
    shop.write(DRIFTED | {"lib/old.py": "import nowhere\n"})
    twin = Workspace(shutil.copytree(shop.root, tmp_path / "twin"))
    assert watch().reports == [twin.run("sync").stdout]
    assert shop.contents() == twin.contents()


def test_paths_limit_the_edits(shop, watch):
    watcher = watch("app")
    shop.write({"lib/new.py": WITH_OLD, "app/main.py": WITH_NEW})
    watcher.until_deps("//lib:new")
    assert shop.deps("//lib:new") == []


def test_a_standing_finding_is_counted_but_not_repeated(shop, watch):
    shop.write(STRICT | {"lib/old.py": "import nowhere\n"})
    watcher = watch()
    report = watcher.next_report({"app/main.py": WITH_NEW + "import elsewhere\n"})
    assert "added //lib:new" in report and "elsewhere" in report and "2 errors to settle" in report
    assert "nowhere" not in report
    assert watcher.next_report({"lib/old.py": "AGE = 1\n"}) == "No drift; 1 error to settle.\n"
    assert "nowhere" in watcher.next_report({"lib/old.py": "import nowhere\n"})


def test_its_output_may_go_to_a_file_in_the_workspace(shop, watch):
    watcher = watch(log=shop.root / "watch.log")
    watcher.until(lambda: len(watcher.syncs) == 2).linger()
    assert (len(watcher.syncs), len(watcher.reports)) == (2, 1)


def test_the_baseline_is_followed_and_never_pruned(shop, watch):
    shop.write(STRICT | {"lib/old.py": "import nowhere\n"}).run("baseline")
    recorded = shop.read(BASELINE)
    watcher = watch()
    assert watcher.reports == ["No drift; 1 finding in the baseline.\n"]
    assert "not valid JSON" in watcher.next_report({BASELINE: "{"})
    assert "nowhere" in watcher.next_report({BASELINE: None})
    assert "in the baseline" in watcher.next_report({BASELINE: recorded})
    watcher.next_report({"lib/old.py": "AGE = 1\n", "app/main.py": WITH_NEW})
    assert shop.read(BASELINE) == recorded


def test_the_problem_matcher_of_the_manual_reads_a_report(shop, watch):
    tasks = Path(__file__).parents[2] / "docs/editors/tasks.json"
    (task,) = json.loads(tasks.read_text())["tasks"]
    pattern, background = (task["problemMatcher"][key] for key in ("pattern", "background"))
    policy = '[severity]\nunresolved-import = "warning"\n'
    shop.write(DRIFTED | {"buildgen.toml": policy, "lib/old.py": "import nowhere\n" + WITH_NEW})
    first, *lines, last = watch().output.splitlines()
    assert re.search(background["beginsPattern"], first)
    assert re.search(background["endsPattern"], last)
    matches = filter(None, (re.search(pattern["regexp"], line) for line in lines))
    problems = {(x[pattern["code"]], x[pattern["severity"]]): x[pattern["file"]] for x in matches}
    assert problems.keys() == {("unresolved-import", "warning"), ("cycle", None)}
    assert problems["unresolved-import", "warning"] == "lib/old.py"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("in_a_sync", [False, True])
def test_a_signal_ends_it_cleanly(shop, watch, number, in_a_sync):
    watcher = watch()
    if in_a_sync:
        watcher.pause()
        shop.write({"app/main.py": WITH_NEW})
        watcher.until_paused()
    contents, said = shop.contents(), watcher.output
    watcher.process.send_signal(number)
    assert watcher.process.wait(60) == 130
    assert (shop.contents(), watcher.output) == (contents, said)


def test_it_ends_when_the_workspace_is_gone(shop, watch):
    watcher = watch()
    shutil.rmtree(shop.root)
    assert watcher.process.wait(60) == 2
    assert "is gone" in watcher.output


def test_it_shares_the_workspace_with_a_plain_sync_and_another_watcher(shop, watch):
    watchers = watch(), watch()
    for text, dep in [(WITH_NEW, "//lib:new"), (WITH_OLD, "//lib:old")] * 2:
        shop.write({"app/main.py": text})
        assert finish(start(shop, "sync")).returncode == 0
        assert shop.deps("//app:main") == [dep]
    watchers[0].linger()
    counts = [len(watcher.syncs) for watcher in watchers]
    watchers[1].linger()
    assert [len(watcher.syncs) for watcher in watchers] == counts
    assert "nothing was written" not in "".join(watcher.output for watcher in watchers)
    assert shop.findings() == []


def test_forked_workers_leave_the_watch_intact(shop, watch):
    watcher = watch("--jobs=2", "--no-cache", prelude=ALWAYS_POOL)
    for text, dep in [(WITH_NEW, "//lib:new"), (WITH_OLD, "//lib:old")]:
        shop.write({"app/main.py": text})
        watcher.until_deps(dep)


def test_garbage_is_collected_when_it_is_idle(watch):
    cycle = """
import gc
gc.disable()
class Garbage:
    def __del__(self):
        print("collected", flush=True)
garbage = Garbage()
garbage.own = garbage
del garbage
"""
    watch(prelude=cycle).until_said("watching for changes\ncollected")
