"""The words that spell a label where no traced use was changed: each is edited, or listed."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Set
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.labels import unreached
from buildgraph.edit.labels.choices import REFUSED
from buildgraph.edit.labels.occurrences import Role, expansions
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.labels.sites import Site, Sites
from buildgraph.edit.labels.spellings import Word
from buildgraph.edit.labels.uses import OUT_OF_SCOPE, Use
from buildgraph.edit.labels.writer import Writer
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.modules import label_or_none, package_at
from buildgraph.graph.diff import existing
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.model.targets import Package, Rule
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node
from buildgraph.starlark.values import to_unicode
from buildgraph.text.lines import line_start

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


_NO_DEPENDENCY = (Role.TEXT, Role.OUTPUT, Role.EXPANSION)


class _Readers:
    """The rules that a file may feed."""

    def __init__(self, packages: list[Package]) -> None:
        self.targets = sorted((r for p in packages for r in p.rules.values()), key=_span)

    def made_by(self, statement: Span) -> list[Rule]:
        first, last = (
            bisect_left(self.targets, (statement.path, offset), key=_span)
            for offset in statement[1:]
        )
        return self.targets[first:last]


def _span(rule: Rule) -> tuple[str, int]:
    return rule.span[:2]


class Leftovers:
    def __init__(
        self,
        editors: Editors,
        relabeling: Relabeling,
        sites: Sites,
        writer: Writer,
        untouchable: Set[str],
    ) -> None:
        """In the files that are `untouchable`, nothing is edited on the word of its syntax."""
        self._workspace: Workspace = editors.workspace
        self._editors = editors
        self._relabeling = relabeling
        self._sites = sites
        self._writer = writer
        self._untouchable = untouchable
        self._readers: dict[str, _Readers] = {}

    def settle(self, word: Word) -> str:
        """Edit a word if it is a label. Gives the reason to list it, or nothing."""
        path = word.span.path
        editor = self._editors[path]
        chain = editor.tree.covering(word.span)
        literal = chain[-1]
        if not word.text.startswith(("//", "@", ":")) and not unreached.is_dependency(chain):
            return ""
        if not isinstance(literal, syntax.String):
            before = editor.text[line_start(editor.text, word.span.start) : word.span.start]
            return "in a comment" if "#" in before else ""
        span = editor.span(literal)
        done = [word.span, *map(editor.span, chain[1:])]
        if any(place in self._changed or place in self._relabeling.handled for place in done):
            return ""
        if word.text.startswith(":") and is_bzl_file(path) and not unreached.is_anchored(chain):
            return ""
        if fed := self._sites.flows.get(span):
            return _why_left(word, fed)
        return self._why_unwanted(word, chain) or self._edit(word, chain, literal)

    @cached_property
    def _changed(self) -> set[Span]:
        """What the traced uses changed, before any leftover."""
        return set(self._writer.written)

    def _why_unwanted(self, word: Word, chain: list[Node]) -> str:
        relabeling, path = self._relabeling, word.span.path
        is_load = isinstance(chain[-2], syntax.Load | syntax.LoadedName)
        if is_load and not relabeling.edits_loads:
            return "in a load"
        if path in self._untouchable and not is_load:
            return "where it is no dependency, and a change would alter the graph"
        if is_bzl_file(path) and relabeling.selects is None:
            return ""
        readers = self._readers_of(path)
        made = readers.made_by(self._editors[path].span(chain[1]))
        if (selects := relabeling.selects) is not None:
            fed = [subject.label for subject in made or readers.targets]
            if not all(map(selects, fed or [package_at(self._workspace, path)])):
                return OUT_OF_SCOPE
        return next(filter(None, (relabeling.keeps(each, word.label) for each in made)), "")

    def _readers_of(self, path: str) -> _Readers:
        if path not in self._readers:
            workspace = self._workspace
            own = [package_at(workspace, path)]
            ids = workspace.packages_reading([path]) if is_bzl_file(path) else own
            self._readers[path] = _Readers(existing(workspace, ids))
        return self._readers[path]

    def _edit(self, word: Word, chain: list[Node], literal: syntax.String) -> str:
        span, text = self._editors[word.span.path].span(literal), to_unicode(literal.value)
        labels = list(self._relabeling.replacements(word.label) or ()) if word.label else []
        package = package_at(self._workspace, span.path)
        home = self._relabeling.home(package)
        reason = unreached.why_no_label(chain, lambda: self._workspace.syntax(span.path))
        if text != word.text or not labels or reason == unreached.PIECE:
            is_prose = reason == "in a docstring"
            is_prose |= unreached.keyword_around(chain) in unreached.INERT_ARGUMENTS
            if is_prose:
                return reason
            if len(labels) == 1 and any(found[1] == word.text for found in expansions(text)):
                self._writer.put(Site(span, word.text), labels, home)
            elif text.startswith(word.text) and self._relabeling.respelt(text) != text:
                self._writer.put_text(span, self._relabeling.respelt(text))
            else:
                return reason or unreached.NO_LABEL
            return ""
        if reason:
            return reason
        holder = self._sites.holder(span)
        if len(labels) > 1 and not isinstance(holder, syntax.List):
            return "where several labels cannot stand"
        present = self._neighbours(chain, package) if holder else set()
        if isinstance(holder, syntax.Entry) and labels[0] in present:
            return "as a key, beside the new label"
        self._writer.put(Site(span), [label for label in labels if label not in present], home)
        return ""

    def _neighbours(self, chain: list[Node], package: str) -> set[str]:
        """The labels that the literal's list, or the keys of its dict, will have without it."""
        literal, parent = chain[-1], chain[-2]
        nodes = syntax.children(parent if isinstance(parent, syntax.List) else chain[-3])
        found: set[str] = set()
        for node in (each.key if isinstance(each, syntax.Entry) else each for each in nodes):
            if not isinstance(node, syntax.String) or node is literal:
                continue
            if label := label_or_none(self._workspace, to_unicode(node.value), package):
                new = self._relabeling.replacements(label)
                # Of two that change into the same, the first stays.
                found.update([label] if new is None else new if node.start < literal.start else ())
        return found


def _why_left(word: Word, fed: list[Use]) -> str:
    same = [use for use in fed if use.found.label == word.label]
    if any(use.excuse == REFUSED for use in same):
        return ""
    if excuse := next((use.excuse for use in same if use.excuse), ""):
        return excuse
    if texts := [use for use in fed if use.found.role in _NO_DEPENDENCY]:
        return f"in '{texts[0].slot.attribute}'"
    if len(same) < len(fed):
        return "" if word.text.startswith(":") and not same else unreached.PIECE
    is_settled = all(word.label in (use.wanted or ()) for use in same)
    return "" if is_settled else "where several labels cannot stand"
