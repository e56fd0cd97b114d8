"""One rule in one configuration: its attributes, its dependencies, and the means to add actions."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from buildgraph.build.actions import Action, ActionGraph, Compilation, File, Product, Program
from buildgraph.build.expansion import ExpansionError, expand, split_words
from buildgraph.build.options import BuildOptions
from buildgraph.build.toolchain import Compiler, Toolchain
from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span, suggestion
from buildgraph.loading.labels import (
    LabelError,
    folder_of,
    name_of,
    package_of,
    path_in_repository,
    repository_of,
)
from buildgraph.loading.model.attributes import Value
from buildgraph.loading.model.targets import Rule
from buildgraph.loading.workspace import Workspace

_PATH_FUNCTIONS = ("location", "execpath", "rootpath", "rlocationpath")
_RUN_TIME_ATTRIBUTES = ("args", "env")


class NeedsBazel(BuildgraphError):
    """A sound target that is beyond what buildgraph builds."""

    @classmethod
    def because(cls, cause: str, span: Span | None) -> NeedsBazel:
        return cls(Diagnostic(f"{cause}: use Bazel for this target", span))


def file_of(workspace: Workspace, label: str, folder: str = "") -> File:
    """The file that a label names: a source, or one that is generated under `folder`."""
    path = path_in_repository(label)
    if repository := workspace.canonical_name(repository_of(label)):
        return File(posixpath.join(folder, "external", repository, path), f"../{repository}/{path}")
    return File(posixpath.join(folder, path), path)


def runfiles_tree(product: Product, workspace_name: str) -> dict[str, str]:
    """The path of each runfile, by its name in a runfiles folder."""
    return {_runfile_name(file, workspace_name): file.path for file in product.runfiles}


def _runfile_name(file: File, workspace_name: str) -> str:
    return posixpath.normpath(f"{workspace_name}/{file.short_path}")


@dataclass
class RuleContext:
    rule: Rule
    """With every `select()` resolved."""
    dependencies: Mapping[str, Mapping[str, Product]]
    """By attribute, and then by the label that the attribute holds."""
    options: BuildOptions
    toolchain: Toolchain
    workspace: Workspace
    action_graph: ActionGraph

    @property
    def label(self) -> str:
        return self.rule.label

    @property
    def package(self) -> str:
        return package_of(self.label)

    @property
    def folder(self) -> str:
        return folder_of(self.label)

    def value(self, attribute: str) -> Value:
        return self.rule.value(attribute)

    def has_feature(self, name: str) -> bool:
        own = self.value("features") or ()
        inherited = [*self.options.features, *self.rule.defaults.get("features", ())]
        if name in own or f"-{name}" in own:
            return f"-{name}" not in own
        return name in inherited and f"-{name}" not in inherited

    def products(self, attribute: str) -> list[Product]:
        return list(self.dependencies.get(attribute, {}).values())

    def files(self, attribute: str) -> list[File]:
        return list(dict.fromkeys(f for product in self.products(attribute) for f in product.files))

    def runfiles(self, *attributes: str) -> list[File]:
        """Its `data`, and what that and the targets in these attributes need at run time."""
        products = [each for name in ("data", *attributes) for each in self.products(name)]
        needed = [file for product in products for file in product.runfiles]
        return list(dict.fromkeys([*self.files("data"), *needed]))

    def runfiles_tree(self, product: Product) -> dict[str, str]:
        return runfiles_tree(product, self.options.workspace_name)

    def roots(self, folder: str) -> list[str]:
        """A folder of the rule's repository, among the sources and among the generated files."""
        label = f"{self.package.partition('//')[0]}//{folder}:."
        return [
            posixpath.normpath(file_of(self.workspace, label, top).path)
            for top in ("", self.options.bin_folder)
        ]

    @property
    def output_folder(self) -> str:
        return self.roots(self.folder)[1]

    def output(self, label: str) -> File:
        return file_of(self.workspace, label, self.options.bin_folder)

    def private_path(self, purpose: str) -> str:
        """A path for files that no other rule names."""
        return f"{self.output_folder}/{purpose}/{name_of(self.label)}"

    def compiler(self, *, cxx: bool) -> Compiler:
        compiler = self.toolchain.cxx if cxx else self.toolchain.c
        if compiler.fault:
            raise BuildgraphError(f"{self.label}: {compiler.fault}")
        return compiler

    def add_action(
        self,
        description: str,
        command: Sequence[str],
        inputs: Sequence[str],
        outputs: Sequence[str],
        compilation: Compilation | None = None,
    ) -> None:
        description += " [for tool]" if self.options.for_tools else ""
        action = Action(self.label, description, command, inputs, outputs, compilation)
        self.action_graph.actions.append(action)

    def link(self, path: str, target: str) -> None:
        relative = posixpath.relpath(target, posixpath.dirname(path))
        self.add_action(
            f"Symlinking {target}", ["ln", "-sfn", "--", relative, path], [target], [path]
        )

    def program(self, executable: File, runfiles: Iterable[File]) -> Product:
        args = self.words("args", self.value("args") or ())
        env = {k: self.expand("env", v, shell=False) for k, v in (self.value("env") or {}).items()}
        needed = list(dict.fromkeys([executable, *runfiles]))
        return Product(self.label, [executable], needed, Program(executable, args, env))

    def expand(
        self,
        attribute: str,
        text: str,
        own_variable: Callable[[str], Sequence[str] | None] = lambda name: None,
        *,
        shell: bool = True,
    ) -> str:
        def lookup(name: str) -> str | Sequence[str]:
            paths = own_variable(name)
            return self._variable(name, attribute) if paths is None else paths

        try:
            return expand(text, lookup, shell=shell)
        except (ExpansionError, LabelError) as error:
            raise self.error(f"in '{attribute}': {error}") from None

    def words(self, attribute: str, entries: Iterable[str]) -> list[str]:
        try:
            return [
                word for entry in entries for word in split_words(self.expand(attribute, entry))
            ]
        except ExpansionError as error:
            raise self.error(f"in '{attribute}': {error}") from None

    def _variable(self, name: str, attribute: str) -> str | list[str]:
        function, _, argument = name.partition(" ")
        if argument and function.removesuffix("s") in _PATH_FUNCTIONS:
            files = self._files_named(argument.strip(), function)
            return sorted(self._path(file, function.removesuffix("s"), attribute) for file in files)
        variables = {**self.toolchain.make_variables(), **self.options.make_variables()}
        if name not in variables:
            raise ExpansionError(f"$({name}) is not defined{suggestion(name, variables)}")
        return variables[name]

    def _files_named(self, text: str, function: str) -> Sequence[File]:
        label = self.workspace.parse_label(text, self.package)
        if label in self.rule.outputs:
            return [self.output(label)]
        product = next((each[label] for each in self.dependencies.values() if label in each), None)
        if product is None:
            raise ExpansionError(
                f"$({function} {text}) names {label}, which is not among its inputs"
            )
        if not product.files or (len(product.files) > 1 and not function.endswith("s")):
            advice = f": use $({function}s {text})" if product.files else ""
            raise ExpansionError(f"$({function} {text}) gives {len(product.files)} files{advice}")
        return product.files

    def _path(self, file: File, function: str, attribute: str) -> str:
        if function == "rlocationpath":
            return _runfile_name(file, self.options.workspace_name)
        at_run_time = function == "location" and attribute in _RUN_TIME_ATTRIBUTES
        path = file.short_path if function == "rootpath" or at_run_time else file.path
        return path if "/" in path else f"./{path}"  # So that a shell can run it.

    def error(self, message: str) -> BuildgraphError:
        return BuildgraphError(Diagnostic(f"{self.label}: {message}", self.rule.span))

    def unsupported(self, attribute: str) -> NeedsBazel:
        cause = f"{self.label}: buildgraph does not build with '{attribute}'"
        return NeedsBazel.because(cause, self.rule.span)
