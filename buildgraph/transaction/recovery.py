"""The check that every command makes first: was a migration cut short in this workspace?

Nearly always the answer is no, so this module imports next to nothing and costs one `stat`.
"""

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


def recover(root: str | os.PathLike[str]) -> str | None:
    """Make the workspace whole after an interrupted migration, and say what that took."""
    if not os.path.exists(os.path.join(state_folder(root), JOURNAL)):
        return None
    from buildgraph.transaction.settle import settle_abandoned

    return settle_abandoned(os.path.realpath(root))
