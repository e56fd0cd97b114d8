"""Each check's examples: what it finds, what --fix changes, and that a second run is idle."""

import json

import pytest

from buildgraph.check import checks, manual
from buildgraph.migrate.manual import example_text
from tests.support.tree import read_tree

EXAMPLES = [
    pytest.param(name, example, id=f"{name}: {example.title}")
    for name in checks.ALL
    for example in checks.check_named(name).EXAMPLES
]


def texts(files):
    return {path: example_text(text) for path, text in files.items()}


@pytest.mark.parametrize(("name", "example"), EXAMPLES)
def test_example(cli, root, name, example):
    result = cli(f"check --select {name} --output json", texts(example.files))
    assert result.exit == bool(example.found), result.out + result.err
    findings = json.loads(result.out)["findings"]
    expected = [line.split(" ", 1) for line in example.found]
    assert [f"{f['path']}:{f['line']}" for f in findings] == [place for place, _ in expected]
    for finding, (_, words) in zip(findings, expected, strict=True):
        assert finding["check"] == name
        assert words in " ".join(
            f"{part['path']} {part['message']}" for part in [finding, *finding["notes"]]
        )

    after = read_tree(root) | texts(example.fixed)
    for _ in range(2):
        result = cli(f"check --select {name} --fix")
        assert read_tree(root) == after, result.out
        assert result.exit == bool(example.found and not example.fixed)


def test_the_manual_is_current():
    assert manual.PAGE.read_text("utf-8") == manual.page(), "run: python -m buildgraph.check.manual"
