"""Puts labels into the text: spelt for their place, sorted in their list, and counted."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.edit.labels.occurrences import expansions
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.labels.sites import Site
from buildgraph.edit.labels.unreached import keyword_around
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.modules import label_or_none
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import shorten
from buildgraph.starlark import syntax
from buildgraph.starlark.values import to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Writer:
    def __init__(
        self, workspace: Workspace, editors: Editors, relabeling: Relabeling, plain_paths: Set[str]
    ) -> None:
        """In `plain_paths`, labels are written in full and stay where the old ones were."""
        self._workspace = workspace
        self._editors = editors
        self._spelling = relabeling.spelling
        self._plain_paths = plain_paths
        self.written: set[Span] = set()
        """The expressions, and the words within literals, that were changed."""
        self.untidy: set[str] = set()
        """The files that lost more than a literal, and so may have lost the use of a load."""

    def put(self, site: Site, labels: Sequence[str], home: str, *, in_full: bool = False) -> None:
        """`home` is the package in which the labels will be read. None of them removes an entry."""
        path = site.span.path
        is_short = not is_bzl_file(path) and not in_full and path not in self._plain_paths
        spelt = [shorten(label, home if is_short else None) for label in labels]
        if site.word:
            if not self._spells(site.word, labels[0], home):
                self._put_word(site, self._spelling(labels[0], spelt[0], site.word))
            return
        node = self._editors.node(site.span)
        if isinstance(node, syntax.String):
            old = to_unicode(node.value)
            spelt = [
                old if self._spells(old, label, home) else self._spelling(label, new, old)
                for label, new in zip(labels, spelt, strict=True)
            ]
            if spelt == [old]:
                return
        self.put_text(site.span, *spelt)

    def put_text(self, span: Span, *texts: str) -> None:
        editor = self._editors[span.path]
        chain = editor.tree.covering(span)
        parent, node = chain[-2:]
        self.written.add(span)
        if not isinstance(node, syntax.String) or (not texts and type(parent) is syntax.Entry):
            self.untidy.add(span.path)
        if not texts:
            editor.remove(parent if isinstance(parent, syntax.Entry) else node)
        else:
            sort = span.path not in self._plain_paths and not _order_counts(chain, editor.text)
            editor.replace_string(node, *texts, sort=sort)

    def _put_word(self, site: Site, new: str) -> None:
        editor, (path, start, end) = self._editors[site.span.path], site.span
        source = editor.text[start:end]
        places = [found.span(1) for found in expansions(source) if found[1] == site.word]
        alone = rf"""(?:(?<=[\s,"'])|(?<=\\[nt])){re.escape(site.word)}(?=[\s,"'\\])"""
        for first, last in places or [found.span() for found in re.finditer(alone, source)]:
            word = Span(path, start + first, start + last)
            editor.replace(word, new)
            self.written.add(word)

    def _spells(self, text: str, label: str, home: str) -> bool:
        return label_or_none(self._workspace, text, home) == label


def _order_counts(chain: list[syntax.Node], text: str) -> bool:
    """In the row of a table, and in the inputs of a command that takes them all as `$(SRCS)`."""
    if isinstance(chain[-3], syntax.List | syntax.Tuple):
        return True
    return keyword_around(chain) == "srcs" and "$(SRCS)" in text[chain[1].start : chain[1].end]
