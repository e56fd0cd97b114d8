"""What a rule's sources can import: the files and roots of the rule and of its dependencies.

Bazel's sandbox shows a compiler no other files. Which files a rule sees is a bit mask, worked out
once for each rule from those of its dependencies. Only the files whose stems are *tracked* get a
bit, so the masks stay as small as the question. Any other file counts as seen if it exists.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Set
from functools import cache, reduce
from operator import and_
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.graph.walk import reachable
from buildgraph.languages.language import Import, Language, Provision, Root, stem
from buildgraph.languages.rule_files import SCHEMAS, is_unseen

if TYPE_CHECKING:
    from buildgraph.loading.model.edges import Edge
    from buildgraph.loading.model.targets import Rule

_UNSEEN = 1


class View(NamedTuple):
    views: Views
    rule: Rule | None
    """None for a file that no rule compiles, which sees every file."""
    roots: tuple[Root, ...] = ()
    sometimes: int = 0
    always: int = 0

    @property
    def language(self) -> Language:
        return self.views.language

    @property
    def has_unseen(self) -> bool:
        """Whether something that we cannot read may provide more files."""
        return bool(self.sometimes & _UNSEEN)

    def tracks(self, file: str) -> bool:
        return self.rule is not None and self.views.tracks(file)

    def sees(self, file: str, *, always: bool = False) -> bool:
        if self.rule and (bit := self.views.bits.get(file)):
            return bool(bit & (self.always if always else self.sometimes))
        return not self.tracks(file)

    def settles(self, path: str, wanted: Import) -> bool:
        """Whether an import means the same for every user of this view, of those exported."""
        found = self.language.resolve(self, path, wanted)
        if found.always and not (found.passed or (found.root and found.root.rank)):
            return True
        names = {wanted.name.rpartition("/")[2], stem(wanted.name)}
        return sum(self.views.namesakes[name] for name in names) <= found.always


class Views:
    def __init__(self, language: Language, tracked: Set[str]) -> None:
        """`tracked` holds stems of files, and labels that cannot be seen into."""
        self.language = language
        self._tracked = tracked
        self.bits: dict[str, int] = {}
        self.namesakes: Counter[str] = Counter()
        """How many of the files with a bit have each name; schemas count by their stems."""
        self.exported: dict[str, View] = {}
        """What a user gets from each target that has been met so far."""
        self._in_cycles: set[str] = set()
        """Those of them that were joined before one of their dependencies was."""
        provisions = language.files.provisions
        self.provision = provisions.setdefault(type(language), cache(self._provision))
        self._own = cache(self._new_view)
        self._tracked_count = len(tracked)

    def tracks(self, file: str) -> bool:
        if not self._tracked or is_unseen(file):
            return file in self._tracked
        return not self._tracked.isdisjoint(self.language.file_stems(file))

    def _provision(self, label: str) -> Provision:
        files = self.language.files
        if rule := files.rule(label):
            return self.language.provides(rule)
        if files.known.target(label):
            return Provision()
        return Provision({label: True}, (), self.language.package_dependencies(label))

    def dependencies(self, label: str) -> list[Edge]:
        provision = self.provision(label)
        return [*provision.dependencies, *provision.private_dependencies]

    def targets(self, label: str) -> list[str]:
        return [edge.target for edge in self.dependencies(label)]

    def libraries(self, label: str) -> set[str]:
        """The rule, and all from which it can import."""
        direct = [label, *self.targets(label)]
        return reachable(direct, lambda x: (edge.target for edge in self.provision(x).dependencies))

    def of(self, rule: Rule | None, condition: str | None = None) -> View:
        """In every branch; or in that of `condition`, where the rule's own `select()` has it."""
        if rule is None:
            return View(self, None)
        self._forget_if_stale()
        return self._own(rule.label, condition)

    def _forget_if_stale(self) -> None:
        """A view has no bits for the stems that were added after it was made."""
        if self._tracked_count != len(self._tracked):
            self._tracked_count = len(self._tracked)
            for memo in self.exported, self._in_cycles:
                memo.clear()
            self._own.cache_clear()

    def _new_view(self, label: str, condition: str | None) -> View:
        provision = self.provision(label)
        self.export([label])
        is_special = condition or provision.private_roots or provision.private_dependencies
        if not (is_special or label in self._in_cycles):
            return self.exported[label]
        edges = []
        for edge in self.dependencies(label):
            if not (edge.branches and condition in edge.branches.choices):
                edges.append(edge)
            elif edge.condition == condition:
                edges.append(edge._replace(branches=None))
        self.export(edge.target for edge in edges)
        return self._joined(label, (*provision.roots, *provision.private_roots), edges)

    def export(self, labels: Iterable[str]) -> None:
        """Without recursion, since chains of dependencies can be long."""
        self._forget_if_stale()
        exported, unfinished = self.exported, View(self, None)
        pending = [(label, False) for label in labels if label not in exported]
        while pending:
            label, is_ready = pending.pop()
            if is_ready:
                own = self.provision(label)
                exported[label] = self._joined(label, own.roots, own.dependencies)
            elif label not in exported:
                exported[label] = unfinished
                pending.append((label, True))
                for edge in self.provision(label).dependencies:
                    if (theirs := exported.get(edge.target)) is None:
                        pending.append((edge.target, False))
                    elif theirs is unfinished:
                        self._in_cycles.add(label)

    def _joined(self, label: str, own_roots: tuple[Root, ...], edges: Iterable[Edge]) -> View:
        sometimes = always = 0
        for file, is_always in self.provision(label).files.items():
            if bit := self._bit(file):
                sometimes, always = sometimes | bit, always | (bit if is_always else 0)
        roots = list(own_roots)
        selects: dict[int, dict[str | None, int]] = {}
        for edge in edges:
            theirs = self.exported[edge.target]
            sometimes |= theirs.sometimes
            roots += theirs.roots
            if edge.branches is None:
                always |= theirs.always
            else:
                branches = selects.setdefault(id(edge.branches), {})
                branches.update({} if branches else dict.fromkeys(edge.branches.choices, 0))
                branches[edge.condition] |= theirs.always
        for branches in selects.values():
            always |= reduce(and_, branches.values())
        in_order = tuple(sorted(dict.fromkeys(roots), key=lambda root: root.rank)) if roots else ()
        return View(self, self.language.files.rule(label), in_order, sometimes, always)

    def _bit(self, file: str) -> int:
        if file not in self.bits and self.tracks(file):
            self.bits[file] = 2 << len(self.bits)
            self.namesakes[stem(file) if file.endswith(SCHEMAS) else file.rpartition("/")[2]] += 1
        return self.bits.get(file, 0) | (_UNSEEN if is_unseen(file) else 0)
