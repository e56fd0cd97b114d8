"""Runs programs/*.star, whose chunks are divided by `---`.

A chunk may call `eq(actual, wanted)`. A line that ends in `### text` must give an error, on that
line, that holds the text. Each such line is tried alone, and the chunk must run without them.
"""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

from buildgraph.starlark.errors import StarlarkError
from tests.support.bazel import real_bazel
from tests.support.starlark import run
from tests.support.tree import write_tree

EQ = """
def eq(actual, wanted):
    if actual != wanted or type(actual) != type(wanted):
        fail("got %r, wanted %r" % (actual, wanted))
"""
NAMES = run(EQ)


class Program(NamedTuple):
    name: str
    text: str
    error_line: int = 0
    error: str = ""


def read_programs():
    for path in sorted(Path(__file__).with_name("programs").glob("*.star")):
        first = 1
        for chunk in path.read_text(encoding="utf-8").split("---\n"):
            lines = [""] * (first - 1) + chunk.splitlines()
            sound = [re.sub(r"\S.*###.*", "pass", line) for line in lines]
            yield Program(f"{path.stem}/{first}_sound", "\n".join(sound))
            for i, line in enumerate(lines):
                if "###" in line:
                    text = "\n".join([*sound[:i], line, *sound[i + 1 :]])
                    yield Program(f"{path.stem}/{i + 1}", text, i + 1, line.split("###")[1].strip())
            first = len(lines) + 2


PROGRAMS = list(read_programs())


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_program(program):
    for mode in [{}, {"coarse": True}, {"trace": True}]:
        if not program.error:
            run(program.text, NAMES, **mode)
            continue
        with pytest.raises(StarlarkError, match=re.escape(program.error)) as raised:
            run(program.text, NAMES, **mode)
        assert raised.value.diagnostic.span.position(program.text)[0] == program.error_line


@pytest.mark.bazel
def test_bazel_takes_and_refuses_the_same_programs(root):
    newer = ("set/", "types/")  # Than the Bazel of these tests.
    programs = [program for program in PROGRAMS if not program.name.startswith(newer)]
    files = {"WORKSPACE": "", "BUILD": "", "eq.bzl": EQ}
    for name, text, _, _ in programs:
        files[f"{name}/test.bzl"] = f'load("//:eq.bzl", "eq")\n{text}\nDONE = 1\n'
        files[f"{name}/BUILD"] = 'load(":test.bzl", "DONE")\nfilegroup(name = "ok")\n'
    write_tree(root, files)
    with real_bazel(root) as bazel:
        done = bazel.run("query", "//...", "--keep_going", "--output=package")
    assert set(done.stdout.split()) == {p.name for p in programs if not p.error}, done.stderr
