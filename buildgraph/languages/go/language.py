"""Go. An import means a package, not a file, so a resolution holds the label of a library.

No file has a stem, therefore: `moving.py` makes imports follow, and `faults.py` proves them.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.languages.go.header import (
    has_host,
    is_in_sdk,
    is_skipped,
    names_only_platforms,
    platform_of,
)
from buildgraph.languages.go.libraries import COMPILED, GoRules
from buildgraph.languages.go.modules import without_version
from buildgraph.languages.go.source import Source
from buildgraph.languages.language import (
    Import,
    Need,
    Provision,
    Resolution,
    Status,
    When,
    unparsed,
)
from buildgraph.languages.renaming import RenamesSymbols
from buildgraph.languages.rule_files import edges_in, has_unknown, package_folder
from buildgraph.loading.files import folders_above
from buildgraph.loading.labels import package_of, repository_of
from buildgraph.text.text_proposal import TextProposal

if TYPE_CHECKING:
    from buildgraph.languages.change import Change, Following
    from buildgraph.languages.go.packages import Packages
    from buildgraph.languages.index import Index, ResolvedImport
    from buildgraph.languages.views import View
    from buildgraph.loading.model.targets import Rule

_PLATFORM = "platform"
"""The style of an import in a file that only some platforms compile."""
_OUTSIDE = Resolution(Status.OUTSIDE)


class Go(RenamesSymbols):
    name = "Go"
    key = "go"
    gazelle_names = ("go",)
    is_strict = True
    imports_libraries = True
    embedding_attribute = "embedsrcs"

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self.libraries = GoRules(index)
        self._resolve = cache(self._resolved)
        self._needs = cache(self._needs_of)

    @cached_property
    def packages(self) -> Packages:
        from buildgraph.languages.go.packages import Packages

        return Packages(self.index, self.libraries)

    def reads(self, path: str) -> bool:
        return path.endswith(".go")

    def builds(self, rule: Rule) -> bool:
        return self.libraries.builds(rule)

    def may_build(self, rule: Rule) -> bool:
        return self.libraries.may_build(rule)

    def keeps_to_package(self, rule: Rule) -> bool:
        return self.builds(rule)

    def is_judged(self, rule: Rule) -> bool:
        """Also if rules_go is not on disk: its rules' names say enough."""
        return rule.rule_class.kind in COMPILED

    def imports(self, path: str, text: str) -> list[Import]:
        """Only a file with a faulty header or unpaired brackets is parsed: see `late_errors`."""
        source = Source(path, text)
        header = source.header
        when = When.SOMETIMES if header.constraint or platform_of(path) else When.ALWAYS
        if header.constraint == "ignore" or is_skipped(path):
            when = When.NEVER
        spans = ((x.path, Span(path, x.end - 1 - len(x.path), x.end - 1)) for x in header.specs)
        style = (
            _PLATFORM if when is When.SOMETIMES and names_only_platforms(header.constraint) else ""
        )
        found = [Import(name, style, when, span) for name, span in spans]
        is_sound = header.is_whole and all(text.count(a) == text.count(b) for a, b in ("()", "{}"))
        if when is not When.NEVER and not is_sound and source.error is not None:
            found.append(unparsed(path, source.error))
        return found

    def provides(self, rule: Rule) -> Provision:
        if not self.may_build(rule):
            return Provision()
        return Provision(private_dependencies=edges_in(rule, ("deps", "embed")))

    def direct_dependencies(self, rule: Rule) -> set[str]:
        labels = {*self.libraries.parts(rule.label), *self.libraries.dependencies(rule.label)}
        return labels.union(*map(self.libraries.actuals, labels))

    def resolve(self, view: View, path: str, wanted: Import) -> Resolution:
        return self._resolve(view.rule.label if view.rule else "", wanted.name)

    def _resolved(self, label: str, path: str) -> Resolution:
        if provider := label and self.libraries.provider(label, path):
            return Resolution(Status.FOUND, (provider,), declared=True, always=True)
        found = self.libraries.candidates(label or "//:", path) if path else []
        if not found or (label and self.libraries.may_get(label, found[0])):
            return _OUTSIDE
        return Resolution(Status.AMBIGUOUS if found[1:] else Status.UNOWNED, tuple(found))

    def is_standard(self, wanted: Import) -> bool:
        return not has_host(wanted.name)

    def needs(self, use: ResolvedImport) -> list[Need]:
        return self._needs(*use.wanted[:2], use.found) if use.found.files else []

    def _needs_of(self, path: str, style: str, found: Resolution) -> list[Need]:
        labels = found.files
        is_external = not found.declared and repository_of(labels[0])
        need = Need(path, labels, (package_of(labels[0]),) if is_external else ())
        need = need._replace(is_certain=style == _PLATFORM)
        if is_external and not self.libraries.modules.is_named(labels[0]):
            return [need._replace(obstacle=f"use_repo() lacks {repository_of(labels[0])}")]
        return [need]

    def is_idle(self, view: View, label: str, uses: Sequence[ResolvedImport]) -> bool:
        """What embeds a rule has its `deps` too, and a `go_source` may count on its embedder's."""
        assert view.rule
        libraries, own = self.libraries, view.rule.label
        actuals = libraries.actuals(label)
        is_known = all(map(libraries.paths, actuals))
        if not (is_known or libraries.is_absent(label)):
            return False
        given = [path for each in actuals for path in libraries.paths(each)]
        provided = set(map(without_version, filter(None, given or [libraries.named_path(label)])))
        if any(without_version(use.wanted.name) in provided for use in uses):
            return False
        others = [x for x in libraries.users([own], "embed") if label not in x.dependencies()]
        paths = [x for rule in (view.rule, *others) for x in libraries.sources(rule)]
        if not all(map(self.files.is_on_disk, paths)):
            return False
        if not (is_known or provided):
            return all(self._does_without(rule, label) for rule in (view.rule, *others))
        imports = (x for path in filter(self.reads, paths) for x in self.imports_of(path))
        return all(x.name and without_version(x.name) not in provided for x in imports)

    def _does_without(self, rule: Rule, label: str) -> bool:
        """Whether each import has another provider, whatever path the dependency has."""
        libraries = self.libraries
        parts = list(filter(None, map(self.files.rule, libraries.parts(rule.label))))
        if len(parts) < len(libraries.parts(rule.label)) or not self.is_judged(rule):
            return False
        if any(has_unknown(x, ("srcs", "embed")) or not self.builds(x) for x in parts):
            return False
        edges = [edge for x in parts for edge in edges_in(x, ("deps",))]
        # It may stand in for a library in the other branches of a `select()`.
        chosen = {x.target for x in edges} - {x.target for x in edges if not x.condition}
        unsure = {"", label, *(chosen if label in chosen else ())}
        paths = filter(self.reads, libraries.sources(rule))
        names = {x.name for path in paths for x in self.imports_of(path)}
        return all(is_in_sdk(x) or libraries.provider(rule.label, x) not in unsure for x in names)

    def embedded(self, path: str) -> Iterable[str]:
        from buildgraph.languages.go.embedding import patterns

        found = patterns(self.packages, path) if self.reads(path) else ()
        return (file for pattern in found for file in pattern.files)

    def companions(self, rule: Rule) -> list[str]:
        """Under a go.mod, all of a package's files are in one folder, but for external tests."""
        folder, libraries = package_folder(rule.label), self.libraries
        if not (self.builds(rule) and libraries.modules.module_at(folder)):
            return []
        parts = libraries.parts(rule.label)
        labels = {*parts, *(x for part in parts for x in libraries.embedders(part))} - {rule.label}
        rules = (self.files.rule(x) for x in sorted(labels) if package_folder(x) == folder)
        sources = {
            x.label: [self.packages.source(y) for y in self.files.of(x) if self.reads(y)]
            for x in (rule, *filter(None, rules))
        }
        inside = [x for x, own in sources.items() if not all(y.is_external_test for y in own)]
        return inside[1:] if rule.label in inside else []

    def initial_values(self, rule: Rule) -> Mapping[str, str | list[str]]:
        if rule.rule_class.kind == "go_test" and rule.macro in ("", "go_test"):
            return {"embed": tested} if len(tested := self._tested(rule)) == 1 else {}
        folder = package_folder(rule.label)
        prefix = next(filter(None, [*self.libraries.modules.prefixes(folder)][::-1]), None)
        is_bare = rule.rule_class.kind == "go_library" and not (rule.macro or "embed" in rule.attrs)
        return {"importpath": prefix.of(folder)} if prefix and is_bare else {}

    def _tested(self, rule: Rule) -> list[str]:
        """The libraries beside a test that are the package of one of its sources."""

        def names(rule: Rule) -> set[str]:
            paths = filter(self.reads, self.libraries.sources(rule))
            return {self.packages.source(path).header.package for path in paths}

        rules = self.index.workspace.package(package_of(rule.label)).rules.values()
        libraries = (x for x in rules if x.rule_class.kind == "go_library")
        found = {x.label for x in libraries if names(x) & names(rule)}
        return sorted(x for x in found if found.isdisjoint(self.libraries.embedders(x)))

    def late_errors(self, rule: Rule) -> list[Span]:
        paths = filter(self.reads, self.files.of(rule))
        errors = self.index.facts("Go's errors", paths, lambda path, text: Source(path, text).error)
        return [Span(self.files.disk_path(x), at, at) for x, at in errors.items() if at is not None]

    def is_data(self, path: str) -> bool:
        return path.endswith((".s", ".S", ".syso", ".h", ".hh", ".hpp", ".c", ".cc", ".cpp", ".m"))

    def is_package(self, label: str) -> bool:
        return bool(self.libraries.modules.path_of(label))

    def imports_of(self, path: str) -> list[Import]:
        return [x for x in self.index.imports(self, path) if x.when is not When.NEVER]

    def file_stems(self, path: str) -> Collection[str]:
        return ()

    def import_stems(self, path: str, wanted: Import) -> Collection[str]:
        return ()

    def follow(self, change: Change) -> Following | None:
        if not self._is_touched_by(change):
            return None
        from buildgraph.languages.go.moving import follow

        return follow(change, change.before.language(Go).packages, self.packages)

    def faults(self, change: Change) -> Iterable[Diagnostic]:
        if not self._is_touched_by(change):
            return ()
        from buildgraph.languages.go.faults import import_faults

        was = change.before.language(Go)
        found = list(import_faults(change, was, self))
        is_edited = change.moved or change.deleted or any(map(self.reads, change.edited))
        if is_edited or any(_layout(old) != _layout(new) for old, new in change.rules):
            from buildgraph.languages.go.package_faults import package_faults

            found += package_faults(change, was.packages, self.packages)
        return found

    def _is_touched_by(self, change: Change) -> bool:
        """A file of any type may be embedded by a source in a folder above it."""
        listing = change.before.workspace.files.listing
        folders = {"", *folders_above([*change.moved, *change.deleted])}
        names = (x for at in folders for x in listing(at)) if change.moved or change.deleted else ()
        if any(x.endswith((".go", "go.mod", "go.work")) for x in (*change.paths(), *names)):
            return True
        aliases = (x for pair in change.rules for x in pair if x and "actual" in x.attrs)
        labels = [x for rule in aliases for x in (rule.label, *rule.dependencies())]
        rules = [new for _, new in change.rules] + [self.files.rule(x) for x in labels]
        return any(map(self.may_build, filter(None, rules))) or any(
            self.libraries.modules.path_of(label) for label in labels
        )

    @staticmethod
    def symbol(name: str) -> object:
        from buildgraph.languages.go.references import Symbol

        return Symbol.parse(name)

    def rename_symbol(self, paths: Sequence[str], old: str, new: str) -> TextProposal:
        from buildgraph.languages.go.symbols import rename_symbol

        return rename_symbol(self.packages, list(map(self.files.path_at, paths)), old, new)


def _layout(rule: Rule | None) -> list[object]:
    return [rule and rule.attrs.get(x) for x in ("srcs", "embed", "embedsrcs", "importpath")]
