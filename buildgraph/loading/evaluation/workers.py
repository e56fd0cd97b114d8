"""Work that is spread over forked processes, which start with all that the parent has loaded."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from buildgraph.diagnostics import BuildgraphError

T = TypeVar("T")

_MOST_BY_DEFAULT = 8
_task: Callable[[Any], Any]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def available(jobs: int) -> int:
    """How many processes to use. Forking is unsafe beside threads, and on macOS."""
    if not sys.platform.startswith(("linux", "freebsd")) or threading.active_count() > 1:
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


def _start(task: Callable[[Any], Any]) -> None:
    global _task
    _task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its workers.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(portion: Any) -> Any:
    return _task(portion)
