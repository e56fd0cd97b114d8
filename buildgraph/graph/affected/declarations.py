"""The statements of MODULE.bazel and WORKSPACE that a change rewrites, or whose files it edits."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.graph.affected.change import RevisionChange
from buildgraph.graph.affected.flags import flag_statements
from buildgraph.graph.affected.statements import (
    UNKNOWN,
    Effect,
    Statement,
    Statements,
    labels_within,
)
from buildgraph.graph.references.patterns import read_target
from buildgraph.graph.references.starlark_files import loaded_files, loads
from buildgraph.graph.same_code import constants
from buildgraph.loading.files import is_bzl_file, is_file, scan_text
from buildgraph.loading.packages.layout import BUILD_FILES
from buildgraph.loading.repositories.root import MODULE_FILE, REPOSITORY_FILES, ROOT_MARKERS
from buildgraph.starlark.values import to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_placeholders = re.compile(r"%\w|\{\w*\}").split
_is_label = re.compile(r"(?:@[\w.~+@-]*)?//[^\s/]\S*|:\S+").fullmatch
_is_spliced = re.compile(r"\.(?:patch|diff|tpl|bazel)$|BUILD").search
"""The files whose text may become part of another repository's BUILD files."""


class ChangedDeclarations:
    def __init__(self, change: RevisionChange) -> None:
        self._change, self._after = change, change.after
        self._locks = change.locks.files if change.is_known else set()
        self.now = Statements(change.after, self._locks)
        self._code = cache(self._read_code)

    @cached_property
    def statements(self) -> list[Statement]:
        """Those of the new state and of its flags, with the labels in their code and patches."""
        found = [*self.now.all, *flag_statements(self._after)]
        return [x._replace(labels=(*x.labels, *self._further_labels(x))) for x in found]

    @cached_property
    def was(self) -> Statements:
        is_rewritten = self._change.is_known and self._edited
        return Statements(self._change.before, self._locks) if is_rewritten else self.now

    @cached_property
    def _edited(self) -> list[str]:
        return sorted(self._change.paths.intersection([*self.now.paths, *REPOSITORY_FILES]))

    def __iter__(self) -> Iterator[tuple[Statement, str]]:
        """Each statement that takes effect, with the reason."""
        if self._edited:
            yield from self._rewritten() if self._change.is_known else self._maybe_rewritten()
        for statement in self.statements:
            if path := next(filter(self._change.alters, self._files(statement)), None):
                yield statement, f"{path} {self._change.fate(path)}"

    def _files(self, statement: Statement) -> Iterator[str]:
        if statement.effect is not Effect.TOOLCHAIN:
            paths = [*map(self._after.own_path, statement.labels), *_paths_among(statement.words)]
            evaluated = self._after.repositories.supplied_build_files.get(statement.subject)
            if evaluated and self._after.has_repository(statement.subject):
                paths = [path for path in paths if path != evaluated]  # Its targets are compared.
            yield from (path for path in paths if path not in self._locks)
        yield from self._code(statement.code)[0]

    def _further_labels(self, statement: Statement) -> Iterator[str]:
        yield from self._code(statement.code)[1]
        if statement.effect in (Effect.REPOSITORY, Effect.EXTENSION):
            supplied = self._after.repositories.supplied_build_files.values()
            for path in filter(_is_spliced, map(self._after.own_path, statement.labels)):
                text = "" if path in supplied else scan_text(self._after.files, path)
                yield from _labels(self._after, labels_within(text), "//")

    def _read_code(self, label: str) -> tuple[list[str], list[str]]:
        """The files and the labels that code which cannot be run may use."""
        if not (label and self._after.own_path(label)):
            return [], []
        paths, labels = sorted(loaded_files(self._after, label)), list[str]()
        for path in [path for path in paths if self._after.may_edit_file(path)]:
            home = self._after.package_at(path)
            labels += (edge.target for edge in loads(self._after, path))
            strings = constants(self._after, path)
            paths += _paths_among(strings)
            for text in filter(_is_label, strings):
                start, *rest = _placeholders(text)
                if rest or text.endswith((":", "/")):  # A piece of a label: any file may be meant.
                    prefix = "".join(_labels(self._after, [f"{start}*"], home))
                    prefix = self._after.own_path(prefix).rstrip("*") if prefix else ""
                    paths += sorted(
                        x for x in self._change.paths if prefix and x.startswith(prefix)
                    )
                else:
                    labels += _labels(self._after, [text], home)
        return paths, labels

    def _maybe_rewritten(self) -> Iterator[tuple[Statement, str]]:
        for path in self._edited:
            yield Statement(Effect.EVERYTHING, "", path), f"{path} {self._change.fate(path)}"

    def _rewritten(self) -> Iterator[tuple[Statement, str]]:
        if self.was.unread != self.now.unread:
            yield from self._maybe_rewritten()
        old, new = _by_subject(self.was.all), _by_subject(self.now.all)
        found = []
        for subject in dict.fromkeys([*new, *old]):
            was, now = old[subject], new[subject]
            if [x.text for x in was] != [x.text for x in now]:
                found += [*was, *now]
                how = "changed" if was and now else "is new" if now else "is gone"
                what = "the call" if subject[0] is Effect.EVERYTHING else "its declaration"
                for statement in _differing(was, now):
                    yield statement, f"{what} in {statement.path} {how}"
        yield from self._reordered()
        yield from self._unexplained("\n".join(x.text for x in found))

    def _reordered(self) -> Iterator[tuple[Statement, str]]:
        """In WORKSPACE the first declaration wins, and an absent macro may make any."""
        old, new = _after_macros(self.was.all), _after_macros(self.now.all)
        kept = old.keys() & new.keys()
        for statement in self.now.all:
            subject = statement[:2]
            passed = old.get(subject, set()) ^ new.get(subject, set())
            if subject in old and any((Effect.EVERYTHING, x) in kept for x in passed):
                yield statement, f"it changed places with a macro in {statement.path}"

    def _unexplained(self, differences: str) -> Iterator[tuple[Statement, str]]:
        """An edit that shows in no statement may be in code that was passed over."""
        change = self._change
        vague = [x for x in self.now.all if UNKNOWN in x.text]
        for path in self._edited:
            is_partial = self.now.paths.get(path) or self.was.paths.get(path)
            if path not in self.now.paths and is_file(self._after.files, path):
                is_partial = any("WORKSPACE" in x for x in self.now.paths)  # A flag may choose it.
            if (is_partial or vague) and not self._is_explained(path, differences):
                for statement in [Statement(Effect.EVERYTHING, "", path)] if is_partial else vague:
                    if is_partial or is_bzl_file(path) or statement.path == path:
                        yield statement, f"{path} {change.fate(path)} where it cannot be evaluated"

    def _is_explained(self, path: str, differences: str) -> bool:
        old, new = (Counter(constants(x, path)) for x in (self._change.before, self._after))
        pieces = (piece for text in (old - new) + (new - old) for piece in _placeholders(text))
        is_shown = bool(differences) and all(to_unicode(x) in differences for x in pieces)
        return is_shown or not self._change.alters(path)


def _labels(workspace: Workspace, texts: Iterable[str], home: str) -> Iterator[str]:
    return filter(None, (read_target(workspace, text, home) for text in texts))


def _paths_among(strings: Iterable[str]) -> Iterator[str]:
    """Those that may be paths of the workspace's files. Every repository has its own BUILD."""
    return (text for text in strings if text not in (*BUILD_FILES, *ROOT_MARKERS))


def _by_subject(statements: list[Statement]) -> dict[tuple[Effect, str], list[Statement]]:
    found = defaultdict(list)
    for statement in statements:
        if statement.text:
            found[statement[:2]].append(statement)
    return found


def _differing(was: list[Statement], now: list[Statement]) -> list[Statement]:
    """Registrations count label by label, and a new order changes every priority."""
    first = (now or was)[0]
    if first.effect is not Effect.TOOLCHAIN:
        same = {x.text for x in was} & {x.text for x in now}
        return [x for x in (*now, *was) if x.text not in same] or [first]
    old, new = (dict.fromkeys(label for x in side for label in x.labels) for side in (was, now))
    if any(UNKNOWN in x.text for x in (*was, *now)):
        return [first._replace(effect=Effect.EVERYTHING)]
    is_in_order = [x for x in old if x in new] == [x for x in new if x in old]
    labels = [x for x in old | new if not (is_in_order and x in old and x in new)]
    return [first._replace(labels=tuple(labels))]


def _after_macros(statements: list[Statement]) -> dict[tuple[Effect, str], set[str]]:
    """For the subject of each statement of WORKSPACE, the absent macros that come before it."""
    found: dict[tuple[Effect, str], set[str]] = {}
    macros: set[str] = set()
    for statement in statements:
        if not statement.path.endswith(MODULE_FILE):
            found.setdefault(statement[:2], macros)
            if statement.effect is Effect.EVERYTHING and statement.code:
                macros = macros | {statement.subject}
    return found
