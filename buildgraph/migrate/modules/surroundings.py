"""The other files that a move to modules concerns: .bazelrc, .bazelignore and WORKSPACE.bzlmod."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span, encode
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.scopes import global_uses, unused_loads
from buildgraph.graph.references.text import is_in_comment, scan
from buildgraph.loading.flags.native import FALSE
from buildgraph.loading.repositories.calls import Call
from buildgraph.starlark import syntax
from buildgraph.starlark.parser import parse
from buildgraph.text.edits import Edit, apply_edits, line_ending
from buildgraph.text.lines import line_start, next_line

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_FLAG = "(?:experimental_)?enable_bzlmod"
_TURNS_OFF = re.compile(rf"--no{_FLAG}|--{_FLAG}=(?:{'|'.join(FALSE)})", re.I).fullmatch
_EVERYWHERE = ("//conditions:", "//visibility:")


def turn_modules_on(workspace: Workspace) -> Iterator[Edit]:
    """A `--config` that turns them off stays, as a way back."""
    for section, words in workspace.bazelrc.sections.items():
        for word in words if ":" not in section else ():
            if word.span and _TURNS_OFF(word.text) and workspace.may_edit_file(word.span.path):
                path, start, end = word.span
                text = workspace.read_text(path) or ""
                first, last = line_start(text, start), next_line(text, end)
                if (text[first:start] + text[end:last]).partition("#")[0].split() == [section]:
                    yield Edit.delete(Span(path, first, last))
                else:
                    yield Edit.delete(Span(path, len(text[:start].rstrip(" \t")), end))


def ignore_folders(workspace: Workspace, folders: Mapping[str, bool], proposal: Proposal) -> None:
    """Under modules, `//...` takes in a local repository's packages, where `//a` means another
    package. So each folder with such a label is ignored, as is each that `folders` says has a
    `repo_mapping`."""
    text = workspace.read_text(".bazelignore")
    listed, lines = {line.strip().strip("/") for line in (text or "").splitlines()}, []
    for folder in sorted(set(folders) - listed):
        paths = [path for path in workspace.starlark_files() if path.startswith(f"{folder}/")]
        words = (x for x in scan(workspace, paths, lambda text: "//" in text) if x.text[:2] == "//")
        if folders[folder] or any(
            not (x.text.startswith(_EVERYWHERE) or is_in_comment(workspace, x.span)) for x in words
        ):
            lines.append(folder)
        elif paths:
            proposal.notes.append(f"//... takes in {folder}/ too, unless .bazelignore lists it")
    newline = line_ending(text or "", 0)
    added = "".join(folder + newline for folder in lines)
    if added and text is None:
        proposal.created[".bazelignore"] = encode(added)
    elif added and text is not None:
        gap = newline * (text[-1:] not in ("", "\n"))
        proposal.edits.append(Edit.insert(".bazelignore", len(text), gap + added))


def remainder(editor: Editor, calls: list[Call], is_converted: Callable[[Call], bool]) -> str:
    """The text of a WORKSPACE file less the statements that are converted whole."""
    path, body = editor.path, editor.tree.file.body
    statements: dict[int, bool] = {}
    for call in calls:
        start = editor.tree.covering(call.stack[0])[1].start
        statements[start] = statements.get(start, True) and is_converted(call)
    for node in body:
        if isinstance(node, syntax.ExpressionStatement) and statements.get(node.start):
            editor.remove(node, with_comments=True)
    text, used = apply_edits(editor.text, editor.edits()), global_uses(editor.tree.file)
    editor = Editor(path, text, parse(text, path))
    for loaded in unused_loads(editor.tree.file):
        if loaded.local in used:
            editor.remove(loaded)
    return apply_edits(text, editor.edits())
