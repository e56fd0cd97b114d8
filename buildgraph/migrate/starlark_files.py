"""The Starlark files that a step on loads or symbols looks at."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Note
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.literals import string_literals
from buildgraph.edit.starlark.rebinding import Names
from buildgraph.graph.references.text import holding
from buildgraph.graph.same_code import is_docstring
from buildgraph.loading.files import join
from buildgraph.loading.labels import name_of
from buildgraph.loading.packages.layout import is_build_template
from buildgraph.loading.repositories.root import MODULE_FILE, ROOT_MARKERS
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
        folders = ["", *workspace.repositories.local_folders.values()]
        own += (join(x, name) for x in folders for name in (*ROOT_MARKERS, "WORKSPACE.bzlmod"))
        own += (path for path in workspace.setup_paths() if path.endswith(f".{MODULE_FILE}"))
        own = list(filter(workspace.may_edit_file, own))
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


def refuse_embedded_use(file: Names, module: str, *words: str) -> None:
    """Raises for a `build_file_content`, or the like, that loads a module and has the words."""
    editor = file.editor
    loads = re.compile(rf"""\bload\(\s*["']@[^"']*[:/]{re.escape(name_of(module))}["']""").search
    for node, text in string_literals(editor.tree.file):
        is_use = loads(text) and all(re.search(rf"\b{word}\b", text) for word in words)
        if is_use and not is_docstring(editor.tree.parent(node)):
            message = f"this string uses '{words[-1]}' as a BUILD file: make it a build_file first"
            raise BuildgraphError(Diagnostic(message, editor.span(node)))
