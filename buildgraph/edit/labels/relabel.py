"""Changes labels wherever they are written.

What the graph should become is worked out from the loaded packages, which is cheap. Where the
labels were written takes tracing, which is not. But most labels are plain literals, so the first
proposal is a guess: edit every literal that spells one, and trace only where a duplicate looms.
The proof names the packages in which that was wrong. These are traced for the next proposal, and
each of their uses is followed back to its site. If a traced package still objects, the liberties
are given up in the files that it reads: first sorting and short spellings, then editing a literal
on the word of its syntax alone.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from buildgraph.edit.labels.choices import Choices
from buildgraph.edit.labels.duplicates import pairs
from buildgraph.edit.labels.leftovers import Leftovers
from buildgraph.edit.labels.occurrences import Role, package_entry
from buildgraph.edit.labels.relabeling import Relabeling
from buildgraph.edit.labels.sites import Site, Sites
from buildgraph.edit.labels.spellings import Word, require_readable, setup_words, starlark_words
from buildgraph.edit.labels.uses import OUT_OF_SCOPE, Slot, Use, expect, slots_of, touched_slots
from buildgraph.edit.labels.writer import Writer
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors, tidy_loads
from buildgraph.edit.starlark.modules import files_read_by, package_at
from buildgraph.graph.diff import existing
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import package_of

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


def relabel(workspace: Workspace, relabeling: Relabeling) -> Proposal:
    words = starlark_words(workspace, relabeling)
    require_readable(workspace, relabeling, words)
    spelling = {package_at(workspace, w.span.path) for w in words if not is_bzl_file(w.span.path)}
    packages = existing(workspace, sorted({*relabeling.package_ids(), *spelling}))
    slots = list(touched_slots(workspace, packages, relabeling))
    unusual = (slot for slot in slots if not (relabeling.guesses and _is_plain(slot)))
    guess = _Attempt(workspace, relabeling, words, slots)
    return guess.tracing({package_of(slot.name) for slot in unusual}).proposal()


def _is_plain(slot: Slot) -> bool:
    return all(use.excuse in ("", OUT_OF_SCOPE) for use in slot.uses) and not any(pairs(slot))


@dataclass(frozen=True)
class _Attempt:
    workspace: Workspace
    relabeling: Relabeling
    words: list[Word]
    untraced: list[Slot]
    traced: frozenset[str] = frozenset()
    plain_paths: frozenset[str] = frozenset()
    untouchable: frozenset[str] = frozenset()

    def tracing(self, package_ids: set[str]) -> _Attempt:
        untraced = [slot for slot in self.untraced if package_of(slot.name) not in package_ids]
        return replace(self, untraced=untraced, traced=self.traced | package_ids)

    def proposal(self) -> Proposal:
        workspace, relabeling = self.workspace, self.relabeling
        packages = [workspace.traced(name) for name in sorted(self.traced)]
        slots = [slot for package in packages for slot in slots_of(workspace, package, relabeling)]
        editors = Editors(workspace)
        for path, offsets in self._guessed_offsets().items():
            editors.open_at(path, offsets)
        sites = Sites(workspace, editors, (use for slot in slots for use in slot.uses))
        slots = [slot for slot in slots if any(use.wanted for use in slot.uses)]
        choices = Choices(workspace, relabeling, sites, slots)
        writer = Writer(workspace, editors, relabeling, self.plain_paths)
        self._write(choices, sites, writer)

        proposal = Proposal(refusals=list(choices.refusals()), retry=self._retry)
        proposal.mentions += choices.mentions()
        leftovers = Leftovers(editors, relabeling, sites, writer, self.untouchable)
        for word in self.words:
            if reason := leftovers.settle(word):
                proposal.leave(word.span, reason)
        for word in setup_words(workspace, relabeling):
            if not any(span.contains(word.span) for span in relabeling.handled):
                proposal.leave(word.span, "in a file that is no part of the graph")
        for slot in (*self.untraced, *slots):
            expect(workspace, slot, proposal.intent)
        proposal.edits, proposal.count = editors.edits(), len(writer.written)
        if writer.untidy:
            proposal.afterwards.append(tidy_loads(workspace, writer.untidy))
        return proposal

    def _guessed_offsets(self) -> dict[str, list[int]]:
        """Where the words are, in the BUILD files that need no more than that parsed."""
        ids = {package_of(slot.name) for slot in self.untraced}
        paths = {each.build_file for each in self.workspace.packages(ids) if not each.errors}
        offsets = defaultdict(list)
        for word in self.words:
            if word.span.path in paths:
                offsets[word.span.path].append(word.span.start)
        return offsets

    def _write(self, choices: Choices, sites: Sites, writer: Writer) -> None:
        def home(use: Use) -> str:
            return self.relabeling.home(use.slot.name)

        for span, text in choices.pieces.items():
            writer.put_text(span, text)
        for span, use in choices.trimmed.items():
            writer.put(Site(span), use.labels, home(use))
        for site, uses in choices.chosen.items():
            use, wanted = uses[0], uses[0].wanted or ()
            if use.found.role is Role.PACKAGES:
                writer.put_text(site.span, package_entry(wanted[0], use.found.string))
            elif site.span not in choices.trimmed:
                in_full = any(sites.is_read_elsewhere(each, site) for each in uses)
                # A spelling that is read in several packages must hold outside the label's own.
                homes = [home(each) for each in (use, *sites.flows[site.span])]
                far = next((each for each in homes if each != package_of(wanted[0])), homes[0])
                reader = homes[0] if is_bzl_file(site.span.path) else far
                writer.put(site, wanted, reader, in_full=in_full)

    def _retry(self, objecting: set[str]) -> Proposal | None:
        objecting = {name for name in objecting if self.workspace.has_package(name)}
        if not objecting <= self.traced:
            return self.tracing(objecting).proposal()
        paths = files_read_by(self.workspace, self.workspace.packages(objecting))
        if not paths <= self.plain_paths:
            return replace(self, plain_paths=self.plain_paths | paths).proposal()
        if not paths <= self.untouchable:
            return replace(self, untouchable=self.untouchable | paths).proposal()
        return None
