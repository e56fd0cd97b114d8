"""The macros and compiler options that a change alters for sources that may rest on them.

No preprocessor runs, and a toolchain may give the same, so these are named and never refused.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from buildgraph.graph.walk import reachable
from buildgraph.languages.language import Language, Option, When
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.languages.index import Index
    from buildgraph.languages.views import Views
    from buildgraph.loading.model.targets import Rule
    from buildgraph.validate.delta import Delta
    from buildgraph.validate.import_impact import ImportImpact

_is_read_by_system = re.compile(r"_[A-Z_]\w+|NDEBUG|NOMINMAX|UNICODE").fullmatch
_may_be_path = re.compile(r"[/:]|\.[A-Za-z]").search


def lost_options(
    impact: ImportImpact, delta: Delta, reached: Callable[[], list[Rule]]
) -> Iterator[Unchecked]:
    """`reached` gives the changed rules and all their users."""
    for was, now in zip(impact.before.views, impact.after.views, strict=True):
        if type(now.language).options is Language.options:
            continue
        before, after = (_Options(x, moves=bool(delta.draft.renamings)) for x in (was, now))
        doubtful, brought = set[Option](), set[Option]()
        for rule in delta.rules:
            if old := delta.old_rule(rule.label):
                for option in before.of(old.label) - after.of(rule.label):
                    if option.name:
                        doubtful.add(option)
                    elif impact.after.sources(now.language, rule):
                        yield Unchecked(rule.label, f"may need {option.value}")
                doubtful |= before.given_only(old.label, after.edges(rule.label), delta.old_name)
                brought |= after.given_only(rule.label, before.edges(old.label), delta.renamed)
        doubtful |= brought
        rules = {x.label: x for x in reached() if now.language.may_build(x)} if doubtful else {}
        olds = {delta.old_name(label): label for label in rules}
        had, has = before.getters(olds), after.getters(rules)
        for name, value in sorted({option[:2] for option in doubtful}):
            first, last = {olds[x] for x in had(name, value) if x in olds}, has(name, value)
            # What a new dependency defines was not asked for, as a rule's own new macro was.
            labels = first ^ last if Option(name, value, True) in brought else first - last
            users = [rules[x] for x in sorted(labels) if x in rules and delta.old_rule(x)]
            yield from _uses(impact.after, now, users, name)


class _Options:
    def __init__(self, views: Views, *, moves: bool) -> None:
        self._views, self._moves = views, moves
        self.of, self.edges = cache(self._of), cache(self._edges)

    def _of(self, label: str) -> set[Option]:
        """A value that holds a path follows a move, so then only its name counts."""
        language = self._views.language
        rule = language.files.rule(label)
        found = language.options(rule) if rule and language.may_build(rule) else ()
        return {
            x._replace(value="") if self._moves and x.name and _may_be_path(x.value) else x
            for x in found
        }

    def _edges(self, label: str) -> list[tuple[str, bool]]:
        """Each dependency, with whether its options reach the rule's users."""
        provision = self._views.provision(label)
        private = [(edge.target, False) for edge in provision.private_dependencies]
        return private + [(edge.target, True) for edge in provision.dependencies]

    def below(self, labels: Iterable[str]) -> set[str]:
        return reachable(labels, lambda label: [each for each, _ in self.edges(label)])

    def given_only(
        self, label: str, others: list[tuple[str, bool]], rename: Callable[[str], str]
    ) -> set[Option]:
        """What comes with those of a rule's edges that its other state lacks."""
        if not self._moves and others == self.edges(label):
            return set()
        kept = {(rename(each), is_public) for each, is_public in others}
        cut = [x for x, _ in set(self.edges(label)) - kept if (x, True) not in kept]
        return {option for each in self.below(cut) for option in self.of(each) if option.is_public}

    def getters(self, labels: Iterable[str]) -> Callable[[str, str], set[str]]:
        """What tells, of these rules and those below, which are compiled with a macro's value."""
        givers, users = defaultdict(list), defaultdict(list)
        for label in self.below(labels):
            for option in self.of(label):
                givers[option].append(label)
            for edge in self.edges(label):
                users[edge].append(label)

        def getting(name: str, value: str) -> set[str]:
            public = reachable(givers[Option(name, value, True)], lambda x: users[x, True])
            return public.union(givers[Option(name, value)], *(users[x, False] for x in public))

        return getting


def _uses(index: Index, views: Views, rules: list[Rule], name: str) -> Iterator[Unchecked]:
    """Each file is read once, for the first rule that compiles or imports it."""
    language, seen = views.language, set[str]()

    def imported(rule: Rule, path: str) -> list[str]:
        wanted = index.imports(language, path) if path else language.implied_imports(rule)
        files = (language.resolve(view, path, x).files for x in wanted if x.when is not When.NEVER)
        return [file for each in files for file in each if file not in seen]

    for rule in rules:
        view, sources = views.of(rule), index.sources(language, rule)
        if sources and _is_read_by_system(name):
            yield Unchecked(name, "the system's headers may read it")
        paths = reachable(["", *(x for x in sources if x not in seen)], partial(imported, rule))
        seen |= paths
        for path in filter(None, paths):
            if not index.files.is_on_disk(path):
                yield Unchecked(path, "a generated source")
            elif name in (text := index.text(language, path)) and name in language.words(text):
                yield Unchecked(path, f"uses {name}, whose definition changes")
