"""The plan of `replace_removed_features`."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.diagnostics import Span
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.tree import is_call_of
from buildgraph.graph import removed
from buildgraph.graph.references.files import definition_files
from buildgraph.loading.releases.removals import LABELS
from buildgraph.loading.releases.table import NEWEST, RELEASES
from buildgraph.loading.repositories.root import REPOSITORY_FILES
from buildgraph.loading.workspace import Workspace
from buildgraph.starlark import syntax
from buildgraph.text.edits import Edit


def replace_removed(workspace: Workspace, *, refuses: bool) -> Proposal:
    proposal, editors, release = Proposal(), Editors(workspace), RELEASES[NEWEST]
    paths = sorted(
        {*workspace.starlark_files(), *definition_files(workspace)} - {*REPOSITORY_FILES[1:]}
    )
    settings = [path for path in workspace.bazelrc.importers if workspace.may_edit_file(path)]
    labels = list(removed.labels(workspace, [*paths, *settings], release))
    found = [
        *labels,
        *removed.in_files(workspace, paths, release),
        *removed.flags(workspace, release),
    ]
    for span, name, advice, replacement, needs_load in found:
        message = f"Bazel {NEWEST} has no {name}" + f": {advice}" * bool(advice)
        if replacement:
            proposal.edit(Edit(span, replacement))
        elif replacement == "":
            editor = editors[span.path]
            editor.remove(
                next(x for x in editor.tree.covering(span)[::-1] if type(x) is syntax.Argument)
            )
            proposal.count += 1
        elif refuses and not needs_load:
            proposal.refuse(span, message)
        else:
            proposal.leave(span, message)
    for span in sorted(set(_empty_globs(workspace))):
        editor = editors[span.path]
        if isinstance(call := editor.tree.at(span), syntax.Call) and is_call_of(call, "glob"):
            editor.add_argument(call, "allow_empty", "True")
            proposal.count += 1
        else:
            proposal.leave(span, "a glob that matches nothing needs allow_empty")
    proposal.edits += editors.edits()
    if any(each.replacement for each in labels):
        proposal.intent.rename = lambda label: LABELS.get(label, label)
    return proposal


def _empty_globs(workspace: Workspace) -> Iterator[Span]:
    """As the newest release finds them. Where that reads no WORKSPACE, its local repositories are
    the main one's packages, so they are seen all the same."""
    newest = Workspace(
        workspace.root, workspace.options._replace(bazel=str(NEWEST)), workspace.files
    )
    for package in newest.broken(newest.editable_package_ids(), rejected=True):
        for fault in package.unsupported:
            if (
                fault.message.startswith("glob()")
                and fault.span
                and newest.may_edit_file(fault.span.path)
            ):
                yield fault.span
