"""REPO.bazel: the defaults of a repository's packages, and the folders that it ignores."""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.loading.bazel.conversion import Converter
from buildgraph.loading.bazel.native import package_defaults
from buildgraph.loading.evaluation.programs import BUILD_DIALECT, read_program
from buildgraph.loading.labels import package_id
from buildgraph.loading.model.attributes import Value
from buildgraph.starlark import syntax
from buildgraph.starlark.builtin import Builtins
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.module import execute
from buildgraph.starlark.statements import Compiler
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.tracing import TracingCompiler
from buildgraph.starlark.values import Object

if TYPE_CHECKING:
    from buildgraph.loading.setup import Setup

_FUNCTIONS = Builtins()


class RepoFile:
    def __init__(self, converter: Converter) -> None:
        self.converter = converter
        self.defaults: dict[str, Value] = {}
        self.ignored: list[str] = []


@_FUNCTIONS.add
def repo(thread: Thread, /, **given: Object) -> None:
    thread.host.defaults = package_defaults(thread.host.converter, given)


@_FUNCTIONS.add
def ignore_directories(thread: Thread, dirs: Object, /) -> None:
    thread.host.ignored = thread.host.converter.plain("string_list", dirs)


def _refuse_load(node: syntax.Load) -> list[Object]:
    raise StarlarkError("REPO.bazel cannot load other files")


def read_repo_file(setup: Setup, repository: str, path: str, *, trace: bool = False) -> RepoFile:
    top = package_id(repository, "")
    found = RepoFile(Converter(top, setup.mapping(top), trace=trace))
    content = setup.confinement.read_starlark(setup.files, path)
    program = read_program(content, path, BUILD_DIALECT, setup.limits, fine=trace)
    thread = Thread(setup.limits, {}, found)
    execute(
        program,
        thread,
        path=path,
        name=path,
        predeclared=_FUNCTIONS,
        load=_refuse_load,
        compiler=TracingCompiler if trace else Compiler,
    )
    return found
