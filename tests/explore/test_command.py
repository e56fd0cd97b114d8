import base64
import gzip
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from buildgraph import explore
from buildgraph.cli import exploring
from tests.support.git import commit


@pytest.fixture
def data(cli, shop, tmp_path):
    def run(arguments="", exit=0):
        page = tmp_path / "page.html"
        done = cli(f"explore --out {page} {arguments}", shop)
        assert (done.exit, done.out) == (exit, f"{page}\n"), done.err
        packed = re.search(r'"text/plain">(.*)</script>', page.read_text())[1]
        return json.loads(gzip.decompress(base64.b64decode(packed)))

    return run


def edges(graph):
    labels, words, columns = graph["labels"], graph["words"], graph["edges"]
    names = "sources", "targets", "attributes", "conditions", "files", "lines"
    rows = zip(*(columns[name] for name in names), strict=True)
    return [
        (labels[a], labels[b], words[attribute], words[condition], f"{words[file]}:{line}")
        for a, b, attribute, condition, file, line in rows
    ]


def marks(graph):
    texts = (graph["words"][mark] for mark in graph["marks"])
    return {label: text for label, text in zip(graph["labels"], texts, strict=True) if text}


def test_each_edge_has_its_attribute_condition_and_the_place_of_its_label(data):
    assert edges(data("//app:main + //ui:all")["graphs"]["now"]) == [
        ("//app:main", "//base:log", "deps", "", "defs.bzl:1"),
        ("//app:main", "//ui:window", "deps", "", "app/BUILD:3"),
        ("//ui:colors", "@absent//:palette", "deps", "", "ui/BUILD:12"),
        ("//ui:window", "//base:log", "deps", "", "ui/BUILD:6"),
        ("//ui:window", "//base:table", "srcs", "", "ui/BUILD:5"),
        ("//ui:window", "//ui/gl:context", "deps", "//:gpu", "ui/BUILD:7"),
    ]


@pytest.mark.parametrize(("flags", "holds"), [("--define=gpu=on", True), ("-c opt", False)])
def test_flags_choose_a_configuration(data, flags, holds):
    page = data(f"'deps(//app:main)' {flags}")
    assert ("//ui/gl:context" in page["graphs"]["now"]["labels"]) == holds
    assert page["query"] == f"deps(//app:main) {flags}"


def test_a_migration_gives_both_graphs_and_writes_nothing(data, root):
    page = data("--migration split")
    before, after = page["graphs"]["before"], page["graphs"]["after"]
    assert marks(before) == {"//ui/gl:context": "moves to //gl:context"}
    assert marks(after) == {"//gl:context": "was //ui/gl:context"}
    assert before["edges"]["marked"] == []
    assert [edges(after)[n][:2] for n in after["edges"]["marked"]] == [
        ("//app:main", "//ui:colors")
    ]
    assert not (root / "gl").exists()


def test_the_graph_after_has_what_moved_out_of_the_query(data):
    assert data("//ui/gl/... --migration split")["graphs"]["after"]["labels"] == ["//gl:context"]


def test_since_marks_what_is_affected(data, cli, shop, root):
    cli("query //...", shop)
    commit(root, {})
    shop["ui/gl/BUILD"] = shop["ui/gl/BUILD"].replace(
        "visibility =", 'copts = ["-O3"], visibility ='
    )
    marked = marks(data("--since HEAD")["graphs"]["now"])
    assert set(marked) == {"//app:main", "//app:main_test", "//ui:window", "//ui/gl:context"}


def test_a_broken_package_gives_a_page_that_says_so(data, shop):
    shop["old/BUILD"] = "cc_library(name = missing)"
    page = data(exit=3)
    assert [error.split(":")[:2] for error in page["errors"]] == [["old/BUILD", "1"]]
    assert "//app:main" in page["graphs"]["now"]["labels"]


@pytest.mark.parametrize(
    ("arguments", "exit", "message"),
    [
        ("'kind(java, //...)'", 1, "gives no rule to show"),
        ("//app:mian", 1, "//app:main"),
        ("--migration split --since HEAD", 2, "not both"),
        ("--migration nope", 2, "no such migration"),
        ("--out app/BUILD", 2, "must end in .html"),
        ("--out no/folder.html", 2, "cannot write no/folder.html"),
    ],
)
def test_bad_input_writes_no_page(cli, shop, root, arguments, exit, message):
    done = cli(f"explore --out page.html {arguments}", shop)
    assert (done.exit, done.out) == (exit, "")
    assert message in done.err
    assert not (root / "page.html").exists()


def test_too_many_rules_are_refused(cli, shop, monkeypatch):
    monkeypatch.setattr(exploring, "MOST_RULES", 3)
    done = cli("explore", shop)
    assert done.exit == 2
    assert "a page holds 3: give a narrower query" in done.err


@pytest.mark.slow
@pytest.mark.parametrize("command", ["tsc -p .", "biome ci --error-on-warnings ."])
def test_the_source_of_the_page_passes(command):
    if not shutil.which(command.split()[0]):
        pytest.skip("see .ci/install-compilers")
    folder = Path(explore.__file__).parent
    done = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_each_folder_has_its_hotspots_and_the_first_have_advice(data, shop, root):
    shop["many/BUILD"] = "[cc_test(name = str(n), deps = ['//ui:window']) for n in range(30)]"
    commit(root, shop)
    first, *others = data()["hotspots"]
    assert (first["label"], first["commits"], first["tests"]) == ("//ui:colors", 1, 31)
    assert first["advice"][0].endswith("spares 31 tests and 34 targets")
    assert first["advice"][1] == "buildgraph why --cut //base:log //ui:colors"
    assert sum(each["label"].startswith("//many:") for each in others) == 10
    assert "//app:main" in [each["label"] for each in others]
    assert [each["tests"] for each in data("//ui/gl:all")["hotspots"]] == [31]
