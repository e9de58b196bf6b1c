"""`buildgen sync --watch`: its output and its signals."""

import os
import signal
import sys
from contextlib import closing
from pathlib import Path

from buildgen._baseline import Identity
from buildgen._cli.options import Run, echo, say
from buildgen._errors import describe
from buildgen._facts.survey import Settings
from buildgen._report import text
from buildgen._report.result import Result
from buildgen._watch.watcher import Done, Failed, Waiting, Watcher

# Editors find the start and the end of a report by these lines.
_BEGINS = "syncing"
_ENDS = "watching for changes"


def sync_on_save(run: Run, paths: tuple[str, ...]) -> None:
    root = run.root
    _end_cleanly_on_sigterm()
    settings = Settings(not run.no_cache, run.jobs)
    with closing(Watcher(root, run.paths(paths), settings, run.working)) as watcher:
        if sys.platform != "win32":  # events overflow unseen while the process is suspended
            signal.signal(signal.SIGCONT, lambda *_: watcher.distrust_events())
        reporter = _Reporter(root)
        for news in watcher.run():
            match news:
                case Done():
                    reporter.done(news)
                case Waiting(reason):
                    reporter.waiting(reason)
                case Failed(error):
                    reporter.failed(describe(error))


def _end_cleanly_on_sigterm() -> None:
    """As on Ctrl-C, all files are then written or none."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32":  # a pool ends its workers with this signal
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))


class _Reporter:
    """Says only what is new, which also lets the output go to a file in the workspace."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._standing: set[Identity] = set()
        self._failure = ""
        self._owes_report = True

    def done(self, done: Done) -> None:
        drift = [finding for finding in done.synced.findings if finding.is_drift]
        left = [finding for finding in done.synced.findings if not finding.is_drift]
        new = done.baseline.new(left)
        standing: set[Identity] = {finding.identity for finding in new}
        written = done.synced.build_files_written
        if done.synced.rewrites or standing != self._standing or self._owes_report:
            result = Result(self._root, drift + new, "", len(left) - len(new), written)
            say(_BEGINS)
            echo(text.render_synced(result, told=self._standing))
            say(_ENDS)
        self._standing, self._failure, self._owes_report = standing, "", False

    def waiting(self, reason: str) -> None:
        say(f"waiting for {reason}")
        self._failure, self._owes_report = "", True

    def failed(self, message: str) -> None:
        if message != self._failure:
            say(f"{_BEGINS}\n{message}\n{_ENDS}")
        self._failure, self._owes_report = message, True
