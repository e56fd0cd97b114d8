import pytest

from buildgraph.graph.cycles import Cycles, describe_cycle

PRELUDE = """
[config_setting(name = n, values = {"compilation_mode": n}) for n in ["dbg", "opt"]]
config_setting(name = "fast", define_values = {"fast": "1"})
"""
MACROS = """
def node(name, *always, **when):
    srcs = list(always)
    for key, label in when.items():
        srcs += select({":" + key: [label], "//conditions:default": []})
    native.filegroup(name = name, srcs = srcs)
"""


@pytest.fixture
def graph(make_workspace):
    def make(build):
        header = 'load(":defs.bzl", "node")' + PRELUDE
        return make_workspace({"BUILD": header + build, "defs.bzl": MACROS})

    return make


def shown(cycles):
    return [describe_cycle(cycle).replace("//:", "") for cycle in cycles]


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        ('node("a", "b", "c"); node("b", "c"); node("c")', []),
        ('node("a", "a")', ["a -> a"]),
        ('node("a", "b"); node("b", "c"); node("c", "b")', ["b -> c -> b"]),
        ('node("a", "b", "c"); node("b", "a"); node("c", "a")', ["a -> b -> a", "a -> c -> a"]),
        (
            'node("a", "b", "c"); node("b", "d"); node("c", "d"); node("d", "a")',
            ["a -> b -> d -> a"],
        ),
        ('genrule(name = "a", srcs = ["b"], outs = ["o"]); node("b", "o")', ["a -> b -> o -> a"]),
        ('package_group(name = "a", includes = [":a"])', ["a -> a"]),
        ('node("a", dbg = "b"); node("b", opt = "a")', []),
        ('node("a", dbg = "b"); node("b", fast = "a")', ["a -> b -> a"]),
        ('node("a", dbg = "b"); node("b", opt = "a", dbg = "a")', ["a -> b -> a"]),
        ('node("a", dbg = "b"); node("b", "c", opt = "a"); node("c", "a")', ["a -> b -> c -> a"]),
    ],
)
def test_the_cycles_of_a_package(graph, build, expected):
    workspace = graph(build)
    assert shown(Cycles(workspace).starting_in(workspace.packages())) == expected


def test_only_cycles_through_the_given_edges(graph):
    workspace = graph('node("a", "b"); node("b", "c"); node("c", "b")')
    cycles = Cycles(workspace)
    assert cycles.through(workspace.target("//:a").edges()) == []
    assert shown(cycles.through(workspace.target("//:c").edges())) == ["c -> b -> c"]


def test_a_long_ring_needs_no_recursion(graph):
    workspace = graph('[node("n%d" % i, "n%d" % ((i + 1) % 3000)) for i in range(3000)]')
    assert [len(cycle) for cycle in Cycles(workspace).starting_in(workspace.packages())] == [3000]
