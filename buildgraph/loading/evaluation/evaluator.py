"""Runs BUILD files, and the .bzl files that they load, keeping note of all that each one read."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import islice

from buildgraph import bundled
from buildgraph.diagnostics import BuildgraphError, Diagnostic, Exit, Span, encode, suggestion
from buildgraph.loading.bazel import catalogue, predeclared
from buildgraph.loading.bazel.builder import PackageBuilder
from buildgraph.loading.bazel.context import Evaluation
from buildgraph.loading.bazel.conversion import Converter
from buildgraph.loading.bazel.guessing import declare_opaque, take_as_opaque
from buildgraph.loading.bazel.hubs import UNKNOWN
from buildgraph.loading.bazel.label import canonical
from buildgraph.loading.bazel.opaque import Opaque
from buildgraph.loading.bazel.repo_file import read_repo_file
from buildgraph.loading.bazel.specifications import LOAD_DENIED, may_load
from buildgraph.loading.cache.entries import Entries
from buildgraph.loading.cache.programs import cached_program
from buildgraph.loading.evaluation.inputs import RecordingFiles
from buildgraph.loading.evaluation.literals import WatchingCompiler
from buildgraph.loading.evaluation.modules import Module, Sharing
from buildgraph.loading.evaluation.programs import BUILD_DIALECT, read_program
from buildgraph.loading.files import Files, is_file, join
from buildgraph.loading.labels import folder_of, name_of, package_of, repository_of
from buildgraph.loading.managers.locks import Locks
from buildgraph.loading.model.edges import Edge
from buildgraph.loading.model.targets import Package
from buildgraph.loading.packages.layout import Layout
from buildgraph.loading.packages.record import Evaluated
from buildgraph.loading.repositories.root import MODULE_FILE
from buildgraph.loading.repositories.stand_ins import HUBS, at_the_call
from buildgraph.loading.setup import Setup
from buildgraph.starlark import parser, syntax
from buildgraph.starlark.errors import LimitError, StarlarkError
from buildgraph.starlark.module import execute
from buildgraph.starlark.statements import Compiler
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.tracing import TracingCompiler
from buildgraph.starlark.universe import UNIVERSE
from buildgraph.starlark.values import MISSING, Object

_PRELUDE = "//tools/build_rules:prelude_bazel"
_MOST_UNSUPPORTED = 1000
_REQUIREMENTS = "//:requirements.bzl"
"""A repository that has this file is taken for a hub of pip, wherever it was declared."""


class _ChainError(StarlarkError):
    """A fault of a chain of loads. It depends on where the chain starts, so it is never kept."""


class Evaluator:
    def __init__(
        self, files: Files, setup: Setup, entries: Entries, sharing: Sharing, *, trace: bool = False
    ) -> None:
        self.setup = setup
        self.mapping = setup.mapping
        self.declare_opaque = declare_opaque
        self.catalogue = catalogue.Catalogue(self._catalogue_file, setup.features)
        self._files = RecordingFiles(files)
        self._layout = Layout(self._files, setup)
        self._entries = entries
        self._trace = trace
        self._sharing = sharing
        self._modules = sharing.take(setup.files.inputs)
        self.label_of_file = {module.path: label for label, module in self._modules.items()}
        self._loading: list[str] = []
        self._shared: dict[tuple[object, ...], frozenset[str]] = {}
        self._predeclared = cache(lambda names: names(self.catalogue))

    def prepare(self) -> None:
        """Do now what each worker process would otherwise do for itself."""
        parser.prepare()
        self._predeclared(predeclared.in_build_files)
        self.catalogue.shared_attributes()

    @cached_property
    def uses_modules(self) -> bool:
        exists = self.setup.files.read(MODULE_FILE) is not None
        return exists and self.setup.features.reads_module_file

    def converter(self, package: str) -> Converter:
        return Converter(package, self.mapping(package), trace=self._trace)

    def is_stand_in(self, label: str) -> bool:
        found = not self.catalogue.holds(label) and self.setup.find(repository_of(label))
        return found.stand_in if found else label.endswith(_REQUIREMENTS)

    @cached_property
    def locks(self) -> Locks:
        return Locks(self.setup, self._files, self._entries.remembered)

    def _is_described(self, path: str) -> bool:
        """Whether a file describes rules, in a stand-in or in the catalogue."""
        label = self.label_of_file.get(path)
        return bool(label and (self.catalogue.holds(label) or self.is_stand_in(label)))

    def _is_fetched(self, label: str) -> bool:
        found = not self.catalogue.holds(label) and self.setup.find(repository_of(label))
        return bool(found and found.fetched)

    def is_held_to_release(self, label: str, path: str) -> bool:
        """Whether a file, run for another, is judged by the release. What Bazel has fetched may
        date from before a change of release."""
        labels = label, self.label_of_file.get(path, label)
        return not any(
            self.catalogue.holds(x) or self.is_stand_in(x) or self._is_fetched(x) for x in labels
        )

    def package(self, package_id: str, build_file: str) -> Evaluated:
        package = Package(package_id, build_file)
        builder = PackageBuilder(
            package, self._layout, self.converter(package_id), trace=self._trace
        )
        run = Evaluation(self, package.build_file_label, builder)
        thread = self._thread(run)
        builder.converter.spend = thread.spend
        self._files.inputs = run.inputs
        named = self._apply_repo_file(package)
        if folder_of(package_id).startswith("javatests/"):  # Bazel's own default.
            package.defaults.setdefault("default_testonly", True)
        is_partial = self.is_stand_in(package_id) or self._layout.folder(package_id) is None
        try:
            self._execute(thread, build_file, predeclared.in_build_files)
            builder.finalized = dict(package.rules)
            for finalizer in builder.finalizers:
                finalizer()
        except BuildgraphError as error:
            if error.exit_code != Exit.FAILED:  # A wrong setting is no fault of the package.
                raise
            package.errors += [
                d._replace(span=d.span or Span(build_file, 0, 0)) for d in error.diagnostics
            ]
        builder.finish()
        for faults in (package.errors, package.repeats):
            faults[:] = (at_the_call(fault, self._is_described) for fault in faults)
        package.unsupported += islice(run.unsupported, _MOST_UNSUPPORTED)
        package.loads, package.guessed = tuple(run.loads), frozenset(run.guessed)
        package.opaque |= thread.guesses > 0 or is_partial
        named |= builder.named()
        thread.host = None  # Ends a cycle, so that the run's garbage goes now, with no collector.
        used = package.guessed
        if used and not (thread.guesses or is_partial):
            used = self._used_guesses(package, builder)
        return Evaluated(package, run.inputs, self._shared_inputs(run), named, run.literals, used)

    def _used_guesses(self, package: Package, builder: PackageBuilder) -> frozenset[str]:
        """All that it loads, where an unknown value cannot be traced to one of them."""
        used = set(map(repository_of, builder.unused_results | builder.converter.unknowns))
        for label in {rule.rule_class.definition for rule in package.rules.values()}:
            used.update(self._modules[label].run.guessed if label in self._modules else ())
        is_traced = used <= package.guessed and not package.errors
        return frozenset(used) if is_traced else package.guessed

    def definitions(self, label: str) -> list[Edge]:
        """The references that a .bzl file makes while it loads, up to its first error."""
        with suppress(StarlarkError):
            self._module(Evaluation(self, label), label)
        return self._modules[label].run.references if label in self._modules else []

    def _thread(self, run: Evaluation) -> Thread:
        thread = Thread(self.setup.limits, self._sharing.pool.frozen, run)
        thread.doubtful, thread.recover = run.doubtful, take_as_opaque
        return thread

    def _apply_repo_file(self, package: Package) -> set[str]:
        repository = repository_of(package.id)
        repo_file = self.setup.repo_file(repository)
        if repo_file is None:
            return set()
        if self._trace:
            top = self._layout.folder(package.id.partition("//")[0] + "//")
            path = join(top or "", "REPO.bazel")
            repo_file = read_repo_file(self.setup, repository, path, trace=True)
        package.defaults |= repo_file.defaults
        return set(repo_file.converter.labels)

    def _shared_inputs(self, run: Evaluation) -> frozenset[str]:
        of_setup = self.setup.files.inputs
        key = (len(of_setup), *run.loads)
        if key not in self._shared:
            modules = (self._modules[label] for label in run.loads if label in self._modules)
            self._shared[key] = frozenset(of_setup).union(*(m.run.inputs for m in modules))
        return self._shared[key]

    def _execute(
        self,
        thread: Thread,
        path: str,
        names: Callable[[catalogue.Catalogue], Mapping[str, Object]],
    ) -> dict[str, Object]:
        run: Evaluation = thread.host
        content, limits = self._content(run, path), thread.limits
        trace = self._trace and not catalogue.is_description(run.label)
        if run.builder:
            program = read_program(content, path, BUILD_DIALECT, limits, fine=trace)
        else:
            program = cached_program(self._entries, content, path, limits, fine=trace)
        compiler = TracingCompiler if trace else Compiler if run.builder else WatchingCompiler
        given = self._predeclared(names)
        if prelude := run.builder and self._prelude(run):
            given = {**given, **prelude.symbols}
        lacking = self.setup.features.lacking
        for name in filter(lacking.__contains__, program.free):
            is_known = name in given or name in UNIVERSE
            is_loaded = prelude and name in prelude.symbols
            if is_known and not is_loaded and self.is_held_to_release(run.label, path):
                span = Span(path, program.free[name].start, program.free[name].end)
                run.unsupported[Diagnostic(lacking[name], span)] = None
        return execute(
            program,
            thread,
            path=path,
            name=run.label,
            predeclared=given,
            exports_loads=run.label == _PRELUDE,
            load=partial(self._load, run, path),
            compiler=compiler,
        )

    def _prelude(self, run: Evaluation) -> Module | None:
        """The file whose names, loaded ones too, every BUILD file of the main repository has."""
        exists = self.setup.files.read(_PRELUDE[2:].replace(":", "/")) is not None
        applies = exists and run.label[0] != "@" and self._layout.build_file(package_of(_PRELUDE))
        return self._module(run, _PRELUDE) if applies else None

    def _content(self, run: Evaluation, path: str) -> bytes | None:
        if run.builder and run.label[0] == "@" and not folder_of(run.label):
            repository = self.setup.find(repository_of(run.label))
            if repository and repository.build_file_content is not None:
                return encode(repository.build_file_content)
        return self.setup.confinement.read_starlark(self._files, path)

    def _load(self, run: Evaluation, path: str, node: syntax.Load) -> list[Object]:
        package, span = package_of(run.label), Span(path, node.module.start, node.module.end)
        try:
            label = canonical(node.module.value, package, self.mapping(package))
            module = self._module(run, label)
        except StarlarkError as error:
            raise error.through(span, "in this load") from None
        allowed = module.run.visibility if module and package != package_of(label) else None
        if allowed is not None and not may_load(package, allowed):
            raise StarlarkError(LOAD_DENIED.format(label=label, package=package), span)
        values = []
        for name in node.names:
            symbol = name.original.value
            value = module.symbols.get(symbol, MISSING) if module else MISSING
            if value is MISSING and module and not self.is_stand_in(label):
                message = f"{label} does not define '{symbol}'{suggestion(symbol, module.symbols)}"
                raise StarlarkError(message, Span(path, name.start, name.end))
            if value is MISSING or value is UNKNOWN:
                value = Opaque(f"{label}%{symbol}")
                run.guessed.add(repository_of(label))
            elif module and symbol in module.run.doubtful:
                run.doubtful.add(name.local)
            values.append(value)
        return values

    def _module(self, loader: Evaluation, label: str) -> Module | None:
        """None if the file is not on disk, or is one that Bazel has fetched and we cannot run."""
        loader.loads[label] = None
        if label not in self._modules:
            path = self._path_of(label)
            if path is None:
                return None
            self._run_module(loader, label, path)
        run, _, _, error = module = self._modules[label]
        loader.loads |= run.loads
        loader.guessed |= run.guessed
        loader.unsupported |= run.unsupported
        loader.literals |= run.literals
        if error and self._is_fetched(label):
            return None
        if error:
            raise StarlarkError(*error)
        return module

    def _path_of(self, label: str) -> str | None:
        if self.catalogue.holds(label):
            return (bundled.folder("rules") / "native" / name_of(label)).as_posix()
        if not label.endswith((".bzl", ".scl", _PRELUDE)):
            raise StarlarkError(f"{label} cannot be loaded: its name does not end in .bzl")
        folder = self._layout.folder(label)
        if folder is None:
            return join(HUBS, "pip/requirements.bzl") if label.endswith(_REQUIREMENTS) else None
        path = join(folder, name_of(label))
        if self.is_stand_in(label):
            return path if is_file(self._files, path) else None
        if not self._layout.build_file(package_of(label)):
            raise StarlarkError(
                f"{label} cannot be loaded: there is no package {package_of(label)}"
            )
        if inner := self._layout.subpackage_of(label):
            raise StarlarkError(f"{label} cannot be loaded: the file is in the package {inner}")
        if not is_file(self._files, path):
            hint = suggestion(name_of(label), self._files.listing(folder))
            raise StarlarkError(f"{label} cannot be loaded: there is no such file{hint}")
        return path

    def _run_module(self, loader: Evaluation, label: str, path: str) -> None:
        limits = self.setup.limits
        if label in self._loading:
            cycle = " -> ".join([*self._loading[self._loading.index(label) :], label])
            raise _ChainError(f"these loads form a cycle: {cycle}")
        if len(self._loading) > limits.nesting:
            raise _ChainError(
                str(LimitError.of("loads are nested too deeply", "nesting", limits.nesting))
            )
        run = Evaluation(self, label)
        thread = self._thread(run)
        self.label_of_file[path] = label
        self._loading.append(label)
        outer, self._files.inputs = self._files.inputs, run.inputs
        try:
            self._path_of(label)  # Again, so that what decided its path is among its own inputs.
            symbols = self._execute(thread, path, self._names_for(label))
            thread.freeze(symbols.values())
            self._modules[label] = Module(run, path, symbols)
            self._sharing.offer(label, self._modules, self.setup.files.inputs)
        except _ChainError:
            outer |= run.inputs
            loader.loads |= run.loads
            raise
        except StarlarkError as error:
            self._modules[label] = Module(run, path, {}, error.diagnostic)
        finally:
            self._loading.pop()
            self._files.inputs = outer

    def _names_for(self, label: str) -> Callable[[catalogue.Catalogue], Mapping[str, Object]]:
        if self.catalogue.holds(label):
            return predeclared.in_the_catalogue
        return predeclared.in_stand_ins if self.is_stand_in(label) else predeclared.in_bzl_files

    def _catalogue_file(self, name: str) -> Mapping[str, Object]:
        """The catalogue comes with the program, so no package counts it among its inputs."""
        label = f"{catalogue.PACKAGE}:{name}"
        module = self._module(Evaluation(self, label), label)
        return module.symbols if module else {}
