"""Which imports a change can affect, worked out from the rules and files that it changes.

An import changes its meaning only if a file with its stem comes into view, leaves it or moves, or
if the importing file itself changes. So the impact is a set of stems, and the targets from which
the change spreads to their users. No dependency is looked into unless an edge to it comes, goes
or changes its place, so most changes affect no import and no source is read.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import partial
from typing import TYPE_CHECKING

from buildgraph.graph.diff import differs_only_in_visibility
from buildgraph.graph.walk import reachable
from buildgraph.languages.change import Change
from buildgraph.languages.index import Index, Stems
from buildgraph.languages.language import Provision, Root
from buildgraph.languages.rule_files import (
    DEPS,
    SOURCES,
    RuleFiles,
    edges_in,
    execution_path,
    is_unseen,
)
from buildgraph.languages.views import Views
from buildgraph.loading.files import FILE, FOLDER, join
from buildgraph.loading.model.attributes import Select
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.validate.delta import Delta

_LISTING = (*SOURCES, "actual")


class ImportImpact:
    def __init__(self, delta: Delta) -> None:
        self._draft = draft = delta.draft
        self.old_name = delta.old_name
        self.stems = Stems()
        self.before = Index(draft.original, self.stems)
        self.after = Index(draft.workspace, self.stems)
        moved = {old: new for new, old in draft.sources.items()}
        pairs = ((delta.old_rule(rule.label), rule) for rule in delta.rules)
        rules = [(old, x) for old, x in pairs if not (old and differs_only_in_visibility(old, x))]
        gone = {path for path, content in draft.contents.items() if content is None}
        edited, deleted = draft.contents.keys() - gone, gone - moved.keys()
        self.change = Change(self.before, self.after, draft.renamed, moved, rules, edited, deleted)
        self.renamed = self.change.file
        self.changed: set[str] = set()
        """The labels of the rules and files from which the change spreads."""
        self.dropped_files: set[str] = set()
        """The files that came with a dropped dependency or source, under their new names."""
        self.retired: set[str] = set()
        """Those of them that went with a `select()` which was decided."""
        self.offered: set[str] = set()
        """The files of the added dependencies themselves; labels, where they are unseen."""
        self.added: set[str] = set()
        """The added dependencies."""
        self.dropped: dict[str, set[str]] = {}
        """For each rule, the dependencies that it loses."""
        self.with_unseen_losses: set[Views] = set()
        """The old views in which something that is not on disk came with a dropped dependency."""
        self._gathered: set[object] = set()
        self._listed: set[tuple[Views, str]] = set()
        for old, new in rules:
            self._add_rule(old, new)
        self._scan_edited()
        for path in draft.contents:
            self._add_file(path)
        for stems in filter(None, (self.stems[x] for x in self.after.languages)):
            stems.update(filter(is_unseen, self.offered))

    def old_rule(self, label: str) -> Rule | None:
        return self.before.files.rule(self.old_name(label))

    def predecessors(self, label: str) -> list[Rule]:
        """The old rules whose files a rule may have: itself, and those of a split or a merge."""
        donors = sorted(donor for heir, donor in self._draft.inheritances if heir == label)
        return list(filter(None, map(self.old_rule, [label, *donors])))

    def _add_rule(self, old: Rule | None, new: Rule) -> None:
        self.changed.add(new.label)
        settings = _settings(old) if old else ()
        is_decided = bool(settings) and len(settings) > len(_settings(new))
        kept = {edge.target for edge in edges_in(new, DEPS)}
        given = [edge.target for edge in edges_in(old, DEPS)] if old else []
        if dropped := {label for label in given if self._draft.renamed(label) not in kept}:
            self.dropped[new.label] = dropped
        if self._draft.renamings or not (old and _lists_the_same(old, new)):
            self._add_listed(old, new, is_decided)
        for was, now in zip(self.before.views, self.after.views, strict=True):
            self._add_provision(was, now, old, new, is_decided)

    def _add_listed(self, old: Rule | None, new: Rule, is_decided: bool) -> None:
        listed, has = _files(self.before.files, old), _files(self.after.files, new)
        had = {self.renamed(path): is_always for path, is_always in listed.items()}
        self._add_names(listed.keys() ^ has.keys())
        for path in had.keys() | has.keys():
            if had.get(path) != has.get(path):
                self._add_source(path)
                if path not in has:
                    self._drop_files([path], is_decided and not had.get(path))

    def _add_names(self, paths: Collection[str]) -> None:
        for index in self.before, self.after:
            self.stems.add_files(index, paths)

    def _add_source(self, path: str) -> None:
        self._add_names([path])
        for language in self.after.languages:
            if language.reads(path):
                self.stems.add_imports(language, path, self.after.imports(language, path))

    def _add_provision(
        self, was: Views, now: Views, old: Rule | None, new: Rule, is_decided: bool
    ) -> None:
        had, has = was.provision(old.label) if old else Provision(), now.provision(new.label)
        if had != has or (any(had) and self._draft.renamings):
            self._add_difference(was, now, had, has, is_decided)
        if old and (had.roots, had.private_roots) != (has.roots, has.private_roots):
            self._gather(now, new.label)
            self._add_roots(was, (*had.roots, *had.private_roots))
            self._add_roots(now, has.private_roots)
        # A language remembers rules by label, so it may be shown only those of its own state.
        after = now.language.implied_imports(new)
        before = was.language.implied_imports(old) if old else after
        if (before or after) and {x[:2] for x in before} != {x[:2] for x in after}:
            self.stems.add_imports(now.language, "", [*before, *after])

    def _add_difference(
        self, was: Views, now: Views, had: Provision, has: Provision, is_decided: bool
    ) -> None:
        if differing := had.files.keys() ^ has.files.keys():
            self._add_names(differing)
        new_edges, rename = _edges(has), self._draft.renamed
        renamed = {
            (rename(target), key and rename(key), is_private): target
            for target, key, is_private in _edges(had)
        }
        for edge in renamed.keys() - new_edges.keys():
            files = self._gather(was, renamed[edge], (is_decided, edge[1]))
            self._drop_files(map(self.renamed, files), is_decided and edge[1] is not None)
        for target, *_ in new_edges.keys() - renamed.keys():
            self._gather(now, target)
            self.added.add(target)
            for label in reachable([target], partial(_forwarded, now)):
                self.offered.update(now.provision(label).files)
        if [x for x in renamed if x in new_edges] != [x for x in new_edges if x in renamed]:
            for target, *_ in new_edges:
                self._gather(now, target, only_roots=True)

    def _drop_files(self, files: Iterable[str], is_retired: bool) -> None:
        files = list(files)
        self.dropped_files.update(files)
        self.retired.update(files if is_retired else ())

    def _gather(
        self, views: Views, start: str, purpose: object = None, *, only_roots: bool = False
    ) -> list[str]:
        """Marks all that comes with a dependency as affected. Gives the files not met before."""
        found, pending = [], [start]
        while pending:
            if (key := (views, (label := pending.pop(), purpose), only_roots)) in self._gathered:
                continue
            self._gathered.add(key)
            provision = views.provision(label)
            if purpose and any(map(is_unseen, provision.files)):
                self.with_unseen_losses.add(views)
            found += [] if only_roots else [x for x in provision.files if not is_unseen(x)]
            self._add_roots(views, provision.roots)
            pending += (edge.target for edge in provision.dependencies)
        self._add_stems(views, found)
        return found

    def _add_stems(self, views: Views, paths: Iterable[str]) -> None:
        language = views.language
        self.stems[language].update(x for path in paths for x in language.file_stems(path))

    def _add_roots(self, views: Views, roots: Iterable[Root]) -> None:
        """An include folder also exposes the files that other rules have in it."""
        files = views.language.files
        for root in roots:
            self._add_stems(views, root.only or ())
            pending = [files.disk_path(root.folder)] if root.rank and root.only is None else []
            while pending:
                if (key := (views, folder := pending.pop())) not in self._listed:
                    self._listed.add(key)
                    for name, kind in files.workspace.files.listing(folder).items():
                        if kind == FILE:
                            self._add_stems(views, [join(folder, name)])
                        elif kind == FOLDER and name[0] != ".":
                            pending.append(join(folder, name))

    def _scan_edited(self) -> None:
        """At once, since each file by itself would be a query of the cache."""
        draft = self._draft
        new = [path for path, content in draft.contents.items() if content is not None]
        old = [draft.sources.get(path, path) for path in new]
        for index, paths in (self.before, old), (self.after, new):
            for language in index.languages:
                index.scan(language, map(index.files.path_at, filter(language.reads, paths)))

    def _add_file(self, disk: str) -> None:
        source = self._draft.sources.get(disk, disk)
        old, new = self.before.files.path_at(source), self.after.files.path_at(disk)
        is_gone = self._draft.contents[disk] is None
        differs = old != new or is_gone
        for was, now in zip(self.before.languages, self.after.languages, strict=True):
            if not is_gone and (now.reads(disk) or (now.is_textual and _is_bare(disk))):
                had, has = self.before.imports(was, old), self.after.imports(now, new)
                same = {x[:3] for x in had} & {x[:3] for x in has} if old == new else set()
                for language, path, imports in (was, old, had), (now, new, has):
                    if changed := [x for x in imports if x[:3] not in same]:
                        self.stems.add_imports(language, path, changed)
                        differs = True
        self._add_names([old, new] if old != new or is_gone else [])
        if differs and (label := self.after.files.label_at(new)):
            self.changed.add(label)


def _is_bare(path: str) -> bool:
    """Some libraries' headers have no suffix."""
    name = path.rpartition("/")[2]
    return "." not in name and not name.isupper()


def _lists_the_same(old: Rule, new: Rule) -> bool:
    """Then its files change only with a target that it lists, which is handled by itself."""
    is_same = (old.label, old.outputs) == (new.label, new.outputs)
    is_seen = not (old.rule_class.opaque or new.rule_class.opaque)
    return is_same and is_seen and all(old.attrs.get(x) == new.attrs.get(x) for x in _LISTING)


def _files(files: RuleFiles, rule: Rule | None) -> dict[str, bool]:
    """The files that a rule lists or makes, each with whether every configuration has it."""
    if rule is None:
        return {}
    found = dict.fromkeys([*map(execution_path, rule.outputs), *files.named_outputs(rule)], True)
    listed = files.of(rule, _LISTING)
    return found | {path: not each.condition for path, each in listed.items()}


def _edges(provision: Provision) -> dict[tuple[str, str | None, bool], None]:
    lists = (False, provision.dependencies), (True, provision.private_dependencies)
    return {(x.target, x.condition, is_private): None for is_private, edges in lists for x in edges}


def _forwarded(views: Views, label: str) -> list[str]:
    provision = views.provision(label)
    has_files = not all(map(is_unseen, provision.files))
    return [] if has_files else [edge.target for edge in provision.dependencies]


def _settings(rule: Rule) -> set[str]:
    edges = rule.edges() if Select in map(type, rule.attrs.values()) else ()
    return {edge.target for edge in edges if edge.kind is EdgeKind.SELECT_KEY}
