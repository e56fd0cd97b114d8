"""`--mentions`: edits the text that a step would only list, in the files that the user names."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from buildgraph.diagnostics import some_of
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.references.files import definition_files, setting_references
from buildgraph.graph.references.text import Word, clue_for, scan
from buildgraph.languages.change import STALE_TEXT
from buildgraph.loading.labels import folder_of, name_of, package_of
from buildgraph.text.edits import Edit
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_has_step = re.compile(r"^\s*op\s*=\s*[\"']", re.MULTILINE).search


def is_migration(path: str, text: str) -> bool:
    """Such a file must go on spelling the old names."""
    return path.endswith(".toml") and bool(_has_step(text))


def edit_mentions(workspace: Workspace, proposal: Proposal, globs: Sequence[str]) -> None:
    """Adds a last round of edits. A file counts by its old path or its new one."""
    sources = {new: old for old, new in proposal.moved.items()}

    def is_chosen(path: str) -> bool:
        return any(_matches(x, glob) for x in (path, sources.get(path, path)) for glob in globs)

    lines = {x: edits for x, edits in proposal.rewordings.items() if is_chosen(edits[0].span.path)}
    edits = [edit for own in lines.values() for edit in own]
    chosen = list(filter(is_chosen, workspace.all_files()))
    swapped = list(_swapped(workspace, proposal, chosen))
    for glob in globs:
        if not any(_matches(x, glob) for x in (*workspace.all_files(), *sources)):
            proposal.notes.append(f"no file matches --mentions '{glob}'")
    if paths := sorted({edit.span.path for edit in (*edits, *swapped)}):
        # The step may edit a script too, which shifts its words.
        proposal.afterwards.append(lambda after: [*edits, *_swapped(after, proposal, paths)])
        proposal.mentions[:] = (x for x in proposal.mentions if x not in lines)
        proposal.notes.append(f"edited the mentions in {some_of(paths)}")
        stale = {Unchecked(path, STALE_TEXT) for path in paths}
        proposal.unchecked[:] = (
            x._replace(reason="edited as text") if x in stale else x for x in proposal.unchecked
        )


def _matches(path: str, glob: str) -> bool:
    """`*` takes slashes too, and a glob without one is for names in any folder."""
    glob = glob.removeprefix("./")
    subject = path if "/" in glob else posixpath.basename(path)
    return fnmatchcase(subject, glob) or fnmatchcase(subject, glob.replace("**/", ""))


def _swapped(workspace: Workspace, proposal: Proposal, paths: list[str]) -> Iterator[Edit]:
    """A swap leaves the old target, so it lists no docs. What Bazel reads it has dealt with."""
    replaced = proposal.intent.replaced
    table = {old: new[0] for old, new in replaced.items() if len(new) == 1}
    if not (table and proposal.edits):
        return
    others = {*paths} - {*definition_files(workspace), *workspace.setup_paths()}
    others -= {edge.source for edge in setting_references(workspace)}
    for word in scan(workspace, sorted(others), clue_for(map(name_of, table))):
        path = word.span.path
        if word.label in table and not is_migration(path, workspace.read_text(path) or ""):
            yield Edit(word.span, label_like(workspace, word, table[word.label]))


def label_like(workspace: Workspace, word: Word, label: str) -> str:
    """A label, in the form that the word has."""
    if word.text.startswith(":") and package_of(label) == workspace.package_at(word.span.path):
        return f":{name_of(label)}"
    is_short = ":" not in word.text and name_of(label) == posixpath.basename(folder_of(label))
    own_name = word.text.partition("//")[0] if word.text[0] == "@" != word.label[0] else ""
    return own_name * (label[0] != "@") + (package_of(label) if is_short else label)
