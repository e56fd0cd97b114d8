"""The search for new faults after a migration's last step, on two cores if the change is large.

Checking the imports takes longer than all the rest, and needs nothing of it. So a second process
begins as soon as the sources and the dependencies are final, while this one grants visibility,
compares the graphs and runs the other validators.

Its result counts only if the last draft differs from its own in nothing but visibility. Otherwise
the imports are checked here, so the verdict never depends on the number of cores.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.graph.diff import (
    Subject,
    differs_only_in_visibility,
    existing,
    same_call,
    subjects_of,
    value_changes,
)
from buildgraph.loading.files import held_at
from buildgraph.loading.model.targets import Rule
from buildgraph.loading.packages.layout import is_build_or_bzl_file
from buildgraph.validate.delta import Delta
from buildgraph.validate.fault import Fault

if TYPE_CHECKING:
    from buildgraph.edit.draft import Draft
    from buildgraph.validate.unchecked import Unchecked

_OF_VISIBILITY = {"default_visibility", "packages", "visibility"}
_comments = re.compile(r"#.*").findall


class _Begun(NamedTuple):
    draft: Draft
    result: Callable[[], list[Fault | Unchecked] | None]


class FinalProof(ExitStack):
    """Closing it stops the second process."""

    def __init__(self, *, labels_only: bool, rewrites_imports: bool) -> None:
        super().__init__()
        self._delta = partial(Delta, labels_only=labels_only, rewrites_imports=rewrites_imports)
        self._labels_only = labels_only
        self._begun: _Begun | None = None

    def start(self, draft: Draft) -> None:
        if self._labels_only or self._holding_for(draft):
            return
        if draft.original.may_use_second_process(len(draft.contents)):
            process = draft.original.in_second_process(partial(self._compare_imports, draft))
            self._begun = _Begun(draft, self.enter_context(process))

    def delta(self, draft: Draft) -> Delta:
        delta = self._delta(draft)
        if begun := self._holding_for(draft):
            delta.awaited_imports = partial(_result_for, begun, draft)
        return delta

    def _holding_for(self, draft: Draft) -> _Begun | None:
        """The work that has begun, if it holds for this draft too. Otherwise it is stopped."""
        if self._begun and not _has_same_imports(self._begun.draft, draft):
            self.close()
            self._begun = None
        return self._begun

    def _compare_imports(self, draft: Draft) -> list[Fault | Unchecked]:
        from buildgraph.validate.validators.imports import compare_imports

        return list(compare_imports(self._delta(draft)))


def _has_same_imports(early: Draft, late: Draft) -> bool:
    names = ("original", "sources", "renamings", "inheritances")
    if any(getattr(early, name) != getattr(late, name) for name in names):
        return False
    if not (paths := _edited_since(early, late)):
        return True
    was, now = early.workspace, late.workspace
    for path in paths:
        # Comments count, as Gazelle's directives and the records of forwarders are such.
        had, has = (_comments(each.read_text(path) or "") for each in (was, now))
        if had != has or not is_build_or_bzl_file(path):
            return False
    old, new = (subjects_of(existing(each, now.differing(was))) for each in (was, now))
    return old.keys() == new.keys() and all(_is_alike(x, old[x], new[x]) for x in old)


def _is_alike(name: str, old: Subject, new: Subject) -> bool:
    if isinstance(old, Rule) and isinstance(new, Rule):
        is_same = same_call(old, new) and old.outputs == new.outputs
        return is_same or differs_only_in_visibility(old, new)
    return all(change.attribute in _OF_VISIBILITY for change in value_changes(name, old, new))


def _edited_since(early: Draft, late: Draft) -> set[str]:
    was, now = early.workspace.files, late.workspace.files
    return {x for x in {*early.contents, *late.contents} if held_at(was, x) != held_at(now, x)}


def _result_for(begun: _Begun, draft: Draft) -> list[Fault | Unchecked] | None:
    """None, too, if a fault has a place that later edits may have shifted."""
    found = begun.result()
    faults = [each for each in found or () if isinstance(each, Fault)]
    spans = [*(x.span for x in faults), *(note.span for x in faults for note in x.notes)]
    places = {span.path for span in spans if span}
    return None if places and places & _edited_since(begun.draft, draft) else found
