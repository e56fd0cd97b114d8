"""Chooses a site for every use that is to change, or says why there is none.

A use that is refused stays as it is, and so may stand in the way of others that share its site.
The choice is therefore made again until no more are refused; what is left is what `--partial` does.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.edit.labels import refusals
from buildgraph.edit.labels.duplicates import Duplicates
from buildgraph.edit.labels.occurrences import Role
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.labels.sites import Site, Sites
from buildgraph.edit.labels.uses import OUT_OF_SCOPE, Slot, Use
from buildgraph.starlark.origins import ancestry, origin_of
from buildgraph.starlark.syntax import List
from buildgraph.starlark.values import to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

REFUSED = "which cannot change"


class _Verdict(NamedTuple):
    objection: Diagnostic | None
    is_final: bool = False
    """A variable that leaks out of the scope is refused, and not worked around."""


class Choices:
    def __init__(
        self, workspace: Workspace, relabeling: Relabeling, sites: Sites, slots: list[Slot]
    ) -> None:
        self._workspace = workspace
        self._relabeling = relabeling
        self._sites = sites
        self._verdicts: dict[tuple[Site, str], _Verdict] = {}
        self._refused: dict[Span, tuple[Diagnostic, list[Use]]] = {}
        self.chosen: dict[Site, list[Use]] = {}
        self.pieces: dict[Span, str] = {}
        """Literals that are parts of computed labels, with their new text."""
        uses = [use for slot in slots for use in slot.uses]
        self._companions = self._spare_companions(uses) if relabeling.spares_companions else []
        while True:
            for use in uses:
                use.dropped = frozenset()
            duplicates = Duplicates(workspace, sites)
            refused = self._choose([use for use in uses if use.wanted]) or {
                clash.changing: refusals.duplicate(clash) for clash in duplicates.resolve(slots)
            }
            if not refused:
                break
            self._refuse(refused | _held_back(refused, uses))
        self.trimmed = duplicates.trimmed

    def mentions(self) -> Iterator[Diagnostic]:
        by_place = defaultdict(list)
        for use in self._companions:
            by_place[refusals.written_at(use)].append(use)
        for span, uses in by_place.items():
            message = f"the old target's own macro gives it to {refusals.names(uses)}"
            yield Diagnostic(f"{message}, which will go on depending on it", span)

    def refusals(self) -> Iterator[Diagnostic]:
        for _, (diagnostic, uses) in sorted(self._refused.items()):
            stay = Note(f"it gives {uses[0].found.label} to {refusals.names(uses)}")
            yield diagnostic._replace(notes=(stay, *diagnostic.notes))

    def _spare_companions(self, uses: list[Use]) -> list[Use]:
        """Such as the test, where a macro makes a library and a test with `deps = [":" + name]`."""
        spared = []
        for use in uses:
            old = self._sites.rules.get(use.found.label) if use.wanted else None
            is_same_call = old is not None and old.macro and old.span == use.slot.span
            if old and is_same_call and _literals(old.label).keys() & _literals(use.found.string):
                use.wanted, use.excuse = None, "which is made along with the old target"
                spared.append(use)
        return spared

    def _refuse(self, refused: dict[Use, Diagnostic]) -> None:
        for use, diagnostic in refused.items():
            place = diagnostic.span or use.slot.span
            self._refused.setdefault(place, (diagnostic, []))[1].append(use)
            use.wanted, use.excuse = None, REFUSED
            self._relabeling.refuse(use.found.label)

    def _choose(self, uses: list[Use]) -> dict[Use, Diagnostic]:
        self.chosen, self.pieces, self._verdicts = defaultdict(list), {}, {}
        return {u: refusal for u in uses if not self._follows(u) and (refusal := self._place(u))}

    def _follows(self, use: Use) -> bool:
        """Whether a computed label changes with the things that it is computed from."""
        relabeling, origin = self._relabeling, origin_of(use.found.string)
        texts = _literals(use.found.string)
        if any(span in relabeling.handled for span in texts):
            return True
        if origin is not None and origin.literal and not self._is_also_a_piece(use, origin.span):
            return relabeling.follows(use)
        pieces = {s: new for s, text in texts.items() if (new := relabeling.respelt(text)) != text}
        self.pieces |= pieces
        return bool(pieces) or relabeling.follows(use)

    def _is_also_a_piece(self, use: Use, literal: Span) -> bool:
        """Such as `//old:x_proto` as its tree moves, if a macro makes `//old:x_cc_proto` of it."""
        label = use.found.label
        if all(other.found.label == label for other in self._sites.flows[literal]):
            return False
        # Only a label in full: `:x` needs no edit, and `//old` becomes `//new:old`.
        return label in (self._workspace.read_text(literal.path) or "")[literal.start : literal.end]

    def _place(self, use: Use) -> Diagnostic | None:
        sites = self._sites.of(use)
        if len(use.wanted or ()) > 1:
            is_entry = use.found.role in (Role.ENTRY, Role.POSSIBLE)
            sites = [s for s in sites if is_entry and type(self._sites.holder(s.span)) is List]
        first: Diagnostic | None = None
        for site in sites:
            objection, is_final = self._verdict(use, site)
            if objection is None:
                self.chosen[site].append(use)
                return None
            first = first or objection
            if is_final:
                break
        return first or refusals.siteless(use, self._sites)

    def _verdict(self, use: Use, site: Site) -> _Verdict:
        key = site, use.found.label
        if key not in self._verdicts:
            objectors = self._objectors(use, site)
            self._verdicts[key] = _Verdict(
                refusals.shared(site, use, objectors) if objectors else None,
                any(other.excuse == OUT_OF_SCOPE for other in objectors),
            )
        return self._verdicts[key]

    def _objectors(self, use: Use, site: Site) -> list[Use]:
        """The uses that an edit at the site would change, and should not."""
        fed = self._sites.flows[site.span]
        if site.word:
            fed = [other for other in fed if other.found.label and site in self._sites.of(other)]
        agreeing = {
            id(other.found.string)
            for other in fed
            if _wants(other) == use.wanted and site in self._sites.of(other)
        }
        # The other `$(location)`s of a command come through the site too, and are not changed.
        return [
            other
            for other in fed
            if id(other.found.string) not in agreeing
            or (_wants(other) != use.wanted and site in self._sites.of(other))
        ]


def _wants(use: Use) -> tuple[str, ...]:
    """A use that stays does not mind another spelling of its label."""
    return use.wanted or (use.found.label,)


def _held_back(refused: dict[Use, Diagnostic], uses: list[Use]) -> dict[Use, Diagnostic]:
    """A `$(location)` needs its label among the rule's inputs, so both change or neither does."""
    stuck = {(use.slot.name, use.found.label) for use in refused}
    stuck &= {(u.slot.name, u.found.label) for u in uses if u.found.role is Role.EXPANSION}
    return {
        use: refusals.held_back(use)
        for use in uses
        if use.wanted and use not in refused and (use.slot.name, use.found.label) in stuck
    }


def _literals(string: str) -> dict[Span, str]:
    return {each.origin.span: to_unicode(each) for each in ancestry(string) if each.origin.literal}
