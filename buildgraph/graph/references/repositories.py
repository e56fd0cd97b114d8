"""The references of MODULE.bazel and WORKSPACE, and of the macros that they call.

Most of what they call is defined in a repository that is not on disk, so an argument counts as a
label if it looks like one.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.graph.references.patterns import read_target
from buildgraph.graph.references.text import scan
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import package_id, repository_of
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.starlark.origins import Origin, origin_of, traced, with_origin_of
from buildgraph.starlark.values import Object, to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.repositories.calls import Call
    from buildgraph.loading.workspace import Workspace

_KINDS = {
    "bind": EdgeKind.REPOSITORY,
    "include": EdgeKind.LOAD,
    "register_execution_platforms": EdgeKind.REGISTERED,
    "register_toolchains": EdgeKind.REGISTERED,
    "use_extension": EdgeKind.LOAD,
    "use_repo_rule": EdgeKind.LOAD,
}
_LOCAL = ("local_path_override", "local_repository", "new_local_repository")
_PATHS = ("build_file", "path", "workspace_file")
_is_label = re.compile(r"(?:@[^/]*)?//\S*|:\S+|@[\w.-]+").fullmatch


def repository_references(workspace: Workspace, folder: str) -> Iterator[Edge]:
    """Of the repository whose root is this folder."""
    for call in workspace.repositories.calls(folder):
        yield from call_references(workspace, call, folder)


def registrations(workspace: Workspace) -> Iterator[Edge]:
    """Those of the main repository, from the cache and so with no origins."""
    for path, function, texts in workspace.declaring.registered:
        home = package_id(repository_of(workspace.package_at(path)), "")
        targets = (read_target(workspace, x, home) for x in map(to_unicode, texts) if _is_label(x))
        yield from (Edge(path, x, function, EdgeKind.REGISTERED) for x in targets if x)


def call_references(workspace: Workspace, call: Call, folder: str) -> Iterator[Edge]:
    path, function, arguments = call[:3]
    if is_bzl_file(path) and function not in _KINDS and "name" not in dict(arguments):
        return  # It defines a rule or the like, which `starlark_files` covers.
    home = package_id(repository_of(workspace.package_at(path)), "")
    kind = _KINDS.get(function, EdgeKind.REPOSITORY)
    certainty = Certainty.CERTAIN if function in _KINDS else Certainty.LIKELY
    for keyword, value in arguments if function not in ("Label", "glob") else ():
        name = function if function in _KINDS else keyword or function
        for string in argument_strings(value) if keyword != "repo_mapping" else ():
            text = to_unicode(string)
            if keyword.endswith("_content"):
                yield from _within(workspace, path, keyword, string)
            elif text.startswith(":") and is_bzl_file(path):
                continue
            elif _is_label(text) and (target := read_target(workspace, text, home)):
                target = with_origin_of(string, target)
                yield Edge(path, target, name, kind, certainty=certainty)
            elif function in _LOCAL and keyword in _PATHS and not folder:
                target = with_origin_of(string, posixpath.normpath(text))
                yield Edge(path, target, keyword, EdgeKind.PATH)


def _within(workspace: Workspace, path: str, keyword: str, content: str) -> Iterator[Edge]:
    """In the text of another repository's BUILD file, only a label with `@` can be ours."""
    origin = origin_of(content)
    if origin and "@" in content:
        for word in scan(workspace, [origin.span.path], lambda text: "@" in text):
            if origin.span.contains(word.span) and word.label and word.text.startswith("@"):
                target = traced(word.label, Origin(word.span, literal=True))
                yield Edge(path, target, keyword, EdgeKind.REPOSITORY, certainty=Certainty.LIKELY)


def argument_strings(value: Object, depth: int = 3) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, list | tuple | dict):
        for entry in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from argument_strings(entry, depth - 1)
