"""Finds a command by its name, and has typer read its arguments.

A command is a module of `commands/` with a function `command(session, ...)`, whose docstring is its
help. Only the one that runs is imported. A parameter that is a NamedTuple is a group of options,
one for each field. With `PASSES_FLAGS = True`, flags that it does not declare reach its variadic
argument untouched and in order, `--` among them. `help_for(words)` gives help that depends on the
other words.

Typer takes longer to start than a query takes to answer. So a command that must start quickly has
`plain_arguments(words)`, which gives its arguments where the words need no parser, and else None.
"""

from __future__ import annotations

import functools
import importlib
import os
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints

from buildgraph.cli import commands, shared_options
from buildgraph.diagnostics import Exit, UsageError, suggestion

if TYPE_CHECKING:
    from inspect import Parameter

    from typer.core import TyperCommand

    from buildgraph.cli.session import Session

_OVERVIEW = """\
Usage: buildgraph COMMAND [ARGUMENTS]

  Change and understand Bazel workspaces without Bazel.

  Example: buildgraph migrate --from //old:profiler --to //new:profiler

Commands:
{commands}

{shared}

'buildgraph COMMAND --help' describes a command; 'buildgraph --version' names the release.
"""


def command_names() -> list[str]:
    files = os.listdir(commands.__path__[0])
    return sorted(name[:-3] for name in files if name.endswith(".py") and name[0] != "_")


def command_module(name: str) -> ModuleType:
    names = command_names()
    if name not in names:
        what = "option" if name.startswith("-") else "command"
        hint = suggestion(name, names) or "; 'buildgraph --help' lists the commands"
        raise UsageError(f"unknown {what} '{name}'{hint}")
    return importlib.import_module(f"{commands.__name__}.{name}")


def parse(words: list[str]) -> Callable[[Session], int | None]:
    """The command with its arguments bound. Raises SystemExit after help or a usage message."""
    if words[:1] in (["help"], ["--help"], ["-h"]):
        words = [words[1], "--help"] if words[1:] else ["--help"]
    if words in ([], ["--help"]):
        print(_overview(), end="", file=sys.stdout if words else sys.stderr)
        raise SystemExit(Exit.OK if words else Exit.USAGE)
    name, *arguments = words
    module = command_module(name)
    if hasattr(module, "plain_arguments") and (plain := module.plain_arguments(arguments)):
        return lambda session: module.command(session, *plain)
    parsed: list[dict[str, Any]] = []
    parser = typer_command(module, parsed.append)
    if hasattr(module, "help_for") and not {"-h", "--help"}.isdisjoint(arguments):
        from buildgraph.cli.help import keep_examples_unwrapped

        parser.help = keep_examples_unwrapped(module.help_for(arguments))
    if getattr(module, "PASSES_FLAGS", False):
        arguments = _declared_options_first(parser, arguments)
    try:
        parser.main(arguments, prog_name=f"buildgraph {name}", windows_expand_args=False)
    except SystemExit:
        if not parsed:
            raise
    return functools.partial(module.command, **parsed[0])


def typer_command(module: ModuleType, receive: Callable[[dict[str, Any]], None]) -> TyperCommand:
    """A parser that hands the values over instead of running the command."""
    import inspect

    import typer.core

    from buildgraph.cli.help import PlainHelpCommand, keep_examples_unwrapped

    def parser(**values: Any) -> None:
        receive(_grouped(module.command, values))

    parameters = list(_flattened(module.command))
    parser.__annotations__ = {each.name: each.annotation for each in parameters}
    parser.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]

    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(
        cls=PlainHelpCommand,
        help=keep_examples_unwrapped(inspect.cleandoc(module.command.__doc__ or "")),
        epilog="'buildgraph --help' lists the options that every command takes, such as -C DIR.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )(parser)
    command = typer.main.get_command(app)
    assert isinstance(command, typer.core.TyperCommand)
    return command


def _parameters(function: Callable[..., object]) -> Iterator[tuple[Parameter, bool]]:
    """Those after `session`, with their hints evaluated, and whether each is a group."""
    import inspect

    import typer

    names = {**vars(sys.modules[function.__module__]), "typer": typer, "Annotated": Annotated}
    hints = get_type_hints(function, names, include_extras=True)
    for name, each in inspect.signature(function).parameters.items():
        if name != "session":
            yield each.replace(annotation=hints[name]), hasattr(hints[name], "_fields")


def _flattened(function: Callable[..., object]) -> Iterator[Parameter]:
    for each, is_group in _parameters(function):
        yield from _flattened(each.annotation) if is_group else [each]


def _grouped(function: Callable[..., object], values: dict[str, Any]) -> dict[str, Any]:
    return {
        x.name: x.annotation(**_grouped(x.annotation, values)) if is_group else values[x.name]
        for x, is_group in _parameters(function)
    }


def options_taking_values(parser: TyperCommand) -> dict[str, bool]:
    """Each spelling of each option, and whether a value follows it."""
    takes_value = {"-h": False, "--help": False}
    for option in parser.params:
        if option.param_type_name == "option":
            is_switch = getattr(option, "is_flag", False) or getattr(option, "count", False)
            takes_value |= dict.fromkeys([*option.opts, *option.secondary_opts], not is_switch)
    return takes_value


def _declared_options_first(parser: TyperCommand, arguments: list[str]) -> list[str]:
    """Left to itself, typer would drop `--`, and read `-DKEY` as a cluster of short options."""
    takes_value = options_taking_values(parser)
    declared: list[str] = []
    passed: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        name, equals, _ = argument.partition("=")
        if argument == "--":
            passed += [argument, *rest]
        elif name not in takes_value:
            passed.append(argument)
        else:
            declared.append(argument)
            if takes_value[name] and not equals:
                declared.append(shared_options.next_value(name, rest))
    return [*declared, "--", *passed]


def _overview() -> str:
    rows = []
    for name in command_names():
        summary = (command_module(name).command.__doc__ or "").strip().partition("\n")[0]
        rows.append(f"  {name:<12}{summary}")
    return _OVERVIEW.format(commands="\n".join(rows), shared=shared_options.HELP)
