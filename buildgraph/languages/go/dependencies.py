"""After a move, a rule gains the libraries that its files come to import, and loses those that they
cease to import. Without the latter, a file that changes sides could make a cycle."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from buildgraph.languages.go.header import has_host
from buildgraph.languages.rule_files import edges_in

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.languages.go.rewriting import Relocation

Imports = Mapping[str, list[str]]
"""For each file that a move reaches, by its old path, the paths that it imports afterwards."""


def gains(change: Change, relocation: Relocation, imports: Imports) -> Iterator[tuple[str, str]]:
    before, after = relocation.before, relocation.after
    for old, wanted in imports.items():
        had = {relocation.key(x.path): x.path for x in before.source(old).header.specs}
        earlier = before.owners.get(old, [])
        for label in after.owners.get(change.file(old), ()):
            # A rule that had the file takes nothing over from the others that had it.
            owners = [x for x in earlier if change.label(x) == label] or earlier
            for path in (x for x in wanted if not after.libraries.provider(label, x)):
                gave = (before.libraries.provider(x, had.get(path, "")) for x in owners)
                given = [change.label(x) for x in gave if x]
                if given or path not in had:
                    same = [x for x in given if after.libraries.gives(x, path)]
                    found = same[:1] or after.libraries.candidates(label, path)
                    yield from [(label, found[0])] if len(found) == 1 else ()
                elif has_host(path):  # Any library that cannot be read may give it.
                    unknown = (y for x in owners for y in before.libraries.unexplained(x))
                    has = {*after.libraries.dependencies(label), *after.libraries.parts(label)}
                    yield from ((label, x) for x in map(change.label, unknown) if x not in has)


def losses(change: Change, relocation: Relocation, imports: Imports) -> Iterator[tuple[str, str]]:
    before, after = relocation.before, relocation.after
    libraries, files = after.libraries, after.index.files
    rewritten = {change.file(old): paths for old, paths in imports.items()}
    ceased: dict[str, set[str]] = defaultdict(set)
    for old, wanted in imports.items():
        for owner in before.owners.get(old, ()):
            label = change.label(owner)
            kept = wanted if label in after.owners.get(change.file(old), ()) else []
            for spec in before.source(old).header.specs:
                gave = change.label(before.libraries.provider(owner, spec.path) or owner)
                if not any(libraries.gives(gave, path) for path in kept):
                    ceased[label].add(gave)
    for label, lost in ceased.items():
        rule = files.rule(label)
        related = {label, *(x.label for x in libraries.users([label], "embed"))}
        sources = [x for x, owners in after.owners.items() if not related.isdisjoint(owners)]
        if rule and all(map(files.is_on_disk, sources)):
            specs = {x: [spec.path for spec in after.source(x).header.specs] for x in sources}
            paths = {path for x in sources for path in rewritten.get(x, specs[x])}
            listed = sorted(lost.intersection(edge.target for edge in edges_in(rule, ("deps",))))
            for each in listed:
                is_known = each not in libraries.importable(label).unknown
                is_known = is_known or bool(before.libraries.named_path(each))
                if is_known and not any(libraries.gives(each, path) for path in paths):
                    yield label, each
