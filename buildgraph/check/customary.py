"""The label through which a workspace customarily takes a package manager's library.

A target with no sources that only forwards the library builds the same, so the choice is one of
style. It stands for an imported name if most importers of that name have it, and most of its users
import that name. With no other importer to go by, it must be named after the import.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from buildgraph.graph.known import forwarding_attribute
from buildgraph.languages.rule_files import DEPS, SOURCES, has_unknown
from buildgraph.loading.labels import name_of

if TYPE_CHECKING:
    from buildgraph.languages.index import ResolvedImport
    from buildgraph.languages.libraries import Libraries


def customary_label(libraries: Libraries, use: ResolvedImport, library: str) -> str:
    assert use.view.rule
    importer, name = use.view.rule.label, use.wanted.name
    # A macro may give the same few libraries to a forwarder as to every other rule.
    given = libraries.stands_for([library, *(x.target for x in libraries.dependencies(importer))])

    def users(label: str) -> set[str]:
        pairs = libraries.users.in_attributes([label])
        return {rule.label for rule, edge in pairs if edge.attribute in ("deps", "actual")}

    def only_forwards(label: str) -> bool:
        targets = {edge.target for edge in libraries.dependencies(label) if not edge.condition}
        others = libraries.stands_for([label]) - {label} - given
        rule = libraries.files.rule(label)
        if rule is None or libraries.files.of(rule) or has_unknown(rule, (*DEPS, *SOURCES)):
            return False
        is_plain = forwarding_attribute(rule) or use.view.language.builds(rule)
        return bool(is_plain) and library in targets and not others

    forwarders = set(filter(only_forwards, users(library)))
    if not forwarders:
        return library
    used = {x: users(x) - forwarders - {importer} for x in (library, *sorted(forwarders))}
    rules = set().union(*used.values())
    importers = {x for x in rules if any(each.wanted.name == name for each in libraries.uses(x))}
    if not importers:
        named = [x for x in forwarders if _words(name_of(x)).endswith(_words(name))]
        return named[0] if len(named) == 1 else library
    shares = {x: len(own & importers) / len(own | importers) for x, own in used.items()}
    first, second = sorted(shares, key=lambda label: -shares[label])[:2]
    return first if shares[first] > max(0.5, shares[second]) else library


def _words(name: str) -> str:
    return "".join(f" {word}" for word in re.findall(r"[a-z\d]+", name.lower()))
