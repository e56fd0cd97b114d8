"""What a change keeps from loading in Bazel, though its packages still load here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic
from buildgraph.graph.diff import existing
from buildgraph.loading.files import is_bzl_file
from buildgraph.starlark.errors import StarlarkError
from buildgraph.validate.fault import Fault, FaultKind

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace
    from buildgraph.validate.delta import Delta
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Fault]:
    for each in (*_unparsed(region.delta), *_unsupported(region.delta)) if region.delta else ():
        yield Fault.at(FaultKind.LOADING, each.message, each.span, *each.notes)


def _unsupported(delta: Delta) -> Iterator[Diagnostic]:
    """What the release of Bazel refuses, unless the package had it or it has only moved."""
    new = [(package.id, fault) for package in delta.packages for fault in package.unsupported]
    before = delta.before.workspace
    ids = delta.after.workspace.differing(before) if new else ()
    old = [(package.id, x) for package in existing(before, ids) for x in package.unsupported]
    had = {(delta.renamed(package_id), fault.message) for package_id, fault in old}
    grown = Counter(fault.message for fault in {fault for _, fault in new})
    grown -= Counter(fault.message for fault in {fault for _, fault in old})
    faults = (x for package_id, x in new if grown[x.message] and (package_id, x.message) not in had)
    yield from dict.fromkeys(faults)


def _unparsed(delta: Delta) -> Iterator[Diagnostic]:
    """Evaluation vouches neither for a file that nothing loads nor for a broken package's."""
    draft = delta.draft
    unproved = {package.build_file for package in delta.packages if package.errors}
    for path, content in draft.contents.items():
        if content is None or not (is_bzl_file(path) or path in unproved):
            continue
        source, original = draft.sources.get(path, path), draft.original
        error = _syntax_error(draft.workspace, path)
        if error and (original.read_text(source) is None or not _syntax_error(original, source)):
            yield error._replace(message=f"this would no longer parse: {error.message}")


def _syntax_error(workspace: Workspace, path: str) -> Diagnostic | None:
    try:
        workspace.syntax(path)
    except StarlarkError as error:
        return error.diagnostic
    return None
