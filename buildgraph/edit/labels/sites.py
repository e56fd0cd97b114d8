"""From a traced label to the expressions at which it could be changed.

A string knows the expression that made it, the strings that it was made from, and the entries and
arguments that it then went through. Each of these is a *site* if putting another label there would
change the string. They are tried in the order in which a person would: first a literal that spells
the label, then the expression that computes it, and last the variable or call that hands it on.

A site may be edited only if everything that *flows* through it wants the same change.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.edit.labels.occurrences import Role, expansions
from buildgraph.edit.labels.uses import Use
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.modules import label_or_none
from buildgraph.edit.starlark.scopes import local_names
from buildgraph.edit.starlark.tree import called_name
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.starlark import syntax
from buildgraph.starlark.origins import Origin, Traced, ancestry, origin_of
from buildgraph.starlark.values import to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_LISTING_FILES = ("glob", "subpackages")
_SPLITTING = ("split", "rsplit", "splitlines", "partition", "rpartition")
_adds_no_target = re.compile(r"(@[\w.-]*)?(%s|\{\w*\})?").fullmatch


class Site(NamedTuple):
    span: Span
    word: str = ""
    """The label's spelling, if it is only a part of the literal at `span`."""


class Sites:
    def __init__(self, workspace: Workspace, editors: Editors, uses: Iterable[Use]) -> None:
        self._workspace = workspace
        self._editors = editors
        self.editable = set(workspace.starlark_files())
        self._found: dict[Use, list[Site]] = {}
        self.flows: dict[Span, list[Use]] = defaultdict(list)
        """The uses whose string came through each expression, as itself or as an ingredient."""
        self.rules: dict[str, Rule] = {}
        self._stands_for_itself = cache(self._is_constant)
        for use in uses:
            if isinstance(use.slot.subject, Rule):
                self.rules[use.slot.name] = use.slot.subject
            origins = (string.origin for string in ancestry(use.found.string))
            for span in {span for origin in origins for span in (origin.span, *origin.uses)}:
                self.flows[span].append(use)

    def of(self, use: Use) -> list[Site]:
        """The best first."""
        if use not in self._found:
            found = use.found
            if found.role is Role.EXPANSION:
                sites = self._of_expansion(use)
            else:
                sites = self._of_label(use, found.string)
            self._found[use] = [] if found.role is Role.TEXT else list(dict.fromkeys(sites))
        return self._found[use]

    def holder(self, span: Span) -> syntax.List | syntax.Entry | None:
        """The list of which an expression is an entry, or the dict's entry whose key it is."""
        if span.path not in self.editable:
            return None
        tree = self._editors[span.path].tree
        node = tree.at(span)
        parent = tree.parent(node)
        if isinstance(parent, syntax.Entry) and parent.key is node:
            return parent if isinstance(tree.parent(parent), syntax.Dict) else None
        return parent if isinstance(parent, syntax.List) else None

    def removable(self, use: Use) -> Span | None:
        """The last entry of a list or dict that the label went through."""
        kind = syntax.Entry if use.found.role is Role.KEY else syntax.List
        origin = origin_of(use.found.string)
        spans = [origin.span, *origin.uses] if origin else []
        spans = [site.span for site in self.of(use) if site.span not in spans] + spans
        return next((span for span in reversed(spans) if type(self.holder(span)) is kind), None)

    def is_read_elsewhere(self, use: Use, site: Site) -> bool:
        """Whether a relative label at the site might be taken to be in another package."""
        origin = origin_of(use.found.string)
        if origin is None or use.found.role is Role.EXPANSION:
            return False
        foreign = (span for span in (origin.span, *origin.uses) if span.path != site.span.path)
        return site.span not in origin.uses and any(
            span.path not in self.editable or called_name(self._editors.node(span))
            for span in foreign
        )

    def _of_expansion(self, use: Use) -> Iterator[Site]:
        spelling = use.found.spelling
        for string in ancestry(use.found.string):
            if string == spelling:
                yield from self._of_label(use, string)
            elif self._is_literal(string) and any(f[1] == spelling for f in expansions(string)):
                yield Site(string.origin.span, spelling)

    def _is_literal(self, string: Traced) -> bool:
        return string.origin.literal and string.origin.span.path in self.editable

    def _of_label(self, use: Use, string: str) -> Iterator[Site]:
        origin = origin_of(string)
        if origin is None:
            return
        handing_on = [span for span in origin.uses if self._stands_for_itself(span)]
        if not origin.literal:
            node = self._editors.node(origin.span) if origin.span.path in self.editable else None
            name = called_name(node) if node else ""
            if name not in _LISTING_FILES:
                yield from self._of_parts(use, origin, name)
            # `dep("name")` is the place to change, and not the body of `dep`.
            pieces = [each.origin.span for each in ancestry(string) if each.origin.literal]
            yield from (Site(span) for span in handing_on if any(map(span.contains, pieces)))
        if origin.span.path in self.editable and (
            origin.literal or name not in (*_LISTING_FILES, *_SPLITTING)
        ):
            yield Site(origin.span)
        yield from map(Site, handing_on)

    def _of_parts(self, use: Use, origin: Origin, called: str) -> Iterator[Site]:
        """A label that went through `str(Label(...))`, `strip` or `split` is written whole."""
        joins = called in ("", "format", "join")
        for part in origin.parts:
            if self._spells(part, use):
                others = (other for other in origin.parts if other is not part)
                if not joins or all(map(_adds_no_target, others)):
                    yield from self._of_label(use, part)
            elif called in _SPLITTING and self._is_literal(part):
                words = part.replace(",", " ").split()
                yield from (Site(part.origin.span, w) for w in words if self._spells(w, use))

    def _spells(self, text: str, use: Use) -> bool:
        package = package_of(use.slot.name)
        return label_or_none(self._workspace, to_unicode(text), package) == use.found.label

    def _is_constant(self, span: Span) -> bool:
        """A constant may give way to a label. A parameter may not, nor a choice between two."""
        if span.path not in self.editable:
            return False
        tree = self._editors[span.path].tree
        node = tree.at(span)
        if not isinstance(node, syntax.Name | syntax.Dot | syntax.Index | syntax.Call):
            return False
        names = {each.name for each in syntax.walk(node) if isinstance(each, syntax.Name)}
        return not names & local_names(tree, node)
