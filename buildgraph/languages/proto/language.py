"""Protocol buffers. An import is a path, from a direct dependency or its `exports`."""

from __future__ import annotations

import re
from collections.abc import Mapping

from buildgraph.diagnostics import Span
from buildgraph.graph.known import forwarding_attribute
from buildgraph.languages.language import Import, Provision, Root, When
from buildgraph.languages.rule_files import edges_in, has_unknown, is_unseen
from buildgraph.languages.search import PathLanguage
from buildgraph.loading.model.targets import Rule
from buildgraph.text.edits import Edit
from buildgraph.text.text_proposal import TextProposal

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\bimport\s*(?:(?:public|weak|option)\s*)?["'](?P<path>[^"'\n]+)["']"""
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""",
    re.DOTALL,
)


class Proto(PathLanguage):
    name = key = "proto"
    gazelle_names = ("proto",)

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

    def _file_in(self, root: Root, name: str) -> str:
        """A file with a prefix cannot be imported by its real path, as a header can."""
        file = super()._file_in(root, name)
        label = self.files.label_at(file) if file and not root.rank else ""
        package = self.files.known.package(label.partition(":")[0]) if label else None
        rules = package.rules.values() if package else ()
        owners = [each for each in rules if self.builds(each) and file in self.files.of(each)]
        names = ([x.name_of(file) for x in import_roots(self, each, 1)] for each in owners)
        return "" if owners and all(each and name not in each for each in names) else file

    def respell(self, path: str, text: str, new: Mapping[tuple[str, str], Import]) -> TextProposal:
        found = ((old.span, new.get((old.name, old.style))) for old in self.imports(path, text))
        return TextProposal([Edit(span, each.name) for span, each in found if each])


def import_roots(language: PathLanguage, rule: Rule, rank: int) -> list[Root]:
    """They hold for the headers that are generated from the files too."""
    return language.virtual_root(rule, rank, "srcs", "strip_import_prefix", "import_prefix")
