"""The plan of `replace_removed_features`."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.draft import Draft
from buildgraph.edit.intent import Redefinition
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.tree import is_call_of
from buildgraph.graph import removed
from buildgraph.graph.references.files import definition_files
from buildgraph.loading.releases.removals import LABELS, NEW_NAMES
from buildgraph.loading.releases.table import NEWEST, RELEASES
from buildgraph.loading.repositories.root import ANY_WORKSPACE_FILE
from buildgraph.loading.workspace import Workspace
from buildgraph.starlark import syntax
from buildgraph.text.edits import Edit
from buildgraph.text.shifts import Shift


def replace_removed(workspace: Workspace, *, refuses: bool) -> Proposal:
    proposal, editors, release = Proposal(), Editors(workspace), RELEASES[NEWEST]
    paths = sorted(
        {*workspace.starlark_files(), *definition_files(workspace)} - {*ANY_WORKSPACE_FILE}
    )
    settings = [path for path in workspace.bazelrc.importers if workspace.may_edit_file(path)]
    # WORKSPACE keeps in step with MODULE.bazel, or the two would clash.
    settings += filter(None, [workspace.repositories.in_any_release.workspace_file])
    labels = list(removed.labels(workspace, [*paths, *settings], release))
    found = [
        *labels,
        *removed.in_files(workspace, paths, release),
        *removed.flags(workspace, release),
    ]
    for each in found:
        span, replacement, message = each.span, each.replacement, each.message(NEWEST)
        if replacement:
            proposal.edit(Edit(span, replacement))
        elif replacement == "":
            editor = editors[span.path]
            editor.remove(
                next(x for x in editor.tree.covering(span)[::-1] if type(x) is syntax.Argument)
            )
            proposal.count += 1
        elif refuses and not each.needs_load:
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
    if renamed := {each.span.path for each in found if each.replacement in NEW_NAMES.values()}:
        kinds = workspace.kinds(workspace.packages_reading(renamed))
        genrules = {label for label, kind in kinds.items() if kind == "genrule rule"}
        proposal.intent.redefinition = Redefinition(may_grow=genrules, attributes=NEW_NAMES)
    if refuses and not proposal.refusals:
        proposal.refusals += _still_refused(workspace, proposal)
    return proposal


def _under(workspace: Workspace, bazel: str) -> Workspace:
    return Workspace(workspace.root, workspace.options._replace(bazel=bazel), workspace.files)


def _still_refused(workspace: Workspace, proposal: Proposal) -> list[Diagnostic]:
    """Why the newest release would not load a package that the stated one does."""
    edited = Draft.of(workspace).applied(Proposal(proposal.edits)).workspace
    newest, stated = _under(edited, str(NEWEST)), _under(workspace, "")
    shift = Shift(proposal.edits, {}, forward=False)
    found = (
        Diagnostic(fault.message, fault.span and shift.apply(fault.span))
        for package in newest.broken(newest.seen_package_ids(), rejected=True)
        if stated.has_package(package.id) and not stated.package(package.id).errors
        for fault in (*package.errors, *package.unsupported)
    )
    return list(dict.fromkeys(found))


def _empty_globs(workspace: Workspace) -> Iterator[Span]:
    """As the newest release finds them. Where that reads no WORKSPACE, its local repositories are
    the main one's packages, so they are seen all the same."""
    newest = _under(workspace, str(NEWEST))
    for package in newest.broken(newest.editable_package_ids(), rejected=True):
        for fault in package.unsupported:
            if (
                fault.message.startswith("glob()")
                and fault.span
                and newest.may_edit_file(fault.span.path)
            ):
                yield fault.span
