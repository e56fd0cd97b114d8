import json
import re
import xml.etree.ElementTree as ElementTree

import pytest

from buildgraph.cli.main import run
from buildgraph.query.outputs.wire import delimited
from tests.query.cases import CASES, arguments_of
from tests.query.generator import differences, our_answer
from tests.query.workspace import FILES
from tests.support.bazel import RELEASES, files_for, real_bazel
from tests.support.tree import write_tree

pytestmark = pytest.mark.bazel

EVERYTHING = ["//b:* + //c:* + //g:* + //a:every + //a:named + //env:size", "--noimplicit_deps"]


MODULE = """
module(name = "mine")
bazel_dep(name = "ext")
local_path_override(module_name = "ext", path = "ext")
"""


@pytest.fixture(scope="module", params=RELEASES)
def bazel(tmp_path_factory, request):
    root = tmp_path_factory.mktemp("query").resolve()
    write_tree(root, FILES | files_for(request.param, MODULE))
    if request.param > 7:
        user = FILES["ext/e/BUILD"].replace("@//", "@@//")
        write_tree(root, {"ext/MODULE.bazel": 'module(name = "ext")', "ext/e/BUILD": user})
    with real_bazel(root, release=request.param) as bazel:
        yield bazel


def both(bazel, *arguments):
    code, ours = our_answer(bazel.root, arguments)
    assert code == 0
    return ours, bazel.lines("query", *arguments)


@pytest.mark.parametrize("case", CASES)
def test_the_expected_answers_are_bazels(bazel, case):
    ours, theirs = both(bazel, *arguments_of(case)[1:])
    assert ours == theirs
    assert bazel.release > 7 or theirs == CASES[case].split()


@pytest.mark.parametrize(
    "flags",
    [
        "--output=label_kind --order_output=full",
        "--output=location --consistent_labels",
        "--output=package",
        "--output=minrank --order_output=full",
        "--output=maxrank --order_output=full",
        "--output=graph --order_output=full",
        "--output=graph --order_output=full --nograph:factored",
        "--output=graph --order_output=full --graph:node_limit=50",
    ],
)
@pytest.mark.parametrize(
    "text",
    [
        "deps(//a:named)",
        "deps(//b:t, 1) + //a:z",
        "//a:* + //c:*",
        "kind('sh_|source', deps(//a:every, 3) + //b:*)",
        "rdeps(//..., //c:gen) - //a:quick",
        "same_pkg_direct_rdeps(//a:a + //a:z) + //a:z",
    ],
)
def test_outputs_are_the_same_text(bazel, text, flags):
    ours, theirs = both(bazel, f"filter('^//', {text})", "--noimplicit_deps", *flags.split())
    assert ours == theirs


def test_build_has_the_same_lines(bazel):
    def comparable(lines):
        kept = re.compile(r"(?!# Rule \w+ (is )?defined|#   \S+defs.bzl:\d+:\d+ in <top)").match
        return sorted(filter(kept, lines))

    ours, theirs = both(bazel, *EVERYTHING, "--output=build")
    assert comparable(ours) == comparable(theirs)


def test_xml_has_the_same_elements(bazel):
    def comparable(lines):
        targets = ElementTree.fromstring("\n".join(lines))
        return [
            (target.tag, target.attrib, sorted(ElementTree.tostring(c).strip() for c in target))
            for target in targets
        ]

    ours, theirs = both(bazel, *EVERYTHING, "--output=xml")
    assert comparable(ours) == comparable(theirs)


@pytest.mark.parametrize("flag", ["--noproto:flatten_selects", "--proto:instantiation_stack"])
def test_messages_are_the_same(bazel, flag):
    def comparable(line):
        target = json.loads(line)
        if rule := target.get("rule"):
            rule["attribute"] = [each for each in rule["attribute"] if "hash" not in each["name"]]
        return target

    flags = ["--output=streamed_jsonproto", "--noproto:default_values", flag]
    ours, theirs = both(bazel, *EVERYTHING, *flags)
    assert list(map(comparable, ours)) == list(map(comparable, theirs))


@pytest.mark.parametrize("flag", ["--noproto:flatten_selects", "--proto:instantiation_stack"])
def test_bazels_json_becomes_bazels_bytes(bazel, tmp_path, flag):
    lines = bazel.lines("query", *EVERYTHING, flag, "--output=streamed_jsonproto")
    path = tmp_path / "answer"
    bazel.lines("query", *EVERYTHING, flag, "--output=streamed_proto", f"--output_file={path}")
    assert b"".join(delimited(json.loads(line)) for line in lines) == path.read_bytes()


def test_random_queries(bazel):
    count, seed = (150, 1) if bazel.release == 7 else (50, bazel.release)
    assert differences(bazel.root, bazel.run, count, seed) == []


def test_random_queries_on_the_sample(root):
    assert run(["sample", str(root)]) == 0
    (root / "WORKSPACE").touch()
    with real_bazel(root) as bazel:
        assert differences(root, bazel.run, count=100, seed=2) == []
