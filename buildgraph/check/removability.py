"""Whether a dependency that a rule does not import can go, with no doubt.

Removing an edge makes the rule lose some libraries: the dependency, and what only it brings in.
A lost library must have no effect of its own, such as a define or a linker option. Nor may any
rule that is built together with this one need it, unless that build gets it another way in every
configuration. A rule needs a library if it imports one of its files, uses a name that it defines,
or has sources that we cannot read.

No answer relies on an edge that an earlier one has let go, so all the fixes of one run are safe
together. Such an edge may stay after all, under `# keep` or a baseline, so its rule remains a user.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from enum import Enum
from functools import cache, cached_property

from buildgraph.graph.closures import Closure, Closures
from buildgraph.graph.known import forwarding_attribute
from buildgraph.graph.references.broken import BrokenPackage, broken_packages
from buildgraph.graph.users import ReverseIndex
from buildgraph.graph.walk import reachable
from buildgraph.languages.language import Language, Linkage
from buildgraph.languages.libraries import Libraries
from buildgraph.languages.rule_files import DEPS, SOURCES, execution_path, has_unknown, is_unseen
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import GeneratedFile, Rule


class RemovalVerdict(Enum):
    USED = "used"
    """By the linker or through a macro, so that there is nothing to report."""
    IN_DOUBT = "in doubt"
    REMOVABLE = "removable"


def _is_private(edge: Edge) -> bool:
    return edge.attribute == "implementation_deps"


class Removability:
    def __init__(self, libraries: Libraries) -> None:
        self._libraries, self._index, self._files = libraries, libraries.index, libraries.files
        self._removed: set[tuple[str, str, str]] = set()
        self._users = ReverseIndex(self._index.workspace, self._read_edges)
        self._incoming: dict[str, list[Edge]] = {}
        self._linkage = cache(self._linkage_of)
        self._above = Closures(self._direct_users, self._has_doubtful_sources)
        self._passed_on = Closures(self._surely_passed_on, lambda x: self._files.rule(x) is None)
        self._read: set[str] = set()
        self._read_users = 0
        self._importers: dict[str, dict[str, bool]] = defaultdict(dict)
        """By library, the rules that import its files, and whether in a file that they offer."""
        self._mentions: dict[str, set[str]] = defaultdict(set)
        """The rules that use each word, and each file without its suffix."""
        self._unmentioned: list[Rule] = []

    def judge(self, edge: Edge, language: Language) -> tuple[RemovalVerdict, str]:
        """With the reason for a doubt."""
        self._set_removed(edge, True)
        verdict = (
            (RemovalVerdict.REMOVABLE, "") if language.is_strict else self._judge(edge, language)
        )
        if verdict[0] is not RemovalVerdict.REMOVABLE:
            self._set_removed(edge, False)
        return verdict

    def assume_gone(self, edge: Edge) -> None:
        self._set_removed(edge, True)

    def _set_removed(self, edge: Edge, is_removed: bool) -> None:
        (self._removed.add if is_removed else self._removed.discard)(edge[:3])
        self._passed_on.forget(edge.source)
        self._incoming.pop(edge.target, None)

    def _surely_passed_on(self, label: str, *, private: bool = False) -> list[str]:
        edges = (e for e in self._edges_from(label) if e.condition is None)
        return [e.target for e in edges if private or not _is_private(e)]

    def _judge(self, edge: Edge, language: Language) -> tuple[RemovalVerdict, str]:
        own = self._surely_passed_on(edge.source, private=_is_private(edge))
        kept = self._passed_on.of([edge.source, *own])
        lost = reachable(
            [edge.target], lambda x: (e.target for e in self._edges_from(x) if x not in kept)
        )
        linkages = {
            label: self._linkage(language, label) for label in sorted(lost) if label not in kept
        }
        if any(linkage.essential for linkage in linkages.values()):
            return RemovalVerdict.USED, ""
        if not linkages:
            return RemovalVerdict.REMOVABLE, ""
        users = self._above.of([edge.source])
        self._read_sources_for(users)
        for label in linkages:
            if needer := self._importer_cut_off(label, users):
                return RemovalVerdict.IN_DOUBT, f"{needer} gets a file of {label} only through it"
        direct = {each.target for each in self._edges_from(edge.source)}
        needers = {label: self._mentioning(linkage) for label, linkage in linkages.items()}
        for label in linkages:
            if self._cut_off(
                [x for x in needers[label] if x in users or x in direct], label, users
            ):
                return RemovalVerdict.USED, ""
        doubtful = users.marked()
        for label, linkage in linkages.items():
            effects = set(linkage.effects)
            for other in kept if effects and label not in effects else ():
                effects -= self._linkage(language, other).effects if effects else set()
            if effects or (linkage.hooks and kept.marked()):
                return (
                    RemovalVerdict.IN_DOUBT,
                    f"{label} may give the build more than its files to import",
                )
            if needer := self._cut_off(needers[label], label, users):
                return RemovalVerdict.IN_DOUBT, f"{needer} may use a name that {label} defines"
            if needer := self._cut_off(doubtful, label, users):
                return RemovalVerdict.IN_DOUBT, f"not all that {needer} imports can be read"
        ids = set(map(package_of, users)) if self._broken else set()
        for package in self._broken if ids else ():
            if any(map(package.may_name, ids)):
                return RemovalVerdict.IN_DOUBT, f"{package.id} does not load, and may need it"
        return RemovalVerdict.REMOVABLE, ""

    def _linkage_of(self, language: Language, label: str) -> Linkage:
        rule = self._files.rule(label)
        if language.is_package(label):
            return Linkage()
        if rule is None or any(map(is_unseen, language.provides(rule).files)):
            return Linkage(bool(rule and rule.value("alwayslink")), frozenset([label]))
        return language.linkage(rule)

    def _cut_off(self, needers: Iterable[str], library: str, users: Set[str]) -> str:
        """One of the needers that is linked into one of the users without the library."""
        if indirect := set(needers) - {library}:
            indirect -= {edge.source for edge in self._edges_to(library)}
        if not indirect:
            return ""
        served = self._certain_users(library, lambda _: True)
        return self._first_reaching(sorted(indirect - served), users, served)

    def _importer_cut_off(self, library: str, users: Set[str]) -> str:
        """The same for the compiler, to which `implementation_deps` show nothing further up."""
        if library not in self._importers:
            return ""
        direct = {edge.source: _is_private(edge) for edge in self._edges_to(library)}
        needers = {
            label: is_offered
            for label, is_offered in self._importers[library].items()
            if label not in direct or (is_offered and direct[label])
        }
        if not needers:
            return ""
        passing = self._certain_users(library, lambda edge: not _is_private(edge))
        private = (e for label in passing for e in self._edges_to(label))
        served = passing | {e.source for e in private if e.condition is None or e.target == library}
        own = sorted(x for x in needers if x in users and x not in served)
        offered = sorted(x for x, is_offered in needers.items() if is_offered and x not in passing)
        return own[0] if own else self._first_reaching(offered, users, served)

    def _first_reaching(self, needers: list[str], users: Set[str], served: Set[str]) -> str:
        seen: set[str] = set()

        def unvisited_users(label: str) -> Iterable[str]:
            return () if label in seen else self._direct_users(label)

        for needer in needers:
            above = reachable([needer], unvisited_users)
            if any(x in users for x in above - served):
                return needer
            seen |= above
        return ""

    def _direct_users(self, label: str) -> Iterable[str]:
        return (edge.source for edge in self._users.of([label]))

    def _edges_from(self, label: str) -> list[Edge]:
        return [e for e in self._libraries.dependencies(label) if e[:3] not in self._removed]

    def _edges_to(self, label: str) -> list[Edge]:
        if label not in self._incoming:
            edges = self._users.of([label])
            self._incoming[label] = [e for e in edges if e[:3] not in self._removed]
        return self._incoming[label]

    def _certain_users(self, library: str, follows: Callable[[Edge], bool]) -> set[str]:
        """A rule that names the library itself is taken to do so wherever it needs it."""

        def sources(label: str) -> Iterable[str]:
            edges = filter(follows, self._edges_to(label))
            return (e.source for e in edges if e.condition is None or label == library)

        return reachable([library], sources)

    def _read_edges(self, package_ids: list[str]) -> Iterator[Iterable[tuple[str, Edge]]]:
        for package in self._index.workspace.packages(package_ids):
            edges = (e for label in package.rules for e in self._libraries.dependencies(label))
            yield ((edge.target, edge) for edge in edges)

    def _read_sources_for(self, users: Closure) -> None:
        """Only what is built with one of the users can need a library that they lose."""
        starts = Closure(self._above, users.mask & ~self._read_users)
        self._read_users |= users.mask

        def unread(label: str) -> list[str]:
            edges = self._libraries.dependencies(label)
            return [edge.target for edge in edges if edge.target not in self._read]

        labels = reachable(starts, unread) - self._read if starts else set()
        self._read |= labels
        rules = list(filter(None, map(self._files.rule, sorted(labels))))
        self._index.scan_rules(rules)
        for rule in rules:
            self._note_imports(rule)
        self._unmentioned += rules

    def _note_imports(self, rule: Rule) -> None:
        found = self._importers
        for use in self._libraries.uses(rule.label):
            view, path, _, resolution = use
            for need in () if resolution.files else self._index.needs(use):
                for label in (*need.libraries, *need.others):
                    found[label].setdefault(rule.label, False)
            is_offered = view.language.is_textual and path in view.views.provision(rule.label).files
            for file in set(resolution.files) - self._files.of(rule).keys():
                origin = self._files.origin(file)
                owners = self._index.owners(execution_path(origin) if origin else file)
                for owner in owners:
                    found[owner.label][rule.label] = is_offered or found[owner.label].get(
                        rule.label, False
                    )

    def _mentioning(self, linkage: Linkage) -> set[str]:
        found: set[str] = set()
        for words in (*linkage.symbols, *([each] for each in linkage.implements)):
            while self._unmentioned:
                self._note_words(self._unmentioned.pop())
            found |= set.intersection(*(self._mentions.get(word, set()) for word in words))
        return found

    @cached_property
    def _broken(self) -> list[BrokenPackage]:
        return broken_packages(self._index.workspace)

    def _note_words(self, rule: Rule) -> None:
        words: set[str] = set()
        for views in self._index.views_of(rule):
            for path in self._index.sources(views.language, rule):
                words |= views.language.words(self._index.text(views.language, path))
            imported = (use.found.file for use in self._libraries.uses(rule.label))
            files = (*imported, *views.provision(rule.label).files)
            words.update("/" + posixpath.splitext(file)[0] for file in files)
        for word in words:
            self._mentions[word].add(rule.label)

    def _has_doubtful_sources(self, label: str) -> bool:
        rule = self._files.rule(label)
        assert isinstance(rule, Rule)
        paths = [path for path in self._files.of(rule) if not self._is_compiled(path)]
        if not self._index.views_of(rule):
            return not forwarding_attribute(rule) and (
                bool(paths) or not rule.rule_class.definition
            )
        if has_unknown(rule, (*SOURCES, *DEPS)) or not all(map(self._files.is_readable, paths)):
            return True
        return not all(use.wanted.name for use in self._libraries.uses(label))

    def _is_compiled(self, path: str) -> bool:
        """Whether a library makes it, so that it imports what that library's sources do."""
        label = (
            "" if is_unseen(path) or self._files.is_on_disk(path) else self._files.label_at(path)
        )
        made = self._files.known.target(label) if label else None
        maker = self._files.rule(made.rule) if isinstance(made, GeneratedFile) else None
        return bool(maker and any(each.builds(maker) for each in self._index.languages))
