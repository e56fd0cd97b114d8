"""Which dependencies a rule's imports call for, and which it surely does not use."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.graph.known import forwarding_attribute
from buildgraph.graph.walk import reachable
from buildgraph.languages.directives import absolute_label, glob_matcher
from buildgraph.languages.language import Need, Status, stem
from buildgraph.languages.rule_files import edges_in, is_unseen
from buildgraph.languages.typescript import specifiers
from buildgraph.languages.typescript.packages import Packages
from buildgraph.languages.typescript.specifiers import MODULE, TYPES, is_relative
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.languages.index import ResolvedImport
    from buildgraph.languages.typescript.modules import Modules
    from buildgraph.languages.views import View

_UNNAMED = ("@types/*", "tslib", "typescript", "@swc/helpers", "@babel/runtime", "core-js")
"""The compiler, or the code that it emits, uses these with no import in the source."""
_JSX_RUNTIMES = ("react", "preact", "solid-js", "vue", "@emotion/react")


class Dependencies:
    def __init__(self, language: Modules) -> None:
        self._language, self._index, self._files = language, language.index, language.files
        self.packages = Packages(language.index, language.configs)
        self._forwarded = cache(self._forwarded_by)

    def needs(self, use: ResolvedImport, of_files: list[Need]) -> list[Need]:
        """A dependency that forwards a library does as well as the library."""
        rule = use.view.rule
        assert rule
        needs = self._directed(rule, use)
        if needs is None:
            needs = of_files or [*self._of_other_file(rule, use), *self._of_package(rule, use)]
        direct = [edge.target for edge in use.view.views.dependencies(rule.label)]
        for number, need in enumerate(needs):
            meant = {*need.libraries, *need.others}
            ways = (x for x in direct if not meant.isdisjoint(self._forwarded(x)))
            needs[number] = need._replace(others=(*need.others, *ways))
        return needs

    def _directed(self, rule: Rule, use: ResolvedImport) -> list[Need] | None:
        """By the directives of Gazelle's plug-in for JavaScript."""
        name, package, at = use.wanted.name, package_of(rule.label), self._index.directives.at
        names = name, use.found.file
        for each in at(package, "js_ignore_imports"):
            if any(map(glob_matcher(each.value), names)):
                return []
        for each in at(package, "js_resolve"):
            pattern, _, text = each.value.partition(" ")
            if any(map(glob_matcher(pattern), names)):
                label = absolute_label(self._index.workspace, text.strip(), each.package)
                return [Need(name, (label,))] if label else []
        return None

    def _of_other_file(self, rule: Rule, use: ResolvedImport) -> Iterator[Need]:
        """One that is in no `srcs`: an output, an asset, or one of `types`."""
        file, provision = use.found.file, use.view.views.provision
        label = self._files.label_at(file) if file else ""
        package = self._files.known.package(package_of(label)) if label else None
        if package and file not in provision(rule.label).files:
            rules = filter(self._language.builds, package.rules.values())
            if libraries := [x.label for x in rules if file in provision(x.label).files]:
                yield Need(label, tuple(libraries), (package.id,))

    def _of_package(self, rule: Rule, use: ResolvedImport) -> Iterator[Need]:
        """TypeScript needs a package's `@types` too, if the project has those."""
        name, style = use.wanted[:2]
        if use.found.status is not Status.OUTSIDE or not name or style not in (MODULE, TYPES):
            return
        is_built_in = style == MODULE and specifiers.is_built_in(name)
        package = "node" if is_built_in else specifiers.package_name(name)
        if is_relative(name) or not re.fullmatch(r"@?[\w.~/-]+", package):
            return
        is_typed = style == TYPES or use.path.endswith(specifiers.TYPED)
        types = self._need(rule, name, specifiers.types_package(package)) if is_typed else []
        if types and style == MODULE and not is_built_in and self._is_lax(rule, use.path):
            linked = use.view.views.libraries(rule.label)
            types = [need for need in types if linked.intersection(need.libraries)]
        if not (is_built_in or (types and style == TYPES)):
            yield from self._need(rule, name, package)
        yield from types

    def _is_lax(self, rule: Rule, path: str) -> bool:
        """Then a package needs no types, and new ones could bring errors to light."""
        entries = self._language.configs.of(rule, path).entries
        return any(not each.text for each in entries("noImplicitAny") or entries("strict"))

    def _need(self, rule: Rule, name: str, package: str) -> list[Need]:
        labels = self.packages.labels(rule.label, package)
        links = self.packages.links(package_of(rule.label), package)
        others = (*links, *(f"{link}/dir" for link in links))
        return (
            [Need(package if "@types/" in package else name, (*labels,), others)] if labels else []
        )

    def _forwarded_by(self, label: str) -> set[str]:
        def inner(label: str) -> list[str]:
            rule = self._files.rule(label)
            if rule is None:
                return []
            has_own = not all(map(is_unseen, self._files.of(rule)))
            names = ("srcs", "types", forwarding_attribute(rule) or "", "" if has_own else "deps")
            return [edge.target for edge in edges_in(rule, names)]

        return reachable([label], inner)

    def is_linked(self, view: View, name: str, file: str) -> bool:
        """Whether an alias serves only editors, as the build takes the package of that name."""
        rule = view.rule
        links = self.packages.labels(rule.label, specifiers.package_name(name)) if rule else ()
        if not (rule and links):
            return False
        libraries = view.views.libraries(rule.label)
        if any(file in view.views.provision(each).files for each in libraries):
            return False
        return links[0] in libraries or self.packages.is_project(links[0])

    def is_idle(self, view: View, label: str, uses: Sequence[ResolvedImport]) -> bool:
        assert view.rule
        rule = self._files.rule(label)
        if package := self.packages.name_of(label):
            return not self._may_use(view.rule, package, uses)
        if not (rule and self._language.builds(rule)):
            return False
        files = view.views.provision(label).files.keys()
        is_wrapper = any(map(self._files.rule, self._forwarded(label) - {label}))
        is_copy = all(map(self._files.is_readable, self._files.of(rule)))
        if any(map(is_unseen, files)) or not self._files.of(rule) or (is_wrapper and not is_copy):
            return False
        # A bundler may have an alias that no tsconfig has.
        unknown = [x for x in uses if not x.found.declared and not self.needs(x, [])]
        stems = {x for file in files for x in self._language.file_stems(file)}
        if any(stem(x.wanted.name) in stems for x in unknown):
            return False
        return all(files.isdisjoint(use.found.files) for use in uses)

    def is_plain_package(self, label: str) -> bool:
        name = self.packages.name_of(label)
        return bool(name) and not any(fnmatchcase(name, each) for each in _UNNAMED)

    def _may_use(self, rule: Rule, package: str, uses: Sequence[ResolvedImport]) -> bool:
        """Also by its name in any other string, as a tool's plug-ins and style sheets are."""
        paths = list(self._files.of(rule, ("srcs", *specifiers.ASSETS)))
        if any(fnmatchcase(package, x) for x in _UNNAMED) or any(
            map(specifiers.is_tool_config, paths)
        ):
            return True
        if package in _JSX_RUNTIMES and any(path.endswith("sx") for path in paths):
            return True
        names = {specifiers.package_name(use.wanted.name) for use in uses}
        # Angular's compiler imports what templates use.
        if package in names or (package.startswith("@angular/") and "@angular/core" in names):
            return True
        is_named = re.compile(rf"""["'`~/]{re.escape(package)}["'`/]""").search
        own = (x for x in paths if self._files.is_on_disk(x))
        return any(is_named(self._index.text(self._language, x)) for x in own)
