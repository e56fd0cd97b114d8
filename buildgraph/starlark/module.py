"""Runs one Starlark file."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping

from buildgraph.diagnostics import Span, suggestion
from buildgraph.starlark import syntax
from buildgraph.starlark.errors import LimitError, StarlarkError
from buildgraph.starlark.resolver import Program, bindings
from buildgraph.starlark.statements import Compiler
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.universe import UNIVERSE
from buildgraph.starlark.values import MISSING, Object
from buildgraph.starlark.variables import Environment

Load = Callable[[syntax.Load], Iterable[Object]]
"""Gives the values of the names of a `load`, in their order."""

# Each level of Starlark's nesting takes several of Python's. This many fit in an 8 MB stack.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 6000))


def execute(
    program: Program,
    thread: Thread,
    *,
    path: str,
    name: str,
    predeclared: Mapping[str, Object],
    load: Load,
    compiler: type[Compiler] = Compiler,
    in_doubt: Callable[[Span, StarlarkError | None], None] | None = None,
    exports_loads: bool = False,
) -> dict[str, Object]:
    """Run a file, and give the globals that it exports. A tracing compiler needs a fine parse.

    With `in_doubt`, a statement that fails is passed over, unless it went past a limit. It is told
    of each that failed or guessed, and of the error unless a guess may have caused that.
    """
    bound = dict.fromkeys(program.globals, MISSING)
    given = _from_host(program, path, predeclared)
    environment = Environment(path, name, bound, given, thread.doubtful)
    loaded: set[str] = set()
    run_plain_call = compiler(environment).run_plain_call
    for node in program.tree.body:
        guesses = thread.guesses
        try:
            if type(node) is syntax.Load:
                names = [name.local for name in node.names]
                bound.update(zip(names, load(node), strict=True))
                loaded.update(() if exports_loads else names)
                continue
            if type(node) is syntax.PlainCall:
                run_plain_call(node, thread)
            else:
                _run_statement(node, compiler(environment), thread)
            if in_doubt and thread.guesses > guesses:
                in_doubt(Span(path, node.start, node.end), None)
        except StarlarkError as error:
            span = Span(path, node.start, node.end)
            if not in_doubt or isinstance(error, LimitError):
                raise error.at(span) from None
            in_doubt(span, error.at(span) if thread.guesses == guesses else None)
            thread.guesses += 1
        except (RecursionError, MemoryError) as error:
            what = "is nested too deeply" if type(error) is RecursionError else "ran out of memory"
            raise LimitError(f"this statement {what}", Span(path, node.start, node.end)) from None
    return {
        name: value for name, value in bound.items() if name not in loaded and value is not MISSING
    }


def _run_statement(node: syntax.Statement, compiler: Compiler, thread: Thread) -> None:
    run, guesses = compiler.statement(node), thread.guesses
    try:
        run([thread, None] + [MISSING] * compiler.frame_size)
    except StarlarkError as error:
        names = [name.name for name in bindings([node])]
        if thread.guesses == guesses or not thread.recover or not names:
            raise
        _, module, bound, _, _ = compiler.environment
        for name in names:
            bound[name] = thread.recover(thread, error, module, name, (), {})
    if thread.guesses > guesses:
        thread.doubtful.update(name.name for name in bindings([node]))


def _from_host(program: Program, path: str, predeclared: Mapping[str, Object]) -> dict[str, Object]:
    found = {}
    for name, use in program.free.items():
        if name in predeclared:
            found[name] = predeclared[name]
        elif name in UNIVERSE:
            found[name] = UNIVERSE[name]
        else:
            hint = suggestion(name, [*program.globals, *predeclared, *UNIVERSE])
            raise StarlarkError(f"'{name}' is not defined{hint}", Span(path, use.start, use.end))
    return found
