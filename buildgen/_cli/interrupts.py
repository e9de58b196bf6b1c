"""Lets a command clean up after Ctrl-C."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn


@contextmanager
def interruptible() -> Iterator[None]:
    """After a Ctrl-C, the block ends with KeyboardInterrupt, whatever became of the first one.

    Python drops an exception that is raised in a finalizer, and may wrap one in an import.
    """
    outer_handler, outer_hook = signal.getsignal(signal.SIGINT), sys.unraisablehook
    if not callable(outer_handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    was_pressed = False

    def interrupt(*_: object) -> NoReturn:
        nonlocal was_pressed
        was_pressed = True
        raise KeyboardInterrupt

    def repeat_if_dropped(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is KeyboardInterrupt:
            # From another thread, so that it lands after this hook has returned.
            _thread.start_new_thread(_thread.interrupt_main, ())
        else:
            outer_hook(dropped)

    try:
        sys.unraisablehook = repeat_if_dropped
        signal.signal(signal.SIGINT, interrupt)
        yield
    finally:
        signal.signal(signal.SIGINT, outer_handler)
        sys.unraisablehook = outer_hook
        if was_pressed:
            raise KeyboardInterrupt
