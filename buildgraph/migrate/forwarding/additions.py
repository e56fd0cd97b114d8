"""What others have put under a move's old names since it left its forwarders."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note, Span, some_of
from buildgraph.graph.forwarders import Forwarder
from buildgraph.languages.index import Index
from buildgraph.languages.rule_files import execution_path
from buildgraph.loading.files import is_bzl_file, is_file
from buildgraph.loading.labels import is_within, package_of, top_of
from buildgraph.migrate.forwarding.starlark import forwarding_module

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_word_in_c_style = re.compile(r"//.*|/\*(?s:.*?)\*/|#\s*pragma\s+once|(\w+)")
_word_in_python = re.compile(r'#.*|"""(?s:.*?)"""|(\w+)')


def added_code(workspace: Workspace, forwarders: Iterable[Forwarder]) -> Iterator[Diagnostic]:
    """Its users would lose it. Words are compared, so a licence or a formatter does no harm."""
    for old, new, *_ in forwarders:
        path, home = workspace.own_path(old), workspace.own_path(new)
        text = workspace.read_text(path) if is_file(workspace.files, home) else None
        if not (text and (plain := _plain_text(workspace, old, new))):
            continue
        known = {None, *re.findall(r"\w+", plain)}
        words = _word_in_python if plain.startswith('"""') else _word_in_c_style
        if added := next((x for x in words.finditer(text) if x[1] not in known), None):
            message = f"code has been added to the forwarder {path}"
            yield Diagnostic(message, Span(path, *added.span()), (Note(f"move it to {home}"),))


def _plain_text(workspace: Workspace, old: str, new: str) -> str | None:
    if is_bzl_file(old):
        return forwarding_module(workspace, old, new)
    languages = (each for each in workspace.shared(Index).languages if each.reads(old))
    return next(
        (x.forwarder(execution_path(old), execution_path(new), None) for x in languages), None
    )


def added_targets(
    workspace: Workspace, pairs: Mapping[str, str], forwarders: Sequence[Forwarder]
) -> Iterator[str]:
    """A note for each moved tree that has some."""
    for cause in sorted({each.cause for each in forwarders}):
        if (top := top_of(cause)) is None:
            continue
        home = top_of(pairs[cause]) or package_of(pairs[cause])
        ids = [
            x for x in workspace.package_ids(top) if not is_within(x, home) or is_within(top, home)
        ]
        rules = {x: rule for each in workspace.packages(ids) for x, rule in each.rules.items()}
        calls = {rules[each.old].span for each in forwarders if each.old in rules}
        if labels := sorted(x for x, rule in rules.items() if rule.span not in calls):
            yield f"came to {cause} since, and can follow with --merge: {some_of(labels)}"
