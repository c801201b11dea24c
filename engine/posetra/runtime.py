"""The threads, memory and progress display that the current job may use."""

import logging
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

import pyarrow as pa

from posetra import machine
from posetra.errors import InputError, check_whole, excerpt
from posetra.process_wide import ProcessWide
from posetra.remedies import flag, for_terminal

T = TypeVar("T")
R = TypeVar("R")

Advance: TypeAlias = Callable[[int], None]
Display: TypeAlias = Callable[[str, int | None], AbstractContextManager[Advance]]

_LIBRARIES = 250 * 10**6
"""What the interpreter and its libraries take before any data are read."""

_LEAST_LIMIT = 300 * 10**6
_DEFAULT_WORKING = 4 * 10**9
_BYTES_PER_VALUE = 500
_BYTES_PER_THREAD = 40 * 10**6
"""What the allocators hold back for each thread."""


@dataclass(frozen=True)
class Resources:
    """What a job may use."""

    threads: int
    memory_limit: int | None = None
    display: Display | None = None

    @property
    def working_bytes(self) -> int:
        """The memory left for data. Each holder of data takes a stated share of it."""
        return self.memory_limit - _LIBRARIES if self.memory_limit else _DEFAULT_WORKING

    @property
    def batch_values(self) -> int:
        """How many items or cells one thread handles at a time."""
        return min(max(self.working_bytes // _BYTES_PER_VALUE // self.threads, 50_000), 1 << 20)


def _threads_within(threads: int, memory: int | None) -> int:
    if memory is None:
        return threads
    return min(threads, max((memory - _LIBRARIES) // _BYTES_PER_THREAD, 1))


def _of_this_machine() -> Resources:
    """A container that is smaller than the usual working memory acts as ``--memory-limit``."""
    memory = machine.memory()
    if memory is None or memory >= _LIBRARIES + _DEFAULT_WORKING:
        return Resources(machine.cores())
    memory = max(memory, _LEAST_LIMIT)
    return Resources(_threads_within(machine.cores(), memory), memory)


_current = ContextVar("resources", default=_of_this_machine())  # noqa: B039 (it is frozen)


def resources() -> Resources:
    """The resources in force."""
    return _current.get()


@contextmanager
def using(
    threads: int | None = None,
    memory_limit: int | str | None = None,
    display: Display | None = None,
) -> Iterator[None]:
    """Run a block with these resources. None keeps what is in force."""
    check_whole("threads", threads, 1, 1024)
    now = resources()
    memory = now.memory_limit if memory_limit is None else _bytes(memory_limit)
    token = _current.set(
        Resources(_threads_within(threads or now.threads, memory), memory, display or now.display)
    )
    try:
        with _sparing_allocator() if memory else nullcontext():
            yield
    finally:
        _current.reset(token)


@ProcessWide
@contextmanager
def _sparing_allocator() -> Iterator[None]:
    """Use the system's allocator, since Arrow's holds back 50 to 130 MB that it has freed."""
    usual = pa.default_memory_pool()
    pa.set_memory_pool(pa.system_memory_pool())
    try:
        yield
    finally:
        pa.set_memory_pool(usual)


@contextmanager
def sharing_memory(parts: int) -> Iterator[None]:
    """Run a block that plans one of several things which must fit in the job's memory together."""
    now = resources()
    share = now.memory_limit and _LIBRARIES + now.working_bytes // parts
    token = _current.set(replace(now, memory_limit=share))
    try:
        yield
    finally:
        _current.reset(token)


def release_memory() -> None:
    """Under a memory limit, hand back to the system what a step has freed."""
    if resources().memory_limit:
        pa.system_memory_pool().release_unused()


def _bytes(size: int | str) -> int:
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?))?b?\s*", str(size).lower())
    if match:
        number, prefix, binary = match.groups()
        count = int(float(number) * (1024 if binary else 1000) ** " kmgt".index(prefix or " "))
        if count >= _LEAST_LIMIT:
            return count
    raise InputError(
        f"{flag('memory_limit')} is {excerpt(size)}. It bounds the whole process, libraries "
        "included: give a size of at least 300MB, such as 2GB."
    )


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Advance]:
    """Show a step of long work. Call the value with each amount done."""
    display = resources().display
    if display is None:
        yield lambda _: None
    else:
        with display(description, total) as advance:
            yield advance


def advise(text: str) -> None:
    """Tell the user something while a long job runs. The command line prints it as a note."""
    logging.getLogger("posetra.advice").info(for_terminal(text))


def parallel(function: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
    """``map`` on the job's threads: in order, and never more than one task ahead of them."""
    now = resources()
    if now.threads == 1:
        yield from map(function, tasks)
        return
    share = now.memory_limit and _LIBRARIES + now.working_bytes // now.threads
    alone = replace(now, threads=1, memory_limit=share, display=None)
    pool = ThreadPoolExecutor(now.threads, initializer=_current.set, initargs=(alone,))
    running: deque[Future[R]] = deque()
    try:
        for task in tasks:
            running.append(pool.submit(function, task))
            if len(running) > now.threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        release_memory()
