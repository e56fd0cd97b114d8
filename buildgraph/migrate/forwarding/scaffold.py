"""Writes the forwarders of a move: files, aliases, and their record.

A forwarding file joins the libraries that hold the moved file, and the old label is an alias. So
either label gives both paths, and a user's BUILD file and sources can follow in any order. Where a
library takes no source of another package, the old label is a small library of forwarders instead.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, reduce

from buildgraph.edit.attributes.lists import ListChange, change_lists
from buildgraph.edit.draft import Draft
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.forwarders import Forwarder, forwarders_in, recording
from buildgraph.graph.users import Users
from buildgraph.languages.index import Index, ResolvedImport
from buildgraph.languages.language import Language, Root
from buildgraph.languages.rule_files import SOURCES, execution_path
from buildgraph.loading.files import is_bzl_file, is_file
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import PackageGroup, Rule, UnseenTarget
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.forwarding.starlark import (
    append_entries,
    forwarding_library,
    forwarding_module,
    settings_of,
)
from buildgraph.migrate.forwarding.uses import forwarder_uses
from buildgraph.migrate.restructure.aliases import alias_arguments
from buildgraph.migrate.restructure.code import call_code
from buildgraph.migrate.restructure.grants import Grants
from buildgraph.migrate.restructure.moves import Moves, Refused
from buildgraph.migrate.restructure.stages import Stages


def is_source_file(workspace: Workspace, label: str) -> bool:
    """Whether a label is that of a file which others may import or load."""
    is_read = any(each.reads(label) for each in workspace.shared(Index).languages)
    return (is_read or is_bzl_file(label)) and is_file(workspace.files, workspace.own_path(label))


class Scaffold:
    def __init__(self, start: Draft, end: Draft) -> None:
        self._before, self._after = start.workspace, end.workspace
        self._renamings = end.renamings[len(start.renamings) :]
        self.renamed = cache(lambda x: reduce(lambda name, f: f(name), self._renamings, x))
        earlier = {first: path for path, first in start.sources.items()}
        paths = {earlier.get(first, first): path for path, first in end.sources.items()}
        self.moved = {old: new for old, new in paths.items() if old != new}
        self._index = Index(self._after)
        self._texts: dict[str, str | None] = {}
        self._text_for = cache(self._text)
        self._recorded = cache(lambda x: {each.old for each in forwarders_in(self._after, x)})
        self._files: dict[str, str] = {}
        """The label and the old path of each forwarding file that is written."""
        self._labels: set[str] = set()

    def _language(self, path: str) -> Language | None:
        return next((each for each in self._index.languages if each.reads(path)), None)

    def _is_recorded(self, label: str | None) -> bool:
        return bool(label) and label in self._recorded(package_of(label or ""))

    def _text(self, path: str, root: Root | None) -> str | None:
        label, new = self._before.label_at(path), self._after.label_at(self.moved[path])
        is_taken = is_file(self._after.files, path) and not self._is_recorded(label)
        if (
            is_taken
            or not (label and new and self._can_name(label, new))
            or (self._before.root / path).is_symlink()
        ):
            return None
        if is_bzl_file(path):
            return forwarding_module(self._after, label, new)
        if (language := self._language(path)) is None:
            return None
        return language.forwarder(execution_path(label), execution_path(new), root)

    def serves(self, use: ResolvedImport, path: str) -> bool:
        """Whether the one forwarder at a path suits this import of it."""
        text = self._text_for(path, use.found.root)
        is_sound = bool(text) and use.view.language.takes_forwarder(use)
        return is_sound and self._texts.setdefault(path, text) == text

    def has_text(self, path: str) -> bool:
        if path in self.moved and path not in self._texts:
            self._texts[path] = self._text_for(path, None)
        return bool(self._texts.get(path))

    def may_alias(self, edge: Edge) -> bool:
        """A test suite does not look through an alias, and a source's name is its forwarder's."""
        target, now = self._before.target(edge.target), self._after.target(edge.target)
        is_free = now is None or isinstance(now, UnseenTarget) or self._is_recorded(edge.target)
        is_source = is_source_file(self._before, edge.target)
        is_plain = not (isinstance(target, PackageGroup) or is_source or edge.attribute == "tests")
        return is_free and is_plain and self._can_name(edge.target, self.renamed(edge.target))

    def _can_name(self, old: str, new: str) -> bool:
        """Whether the old package can be written to, and has a name for the new label."""
        home = package_of(old)
        is_ours = self._before.has_package(home) and self._after.may_edit(home)
        return is_ours and bool(self._after.spell(new, "BUILD", readers=[home]))

    def with_files(self, draft: Draft, paths: set[str], kept: Collection[str]) -> Draft:
        paths = paths.union(filter(self.has_text, map(self._before.own_path, kept)))
        labels = {self._before.label_at(path) or "": path for path in sorted(paths)}
        self._files = {x: path for x, path in labels.items() if not self._is_recorded(x)}
        created = {path: (self._texts[path] or "").encode() for path in self._files.values()}
        return self._with_packages(draft.applied(Proposal(created=created)), self._files)

    def _with_packages(self, draft: Draft, labels: Collection[str]) -> Draft:
        lacking = {x for x in map(package_of, labels) if not draft.workspace.has_package(x)}
        created = {self._before.build_file(package) or "": b"" for package in sorted(lacking)}
        return draft.applied(Proposal(created=created))

    def with_targets(self, draft: Draft, labels: set[str]) -> Draft:
        """What cannot be written is left out, and `Holding` then finds its users cut off."""
        self._labels = {x for x in labels - self._files.keys() if not self._is_recorded(x)}
        draft = self._with_packages(draft, self._labels)
        stages = Stages(draft.workspace, Moves(), Proposal(), since=draft)
        joining: dict[tuple[str, str], list[str]] = defaultdict(list)
        apart: dict[str, list[str]] = defaultdict(list)
        old_names = {self.renamed(x): x for x in self._labels}
        for label, path in self._files.items():
            for language, rule, attribute in self._libraries(self.moved[path]):
                if not language.forwarding_lists or package_of(rule.label) == package_of(label):
                    joining[rule.label, attribute].append(label)
                elif package_of(old := old_names.get(rule.label, "")) == package_of(label):
                    apart[old].append(label)
        calls, copies = [], dict[str, str]()
        with stages.editing() as editors:
            rules = {x: stages.now.package(package_of(x)).rules[x] for x, _ in joining}
            by_call = {(rules[x].span, name): x for x, name in joining}
            for (_, attribute), label in by_call.items():
                append_entries(editors, rules[label], attribute, joining[label, attribute])
            for old in sorted(self._labels):
                alias = alias_arguments(self._before, stages.now, self.renamed, old)
                code = old in apart and self._library(editors, old, alias, apart[old], copies)
                if not isinstance(standing := stages.now.target(old), Rule):
                    calls.append((package_of(old), code or call_code("alias", alias)))
                elif code:
                    editors[standing.span.path].replace(editors.node(standing.span), code)
        stages.append(calls)
        listed = change_lists(stages.now, [ListChange(*x, add=own) for x, own in joining.items()])
        listed.refusals.clear()
        stages.adopt(listed)
        named = (edge for _, edge in Users(stages.now).in_attributes(self._files))
        gains = [(edge.source, edge.target) for edge in named]
        with suppress(Refused):  # The proof then says what is not visible.
            Grants(stages).grant(
                [], [*gains, *((x, self.renamed(x)) for x in sorted(self._labels))]
            )
        self._files |= copies
        created = {path: self._before.files.read(path) or b"" for path in copies.values()}
        return stages.draft.applied(Proposal(created=created))

    def _library(
        self,
        editors: Editors,
        old: str,
        alias: dict[str, object],
        files: list[str],
        copies: dict[str, str],
    ) -> str | None:
        """Its call. `copies` gains the files of its settings, which stay as they were."""
        now, home, language = editors.workspace, package_of(old), self._language(files[0])
        model, users = now.target(self.renamed(old)), now.shared(Users).in_attributes([old])
        if not (language and isinstance(model, Rule)):
            return None
        settings = settings_of(model, language.forwarding_lists)
        if any(map(now.package(package_of(model.label)).declaration, settings)):
            return None
        if not all(language.may_build(user) for user, _ in users):
            return None
        own = {"srcs": list(map(name_of, files)), **alias}
        actual = own.pop("actual")
        own |= {name: [actual] for name in language.forwarding_lists}
        code = forwarding_library(editors, model, home, own)
        paths = {(x := f"{home}:{name_of(each)}"): now.own_path(x) for each in settings if code}
        copies |= {x: y for x, y in paths.items() if y in self.moved and not is_file(now.files, y)}
        return code

    def _libraries(self, disk: str) -> Iterator[tuple[Language, Rule, str]]:
        """Those that hold a file after the move, each with the list that has it."""
        files, language = self._index.files, self._language(disk)
        path, near = files.path_at(disk), self._after.package(self._after.package_at(disk))
        rules = {x.label: x for x in (*self._index.owners(path), *near.rules.values())}
        for rule in rules.values():
            if language and language.may_build(rule) and not rule.rule_class.executable:
                lists = [name for name in SOURCES if path in files.of(rule, (name,))]
                yield from ((language, rule, name) for name in lists[-1:])

    def with_records(self, draft: Draft, held: Collection[str]) -> Draft:
        now, labels = draft.workspace, sorted({*self._labels, *self._files})
        homes = {*map(package_of, labels), *map(self._before.package_at, self.moved)}
        found = {x.old: x for home in sorted(homes) for x in forwarders_in(now, home)}
        for label in labels:
            new = self._files.get(label) and now.label_at(self.moved[self._files[label]])
            found[label] = Forwarder(label, new or self.renamed(label), self._cause(label))
        users = {label: set(each.users) for label, each in found.items()}
        for use in forwarder_uses(now, found.values(), held):
            users[use.forwarder.old].add(use.user)
        records = defaultdict(list)
        for label, each in found.items():
            path = now.build_file(package_of(label)) or ""
            records[path].append(each._replace(users=tuple(users[label])))
        edits = [x for y, own in records.items() for x in recording(y, now.read_text(y) or "", own)]
        return draft.applied(Proposal(edits))

    def _cause(self, label: str) -> str:
        moves = (x for x in self._renamings if isinstance(x, Moves) and x(label) != label)
        return next((each.cause(label) for each in moves), label)
