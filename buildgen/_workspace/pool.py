"""Spreads work over processes.

Workers start by fork or by spawn, as the platform does.
"""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing import parent_process
from typing import TypeVar

from buildgen._errors import BuildgenError

Item = TypeVar("Item")
Answer = TypeVar("Answer")

CANNOT_START = (OSError, NotImplementedError)
"""Some sandboxes allow no worker processes."""


class Pool:
    """Worker processes, each of which calls `prepare` first."""

    def __init__(self, jobs: int, prepare: Callable[[], object] | None = None) -> None:
        self._jobs = jobs
        self._executor = ProcessPoolExecutor(jobs, None, _start, (prepare,))

    def start(self, work: Callable[[Item], Answer], items: Sequence[Item]) -> Iterator[Answer]:
        """Begin at once; the iterator waits for the answers."""
        batch = max(1, len(items) // (self._jobs * 100))
        with _explaining_kills(), _interrupts_held():
            return _awaited(self._executor.map(work, items, chunksize=batch))

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


def _awaited(answers: Iterator[Answer]) -> Iterator[Answer]:
    with _explaining_kills():
        yield from answers


@contextmanager
def _explaining_kills() -> Iterator[None]:
    try:
        yield
    except BrokenProcessPool as error:
        raise BuildgenError("a worker process was killed; try `--jobs 1`") from error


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


def _start(prepare: Callable[[], object] | None) -> None:
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if prepare:
        prepare()


def _exit_with_parent() -> None:
    # An orphan would wait for work for ever, and hold the workspace's lock.
    if parent := parent_process():
        parent.join()
        os._exit(1)
