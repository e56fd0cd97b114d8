"""Every name that a package declared for a file is still declared for it, once, and nothing else's.

Only the packages are parsed whose files or code change. A file sees the declarations of the files
that are compiled whenever it is: those with no other build constraint, platform or `_test`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.languages.go.header import is_exported, is_skipped, is_test, platform_of
from buildgraph.languages.go.references import Symbol, local_name, references
from buildgraph.languages.go.source import LINKNAME

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.languages.go.packages import Packages

_Limits = tuple[str, str, bool]


def _limits(packages: Packages, path: str) -> _Limits:
    constraint = "ignore" if is_skipped(path) else packages.source(path).header.constraint
    return constraint, platform_of(path), is_test(path)


def _covers(declarer: _Limits, user: _Limits) -> bool:
    return all(not ours or ours == theirs for ours, theirs in zip(declarer, user, strict=True))


def _own_names(packages: Packages, path: str, other: Packages) -> set[str]:
    """The qualifiers, in a file, of the packages that the other state has not under those paths."""
    specs = (x for x in packages.source(path).header.specs if x.alias not in (".", "_"))
    return {
        local_name(packages, x)
        for x in specs
        if packages.exists(x.path) and not other.exists(x.path)
    }


class NameFaults:
    def __init__(self, change: Change, before: Packages, after: Packages) -> None:
        self._change, self._before, self._after = change, before, after
        self._olds = {change.file(x): x for x in before.home if x not in change.deleted}

    def __iter__(self) -> Iterator[Diagnostic]:
        before, after, olds = self._before, self._after, self._olds
        sources: dict[str, set[str]] = defaultdict(set)
        for path, key in after.home.items():
            sources[key].update([before.home[olds[path]]] if path in olds else ())
        for key, old_keys in sources.items():
            old_keys.update([key] if before.members(key) and not old_keys else ())
            had = {self._change.file(x) for old in old_keys for x in before.members(old)}
            paths = after.members(key)
            if len(old_keys) > 1 or had != {*paths} or not all(map(self._is_unchanged, paths)):
                yield from self._of_package(key, sorted(old_keys))
        for path in sorted(self._change.edited & olds.keys() & after.home.keys()):
            yield from self._stale_qualifiers(path)

    def _is_unchanged(self, path: str) -> bool:
        """But for its header, and for the qualifiers of the packages that move."""
        before, after, old = self._before, self._after, self._olds.get(path)
        if not old or (old in before.owners) != (path in after.owners):
            return False
        was, now = before.source(old), after.source(path)
        texts = {x.text[x.header.end :] for x in (was, now)}
        if len(texts) > 1 and (
            names := _own_names(before, old, after) | _own_names(after, path, before)
        ):
            pattern = re.compile(rf"(?:{'|'.join(map(re.escape, sorted(names)))})\.")
            texts = {pattern.sub(".", text).replace(" ", "") for text in texts}
        return len(texts) == 1 and _limits(before, old) == _limits(after, path)

    def _stale_qualifiers(self, path: str) -> Iterator[Diagnostic]:
        after, source = self._after, self._after.source(path)
        names = _own_names(self._before, self._olds[path], after)
        names -= {local_name(after, spec) for spec in source.header.specs}
        for use in after.scopes(path).uses(names):
            if use.member and not after.declares(after.home[path], use.name):
                yield Diagnostic(f"no import would be named {use.name}", source.span(use.node))

    def _of_package(self, key: str, old_keys: list[str]) -> Iterator[Diagnostic]:
        before, after = self._before, self._after
        if broken := [x for path in after.members(key) if (x := after.source(path).syntax_fault)]:
            yield from broken
            return
        had: dict[str, set[_Limits]] = defaultdict(set)
        for old in old_keys:
            for name, limits in self._offered(before, old).items():
                had[name] |= limits
        has = self._offered(after, key)
        lost = {name for name, limits in had.items() if not limits <= has.get(name, set())}
        for path in (*after.members(key), *after.importers(key)) if lost else ():
            yield from self._lost_uses(path, key, lost, has)
        yield from self._lost_links({f"{key}.{name}" for name in lost - has.keys()})
        if "main" in lost and "main" not in has and after.name(key) == "main":
            yield self._at_start(after.members(key)[0], "this program would have no function main")
        for path in after.members(key):
            yield from self._clashes(path, key)
            if path in self._change.edited:
                yield from self._new_uses(path)
        yield from self._repeated(key)
        yield from self._lost_methods(key, old_keys)

    def _offered(self, packages: Packages, key: str) -> dict[str, set[_Limits]]:
        """A file that no rule lists offers nothing, where a rule builds the package."""
        is_built = any(path in packages.owners for path in packages.members(key))
        found = {
            name: {_limits(packages, x) for x, _ in places if x in packages.owners or not is_built}
            for name, places in packages.declared(key).items()
        }
        return {name: limits for name, limits in found.items() if limits}

    def _lost_links(self, names: set[str]) -> Iterator[Diagnostic]:
        """The linker passes over such a name in silence."""
        after = self._after
        for rule in after.libraries.rules if names else ():
            keys = rule.attrs.get("x_defs")
            own = after.libraries.path(rule.label)
            set_names = (
                x if "." in x else f"{own}.{x}" for x in (keys if type(keys) is dict else ())
            )
            for name in names.intersection(set_names):
                yield Diagnostic(f"{rule.label} sets {name}, which would be gone", rule.span)
        for source in map(after.source, after.importers("unsafe") if names else ()):
            for link in source.directives(LINKNAME):
                if link[1] in names:
                    yield Diagnostic(f"{link[1]} would be gone", Span(source.path, *link.span(1)))

    def _at_start(self, path: str, message: str) -> Diagnostic:
        source = self._after.source(path)
        return Diagnostic(message, Span(source.path, *[source.header.package_end] * 2))

    def _lost_uses(
        self, path: str, key: str, lost: set[str], has: dict[str, set[_Limits]]
    ) -> Iterator[Diagnostic]:
        after = self._after
        source, scopes, home = after.source(path), after.scopes(path), after.home[path]
        if not any(name in source.text for name in lost):
            return
        if fault := source.syntax_fault:
            yield fault
            return
        old = self._olds.get(path)
        old_home = self._before.home[old] if old else home
        specs = self._before.source(old).header.specs if old else []
        seen = [x.path for x in specs if x.alias == "."] + [old_home] * (home == key)
        is_dotted = any(x.path == key and x.alias == "." for x in source.header.specs)
        names = (self._before.declared(each) for each in seen if is_dotted or each == old_home)
        bare = {name for each in names for name in lost.intersection(each)}
        bare = {x for x in bare if home == key or (is_exported(x) and not after.declares(home, x))}
        for spec in source.header.specs:
            if spec.alias == "." and spec.path != key:
                bare -= after.declared(spec.path).keys()
        own = references(self._before, scopes, old_home, bare, lambda _: False)
        imported = references(after, scopes, home, (), lambda x: x == key)
        qualifiers = {local_name(after, spec) for spec in source.header.specs}
        for each in (*(x for x in own if x.use.name not in qualifiers), *imported):
            name, limits = each.symbol.name, _limits(after, path)
            if name not in lost or any(_covers(x, limits) for x in has.get(name, ())):
                continue
            if not each.is_sure:
                self._change.unchecked.append((source.path, "a key that may be a field's name"))
            else:
                message = f"this uses {name}, which {after.name(key)} would no longer declare"
                yield Diagnostic(message, source.span(each.use.node))

    def _new_uses(self, path: str) -> Iterator[Diagnostic]:
        """Those that the change writes."""
        before, after, old = self._before, self._after, self._olds.get(path)
        if self._is_unchanged(path):
            return

        def used(packages: Packages, at: str) -> dict[Symbol, Span]:
            found = references(packages, packages.scopes(at), "", (), lambda _: True)
            return {x.symbol: packages.source(at).span(x.use.node) for x in found}

        had = used(before, old) if old else {}
        for symbol, span in used(after, path).items():
            is_read = after.members(symbol.package) and not after.is_generated(symbol.package)
            if is_read and symbol not in had and not after.declares(*symbol):
                yield Diagnostic(f"{symbol.package} does not declare {symbol.name}", span)

    def _clashes(self, path: str, key: str) -> Iterator[Diagnostic]:
        """A name that comes into a file's package must not be one that the file takes from afar."""
        before, after, old = self._before, self._after, self._olds.get(path)
        if not old:
            return
        source, was = after.source(path), before.scopes(old)
        gained = after.declared(key).keys() - before.declared(before.home[old]).keys()
        for spec in source.header.specs:
            if (name := local_name(after, spec)) in gained:
                yield Diagnostic(
                    f"the package would declare '{name}' too", source.import_span(spec)
                )
        foreign = {use.name for use in was.uses(gained) if not use.member and use.literal is None}
        is_dotted = any(spec.alias == "." for spec in was.source.header.specs)
        for use in after.scopes(path).uses(foreign) if foreign else ():
            if not (is_exported(use.name) and (is_dotted or before.is_generated(before.home[old]))):
                message = f"'{use.name}' would mean the package's own declaration here"
                yield Diagnostic(message, source.span(use.node))

    def _repeated(self, key: str) -> Iterator[Diagnostic]:
        before, after = self._before, self._after
        for name, places in after.declared(key).items():
            for (one, first), (other, second) in combinations(places, 2):
                limits = _limits(after, one), _limits(after, other)
                olds = [self._olds.get(path) for path in (one, other)]
                were = (
                    {x for x, _ in before.declared(before.home[olds[0]]).get(name, ())}
                    if olds[0]
                    else set()
                )
                was_repeated = (
                    one != other
                    and were.issuperset(olds)
                    and tuple(_limits(before, x) for x in olds if x) == limits
                )
                if not was_repeated and (_covers(*limits) or _covers(*limits[::-1])):
                    note = Note("this is the other", first.span)
                    yield Diagnostic(f"'{name}' would be declared twice", second.span, (note,))

    def _lost_methods(self, key: str, old_keys: list[str]) -> Iterator[Diagnostic]:
        """Types are not known, so any use of the name counts, in all files that can reach it."""
        before, after = self._before, self._after
        had = {
            x[:2]
            for old in old_keys
            for path in before.members(old)
            for x in before.scopes(path).methods
        }
        has = {x[:2] for path in after.members(key) for x in after.scopes(path).methods}
        lost = {name: kind for kind, name in had - has if kind in after.declared(key)}
        for path in after.users_of(key) if lost else ():
            source = after.source(path)
            if not any(name in source.text for name in lost):
                continue
            for node in after.scopes(path).words(lost):
                is_use = node.parent and node.parent.type != "method_declaration"
                if is_use and node.type == "field_identifier":
                    name = source.of(node)
                    message = f"this may need the method {lost[name]}.{name}, which would be gone"
                    yield Diagnostic(message, source.span(node))
        self._change.unchecked += (
            (f"{kind}.{name}", "an interface may need it") for name, kind in lost.items()
        )
