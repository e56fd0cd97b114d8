"""What the MODULE.bazel and WORKSPACE files of a repository declare.

These files are evaluated, since names and paths are often computed, but most of what they call is
in repositories that are absent. So every name that is not defined on disk is a `Symbol`, which
takes any call and notes those that have a `name`; and a statement that fails is passed over.

Extensions run too, with a `Symbol` for their context: the main module's own at once, and others
on request. That shows the repositories which they make without looking at tags, and so where those
have their files.
"""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from buildgraph.diagnostics import Diagnostic, Span, file_text
from buildgraph.loading.bazel import structs
from buildgraph.loading.confinement import Confinement
from buildgraph.loading.evaluation.programs import SETUP_DIALECT
from buildgraph.loading.files import Files, join
from buildgraph.loading.labels import (
    LabelError,
    package_id,
    package_of,
    parse_label,
    path_in_repository,
    repository_of,
)
from buildgraph.loading.releases.features import Features
from buildgraph.loading.repositories.calls import Call, Declaration, Symbol
from buildgraph.loading.repositories.extensions import Extension
from buildgraph.loading.repositories.root import ANY_WORKSPACE_FILE, MODULE_FILE, WORKSPACE_FILES
from buildgraph.starlark import syntax
from buildgraph.starlark.errors import LimitError, StarlarkError
from buildgraph.starlark.functions import Function
from buildgraph.starlark.limits import Limits
from buildgraph.starlark.module import execute
from buildgraph.starlark.origins import with_origin_of
from buildgraph.starlark.parser import parse
from buildgraph.starlark.resolver import resolve
from buildgraph.starlark.statements import Compiler
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.tracing import TracingCompiler
from buildgraph.starlark.universe import UNIVERSE
from buildgraph.starlark.values import Object, to_unicode

parse_once = lru_cache(maxsize=64)(parse)
"""Two states of a workspace share most of these files, and a list of dependencies is long."""


class Declarations:
    """Reads the files at the root of a repository."""

    def __init__(
        self,
        files: Files,
        confinement: Confinement,
        folder: str,
        limits: Limits,
        features: Features | None = None,
        *,
        trace: bool = False,
    ) -> None:
        """`features` says which files of the main repository are read."""
        self.module = self.version = ""
        self.own_names: list[str] = []
        """What it calls itself, in MODULE.bazel and then in WORKSPACE."""
        self.repositories: dict[str, Declaration] = {}
        self.in_workspace_file: dict[str, Declaration] = {}
        """Those of WORKSPACE, even where MODULE.bazel overrules them."""
        self.doubts: dict[Span, Diagnostic | None] = {}
        """The statements that guessed, and those that failed, each with its error."""
        self.failed_loads: list[Diagnostic] = []
        """Why a file on disk lacks a symbol that is loaded from it."""
        self.overrides: list[tuple[Declaration, str]] = []
        """Each repository of an extension that one of ours overrides or is injected as."""
        self.usages: dict[Extension, Span] = {}
        """The extensions that it uses, in order."""
        self.generated: dict[Extension, dict[str, Declaration]] = {}
        """The repositories that each of our own extensions makes, if it has been run."""
        self.unversioned: set[str] = set()
        """The modules that an override takes from elsewhere than a registry."""
        self.module_paths: dict[str, str] = {}
        """The folder of each module that has a `local_path_override`."""
        self.has_module_file = files.read(join(folder, MODULE_FILE)) is not None
        self.has_module_file &= bool(folder) or features is None or features.reads_module_file
        self.calls: list[Call] = []
        """Every call of a `Symbol`."""
        self.partial: set[str] = set()
        """Our own extensions of which some code did not run, and `""` if the same goes for
        MODULE.bazel or WORKSPACE."""
        self._extension = ""
        self._trace = trace
        self._files, self._folder, self._limits = files, folder, limits
        self._confinement = confinement
        self._thread = Thread(limits, {}, self)
        self._loaded: dict[str, dict[str, Object]] = {}
        self._packages: dict[str, str] = {}
        """Of each file that is loaded, by its path."""
        self._settled: set[str] = set()
        """The repositories that were declared before WORKSPACE's latest `load`."""
        self._depth = 0
        self._scope = self.repositories
        self._local: dict[str, str] = {}
        """The folder of each `local_repository` inside, whose macros WORKSPACE may load."""
        self.workspace_file = ""
        """The one that Bazel reads, if any."""
        if self.has_module_file:
            self._run(MODULE_FILE)
        called = {each.extension for each in self.repositories.values()}
        self.usages = {x: span for x, span in self.usages.items() if x in called or not x.is_rule}
        reads_workspace = not folder and (features is None or features.reads_workspace_file)
        self.workspace_file = self._workspace_file() if reads_workspace else ""
        if self.workspace_file:
            self._run(self.workspace_file)
        self.partial.update([""] if self._thread.guesses else [])
        for extension in () if folder else list(self.usages):
            if not (extension.owner or extension.is_rule):
                self._run_extension(extension)

    @property
    def paths(self) -> list[str]:
        """The files that were read, or looked for."""
        return [join(self._folder, name) for name in self._loaded]

    def is_local(self, repository: str) -> bool:
        """Whether what is loaded from it is run."""
        return repository in self._local

    def override_of(self, module: str) -> Call | None:
        calls = (call for call in self.calls if call.function.endswith("_override"))
        return next((x for x in calls if dict(x.arguments).get("module_name") == module), None)

    def made_by(self, extension: Extension) -> dict[str, Declaration]:
        """The repositories that one of our own extensions makes, as far as can be seen."""
        extension = extension._replace(owner="")
        if extension not in self.generated:
            calls, self.calls = self.calls, []
            self._run_extension(extension)
            self.calls = calls
        return self.generated[extension]

    def _run_extension(self, extension: Extension) -> None:
        name, guesses = extension.name, self._thread.guesses
        has_namesake = any(each.name == name for each in self.generated)
        self._extension, self._scope = name, self.generated.setdefault(extension, {})
        self.partial.add(name)
        with suppress(StarlarkError, RecursionError):
            file = self._file_name(f"//{extension.file}")
            if file and isinstance(function := self._run(file).get(name), Function):
                span = self.usages.get(extension) or Span(join(self._folder, file), 0, 0)
                self._thread.calls[:] = [(span, function)]
                function.call(self._thread, [Symbol("", is_extension=True)], {})
                if self._thread.guesses == guesses and not has_namesake:
                    self.partial.remove(name)

    def _workspace_file(self) -> str:
        names = ANY_WORKSPACE_FILE if self.has_module_file else WORKSPACE_FILES
        return next((name for name in names if self._files.read(name) is not None), "")

    def _run(self, name: str, *, required: bool = True) -> dict[str, Object]:
        """The globals of a file."""
        if name not in self._loaded:
            self._loaded[name] = {}  # Ends a cycle of loads.
            try:
                self._loaded[name] = self._execute(name)
            except StarlarkError as error:
                self._thread.guesses += 1
                self._note_doubt(Span(join(self._folder, name), 0, 0), error)
                if required or isinstance(error, LimitError):
                    raise
        return self._loaded[name]

    def _execute(self, name: str) -> dict[str, Object]:
        path = join(self._folder, name)
        if not (text := file_text(self._confinement.read_starlark(self._files, path) or b"")):
            return {}
        tree = parse_once(text, path, coarse=not self._trace, nesting=self._limits.nesting)
        program = resolve(tree, path, SETUP_DIALECT)
        given = {free: Symbol(free) for free in program.free if free not in UNIVERSE}
        return execute(
            program,
            self._thread,
            path=path,
            name=path,
            predeclared=given | {"struct": structs.FUNCTIONS["struct"]},
            load=lambda node: self._load(node, name),
            compiler=TracingCompiler if self._trace else Compiler,
            in_doubt=self._note_doubt,
        )

    def _note_doubt(self, statement: Span, error: StarlarkError | None) -> None:
        self.doubts[statement] = error.diagnostic if error else None

    def _load(self, node: syntax.Load, loader: str) -> list[Object]:
        name = self._file_name(node.module.value, self._package_of(loader))
        if name:
            label = parse_label(to_unicode(node.module.value), self._package_of(loader))
            key = self._repository_of(label)
            self._packages[name] = package_id(key, package_of(label).partition("//")[2])
        if loader == self.workspace_file:
            self._settled.update(self.in_workspace_file)
        self._depth += 1
        self._thread.check_depth(self._depth, "loads")
        exported = self._run(name, required=False) if name else {}
        self._depth -= 1
        wanted = [loaded.original.value for loaded in node.names]
        if name and (lacking := [each for each in wanted if each not in exported]):
            span = Span(join(self._folder, loader), node.start, node.end)
            self.failed_loads.append(self._why_lacking(name, lacking[0], span))
        file = to_unicode(self._anchored(node.module.value, loader))
        return [exported.get(x, Symbol(x, source=f"{file}%{x}")) for x in wanted]

    def _why_lacking(self, name: str, symbol: str, load: Span) -> Diagnostic:
        path = join(self._folder, name)
        if self._files.read(path) is None:
            return Diagnostic(f"{path} cannot be loaded: there is no such file", load)
        errors = (error for span, error in self.doubts.items() if error and span.path == path)
        return next(errors, Diagnostic(f"{path} does not define '{symbol}'", load))

    def _package_of(self, name: str) -> str:
        """As its `load` says, or else taking the file's folder to be a package."""
        if name in self._packages:
            return self._packages[name]
        folder = name.rpartition("/")[0]
        holders = (pair for pair in self._local.items() if name.startswith(f"{pair[1]}/"))
        repository, top = max(holders, key=lambda pair: len(pair[1]), default=("", ""))
        return package_id(repository, folder[len(top) :].lstrip("/"))

    def _file_name(self, text: str, package: str = "//") -> str:
        """The path of a label's file from this repository's root; empty if it is elsewhere."""
        try:
            label = parse_label(to_unicode(text), package)
        except LabelError:
            return ""
        repository = self._repository_of(label)
        top = self._local.get(repository) if repository else ""
        return "" if top is None else join(top, path_in_repository(label))

    def _repository_of(self, label: str) -> str:
        """Empty for this one. A workspace that states no name is `__main__`."""
        name = repository_of(label)
        return "" if name in (self.own_names or ["__main__"]) else name

    def called(self, symbol: Symbol, args: Sequence[Object], kwargs: dict[str, Object]) -> Object:
        """Take note of a call, and give its result."""
        function, source = symbol.name, symbol.source
        is_optional = function == "maybe"
        if is_optional and "repo_rule" in kwargs:
            args = [kwargs.pop("repo_rule"), *args]
        if is_optional and len(args) == 2:
            args, kwargs = args[:1], {"name": args[1], **kwargs}
        if is_optional and args and isinstance(args[0], Function):
            is_known = isinstance(name := kwargs.get("name"), str) and name in self._scope
            return None if is_known else args[0].call(self._thread, [], kwargs)
        if is_optional and args and isinstance(args[0], Symbol):
            function, source = args[0].name, args[0].source
        texts = {key: to_unicode(value) for key, value in kwargs.items() if isinstance(value, str)}
        words = [to_unicode(value) for value in args if isinstance(value, str)]
        name, span = texts.get("name", ""), self._thread.calls[-1][0]
        arguments = [*(("", value) for value in args), *kwargs.items()]
        stack = tuple(at for at, _ in self._thread.calls)
        call = Call(stack[0].path, function, arguments, source, self._extension, stack)
        self.calls.append(call)
        if self._folder and kwargs.get("dev_dependency") and not self._extension:
            return Symbol("", is_dev=True)  # They count in the root module alone.
        match function:
            case "module":
                self.module, self.version = name, texts.get("version", "")
                self.own_names += filter(None, [texts.get("repo_name") or name])
            case "workspace":
                self.own_names += filter(None, [name])
            case "bazel_dep" if name and kwargs.get("repo_name", "") is not None:
                dependency = Declaration(span, name, texts.get("version", ""), call=call)
                self.repositories[texts.get("repo_name") or name] = dependency
            case "local_path_override" | "archive_override" | "git_override":
                self.unversioned.add(module := texts.get("module_name", ""))
                if function == "local_path_override" and module and "path" in texts:
                    self.module_paths[module] = texts["path"]
            case "include" if words and (included := self._file_name(words[0])):
                self._run(included)
            case "use_extension" | "use_repo_rule":
                given = texts.get("extension_name") or texts.get("repo_rule_name")
                file = texts.get("extension_bzl_file") or "".join(words[:1])
                used = self._used(file, given or "".join(words[-1:]), function == "use_repo_rule")
                self.usages.setdefault(used, span)
                return Symbol(used.name, not used.is_rule, used, source=f"{file}%{used.name}")
            case "repository_rule":
                file = span.path.removeprefix(self._folder).lstrip("/")
                package = self._package_of(file)
                top = join(self._local.get(repository_of(package), ""), package.partition("//")[2])
                within = file.removeprefix(top).lstrip("/")
                return Symbol("", source=f"{package}:{within}%", is_rule=True)
            case "module_extension":
                return kwargs.get("implementation") or next(iter(args), None)
            case "use_repo" | "inject_repo" | "override_repo" if args:
                if isinstance(args[0], Symbol) and args[0].extension:
                    pairs = dict(zip(words, words, strict=True)) | texts
                    self._import(function, Declaration(span, extension=args[0].extension), pairs)
            case "existing_rules":
                return {name: self._existing(name) for name in self._scope}
            case "existing_rule":
                return self._existing(words[0]) if words and words[0] in self._scope else None
            case "Label" if args:
                return self._anchored(args[0], span.path.removeprefix(self._folder).lstrip("/"))
            case _ if name and not symbol.is_extension and function not in ("bind", "flag_alias"):
                self._declare(name, call, symbol.extension, texts, is_optional)
        return Symbol("", result_of=call)

    def _existing(self, name: str) -> dict[str, Object]:
        call = self._scope[name].call
        given = {key: value for key, value in call.arguments if key} if call else {}
        return {**given, "name": name, "kind": call.symbol if call else ""}

    def _used(self, file: str, name: str, is_rule: bool) -> Extension:
        if not is_rule:
            with suppress(LabelError):
                label = parse_label(file)
                return Extension(self._repository_of(label), label.partition("//")[2], name)
        return Extension("", file, name, is_rule)

    def _anchored(self, label: Object, name: str) -> Object:
        """What `Label()` gives in a file, as MODULE.bazel and WORKSPACE would write it."""
        if not isinstance(label, str) or not label.startswith((":", "//")):
            return label
        package = self._package_of(name)
        start = package if label[0] == ":" else package.partition("//")[0]
        return with_origin_of(label, start + label) if start else label

    def _import(self, function: str, base: Declaration, pairs: dict[str, str]) -> None:
        """`ours = "theirs"` in use_repo, and the other way round in its two relatives."""
        for left, right in pairs.items():
            if function == "use_repo":
                self.repositories[left] = base._replace(exported_as=right)
            else:
                self.overrides.append((base._replace(exported_as=left), right))

    def _declare(
        self,
        name: str,
        call: Call,
        extension: Extension | None,
        texts: dict[str, str],
        is_optional: bool,
    ) -> None:
        span, rule, renames = call.stack[-1], call.function, call.given.get("repo_mapping")
        build_file = self._file_name(texts.get("build_file", ""))
        build_file = build_file and join(self._folder, build_file)
        declaration = Declaration(span, "", "", extension, name, build_file=build_file, call=call)
        if rule in ("local_repository", "new_local_repository"):
            declaration = declaration._replace(
                path=texts.get("path", ""), build_file_content=texts.get("build_file_content")
            )
        if type(renames) is dict and {*map(type, [*renames, *renames.values()])} == {str}:
            mapping = {old.lstrip("@"): new.lstrip("@") for old, new in renames.items()}
            declaration = declaration._replace(repo_mapping=mapping)
        known = self._scope.get(name)
        if self.workspace_file and not self._extension:
            # Between two loads the last declaration holds, and a load settles those before it.
            earlier = self.in_workspace_file.get(name)
            if earlier and (is_optional or name in self._settled):
                return
            self.in_workspace_file[name] = declaration
            known = None if known is earlier else known  # MODULE.bazel overrules WORKSPACE.
        path = posixpath.normpath(declaration.path or ".")
        is_inside = not (self._folder or posixpath.isabs(path) or path.split("/")[0] in (".", ".."))
        if rule == "local_repository" and is_inside and self._scope is self.repositories:
            self._local[name] = path
        if known is None:
            self._scope[name] = declaration
