"""Makes imports follow a move: each goes on meaning the file that it meant, in its own style."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.languages.index import Index, ResolvedImport
from buildgraph.languages.language import Import, Language, Status, When, stem
from buildgraph.languages.renaming import renamed_file
from buildgraph.languages.rule_files import execution_path
from buildgraph.languages.views import View
from buildgraph.migrate.restructure.moves import Moves
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class _Need(NamedTuple):
    """An old import, with the view and the file that it has afterwards."""

    use: ResolvedImport
    view: View
    file: str


class MovedImports:
    def __init__(self, before: Workspace, after: Workspace, moves: Moves) -> None:
        """In `after` the labels are right, and the imports are not."""
        self._moves = moves
        labels = set(moves.targets)
        for package in before.packages(
            before.seen_package_ids() if moves.trees or moves.repositories else []
        ):
            if moves(package.id) != package.id:
                labels.update(package.targets)
        self._stems = {stem(execution_path(x)) for old in labels for x in (old, moves(old))}
        self._stems.update(stem(path) for pair in moves.files.items() for path in pair)
        self._old, self._new = Index(before, self._stems), Index(after, self._stems)
        for rule in filter(None, map(self._old.files.rule, labels)):
            self._stems.update(map(stem, self._old.files.named_outputs(rule)))
        self._renamed = cache(
            partial(renamed_file, self._old.files, self._new.files, moves, moves.files)
        )
        self._view = cache(self._new_view)

    @cached_property
    def _needs(self) -> list[_Need]:
        moved = set(map(self._old.files.path_at, self._moves.files))
        uses = self._old.uses_anywhere(self._stems, moved, embedded=True) if self._stems else ()
        return [
            _Need(
                use,
                self._view(type(use.view.language), self._new_rule(use)),
                self._renamed(use.found.file),
            )
            for use in uses
            if use.found.status in (Status.FOUND, Status.UNOWNED)
        ]

    def _new_rule(self, use: ResolvedImport) -> str | None:
        """The same rule under its new name, unless the importing file has joined another."""
        label = use.view.rule and self._moves(use.view.rule.label)
        if label and (path := self._renamed(use.path) if use.path else "") != use.path:
            owners = [rule.label for rule in self._new.owners(path)]
            return owners[0] if owners and label not in owners else label
        return label

    def _new_view(self, language: type[Language], label: str | None) -> View:
        views = self._new.views_in(language)
        return views.of(self._new.files.rule(label) if label else None)

    def edits(self) -> Iterator[Edit]:
        """Their places are those of the workspace after the move."""
        alike: dict[tuple[Language, str, str, str], list[_Need]] = defaultdict(list)
        for need in self._needs:
            path, wanted = self._renamed(need.use.path), need.use.wanted
            alike[need.view.language, path, wanted.name, wanted.style].append(need)
        changes: dict[tuple[Language, str], dict[tuple[str, str], Import]] = defaultdict(dict)
        for (language, path, name, style), needs in alike.items():
            new = next(
                (x for x in self._spellings(path, needs[0]) if self._suits(path, x, needs)), None
            )
            if new and (new.name, new.style) != (name, style):
                changes[language, self._new.files.disk_path(path)][name, style] = new
        for (language, disk), imports in changes.items():
            yield from language.respell(disk, self._new.workspace.read_text(disk) or "", imports)

    def _spellings(self, path: str, need: _Need) -> Iterator[Import]:
        use, view, file = need
        root = use.found.root
        if file == use.found.file or not root or root.rank:  # A full path stays a full path.
            yield use.wanted
        if root and not use.found.declared:
            view = view._replace(roots=(*view.roots, *self._new.offered_roots(view.views)))
        yield from view.language.spellings(view, path, use.wanted, use.found, file)

    def _suits(self, path: str, new: Import, needs: list[_Need]) -> bool:
        """Whether it gives the right file to all the rules that compile it, sandboxed or not."""
        declared = [need for need in needs if need.use.found.declared]
        for use, view, file in declared or needs[:1]:
            is_guess = not use.view.language.resolve(use.view, use.path, use.wanted).files
            resolve = self._new.meaning if is_guess else view.language.resolve
            now = resolve(view, path, new)
            if now.file != file or (now.passed and not use.found.passed):
                return False
        return True

    def lacking_dependencies(self) -> Iterator[tuple[str, str]]:
        """Each rule, with a library of whose files it has lost sight, though it imports one."""
        for use, view, file in self._needs:
            if not (view.rule and use.found.declared) or use.wanted.when is When.NEVER:
                continue
            has_joined = use.view.rule and view.rule.label != self._moves(use.view.rule.label)
            if has_joined or not view.sees(file):
                owners = [rule.label for rule in self._new.owners(file)]
                direct = view.rule.dependencies() if has_joined else ()
                if owners and {view.rule.label, *direct}.isdisjoint(owners):
                    yield view.rule.label, owners[0]
