"""The imports of one file, as one rule resolves them before and after a change."""

from __future__ import annotations

import difflib
import json
import posixpath
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.languages.language import Import, Resolution, Status, When
from buildgraph.languages.rule_files import is_unseen
from buildgraph.languages.views import View
from buildgraph.validate.import_impact import ImportImpact
from buildgraph.validate.unchecked import Unchecked


class Side(NamedTuple):
    view: View
    path: str
    """Empty for the imports that a rule's options make."""
    imports: list[Import]

    def resolved(self) -> dict[tuple[str, str], tuple[Import, Resolution]]:
        """By name and style. Of two such imports, the one counts that is less conditional."""
        view, path, imports = self
        language, resolved = view.language, {}
        for wanted in sorted(imports, key=attrgetter("when"))[::-1]:
            found = language.resolve(view, path, wanted)
            # A forwarder is as good as the file that it stands for.
            if (files := tuple(map(language.files.forwarded, found.files))) != found.files:
                found = found._replace(files=files)
            resolved[wanted.name, wanted.style] = wanted, found
        return resolved


class ImportComparison:
    def __init__(self, impact: ImportImpact, *, rewrites: bool) -> None:
        self._impact, self._rewrites = impact, rewrites
        self.faults: list[Diagnostic] = []
        self.unchecked: set[Unchecked] = set()
        self._advised: set[str] = set()

    def differs(self, old: Side, new: Side) -> bool:
        was, now = (
            [self._outcome(x, side is old) for _, x in side.resolved().values()]
            for side in (old, new)
        )
        return sorted(was) != sorted(now)

    def _outcome(self, found: Resolution, is_old: bool) -> tuple[bool, bool, list[str]]:
        files = map(self._impact.renamed, found.files) if is_old else found.files
        return found.declared, found.always, list(files)

    def new_source(self, new: Side) -> None:
        for wanted in new.imports:
            if wanted.when is When.ALWAYS:
                self._check_new(new, wanted, replaces=False)

    def run(self, old: Side, new: Side) -> None:
        before, after = old.resolved(), new.resolved()
        expected = [tuple(map(self._impact.renamed, was.files)) for _, was in before.values()]
        fresh = [pair for key, pair in after.items() if key not in before]
        for (key, (wanted, was)), files in zip(before.items(), expected, strict=True):
            pair = after.get(key)
            # Two files that trade names trade the imports too.
            if files and (not pair or (pair[1].files != files and pair[1].files in expected)):
                pair = next((each for each in after.values() if each[1].files == files), pair)
            if pair:
                self._check_kept(old, new, was, *pair)
            elif was.declared and new.path and not self._rewrites:
                span = fresh[0][0].span if fresh else Span(self._disk_path(new), 0, 0)
                self._fault(new, span, f"would no longer import {files[0]}, as '{wanted.name}' did")
        if unexpected := [
            wanted
            for wanted, now in fresh
            if not (now.files and now.files in expected) and wanted.when is not When.PROBED
        ]:
            gone = [pair for key, pair in before.items() if key not in after]
            meant = (self._impact.before.meaning(old.view, old.path, x) for x, _ in gone)
            # An import that replaces one which no dependency provided is not checked.
            if all(was.declared or not was.files for was in meant):
                for wanted in unexpected:
                    self._check_new(new, wanted, replaces=any(was.declared for _, was in gone))

    def _check_new(self, new: Side, wanted: Import, *, replaces: bool) -> None:
        now, language = self._impact.after.meaning(new.view, new.path, wanted), new.view.language
        if now.status is Status.UNOWNED:
            self._cut_off(new, wanted, now.file, is_new=True)
        elif now.status is Status.OUTSIDE and replaces and not language.may_be_outside(wanted):
            if new.view.has_unseen:
                self.unchecked.add(Unchecked(wanted.name, "not on disk"))
            else:
                self._fault(
                    new, wanted.span, f"{language.verb} '{wanted.name}', which names no file"
                )

    def _check_kept(
        self, old: Side, new: Side, was: Resolution, wanted: Import, now: Resolution
    ) -> None:
        impact, verb = self._impact, new.view.language.verb
        if not was.declared:
            if now.declared and not was.files and self._hides_outside(new, wanted, now.file):
                self._fault(
                    new,
                    wanted.span,
                    f"would get {now.file} for '{wanted.name}', which is outside the workspace",
                )
            return
        files = list(map(impact.renamed, was.files))
        may_go = wanted.when is not When.ALWAYS or now.declared
        files = [x for x in files if x in now.files or not (may_go and x in impact.retired)]
        lost = [file for file in files if not now.declared or file not in now.files]
        gained = [file for file in now.files if now.declared and file not in files]
        if gained and files:
            is_swapped = set(lost) <= impact.dropped_files and not any(map(old.view.sees, gained))
            if not (is_swapped and (lost or not was.always)):
                self._fault(
                    new,
                    wanted.span,
                    f"would get {gained[0]} for '{wanted.name}', in place of {(lost or files)[0]}",
                )
        elif lost and (now.declared or not impact.retired.issuperset(lost)):
            unseen = [x for x in impact.offered if is_unseen(x) and new.view.sees(x)]
            if unseen and impact.dropped_files.issuperset(lost) and lost[0] in was.files:
                self.unchecked.update(
                    Unchecked(f"{verb} of {x}", "its new library cannot be read") for x in lost
                )
            else:
                self._cut_off(new, wanted, lost[0])
        elif lost and wanted.when is When.ALWAYS:
            self._cut_off(new, wanted, lost[0])
        elif was.always and not now.always and self._is_unconditional(new, wanted):
            self._fault(
                new,
                wanted.span,
                f"always {verb} {now.file}, which only some configurations would provide",
            )

    def _hides_outside(self, new: Side, wanted: Import, file: str) -> bool:
        language = new.view.language
        if language.is_standard(wanted) and "." in wanted.name:
            return True
        has_moved = self._impact.before.files.origin(file) is None
        return has_moved and (language.may_be_outside(wanted) or new.view.has_unseen)

    def _is_unconditional(self, new: Side, wanted: Import) -> bool:
        listed = self._impact.after.files.of(new.view.rule).get(new.path) if new.view.rule else None
        return wanted.when is When.ALWAYS and listed is not None and not listed.condition

    def _cut_off(self, new: Side, wanted: Import, file: str, *, is_new: bool = False) -> None:
        after, verb = self._impact.after, new.view.language.verb
        owners = [rule.label for rule in after.owners(file)]
        if after.files.origin(file) is None:
            cause = "which would be gone"
        elif new.view.sees(file):
            cause = f"which '{wanted.name}' would no longer find"
        else:
            cause = "which none of its dependencies would provide"
        notes = []
        if wanted.name not in self._advised:
            self._advised.add(wanted.name)
            notes = [] if is_new else list(self._mending_step(new, wanted, file))
            if owners and not notes and not new.view.sees(file):
                notes = [Note(f"{' or '.join(owners[:3])} provides it")]
        self._fault(new, wanted.span, f"{verb} {file}, {cause}", *notes)

    def _mending_step(self, new: Side, wanted: Import, file: str) -> Iterator[Note]:
        """The step that makes the source use the added library."""
        impact, language = self._impact, new.view.language
        offered = sorted(x for x in impact.offered if not is_unseen(x) and new.view.sees(x))
        if not (language.mending_step and impact.added and file in impact.dropped_files):
            return
        name = posixpath.basename(file)
        offered.sort(
            key=lambda x: -difflib.SequenceMatcher(None, name, posixpath.basename(x)).ratio()
        )
        like = Resolution(Status.FOUND)
        spellings = (
            each
            for x in offered[:1]
            for each in language.spellings(new.view, "/", wanted, like, x)
            if language.resolve(new.view, "-/-", each).file == x and ".." not in each.name
        )
        found = next(spellings, None)
        yield Note("to change the sources too, add this step to a migration file with the swap:")
        yield Note("  [[step]]")
        keys = {
            "op": language.mending_step,
            "from": wanted.name,
            "to": found.name if found else "NEW_HEADER",
        }
        yield from (
            Note(f"  {key} = {json.dumps(x, ensure_ascii=False)}") for key, x in keys.items()
        )

    def _disk_path(self, side: Side) -> str:
        return self._impact.after.files.disk_path(side.path)

    def _fault(self, new: Side, span: Span, text: str, *notes: Note) -> None:
        assert new.view.rule
        self.faults.append(Diagnostic(f"{new.view.rule.label} {text}", span, notes))
