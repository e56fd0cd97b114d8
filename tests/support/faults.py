"""Makes a chosen system call that writes end the process, fail, or meet Ctrl-C."""

import errno
import itertools
import os
import signal

from buildgraph.transaction.disk import TransactionError

WRITING_CALLS = ("write", "fsync", "chmod", "replace", "unlink", "symlink", "mkdir", "rmdir")
FINISHED, STOPPED, CRASHED = 0, 1, 2


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def control_c():
    raise KeyboardInterrupt


def stop_at(step, fault, action, *, calls=WRITING_CALLS, lasting=False):
    """Run `action` in a child whose writing call number `step` meets `fault`. True if it did."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (FINISHED, STOPPED, -signal.SIGKILL)
        return status != FINISHED
    count = itertools.count()

    def faulty(name, call):
        def wrapper(*arguments, **options):
            number = next(count)
            if number == step or (lasting and number > step):
                if name == "write":
                    call(arguments[0], arguments[1][: len(arguments[1]) // 2])
                fault()
            return call(*arguments, **options)

        return wrapper

    status = CRASHED
    try:
        for name in calls:
            setattr(os, name, faulty(name, getattr(os, name)))
        action()
        status = FINISHED if next(count) <= step else STOPPED
    except (TransactionError, KeyboardInterrupt):
        status = STOPPED
    finally:
        os._exit(status)
