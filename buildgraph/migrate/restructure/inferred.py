"""The dependencies that the sources of a new rule need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic
from buildgraph.graph.users import Users
from buildgraph.graph.visibility import Visibility
from buildgraph.languages.index import ResolvedImport, Stems
from buildgraph.languages.language import UNPARSED, When
from buildgraph.languages.libraries import Libraries
from buildgraph.languages.rule_files import execution_path
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class Inference:
    def __init__(self, workspace: Workspace, rule: Rule) -> None:
        """The workspace has the rule already."""
        self._workspace, self._rule = workspace, rule
        self._libraries = Libraries(workspace)
        self._index, self._files = self._libraries.index, self._libraries.files
        self.refusals: list[Diagnostic] = []
        self.mentions: list[Diagnostic] = []
        self.unchecked: list[Unchecked] = []

    def dependencies(self, *, may_widen: bool) -> list[str]:
        """Those that it lacks. Unless visibility `may_widen`, any doubt is a refusal."""
        rule, found, foreign = self._rule, list[str](), list[ResolvedImport]()
        given = [edge.target for edge in self._libraries.dependencies(rule.label)]
        has, own = {rule.label, *self._libraries.stands_for(given)}, self._files.of(rule)
        doubts = self.mentions if may_widen else self.refusals
        for use in self._libraries.uses(rule.label):
            language, wanted = use.view.language, use.wanted
            if wanted.when is When.PROBED or wanted.style == UNPARSED or use.found.file in own:
                continue
            needs = [(x.libraries, x.others) for x in self._index.needs(use)] or self._made(use)
            for libraries, others in needs:
                if has.isdisjoint((*libraries, *others)) and (label := self._one(use, libraries)):
                    found.append(label)
                    has.add(label)
            if not needs and use.found.files and wanted.when is When.ALWAYS:
                if self._libraries.closure(has).isdisjoint(
                    x.label for x in self._index.owners(use.found.file)
                ):
                    message = f"no library offers {use.found.file}, which this {language.verb}"
                    doubts.append(Diagnostic(message, wanted.span))
            elif not (needs or use.found.files or language.is_standard(wanted)) and wanted.name:
                foreign.append(use)
        found += self._as_others_do(foreign, has)
        if not may_widen:
            self.refusals += (Diagnostic(f"{x.subject}: {x.reason}") for x in self.unchecked)
        found += self._entry_points(has.union(found))
        return [label for label in dict.fromkeys(found) if label not in given]

    def _made(self, use: ResolvedImport) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
        """For a file that is made from a schema, the libraries that are made from its owner."""
        if not (origin := use.found.files and self._files.origin(use.found.file)):
            return []
        owners = [rule.label for rule in self._index.owners(execution_path(origin))]
        makers = (rule for rule, _ in Users(self._workspace).in_attributes(owners))
        builds = use.view.language.builds
        labels = {rule.label for rule in makers if builds(rule) and not self._files.of(rule)}
        labels.update([origin] if self._files.rule(origin) else ())
        return [(tuple(sorted(labels)), ())] if labels else []

    def _one(self, use: ResolvedImport, libraries: tuple[str, ...]) -> str | None:
        allows, home = Visibility(self._workspace).allows, package_of(self._rule.label)
        rules = {label: self._files.rule(label) for label in libraries}
        usable = [x for x, y in rules.items() if not (y and y.rule_class.executable)] or [*rules]
        candidates = [label for label in usable if allows(label, home)] or usable
        start = f"this {use.view.language.verb} {use.wanted.name}"
        if len(candidates) > 1:
            message = f"{start}, which {' and '.join(candidates)} provide: give one in 'deps'"
            self.refusals.append(Diagnostic(message, use.wanted.span))
        elif (
            candidates
            and use.wanted.when is not When.ALWAYS
            and self._is_constrained(candidates[0])
        ):
            message = f"{start} in some builds only, so {candidates[0]} belongs in a select()"
            self.mentions.append(Diagnostic(message, use.wanted.span))
        elif candidates:
            return candidates[0]
        return None

    def _is_constrained(self, label: str) -> bool:
        rules = map(self._files.rule, self._libraries.closure([label], always=True))
        return any(rule.attrs.get("target_compatible_with") for rule in rules if rule)

    def _as_others_do(self, uses: list[ResolvedImport], has: set[str]) -> Iterator[str]:
        """For an import from what is not on disk, the dependencies elsewhere that all
        its importers have: if that is one, or if a rule needs them for nothing else."""
        stems, names = Stems(), {use.wanted.name: use for use in uses}
        for use in uses:
            stems.add_imports(use.view.language, use.path, [use.wanted])
        importers = defaultdict(set)
        for view, _, wanted, _ in self._index.uses_anywhere(stems) if uses else ():
            if view.rule and view.rule.label != self._rule.label and wanted.name in names:
                importers[wanted.name].add(view.rule.label)
        for name, use in names.items():
            lists = [self._absent(label) for label in importers[name]]
            common = set.intersection(*lists) if lists else set()
            if len(common) == 1 or any(self._foreign(x) <= names.keys() for x in importers[name]):
                yield from sorted(common - has)
            elif not (common & has or use.view.language.may_be_outside(use.wanted)):
                self.unchecked.append(Unchecked(name, "no library is known to provide it"))

    def _absent(self, label: str) -> set[str]:
        labels = (x.target for x in self._libraries.dependencies(label) if not x.condition)
        return {each for each in labels if not self._files.known.is_on_disk(each)}

    def _foreign(self, label: str) -> set[str]:
        uses = (x for x in self._libraries.uses(label) if not x.found.files)
        return {x.wanted.name for x in uses if not x.view.language.is_standard(x.wanted)}

    def _entry_points(self, has: set[str]) -> list[str]:
        """A program without a `main` gets the library that has one, if all its like use that."""
        rule, kind = self._rule, self._rule.rule_class
        language = next(iter(self._index.languages_of(rule)), None)
        if not (language and (kind.test or kind.executable)):
            return []

        def starts(label: str) -> bool:
            rules = filter(None, map(self._files.rule, self._libraries.closure([label])))
            return any(language.linkage(each).essential for each in rules)

        others = self._workspace.package(package_of(rule.label)).rules.values()
        alike = (x for x in others if x.kind == rule.kind and not language.linkage(x).essential)
        lists = [self._libraries.dependencies(x.label) for x in alike if x.label != rule.label]
        if not lists or any(map(starts, has)):
            return []
        return sorted(filter(starts, set.intersection(*({e.target for e in x} for x in lists))))
