"""Makes Go follow a move: import paths, package names, imports, qualifiers and dependencies.

First comes the plan: the import path of each rule, and the rule of each file. Each file is then in
some package afterwards. A package goes where its files go, and the names of a file that goes
elsewhere go with that file. `rewriting.py` does the rest, file by file.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.languages.change import Following
from buildgraph.languages.go.cgo import follow_includes
from buildgraph.languages.go.dependencies import Imports, gains, losses
from buildgraph.languages.go.embedding import follow_embeds
from buildgraph.languages.go.header import RESERVED, default_name
from buildgraph.languages.go.leftovers import list_leftovers
from buildgraph.languages.go.libraries import GoRules
from buildgraph.languages.go.packages import TESTS, Packages, proto_name
from buildgraph.languages.go.parting import refuse_partings
from buildgraph.languages.go.placing import joining_files, new_paths
from buildgraph.languages.go.references import Symbol
from buildgraph.languages.go.rewriting import Relocation, Rewriter
from buildgraph.languages.go.settings import follow_settings
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.languages.change import Change


def follow(change: Change, before: Packages, now: Packages) -> Following:
    return _Move(change, before, now).following()


class _Move:
    def __init__(self, change: Change, before: Packages, now: Packages) -> None:
        self._change, self._before, self._now = change, before, now
        self._result = result = Following()
        self._joining = joining_files(change, before, now)
        paths, planned = new_paths(change, before, now, self._joining)
        result.values.update(((label, "importpath"), path) for label, path in planned.items())
        self._after = Packages(now.index, GoRules(now.index, planned), self._joining)
        self._homes = {
            old: self._after.home[new]
            for old in before.home
            if (new := change.file(old)) in self._after.home
        }
        self._keys = self._new_keys(paths)
        self._leaving = [x for x, key in self._homes.items() if key != self._key(before.home[x])]
        self._name = cache(self._new_name)

    def _key(self, old: str) -> str:
        return self._keys.get(old, old)

    def _new_keys(self, paths: dict[str, str]) -> dict[str, str]:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for path, key in self._homes.items():
            counts[self._before.home[path]][key] += 1
        gone = (x for x, to in counts.items() if x not in to and not self._before.is_generated(x))
        tests = {old + TESTS: new + TESTS for old, new in paths.items()}
        return {key: counts[key].most_common(1)[0][0] for key in gone} | paths | tests

    def _new_name(self, key: str) -> str:
        """A package that is named after its folder goes on being so, if Go allows the new name."""
        before = self._before
        olds = [old for old, new in self._keys.items() if new == key]
        if key not in self._keys and (before.members(key) or before.is_generated(key)):
            return before.name(key)
        if key.endswith(TESTS) and self._after.members(tested := key.removesuffix(TESTS)):
            return self._name(tested) + "_test"
        old = olds[0] if olds else ""
        name = before.name(old) if old else self._after.name(key)
        if old in before.protos and name == proto_name(old) and old not in before.made:
            return proto_name(key)
        if name == "main" or old in before.made or " " in key or "//" in key:
            return name
        if not old:
            return _named_after(key, name) if self._after.members(key) else name
        if name == posixpath.basename(old) and re.fullmatch(r"v\d+", name):
            return _named_after(posixpath.basename(key), name)
        return _named_after(key, name) if name == default_name(old) else name

    def following(self) -> Following:
        change, before, after, result = self._change, self._before, self._after, self._result
        symbols: dict[str, dict[str, Symbol]] = defaultdict(dict)
        for path in self._leaving:
            for each in before.scopes(path).declared:
                if each.name != "init":
                    symbols[before.home[path]][each.name] = Symbol(self._homes[path], each.name)
        relocation = Relocation(before, after, self._keys, self._name, dict(symbols))
        touched = {*self._keys, *(before.home[path] for path in self._leaving)}
        reached = {x for key in touched for x in (*before.members(key), *before.importers(key))}
        broken = (x for x in before.home if not before.source(x).header.is_whole)
        reached.update(x for x in broken if any(key in before.source(x).text for key in touched))
        imports = {x: self._rewrite(relocation, x) for x in sorted(reached & self._homes.keys())}
        for old in sorted(change.moved.keys() & before.owners.keys() & self._homes.keys()):
            if change.file(old) not in after.owners:
                span = Span(after.source(change.file(old)).path, 0, 0)
                result.refuse(span, f"this would leave {before.owners[old][0]}, and join no rule")
        if not result.refusals:
            refuse_partings(self._change, before, after, self._leaving, result)
            self._follow_rules(relocation, imports)
        follow_embeds(self._change, before, after, result)
        result.edits += follow_includes(self._change, before, after)
        follow_settings(self._change, relocation, result)
        list_leftovers(self._change, relocation, result)
        return result

    def _rewrite(self, relocation: Relocation, old: str) -> list[str]:
        path = self._change.file(old)
        source, result = self._after.source(path), self._result
        if fault := source.syntax_fault:
            if old in self._before.owners or self._before.path_by_module(old):
                result.refusals.append(fault)
            return []
        header, old_home = source.header, self._before.home[old]
        name = self._name(self._homes[old])
        if name != header.package and (
            header.package == self._before.name(old_home) or old in self._leaving
        ):
            result.edits.append(Edit(clause := source.package_span, name))
            if (at := source.text.find(f"Package {header.package}", 0, clause.start)) >= 0:
                result.leave(Span(source.path, at, at), "in a comment")
        return Rewriter(relocation, path, old_home, result).rewrite()

    def _follow_rules(self, relocation: Relocation, imports: Imports) -> None:
        change, result = self._change, self._result
        for path, label in self._joining.items():
            listed, owners = change.after.files.label_at(path), self._now.owners.get(path, [])
            result.removals += ((each, "srcs", listed) for each in owners if each != label)
            result.additions += [] if label in owners else [(label, "srcs", listed)]
        result.dependencies += gains(change, relocation, imports)
        result.removals += ((x, "deps", gone) for x, gone in losses(change, relocation, imports))


def _named_after(path: str, otherwise: str) -> str:
    name = default_name(path)
    is_whole = name in re.split(r"/(?:go-)?|\.", path)
    return name if is_whole and name.isidentifier() and not RESERVED.fullmatch(name) else otherwise
