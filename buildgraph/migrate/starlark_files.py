"""The Starlark files that a step on loads or symbols looks at."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator

from buildgraph.diagnostics import Note
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.rebinding import Names
from buildgraph.graph.references.text import holding
from buildgraph.loading.packages.layout import is_build_template
from buildgraph.loading.repositories.root import ROOT_MARKERS
from buildgraph.migrate.context import Context
from buildgraph.starlark.errors import StarlarkError


def files_with_words(
    context: Context,
    proposal: Proposal,
    editors: Editors,
    words: Iterable[str],
    *,
    paths: Container[str] | None = None,
    roots: bool = False,
    foreign: bool = False,
) -> Iterator[Names]:
    """The BUILD and .bzl files, of the selected packages or among `paths`, that hold a word.

    When nothing narrows the step, `roots` adds WORKSPACE and MODULE.bazel, and `foreign` the files
    such as `zlib.BUILD` that are written for other repositories.
    """
    workspace = context.workspace
    own, others = workspace.starlark_files(), []
    if paths is not None:
        own = [path for path in own if path in paths]
    elif context.selection is not None:
        own = [path for path in own if context.selects(workspace.package_at(path))]
    elif roots:
        own += [*ROOT_MARKERS, "WORKSPACE.bzlmod"]
    elif foreign:
        others = list(filter(is_build_template, workspace.all_files()))
    for path in holding(workspace, dict.fromkeys([*own, *others]), words):
        try:
            editor = editors[path]
        except StarlarkError as error:
            message, span, _ = error.diagnostic
            if path not in others:
                proposal.refuse(
                    span, "this file may need the change, but does not parse", Note(message)
                )
            elif span:  # It may be a template, or no Starlark at all.
                proposal.leave(span, "in a file that does not parse")
            continue
        yield Names(workspace, editor)
