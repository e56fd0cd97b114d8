"""The arcs of `Coupling` that imports make.

An import needs a chain of dependencies from its rule to a library that holds its file. One made of
edges that both states have, through aliases or not, binds nothing. Otherwise the old chain must
last as long as the old import, and the new chain must be there when the new import comes.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from buildgraph.graph.known import forwarding_attribute
from buildgraph.languages.index import Index, ResolvedImport
from buildgraph.languages.language import When
from buildgraph.languages.views import Views
from buildgraph.loading.files import is_file
from buildgraph.migrate.landing.coupling import Coupling
from buildgraph.validate.import_impact import ImportImpact

_Key = tuple[str, str, str, str]
"""An import: its rule, its source, its name and its style."""


class _Library(NamedTuple):
    label: str
    is_firm: bool
    """Whether its user depends on it in both states."""
    files: Collection[str]


def add_imports(coupling: Coupling) -> None:
    impact = ImportImpact(coupling.delta)
    if not impact.stems or coupling.delta.labels_only:
        return
    old, new = (
        dict(_needs(coupling, impact, *pair))
        for pair in ((impact.before, impact.after), (impact.after, impact.before))
    )
    for key in sorted(old.keys() | new.keys()):
        if key in old and key in new:
            coupling.order(new[key], old[key], gives=False)
        elif key in old:
            coupling.order(_switch(coupling, impact.after, key), old[key], gives=False)
        else:
            coupling.order(new[key], _switch(coupling, impact.before, key), gives=True)


def _switch(coupling: Coupling, without: Index, key: _Key) -> set[str]:
    """The files whose edits bring or take an import. `without` is the state that lacks it."""
    label, path = key[:2]
    rule, disk = without.files.rule(label), without.files.disk_path(path)
    is_listed = rule is not None and path in without.files.of(rule)
    own = {disk} & coupling.paths
    return own if own and is_listed else own | coupling.files_of([label])


def _needs(
    coupling: Coupling, impact: ImportImpact, index: Index, other: Index
) -> Iterator[tuple[_Key, set[str]]]:
    """Each import of a state that the edits can reach, with the edited files that it rests on."""
    chains = {
        x.language: _Chains(coupling, x, y) for x, y in zip(index.views, other.views, strict=True)
    }
    for use in index.uses_anywhere(impact.stems):
        rule, wanted = use.view.rule, use.wanted
        if rule and wanted.when is not When.NEVER:
            files = chains[use.view.language].under(use)
            if files is not None:
                yield (rule.label, use.path, wanted.name, wanted.style), files


class _Chains:
    def __init__(self, coupling: Coupling, views: Views, other: Views) -> None:
        self._coupling, self._views, self._other = coupling, views, other
        self._edges = cache(self._edges_of)
        self._search = cache(self._shortest)

    def under(self, use: ResolvedImport) -> set[str] | None:
        """None for an import that does not work in this state."""
        assert use.view.rule
        coupling, files, label = self._coupling, self._other.language.files, use.view.rule.label
        if not use.found.files:
            # It may come from any library that is not on disk and that only this state has.
            changed = (x.label for x in self._edges(label, True) if not x.is_firm)
            is_unsure = any(not files.known.is_on_disk(each) for each in changed)
            is_foreign = is_unsure and not use.view.language.is_standard(use.wanted)
            return coupling.files_of([label]) if is_foreign else set()
        if not use.found.declared:
            return None
        disk = files.disk_path(use.found.file)
        own = set() if is_file(files.workspace.files, disk) else {disk} & coupling.paths
        return own | self._search(label, use.found.file, bool(own))

    def _edges_of(self, label: str, is_user: bool) -> list[_Library]:
        mine, theirs = (
            {
                _actual(views, edge.target)
                for edge in (
                    views.dependencies(label) if is_user else views.provision(label).dependencies
                )
            }
            for views in (self._views, self._other)
        )
        return [_Library(x, x in theirs, self._views.provision(x).files) for x in sorted(mine)]

    def _shortest(self, start: str, file: str, is_transient: bool) -> set[str]:
        """The edited files under the chain that has the fewest edges which come or go.

        A library that holds the file in both states is preferred; a transient file has none.
        """
        pending = deque[tuple[str, tuple[str, ...]]]([(start, ())])
        seen, best = set(), None
        while pending:
            label, loose = pending.popleft()
            if label in seen:
                continue
            seen.add(label)
            if file in self._views.provision(label).files:
                if file in self._other.provision(label).files:
                    return self._coupling.files_of(loose)
                best = best or (*loose, label)
                if is_transient:
                    break
            for each, is_firm, files in self._edges(label, label == start):
                if not is_firm:
                    pending.append((each, (*loose, label)))
                    continue
                pending.appendleft((each, loose))
                if file in files and (is_transient or file in self._other.provision(each).files):
                    break  # It is next, and ends the search.
        return self._coupling.files_of(best or ())


def _actual(views: Views, label: str) -> str:
    """Through any alias that has one target."""
    files = views.language.files
    rule = files.rule(label)
    actuals = files.known.actuals(label) if rule and forwarding_attribute(rule) else ()
    return actuals[0].label if len(actuals) == 1 else label
