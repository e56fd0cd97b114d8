"""Rewrites one file so that each of its names means what it meant, or what was asked instead.

Every reference gets its new package and name. The imports then follow from the references: one
that loses its last use goes, and one is added for each package that none gives yet. A qualifier
changes with its package's name, unless that name is taken; then the import gets an alias.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.languages.go.alignment import realigned
from buildgraph.languages.go.header import Spec, is_exported
from buildgraph.languages.go.import_edits import Named, edit_imports
from buildgraph.languages.go.references import Reference, Symbol, local_name, references
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.languages.go.packages import Packages
    from buildgraph.text.text_proposal import TextProposal


@dataclass
class Relocation:
    before: Packages
    after: Packages
    """It has the texts that are edited, each in the package that it is to be in."""
    keys: Mapping[str, str]
    """The packages that get another key."""
    name: Callable[[str], str]
    """That of a package afterwards."""
    symbols: Mapping[str, Mapping[str, Symbol]]
    """By package and name, those that go elsewhere than their package."""

    def key(self, old: str) -> str:
        return self.keys.get(old, old)

    def target(self, old: Symbol) -> Symbol:
        moved = self.symbols.get(old.package, {}).get(old.name)
        return moved or Symbol(self.key(old.package), old.name)


class Rewriter:
    def __init__(self, change: Relocation, path: str, old_home: str, result: TextProposal) -> None:
        self._change, self._result, self._old_home = change, result, old_home
        self._home, self._scopes = change.after.home[path], change.after.scopes(path)
        self._source = self._scopes.source
        self._specs = self._source.header.specs
        self._imports: dict[Spec, Named | None] = {
            spec: Named(change.key(spec.path), spec.alias) for spec in self._specs
        }
        self._added: list[Named] = []
        self._qualifiers: dict[Spec, str] = {}
        self.edits: list[Edit] = []
        """Those outside the imports."""

    def rewrite(self, stays: Callable[[Reference], bool] = lambda _: False) -> list[str]:
        """Gives the paths that the file imports afterwards."""
        by_package: dict[str, list[tuple[Reference, Symbol]]] = defaultdict(list)
        found = list(self._references())
        for each in found:
            target = each.symbol if stays(each) else self._change.target(each.symbol)
            by_package[target.package].append((each, target))
        self._drop_imports(found, by_package)
        self._name_imports(found)
        for package, pairs in by_package.items():
            places = [each for each, _ in pairs]
            shared = "" if package == self._home else self._qualifier(package, places)
            own = self._leading_to(package)
            for each, target in pairs:
                self._respell(each, target, own.get(each.spec, shared))
        changes = {x: new for x, new in self._imports.items() if new != Named(x.path, x.alias)}
        self._result.edits += [*self.edits, *realigned(self._source, self.edits)]
        self._result.edits += edit_imports(self._source, changes, self._added)
        return [each.path for each in (*self._imports.values(), *self._added) if each]

    def _references(self) -> Iterator[Reference]:
        change, before = self._change, self._change.before
        leaves = self._home != change.key(self._old_home)
        own = before.declared(self._old_home) if leaves else change.symbols.get(self._old_home, {})
        paths = [change.key(spec.path) for spec in self._specs]

        def is_affected(path: str) -> bool:
            new = change.key(path)
            is_renamed = change.name(new) != before.name(path)
            return is_renamed or path in change.symbols or new == self._home or paths.count(new) > 1

        if own or any(is_affected(spec.path) for spec in self._specs):
            yield from references(before, self._scopes, self._old_home, own, is_affected)

    def _drop_imports(
        self, found: list[Reference], by_package: Mapping[str, list[tuple[Reference, Symbol]]]
    ) -> None:
        used, seen = {each.spec for each in found}, set()
        for spec in sorted(self._specs, key=lambda x: self._change.key(x.path) != x.path):
            path = self._change.key(spec.path)
            is_repeated = path in seen and path != spec.path
            is_cut = path == self._home and spec.path != self._old_home
            if is_cut or is_repeated or (spec in used and path not in by_package):
                self._imports[spec] = None
            elif spec.alias != "_":
                seen.add(path)

    def _name_imports(self, found: list[Reference]) -> None:
        before = self._change.before
        kept = {x: new for x, new in self._imports.items() if new and x.alias != "_"}
        self._qualifiers = {spec: local_name(before, spec) for spec in kept}
        names = {spec: spec.alias or self._change.name(new.path) for spec, new in kept.items()}
        olds = {spec: old for spec, old in self._qualifiers.items() if old != names[spec]}
        renamed = list(olds)
        while True:  # An old name that has to stay may be the new one of another import.
            self._qualifiers |= {x: "" if x in renamed else old for x, old in olds.items()}
            for spec in renamed:
                if not self._is_free(names[spec], [each for each in found if each.spec == spec]):
                    self._imports[spec] = kept[spec]._replace(alias=olds[spec])
                    renamed.remove(spec)
                    break
                self._qualifiers[spec] = names[spec]
            else:
                return

    def _is_free(self, name: str, places: list[Reference]) -> bool:
        old = {local_name(self._change.before, spec) for spec in self._specs}
        return not (
            name in self._qualifiers.values()
            or name in (each.alias or self._change.name(each.path) for each in self._added)
            or self._change.after.declares(self._home, name)
            or any(self._scopes.is_shadowed(name, each.use.node) for each in places)
            or (name not in old and any(use.literal is None for use in self._scopes.uses({name})))
        )

    def _leading_to(self, package: str) -> dict[Spec | None, str]:
        pairs = ((spec, self._imports[spec]) for spec in self._qualifiers)
        return {x: self._qualifiers[x] for x, new in pairs if new and new.path == package}

    def _qualifier(self, package: str, places: list[Reference]) -> str:
        """For the references that their own imports do not lead to the package."""
        own = self._leading_to(package)
        places = [each for each in places if each.spec not in own]
        for name in own.values():
            if not any(self._scopes.is_shadowed(name, each.use.node) for each in places):
                return name
        name = self._change.name(package)
        longer = re.sub(r"\W", "", posixpath.basename(posixpath.dirname(package))) + name
        choices = (x for n in count(2) for x in (name, longer, f"{name}{n}", f"pkg{n}"))
        chosen = next(x for x in choices if x.isidentifier() and self._is_free(x, places))
        is_plain = chosen == name and (
            self._change.after.members(package) or name == posixpath.basename(package)
        )
        self._added.append(Named(package, "" if is_plain else chosen))
        return chosen

    def _respell(self, old: Reference, new: Symbol, qualifier: str) -> None:
        node, member = old.use.node, old.use.member if old.is_qualified else None
        span = Span(self._source.path, node.start_byte, (member or node).end_byte)
        qualifier = "" if qualifier == "." else qualifier
        if (qualifier, new.name) == (old.use.name if member else "", old.symbol.name):
            return
        if not old.is_sure:
            self._result.refuse(span, f"'{old.use.name}' may be a field here, or {old.symbol}")
        elif problem := self._problem(old, new, qualifier):
            self._result.refuse(span, problem)
        elif member and qualifier:
            pairs = (node, qualifier), (member, new.name)
            self.edits += (
                Edit(self._source.span(x), to) for x, to in pairs if self._source.of(x) != to
            )
            self._result.count += 1
        else:
            self.edits.append(Edit(span, f"{qualifier}.{new.name}".lstrip(".")))
            self._result.count += 1

    def _problem(self, old: Reference, new: Symbol, qualifier: str) -> str:
        if not qualifier and self._scopes.is_shadowed(new.name, old.use.node):
            return f"'{new.name}' means something else here, so {new} cannot be named"
        if new.package == self._home:
            return ""
        if self._scopes.is_receiver(old.use.node):
            return f"this method would be in another package than its type, {new}"
        if not is_exported(new.name):
            return f"'{new.name}' is not exported, and would be in another package: {new.package}"
        if self._change.name(new.package) == "main":
            return f"'{new.name}' would be in a program, which cannot be imported"
        return ""
