"""Where a transaction keeps what is no part of the workspace."""

from __future__ import annotations

import os
import zlib

JOURNAL = "journal"


def state_folder(root: str | os.PathLike[str]) -> str:
    """Where the lock, the journal and the undo record of a workspace live."""
    home = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(home):
        home = os.path.expanduser(os.path.join("~", ".local", "state"))
    real_root = os.path.realpath(root)
    key = os.fsencode(real_root)
    name = f"{os.path.basename(real_root)[:40]}-{zlib.crc32(key):08x}{zlib.adler32(key):08x}"
    return os.path.join(home, "buildgraph", name)
