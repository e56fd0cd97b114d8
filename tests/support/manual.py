"""Runs the examples of a page of the manual, in order, in one folder.

    ```console              Lines that start with `$ ` are commands, and the lines under them are
                            the output. A command that fails ends in `# exits N`.
    ```pycon                A Python session, as doctest reads it.
    ```ANY title="path"     Written to that path.

In output, `...` stands for any lines when it is alone on its line, and for any text within a line,
except after a slash. A duration such as `0.3s` stands for any other.
"""

import doctest
import os
import re
import shlex
import subprocess
import sys
import textwrap
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from tests.support.git import GIT_ENVIRONMENT
from tests.support.tree import write_tree

PROJECT = Path(__file__).parents[2]

_BLOCK = re.compile(r"^( *)(`{3,})(\w*)([^\n]*)\n(.*?)^\1\2 *$", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_VARIABLE = re.compile(r"(?P<text>(?<!/)\.\.\.)|\d+\.\d+ ?s\b")


class Block(NamedTuple):
    line: int
    language: str
    title: str
    text: str


def blocks(page):
    for found in _BLOCK.finditer(page):
        title = re.search(r'title="([^"]+)"', found[4])
        line = page.count("\n", 0, found.start(5)) + 1
        yield Block(line, found[3], title[1] if title else "", textwrap.dedent(found[5]))


def matches(expected, actual):
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else _line_pattern(line) + r"\n"
        for line in _lines(expected)
    )
    return bool(re.fullmatch(pattern, "".join(f"{line}\n" for line in _lines(actual))))


def _lines(text):
    return [line.rstrip() for line in text.strip("\n").splitlines()]


def _line_pattern(line):
    pattern, position = "", 0
    for found in _VARIABLE.finditer(line):
        pattern += re.escape(line[position : found.start()])
        pattern += ".*" if found["text"] else r"\d+\.\d+ ?s"
        position = found.end()
    return pattern + re.escape(line[position:])


class Terminal:
    """A shell in which `buildgraph` is this checkout's. `cd` and `export` last."""

    def __init__(self, folder, scratch):
        self.folder = folder
        self._state = scratch / "state.sh"
        self._state.write_text("")
        launcher = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m buildgraph "$@"\n'
        write_tree(scratch, {"bin/buildgraph": launcher})
        folders = [scratch / "bin", Path(sys.executable).parent, os.environ["PATH"]]
        self._environment = {
            **os.environ,
            "PATH": os.pathsep.join(map(str, folders)),
            "PYTHONPATH": str(PROJECT),
            **GIT_ENVIRONMENT,
        }

    def run(self, command):
        state = shlex.quote(str(self._state))
        save = f'{{ export -p; printf "cd %q" "$PWD"; }} > {state}'
        return subprocess.run(
            ["bash", "-c", f". {state}; trap {shlex.quote(save)} EXIT\n{command}"],
            cwd=self.folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )


def faults_of(page, terminal):
    """A message for each example that does not do what the page shows."""
    names = {}
    for block in blocks(page):
        if block.title:
            write_tree(terminal.folder, {block.title: block.text})
        elif block.language == "console":
            yield from _console_faults(block, terminal)
        elif block.language == "pycon":
            yield from _python_faults(block, terminal.folder, names)


def _console_faults(block, terminal):
    if not block.text.startswith("$ "):
        yield f"line {block.line}: a console block starts with a command"
    for found in _COMMAND.finditer(block.text):
        command, expected = found.groups()
        code = re.search(r"# exits (\d+)\s*$", command)
        done = terminal.run(command)
        if done.returncode != (int(code[1]) if code else 0) or not matches(expected, done.stdout):
            line = block.line + block.text.count("\n", 0, found.start())
            yield f"line {line}: $ {command}\nexited {done.returncode}, and printed:\n{done.stdout}"


def _python_faults(block, folder, names):
    test = doctest.DocTestParser().get_doctest(block.text, names, "page", "page", block.line - 1)
    reports = []
    with chdir(folder):
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        runner.run(test, out=reports.append, clear_globs=False)
    names.update(test.globs)
    return reports
