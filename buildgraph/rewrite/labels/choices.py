"""Chooses a site for every use that is to change, or says why there is none.

A use that is refused stays as it is, and so may stand in the way of others that share its site.
The choice is therefore made again until no more are refused; what is left is what `--partial` does.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.rewrite.labels.duplicates import Clash, Duplicates
from buildgraph.rewrite.labels.occurrences import Role
from buildgraph.rewrite.labels.relabeling import Relabeling
from buildgraph.rewrite.labels.sites import Site, Sites, ancestry
from buildgraph.rewrite.labels.uses import OUT_OF_SCOPE, Slot, Use
from buildgraph.starlark import syntax
from buildgraph.starlark.origins import origin_of
from buildgraph.starlark.values import to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

REFUSED = "refused"
_MOST_NAMED = 8


class Choices:
    def __init__(
        self, workspace: Workspace, relabeling: Relabeling, sites: Sites, slots: list[Slot]
    ) -> None:
        self._relabeling = relabeling
        self._sites = sites
        self._refused: dict[Span, tuple[Diagnostic, list[Use]]] = {}
        self.chosen: dict[Site, list[Use]] = {}
        self.pieces: dict[Span, str] = {}
        """Literals that are parts of computed labels, with their new text."""
        everything = [use for slot in slots for use in slot.uses]
        self._companions = [use for use in everything if use.wanted and self._is_companion(use)]
        for use in self._companions:
            use.wanted, use.excuse = None, "which is made along with the old target"
        while True:
            for use in everything:
                use.dropped = frozenset()
            duplicates = Duplicates(workspace, sites)
            refusals = self._choose([use for use in everything if use.wanted]) or {
                clash.changing: self._clash(clash) for clash in duplicates.resolve(slots)
            }
            if not refusals:
                break
            self._refuse(refusals | _held_back(refusals, everything))
        self.trimmed = duplicates.trimmed

    def mentions(self) -> Iterator[Diagnostic]:
        by_place = defaultdict(list)
        for use in self._companions:
            by_place[_written_at(use)].append(use)
        for span, uses in by_place.items():
            yield Diagnostic(f"the old target's own macro gives it to {_names(uses)}", span)

    def refusals(self) -> Iterator[Diagnostic]:
        for _, (diagnostic, uses) in sorted(self._refused.items()):
            stay = Note(f"it gives {uses[0].found.label} to {_names(uses)}")
            yield diagnostic._replace(notes=(stay, *diagnostic.notes))

    def _is_companion(self, use: Use) -> bool:
        """As the test is, where a macro makes a library and a test with `deps = [":" + name]`."""
        literals = (each.origin.span for each in ancestry(use.found.string) if each.origin.literal)
        return self._relabeling.spares_companions and any(
            (other.slot.attribute, other.slot.name) == ("name", use.found.label)
            and other.slot.span == use.slot.span
            for span in literals
            for other in self._sites.flows[span]
        )

    def _refuse(self, refusals: dict[Use, Diagnostic]) -> None:
        for use, diagnostic in refusals.items():
            place = diagnostic.span or use.slot.span
            self._refused.setdefault(place, (diagnostic, []))[1].append(use)
            use.wanted, use.excuse = None, REFUSED
            self._relabeling.refuse(use.found.label)

    def _choose(self, uses: list[Use]) -> dict[Use, Diagnostic]:
        self.chosen, self.pieces = defaultdict(list), {}
        verdicts: dict[tuple[Site, str], list[Use]] = {}
        refusals = {}
        for use in uses:
            if not self._follows(use) and (refusal := self._place(use, verdicts)):
                refusals[use] = refusal
        return refusals

    def _follows(self, use: Use) -> bool:
        """Whether a computed label changes with the things that it is computed from."""
        relabeling, origin = self._relabeling, origin_of(use.found.string)
        literals = [each for each in ancestry(use.found.string) if each.origin.literal]
        if any(each.origin.span in relabeling.handled for each in literals):
            return True
        if origin is not None and origin.literal:
            return relabeling.follows(use)
        texts = {each.origin.span: to_unicode(each) for each in literals}
        pieces = {s: new for s, text in texts.items() if (new := relabeling.respelt(text)) != text}
        self.pieces |= pieces
        return bool(pieces) or relabeling.follows(use)

    def _place(self, use: Use, verdicts: dict[tuple[Site, str], list[Use]]) -> Diagnostic | None:
        sites = self._sites.of(use)
        if len(use.wanted or ()) > 1:
            if use.found.role not in (Role.ENTRY, Role.POSSIBLE):
                message = f"several labels cannot stand here, as this is {use.found.role.value}"
                return Diagnostic(message, _written_at(use))
            sites = [s for s in sites if type(self._sites.holder(s.span)) is syntax.List]
        first: Diagnostic | None = None
        for site in sites:
            if (site, use.found.label) not in verdicts:
                verdicts[site, use.found.label] = self._objectors(use, site)
            objectors = verdicts[site, use.found.label]
            if not objectors:
                self.chosen[site].append(use)
                return None
            first = first or _objection(site, use, objectors)
            if any(o.excuse == OUT_OF_SCOPE for o in objectors):
                break
        return first or _unwritten(use, self._sites)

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

    def _clash(self, clash: Clash) -> Diagnostic:
        slot = clash.changing.slot
        message = f"{slot.name} would have {clash.label} twice in '{slot.attribute}'"
        if clash.changing.found.role is Role.KEY:
            message += ", as a key with two different values"
        else:
            message += ", and neither can go: each is needed for a target or configuration"
        other = Note("the other one", _written_at(clash.other))
        return Diagnostic(message, _written_at(clash.changing), (other,))


def _wants(use: Use) -> tuple[str, ...]:
    """A use that stays does not mind another spelling of its label."""
    return use.wanted or (use.found.label,)


def _held_back(refusals: dict[Use, Diagnostic], uses: list[Use]) -> dict[Use, Diagnostic]:
    """A `$(location)` needs its label among the rule's inputs, so both change or neither does."""
    stuck = {(use.slot.name, use.found.label) for use in refusals}
    stuck &= {(u.slot.name, u.found.label) for u in uses if u.found.role is Role.EXPANSION}
    message = "this must change along with a place that is refused, for the sake of a $(location)"
    return {
        use: Diagnostic(message, _written_at(use))
        for use in uses
        if use.wanted and use not in refusals and (use.slot.name, use.found.label) in stuck
    }


def _written_at(use: Use) -> Span:
    origin = origin_of(use.found.string)
    return origin.span if origin else use.slot.span


def _unwritten(use: Use, sites: Sites) -> Diagnostic:
    origin = origin_of(use.found.string)
    if sites.of(use):
        message = "several labels cannot stand here, as this is no entry of a list"
    elif origin is None or origin.span.path not in sites.editable:
        message = f"the label in '{use.slot.attribute}' is not written in this workspace"
        notes = (Note("it is written here", origin.span),) if origin else ()
        return Diagnostic(message, use.slot.span, notes)
    elif use.found.role is Role.EXPANSION:
        message = f"the label in $(location {use.found.spelling}) is put together from pieces"
    else:
        message = "the label comes out of this expression, and is not written out in the workspace"
    return Diagnostic(message, _written_at(use))


def _objection(site: Site, use: Use, objectors: list[Use]) -> Diagnostic:
    by_reason = defaultdict(list)
    for other in objectors:
        if other.found.label == use.found.label and other.excuse:
            why = "which cannot change" if other.excuse == REFUSED else other.excuse
            by_reason["feeds {}, " + why.replace("{", "{{").replace("}", "}}")].append(other)
        elif not other.found.label:
            by_reason[f"feeds '{other.slot.attribute}' of {{}}, which is no label"].append(other)
    if by_reason:
        reason, uses = next(iter(by_reason.items()))
        return Diagnostic(f"this also {reason.format(_names(uses))}", site.span)
    label = min(other.found.label for other in objectors)
    users = _names(other for other in objectors if other.found.label == label)
    more = ", and other labels" * any(other.found.label != label for other in objectors)
    return Diagnostic(f"this also gives {label} to {users}{more}", site.span)


def _names(uses: Iterable[Use]) -> str:
    return _listed(use.slot.name for use in uses)


def _listed(names: Iterable[str]) -> str:
    unique = sorted(set(names))
    more = f" and {len(unique) - _MOST_NAMED:,} more" if len(unique) > _MOST_NAMED else ""
    return ", ".join(unique[:_MOST_NAMED]) + more
