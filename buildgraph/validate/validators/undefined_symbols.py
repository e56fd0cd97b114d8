"""A library that calls what it leaves for others to define, in a program that newly links it.

From an archive a linker takes only the objects that are called. But a test links each library as
a shared one, and then needs every symbol of each. No linker runs, so the programs are named.

Only the libraries that a rule gains or that are merged are read, and not those below them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from buildgraph.graph.walk import reachable
from buildgraph.languages.c.includes import is_c_source, is_header
from buildgraph.languages.c.linking import defined_among, undefined
from buildgraph.languages.index import Index
from buildgraph.validate.file_sets import is_native
from buildgraph.validate.unchecked import Unchecked
from buildgraph.validate.validators.linking import linked

if TYPE_CHECKING:
    from buildgraph.loading.model.targets import Rule
    from buildgraph.validate.delta import Delta
    from buildgraph.validate.region import Region

_MOST_FILES = 50
"""A larger library is read only if it is merged, since a swap must not wait for its sources."""


def find(region: Region) -> Iterator[Unchecked]:
    if (delta := region.delta) is None or delta.labels_only:
        return
    before, after = delta.draft.original.shared(Index), delta.draft.workspace.shared(Index)
    users = cache(lambda x: after.users.above([x], partial(linked, after)))
    donors = {delta.old_name(label) for pair in delta.draft.inheritances for label in pair}
    for old, new in sorted(_gained(delta, after)):
        library = before.files.rule(old)
        if not (library and is_native(library, "cc_library")):
            continue
        if old not in donors and len(before.files.of(library)) > _MOST_FILES:
            continue
        if not (names := _left_open(before, library)):
            continue
        former = map(delta.renamed, before.users.above([old], partial(linked, before)))
        rules = filter(None, map(after.files.rule, users(new).difference(former)))
        programs = {x.label for x in rules if _needs_all(x, library)}
        for name, definers in _definers(before, library, names) if programs else ():
            losers = programs.difference(*map(users, map(delta.renamed, definers)))
            yield from (Unchecked(x, f"may not link {name}, which {old} calls") for x in losers)
            programs -= losers


def _gained(delta: Delta, after: Index) -> set[tuple[str, str]]:
    """The libraries that may reach further programs, by their old and their new names."""
    merged = {
        (delta.old_name(donor), heir)
        for heir, donor in delta.draft.inheritances
        if delta.old_rule(heir)
    }
    edges = (x for x in delta.region.new_edges or () if x.attribute.endswith(("deps", "actual")))
    labels = {x.target for x in edges if delta.old_rule(x.source)}
    actuals = {each for label in labels for each in after.files.actuals(label)}
    return merged | {(delta.old_name(label), label) for label in actuals}


def _needs_all(program: Rule, library: Rule) -> bool:
    if not is_native(program, "cc_binary", "cc_test") or program.attrs.get("linkshared"):
        return False
    is_dynamic = not (program.value("linkstatic") or library.attrs.get("linkstatic"))
    return is_dynamic or bool(library.attrs.get("alwayslink"))


def _texts(index: Index, rules: Iterable[Rule], *, headers: bool) -> list[str]:
    paths = (x for rule in rules for x in index.files.of(rule) if is_c_source(x))
    return [index.files.text(x) for x in paths if is_header(x) == headers]


def _interfaces(index: Index, library: Rule) -> list[Rule]:
    """The library, and its dependencies that are only headers."""
    labels = (x for each in linked(index, library.label) for x in index.files.actuals(each))
    rules = filter(None, map(index.files.rule, labels))
    return [library, *(x for x in rules if all(map(is_header, index.files.of(x))))]


def _left_open(index: Index, library: Rule) -> set[str]:
    sources = _texts(index, [library], headers=False)
    headers = _texts(index, _interfaces(index, library), headers=True) if sources else []
    names = undefined(sources, headers)
    for text in (*sources, *headers):
        names -= defined_among(names, text)
    return names


def _definers(index: Index, library: Rule, names: set[str]) -> Iterator[tuple[str, list[str]]]:
    """For each name that nothing below the library defines, the nearby rules that do."""

    def defined(label: str) -> set[str]:
        rule = index.files.rule(label)
        texts = _texts(index, [rule], headers=False) if rule and names else []
        return set().union(*(defined_among(names, text) for text in texts))

    below = reachable([library.label], partial(linked, index))
    for label in dict.fromkeys([*linked(index, library.label), *sorted(below)]):  # Nearest first.
        names = names - defined(label)
    if not names:
        return
    uses = index.users.of(x.label for x in _interfaces(index, library))
    near = {edge.source for edge in uses}.union(*(linked(index, edge.source) for edge in uses))
    found = {label: defined(label) for label in sorted(near - below)}
    is_seen = all(_is_seen(index, label) for label in below)
    for name in sorted(names):
        definers = [label for label, each in found.items() if name in each]
        if definers or is_seen:  # Or else it is likely to be the system's or another repository's.
            yield name, definers


def _is_seen(index: Index, label: str) -> bool:
    """Whether all that a dependency gives to the linker is in sources that we read."""
    rule = index.files.rule(label)
    if not (rule and is_native(rule, "alias", "cc_library")) or rule.attrs.get("linkopts"):
        return False
    paths = index.files.of(rule)
    return all(is_c_source(x) and index.files.is_on_disk(x) for x in paths if not is_header(x))
