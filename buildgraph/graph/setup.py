"""The Starlark and settings files that shape targets without being any target's input.

They are read as text and never evaluated, so what is found here errs on the side of too much.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import BuildgraphError
from buildgraph.graph.walk import reachable
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.flags.mentions import mentions
from buildgraph.loading.flags.workspace_rc import WorkspaceRc
from buildgraph.loading.labels import LabelError, package_of
from buildgraph.loading.repositories.root import REPOSITORY_FILES
from buildgraph.starlark import syntax
from buildgraph.starlark.values import to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_OTHER_SETTINGS = (
    ".bazeliskrc",
    ".bazelrc",
    ".bazelversion",
    "MODULE.bazel.lock",
    "platform_mappings",
    "tools/bazel",
)

_ASPECT = re.compile(r"=\s*aspect\s*\(|\breturn\s+aspect\s*\(")


class Setup(NamedTuple):
    """What configures every build. Each entry has the file that names it."""

    files: dict[str, str]
    labels: dict[str, str]
    """Toolchains, platforms, flags and the like. The name may be `all`, or `...` for a tree."""


def find_setup(workspace: Workspace) -> Setup:
    setup = Setup({path: path for path in (*REPOSITORY_FILES, *_OTHER_SETTINGS)}, {})
    bazelrc = WorkspaceRc(workspace.files)
    setup.files.update(bazelrc.importers)
    for each in mentions(bazelrc):
        if each.flag == "platform_mappings":
            setup.files[posixpath.normpath(each.text)] = each.span.path
        elif each.kind not in ("path", "package"):
            setup.labels.update(dict.fromkeys(_labels(workspace, [each.text]), each.span.path))

    starlark = [(path, "//") for path in REPOSITORY_FILES]
    while starlark:
        path, package = starlark.pop()
        strings = [node for node in _nodes(workspace, path) if type(node) is syntax.String]
        texts = [to_unicode(string.value) for string in strings]
        wanted = [t for t in texts if t.startswith(("//", "@", ":")) or is_bzl_file(t)]
        for label in _labels(workspace, wanted, package):
            if not (is_bzl_file(label) or label.endswith(".MODULE.bazel")):
                setup.labels.setdefault(label, path)
            elif (file := workspace.path_of(label)) and file not in setup.files:
                setup.files[file] = path
                starlark.append((file, package_of(label)))
    return setup


def loaded_files(workspace: Workspace, module: str) -> set[str]:
    """The paths of a .bzl file and of all that it loads, directly or not."""
    return set(filter(None, map(workspace.path_of, _loaded(workspace, module))))


def aspect_tools(workspace: Workspace, module: str) -> set[str]:
    """At least the labels that the aspects of a module's rules have as defaults.

    Aspects are not evaluated, so where there is one, each default that is written out counts.
    """
    paths = {label: workspace.path_of(label) or "" for label in _loaded(workspace, module)}
    if not any(_ASPECT.search(workspace.read_text(path) or "") for path in paths.values()):
        return set()
    labels: set[str] = set()
    for label, path in paths.items():
        arguments = (node for node in _nodes(workspace, path) if type(node) is syntax.Argument)
        nodes = (n for each in arguments if each.keyword == "default" for n in syntax.walk(each))
        texts = (to_unicode(node.value) for node in nodes if type(node) is syntax.String)
        wanted = (text for text in texts if text.startswith(("//", "@", ":")))
        labels.update(_labels(workspace, wanted, package_of(label)))
    return labels


def _loaded(workspace: Workspace, module: str) -> set[str]:
    def loaded_by(label: str) -> Iterator[str]:
        path = workspace.path_of(label)
        statements = _statements(workspace, path) if path else []
        modules = [to_unicode(s.module.value) for s in statements if type(s) is syntax.Load]
        return _labels(workspace, modules, package_of(label))

    return reachable([module], loaded_by)


def same_code(before: Workspace, after: Workspace, path: str) -> bool:
    """Whether a Starlark file differs at most in its layout, quotes, comments and docstrings."""
    try:
        pairs = zip_longest(_outline(before.syntax(path)), _outline(after.syntax(path)))
    except BuildgraphError:
        return False
    return all(old == new for old, new in pairs)


def _outline(tree: syntax.File) -> Iterator[object]:
    pending: list[object] = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, syntax.Parenthesized):
            pending.append(item.inner)
        elif isinstance(item, tuple):
            yield type(item)
            pending += item[2:]
        elif isinstance(item, list):
            kept = [entry for entry in item if not _is_docstring(entry)]
            yield len(kept)
            pending += kept
        else:
            yield type(item), item


def _is_docstring(node: object) -> bool:
    return isinstance(node, syntax.ExpressionStatement) and type(node.expression) is syntax.String


def _statements(workspace: Workspace, path: str) -> list[syntax.Statement]:
    """A file that does not parse names nothing; whoever loads it reports that."""
    try:
        return workspace.syntax(path).body if workspace.files.read(path) is not None else []
    except BuildgraphError:
        return []


def _nodes(workspace: Workspace, path: str) -> Iterator[syntax.Node]:
    return (node for statement in _statements(workspace, path) for node in syntax.walk(statement))


def _labels(workspace: Workspace, texts: Iterable[str], package: str = "//") -> Iterator[str]:
    for text in texts:
        with suppress(LabelError):
            base, dots, _ = text.partition("/...")
            if dots:
                base += "/" if base.endswith("/") else ""
                yield package_of(workspace.parse_label(base + ":all", package)) + ":..."
            else:
                yield workspace.parse_label(text, package)
