"""Hostile and merely large workspaces, through the command line."""

import resource
import subprocess
import sys

import pytest

from tests.support.runaways import BAZEL_RUNAWAYS, RUNAWAYS, in_function
from tests.support.tree import write_tree

QUERY = "query //... --no-cache"
TIGHT = {"buildgraph.toml": "[limits]\nsteps = 300_000\nvalue_size = 4_000_000\n"}


def calling(body):
    macro = in_function(body).removesuffix("main()\n")
    return {
        "defs.bzl": 'load("@absent//:defs.bzl", "unknown")\n' + macro,
        "BUILD": 'load(":defs.bzl", "main")\nmain()\n',
    }


@pytest.mark.parametrize("name", BAZEL_RUNAWAYS)
def test_a_runaway_macro_is_refused_at_its_line(cli, name):
    result = cli(f"{QUERY} --keep_going", calling(BAZEL_RUNAWAYS[name]) | TIGHT)
    assert result.exit == 3
    assert "(the limit '" in result.err
    assert "defs.bzl:" in result.err


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"BUILD": "# " + "x" * 100, "buildgraph.toml": "limits.file_size = 100"},
            "BUILD:1:1: this file is too large (the limit 'file_size' is 100)",
        ),
        (
            {f"{i}.bzl": f'load(":{i + 1}.bzl", y = "x")\nx = y' for i in range(300)}
            | {"BUILD": 'load(":0.bzl", "x")'},
            "loads are nested too deeply (the limit 'nesting' is 200)",
        ),
        (
            {"a.bzl": 'load(":a.bzl", "x")', "BUILD": 'load(":a.bzl", "x")'},
            "a.bzl:1:6: these loads form a cycle: //:a.bzl -> //:a.bzl",
        ),
        (
            {"WORKSPACE": "[0 for i in range(9999) for j in range(9999)]", "BUILD": "", **TIGHT},
            "WORKSPACE:1:34: the evaluation takes too many steps (the limit 'steps' is 300,000)",
        ),
    ],
    ids=["file size", "chain of loads", "cycle of loads", "workspace file"],
)
def test_a_refusal_names_its_place_and_cause(cli, files, message):
    result = cli(QUERY, files)
    assert result.exit != 0
    assert message in result.err


def test_links_that_form_a_loop_are_walked_once(cli, root):
    write_tree(root, {"a/BUILD": 'filegroup(name = "f", srcs = glob(["**/*.h"]))', "a/b/x.h": ""})
    (root / "a/b/up").symlink_to("..")
    (root / "a/self").symlink_to("self")
    assert cli("query deps(//...)", {}).out.split() == ["//a:b/x.h", "//a:f"]


def under_two_gibibytes(root, files, query):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (120, 120))  # So that a hang ends the test.

    write_tree(root, {"WORKSPACE": "", **files})
    command = [sys.executable, "-m", "buildgraph", "-C", root, "query", query]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=limit)


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")


@on_linux
@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["loop", "doubling string", "doubling list", "many lists", "branches with long lists"]
)
def test_the_default_limits_hold_within_the_cap(root, name):
    done = under_two_gibibytes(root, calling((RUNAWAYS | BAZEL_RUNAWAYS)[name]), "//...")
    assert done.returncode == 7
    assert "\ndefs.bzl:" in done.stderr
    assert "(the limit '" in done.stderr


CHAIN = '[filegroup(name = "n%d" % i, srcs = ["n%d" % (i + 1)]) for i in range(50000)]'
SUM = "filegroup(name = 'n0', srcs = " + " + ".join(f'["f{i}"]' for i in range(5000)) + ")"
RULES = "".join(
    f'cc_library(\n    name = "n{i}",\n    hdrs = ["{i}.h"],\n)\n' for i in range(20000)
)


@on_linux
@pytest.mark.slow
@pytest.mark.parametrize(
    ("build", "query", "count"),
    [(CHAIN, "deps(//:n0)", 50001), (SUM, "deps(//:n0)", 5001), (RULES, "//:all", 20000)],
    ids=["chain", "sum", "rules"],
)
def test_what_is_large_but_within_the_limits_works(root, build, query, count):
    done = under_two_gibibytes(root, {"BUILD": build}, query)
    assert (done.stderr, len(done.stdout.split())) == ("", count)
