"""Holds `cquery` against the Bazel on PATH, in random configurations, and prints what differs.

python -m tests.support.cquery_comparison [COUNT [FIRST_SEED]]
"""

import contextlib
import io
import re
import shlex
import sys
import tempfile
from collections import Counter
from pathlib import Path

from buildgraph import bundled
from buildgraph.cli.main import run
from buildgraph.graph.config.invocation import read_invocation
from buildgraph.graph.config.resolved import ResolvedGraph
from buildgraph.loading.workspace import Workspace
from tests.support.bazel import real_bazel
from tests.support.random_configurations import TARGETS, Generator
from tests.support.tree import write_tree

PER_WORKSPACE = 10
NO_OTHER_RC = ["--nohome_rc", "--nosystem_rc"]
_LABEL_AND_STATE = (
    "str(target.label).lstrip('@') + (' tool' if build_options(target) and "
    "build_options(target)['//command_line_option:is exec configuration'] else '') + "
    "(' incompatible' if 'IncompatiblePlatformProvider' in (providers(target) or {}) else '')"
)
# Which settings and platforms Bazel lists among the dependencies turns on its inner workings.
_is_compared = re.compile(r"//[tl]:|//c:(first|second)").match
_BAD_FLAGS = {"the flags are refused"}


def _ask_bazel(bazel, flags):
    """The targets that fail and the state of every dependency of the others; and its messages."""
    output = ["--output=starlark", f"--starlark:expr={_LABEL_AND_STATE}"]
    done = bazel.run("cquery", "deps(//t:all)", "--noimplicit_deps", "-k", *output, *flags)
    if done.returncode == 2:
        return _BAD_FLAGS, done.stderr
    failed = re.findall(r"errors encountered while analyzing target '(.*?)'", done.stderr)
    found = [line for line in done.stdout.splitlines() if _is_compared(line)]
    assert failed or found, done.stderr
    return {*found, *(f"{label} fails" for label in failed)}, done.stderr


def _cquery(root, expression, flags):
    out = io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()):
        code = run(["-C", str(root), "cquery", expression, "--noimplicit_deps", *flags])
    return code, out.getvalue().splitlines()


def _ask_buildgraph(root, flags):
    flags = [*NO_OTHER_RC, *flags]
    answers = {label: _cquery(root, f"deps({label})", flags) for label in TARGETS}
    if any(code == 2 for code, _ in answers.values()):
        return _BAD_FLAGS
    found = {f"{label} fails" for label, (code, _) in answers.items() if code == 1}
    workspace = Workspace(root)
    target = read_invocation(workspace, flags, "cquery").configuration
    graph = ResolvedGraph(workspace)
    for name, configuration in [("target", target), ("host", target.host)]:
        # `config()` fails, as in Bazel, where nothing is in that configuration.
        for label in _cquery(root, f"config(deps(//t:all), {name})", ["-k", *flags])[1]:
            state = " incompatible" if graph.incompatibility(label, configuration) else ""
            found.add(label + " tool" * configuration.is_host + state)
    return {line for line in found if _is_compared(line)}


def differences(folder, count, first_seed=0, selects=None):
    """A report on each configuration that differs, and a tally of what Bazel answered.

    `selects` is the text of skylib's selects.bzl for Bazel to use, by default our stand-in.
    """
    stand_in = bundled.folder("rules") / "repos/bazel_skylib/lib/selects.bzl"
    skylib = {"lib/BUILD": "", "lib/selects.bzl": selects or stand_in.read_text()}
    reports, tally = [], Counter()
    with real_bazel(folder, {"bazel_skylib": skylib}) as bazel:
        for number in range(count):
            if number % PER_WORKSPACE == 0:
                seed = first_seed + number // PER_WORKSPACE
                generator = Generator(seed)
                write_tree(folder, generator.build_files())
            files, flags = generator.configuration()
            write_tree(folder, files)
            (theirs, said), ours = _ask_bazel(bazel, flags), _ask_buildgraph(folder, flags)
            tally.update(line.rpartition(" ")[2] if " " in line else "plain" for line in theirs)
            if theirs != ours:
                reports.append(
                    f"seed {seed}, configuration {number % PER_WORKSPACE}: {shlex.join(flags)}\n"
                    f"  only Bazel: {sorted(theirs - ours)}\n  only ours: {sorted(ours - theirs)}"
                    + "".join(re.findall(r"\n?ERROR.*", said)[:1])
                )
    return reports, tally


def main(count=300, first_seed=0):
    with tempfile.TemporaryDirectory() as folder:
        reports, tally = differences(Path(folder).resolve(), count, first_seed)
    print(*reports, f"{len(reports)} of {count} differ; Bazel's answers: {dict(tally)}", sep="\n")
    return bool(reports)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
