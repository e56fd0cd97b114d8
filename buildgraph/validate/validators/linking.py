"""Code that a program stops linking though it may need it, and a `main` too many or too few.

imports.py judges a dropped library against the sources of the rule that drops it. This looks
further both ways: at the libraries that only the dropped one brought, and at the programs above,
which may call it through the header of another library. No linker runs, so all of it is named.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from buildgraph.graph.walk import reachable
from buildgraph.languages.c.includes import is_c_source, is_header
from buildgraph.languages.c.language import C
from buildgraph.languages.c.linking import defines_main
from buildgraph.languages.index import Index
from buildgraph.languages.language import Linkage
from buildgraph.languages.rule_files import DEPS, PUBLIC_SOURCES
from buildgraph.loading.model.attributes import plain_strings
from buildgraph.validate.file_sets import is_native
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.loading.model.targets import Rule
    from buildgraph.validate.delta import Delta
    from buildgraph.validate.region import Region

_LINKED = (*DEPS, "actual")


def find(region: Region) -> Iterator[Unchecked]:
    if (delta := region.delta) is None or delta.labels_only:
        return
    before, after = delta.draft.original.shared(Index), delta.draft.workspace.shared(Index)
    yield from _unlinked(delta, before, after)
    for rule in (x for x in region.rules if is_native(x, "cc_binary", "cc_library", "cc_test")):
        if (old := delta.old_rule(rule.label)) and (doubt := _doubt(before, old, after, rule)):
            yield Unchecked(rule.label, doubt)


def _doubt(before: Index, old: Rule, after: Index, new: Rule) -> str:
    """What may go wrong with `main`, of which a program needs just one."""

    def mains(index: Index, rule: Rule) -> int:
        files = index.files.of(rule, ("srcs",)).items()
        paths = (x for x, entry in files if not entry.condition and not is_header(x))
        return sum(defines_main(index.files.text(x)) for x in filter(is_c_source, paths))

    if bool(old.attrs.get("linkshared")) != bool(new.attrs.get("linkshared")):
        if not new.attrs.get("linkshared"):
            return "" if mains(after, new) else "may have no main"
        is_run = any(x.attribute in ("data", "tools") for x in after.users.of([new.label]))
        return "its users may run it" if is_run else ""
    if not new.rule_class.executable:
        is_forced = new.attrs.get("alwayslink") and not old.attrs.get("alwayslink")
        return "its main may clash with a program's" if is_forced and mains(after, new) else ""
    if type(srcs := new.attrs.get("srcs")) is list and len(srcs) == 1 and is_c_source(srcs[0]):
        return ""  # As most tests are.
    has_grown = len(after.files.of(new, ("srcs",))) > len(before.files.of(old, ("srcs",)))
    is_doubled = has_grown and mains(after, new) > max(mains(before, old), 1)
    return "may define main twice" if is_doubled else ""


def _unlinked(delta: Delta, before: Index, after: Index) -> Iterator[Unchecked]:
    droppers, added = defaultdict(list), set[str]()
    for rule in delta.rules:
        old = delta.old_rule(rule.label)
        has = set(linked(after, rule.label))
        had = {delta.renamed(x): x for x in linked(before, old.label)} if old else {}
        added |= has - had.keys()
        for library in filter(before.files.rule, map(had.__getitem__, had.keys() - has)):
            droppers[library].append(rule.label)
    if not droppers:
        return
    brought = reachable(added, partial(linked, after))
    users = cache(lambda x: after.users.above([x], partial(linked, after)))
    former = cache(
        lambda x: {*map(delta.renamed, before.users.above([x], partial(linked, before)))}
    )
    donors = {donor for _, donor in delta.draft.inheritances}

    @cache
    def gained() -> list[Linkage]:
        rules = (x for x in map(after.files.rule, brought) if x)
        return [after.language(C).linkage(x) for x in rules if x.label in added or _is_unasked(x)]

    for library in sorted(reachable(droppers, partial(linked, before))):
        old, new = before.files.rule(library), delta.renamed(library)
        if not old or new in brought or new in donors or not before.language(C).builds(old):
            continue
        if library not in droppers and not _is_unasked(old):
            continue
        linkage = before.language(C).linkage(old)
        is_essential = linkage.essential and not any(x.essential for x in gained())
        is_essential &= library not in droppers
        headers = list(_implemented(before, old, linkage, gained()) if linkage.hooks else ())
        if not (is_essential or headers):
            continue
        losers = former(library) - users(new)
        if is_essential:
            losers &= {x for each in droppers.values() for x in each}
        else:
            callers = set().union(*(users(delta.renamed(x)) for x in headers))
            losers = {x for x in losers & callers if _is_program(after.files.rule(x))}
        yield from (Unchecked(label, f"may need to link {library}") for label in losers)


def linked(index: Index, label: str) -> list[str]:
    """In every branch. Every changed rule is asked, so no edges are made."""
    labels: list[str] = []
    if rule := index.files.rule(label):
        for name in filter(rule.attrs.__contains__, _LINKED):
            value, kind = rule.attrs[name], rule.rule_class.attributes[name].type
            if kind in ("label", "label_list"):
                labels += value if type(value) is list else plain_strings(value)
    return labels


def _is_unasked(rule: Rule) -> bool:
    """Whether it is linked for another reason than that some source includes its headers."""
    is_offered = any(map(rule.attrs.get, PUBLIC_SOURCES))
    return bool(rule.attrs.get("srcs")) and (not is_offered or bool(rule.attrs.get("alwayslink")))


def _is_program(rule: Rule | None) -> bool:
    return bool(
        rule and (rule.rule_class.executable or rule.rule_class.kind == "cc_shared_library")
    )


def _implemented(
    index: Index, library: Rule, linkage: Linkage, gained: Iterable[Linkage]
) -> Iterator[str]:
    """Its dependencies whose headers spell something that only this library defines."""
    language = index.language(C)

    def words(rule: Rule) -> set[str]:
        texts = (index.text(language, x) for x in index.files.of(rule, PUBLIC_SOURCES))
        return set().union(*map(language.words, texts))

    own = words(library)
    symbols = {x for x in linkage.symbols.difference(*(x.symbols for x in gained)) if not x <= own}
    labels = (x for each in linked(index, library.label) for x in index.files.actuals(each))
    for rule in filter(None, map(index.files.rule, labels)) if symbols else ():
        if any(map(words(rule).issuperset, symbols)):
            yield rule.label
