"""Every import that resolved before resolves to the same file under its new name, through a
dependency; and no other file captures one.

The rule is held for the affected imports (import_impact.py), in each changed rule and all its
transitive users. A header's own includes are resolved again for each rule that includes it, so
those that its library does not settle are compared in these rules too.

Three changes of meaning are what was asked: an added library takes over a name from a dropped
one, a step rewrites an import, or a decided `select()` takes a conditional import's library along.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.graph.users import Users
from buildgraph.graph.walk import reachable
from buildgraph.languages.language import Import, Language, Linkage, Status, When
from buildgraph.languages.likeness import Likeness
from buildgraph.languages.rule_files import is_unseen
from buildgraph.languages.views import View, Views
from buildgraph.loading.model.attributes import plain_strings
from buildgraph.loading.model.edges import Edge, EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.import_comparison import ImportComparison, Side
from buildgraph.validate.import_impact import ImportImpact
from buildgraph.validate.import_needs import lost_libraries, unparsed_sources
from buildgraph.validate.import_options import lost_options
from buildgraph.validate.unchecked import UNREAD_SOURCES, Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.delta import Delta
    from buildgraph.validate.region import Region

_Sides = tuple[Side, Side]
_NO_IMPORTS = ("data", "tools", "visibility", "tests", "toolchains", "target_compatible_with")


def find(region: Region) -> Iterator[Fault | Unchecked]:
    if delta := region.delta:
        found = delta.awaited_imports()
        yield from compare_imports(delta) if found is None else found


def compare_imports(delta: Delta) -> Iterator[Fault | Unchecked]:
    if delta.labels_only:
        yield Unchecked("includes", "--labels-only")
        return
    impact = ImportImpact(delta)
    comparison = ImportComparison(impact, rewrites=delta.rewrites_imports)
    rules = _reached_rules(impact) if impact.stems else []
    for was, now in zip(impact.before.views, impact.after.views, strict=True):
        if impact.stems[language := now.language]:
            _Search(impact, comparison, was, now).run(list(filter(language.may_build, rules)))
        comparison.faults += language.faults(impact.change)
        for each in lost_libraries(impact, was, now, _at_risk(impact, was, delta)):
            if isinstance(each, Unchecked):
                comparison.unchecked.add(each)
            else:
                comparison.faults.append(each)
    faults: dict[Span | None, Diagnostic] = {}
    for fault in comparison.faults:
        faults.setdefault(fault.span, fault)
    yield from (Fault.at(FaultKind.IMPORT, x.message, x.span, *x.notes) for x in faults.values())
    yield from (*comparison.unchecked, *_unchecked_imports(impact), *_unlinked(impact))
    yield from (Unchecked(*each) for each in impact.change.unchecked)
    yield from lost_options(impact, delta, lambda: rules or _reached_rules(impact))


def _at_risk(impact: ImportImpact, was: Views, delta: Delta) -> list[Rule]:
    """The rules that may lose a library which is not on disk, or import a new one."""
    language = was.language
    is_rewritten = delta.rewrites_imports and any(map(language.reads, impact.change.edited))
    is_reached = not language.is_textual and (is_rewritten or was in impact.with_unseen_losses)
    return _reached_rules(impact) if is_reached else []


def _reached_rules(impact: ImportImpact) -> list[Rule]:
    def carries_imports(edge: Edge) -> bool:
        user = impact.after.files.rule(edge.source) if edge.attribute == "data" else None
        is_library = edge.attribute not in _NO_IMPORTS or bool(user and "entry_point" in user.attrs)
        return edge.kind is not EdgeKind.SELECT_KEY and is_library

    edges = impact.after.workspace.shared(Users).walk(sorted(impact.changed), carries_imports)
    labels = dict.fromkeys(
        [*sorted(impact.changed), *(e.source for e in edges if carries_imports(e))]
    )
    return [rule for label in labels if ":" in label and (rule := impact.after.files.rule(label))]


class _Search:
    def __init__(
        self, impact: ImportImpact, comparison: ImportComparison, was: Views, now: Views
    ) -> None:
        self._impact, self._compare, self._was, self._now = impact, comparison, was, now
        self._language, self._stems = now.language, impact.stems[now.language]
        self._covered = cache(self._covered_in)

    def run(self, rules: list[Rule]) -> None:
        impact = self._impact
        olds = {rule.label: impact.predecessors(rule.label) for rule in rules}
        old_paths = {
            impact.renamed(path): path
            for own in olds.values()
            for old in own
            for path in impact.before.sources(self._was.language, old)
        }
        paths = {path for rule in rules for path in impact.after.sources(self._language, rule)}
        affected = set(impact.after.scan(self._language, paths, self._stems))
        named = impact.before.scan(self._was.language, old_paths.values(), self._stems)
        affected.update(map(impact.renamed, named))
        self._compare.faults += unparsed_sources(impact, self._now, affected & paths)
        for rule in rules:
            inherited = {x for old in olds[rule.label] for x in impact.before.files.of(old)}
            own = [x for x in impact.after.sources(self._language, rule) if x in affected]
            sources = {path: old_paths.get(path, "") for path in own}
            for predecessor in (*olds[rule.label],) or (None,):
                self._check_own(predecessor, rule, sources, inherited)
        if self._language.is_textual:
            self._check_imported([(old, x) for x in rules for old in olds[x.label]])

    def _check_own(
        self, old: Rule | None, rule: Rule, sources: dict[str, str], inherited: set[str]
    ) -> None:
        """`sources` has the affected ones, each with its old path."""
        impact = self._impact
        options = self._language.implied_imports(rule)
        if not (sources or options):
            return
        had, has = impact.before.files.of(old) if old else {}, impact.after.files.of(rule)
        edges = self._now.dependencies(rule.label) if rule.label in impact.changed else ()
        keys = {key for edge in edges if edge.branches for key in edge.branches.choices}
        for key in None, *sorted(keys):
            before, after = self._was.of(old, key and impact.old_name(key)), self._now.of(rule, key)
            # An import under an `#if` may well be for another branch.
            side = partial(self._side, last=When.PROBED if key is None else When.ALWAYS)
            for path, old_path in sources.items():
                if old_path not in had:
                    if (
                        key is None
                        and old_path not in inherited
                        and path not in self._now.provision(rule.label).files
                    ):
                        self._compare.new_source(side(after, path))
                elif key is None or has[path].condition in (None, key):
                    self._compare.run(side(before, old_path), side(after, path))
            if old and key is None:
                old_options = self._was.language.implied_imports(old)
                if old_options or options:
                    self._compare.run(Side(before, "", old_options), Side(after, "", options))

    def _side(self, view: View, path: str, last: When = When.PROBED) -> Side:
        return Side(view, path, self._covered(view.language, path, last))

    def _covered_in(self, language: Language, path: str, last: When) -> list[Import]:
        imports = self._impact.stems.covered(language, path, language.index.imports(language, path))
        return [each for each in imports if each.when <= last]

    def _check_imported(self, pairs: Sequence[tuple[Rule, Rule]]) -> None:
        """The imports of other rules' files, which may mean something else in each user."""
        headers = list(self._unsettled(rule.label for _, rule in pairs))
        given = self._given([old.label for old, _ in pairs], headers) if headers else {}
        users = [
            (self._was.of(x), self._now.of(y), given[x.label]) for x, y in pairs if x.label in given
        ]
        before = Likeness(self._impact.before, self._was, [view for view, _, _ in users])
        after = Likeness(self._impact.after, self._now, [view for _, view, _ in users])
        keys = [(before.key([was[1:]]), after.key([now[1:]])) for was, now in headers]
        of_old, of_new = before.key(x[1:] for x, _ in headers), after.key(x[1:] for _, x in headers)
        # By header and likeness of its user: whether it differs there, and is not yet reported.
        is_open: dict[Hashable, bool] = {}
        # By a user's likeness for all the headers: those that are done with.
        closed: dict[Hashable, int] = defaultdict(int)
        for old, new, mask in users:
            reached, likeness = None, (of_old(old), of_new(new))
            for number in _bits(mask & ~closed[likeness]):
                key = number, keys[number][0](old), keys[number][1](new)
                if is_open.get(key, True):
                    was, now = headers[number]
                    sides = Side(old, *was[1:]), Side(new, *now[1:])
                    is_open[key] = key in is_open or self._compare.differs(*sides)
                    if is_open[key]:
                        reached = reached or (before.imported_by(old), after.imported_by(new))
                        if was.path in reached[0] and now.path in reached[1]:
                            self._compare.run(*sides)
                            is_open[key] = False
                closed[likeness] |= (not is_open[key]) << number

    def _given(self, labels: list[str], headers: list[_Sides]) -> dict[str, int]:
        """For each old rule, a bit for each of the headers that its dependencies gave it."""
        was, users = self._was, defaultdict(list)
        for label in reachable(labels, was.targets):
            for each in (*was.provision(label).files, *was.targets(label)):
                users[each].append(label)
        given: dict[str, int] = defaultdict(int)
        for number, sides in enumerate(headers):
            given[sides[0].path] |= 1 << number
        level = list(given)
        while level:
            grown: dict[str, None] = {}
            for each in level:
                for user in users[each]:
                    if given[each] & ~given[user]:
                        given[user] |= given[each]
                        grown[user] = None
            level = list(grown)
        return {label: mask for label, mask in given.items() if mask}

    def _unsettled(self, users: Iterator[str]) -> Iterator[_Sides]:
        """The files that these rules can import, with the imports that a user can change."""
        impact, now = self._impact, self._now
        labels = reachable(users, now.targets)
        olds = ((label, impact.old_rule(label)) for label in sorted(labels))
        owners = {
            path: (old.label, label)
            for label, old in olds
            if old
            for path in self._was.provision(old.label).files
            if not is_unseen(path)
        }
        if named := impact.before.scan(self._was.language, owners, self._stems):
            impact.after.scan(self._language, map(impact.renamed, named))
            now.export(labels)
            self._was.export(map(impact.old_name, labels))
        for path in named:
            old = self._side(self._was.exported[owners[path][0]], path)
            new = self._side(now.exported[owners[path][1]], impact.renamed(path))
            if any(not x.view.settles(x.path, each) for x in (old, new) for each in x.imports):
                yield old, new


def _unchecked_imports(impact: ImportImpact) -> Iterator[Unchecked]:
    """The imports of the rules that lose a dependency, where we cannot tell what they mean."""
    index, known = impact.after, impact.before.files.known
    for label, dropped in impact.dropped.items():
        rule = index.files.rule(label)
        assert rule
        if any(path.endswith(UNREAD_SOURCES) for path in index.files.of(rule)):
            yield Unchecked(label, "imports in a language that is not read")
        absent = [each for each in dropped if not known.is_on_disk(each)]
        for views in index.views_of(rule) if absent or impact.dropped_files else ():
            language, verb = views.language, views.language.verb
            for path in index.sources(language, rule):
                imports = index.imports(language, path)
                if not index.files.is_readable(path) and index.files.origin(path) is not None:
                    yield Unchecked(path, "a generated source")
                if not all(each.name for each in imports):
                    yield Unchecked(path, f"{verb} a computed name")
            if absent:
                uses = list(index.uses(view := views.of(rule)))
                if any(use.path and _is_foreign(view, use.path, use.wanted) for use in uses):
                    doubtful = (x for x in absent if not language.is_idle(view, x, uses))
                    yield from (Unchecked(f"{verb} from {x}", "not on disk") for x in doubtful)


def _unlinked(impact: ImportImpact) -> Iterator[Unchecked]:
    """The dropped libraries that act by being linked, or define a name which their user spells.

    A compiler that checks layers also wants a direct dependency for each import.
    """
    index = impact.after
    for was, now in zip(impact.before.views, index.views, strict=True):
        language = now.language
        added = (language.linkage(x) for x in map(index.files.rule, impact.added) if x)
        gained: Callable[[], list[Linkage]] = cache(partial(list, added))
        lost = cache(partial(_lost, was, gained))
        for label, dropped in impact.dropped.items():
            rule = index.files.rule(label)
            for library in sorted(dropped) if rule and language.may_build(rule) else ():
                if rule and _is_layered(rule):
                    files = {*map(impact.renamed, was.provision(library).files)} - impact.offered
                    if files and any(x.found.file in files for x in index.uses(now.of(rule))):
                        yield Unchecked(label, f"layering_check may ask for {library}")
                symbols = lost(library)
                paths = index.sources(language, rule) if rule and symbols else ()
                words = {word for x in paths for word in language.words(index.text(language, x))}
                is_needed = any(map(words.issuperset, symbols))
                if is_needed and library not in reachable([label], now.targets):
                    yield Unchecked(label, f"may need to link {library}")


def _lost(views: Views, gained: Callable[[], list[Linkage]], label: str) -> set[frozenset[str]]:
    """An empty set of words stands for what any user may need."""
    rule = views.language.files.rule(label)
    linkage = views.language.linkage(rule) if rule else Linkage()
    if linkage.essential and not any(each.essential for each in gained()):
        return {frozenset()}
    others = gained() if linkage.symbols else ()
    return set(linkage.symbols).difference(*(each.symbols for each in others))


def _is_layered(rule: Rule) -> bool:
    features = set(plain_strings([rule.attrs.get("features"), rule.defaults.get("features")]))
    return "layering_check" in features and "-layering_check" not in features


def _bits(mask: int) -> Iterator[int]:
    """The numbers of those that are set, the lowest first."""
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def _is_foreign(view: View, path: str, wanted: Import) -> bool:
    status = view.language.resolve(view, path, wanted).status
    return status is Status.OUTSIDE and not view.language.is_standard(wanted)
