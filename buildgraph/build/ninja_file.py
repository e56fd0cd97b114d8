"""Actions as the text of a Ninja file, and as a compilation database."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from buildgraph.build.actions import Action, is_generated
from buildgraph.diagnostics import BuildgraphError

_PREAMBLE = """\
# Written by buildgraph before every build.
ninja_required_version = 1.10

# A path cannot hold a "|" in any other way.
pipe = |

rule run
  command = $words
  description = $title

rule compile
  command = $words
  description = $title
  depfile = $included
  deps = gcc
"""


def ninja_text(actions: Iterable[Action], goals: Iterable[str]) -> str:
    return "\n".join([_PREAMBLE, *map(_statement, actions), f"default {_paths(goals)}\n"])


def _statement(action: Action) -> str:
    command = shlex.join(action.command)
    if re.search("[\n\r\0]", "".join([command, action.title, *action.inputs, *action.outputs])):
        raise BuildgraphError(f"{action.label}: an option of its command has a line break in it")
    rule = "compile" if action.compilation else "run"
    text = f"build {_paths(action.outputs)}: {rule} {_paths(action.inputs)}"
    if action.compilation:
        # Generated headers must exist first. Which of them are included, the compiler will say.
        if generated := [path for path in action.compilation.headers if is_generated(path)]:
            text += f" || {_paths(generated)}"
        text += f"\n  included = {_escape(action.outputs[0])}.d"
    return f"{text}\n  words = {_escape(command)}\n  title = {_escape(action.title)}\n"


def _escape(text: str) -> str:
    return text.replace("$", "$$")


def _paths(paths: Iterable[str]) -> str:
    return " ".join(
        _escape(path).replace(" ", "$ ").replace(":", "$:").replace("|", "${pipe}")
        for path in dict.fromkeys(paths)
    )


def compile_commands(actions: Sequence[Action], execution_root: Path) -> str:
    """The text of compile_commands.json. Editors look a source up by its real path."""
    entries = [
        {
            "directory": str(execution_root),
            "file": str((execution_root / action.compilation.source).resolve()),
            "arguments": list(action.command),
            "output": action.outputs[0],
        }
        for action in actions
        if action.compilation
    ]
    return json.dumps(entries, indent=2) + "\n"
