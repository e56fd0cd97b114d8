"""What the files of one library need of each other, by imports and by the linker.

A node is an *entry*: a label among the library's sources, which may stand for several files.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, partial
from itertools import count
from typing import NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.languages.index import ResolvedImport
from buildgraph.languages.language import Language, Linkage
from buildgraph.languages.libraries import Libraries
from buildgraph.languages.rule_files import DEPS, SOURCES, edges_in, has_unknown, is_unseen
from buildgraph.loading.model.targets import Rule
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.reshaping import filtered
from buildgraph.migrate.restructure.rules import rule_at


class FileLink(NamedTuple):
    source: str
    target: str
    is_import: bool
    reason: str
    span: Span


class FileGraph:
    def __init__(self, libraries: Libraries, rule: Rule) -> None:
        self.libraries, self.rule, self._numbers = libraries, rule, count()
        self.language: Language | None = next(iter(libraries.index.languages_of(rule)), None)
        labels = dict.fromkeys(edge.target for edge in edges_in(rule, SOURCES))
        self.files = {x: list(libraries.files.of(self.narrowed([x]))) for x in labels}
        self.entry_of = {path: entry for entry, paths in self.files.items() for path in paths}
        self.uses: dict[str, list[ResolvedImport]] = defaultdict(list)
        """By entry; the rule's options are under the empty one."""
        for use in libraries.uses(rule.label):
            self.uses[self.entry_of.get(use.path, "")].append(use)
        self.linkage, self.words = cache(self._linkage), cache(self._words)
        self.links = [x for x in (*self._imports(), *self._definitions()) if x.source != x.target]

    def narrowed(self, entries: Collection[str]) -> Rule:
        """The library with only these sources, under a label that nothing else has."""
        attrs = {name: value for name, value in self.rule.attrs.items() if name not in DEPS}
        attrs |= {x: filtered(attrs[x], entries.__contains__) for x in SOURCES if x in attrs}
        return self.rule._replace(label=f"{self.rule.label} {next(self._numbers)}", attrs=attrs)

    def texts(self, entry: str) -> list[str]:
        index, language = self.libraries.index, self.language
        return [index.text(language, path) for path in self.files[entry] if language]

    def is_doubtful(self, entry: str) -> bool:
        """Whether it may import more than can be read."""
        language, files = self.language, self.libraries.files
        paths = (x for x in self.files[entry] if language and (language.reads(x) or is_unseen(x)))
        is_unread = not all(map(files.is_on_disk, paths))
        return is_unread or not all(use.wanted.name for use in self.uses[entry])

    def _linkage(self, entry: str) -> Linkage:
        """Of the effects that the library has as a whole, none is left."""
        language, rule = self.language, self.narrowed([entry])
        if language is None:
            return Linkage()
        headers = language.provides(rule).files if language.is_textual else {}
        if all(path in headers and not is_unseen(path) for path in self.files[entry]):
            return Linkage()
        found, bare = map(language.linkage, (rule, self.narrowed([])))
        is_essential = found.essential and (bool(found.implements) or not bare.essential)
        return found._replace(effects=found.effects - bare.effects, essential=is_essential)

    def _words(self, entry: str) -> frozenset[str]:
        language = self.language
        return frozenset().union(*(language.words(x) for x in self.texts(entry) if language))

    def _imports(self) -> Iterator[FileLink]:
        """A file that a dependency offers too makes no link."""
        files, public = (
            self.libraries.files,
            self.language.public_attributes if self.language else (),
        )
        sure = (x.target for x in edges_in(self.rule, ("deps",)) if not x.condition)
        own = self.entry_of.keys() - {
            y for x in map(files.rule, sure) if x for y in files.of(x, public)
        }
        for source, uses in self.uses.items():
            for view, _, wanted, found in uses:
                for file in filter(own.__contains__, found.files):
                    reason = f"{view.language.verb} {file}"
                    for each in [source] if source else self.files:
                        yield FileLink(each, self.entry_of[file], True, reason, wanted.span)

    def _definitions(self) -> Iterator[FileLink]:
        """A file needs the source that defines what it declares. Where none of them declares a
        name, any that uses it does."""
        language, using = self.language, defaultdict(set)
        defining = [entry for entry in self.files if self.linkage(entry).implements]
        if not (language and defining):
            return
        names = partial(language.declared, types=True)
        declared = cache(lambda x: frozenset[str]().union(*map(names, self.texts(x))))
        for entry in self.files:
            for word in self.words(entry):
                using[word].add(entry)
        headers = {x: self._headers(x) for x in defining}
        provided = {
            (x, y) for at in defining for x in (at, *headers[at]) for y in self.linkage(at).symbols
        }
        for target in defining:
            file = self.files[target][0]
            for header in headers[target]:
                yield FileLink(
                    header, target, False, f"is implemented by {file}", self._start(header)
                )
            for words in sorted(self.linkage(target).symbols, key=sorted):
                users = set.intersection(*(using[word] for word in words)) - {target}
                for user in sorted({x for x in users if declared(x) & words} or users):
                    if (user, words) not in provided:
                        reason = f"needs {'::'.join(sorted(words))}, which {file} defines"
                        yield FileLink(user, target, False, reason, self._start(user))

    def _headers(self, entry: str) -> list[str]:
        """Those that it imports, and is named after."""
        stems = self.linkage(entry).implements
        files = (use.found.file for use in self.uses[entry] if use.found.file in self.entry_of)
        return [self.entry_of[x] for x in files if f"/{posixpath.splitext(x)[0]}" in stems]

    def _start(self, entry: str) -> Span:
        return Span(self.libraries.files.disk_path(self.files[entry][0]), 0, 0)


def file_graph(workspace: Workspace, label: str) -> FileGraph:
    """Raises `Refused` for a target that cannot be split."""
    rule = rule_at(workspace, label, "split")
    if has_unknown(rule, SOURCES):
        raise Refused(
            "", f"cannot split {label}: a symbol that is not on disk gives its files", rule.span
        )
    if rule.outputs and not rule.attrs.keys().isdisjoint(["out", "outs"]):
        raise Refused("", f"cannot split {label}: it makes its outputs of all its files", rule.span)
    return FileGraph(Libraries(workspace), rule)
