"""Ctrl-C ends a command within a second and without a traceback, whatever it is doing."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

EXIT_CODE = 130
_SECONDS_TO_TIDY_UP = 1.0

requested = threading.Event()
"""Libraries report an interruption as all kinds of errors. This tells them from real ones."""
_leaving = threading.RLock()


def leave(*_: object) -> NoReturn:
    """Exit now. An ordinary exit would wait for the worker threads."""
    with _leaving:
        os.write(2, b"Stopped.\n")
        os._exit(EXIT_CODE)


def _is_ours() -> bool:
    """False for a job that a shell told to ignore Ctrl-C, or a program that handles it itself."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    return on_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler


@contextmanager
def at_once() -> Iterator[None]:
    """A block in which there is nothing to tidy up, such as the imports."""
    if not _is_ours():
        yield
        return
    usual = signal.signal(signal.SIGINT, leave)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def watch(interrupt: Callable[[], None]) -> None:
    """From now on, Ctrl-C calls ``interrupt``, and soon after ends the process.

    Python handles a signal only when the main thread returns from compiled code, so a thread of
    ours hears of it through a socket pair.
    """
    if not _is_ours():
        return
    heard, told = socket.socketpair()
    told.setblocking(False)

    def unwind(*_: object) -> None:
        requested.set()
        # Raised in a callback, such as Numba's compiler has, it could only be printed.
        sys.unraisablehook = lambda _: None
        raise KeyboardInterrupt

    def wait() -> None:
        with heard, told:
            while heard.recv(1)[0] != signal.SIGINT:
                pass
            requested.set()
            interrupt()
            time.sleep(_SECONDS_TO_TIDY_UP)
            leave()

    signal.set_wakeup_fd(told.fileno())
    signal.signal(signal.SIGINT, unwind)
    threading.Thread(target=wait, daemon=True).start()
