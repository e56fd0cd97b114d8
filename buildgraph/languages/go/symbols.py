"""Renames a name that a package declares, or moves its uses to another package's."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from buildgraph.diagnostics import Span
from buildgraph.languages.go.header import RESERVED
from buildgraph.languages.go.packages import Packages
from buildgraph.languages.go.references import Reference, Symbol, local_name
from buildgraph.languages.go.rewriting import Relocation, Rewriter
from buildgraph.text.edits import Edit
from buildgraph.text.text_proposal import TextProposal


def rename_symbol(packages: Packages, paths: Sequence[str], old: str, new: str) -> TextProposal:
    source, target = _meant(packages, Symbol.parse(old), Symbol.parse(new))
    result = TextProposal()
    if bool(source.name) != bool(target.name) or RESERVED.fullmatch(target.name):
        result.refuse(
            None, f"{old} cannot become {new}: give two packages, or two names that Go allows"
        )
        return result
    renaming = _Renaming(packages, source, target, result)
    for path in renaming.covered([path for path in paths if path in packages.home]):
        renaming.rewrite(path)
    return result


def _meant(packages: Packages, old: Symbol, new: Symbol) -> tuple[Symbol, Symbol]:
    """A package's name will do for its path, if only one has it and it is no path itself."""

    def whole(symbol: Symbol) -> Symbol:
        if "/" in symbol.package or packages.importers(symbol.package):
            return symbol
        keys = {key for key in packages.home.values() if packages.name(key) == symbol.package}
        return symbol._replace(package=keys.pop()) if len(keys) == 1 else symbol

    return whole(old), new if "/" in old.package else whole(new)


class _Renaming:
    def __init__(self, packages: Packages, old: Symbol, new: Symbol, result: TextProposal) -> None:
        self._packages, self._old, self._new, self._result = packages, old, new, result
        self._declares = old.package == new.package and not packages.declares(*new)
        """Whether the declaration is renamed too. Otherwise its package's own code stays."""
        keys = {} if old.name else {old.package: new.package}
        symbols = {old.package: {old.name: new}} if old.name else {}
        self._change = Relocation(packages, packages, keys, packages.name, symbols)

    def covered(self, paths: list[str]) -> list[str]:
        """The files of no rule go with a declaration, since `go` would not build them otherwise."""
        packages = self._packages
        is_built = any(path in packages.owners for path in packages.members(self._old.package))
        if not (self._declares and is_built):
            return paths
        owned = [path for path in paths if path in packages.owners]
        is_renamed = any(packages.home[path] == self._old.package for path in owned)
        return owned + [x for x in packages.home if is_renamed and x not in packages.owners]

    def rewrite(self, path: str) -> None:
        packages, old, result = self._packages, self._old, self._result
        source, home = packages.source(path), packages.home[path]
        is_own = home == old.package
        if not (is_own or old.package in source.text) or old.name not in source.text:
            self._list_embedded(path)
            return
        if fault := source.syntax_fault:
            result.refusals.append(fault)
            return
        if not old.name and home in (old.package, self._new.package):
            return
        rewriter = Rewriter(self._change, path, home, result)
        declared = packages.scopes(path).declared if is_own and self._declares else []
        for each in declared:
            if each.name == old.name:
                rewriter.edits.append(Edit(each.span, self._new.name))
                result.count += 1
        rewriter.rewrite(lambda each: self._stays(path, each))
        self._list_others(path)
        self._list_embedded(path)

    def _stays(self, path: str, found: Reference) -> bool:
        packages, node = self._packages, found.use.node
        if found.symbol != self._old:
            return False
        source, home = packages.source(path), packages.home[path]
        top = packages.scopes(path).declared_around(node)
        if not found.is_sure:
            reason = "a key that may be a field's name"
        elif not self._declares and Symbol(home, top) == self._new:
            reason = f"in the code of {self._new} itself"
        elif (
            not self._declares
            and home == self._old.package
            and (home != self._new.package or top == self._old.name)
        ):
            reason = "in the old name's own code"
        else:
            return False
        self._result.leave(source.span(node), reason)
        return True

    def _list_others(self, path: str) -> None:
        """Prose, and the imports whose names cannot be told."""
        packages, old = self._packages, self._old
        source, scopes = packages.source(path), packages.scopes(path)
        specs = [spec for spec in source.header.specs if spec.path == old.package]
        for spec in specs:
            name = local_name(packages, spec)
            is_known = spec.alias == "_" or packages.members(spec.path) or any(scopes.uses({name}))
            if not is_known and (old.name or name == "."):
                self._result.leave(source.import_span(spec), "its names here are not known")
        qualifiers = "|".join(rf"{re.escape(local_name(packages, x))}\." for x in specs)
        for found in re.finditer(rf"(?<![\w.])(?:{qualifiers}){old.name}\b", source.text):
            kind = source.node_at(*found.span()).type
            if old.name and (kind == "comment" or "string" in kind):
                where = "in a comment" if kind == "comment" else "in a string"
                self._result.leave(Span(source.path, *found.span()), where)

    def _list_embedded(self, path: str) -> None:
        """A type that a struct embeds is the name of a field too."""
        source, name = self._packages.source(path), self._old.name
        if name != self._new.name and name in source.text and self._is_embedded:
            for node in self._packages.scopes(path).selections({name}):
                parent = node.parent
                owner = source.of(parent.children[0]) if parent else ""
                if owner not in (local_name(self._packages, x) for x in source.header.specs):
                    self._result.leave(source.span(node), "perhaps the field that embeds the type")

    @cached_property
    def _is_embedded(self) -> bool:
        packages, old = self._packages, self._old
        paths = (*packages.members(old.package), *packages.importers(old.package))
        line = re.compile(rf"(?m)(?:^|[{{;])\s*\*?(?:\w+\.)?{old.name}\b(?![ \t]*[\w(,:.=*])")
        return any(
            line.search(packages.source(x).text) and old.name in packages.scopes(x).members
            for x in paths
        )
