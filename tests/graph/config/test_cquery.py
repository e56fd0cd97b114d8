import pytest

from buildgraph.query.outputs import OUTPUTS

TOOLS = """
filegroup(name = "tool", srcs = select({"//c:musl": ["//l:a"], "//conditions:default": ["//l:b"]}))
genrule(name = "made", outs = ["made.h"], cmd = "", tools = [":tool"])
filegroup(name = "both", srcs = [":made.h", ":tool"])
"""
INCOMPATIBLE = """
filegroup(name = "t", srcs = ["//l:a"], target_compatible_with = ["//c:musl"])
filegroup(name = "user", srcs = [":t"])
"""
FAILING = """
filegroup(name = "bad", srcs = select({"//c:opt": ["//l:a"]}))
filegroup(name = "user", srcs = [":bad"])
filegroup(name = "good", srcs = ["//l:b"])
"""


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("'filter(//l:, deps(//t:tool))'", ["//l:a"]),
        ("'filter(//l:, deps(//t:made))'", ["//l:b"]),
        ("'filter(//l:, deps(//t:both))'", ["//l:a", "//l:b"]),
        ("'filter(//l:, deps(//t:both))' --notool_deps", ["//l:a"]),
        ("'filter(tool, deps(//t:both))'", ["//t:tool"]),
        ("'filter(//l:, config(deps(//t:both), host))'", ["//l:b"]),
        ("'somepath(//t:made, //l:b)'", ["//t:made", "//t:tool", "//l:b"]),
        ("'somepath(//t:made, //l:a)'", []),
        ("'rdeps(//t:tool, //l:a)'", ["//l:a", "//t:tool"]),
        ("'attr(srcs, //l:b, //t:tool)'", []),
        ("'kind(genrule, siblings(//t:tool))'", ["//t:made"]),
    ],
)
def test_tools_are_resolved_for_the_host(ask, query, expected):
    result = ask(f"cquery {query} --platforms=//c:alpine", TOOLS)
    assert (result.exit, result.out.split()) == (0, expected)


@pytest.mark.parametrize("output", sorted(OUTPUTS.keys() - {"svg", "mermaid", "package"}))
def test_every_output_shows_only_the_branch_that_is_taken(ask, output):
    result = ask(f"cquery 'deps(//t:made)' --platforms=//c:alpine --output={output}", TOOLS)
    assert result.exit == 0, result.err
    assert "//l:b" in result.out
    assert "//l:a" not in result.out
    assert "(host)" not in result.out


def test_attributes_of_every_type_are_resolved(ask):
    build = """genrule(
        name = "t",
        outs = ["o"],
        srcs = ["//l:c"] + select({"//c:opt": ["//l:a"], "//conditions:default": None}),
        cmd = "cc " + select({"//c:opt": "-O2", "//conditions:default": "-g"}),
    )"""
    out = ask("cquery //t --output=build -c opt", build).out
    assert 'srcs = ["//l:c", "//l:a"]' in out
    assert 'cmd = "cc -O2"' in out


def test_a_label_flag_leads_where_it_is_set(ask):
    query = "cquery 'filter(//l:, deps(//c:allocator))'"
    assert ask(query).out == "//l:a\n"
    assert ask(f"{query} --//c:allocator=//l:d").out == "//l:d\n"


def test_an_incompatible_target_makes_its_users_so(ask):
    result = ask("cquery 'deps(//t:user)'", INCOMPATIBLE)
    assert "//l:a" not in result.out
    assert "//t:user is incompatible: it depends on //t:t, which needs //c:musl" in result.err
    result = ask("cquery 'deps(//t:user)' --platforms=//c:alpine", INCOMPATIBLE)
    assert "//l:a" in result.out
    assert "incompatible" not in result.err


def test_a_failure_under_a_target_fails_it(ask):
    assert ask("cquery //t:user", FAILING).exit == 1
    assert ask("cquery //t:good", FAILING).exit == 0
    result = ask("cquery 'deps(//t:all)' -k", FAILING)
    assert (result.exit, result.out.split()) == (3, ["//l:b", "//t:good"])


def test_a_missing_key_matters_only_where_the_query_looks(ask):
    build = """
filegroup(name = "t", srcs = [":inner"])
filegroup(name = "inner", srcs = ["//l:a"] + select({"//c:gone": ["//l:b"]}))
"""
    assert ask("cquery 'deps(//t, 1)'", build).out.split() == ["//t:inner", "//t:t"]
    assert ask("cquery 'deps(//t)'", build).exit == 1
    result = ask("cquery 'deps(//t)' -k", build)
    assert (result.exit, result.out.split()) == (3, ["//l:a", "//t:inner", "//t:t"])


def test_a_label_twice_in_one_configuration_is_an_error(ask):
    branches = {"//c:opt": ["//l:a"], "//conditions:default": []}
    build = f"filegroup(name = 't', srcs = ['//l:a'] + select({branches}))"
    assert ask("cquery //t", build).exit == 0
    assert "//l:a is duplicated" in ask("cquery //t -c opt", build).err


def test_a_transition_is_named(ask):
    rules = """
split = transition(implementation = lambda s, a: {}, inputs = [], outputs = ["//c:backend"])
bundle = rule(implementation = lambda ctx: [], attrs = {"dep": attr.label(cfg = split)})
"""
    build = "load(':defs.bzl', 'bundle')\nbundle(name = 't', dep = '//l:a')"
    for command in ["cquery 'deps(//t)'", "why //t //l:a", "why //t //l:a -c opt"]:
        result = ask(command, build, {"t/defs.bzl": rules})
        assert "//l:a" in result.out
        assert "the transition in //t:defs.bzl is not run" in result.err


def test_explain_names_the_line_that_decided(ask):
    build = """filegroup(name = "t", srcs = select({
        "//c:dbg": ["//l:a"], "//c:opt_and_x": ["//l:b"], "//c:gpu": ["//l:c"]}))"""
    files = {".bazelrc": "build:fast -c opt\n"}
    result = ask("cquery //t --config=fast --copt=-DX --explain", build, files)
    assert result.out == "//t:t\n"
    assert result.err.splitlines()[-5:] == [
        't/BUILD:1:30: "srcs" of //t:t takes //c:opt_and_x',
        "  .bazelrc:1:12: //c:dbg does not hold: it needs --compilation_mode=dbg,"
        " and has --compilation_mode=opt, from --config=fast",
        "  .bazelrc:1:12: //c:opt_and_x holds: --compilation_mode=opt, from --config=fast",
        "  //c:opt_and_x holds: --copt=-DX on the command line",
        "  //c:gpu does not hold: it needs --//c:backend=gpu",
    ]
