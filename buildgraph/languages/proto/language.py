"""Protocol buffers. An import is a path, from a direct dependency or its `exports`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.graph.known import forwarding_attribute
from buildgraph.languages.language import Import, Provision, Root, When
from buildgraph.languages.rule_files import edges_in, has_unknown, is_unseen
from buildgraph.languages.search import PathLanguage
from buildgraph.languages.sorting import Statement, keeping_order
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.text.edits import Edit
from buildgraph.text.text_proposal import TextProposal

if TYPE_CHECKING:
    from buildgraph.languages.index import ResolvedImport

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\bimport\s*(?:(?:public|weak|option)\s*)?["'](?P<path>[^"'\n]+)["']"""
    r"""(?:\s*;)?"""
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""",
    re.DOTALL,
)
_WITH_ASPECTS = {
    "alias",
    *(f"{start}proto_library" for start in ("", "cc_", "java_", "java_lite_", "py_")),
}


class Proto(PathLanguage):
    name = key = "proto"
    gazelle_names = ("proto",)
    forwarding_lists = ("deps", "exports")

    def reads(self, path: str) -> bool:
        return path.endswith(".proto")

    def builds(self, rule: Rule) -> bool:
        return rule.rule_class.kind == "proto_library"

    def may_build(self, rule: Rule) -> bool:
        is_unknown = rule.rule_class.definition and "deps" in rule.rule_class.attributes
        return self.builds(rule) or bool(is_unknown and any(map(self.reads, self.files.of(rule))))

    def imports(self, path: str, text: str) -> list[Import]:
        tokens = (token for token in _TOKEN.finditer(text) if token["path"])
        return [Import(t["path"], "", When.ALWAYS, Span(path, *t.span("path"))) for t in tokens]

    def provides(self, rule: Rule) -> Provision:
        if not (rule.rule_class.definition or self.builds(rule) or forwarding_attribute(rule)):
            return Provision()
        listed = self.files.of(rule, ("srcs",)).items()
        files = {x: not each.condition for x, each in listed if self.reads(x) or is_unseen(x)}
        is_plain = self.builds(rule) and bool(files)  # One without sources exports all.
        if not (self.builds(rule) or forwarding_attribute(rule)) or has_unknown(rule, ("deps",)):
            files[rule.label] = True
        private = ("deps", "option_deps") if is_plain else ()
        public = ("exports", forwarding_attribute(rule) or "", *(() if is_plain else ("deps",)))
        roots = (*self.repository_root(rule), *import_roots(self, rule, 1))
        return Provision(files, roots, edges_in(rule, public), (), edges_in(rule, private))

    def forwarder(self, path: str, file: str, root: Root | None) -> str | None:
        name = re.sub(r"^external/[^/]+/", "", file)
        if (root and root.rank) or re.search(r'["\\]', name):
            return None
        notice = "// Deprecated: import the file below instead."
        return f'{notice}\nsyntax = "proto3";\n\nimport public "{name}";\n'

    def takes_forwarder(self, use: ResolvedImport) -> bool:
        """Code must be generated for the forwarder too, which only an aspect does unasked."""
        rule = use.view.rule
        if not (rule and self.builds(rule)):
            return False
        users = self.index.users.in_attributes([rule.label])
        return all(user.rule_class.kind in _WITH_ASPECTS for user, _ in users)

    def _file_in(self, root: Root, name: str) -> str:
        file = super()._file_in(root, name)
        return "" if is_hidden(self, root, name, file, file) else file

    def respell(self, path: str, text: str, new: Mapping[tuple[str, str], Import]) -> TextProposal:
        statements = [
            Statement(Span(path, *token.span()), Span(path, *token.span("path")))
            for token in _TOKEN.finditer(text)
            if token["path"]
        ]
        found = ((x.name, new.get((text[x.name.start : x.name.end], ""))) for x in statements)
        edits = [Edit(span, each.name) for span, each in found if each]
        return TextProposal(keeping_order(text, statements, edits, [str]))


def is_hidden(language: PathLanguage, root: Root, name: str, file: str, schema: str) -> bool:
    """A schema with a prefix is not found by its real path, nor is a file generated from it."""
    files = language.files
    label = files.label_at(schema) if schema.endswith(".proto") and not root.rank else ""
    package = files.known.package(package_of(label)) if label else None
    rules = package.rules.values() if package else ()
    owners = [x for x in rules if x.rule_class.kind == "proto_library" and schema in files.of(x)]
    names = ([x.name_of(file) for x in import_roots(language, each, 1)] for each in owners)
    return bool(owners) and all(each and name not in each for each in names)


def import_roots(language: PathLanguage, rule: Rule, rank: int) -> list[Root]:
    """They hold for the headers that are generated from the files too."""
    return language.virtual_root(rule, rank, "srcs", "strip_import_prefix", "import_prefix")
