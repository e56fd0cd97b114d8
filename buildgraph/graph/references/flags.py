"""The references of .bazelrc, of the files that it imports, and of `platform_mappings`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.graph.references.patterns import TREE, read_target
from buildgraph.graph.references.settings import takes_label
from buildgraph.graph.references.text import scan
from buildgraph.loading.flags.mentions import Mention, mentions
from buildgraph.loading.flags.workspace_rc import WorkspaceRc
from buildgraph.loading.model.edges import Certainty, Edge, EdgeKind
from buildgraph.starlark.origins import Origin, traced
from buildgraph.text.lines import line_start

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

MAPPINGS = "platform_mappings"
_REGISTERING = ("extra_execution_platforms", "extra_toolchains")
_FILTERS = ("host_per_file_copt", "instrumentation_filter", "per_file_copt")
_FREE_TEXT = re.compile(r"define|\w*(?:_env|opts?|_arg)|build_metadata")
_before_regex = re.compile(r"@?//[\w/-]*?(?::[\w.-]*\w(?![\w.*-]))?(?=/?(?![\w/-]))").match


def flag_references(workspace: Workspace) -> Iterator[Edge]:
    mappings = {MAPPINGS}
    for mention in mentions(WorkspaceRc(workspace.files)):
        if mention.flag == MAPPINGS:
            mappings.add(posixpath.normpath(mention.text))
        if edge := _reference(workspace, mention):
            yield edge
    for word in scan(workspace, sorted(mappings), lambda text: "//" in text):
        text = workspace.read_text(word.span.path) or ""
        if word.label and "#" not in text[line_start(text, word.span.start) : word.span.start]:
            target = traced(word.label, Origin(word.span, literal=True))
            yield Edge(word.span.path, target, MAPPINGS, EdgeKind.FLAG)


def _reference(workspace: Workspace, mention: Mention) -> Edge | None:
    text, span, flag, bare = mention.text, mention.span, mention.flag, ""
    kind = EdgeKind.REGISTERED if flag in _REGISTERING else EdgeKind.FLAG
    certainty = _certainty(workspace, flag) if mention.kind == "text" else Certainty.CERTAIN
    target: str | None
    if mention.kind in ("path", "package") and not text.startswith(("//", "@")):
        kind, target = EdgeKind.PATH, posixpath.normpath(text)
    else:
        if flag in _FILTERS and (start := _before_regex(text)):
            text, span, bare = start[0], Span(*span[:2], span.start + start.end()), TREE
        absolute = text if text.startswith(("//", "@")) else "//" + text
        target = read_target(workspace, absolute, bare=TREE if mention.kind == "package" else bare)
    if target is None:
        return None
    target = traced(target, Origin(span, literal=True))
    return Edge(span.path, target, flag, kind, mention.section, certainty=certainty)


def _certainty(workspace: Workspace, flag: str) -> Certainty:
    """That a value which looks like a label is one."""
    if flag.startswith(("//", "@")):
        return takes_label(workspace, read_target(workspace, flag))
    is_text = _FREE_TEXT.fullmatch(flag) and flag not in _FILTERS
    return Certainty.POSSIBLE if is_text else Certainty.LIKELY
