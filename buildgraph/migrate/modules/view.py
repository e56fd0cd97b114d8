"""The state of a workspace in which a move to modules is planned and proved."""

from __future__ import annotations

from buildgraph.loading.files import is_file
from buildgraph.loading.releases.table import READS_BOTH
from buildgraph.loading.repositories.root import ANY_WORKSPACE_FILE
from buildgraph.loading.workspace import Workspace


def with_workspace_file(workspace: Workspace) -> Workspace:
    """Under a release that reads both WORKSPACE and MODULE.bazel. What Bazel has fetched is left
    out, since it is filed under the old names, and would be there only before the change."""
    if not any(is_file(workspace.files, path) for path in ANY_WORKSPACE_FILE):
        return workspace
    options = workspace.options._replace(fetched=False)
    if workspace.version.release.major:
        options = options._replace(bazel=READS_BOTH)
    return Workspace(workspace.root, options, workspace.files)
