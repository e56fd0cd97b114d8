"""What the users of a split library depend on afterwards.

A user whose imports can be read gets the parts that it needs, and any other gets them all. A rule
further up that would lose something gets it as a dependency of its own or, where that is not
certain to suit it, through the users in between. One that cannot be edited keeps the library, which
then depends on what that user needs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial

from buildgraph.edit.attributes.facts import strings_in
from buildgraph.edit.labels.occurrences import expansions
from buildgraph.graph.known import forwarding_attribute
from buildgraph.graph.users import Users
from buildgraph.graph.walk import reachable
from buildgraph.languages.rule_files import DEPS, SOURCES, has_unknown, is_unseen
from buildgraph.loading.labels import LabelError, name_of, package_of
from buildgraph.loading.model.attributes import Constraint
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.restructure.file_graph import FileLink
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.parts import Parts, is_kept
from buildgraph.migrate.restructure.restructuring import Rewired
from buildgraph.migrate.restructure.rules import own_sources
from buildgraph.migrate.restructure.usage import Needs
from buildgraph.validate.unchecked import Unchecked

_ONE = {Constraint.AT_MOST_ONE, Constraint.SINGLE_FILE}
_Key = tuple[str, str, str]
"""A user, its attribute, and the label there that gives way; or none, for what is only added."""


class Dependents:
    def __init__(self, parts: Parts, may_edit: Callable[[str], bool]) -> None:
        self._parts, self._may_edit, self._label = parts, may_edit, parts.label
        self._libraries, self._usage = parts.libraries, parts.usage
        self._all = {label for label, entries in parts.entries.items() if entries}
        self._new: dict[_Key, set[str]] = {}
        self._added: dict[str, set[str]] = defaultdict(set)
        self._needs = cache(self._needs_of)
        self.names = {parts.label}
        """The library, and its aliases."""
        self._direct: dict[str, list[Edge]] = defaultdict(list)
        self._users = Users(self._libraries.index.workspace)
        self.rules = list(self._find())
        """All that link the library, nearest first."""
        self._find_callers()
        parts.choose_dependencies()
        for rule in self.rules:
            for edge in self._direct.get(rule.label, ()):
                self._choose(rule, edge)
        for rule in self.rules:
            self._mend(rule)

    def _find(self) -> Iterator[Rule]:
        def links(edge: Edge) -> bool:
            is_linked = any(x[1:3] == edge[1:3] for x in self._libraries.dependencies(edge.source))
            return edge.kind is not EdgeKind.SELECT_KEY and (is_linked or is_direct(edge))

        def is_direct(edge: Edge) -> bool:
            rule = self._libraries.files.rule(edge.source)
            is_forwarded = rule and edge.attribute == forwarding_attribute(rule)
            return edge.target in self.names and bool(
                edge.kind is not EdgeKind.REFERENCE or is_forwarded
            )

        seen = {self._label}
        for edge in self._users.walk([self._label], lambda x: ":" in x.source and links(x)):
            rule = self._libraries.files.rule(edge.source)
            if rule and links(edge) and not self._is_helper(rule):
                if rule.rule_class.kind == "alias" and rule.attrs.get("actual") in [*self.names]:
                    self.names.add(rule.label)
                    continue
                if is_direct(edge):
                    self._direct[rule.label].append(edge)
                if rule.label not in seen:
                    seen.add(rule.label)
                    yield rule

    def _is_helper(self, rule: Rule) -> bool:
        """The library's call makes it of no other files, so each part gets one of its own. One
        that the workspace uses must go on standing for all parts."""
        own = self._parts.files.rule
        if rule.span != own.span or rule.macro_name != name_of(own.label):
            return False
        if not own_sources(rule) <= {own.label, *own.dependencies()}:
            return False
        users = self._users.walk([rule.label], lambda edge: ":" in edge.source)
        found = (self._libraries.files.rule(x.source) for x in users if x.attribute[:1] != "$")
        return all(each and each.span == own.span for each in found)

    def _find_callers(self) -> None:
        """A library that is only linked beside ours may call a name that it does not depend on."""
        if self._usage and self._usage.has_symbols:
            users = {rule.label for rule in self.rules} | self.names
            for label in sorted(self._libraries.closure(users) - users):
                if rule := self._libraries.files.rule(label):
                    own = self._libraries.closure([label])
                    self._usage.acting.update(self._usage.linked(self._sources(rule), own))

    def _sources(self, rule: Rule) -> list[str]:
        language = self._parts.files.language
        is_ours = language and language.may_build(rule)
        return self._libraries.index.sources(language, rule) if language and is_ours else []

    def _needs_of(self, label: str) -> Needs:
        rule, language = self._libraries.files.rule(label), self._parts.files.language
        if not (rule and self._usage):
            return Needs([], [], False)
        uses = [use for use in self._libraries.uses(label) if use.view.language is language]
        own = {edge.target for edge in self._libraries.dependencies(label)} - {self._label}
        return self._usage.needs(uses, self._sources(rule), own)

    def _is_doubtful(self, rule: Rule) -> bool:
        """Whether it has sources in the language that may import more than can be read."""
        language, files = self._parts.files.language, self._libraries.files
        if not (language and language.may_build(rule)):
            return False
        paths = [x for x in files.of(rule) if language.reads(x) or is_unseen(x)]
        is_computed = not all(use.wanted.name for use in self._libraries.uses(rule.label))
        return has_unknown(rule, SOURCES) or is_computed or not all(map(files.is_on_disk, paths))

    def _is_readable(self, rule: Rule) -> bool:
        language = self._parts.files.language
        is_judged = language and language.is_judged(rule) and self._sources(rule)
        return bool(is_judged) and not self._is_doubtful(rule)

    def _choose(self, rule: Rule, edge: Edge) -> None:
        parts, wanted = self._parts, set(self._all)
        if parts.files.language and parts.files.language.imports_libraries:
            wanted = {self._label}
        elif self._usage and edge.attribute in DEPS and self._is_readable(rule):
            needs = self._needs(rule.label)
            others = {x.target for x in self._libraries.dependencies(rule.label) if not x.condition}
            imported = [x for x in needs.imported if x.isdisjoint(others - {self._label})]
            wanted = self._all & set[str]().union(*imported) or self._all & {self._label}
            wanted = parts.with_companions(wanted)
            for label in sorted(self._usage.acting & self._all):
                wanted.update(() if any(label in parts.below(x) for x in wanted) else [label])
            if not wanted or is_kept(parts.files, edge):
                wanted = set(self._all)
        is_expanded = self._expands(rule, edge.target)
        if is_expanded and parts.files.language:
            message = f"a command of {rule.label} takes the paths of all its files"
            raise Refused("", f"cannot split {self._label}: {message}", rule.span)
        if is_expanded or (edge.attribute not in DEPS and "$(SRCS)" in repr(rule.attrs)):
            parts.unchecked.append(Unchecked(rule.label, "may get its files in another order"))
        attribute = rule.rule_class.attributes[edge.attribute]
        is_list = attribute.type == "label_list" and _ONE.isdisjoint(attribute.flags)
        is_written = edge.kind is not EdgeKind.DEFAULT and not edge.attribute.startswith("$")
        if self._may_edit(rule.label) and is_list and is_written and not is_expanded:
            self._new[edge.source, edge.attribute, edge.target] = wanted
        else:
            self._serve(rule, wanted)

    def _expands(self, rule: Rule, label: str) -> bool:
        """Whether it has the label in a `$(locations)` or the like."""
        workspace, home = self._libraries.index.workspace, package_of(rule.label)
        texts = (text for value in rule.attrs.values() for text in strings_in(value))
        for found in (x for text in texts for x in expansions(text)):
            with suppress(LabelError):
                if workspace.parse_label(found[1], home) == label:
                    return True
        return False

    def _serve(self, rule: Rule, labels: set[str]) -> None:
        reason = f"user, {rule.label}, cannot be given another dependency"
        for label in sorted(labels - {self._label}):
            self._parts.connect(self._label, label, FileLink("", "", False, reason, rule.span))

    def _edges(self, label: str, always: bool = True) -> list[str]:
        """In the new graph."""
        if label in self._parts.entries:
            return self._parts.dependencies(label, always=always)
        edges = (e for e in self._libraries.dependencies(label) if not (always and e.condition))
        new = (self._new.get((label, e.attribute, e.target), [e.target]) for e in edges)
        return [*self._added.get(label, ()), *(x for labels in new for x in labels)]

    def linked(self, label: str) -> set[str]:
        """In any configuration, afterwards."""
        return reachable([label], partial(self._edges, always=False))

    def _mend(self, rule: Rule) -> None:
        needs, label, parts = self._needs(rule.label), rule.label, self._parts
        wanted = [*needs.imported, *needs.further, *self._in_doubt(rule, needs)]
        own = (e for e in self._libraries.dependencies(label) if e.condition)
        chosen = (self._new.get((label, e.attribute, e.target), [e.target]) for e in own)
        starts = [label, *(x for labels in chosen for x in labels)]
        has = reachable(starts, self._edges) if wanted else set()
        for providers in wanted:
            if not has.isdisjoint(providers):
                continue
            had = self._libraries.closure([label], always=True)
            sure = min(providers & (had | self._all if self._label in had else had), default="")
            is_own = providers in needs.imported and self._is_readable(rule)
            is_ours = sure and self._libraries.index.workspace.may_edit(sure)
            if is_own and is_ours and self._may_edit(label):
                self._added[label] |= parts.with_companions([sure]) if sure in self._all else {sure}
            else:
                self._pass_on(label, providers)
            has = reachable(starts, self._edges)

    def _in_doubt(self, rule: Rule, needs: Needs) -> list[frozenset[str]]:
        """What a rule may need, for all that is known."""
        language, labels = self._parts.files.language, set[str]()
        if not (self._usage and language) or language.is_strict:
            return []
        if needs.has_foreign and (unseen := self._usage.unseen - self.linked(rule.label)):
            if all(map(self._libraries.files.rule, self._edges(rule.label, always=False))):
                labels |= unseen
            else:  # It has libraries of its own that are not on disk.
                lost = Unchecked(rule.label, "loses libraries that are not on disk")
                self._parts.unchecked.append(lost)
        labels.update(self._all if self._is_doubtful(rule) else ())
        return [frozenset([label]) for label in sorted(labels)]

    def _pass_on(self, label: str, providers: frozenset[str]) -> None:
        """Each direct user on the way keeps a part that brings one of the providers."""
        parts = self._parts
        giving = [x for x in sorted(self._all) if parts.below(x) & providers]
        giving.sort(key=lambda part: (part not in providers, len(parts.below(part))))
        for user in self._libraries.closure([label]) & self._direct.keys() if giving else ():
            for edge in self._direct[user]:
                wanted = self._new.get((user, edge.attribute, edge.target))
                if not any(parts.below(x) & providers for x in wanted or [self._label]):
                    if wanted is not None:
                        wanted |= parts.with_companions(giving[:1])
                    elif rule := self._libraries.files.rule(user):
                        self._serve(rule, parts.with_companions(giving[:1]))

    def is_needed(self) -> bool:
        """Whether anything still names the library."""
        edges = (edge for edges in self._direct.values() for edge in edges)
        kept = (
            self._label in self._new.get((e.source, e.attribute, e.target), [self._label])
            for e in edges
        )
        return len(self.names) > 1 or any(kept)

    def changes(self) -> list[Rewired]:
        found = [Rewired(x, "deps", "", tuple(sorted(new))) for x, new in self._added.items()]
        for (user, attribute, old), labels in self._new.items():
            new = sorted({old if label == self._label else label for label in labels})
            found += [Rewired(user, attribute, old, tuple(new))] if new != [old] else []
        return found
