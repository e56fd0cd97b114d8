"""The pictures in docs/ show the sample as it is today."""

import shlex
import xml.etree.ElementTree as ElementTree

import pytest

from buildgraph.query.answer import evaluate
from buildgraph.query.graph import Graph
from buildgraph.query.outputs import Format
from buildgraph.query.outputs.picture import picture_of
from buildgraph.query.parser import parse
from tests.support.manual import PROJECT

PICTURES = {
    "sample-graph.svg": ("kind(cc_, rdeps(//gemm:all, //third_party/gemmlowp:profiler))", "target"),
    "sample-packages.svg": ("//...", "package"),
}


def drawn(path):
    """The texts of each box and arrow. Their places vary with the release of Graphviz."""
    return {
        group.findtext("{*}title"): [text.text for text in group.iterfind(".//{*}text")]
        for group in ElementTree.parse(path).iterfind(".//{*}g")
        if group.get("class") in ("node", "edge")
    }


@pytest.mark.parametrize("name", PICTURES)
def test_the_picture_is_fresh(cli, make_workspace, name):
    text, group_by = PICTURES[name]
    assert cli("sample .").exit == 0
    answer = evaluate(Graph(make_workspace({})), parse(text))
    boxes, arrows, _ = picture_of(answer, Format(group_by=group_by))
    expected = {key: [b.name] if b.cluster else [b.name, b.detail] for key, b in boxes.items()}
    for tail, heads in arrows.items():
        for head, arrow in heads.items():
            expected[f"{tail}->{head}"] = [arrow.caption] if arrow.caption else []
    command = f"buildgraph query {shlex.quote(text)} --output=svg --group-by {group_by}"
    assert drawn(PROJECT / "docs" / name) == expected, f"in a fresh sample: {command} > {name}"
