"""TypeScript and JavaScript. An import is a path, an alias of a tsconfig, or an npm package.

A rule sees the files of all its transitive dependencies. Only `ts_library` and `ng_module` hold
their sources to the direct ones, and pass on their dependencies only if they have no sources.
"""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic
from buildgraph.graph.known import forwarding_attribute
from buildgraph.languages.change import Change, Following
from buildgraph.languages.language import (
    Import,
    Linkage,
    Need,
    Provision,
    Resolution,
    Root,
    Status,
    When,
    unparsed,
)
from buildgraph.languages.rule_files import (
    edges_in,
    execution_path,
    folder_in_package,
    has_unknown,
    is_custom_library,
    is_unseen,
    strings_of,
)
from buildgraph.languages.typescript import specifiers
from buildgraph.languages.typescript.configs import ERROR
from buildgraph.languages.typescript.modules import STRICT_KINDS, Modules, is_copying
from buildgraph.loading.model.targets import Rule
from buildgraph.text.text_proposal import TextProposal

if TYPE_CHECKING:
    from buildgraph.languages.index import ResolvedImport
    from buildgraph.languages.typescript.dependencies import Dependencies
    from buildgraph.languages.views import View

_LIBRARIES = ("ts_project", "js_library", "ng_project", *STRICT_KINDS)
_PROGRAMS = ("js_binary", "js_test", "nodejs_binary", "nodejs_test")
_LISTS = ("srcs", "types", "data", "entry_point")
_EXPORT_LISTS = ("export_clause", "namespace_export")
_is_no_use = re.compile(r"(?:\bmodule|[mM]ock\w*\s*\()\s*.$").search


class TypeScript(Modules):
    name = "TypeScript"
    key = "typescript"
    gazelle_names = ("js", "ts", "typescript")
    forwarding_lists = ("deps",)

    def builds(self, rule: Rule) -> bool:
        return rule.rule_class.kind in _LIBRARIES

    def may_build(self, rule: Rule) -> bool:
        if self.builds(rule) or rule.rule_class.kind in _PROGRAMS:
            return True
        return is_custom_library(rule) and any(map(self.reads, self.files.of(rule)))

    def keeps_to_package(self, rule: Rule) -> bool:
        return is_copying(rule)

    def is_judged(self, rule: Rule) -> bool:
        """These kinds mean the same whether their rule set is on disk or not."""
        return self.builds(rule)

    def imports(self, path: str, text: str) -> list[Import]:
        from buildgraph.languages.typescript.scanner import Scanner
        from buildgraph.languages.typescript.syntax import parse_source

        tree = parse_source(path, text)
        error = [] if (offset := tree.error) is None else [unparsed(path, offset)]
        return [*Scanner(path, text, tree).imports(), *error]

    def implied_imports(self, rule: Rule) -> list[Import]:
        if "tsconfig" not in rule.attrs or not self.configs.is_named(rule):
            return []
        config = self.configs.of(rule, "")
        found = [unparsed(*entry.span[:2]) for entry in config.entries(ERROR)]
        for key, style, when in (
            ("types", specifiers.TYPES, When.ALWAYS),
            ("jsxImportSource", specifiers.MODULE, When.PROBED),
        ):
            found += (Import(x.text, style, when, x.span) for x in config.entries(key) if x.text)
        return found

    def provides(self, rule: Rule) -> Provision:
        if forwarding := forwarding_attribute(rule):
            return Provision(dependencies=edges_in(rule, (forwarding,)))
        if not self.may_build(rule):
            return self._generated(rule)
        listed = self.files.of(rule, _LISTS)
        files = {x: not each.condition for x, each in listed.items() if not self._is_rule(x)}
        assets = (x for x in self.files.of(rule, specifiers.ASSETS) if not is_unseen(x))
        files |= dict.fromkeys([*assets, *map(execution_path, rule.outputs)], True)
        inner = [edge for edge in edges_in(rule, _LISTS) if self._is_rule(edge.target)]
        deps = edges_in(rule, ("deps",))
        if has_unknown(rule, ("deps", *_LISTS)):
            files[rule.label] = True
        # Aliases are compared as roots, so that another tsconfig is seen to change imports.
        config = self.configs.of(rule, "") if "tsconfig" in rule.attrs else None
        own = (Root(0, repr((config.base_url, config.aliases))),) if config else ()
        roots = tuple(
            Root(1, folder_in_package(rule, folder), name, frozenset(files))
            for name in strings_of(rule, "module_name")
            for folder in strings_of(rule, "module_root") or [""]
        )
        if rule.rule_class.kind in STRICT_KINDS and self.files.of(rule):
            return Provision(files, roots, (), own, [*deps, *inner])
        return Provision(files, roots, [*deps, *inner], own)

    def _is_rule(self, label: str) -> bool:
        return is_unseen(label) and self.files.rule(label) is not None

    def _generated(self, rule: Rule) -> Provision:
        """A rule of an unknown kind may give any files, as one that compiles a schema does."""
        kind = rule.rule_class
        if any(x.builds(rule) for x in self.index.languages):
            return Provision()
        if kind.kind == "filegroup":
            return Provision(dict.fromkeys(self.files.of(rule), True))
        made = [*map(execution_path, rule.outputs), *self.files.named_outputs(rule)]
        return Provision(dict.fromkeys([*made, rule.label] if kind.definition else made, True))

    def resolve(self, view: View, path: str, wanted: Import) -> Resolution:
        found = super().resolve(view, path, wanted)
        is_aliased = found.files and wanted.style == specifiers.MODULE and wanted.name[0] != "."
        if is_aliased and self._dependencies.is_linked(view, wanted.name, found.file):
            return Resolution(Status.OUTSIDE)
        return found

    def respell(self, path: str, text: str, new: Mapping[tuple[str, str], Import]) -> TextProposal:
        from buildgraph.languages.typescript.statements import respelt

        return respelt(path, text, new)

    def follow(self, change: Change) -> Following | None:
        from buildgraph.languages.typescript.config_paths import ConfigPaths
        from buildgraph.languages.typescript.handover import hand_over

        result = Following(
            list(ConfigPaths(change.before.language(TypeScript), self, change).edits())
        )
        if any(map(self.file_stems, change.moved)):
            hand_over(self, change, result)
        return None if result == Following() else result

    def forwarder(self, path: str, file: str, root: Root | None) -> str | None:
        """Only an ECMAScript module can be passed on whole."""
        from buildgraph.languages.typescript.syntax import parse_source

        text = self.index.text(self, file)
        exports = [
            x for x in parse_source(file, text).root.children if x.type == "export_statement"
        ]
        words = {child.type for each in exports for child in each.children}
        if not exports or "=" in words or _is_global(file, text):
            return None
        clauses = (x for each in exports for x in each.children if x.type.endswith(_EXPORT_LISTS))
        names = b" ".join(each.text or b"" for each in clauses)
        has_default = "default" in words or re.search(rb"\bdefault\s*(?:[,}]|$)", names)
        *_, compiled = specifiers.paths_for(file, "", file)
        name = json.dumps(specifiers.relative(compiled, posixpath.dirname(path)))
        lines = [f"/** @deprecated Import {name} instead. */", f"export * from {name};"]
        lines += [f"export {{ default }} from {name};"] if has_default else []
        return "".join(f"{line}\n" for line in lines)

    def takes_forwarder(self, use: ResolvedImport) -> bool:
        """A module's augmentation or mock would apply to the forwarder alone."""
        text, start = self.index.text(self, use.path), use.wanted.span.start
        before = text[max(0, start - 40) : start]
        return use.wanted.style == specifiers.MODULE and not _is_no_use(before)

    def faults(self, change: Change) -> Iterable[Diagnostic]:
        if not any(self.may_build(rule) or is_copying(rule) for _, rule in change.rules):
            return ()
        from buildgraph.languages.typescript.faults import TypeScriptFaults

        found = TypeScriptFaults(change.before.language(TypeScript), self, change)
        change.unchecked += ((path, "imports a computed name") for path in found.computed())
        return found.faults()

    @cached_property
    def _dependencies(self) -> Dependencies:
        from buildgraph.languages.typescript.dependencies import Dependencies

        return Dependencies(self)

    def needs(self, use: ResolvedImport) -> list[Need]:
        found = use.found._replace(files=use.found.files[:1]) if use.found.declared else use.found
        return self._dependencies.needs(use, super().needs(use._replace(found=found)))

    def is_idle(self, view: View, label: str, uses: Sequence[ResolvedImport]) -> bool:
        library = self.files.actual(label)
        is_essential = (rule := self.files.rule(library)) and self.linkage(rule).essential
        return not is_essential and self._dependencies.is_idle(view, library, uses)

    def is_data(self, path: str) -> bool:
        return path.endswith(".json")

    def is_package(self, label: str) -> bool:
        return self._dependencies.is_plain_package(label)

    def is_standard(self, wanted: Import) -> bool:
        return specifiers.is_built_in(wanted.name)

    def may_be_outside(self, wanted: Import) -> bool:
        return self.is_standard(wanted)

    def linkage(self, rule: Rule) -> Linkage:
        """A library acts by being there if it declares globals, or has specs for a test to run."""
        if ":node_modules/@types" in rule.label:
            return Linkage(essential=True)
        listed = self.files.of(rule, ("srcs", "types")) if self.may_build(rule) else ()
        paths = [x for x in listed if self.reads(x) and self.files.is_on_disk(x)]
        is_global = self.index.facts("TypeScript globals", paths, _is_global)
        return Linkage(essential=any(is_global.values()) or any(map(specifiers.is_spec, paths)))


def _is_global(path: str, text: str) -> bool:
    from buildgraph.languages.typescript.scanner import Scanner
    from buildgraph.languages.typescript.syntax import parse_source

    tree = parse_source(path, text)
    return tree.error is not None or Scanner(path, text, tree).is_global()
