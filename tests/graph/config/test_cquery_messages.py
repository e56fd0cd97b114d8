"""The outputs of `cquery` that hold a CqueryResult, and the scopes of build settings."""

import json
import re

import pytest

from buildgraph.diagnostics import encode
from buildgraph.query.outputs.wire import delimited, encoded
from tests.support.bazel import RELEASES, files_for, real_bazel
from tests.support.tree import write_tree

BOTH = {
    "WORKSPACE": "",
    "BUILD": """
config_setting(name = "opt", values = {"compilation_mode": "opt"})
filegroup(name = "tool", srcs = select({":opt": ["fast"], "//conditions:default": ["slow"]}))
genrule(name = "made", outs = ["out"], cmd = "", tools = [":tool"], srcs = [":tool"])
""",
}
QUERY = ["cquery", "filter('^//:(tool|fast)', deps(//:made))", "--noproto:default_values"]
NAMES = ["plain", "project", "target", "universal"]
SCOPES = {
    "s/f.bzl": 'flag = rule(lambda ctx: [], attrs = {"scope": attr.string(default = "universal")},'
    " build_setting = config.string(flag = True))",
    "s/BUILD": f"""
load(":f.bzl", "flag")
[(
    flag(name = x, build_setting_default = "off", scope = None if x == "plain" else x),
    config_setting(name = "is_" + x, flag_values = {{x: "on"}}),
    filegroup(name = "t_" + x, srcs = select({{"is_" + x: [x + ".on"], "//conditions:default": []}})),
) for x in {NAMES}]
genrule(name = "g", outs = ["o"], cmd = "", tools = ["t_" + x for x in {NAMES}])
""",  # noqa: E501
}
EXCLUDE = "--experimental_exclude_starlark_flags_from_exec_config"
REACHING_TOOLS = [
    (8, [], NAMES),
    (8, [EXCLUDE], []),
    (9, [], ["plain", "universal"]),
    (9, [EXCLUDE], ["universal"]),
    (9, [EXCLUDE, "--experimental_propagate_custom_flag=//s:plain"], ["plain", "universal"]),
]
SEEN_BY_TOOLS = ["cquery", "deps(//s:g)", *(f"--//s:{name}=on" for name in NAMES)]


def configured(result):
    """Each target's name, its sources, and whether it is built as a tool."""
    tools = {each["id"]: each.get("isTool", False) for each in result["configurations"]}
    found = []
    for each in result["results"]:
        target = each["target"].get("rule") or each["target"]["sourceFile"]
        srcs = [a["stringListValue"] for a in target.get("attribute", ()) if a["name"] == "srcs"]
        found.append((target["name"], srcs, tools.get(each.get("configurationId"))))
    return sorted(found)


def test_a_target_comes_once_for_each_configuration(cli):
    result = json.loads(cli([*QUERY, "--output=jsonproto"], BOTH).out)
    assert configured(result) == [
        ("//:fast", [], None),
        ("//:tool", [["//:fast"]], True),
        ("//:tool", [["//:slow"]], False),
    ]
    assert len({each["configuration"]["checksum"] for each in result["results"]}) == 3
    assert encode(cli([*QUERY, "--output=proto"]).out) == encoded(result)
    stream = b"".join(delimited({key: x}, "") for key, entries in result.items() for x in entries)
    assert encode(cli([*QUERY, "--output=streamed_proto"]).out) == stream
    bare = cli([*QUERY, "--output=jsonproto", "--noproto:include_configurations"])
    assert json.loads(bare.out) == {"target": [each["target"] for each in result["results"]]}


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("cquery //:tool --output=files", "--output=files needs Bazel's analysis"),
        ("cquery //:tool --starlark:expr=1 --output starlark", "--output=starlark needs"),
        ("query //:tool --output=jsonproto", "streamed_jsonproto"),
    ],
)
def test_what_cannot_be_given_is_refused_by_name(cli, command, said):
    result = cli(command, BOTH)
    assert (result.exit, result.out, said in result.err) == (2, "", True)


@pytest.mark.parametrize(("release", "flags", "names"), REACHING_TOOLS)
def test_which_settings_reach_tools(cli, release, flags, names):
    result = cli([*SEEN_BY_TOOLS, *flags], SCOPES | files_for(release))
    assert re.findall(r"(\w+)\.on", result.out) == names


def test_why_knows_that_a_scope_keeps_a_setting_from_tools(cli):
    assert "--//s:universal=on" in cli("why //s:g //s:universal.on", SCOPES).out
    assert "--//s:target=on" not in cli("why //s:g //s:target.on").out


@pytest.mark.bazel
@pytest.mark.parametrize("release", RELEASES)
def test_bazel_gives_the_same(cli, root, release, tmp_path):
    write_tree(root, BOTH | SCOPES | files_for(release))
    with real_bazel(root, release=release) as bazel:
        theirs = json.loads("".join(bazel.lines(*QUERY, "--output=jsonproto")))
        assert configured(json.loads(cli([*QUERY, "--output=jsonproto"]).out)) == configured(theirs)
        bazel.lines(*QUERY, "--output=proto", f"--output_file={tmp_path / 'answer'}")
        for each in theirs["results"]:
            assert delimited(each, "results") in (tmp_path / "answer").read_bytes()
        for each in theirs["configurations"]:
            known = {key: value for key, value in each.items() if not key.startswith("fragment")}
            assert encoded(known, "configurations") in (tmp_path / "answer").read_bytes()
        for flags, names in (row[1:] for row in REACHING_TOOLS if row[0] == release):
            lines = bazel.lines(*SEEN_BY_TOOLS, *flags)
            assert sorted(re.findall(r"(\w+)\.on", "\n".join(lines))) == names
