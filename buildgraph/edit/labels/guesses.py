"""The first edits of a relabeling: one for each word that spells a label, going by syntax alone.

They reach code that never runs, and spare nearly all other code the cost of tracing. A guess gives
way to an edit that a traced target asks for, and the chooser drops one that does harm.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cache

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.edit.labels import literal_roles
from buildgraph.edit.labels.occurrences import expansions
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.labels.uses import OUT_OF_SCOPE
from buildgraph.edit.planner.chooser import Chooser
from buildgraph.edit.planner.goals import Change, Goal, Rank, Way, attempted, removing
from buildgraph.edit.planner.places import Place
from buildgraph.edit.planner.rewriting import string_change
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.modules import label_or_none
from buildgraph.graph.diff import existing
from buildgraph.graph.references.text import Word
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.model.targets import Package, Rule
from buildgraph.starlark import syntax
from buildgraph.starlark.syntax import Node
from buildgraph.starlark.values import to_unicode
from buildgraph.text.lines import line_start


class _Readers:
    """The rules that a file may feed."""

    def __init__(self, packages: list[Package]) -> None:
        self.targets = sorted((r for p in packages for r in p.rules.values()), key=_start)
        self._starts = list(map(_start, self.targets))

    def made_by(self, statement: Span) -> list[Rule]:
        first, last = (bisect_left(self._starts, (statement.path, at)) for at in statement[1:])
        return self.targets[first:last]


def _start(rule: Rule) -> tuple[str, int]:
    return rule.span[:2]


class Guesses:
    def __init__(
        self, editors: Editors, relabeling: Relabeling, words: Sequence[Word], sound: Container[str]
    ) -> None:
        """Of the `sound` BUILD files, only the statements with a word need to be parsed."""
        self._workspace, self._editors, self._relabeling = editors.workspace, editors, relabeling
        self._readers = cache(self._readers_of)
        self._listed: dict[tuple[str, int, int], dict[str, int]] = {}
        offsets = defaultdict(list)
        for word in words:
            offsets[word.span.path].append(word.span.start)
        for path in filter(sound.__contains__, offsets):
            editors.open_at(path, offsets[path])
        self.loads: list[Change] = []
        """Without these nothing evaluates, so they are no guesses."""
        self.goals: dict[Goal, Word] = {}
        self._left: list[tuple[Word, str]] = []
        for word in words:
            chain = editors[word.span.path].tree.covering(word.span)
            ways = self._guess(word, chain)
            if isinstance(ways, str):
                if ways:
                    self._left.append((word, ways))
            elif isinstance(chain[-2], syntax.Load):
                self.loads += (c for way in ways[:1] for c in way if c.rank != Rank.KEEP)
            elif ways and all(change.rank != Rank.KEEP for change in ways[0]):
                ways = [
                    [Change(c.span, c.what, c.make, c.claim, Rank.GUESS) for c in way]
                    for way in ways
                ]
                self.goals[attempted(ways, Diagnostic("", word.span))] = word

    def mentions(self, chooser: Chooser, settled: Container[object]) -> Iterator[Diagnostic]:
        """The words that stay, but for those in the places that are `settled`."""
        left = list(self._left)
        for goal in filter(self.goals.__contains__, chooser.failed):
            word = self.goals[goal]
            reason = "where it is no dependency, and a change would alter the graph"
            for harm in chooser.harms_of(goal):
                if any(word.text in string for string in harm.lost):
                    reason = f"in '{harm.attribute}'"
                reason = chooser.exemptions.get(harm[:2], [reason])[0]
            left.append((word, reason))
        for word, reason in left:
            editor = self._editors[word.span.path]
            places = [word.span, *map(editor.span, editor.tree.covering(word.span)[1:])]
            if not any(place in settled for place in places):
                yield Diagnostic(reason, word.span)

    def _guess(self, word: Word, chain: list[Node]) -> list[Way] | str:
        """The ways to edit a word; or else the reason to list it, if there is one."""
        editor, literal = self._editors[word.span.path], chain[-1]
        if not word.is_label_like and not literal_roles.is_dependency(chain):
            return ""
        if not isinstance(literal, syntax.String):
            before = editor.text[line_start(editor.text, word.span.start) : word.span.start]
            return "in a comment" if "#" in before else ""
        if any(editor.span(node) in self._relabeling.handled for node in chain[1:]):
            return ""
        if (
            word.text[0] == ":"
            and is_bzl_file(editor.path)
            and not literal_roles.is_anchored(chain)
        ):
            return ""
        is_load = isinstance(chain[-2], syntax.Load | syntax.LoadedName)
        if is_load and not self._relabeling.renames:
            return "in a load"
        reader = self._workspace.package_at(editor.path)
        if not is_bzl_file(editor.path) or self._relabeling.selects:
            readers = self._readers(editor.path)
            made = readers.made_by(editor.span(chain[1]))
            if reason := self._skip_reason(word, made, readers.targets, reader):
                return reason
            reader = made[0].label if made else reader
        return self._ways(word, chain, to_unicode(literal.value), reader)

    def _skip_reason(self, word: Word, made: list[Rule], fed: list[Rule], package: str) -> str:
        selects = self._relabeling.selects
        if selects and not all(map(selects, [rule.label for rule in made or fed] or [package])):
            return OUT_OF_SCOPE
        return next(filter(None, (self._relabeling.keeps(rule, word.label) for rule in made)), "")

    def _readers_of(self, path: str) -> _Readers:
        workspace = self._workspace
        own = [workspace.package_at(path)]
        ids = workspace.packages_reading([path]) if is_bzl_file(path) else own
        return _Readers(existing(workspace, ids))

    def _ways(self, word: Word, chain: list[Node], text: str, reader: str) -> list[Way] | str:
        relabeling, path = self._relabeling, word.span.path
        place = Place(path, chain[-1], chain[-2])
        labels = list(relabeling.replacements(word.label) or ()) if word.label else []
        rewriting = relabeling.rewriting(self._editors, text, word.label, labels, reader)
        reason = literal_roles.why_no_label(chain, lambda: self._workspace.syntax(path))
        if text != word.text or not labels or reason == literal_roles.PIECE:
            keyword = literal_roles.keyword_around(chain)
            if reason == "in a docstring" or keyword in literal_roles.INERT_ARGUMENTS:
                return reason
            if len(labels) == 1 and any(found[1] == word.text for found in expansions(text)):
                return list(rewriting.of_word(place, word.text))
            if text.startswith(word.text) and (piece := relabeling.respelt(text, reader)) != text:
                return [[string_change(place, [piece], sort=False)]]
            return reason or literal_roles.NO_LABEL
        if reason:
            return reason
        is_key = isinstance(place.parent, syntax.Entry) and place.parent.key is place.node
        is_entry = isinstance(place.parent, syntax.List)
        if len(labels) > 1 and not is_entry:
            return "where several labels cannot stand"
        listed = self._labels_in(path, chain[-2 if is_entry else -3]) if is_key or is_entry else {}
        present = {x for x in labels if x in listed and listed[x] < place.node.start}
        if is_key and labels[0] in present:
            return "as a key, beside the new label"
        rewriting.new = [label for label in labels if label not in present]
        rewriting.sort = not _order_matters(chain, self._editors[path].text)
        return (
            list(rewriting.of_whole(place, text))
            if rewriting.new
            else [[removing(path, place.node)]]
        )

    def _labels_in(self, path: str, brackets: Node) -> dict[str, int]:
        """The labels that a list, or the keys of a dict, will have, each with its first offset.

        Of two that change into the same the first stays, and one that does not change comes first.
        """
        key = path, brackets.start, brackets.end
        if key not in self._listed:
            found = self._listed[key] = {}
            package = self._workspace.package_at(path)
            for entry in syntax.children(brackets):
                node = entry.key if isinstance(entry, syntax.Entry) else entry
                text = to_unicode(node.value) if isinstance(node, syntax.String) else ""
                if label := text and label_or_none(self._workspace, text, package):
                    new = self._relabeling.replacements(label)
                    for each in [label] if new is None else new:
                        found[each] = -1 if new is None else found.get(each, node.start)
        return self._listed[key]


def _order_matters(chain: list[Node], text: str) -> bool:
    """In the row of a table, and in the inputs of a command that takes them all as `$(SRCS)`."""
    if len(chain) > 2 and isinstance(chain[-3], syntax.List | syntax.Tuple):
        return True
    is_input = literal_roles.keyword_around(chain) == "srcs"
    return is_input and "$(SRCS)" in text[chain[1].start : chain[1].end]
