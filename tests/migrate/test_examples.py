"""Every step's examples, and the manual and the schema that are made from them."""

import json
import tomllib
from pathlib import Path

import jsonschema
import pytest

from buildgraph.migrate.manual import example_migration, example_text, generated_files, schema_text
from buildgraph.migrate.step import step_class, step_ops
from tests.support.migration import check_step

PROJECT = Path(__file__).parents[2]
EXAMPLES = [
    pytest.param(op, example, id=f"{op}: {example.title}")
    for op in step_ops()
    for example in step_class(op).examples
]


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(schema_text())
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


@pytest.mark.parametrize(("op", "example"), EXAMPLES)
def test_example(root, validator, op, example):
    migration = example_migration(op, example)
    before = {path: example_text(t) for path, t in {**example.given, **example.before}.items()}
    after = {path: text and example_text(text) for path, text in example.after.items()}
    check_step(root, migration, before, after, example.refused)
    validator.validate(tomllib.loads(migration))


@pytest.mark.parametrize("op", step_ops())
def test_each_step_is_documented(op):
    assert step_class(op).__doc__
    assert any(example.after for example in step_class(op).examples)


def test_generated_files_are_up_to_date():
    for path, content in generated_files().items():
        written = (PROJECT / path).read_text(encoding="utf-8")
        assert written == content, f"{path} is stale: run python -m buildgraph.migrate.manual"


@pytest.mark.parametrize("path", sorted(PROJECT.glob("migrations/**/*.toml")), ids=lambda p: p.stem)
def test_schema_accepts_the_bundled_migrations(validator, path):
    validator.validate(tomllib.loads(path.read_text(encoding="utf-8")))


@pytest.mark.parametrize(
    "wrong",
    [
        {},
        {"step": [{"op": "replace_deps"}]},
        {"step": [{"op": "replace_dep", "from": "//a"}]},
        {"step": [{"op": "replace_dep", "from": "//a", "to": 1}]},
        {"step": [{"op": "replace_dep", "from": "//a", "to": "//b", "wher": "//c"}]},
        {"version": 2, "step": [{"op": "replace_dep", "from": "//a", "to": "//b"}]},
    ],
)
def test_schema_rejects(validator, wrong):
    assert not validator.is_valid(wrong)
