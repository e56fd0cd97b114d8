import re

import pytest


def chain(*keys):
    """//t:n0 leads to //l:a through one select() for each key; `!key` is the default branch."""
    rules = []
    for number, key in enumerate(keys):
        following = [f":n{number + 1}" if number + 1 < len(keys) else "//l:a"]
        values = ([], following) if key[0] == "!" else (following, [])
        branches = {f"//c:{key.lstrip('!')}": values[0], "//conditions:default": values[1]}
        rules.append(f"filegroup(name = 'n{number}', srcs = select({branches}))")
    return "\n".join(rules)


def test_each_hop_has_its_attribute_condition_and_place(ask):
    files = {"t/defs.bzl": "DATA = [\n    '//l:a',\n]"}
    build = """load(":defs.bzl", "DATA")
filegroup(name = "t", srcs = select({"//c:gpu": [":made.h"], "//conditions:default": []}))
genrule(name = "made", outs = ["made.h"], cmd = "", tools = DATA)
"""
    assert ask("why //t //l:a", build, files).out.splitlines() == [
        "//t:t",
        "  -> //t:made.h (srcs, if //c:gpu) at t/BUILD:2:50",
        "  -> //t:made (which generates it) at t/BUILD:3:1",
        "  -> //l:a (tools, for the host) at t/defs.bzl:2:5",
        "",
        "//t:t depends on //l:a",
        "  with --//c:backend=gpu",
        "It holds under --//c:backend=gpu",
        "It does not hold by default",
    ]


@pytest.mark.parametrize(
    "keys",
    [
        ["opt", "x"],
        ["!fastbuild", "!opt"],
        ["!traced", "level_16"],
        ["opt_or_x", "!opt"],
        ["musl", "on", "!cpu"],
        ["spaced", "lto"],
    ],
)
def test_the_flags_that_it_gives_make_it_so(ask, keys):
    out = ask("why //t:n0 //l:a", chain(*keys)).out
    (flags,) = re.findall("^It holds under (.*)", out, re.MULTILINE)
    query = "cquery 'deps(//t:n0) intersect //l:a'"
    assert ask(query, chain(*keys)).out == ""
    assert ask(f"{query} {flags}", chain(*keys)).out == "//l:a\n"


@pytest.mark.parametrize("keys", [["opt", "dbg"], ["on", "off"], ["opt_on", "!release"]])
def test_conditions_that_exclude_each_other_give_no_dependency(ask, keys):
    result = ask("why //t:n0 //l:a", chain(*keys))
    assert result.out == "//t:n0 does not depend on //l:a in any configuration.\n"
    assert "exclude one another" in result.err


def test_branches_that_cover_everything_always_hold(ask):
    build = """
filegroup(name = "t", srcs = select({"//c:opt": [":one"], "//conditions:default": ["//l:a"]}))
filegroup(name = "one", srcs = ["//l:a"])
"""
    assert ask("why //t //l:a", build).out.endswith("in every configuration.\n")


def test_each_way_is_listed(ask):
    out = ask("why //t:n0 //l:a", chain("opt_or_x")).out
    assert "  with --copt=-DX\n  or with --compilation_mode=opt\n" in out


def test_a_label_flag_that_could_make_a_chain_is_named(ask):
    build = 'label_flag(name = "t", build_setting_default = "//l:b")'
    assert "followed to its default only: //t:t" in ask("why //t //l:a", build).err
    assert "-> //l:a" in ask("why //t //l:a --//t=//l:a", build).out


def test_a_cycle_across_branches_is_followed(ask):
    build = """
filegroup(name = "t", srcs = [":a"])
filegroup(name = "a", srcs = select({"//c:opt": [":b"], "//c:dbg": ["//l:a"]}))
filegroup(name = "b", srcs = select({"//c:dbg": [":a"], "//c:opt": ["//l:a"]}))
"""
    out = ask("why //t //l:a", build).out
    assert "--compilation_mode=opt" in out
    assert "--compilation_mode=dbg" in out


def test_with_flags_it_shows_the_select_that_cuts_the_chain(ask):
    result = ask("why //t:n0 //l:a --copt=-DX -c opt", chain("opt", "!x"))
    assert result.exit == 0
    assert result.out.splitlines() == [
        "//t:n0 does not depend on //l:a in this configuration.",
        't/BUILD:2:31: "srcs" of //t:n1 takes //c:x',
        "  //c:x holds: --copt=-DX on the command line",
    ]


def test_what_is_missing_off_the_chain_is_a_note(ask):
    build = "filegroup(name = 't', srcs = ['//gone:x', '//l:none', '@absent//:y', '//l:a'])"
    for flags in ["", "-c opt"]:
        result = ask(f"why //t //l:a {flags}", build)
        assert result.exit == 0
        assert "//t:t depends on //l:a" in result.out
        for name in ["//gone", "//l:none"]:
            assert name in result.err
        assert "@absent" not in result.err
        assert "@absent" in ask(f"why //t //l:b {flags}", build).err


def test_a_select_that_fails_on_the_chain_is_an_error(ask):
    build = "filegroup(name = 't', srcs = select({'//c:opt': ['//l:a']}))"
    assert ask("why //t //l:a -c dbg", build).exit == 1


def test_a_setting_that_is_not_on_disk_is_named(ask):
    branches = {"@absent//:gpu": ["//l:a"], "//conditions:default": []}
    result = ask("why //t //l:a", f"filegroup(name = 't', srcs = select({branches}))")
    assert "with @absent//:gpu\n" in result.out
    assert "rests on @absent//:gpu" in result.err


@pytest.mark.parametrize(
    ("arguments", "code"), [("//l:a", 2), ("//l:all //l/...", 2), ("//l:a //l:none", 7)]
)
def test_it_takes_two_targets_that_exist(ask, arguments, code):
    assert ask(f"why {arguments}").exit == code
