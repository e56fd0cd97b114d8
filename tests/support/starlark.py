"""Runs Starlark with no host but a few given names."""

from buildgraph.starlark.limits import Limits
from buildgraph.starlark.module import execute
from buildgraph.starlark.parser import parse
from buildgraph.starlark.resolver import Dialect, resolve
from buildgraph.starlark.statements import Compiler
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.tracing import TracingCompiler


def run(text, names=None, *, trace=False, coarse=False, thread=None, **limits):
    """The globals of a file, which `load`s from `names` too."""
    names = names or {}
    thread = thread or Thread(Limits(**limits), {})
    tree = parse(text, "test.bzl", coarse=coarse, nesting=thread.limits.nesting)
    return execute(
        resolve(tree, "test.bzl", Dialect()),
        thread,
        path="test.bzl",
        name="//:test.bzl",
        predeclared=names,
        load=lambda node: [names[name.original.value] for name in node.names],
        compiler=TracingCompiler if trace else Compiler,
    )
