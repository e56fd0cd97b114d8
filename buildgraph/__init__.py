"""Change and understand Bazel workspaces without Bazel. Start with `open_workspace`."""

from typing import TYPE_CHECKING

from buildgraph._version import __version__

__all__ = [
    "BuildgraphError",
    "GuessWarning",
    "Plan",
    "UsageError",
    "Workspace",
    "__version__",
    "open_workspace",
]

if TYPE_CHECKING:
    from buildgraph.api import (
        BuildgraphError,
        GuessWarning,
        Plan,
        UsageError,
        Workspace,
        open_workspace,
    )
else:

    def __getattr__(name):
        """The API is imported on its first use, so that the command line does not pay for it."""
        if name not in __all__:
            raise AttributeError(f"module 'buildgraph' has no attribute '{name}'")
        from buildgraph import api

        return getattr(api, name)

    def __dir__():
        return __all__
