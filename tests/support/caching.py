"""Looks at what the cache spares a run, and whether it changes the answer."""

import itertools
import os
import time
from types import SimpleNamespace

from buildgen._facts.tasks import Worker
from buildgen._workspace import files

_STAMPS = itertools.count(10**18, 10**9)


def age_all_files(monkeypatch):
    """The clock is an hour ahead, so that the cache trusts sizes and times as of old files."""
    clock = SimpleNamespace(time_ns=lambda: time.time_ns() + 3600 * 10**9)
    monkeypatch.setattr(files, "time", clock)


def change(workspace, contents):
    """Write files, each with a time that none had before, as if the clock had ticked."""
    workspace.write(contents)
    for name, content in contents.items():
        if content is not None:
            os.utime(workspace.root / name, ns=(next(_STAMPS),) * 2)


def record_work(monkeypatch):
    """A list that collects the path of each file that is scanned or evaluated."""
    paths, run = [], Worker.run

    def recording(worker, task):
        paths.append(task.path)
        return run(worker, task)

    monkeypatch.setattr(Worker, "run", recording)
    return paths


def checked(workspace, *arguments):
    """The outcome of a check, once it is known to be the same without the cache."""
    command = ("check", "--format", "json", *arguments)
    cached, fresh = workspace.run(*command), workspace.run(*command, "--no-cache")
    assert (cached.exit_code, cached.output) == (fresh.exit_code, fresh.output)
    return cached.output
