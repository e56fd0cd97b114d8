"""Work that is spread over forked processes, which start with all that the parent has loaded."""

from __future__ import annotations

import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from buildgraph.diagnostics import BuildgraphError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")

_MOST_BY_DEFAULT = 8
_task: Callable[[Any], Any]
_own_threads = 1
"""Those that do not stop a fork. A second process has one more, so it may have workers too."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def available(jobs: int) -> int:
    """How many processes to use. Forking is unsafe beside threads, and on macOS."""
    can_fork = sys.platform.startswith(("linux", "freebsd"))
    pools = sys.modules.get("multiprocessing")
    is_daemon = pools and pools.current_process().daemon  # As a caller's own pool has them.
    if not can_fork or is_daemon or threading.active_count() > _own_threads:
        return 1
    return jobs or min(cores(), _MOST_BY_DEFAULT)


def spread(task: Callable[[Any], T], portions: Sequence[Any], processes: int) -> Iterator[T]:
    """The task's result for each portion, in their order."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(processes, context, initializer=_start, initargs=(task,))
    others = set(multiprocessing.active_children())
    try:
        yield from pool.map(_run, portions)
    except BrokenProcessPool:
        raise BuildgraphError("a worker was killed, perhaps for memory; try --jobs=1") from None
    except BaseException:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def in_second_process(task: Callable[[], T]) -> Iterator[Callable[[], T | None]]:
    """Starts the task in a second process, and gives a function that waits for its result.

    That is None if the task failed in any way. The caller then runs it, and meets the error itself.
    """
    import multiprocessing

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_run_second, args=(task, sender))

    def result() -> T | None:
        try:
            found: T = receiver.recv()
        except (EOFError, OSError):
            return None
        return found

    with receiver:
        with sender, suppress(OSError):  # Too many processes, or too little memory.
            process.start()
        try:
            yield result
        finally:
            if process.pid:
                process.kill()
                process.join()


def _run_second(task: Callable[[], object], sender: Connection) -> None:
    global _own_threads
    _follow_parent()
    _own_threads = threading.active_count()
    sys.stderr = io.StringIO()  # Progress and errors are the parent's to show.
    sender.send(task())


def _start(task: Callable[[Any], Any]) -> None:
    global _task, _own_threads
    _task, _own_threads = task, 1
    _follow_parent()


def _follow_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its workers.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(portion: Any) -> Any:
    return _task(portion)
