"""Makes imports follow a move: each goes on meaning the file that it meant, in its own style."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from buildgraph.edit.attributes.lists import ListChange, change_lists
from buildgraph.languages.change import Change
from buildgraph.languages.index import Index, ResolvedImport
from buildgraph.languages.language import Import, Language, Status, When
from buildgraph.languages.views import View
from buildgraph.loading.labels import name_of, package_of
from buildgraph.migrate.restructure.implicit import write_values
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.old_imports import FoundAhead, OldImports
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.text.text_proposal import TextProposal
from buildgraph.validate.unchecked import Unchecked


class _Use(NamedTuple):
    """An old import, with the view and the file that it has afterwards."""

    use: ResolvedImport
    view: View
    file: str


class MovedImports:
    def __init__(
        self, stages: Stages, renamed: Iterable[str] = (), ahead: FoundAhead | None = None
    ) -> None:
        """The labels are right by now. `renamed` files stay, but have other names to importers."""
        self._stages, self._moves, self._ahead = stages, stages.moves, ahead
        self._old_imports = old = OldImports(stages.before, stages.moves)
        self._old, self._stems, self._rules = old.index, old.stems, old.rules
        self._added: list[tuple[str, str]] = []
        self._edited: set[str] = set()
        self._view = cache(self._new_view)
        self._look()
        if stages.moves:
            self._follow()
        paths = [*old.paths(), *renamed, *self._change.paths()]
        for index in self._old, self._new:
            self._stems.add_files(index, paths)

    def _look(self) -> None:
        self._new = new = Index(self._stages.now, self._stems)
        pairs = [(x, rule) for x in self._rules if (rule := new.files.rule(self._moves(x.label)))]
        heirs = self._stages.proposal.intent.heirs
        pairs += (x for x in self._stages.rules(map(package_of, heirs)) if x[0].label in heirs)
        self._change = Change(
            self._old, new, self._moves, self._moves.files, pairs, guards=self._moves.guards
        )
        self._renamed = self._change.file

    def _follow(self) -> None:
        """The names that sources and rules declare, such as a `package` line."""
        if edits := list(self._new.directives.following(self._moves, self._moves.files)):
            self._stages.apply(edits)
            self._look()
        for number in range(len(self._new.languages)):
            if following := self._new.languages[number].follow(self._change):
                self._apply(following)
                rule = self._new.files.rule
                values = [(rule(x), name, new) for (x, name), new in following.values.items()]
                write_values(self._stages, [(x, name, new) for x, name, new in values if x])
                lists = [
                    ListChange(x, name, [self._entry(x, label)])
                    for x, name, label in following.additions
                ]
                lists += (ListChange(*x[:2], remove=x[2:]) for x in following.removals)
                if lists:
                    self._stages.adopt(change_lists(self._stages.now, lists))
                self._stages.proposal.unchecked += (Unchecked(*x) for x in self._change.unchecked)
                self._added += following.dependencies
                self._look()

    def _entry(self, rule: str, label: str) -> str:
        """A file of the rule's own package is written with no colon."""
        is_own = package_of(label) == package_of(rule) and not self._new.files.rule(label)
        return name_of(label) if is_own else label

    def _apply(self, proposal: TextProposal) -> None:
        stages = self._stages
        if proposal.refusals:
            raise Refused.of("", map(stages.at_start, proposal.refusals))
        stages.proposal.mentions += map(stages.at_start, proposal.mentions)
        self._edited.update(edit.span.path for edit in proposal.edits)
        stages.apply(proposal.edits)

    @cached_property
    def _uses(self) -> list[_Use]:
        moved = self._change.moved
        return [
            _Use(
                use,
                self._view(type(use.view.language), self._new_rule(use)),
                use.found.file and self._renamed(use.found.file),
            )
            for use in self._old_imports.uses(self._ahead)
            if use.found.status in (Status.FOUND, Status.UNOWNED)
            or (use.found.status is Status.OUTSIDE and use.path in moved)
        ]

    def _new_rule(self, use: ResolvedImport) -> str | None:
        """The same rule under its new name, unless the importing file has joined another."""
        label = use.view.rule and self._moves(use.view.rule.label)
        path = use.path and self._renamed(use.path)
        heirs = (
            self._stages.proposal.intent.heirs.get(use.view.rule.label, ()) if use.view.rule else ()
        )
        if label and (heirs or path != use.path) and not self._new.is_owner(label, path):
            owners = [rule.label for rule in self._new.owners(path)]
            owners = [each for each in owners if each in (label, *heirs)] or owners
            return owners[0] if owners else label
        return label

    def _new_view(self, language: type[Language], label: str | None) -> View:
        views = self._new.views_in(language)
        return views.of(self._new.files.rule(label) if label else None)

    def respell(self) -> int:
        """Gives the number of files that change."""
        alike: dict[tuple[Language, str, str, str], list[_Use]] = defaultdict(list)
        for need in (need for need in self._uses if need.file):
            path, wanted = self._renamed(need.use.path), need.use.wanted
            alike[need.view.language, path, wanted.name, wanted.style].append(need)
        changes: dict[tuple[Language, str], dict[tuple[str, str], Import]] = defaultdict(dict)
        for (language, path, name, style), needs in alike.items():
            new = next(
                (x for x in self._spellings(path, needs[0]) if self._suits(path, x, needs)), None
            )
            if new and (new.name, new.style) != (name, style):
                changes[language, self._new.files.disk_path(path)][name, style] = new
        whole = TextProposal()
        for (language, disk), imports in changes.items():
            whole.adopt(language.respell(disk, self._new.workspace.read_text(disk) or "", imports))
        self._apply(whole)
        return len(self._edited)

    def _spellings(self, path: str, need: _Use) -> Iterator[Import]:
        use, view, file = need
        root = use.found.root
        if file == use.found.file or not root or root.rank:  # A full path stays a full path.
            yield use.wanted
        if root and not use.found.declared:
            view = view._replace(roots=(*view.roots, *self._new.offered_roots(view.views)))
        yield from view.language.spellings(view, path, use.wanted, use.found, file)

    def _suits(self, path: str, new: Import, needs: list[_Use]) -> bool:
        """Whether it gives the right file to all the rules that compile it, sandboxed or not."""
        declared = [need for need in needs if need.use.found.declared]
        for use, view, file in declared or needs[:1]:
            is_guess = not (declared or use.view.language.resolve(*use[:3]).files)
            resolve = self._new.meaning if is_guess else view.language.resolve
            now = resolve(view, path, new)
            if now.file != file or (now.passed and not use.found.passed):
                return False
        return True

    def lacking_dependencies(self) -> Iterator[tuple[str, str]]:
        """Each rule, with a library of whose files it has lost sight, though it imports one."""
        yield from self._added
        for use, view, file in self._uses:
            if not file and use.view.rule and view.rule:
                yield from ((view.rule.label, x) for x in self._lacking_outside(use, view))
            if not (view.rule and use.found.declared) or use.wanted.when is When.NEVER:
                continue
            has_joined = use.view.rule and view.rule.label != self._moves(use.view.rule.label)
            has_joined = has_joined and view.rule.label not in self._stages.reshaped
            if has_joined or not view.sees(file):
                owners = [rule.label for rule in self._new.owners(file)]
                direct = view.rule.dependencies() if has_joined else ()
                if owners and {view.rule.label, *direct}.isdisjoint(owners):
                    yield view.rule.label, owners[0]

    def _lacking_outside(self, use: ResolvedImport, view: View) -> Iterator[str]:
        """The libraries that a moved source had for an import from outside the workspace."""
        assert use.view.rule
        assert view.rule
        had = use.view.views.libraries(use.view.rule.label)
        met = {x.subject for x in self._old.needs(use) if had & {*x.libraries, *x.others}}
        has = view.views.libraries(view.rule.label)
        if view.rule.label != self._moves(use.view.rule.label):
            has = {edge.target for edge in view.views.dependencies(view.rule.label)}
        for need in self._new.needs(use._replace(view=view, path=self._renamed(use.path))):
            if need.subject in met and has.isdisjoint((*need.libraries, *need.others)):
                yield next((x for x in need.libraries if x in had), need.libraries[0])
