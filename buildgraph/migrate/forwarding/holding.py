"""Takes a finished move, and puts some of its users back as they were, behind forwarders.

A file is held back whole or not at all, so that it is later brought up to date by one edit that
rests on no other. It is held only if forwarders make up for all that the move did to it: each of
its imports finds a forwarder of the file that it meant, and its package evaluates as it does after
the move, with aliases in the place of labels. Any other user follows the move at once.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from buildgraph.diagnostics import some_of
from buildgraph.edit.deviations import Comparison
from buildgraph.edit.draft import Draft
from buildgraph.edit.intent import Intent
from buildgraph.graph.forwarders import forwarders_in
from buildgraph.graph.references.packages import references_in
from buildgraph.graph.references.starlark_files import loads
from buildgraph.languages.index import Index, ResolvedImport
from buildgraph.loading.files import held_at, is_bzl_file, is_file
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import Package, PackageGroup
from buildgraph.migrate.forwarding.scaffold import Scaffold
from buildgraph.migrate.forwarding.uses import imports_of
from buildgraph.migrate.restructure.moves import Moves
from buildgraph.starlark import syntax


class Holding:
    def __init__(self, start: Draft, end: Draft, follows: Callable[[str], bool]) -> None:
        """`follows` says which of the paths that differ between the drafts must not wait."""
        self._start, self._end, self._before = start, end, start.workspace
        self._index = Index(self._before)
        self._scaffold = Scaffold(start, end)
        self._texts: dict[str, list[str]] = defaultdict(list)
        """For each edited file, its text before each round that edits it."""
        for each in end.rounds[len(start.rounds) :]:
            for path in {edit.span.path for edit in each.edits}:
                self._texts[path].append(each.workspace.read_text(path) or "")
        moved = self._scaffold.moved
        homes = {self._before.package_at(x) for x in moved}
        moves = [each for each in end.renamings[len(start.renamings) :] if isinstance(each, Moves)]
        homes.update(package_of(x) for each in moves for pair in each.targets.items() for x in pair)
        homes.update(map(end.workspace.package_at, moved.values()))
        self._homes = {self._before.build_file(x) for x in homes}
        """The BUILD files of the packages that something leaves or enters."""
        stays = (x for x in self._texts if x not in moved and is_file(end.workspace.files, x))
        self.users = {x for x in stays if is_file(self._before.files, x) and not follows(x)}
        """The files that might be held."""
        self.held: set[str] = set()
        self._imports: list[ResolvedImport] = []
        """The old imports that the move respells."""

    def run(self, kept: Collection[str] = (), *, by_package: bool = False) -> Draft:
        """The old labels in `kept` get a forwarder even if nothing uses them. With `by_package`,
        a BUILD file goes along with any of its sources that cannot wait."""
        before, scaffold = self._before, self._scaffold
        files = self._needs_of_sources()
        packages = {x: y for x in self.users if before.build_file(y := before.package_at(x)) == x}
        packages = {x: y for x, y in packages.items() if self._only_names_others(y)}
        modules = filter(self._only_loads_others, filter(is_bzl_file, self.users))
        for path in (*packages, *modules):
            loaded = {before.own_path(edge.target) for edge in loads(before, path)}
            files[path] = loaded & scaffold.moved.keys()
        while True:
            files = {x: needs for x, needs in files.items() if all(map(scaffold.has_text, needs))}
            for language in self._index.languages:
                if by_package or language.forwarding_lists:
                    for path in filter(language.reads, self.users - files.keys()):
                        files.pop(before.build_file(before.package_at(path)) or "", None)
            self.held, ids = set(files), [y for x, y in packages.items() if x in files]
            draft = scaffold.with_files(self._reverted(), set().union(*files.values()), kept)
            edges = [x for each in draft.workspace.packages(ids) for x in self._old_labels(each)]
            table = {edge.target: scaffold.renamed(edge.target) for edge in edges}
            unfit = {package_of(x.source) for x in edges if not scaffold.may_alias(x)}
            unfit.update(self._deviating(draft, table, ids))
            failed = {x for x in files if packages.get(x) in unfit}
            if not failed:
                draft = scaffold.with_targets(draft, {*table, *kept})
                failed = set(self._cut_off(draft, files))
            if not failed:
                return scaffold.with_records(draft, self.held)
            files = {path: needs for path, needs in files.items() if path not in failed}

    def notes(self) -> Iterator[str]:
        """Names the users that could not wait."""
        moving = self.users - self.held - self._homes
        sources: set[str] = set()
        for language in self._index.languages:
            if own := sorted(filter(language.reads, moving - sources)):
                sources.update(own)
                yield f"updated at once, as no {language.name} forwarder serves: {some_of(own)}"
        if rest := sorted(moving - sources):
            yield f"updated at once, as no forwarder can spare them: {some_of(rest)}"

    def _deviating(self, draft: Draft, aliases: dict[str, str], ids: list[str]) -> Iterator[str]:
        """The held packages that differ from their moved form in more than these labels."""
        intent = Intent(rename=Moves(targets=aliases))
        comparison = Comparison(draft.workspace, self._end.workspace, intent, ids)
        yield from (package_of(each.subject) for each in comparison.deviations)
        yield from (package_of(subject) for subject, _ in comparison.derived)
        yield from (each.id for each in draft.workspace.broken(ids))

    def _needs_of_sources(self) -> dict[str, set[str]]:
        """For each source that the move only respells, the old paths that it imports."""
        index, scaffold = self._index, self._scaffold
        after, gone = Index(self._end.workspace), {}
        for old, new in zip(index.languages, after.languages, strict=True):
            paths = {index.files.path_at(x): x for x in self.users if old.reads(x)}
            index.scan(old, paths)
            after.scan(new, paths)
            for path, disk in paths.items():
                between = [old.imports(disk, text) for text in self._texts[disk][1:]]
                states = [index.imports(old, path), *between, after.imports(new, path)]
                names = [{each[:2] for each in state} for state in states]
                # A round that respells no import has changed something else.
                if all(a - b for a, b in pairwise(names)):
                    gone[disk] = names[0] - names[-1]
        old_paths = {index.files.path_at(path): path for path in scaffold.moved}
        needs: dict[str, set[str]] = {path: set() for path in gone}
        unmet = {path: set(names) for path, names in gone.items()}
        unserved = set()
        for use in imports_of(self._before, old_paths, gone):
            path, file = use.wanted.span.path, old_paths[use.found.file]
            if use.wanted[:2] in gone[path]:
                unmet[path].discard(use.wanted[:2])
                needs[path].add(file)
                if not scaffold.serves(use, file):
                    unserved.add(path)
                self._imports.append(use)
        return {x: files for x, files in needs.items() if not (unmet[x] or x in unserved)}

    def _cut_off(self, draft: Draft, files: dict[str, set[str]]) -> Iterator[str]:
        """The held sources with an import that does not lead to its forwarder."""
        uses = [use for use in self._imports if use.wanted.span.path in files]
        found = imports_of(draft.workspace, {use.found.file for use in uses}, files)
        now = {(x.wanted.span, x.view.rule and x.view.rule.label): x.found for x in found}
        for view, _, wanted, was in uses:
            has = now.get((wanted.span, view.rule and self._scaffold.renamed(view.rule.label)))
            if not has or has.file != was.file or (was.declared and not has.declared):
                yield wanted.span.path

    def _only_names_others(self, package: str) -> bool:
        """Whether a package keeps its own targets and files, and who may see them."""
        after = self._end.workspace
        if self._before.build_file(package) in self._homes or not after.has_package(package):
            return False
        old, new = self._before.package(package), after.package(package)
        return not forwarders_in(after, package) and _outline(old) == _outline(new)

    def _only_loads_others(self, path: str) -> bool:
        old, new = (
            [
                (each.read_text(path) or "")[x.start : x.end]
                for x in each.syntax(path).body
                if not isinstance(x, syntax.Load)
            ]
            for each in (self._before, self._end.workspace)
        )
        return old == new

    def _old_labels(self, package: Package) -> Iterator[Edge]:
        renamed = self._scaffold.renamed
        return (edge for edge in references_in(package) if renamed(edge.target) != edge.target)

    def _reverted(self) -> Draft:
        """Made from the old state, whose packages are then not evaluated again."""
        start, end, held = self._start, self._end, self.held
        contents = {x: each for x, each in end.contents.items() if x not in held}
        contents |= {x: start.contents[x] for x in held & start.contents.keys()}
        changes = {x: y for x, y in contents.items() if held_at(self._before.files, x) != y}
        rounds = (
            each._replace(edits=[x for x in each.edits if x.span.path not in held])
            for each in end.rounds[len(start.rounds) :]
        )
        workspace = self._before.edited(changes) if held else end.workspace
        return replace(end, workspace=workspace, contents=contents, rounds=(*start.rounds, *rounds))


def _outline(package: Package) -> object:
    targets = {**package.rules, **package.declared}
    return package.defaults, {
        label: each[2:4] if isinstance(each, PackageGroup) else package.visibility(each)
        for label, each in targets.items()
    }
