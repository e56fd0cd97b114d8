"""Compares our answers to random queries with Bazel's, on any workspace that Bazel can load.

    python -m tests.query.generator WORKSPACE [COUNT] [SEED]

Bazel gives some rules dependencies on its own repositories even under --noimplicit_deps, so only
labels of the main repository are compared, or walked back from. `some` and `somepath` are left out,
since Bazel may choose any target or path.
"""

import contextlib
import io
import random
import re
import subprocess
import sys
from pathlib import Path

from buildgraph.cli.main import run
from buildgraph.diagnostics import Exit
from buildgraph.loading.labels import package_of
from buildgraph.loading.workspace import Workspace

_KINDS = ["rule", "library", '"_test rule$"', '"source file"', "generated", "group", '"^(alias|c)"']
_LISTS = ["srcs", "hdrs", "deps", "data", "tools", "tests", "actual", "outs"]
_VALUES = [
    *[(name, value) for name in _LISTS[:4] for value in (r'"^\[\]$"', '", .*, "')],
    *[("testonly", "1"), ("testonly", "0"), ("linkstatic", "1"), ("alwayslink", "1")],
    *[("size", "small"), ("timeout", "moderate"), ("tags", r'"\w"'), ("tags", "manual")],
    *[("visibility", "public"), ("visibility", "private"), ("visibility", "__")],
    *[("copts", "-W"), ("linkopts", "-l"), ("generator_function", "."), ("generator_name", "a")],
]


class Generator:
    def __init__(self, workspace, seed):
        self._random = random.Random(seed)
        packages = [package for package in workspace.packages() if package.rules]
        self._rules = sorted(label for package in packages for label in package.rules)
        self._targets = sorted(label for package in packages for label in package.targets)

    def query(self):
        """An expression and its flags."""
        flags = ["--noimplicit_deps", "--keep_going"]
        flags += self._choose([], [], [], ["--notool_deps"], ["--nonodep_deps"])
        flags += self._choose([], [], ["--output=label_kind"], ["--output=package"])
        return [self._expression(self._random.randint(1, 4), ()), *flags]

    def _choose(self, *choices):
        return self._random.choice(choices)

    def _label(self):
        return (
            '"' + self._random.choice(self._choose(self._rules, self._rules, self._targets)) + '"'
        )

    def _pattern(self):
        package = package_of(self._random.choice(self._rules))
        above = package.rpartition("/")[0] if package.count("/") > 2 else package
        return self._choose(
            self._label(),
            self._label(),
            f"set({self._label()} {self._label()} {self._label()})",
            package + self._choose(":all", ":*", ":all-targets"),
            package[2:] + ":all",
            f"{above.removesuffix('/')}/..." + self._choose("", ":all", ":*"),
            "//...",
        )

    def _fragment(self):
        label = self._random.choice(self._targets)
        start = self._random.randrange(len(label) - 2)
        return '"' + re.escape(label[start : start + self._random.randint(2, 6)]) + '"'

    def _expression(self, depth, variables):
        if depth == 0:
            return self._choose(self._pattern(), self._pattern(), *variables)

        def part(*more):
            return self._expression(self._random.randrange(depth), (*variables, *more))

        def end():
            return f"filter('^//', {part()})"

        limit = self._choose("", "", ", 0", ", 1", ", 1", ", 2", ", 3")
        operator = self._choose("+", "union", "-", "except", "^", "intersect")
        name = f"v{len(variables)}"
        return self._choose(
            lambda: f"{part()} {operator} {part()}",
            lambda: f"{part()} {operator} ({part()} + {part()})",
            lambda: f"let {name} = {part()} in {part('$' + name)} {operator} deps(${name}, 1)",
            lambda: f"deps({part()}{limit})",
            lambda: f"deps({part()}{limit})",
            lambda: f"rdeps({part()}, {end()}{limit})",
            lambda: f"rdeps(//..., {end()}{limit})",
            lambda: f"allpaths({part()}, filter('^//', deps({part()}, 2)))",
            lambda: f"kind({self._choose(*_KINDS)}, {part()})",
            lambda: f"filter({self._fragment()}, {part()})",
            lambda: f"attr({', '.join(self._choose(*_VALUES))}, {part()})",
            lambda: f"attr({self._choose('name', 'deps', 'srcs')}, {self._fragment()}, {part()})",
            lambda: f"labels({self._choose(*_LISTS)}, {part()})",
            lambda: f"tests({part()})",
            lambda: f"siblings({part()})",
            lambda: f"same_pkg_direct_rdeps({part()})",
            lambda: f"visible({self._label()}, {part()})",
            lambda: self._files(part()) if not variables and depth == 4 else part(),
        )()

    def _files(self, inner):
        """Only at the top, since Bazel cannot walk on from a file that is no target."""
        return f"{self._choose('buildfiles', 'loadfiles')}(filter('^//', {inner}))"


def our_answer(root, arguments):
    out = io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()):
        code = run(["-C", str(root), "query", *arguments])
    return code, out.getvalue().splitlines()


def _of_main_repository(lines):
    return [line for line in lines if "@" not in line.partition("//")[0]]


def _answers(root, ask_bazel, arguments):
    """Ours and Bazel's, each an exit code and lines."""
    code, ours = our_answer(root, arguments)
    if code != Exit.PARTIAL:
        done = ask_bazel("query", *arguments)
        if done.returncode != Exit.PARTIAL:
            theirs = _of_main_repository(done.stdout.splitlines())
            return (code, _of_main_repository(ours)), (done.returncode, theirs)
        # What Bazel misses may be a repository that is not on disk, which to us is no error.
        code = code or Exit.PARTIAL
    # After an error Bazel can lose edges, unless it is made to keep its whole graph.
    done = ask_bazel("query", *arguments, "--order_output=full")
    theirs = _of_main_repository(done.stdout.splitlines())
    return (code, sorted(_of_main_repository(ours))), (done.returncode, sorted(theirs))


def differences(root, ask_bazel, count, seed):
    """Describes each query with two answers. `ask_bazel` runs a command, and gives its process."""
    generator = Generator(Workspace(root), seed)
    found, answered = [], 0
    for _ in range(count):
        arguments = generator.query()
        if not our_answer(root, arguments)[1]:
            arguments = generator.query()  # Empty answers prove less, so have fewer of them.
        (code, ours), (their_code, theirs) = _answers(root, ask_bazel, arguments)
        answered += bool(theirs)
        if (code, ours) != (their_code, theirs):
            missing, extra = sorted({*theirs} - {*ours}), sorted({*ours} - {*theirs})
            found.append(
                f"{arguments}: exit {code}, Bazel's {their_code};"
                f" missing {missing[:3]}, extra {extra[:3]}"
            )
    print(f"{count - len(found)} of {count} queries agree; {answered} have targets in their answer")
    return found


def main(folder, count="300", seed="0"):
    root = Path(folder).resolve()

    def ask_bazel(*arguments):
        return subprocess.run(["bazel", *arguments], cwd=root, capture_output=True, text=True)

    try:
        found = differences(root, ask_bazel, int(count), int(seed))
    finally:
        ask_bazel("shutdown")
    print(*found, sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
