import ast
import json
import xml.etree.ElementTree as ElementTree

import pytest

from buildgraph.diagnostics import encode

DIAMOND = {
    "r/BUILD": """
filegroup(name = "top", srcs = [":left", ":bottom"])
filegroup(name = "left", srcs = [":bottom"])
filegroup(name = "bottom", srcs = [":loop"])
filegroup(name = "loop", srcs = [":bottom"])
"""
}


def test_label_kind(query):
    assert query("//c:gen + //c:out.h + //c:in.txt + //g:inner", "--output=label_kind").out == (
        "genrule rule //c:gen\nsource file //c:in.txt\ngenerated file //c:out.h\n"
        "package group //g:inner\n"
    )


def test_location(query, root):
    assert query("//b:t", "--output=location").out == f"{root}/b/BUILD:2:6: thing rule //b:t\n"
    assert query("//b:m_in + //c:in.txt", "--output=location", "--relative_locations").out == (
        "b/BUILD:23:8: thing rule //b:m_in\nc/in.txt:1:1: source file //c:in.txt\n"
    )


def test_package(query):
    done = query(
        "//a/... + @ext//e + //:x", "--output=package", files={"BUILD": "filegroup(name='x')"}
    )
    assert done.out == "\n@ext//e\na\na/sub\n"


def test_a_cycle_has_one_rank(query):
    assert query("deps(//r:top)", "--output=minrank", files=DIAMOND).out == (
        "0 //r:top\n1 //r:bottom\n1 //r:left\n1 //r:loop\n"
    )
    assert query("deps(//r:top)", "--output=maxrank").out == (
        "0 //r:top\n1 //r:left\n2 //r:bottom\n2 //r:loop\n"
    )


def test_graph_joins_targets_that_are_alike_and_names_conditions(query):
    lines = query("deps(//b:t)", "--noimplicit_deps", "--output=graph").out.splitlines()
    assert lines[:3] == ["digraph mygraph {", "  node [shape=box];", '  "//b:t"']
    assert r'  "//b:t" -> "//c:off\n//c:on\n//c:open.txt"' in lines
    assert lines[lines.index('  "//b:t" -> "//c:out.h"') + 1] == '  [label="//c:on"];'


def test_graph_has_only_the_edges_that_the_query_followed(query):
    def edges(text):
        done = query(text, "--output=graph", "--nograph:factored", files=DIAMOND)
        return done.out.count("->")

    assert [edges(t) for t in ["//r:top + //r:left", "deps(//r:top, 1)", "//r:all"]] == [0, 2, 5]


def test_an_edge_stands_for_a_path_through_what_is_left_out(query):
    text = "deps(//a:quick) ^ (//a:quick + //c:gen)"
    assert '  "//a:quick" -> "//c:gen"\n' in query(text, "--output=graph").out
    assert query(text, "--output=tree").out.endswith("└── //c:gen (genrule) [indirect]\n")


def test_graph_shortens_a_long_box(query):
    done = query("//c:on + //c:off + //c:leaf", "--output=graph", "--graph:node_limit=45")
    assert r'"//c:leaf\n//c:off\n...and 1 more items"' in done.out


def test_build_is_starlark_with_the_macros_expanded(query, root):
    text = query("//b:* + //c:out.h", "--output=build").out
    calls = [statement.value for statement in ast.parse(text).body]
    made, written, generator = ({k.arg: ast.unparse(k.value) for k in c.keywords} for c in calls)
    assert made["generator_function"] == "'wrapper'"
    assert made["deps"] == "['//b:t', '@ext//e:e']"
    assert written["text"] == "'x' + select({'//c:on': 'y', '//conditions:default': 'z'})"
    assert ast.literal_eval(generator["cmd"]) == 'a <b> & "c"\n'
    assert f"#   {root}/defs/defs.bzl:24:10 in wrapper" in text


@pytest.mark.parametrize(
    ("text", "cmd"), [("//:out", "on"), ("//:out + //:g", "on"), ("labels(tools, //:user)", "off")]
)
def test_build_shows_the_rule_of_a_configured_file_once_and_resolved(cli, text, cmd):
    build = """config_setting(name = "c", values = {"copt": "-x"})
genrule(name = "g", outs = ["out"], cmd = select({":c": "on", "//conditions:default": "off"}))
genrule(name = "user", outs = ["other"], tools = ["out"], cmd = "")"""
    lines = cli(["cquery", text, "--copt=-x", "--output=build"], {"BUILD": build}).out.splitlines()
    assert [line for line in lines if "cmd" in line] == [f'  cmd = "{cmd}",']


def test_xml(query):
    document = ElementTree.fromstring(query("//b:* + //c:gen + //g:outer", "--output=xml").out)
    rule = document.find("rule[@name='//b:t']")
    deps = [label.get("value") for label in rule.find("list[@name='deps']")]
    assert deps == ["//c:leaf", "//c:out.h", "//c:guarded.txt"]
    assert rule.find("string[@name='text']").get("configurable") == "yes"
    assert rule.find("rule-input[@name='//c:on']") is not None
    assert document.find("*/string[@name='cmd']").get("value") == 'a <b> & "c"\n'
    assert document.find("generated-file").get("generating-rule") == "//b:t"
    assert document.find("source-file/load").get("name") == "//defs:defs.bzl"
    assert document.find("package-group/list/label").get("value") == "//g:inner"


def test_streamed_jsonproto(query):
    done = query("//b:t + //c:guarded.txt", "--output=streamed_jsonproto", "--noimplicit_deps")
    rule, file = map(json.loads, done.out.splitlines())
    attributes = {each["name"]: each for each in rule["rule"]["attribute"]}
    assert attributes["switch"]["booleanValue"] is True
    assert attributes["lists"]["stringListDictValue"] == [{"key": "k", "value": ["1", "2"]}]
    assert attributes["$tool"]["explicitlySpecified"] is False
    assert "//c:on" in rule["rule"]["ruleInput"]
    assert "//defs:tool" not in rule["rule"]["ruleInput"]
    assert file["sourceFile"]["packageGroup"] == ["//g:inner"]


def test_selects_are_kept_on_request(query):
    flags = ["--noproto:flatten_selects", "--proto:output_rule_attrs=text"]
    done = query("//b:t", "--output=streamed_jsonproto", *flags)
    (text,) = json.loads(done.out)["rule"]["attribute"]
    entries = [entry for each in text["selectorList"]["elements"] for entry in each["entries"]]
    assert [entry["stringValue"] for entry in entries] == ["x", "y", "z"]


def test_protocol_buffers(query):
    message = b"\x08\x03\x22\x10" + b"\x0a\x07//b:t.1" + b"\x12\x05//b:t"
    arguments = ["//b:t.1", "--noproto:locations", "--output"]
    assert encode(query(*arguments, "streamed_proto").out) == b"\x14" + message
    assert encode(query(*arguments, "proto").out) == b"\x0a\x14" + message


@pytest.mark.parametrize("output", ["minrank", "graph", "build", "xml", "tree", "mermaid", "proto"])
@pytest.mark.parametrize("text", ["set()", "deps(//o)", "buildfiles(//o + //b:t)"])
def test_empty_and_guessed_answers_can_be_written(query, text, output):
    build = """
load("@far//:defs.bzl", "far_library", "extra")
far_library(name = "o", deps = ["@far//x"] + extra("//a:z"), options = {"a": [1]}, level = 1.5)
filegroup(name = "f", srcs = select({":o": extra()}), tags = extra())
"""
    assert query(text, "--output", output, files={"o/BUILD": build}).exit == 0
    assert query("//o:*", "--output", output).exit == 0


def test_flattened_selects_lose_repeated_labels_and_keep_a_lone_value(cli):
    build = """genrule(name = "x", outs = ["o"], cmd = "a" + select({":k": "b"}),
    srcs = select({":k": ["p", "q"], "//conditions:default": ["q"]}))"""
    rule = ElementTree.fromstring(cli("query :x --output=xml", {"BUILD": build}).out)[0]
    assert rule.find("string[@name='cmd']").get("value") == "ab"
    assert [each.get("value") for each in rule.find("list[@name='srcs']")] == ["//:p", "//:q"]
