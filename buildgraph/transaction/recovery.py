"""The check that every command makes first: was a migration cut short in this workspace?

Nearly always the answer is no, so this module imports next to nothing and costs one `stat`.
"""

from __future__ import annotations

import os

from buildgraph.transaction.state import JOURNAL, state_folder


def recover(root: str | os.PathLike[str]) -> str | None:
    """Make the workspace whole after an interrupted migration, and say what that took."""
    if not os.path.exists(os.path.join(state_folder(root), JOURNAL)):
        return None
    from buildgraph.transaction.settle import settle_abandoned

    return settle_abandoned(os.path.realpath(root))
