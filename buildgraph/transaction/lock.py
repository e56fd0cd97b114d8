"""One writer at a time in a workspace. The system frees the lock when its holder dies."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from buildgraph.transaction.disk import TransactionError
from buildgraph.transaction.state import state_folder

_POLL_SECONDS = 0.05


def state_error(root: str | os.PathLike[str], error: OSError) -> TransactionError:
    return TransactionError(
        f"cannot keep a journal in {state_folder(root)}: {error.strerror}"
        " (XDG_STATE_HOME chooses the folder)"
    )


@contextmanager
def workspace_lock(
    root: str | os.PathLike[str], keep_waiting: Callable[[], bool] = lambda: True
) -> Iterator[bool]:
    """Hold the lock, which a thread may take more than once, and give whether it was had.

    While someone else has it, `keep_waiting` is asked again and again.
    """
    folder = state_folder(root)
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        lock = FileLock(os.path.join(folder, "lock"), is_singleton=True)
        while not (held := _acquire(lock)) and keep_waiting():
            pass
    except OSError as error:
        raise state_error(root, error) from error
    try:
        yield held
    finally:
        if held:
            lock.release()


def _acquire(lock: FileLock) -> bool:
    try:
        lock.acquire(timeout=_POLL_SECONDS, poll_interval=_POLL_SECONDS)
    except Timeout:
        return False
    return True
