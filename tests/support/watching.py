"""Runs `buildgen sync --watch` as a process of its own, and waits for what it does."""

import json
import re
import time
from pathlib import Path

from support.trust import start
from support.workspace import build_file, rule

ENDS = "buildgen: watching for changes\n"
WITH_OLD, WITH_NEW = "from lib import old\n", "from lib import new\n"
IN_STEP = {
    "app/BUILD": build_file(rule("main", "//lib:old")),
    "app/main.py": WITH_OLD,
    "lib/BUILD": build_file(rule("new"), rule("old")),
    "lib/new.py": "AGE = 0\n",
    "lib/old.py": "AGE = 1\n",
}
# Notes what each sync is told. While the file `pause` exists, a sync stops before it writes.
_SPY = """
import json, os, time
from buildgen import _pipeline
from buildgen._watch import watcher

def noting(self, touched=None, sync=_pipeline.Resident.sync):
    with open({folder!r} + "/syncs", "a") as log:
        log.write(json.dumps(None if touched is None else sorted(touched)) + "\\n")
    return sync(self, touched)

def pausing(self, name, stage=watcher.Watcher._stage):
    if name == "write" and os.path.exists({folder!r} + "/pause"):
        open({folder!r} + "/paused", "w").close()
        while os.path.exists({folder!r} + "/pause"):
            time.sleep(0.01)
    stage(self, name)

_pipeline.Resident.sync, watcher.Watcher._stage = noting, pausing
"""


class Watch:
    def __init__(self, workspace, folder, *arguments, prelude="", paused=False, log=None):
        self.workspace = workspace
        self._folder = folder
        self._log = log or folder / "output"
        (folder / "syncs").touch()
        if paused:
            self.pause()
        prelude = _SPY.format(folder=str(folder)) + prelude
        with open(self._log, "w") as output:
            options = {"prelude": prelude, "stdout": output, "stderr": output}
            self.process = start(workspace, "sync", "--watch", *arguments, **options)

    @property
    def output(self):
        return self._log.read_text()

    @property
    def reports(self):
        return re.findall(f"^buildgen: syncing\n(.*?)^{ENDS}", self.output, re.M | re.S)

    @property
    def syncs(self):
        """What each sync was told had changed."""
        lines = (self._folder / "syncs").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines]

    @property
    def inodes_watched(self):
        infos = "".join(x.read_text() for x in Path(f"/proc/{self.process.pid}/fdinfo").iterdir())
        return {int(x, 16) for x in re.findall(r"^inotify wd:\w+ ino:(\w+)", infos, re.M)}

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert self.process.poll() is None or condition(), self.output
            assert time.monotonic() < deadline, self.output
            time.sleep(0.01)
        return self

    def until_said(self, words):
        return self.until(lambda: words in self.output)

    def until_deps(self, *deps, of="//app:main"):
        """Also until that is reported, so that the sync is over."""
        package, _, name = of[2:].partition(":")

        def is_done():
            has_file = (self.workspace.root / package / "BUILD").exists()
            target = self.workspace.rules(package).get(name) if has_file else None
            return target and target.get("deps", []) == list(deps) and self.output.endswith(ENDS)

        return self.until(is_done)

    def next_report(self, files):
        count = len(self.reports)
        self.workspace.write(files)
        return self.until(lambda: len(self.reports) > count).reports[count]

    def linger(self):
        """Give it the time to do what it should not. A slow machine can only hide a fault."""
        time.sleep(1.3)
        assert self.process.poll() is None, self.output

    def pause(self):
        (self._folder / "pause").touch()

    def until_paused(self):
        return self.until((self._folder / "paused").exists)

    def resume(self):
        (self._folder / "pause").unlink()
