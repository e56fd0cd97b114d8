import json

import pytest

from tests.support.git import change, commit

OLD = """
cc_library(name = "a", deps = [":b"], copts = ["-O2", "-g"], defines = ["A", "B"])
cc_library(name = "b", hdrs = ["b.h"])
"""
NEW = """
package(features = ["layering_check"])
cc_library(
    name = "a",
    deps = select({"@platforms//os:linux": [":c"]}),
    copts = ["-O2", "```"],
    defines = ["B", "A"],
    alwayslink = True,
)
cc_library(name = "c")
"""


@pytest.fixture(autouse=True)
def _repository(root):
    commit(root, {"WORKSPACE": "", "p/BUILD": OLD})
    change(root, {"p/BUILD": NEW})


def test_text(cli):
    assert cli("diff").out.splitlines() == [
        "~ //p (package)",
        '    + features: "layering_check"',
        "~ //p:a (cc_library rule)",
        "    - alwayslink: False",
        "    + alwayslink: True",
        '    - copts: "-g"',
        '    + copts: "```"',
        "    - deps: //p:b",
        "    + deps: //p:c (if @platforms//os:linux)",
        "    ~ defines: rearranged",
        "- //p:b (cc_library rule)",
        "    - hdrs: //p:b.h",
        "+ //p:c (cc_library rule)",
        "Targets: 1 added, 1 removed, 1 changed. Edges: 1 added, 2 removed.",
    ]


def test_markdown_keeps_a_value_inside_its_block(cli):
    out = cli("diff --output markdown").out
    assert "Changed `//p:a` (cc\\_library rule)\n\n````diff\n" in out


def test_json(cli):
    targets = {each["label"]: each for each in json.loads(cli("diff --output json").out)["targets"]}
    assert targets["//p:a"]["edges"] == {
        "added": [{"attribute": "deps", "target": "//p:c", "condition": "@platforms//os:linux"}],
        "removed": [{"attribute": "deps", "target": "//p:b", "condition": None}],
    }


def test_another_spelling_is_no_change(cli, root):
    change(root, {"p/BUILD": "X = ['//p:b']\n" + OLD.replace('[":b"]', "X, alwayslink = False")})
    assert cli("diff")[:2] == (0, "The graph is unchanged.\n")


def test_a_package_that_no_longer_loads(cli, root):
    change(root, {"p/BUILD": "fail('no')"})
    assert cli("diff")[:2] == (7, "")
