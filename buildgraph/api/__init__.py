"""The public Python API, which `buildgraph` itself offers too. All other modules are private."""

from buildgraph.api.plan import Plan
from buildgraph.api.workspace import GuessWarning, Workspace, open_workspace
from buildgraph.diagnostics import BuildgraphError, UsageError

__all__ = ["BuildgraphError", "GuessWarning", "Plan", "UsageError", "Workspace", "open_workspace"]
