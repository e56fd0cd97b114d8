"""The record of the forwarders that a move has left: a comment in the old package's BUILD file.

    # buildgraph: forwarders left by the move of //log:log
    #   log -> //base:log
    #     //app:server
    #   log.h -> //base:log.h
    #     app/server.cc

A forwarder is a target or a file. Under it stand the targets and the files that may still use it.
A user that moves on need not edit the record, so the parts of a change never conflict in it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.loading.labels import name_of
from buildgraph.loading.model.targets import Rule
from buildgraph.text.edits import Edit, line_ending

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_HEADING = "# buildgraph: forwarders left by the move of "
_block = re.compile(
    rf"(?:^\r?\n)?^{_HEADING}(\S[^\r\n]*)((?:\r?\n#   [^\r\n]*)*)(?:\r?\n)?", re.MULTILINE
)
_notice = re.compile(r"Deprecated: (?:include|import|load) |@deprecated Import ")


class Forwarder(NamedTuple):
    old: str
    new: str
    """Both are labels."""
    cause: str
    """The label or the tree whose move left it."""
    users: tuple[str, ...] = ()
    """The labels of targets, and the paths of files."""


def forwarders_in(workspace: Workspace, package: str) -> list[Forwarder]:
    path = workspace.build_file(package) if workspace.may_edit(package) else None
    text = (path and workspace.read_text(path)) or ""
    found: list[tuple[str, str, str, list[str]]] = []
    for block in _block.finditer(text) if _HEADING in text else ():
        for line in filter(None, map(str.rstrip, block[2].split("\n"))):
            name, arrow, new = line[1:].strip().partition(" -> ")
            if arrow and "//" in new and ":" in new:
                found.append((f"{package}:{name}", new, block[1].rstrip(), []))
            elif found:
                found[-1][3].append(name)
    return [Forwarder(old, new, cause, tuple(users)) for old, new, cause, users in found]


def all_forwarders(workspace: Workspace) -> list[Forwarder]:
    homes = {workspace.build_file(x) or "": x for x in workspace.editable_package_ids()}
    has_record = workspace.by_content(
        "has forwarders", homes, lambda path: _HEADING in (workspace.read_text(path) or "")
    )
    found = (x for path in homes if has_record[path] for x in forwarders_in(workspace, homes[path]))
    return [each for each in found if stands(workspace, each)]


def stands(workspace: Workspace, forwarder: Forwarder) -> bool:
    """Whether it is still there. A real target or source may have taken its name since."""
    if isinstance(target := workspace.target(forwarder.old), Rule):
        return bool(target.value("deprecation")) and forwarder.new in target.dependencies()
    text = workspace.read_text(workspace.own_path(forwarder.old))
    is_tsconfig = forwarder.old.endswith(".json")
    return text is not None and (is_tsconfig or bool(_notice.search(text)))


def recording(path: str, text: str, forwarders: Iterable[Forwarder]) -> list[Edit]:
    """The edits after which a BUILD file's record has just these forwarders."""
    end, blocks = line_ending(text, 0), []
    in_order = sorted(forwarders, key=lambda each: (each.cause, each.old))
    for cause, own in groupby(in_order, lambda each: each.cause):
        lines = [_HEADING + cause]
        for each in own:
            lines.append(f"#   {name_of(each.old)} -> {each.new}")
            lines += (f"#     {user}" for user in sorted(each.users) if user.isprintable())
        blocks.append("".join(line + end for line in lines))
    rest = _block.sub("", text)
    gap = end * (2 - rest.endswith("\n")) if rest and blocks else ""
    new = rest + gap + end.join(blocks)
    if new.startswith(text):
        added = new[len(text) :]
        return [Edit(Span(path, len(text), len(text)), added)] if added else []
    start = next(_block.finditer(text)).start()
    return [Edit(Span(path, start, len(text)), new[start:])]
