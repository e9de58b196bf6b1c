"""Spreads tasks over processes."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing import parent_process

from buildgen._errors import BuildgenError
from buildgen._facts.tasks import Task, Worker
from buildgen._workspace.files import Files, Stamp

_worker: Worker


class Pool:
    def __init__(self, jobs: int, root: str, loadable: frozenset[str]) -> None:
        self._jobs = jobs
        self._executor = ProcessPoolExecutor(jobs, initializer=_start, initargs=(root, loadable))

    def start(self, tasks: Sequence[Task]) -> Iterator[tuple[Stamp, str]]:
        """Begin at once; the iterator waits for the answers."""
        batch = max(1, len(tasks) // (self._jobs * 12))
        with _interrupts_held():
            return _awaited(self._executor.map(_run, tasks, chunksize=batch))

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers inherit this, and so print no traceback for a Ctrl-C while they start."""
    if sys.platform == "win32":
        yield
        return
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _awaited(answers: Iterator[tuple[Stamp, str]]) -> Iterator[tuple[Stamp, str]]:
    try:
        yield from answers
    except BrokenProcessPool as error:
        raise BuildgenError("a worker process was killed; try `--jobs 1`") from error


def _start(root: str, loadable: frozenset[str]) -> None:
    global _worker
    _worker = Worker(Files(root), loadable)
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    # An orphan would wait for work for ever, and hold the workspace's lock.
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(task: Task) -> tuple[Stamp, str]:
    return _worker.run(task)
