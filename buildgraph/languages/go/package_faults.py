"""What a change breaks within and between Go's packages, whatever the dependencies say.

Each fault is found in the state afterwards, and counts unless the same file had it before. Where a
go.mod is above a file, `go` builds it too, and takes a package to be a folder.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.graph.walk import reachable
from buildgraph.languages.go.cgo import lost_includes
from buildgraph.languages.go.embedding import lost_files
from buildgraph.languages.go.header import has_host
from buildgraph.languages.go.name_faults import NameFaults
from buildgraph.languages.go.packages import TESTS
from buildgraph.loading.files import is_under, join

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.languages.go.packages import Packages

_INTERNAL = re.compile(r"(?:(.*)/)?internal(?:/|$)")
_Faults = Iterator[tuple[str, Span, str]]
"""Each with its file."""


def package_faults(change: Change, before: Packages, after: Packages) -> Iterator[Diagnostic]:
    finders: list[Callable[[Packages], _Faults]] = [
        _clauses,
        _folders,
        _imports,
        _modules,
        _same_paths,
    ]
    for find in finders:
        found = list(find(after))
        known = [change.file(path) for path, _, _ in find(before)] if found else []
        by_file = defaultdict(list)
        for path, span, message in found:
            by_file[path].append(Diagnostic(message, span))
        yield from (x for path, own in by_file.items() if len(own) > known.count(path) for x in own)
    yield from _cycles(change, before, after)
    yield from _vanished(before, after)
    yield from lost_files(change, before, after)
    yield from lost_includes(change, before, after)
    yield from NameFaults(change, before, after)


def _clauses(packages: Packages) -> _Faults:
    for path, key in packages.home.items():
        header = packages.source(path).header
        name = packages.name(key)
        if key.endswith(TESTS) and packages.members(tested := key.removesuffix(TESTS)):
            name = packages.name(tested) + "_test"
        if header.package not in (name, "") and header.constraint != "ignore":
            yield (
                path,
                packages.source(path).package_span,
                f"this file would be compiled with package {name}",
            )


def _folders(packages: Packages) -> _Faults:
    seen = {path: key for path in packages.home if (key := packages.path_by_module(path))}
    first: dict[str, str] = {}
    for path, key in seen.items():
        source, home = packages.source(path), packages.home[path]
        name = source.header.package.removesuffix("_test" * source.is_external_test)
        others = (x for x in packages.members(home)[:1] if x in seen and seen[x] != key)
        if name and first.setdefault(key, name) != name:
            yield path, source.package_span, f"its folder would also hold package {first[key]}"
        elif not source.is_external_test and (other := next(others, "")):
            message = f"this file and {other} would be one package in two folders, which go refuses"
            yield path, source.package_span, f"{message}: move them together"


def _imports(packages: Packages) -> _Faults:
    for path, key in packages.home.items():
        source = packages.source(path)
        own = packages.path_by_module(path) or key.removesuffix(TESTS)
        for spec in source.header.specs if "//" not in own else ():
            inner = "internal" in spec.path and _INTERNAL.match(spec.path)
            if inner and inner[1] and not is_under(own, inner[1]):
                message = f"{own} could not import {spec.path}, which is internal to {inner[1]}"
                yield path, source.import_span(spec), message
            elif "/vendor/" in spec.path and packages.path_by_module(path):
                message = f"go refuses to import {spec.path}, which leads through a vendor folder"
                yield path, source.import_span(spec), message


def _modules(packages: Packages) -> _Faults:
    """With a go.work, a module may import what any other provides or requires."""
    if any(posixpath.basename(path) == "go.work" for path in packages.all_files):
        return
    index, module_at = packages.index, packages.libraries.modules.module_at

    @cache
    def is_provided(folder: str, path: str) -> bool:
        members = packages.members(path)
        owner = module_at(posixpath.dirname(members[0])) if members else None
        text = index.files.text(join(folder, "go.mod"))
        named = [x for x in text.replace('"', " ").split() if is_under(path, x)]
        return owner.path in named if owner else bool(named) or not has_host(path)

    for path in filter(packages.path_by_module, packages.home):
        source, module = packages.source(path), module_at(posixpath.dirname(path))
        for spec in source.header.specs:
            if module and not is_provided(module.folder, spec.path):
                message = f"{join(module.folder, 'go.mod')} requires no module with {spec.path}"
                yield path, source.import_span(spec), message


def _same_paths(packages: Packages) -> _Faults:
    for path, labels in packages.libraries.by_path.items():
        if len(labels) < 2:
            continue
        for rule in filter(None, map(packages.index.files.rule, labels)):
            other = min(set(labels) - {rule.label})
            yield rule.label, rule.span, f"{rule.label} and {other} would both be {path}"


def _vanished(before: Packages, after: Packages) -> Iterator[Diagnostic]:
    for key in sorted({*before.home.values(), *before.protos}):
        is_gone = after.importers(key) and before.exists(key) and not after.exists(key)
        for path in after.importers(key) if is_gone else ():
            source, owners = after.source(path), after.owners.get(path, ())
            providers = (after.libraries.provider(label, key) for label in owners)
            is_elsewhere = any(x and not after.index.files.rule(x) for x in providers)
            if is_elsewhere or not (owners or after.path_by_module(path)):
                continue
            for spec in source.header.specs:
                if spec.path == key:
                    span = source.import_span(spec)
                    yield Diagnostic(f"this imports {key}, which would be gone", span)


def _cycles(change: Change, before: Packages, after: Packages) -> Iterator[Diagnostic]:
    """Bazel sees no cycle that goes through a package's own tests."""
    olds = {change.file(path): path for path in before.home}
    keys = {before.home[old]: after.home.get(new) for new, old in olds.items()}

    def imported(packages: Packages, path: str) -> set[str]:
        return {spec.path for spec in packages.source(path).header.specs}

    def gains(path: str) -> bool:
        if path not in olds or keys[before.home[olds[path]]] != after.home[path]:
            return True
        return not imported(after, path) <= {keys.get(x, x) for x in imported(before, olds[path])}

    gaining = {key for path, key in after.home.items() if gains(path)}
    for key in sorted(reachable(gaining, after.imported)):
        above = reachable([key], after.importing)
        for path in after.members(key):
            source, old = after.source(path), olds.get(path)
            specs = [spec for spec in source.header.specs if spec.path in above]
            was_above = reachable([before.home[old]], before.importing) if specs and old else set()
            if not (old and was_above & imported(before, old)):
                message = f"{key} would import itself through this"
                yield from (Diagnostic(message, source.import_span(x)) for x in specs)
