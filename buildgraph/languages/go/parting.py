"""What cannot follow when files leave their package, besides the names that are not exported."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic
from buildgraph.languages.go.header import is_exported, is_test

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.languages.go.packages import Packages
    from buildgraph.text.text_proposal import TextProposal


def refuse_partings(
    change: Change, before: Packages, after: Packages, leaving: list[str], result: TextProposal
) -> None:
    for key in sorted({before.home[path] for path in leaving}):
        sides = defaultdict(list)
        for path in filter(after.home.__contains__, map(change.file, before.members(key))):
            sides[after.home[path]].append(path)
        for own in sides.values():
            others = [path for side in sides.values() if side is not own for path in side]
            result.refusals += _cut_members(after, own, others)
        staying = (x for x in before.members(key) if x not in leaving and not is_test(x))
        if any(each.name == "init" for x in staying for each in before.scopes(x).declared):
            change.unchecked.append((key, "its init may stop running for an importer"))
        if made := before.made.get(key) or next(iter(before.protos.get(key, ())), ""):
            change.unchecked.append((made, "a generated source"))
    for path in map(change.file, leaving):
        source = after.source(path)
        for each in after.scopes(path).declared:
            if each.name == "init" and not is_test(path):
                result.refuse(each.span, "this would no longer run for the old package's importers")
        for spec in source.header.specs:
            if spec.path == "C":
                result.refuse(source.import_span(spec), "cgo's options cannot follow this file")


def _cut_members(packages: Packages, own: list[str], others: list[str]) -> Iterator[Diagnostic]:
    """Types are not known, so any use of a name that the other side hides counts."""
    hidden = {x for path in others for x in packages.scopes(path).members if not is_exported(x)}
    methods = {x.name for path in others for x in packages.scopes(path).methods} & hidden
    types = {x.name for path in others for x in packages.scopes(path).declared}
    closed = {x for path in others for x, field in packages.scopes(path).fields if field in hidden}
    ours = list(map(packages.scopes, own))
    is_user = any(any(scopes.uses(types)) for scopes in ours)
    doubtful = hidden if is_user else hidden.difference(*(scopes.members for scopes in ours))
    certain = {x[:2] for scopes in ours for x in (*scopes.fields, *scopes.methods)}
    for path in own:
        source, scopes = packages.source(path), packages.scopes(path)
        for node in scopes.selections(doubtful):
            if (scopes.owner_of(node), source.of(node)) in certain:
                continue
            message = f"'{source.of(node)}' is not exported, and its type may be in another package"
            yield Diagnostic(message, source.span(node))
        for node in scopes.words(methods):
            if node.parent and node.parent.type == "method_elem":
                message = f"a type of another package could not have the method '{source.of(node)}'"
                yield Diagnostic(message, source.span(node))
        for use in scopes.uses(closed):
            if re.compile(r"\{(?!\s*(?:\}|\w+:|//))").match(source.text, use.node.end_byte):
                message = (
                    f"'{use.name}' would be in another package, and hides some of these fields"
                )
                yield Diagnostic(message, source.span(use.node))
