"""Python under Bazel. A rule sees the files of all its dependencies, direct or not."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from buildgraph.graph.known import forwarding_attribute
from buildgraph.languages.change import Following
from buildgraph.languages.language import (
    Import,
    Linkage,
    Need,
    Provision,
    Resolution,
    Root,
    Status,
    When,
)
from buildgraph.languages.proto.language import Proto, import_roots
from buildgraph.languages.python.forwarders import forwarder
from buildgraph.languages.python.generated import generated, is_generator, schemas
from buildgraph.languages.python.modules import (
    IMPORTS,
    SCRIPT,
    STANDARD,
    Module,
    Modules,
    module_path,
)
from buildgraph.languages.python.names import (
    CONFTEST,
    EXPORT,
    IMPORT,
    Name,
    Parts,
    as_import,
    dotted,
    is_identifier,
    is_relative,
    kind_of,
    split,
)
from buildgraph.languages.renaming import RenamesSymbols
from buildgraph.languages.rule_files import (
    edges_in,
    folder_in_package,
    has_unknown,
    is_custom_library,
    is_unseen,
    repository_folder,
    strings_of,
)
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.attributes import Select

if TYPE_CHECKING:
    from buildgraph.diagnostics import Diagnostic
    from buildgraph.languages.change import Change
    from buildgraph.languages.index import ResolvedImport
    from buildgraph.languages.python.dependencies import Dependencies
    from buildgraph.languages.python.distributions import Distributions
    from buildgraph.languages.python.readers import Readers
    from buildgraph.languages.views import View
    from buildgraph.loading.model.edges import Edge
    from buildgraph.loading.model.targets import Rule
    from buildgraph.text.text_proposal import TextProposal

_builds = re.compile(r"(?:^|_)py(?:3|test|thon|type)?_(?:strict_)?(?:library|binary|test)$").search
_is_python_kind = re.compile(r"(?:^|_)py").search


class Python(RenamesSymbols):
    name = "Python"
    key = "python"
    gazelle_names = ("py", "python")

    @cached_property
    def protobuf(self) -> Proto:
        return self.index.language(Proto)

    @cached_property
    def modules(self) -> Modules:
        return Modules(self)

    @cached_property
    def distributions(self) -> Distributions:
        from buildgraph.languages.python.distributions import Distributions

        return Distributions(self.index)

    @cached_property
    def readers(self) -> Readers:
        from buildgraph.languages.python.readers import Readers

        return Readers(self)

    @cached_property
    def dependencies(self) -> Dependencies:
        from buildgraph.languages.python.dependencies import Dependencies

        return Dependencies(self)

    def reads(self, path: str) -> bool:
        return path.endswith((".py", ".pyi"))

    def sources_on_disk(self) -> Iterator[tuple[str, str]]:
        """The path and text of each, in a rule or not."""
        workspace = self.index.workspace
        paths = filter(self.reads, workspace.all_files())
        return ((path, workspace.read_text(path) or "") for path in paths)

    def builds(self, rule: Rule) -> bool:
        return "py" in rule.rule_class.kind and bool(_builds(rule.rule_class.kind))

    def may_build(self, rule: Rule) -> bool:
        if self.builds(rule):
            return True
        return is_custom_library(rule) and any(map(self.reads, self.files.of(rule)))

    def is_judged(self, rule: Rule) -> bool:
        kind = rule.rule_class
        if not self.builds(rule) or (kind.opaque and not kind.kind.startswith("py_")):
            return False
        switches = self.index.directives.at(package_of(rule.label), "python_extension")
        return not switches or switches[0].value != "disabled"

    def imports(self, path: str, text: str) -> list[Import]:
        from buildgraph.languages.python.scan import scan_imports

        return scan_imports(path, text)

    def implied_imports(self, rule: Rule) -> list[Import]:
        names = filter(None, map(split, strings_of(rule, "main_module")))
        found = [as_import(Name(x), IMPORT, When.ALWAYS, rule.span) for x in names]
        is_test = self.builds(rule) and rule.rule_class.kind.endswith("_test")
        return [*found, *self.dependencies.conftests(rule)] if is_test else found

    def provides(self, rule: Rule) -> Provision:
        kind = rule.rule_class
        if forwarding := forwarding_attribute(rule):
            return Provision(dependencies=edges_in(rule, (forwarding,)))
        if not (_is_python_kind(kind.kind) or self.may_build(rule)):
            return Provision()
        listed = self.files.of(rule, ("srcs",)).items()
        files = {x: not each.condition for x, each in listed if self.reads(x) or is_unseen(x)}
        files |= dict.fromkeys(generated(self.files, rule, transitive=True), True)
        is_described = self.builds(rule) or is_generator(kind.kind)
        if not is_described or (kind.opaque and not files) or has_unknown(rule, ("srcs", "deps")):
            files[rule.label] = True
        return Provision(files, tuple(self.roots(rule)), edges_in(rule, ("deps",)))

    def roots(self, rule: Rule) -> Iterator[Root]:
        if top := repository_folder(rule.label):
            yield Root(0, top)
        for _, protos in schemas(self.files, rule, transitive=True):
            yield from import_roots(self.protobuf, protos, IMPORTS)
        always = type(rule.attrs.get("imports")) is not Select
        for each in strings_of(rule, "imports"):
            if (folder := folder_in_package(rule, each)) != top and not folder.startswith(".."):
                yield Root(IMPORTS, folder, always=always)

    def file_stems(self, path: str) -> Collection[str]:
        """The module's last name, and its package's, which may be a bare folder."""
        if path.endswith(".proto"):
            name = posixpath.basename(path).removesuffix(".proto")
            return f"{name}_pb2", f"{name}_pb2_grpc"
        parts = path.rpartition(".")[0].split("/")[-2:] if self.reads(path) else ()
        return [part for part in parts if part != "__init__"]

    def import_stems(self, path: str, wanted: Import) -> Collection[str]:
        if kind_of(wanted) == CONFTEST:
            return ("conftest",)
        parts = split(wanted.name)
        return (*path.split("/")[: -len(parts[0])][-1:], *parts) if is_relative(parts) else parts

    def may_import(self, path: str, text: str, stems: Collection[str]) -> bool:
        is_inside = any(folder in stems for folder in path.split("/")[:-1])
        return is_inside or any(each in text for each in stems)

    def resolve(self, view: View, path: str, wanted: Import) -> Resolution:
        if not wanted.name:
            return Resolution(Status.AMBIGUOUS)
        if kind_of(wanted) == CONFTEST:
            return self.modules.resolution(view, None, Module(wanted.name, 0))
        return self.modules.resolve(view, path, Name.of(wanted), self.modules.roots(view, path))

    def guess(self, view: View, path: str, wanted: Import, roots: Iterable[Root]) -> Resolution:
        if "_pb2" in wanted.name:
            roots = [*roots, *self._generated_roots]
        found = self.modules.resolve(view, path, Name.of(wanted), roots)
        if found.status is not Status.FOUND:
            return found
        return found._replace(status=Status.UNOWNED, declared=False, always=False)

    @cached_property
    def _generated_roots(self) -> list[Root]:
        rules = (x for x in self.index.rules if is_generator(x.rule_class.kind))
        return list(dict.fromkeys(root for rule in rules for root in self.roots(rule)))

    def is_standard(self, wanted: Import) -> bool:
        return wanted.name.partition(".")[0] in STANDARD

    def is_foreign(self, path: str, name: Name) -> bool:
        """Whether the standard library or a locked distribution has the name."""
        folder = posixpath.dirname(path)
        return name.parts[0] in STANDARD or bool(self.distributions.providing(folder, name.parts))

    def may_be_outside(self, wanted: Import) -> bool:
        name = Name.of(wanted)
        if not name.parts or is_relative(name.parts):
            return False
        is_ours = self.index.workspace.files.listing(name.parts[0])
        return not is_ours or self.is_foreign("", name)

    def spellings(
        self, view: View, path: str, old: Import, was: Resolution, file: str
    ) -> Iterator[Import]:
        name, kind = Name.of(old), kind_of(old)
        attributes = name.parts[self.modules.depth_of(old.span.path, name, was) :]
        for module in self._module_names(view, path, name, was, file):
            # `from a import b` says no more than that `a` is a module.
            is_member = kind == IMPORT and name.attributes and not attributes and len(module) > 1
            new = Name.cut(module + attributes, len(module) - bool(is_member))
            if kind != EXPORT:
                yield as_import(new, kind, old.when, old.span)

    def _module_names(
        self, view: View, path: str, old: Name, was: Resolution, file: str
    ) -> Iterator[Parts]:
        if was.root is None:
            near = posixpath.relpath(module_path(file), posixpath.dirname(path) or ".").split("/")
            dots, rest = "." * (1 + near.count("..")), [x for x in near if x not in (".", "..")]
            if rest and all(map(is_identifier, rest)) and (dots == "." or old.module[0] != "."):
                yield dots, *rest
        # All who had one name for the module must get one name, or Python would load it twice.
        is_short = not was.root or was.root.rank in (IMPORTS, SCRIPT)
        owners = self.index.owners(file) if is_short else ()
        own = [x for rule in owners for x in view.views.provision(rule.label).roots if x.rank]
        roots = self.modules.roots(view, path)
        kept = [x for x in roots if x == was.root and (x in own or not own)]
        beside = [x for x in roots if was.root and x.rank == was.root.rank == SCRIPT]
        roots = [*beside, *kept, *own, self.modules.repository_root(file), *roots]
        yield from self.modules.names(file, roots)

    def respell(self, path: str, text: str, new: Mapping[tuple[str, str], Import]) -> TextProposal:
        from buildgraph.languages.python.respelling import respell

        return respell(self, path, text, new)

    def follow(self, change: Change) -> Following | None:
        """`main_module` is an import that is written in a BUILD file."""
        was, values = change.before.language(Python), {}
        is_ours = any(map(self.reads, change.moved))
        for old in (x for x in was.index.rules if "main_module" in x.attrs) if is_ours else ():
            new = self.files.rule(change.label(old.label))
            for wanted in (x for x in was.implied_imports(old) if new and kind_of(x) == IMPORT):
                found = was.resolve(was.views.of(old), "", wanted)
                view, file = self.views.of(new), change.file(found.file)
                if found.files and self.resolve(view, "", wanted).file != file:
                    for each in islice(self.spellings(view, "", wanted, found, file), 1):
                        values[change.label(old.label), "main_module"] = each.name
        return Following(values=dict(values)) if values else None

    def forwarder(self, path: str, file: str, root: Root | None) -> str | None:
        return forwarder(self.modules, path, file, root)

    def takes_forwarder(self, use: ResolvedImport) -> bool:
        return kind_of(use.wanted) != CONFTEST

    def qualified_names(self, path: str) -> Iterable[str]:
        roots = [Root(0, ""), *self.index.offered_roots(self.views)] if self.reads(path) else []
        return (dotted(parts) for parts in self.modules.names(path, roots) if len(parts) > 1)

    def faults(self, change: Change) -> Iterable[Diagnostic]:
        provision = change.before.language(Python).views.provision
        is_ours = any(old and provision(old.label) != Provision() for old, _ in change.rules)
        if not (is_ours or any(map(self.reads, change.paths()))):
            return ()
        from buildgraph.languages.python.faults import PythonFaults

        return PythonFaults(change.before.language(Python), self, change).find()

    def rename_symbol(self, paths: Sequence[str], old: str, new: str) -> TextProposal:
        from buildgraph.languages.python.symbols import rename_symbol

        return rename_symbol(self, paths, split(old), split(new))

    @staticmethod
    def symbol(name: str) -> object:
        if not all(map(is_identifier, name.split("."))):
            raise ValueError("this is no qualified name of Python, such as `shop.tax.rate`")
        return name

    def needs(self, use: ResolvedImport) -> list[Need]:
        return self.dependencies.needs(use)

    def is_idle(self, view: View, label: str, uses: Sequence[ResolvedImport]) -> bool:
        return self.dependencies.is_idle(view, label, uses)

    def is_package(self, label: str) -> bool:
        return bool(self.distributions.locked(label))

    def package_dependencies(self, label: str) -> list[Edge]:
        return self.distributions.edges(label) if label[0] == "@" else []

    def linkage(self, rule: Rule) -> Linkage:
        return self.dependencies.linkage(rule)
