"""The .bzl files that a migration file names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.loading.labels import repository_of
from buildgraph.migrate.step import BadKey, check_label

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace
    from buildgraph.rewrite.proposal import Proposal


def check_module(key: str, text: str) -> None:
    check_label(key, text)
    if not text.endswith((".bzl", ".scl")):
        raise BadKey(key, f"'{text}' is not the label of a .bzl file")


def module_named(workspace: Workspace, text: str) -> str:
    """Its canonical label. A module's repository may go by another name in this workspace."""
    label = workspace.parse_label(text)
    repository = repository_of(label)
    if not repository or repository in workspace.repositories.declared:
        return label
    name = workspace.repositories.module_named(repository)
    return label.replace(f"@{repository}", f"@{name}" if name else "", 1)


def note_undeclared(workspace: Workspace, module: str, proposal: Proposal) -> None:
    repository = repository_of(module)
    if repository not in ("", "bazel_tools") and repository not in workspace.repositories.declared:
        proposal.notes.append(
            f"@{repository} is not declared in this workspace (see the step add_bazel_dep)"
        )
