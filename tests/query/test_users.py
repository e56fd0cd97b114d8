"""`rdeps(//..., x)` from the index must equal the plain walk, in its answer and in its errors."""

import random

import pytest

from buildgraph.loading.workspace import Workspace
from buildgraph.query.answer import evaluate
from buildgraph.query.graph import Flags, Graph
from buildgraph.query.parser import parse
from buildgraph.query.walks import backward, forward

PACKAGES = ["@//p0", "@//p1", "@//p2", "@//p3", "@ext//p0", "@ext//p1"]


def random_files(rng):
    def label(*names):
        name = rng.choice(names) if rng.random() > 0.04 else "missing"
        return f"{rng.choice(PACKAGES)}:{name}"

    def labels():
        return sorted({label("r0", "r1", "out", "file", "gen") for _ in range(rng.randrange(3))})

    def groups():
        return [label("g0", "g1")] * rng.randrange(2)

    files = {"WORKSPACE": 'local_repository(name = "ext", path = "ext")', "ext/WORKSPACE": ""}
    files[".bazelignore"] = "ext"
    for package in PACKAGES:
        files[package.lstrip("@/").replace("//", "/") + "/BUILD"] = f"""
package(default_visibility = {groups()})
filegroup(name = "r0", srcs = {labels()}, visibility = {groups()})
filegroup(name = "r1", srcs = select({{"{label("r0")}": {labels()}}}))
genrule(name = "gen", outs = ["out"], tools = {labels()}, cmd = "")
exports_files(["file"], visibility = {groups() or None})
package_group(name = "g0", includes = {groups()})
package_group(name = "g1")
{"fail('broken')" * (rng.random() < 0.05)}
"""
    return files


@pytest.mark.parametrize("seed", range(25))
def test_the_index_gives_what_the_whole_closure_does(make_workspace, seed):
    rng = random.Random(seed)
    root = make_workspace(random_files(rng)).root
    for name in ["r0", "r1", "out", "file", "gen", "g0", "g1"]:
        workspace = Workspace(root)  # It finds in the cache what other flags have left there.
        flags = Flags(*(rng.random() < 0.5 for _ in range(3)), keep_going=True)
        label, depth = f"{rng.choice(PACKAGES)}:{name}", rng.choice([1, 2, 99])
        quick = evaluate(Graph(workspace, flags), parse(f"rdeps(//..., {label}, {depth})"))

        graph = Graph(workspace, flags)
        rules, starts = (evaluate(graph, parse(text)).nodes for text in ["//...", label])
        assert quick.nodes == backward(graph, forward(graph, rules), starts, depth)
        assert quick.errors == graph.lookup.errors
