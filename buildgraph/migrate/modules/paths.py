"""Text that spells a repository's folder, whose name modules change."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import BuildgraphError, Span
from buildgraph.graph.references.files import definition_files
from buildgraph.graph.references.text import is_in_comment, scan
from buildgraph.graph.repositories.uses import NOT_READ
from buildgraph.graph.same_code import is_docstring
from buildgraph.languages.index import Index
from buildgraph.languages.language import When
from buildgraph.loading.files import scan_text
from buildgraph.starlark import syntax

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_EXTERNAL = re.compile(r"(?:^|/|^-[A-Za-z]+)external/([\w.-]+)")


class SpeltFolder(NamedTuple):
    repository: str
    """Empty for the main one's folder among the runfiles."""
    span: Span
    is_built: bool
    """Whether it stands in a file that defines the build, or in an import that is compiled."""


def spelt_folders(
    workspace: Workspace, names: Collection[str], own_name: str
) -> Iterator[SpeltFolder]:
    paths = [path for path in workspace.all_files() if not path.endswith(NOT_READ)]
    index = Index(workspace)
    built = {
        *definition_files(workspace),
        *workspace.starlark_files(),
        *workspace.bazelrc.importers,
    }
    runfiles = re.compile(rf"(?i:srcdir|runfiles\w*|rlocation)\W{{1,4}}{re.escape(own_name)}\b")
    for path in paths:
        text = scan_text(workspace.files, path)
        found = runfiles.finditer(text) if own_name and own_name in text else ()
        yield from (SpeltFolder("", Span(path, *each.span()), False) for each in found)
        if "external/" not in text:
            continue
        for word in scan(workspace, [path], lambda x: "external/" in x):
            folder = _EXTERNAL.search(word.text) if "//" not in word.text else None
            if not folder or folder[1] not in names or is_in_comment(workspace, word.span):
                continue
            if path in built and _is_in_docstring(workspace, word.span):
                continue
            if not workspace.files.listing(word.text[: folder.end()].removeprefix("./")):
                is_built = path in built or _is_compiled_import(index, word.span)
                yield SpeltFolder(folder[1], word.span, is_built)


def _is_compiled_import(index: Index, span: Span) -> bool:
    path = index.files.path_at(span.path)
    imports = (x for each in index.languages if each.reads(path) for x in index.imports(each, path))
    is_import = any(x.when is When.ALWAYS and x.span.contains(span) for x in imports)
    return is_import and bool(index.owners(path))


def _is_in_docstring(workspace: Workspace, span: Span) -> bool:
    try:
        nodes = syntax.walk(workspace.syntax(span.path))
    except BuildgraphError:
        return False
    return any(is_docstring(x) and x.start <= span.start < x.end for x in nodes)
