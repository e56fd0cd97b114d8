"""The manual's page on the steps, and the JSON Schema, both made from the steps' definitions.

`python -m buildgraph.migrate.manual` writes them into docs/.
"""

from __future__ import annotations

import inspect
import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from buildgraph.diagnostics import decode, encode
from buildgraph.migrate.file import FORMAT_VERSION, Header
from buildgraph.migrate.step import Example, Step, step_class, step_ops
from buildgraph.text.changes import FileChange
from buildgraph.transaction.patch import unified_diff

_Schema = dict[str, Any]

_INTRODUCTION = """\
# Steps

A [migration file](migrations.md#migration-files) is a list of these steps. Every step also takes
`where`, a [query](queries.md) for the targets that it may change; by default that is all of them.

This page is made from the steps' definitions by `python -m buildgraph.migrate.manual`, and each
example runs as a test.
"""


def example_text(text: str) -> str:
    return textwrap.dedent(text).removeprefix("\n")


def example_migration(op: str, example: Example) -> str:
    return f'[[step]]\nop = "{op}"\n{example_text(example.step).rstrip()}\n'


def schema_text() -> str:
    steps = {op: _schema_of(step_class(op)) for op in step_ops()}
    header = _schema_of(Header)
    header["properties"]["version"]["const"] = FORMAT_VERSION
    # With `if` for each op, an editor reports the wrong key, and not "matches none of twenty".
    header["properties"]["step"] |= {
        "minItems": 1,
        "items": {
            "type": "object",
            "required": ["op"],
            "properties": {"op": {"enum": list(steps), "description": "The kind of step."}},
            "allOf": [
                {"if": {"properties": {"op": {"const": op}}, "required": ["op"]}, "then": schema}
                for op, schema in steps.items()
            ],
        },
    }
    del header["properties"]["step"]["default"]
    header |= {"title": "A buildgraph migration", "required": ["step"]}
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", **header}
    return json.dumps(schema, indent=2) + "\n"


def _schema_of(kind: type) -> _Schema:
    """Without references, and without null, which TOML lacks."""
    (reference,), definitions = msgspec.json.schema_components([kind], ref_template="{name}")

    def resolved(part: Any) -> Any:
        if isinstance(part, list):
            return [resolved(each) for each in part if each != {"type": "null"}]
        if not isinstance(part, dict):
            return part
        found = {key: resolved(value) for key, value in part.items() if value is not None}
        if "$ref" in found:
            found = resolved(definitions[found.pop("$ref")]) | found
        if len(found.get("anyOf", ())) == 1:
            found = found.pop("anyOf")[0] | found
        return found

    schema: _Schema = resolved(reference)
    return schema


def steps_page() -> str:
    kinds = {op: step_class(op) for op in step_ops()}
    lines = [_INTRODUCTION, "| Step | What it does |", "| --- | --- |"]
    for op, kind in kinds.items():
        summary = documentation(kind).partition("\n\n")[0]
        lines.append(f"| [`{op}`](#{op}) | {_cell(summary)} |")
    for op, kind in kinds.items():
        lines += ["", f"## {op}", "", documentation(kind), "", *_keys(kind)]
        for example in kind.examples:
            lines += _example(op, example)
    return "\n".join(lines) + "\n"


def documentation(kind: type[Step]) -> str:
    return inspect.cleandoc(kind.__doc__ or "")


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


class Key(NamedTuple):
    name: str
    type: str
    """With its default, or whether it is required."""
    meaning: str


def described_keys(kind: type[Step]) -> Iterator[Key]:
    """`where` comes last."""
    schema = _schema_of(kind)
    for key, about in sorted(schema["properties"].items(), key=lambda each: each[0] == "where"):
        kind_of_value = _type_name(about)
        if key in schema["required"]:
            kind_of_value += ", required"
        elif about.get("default") not in (None, "", [], {}):
            kind_of_value += f", by default `{json.dumps(about['default'])}`"
        if key != "op":
            yield Key(key, kind_of_value, about.get("description", ""))


def _keys(kind: type[Step]) -> Iterator[str]:
    yield from ("| Key | Type | Meaning |", "| --- | --- | --- |")
    for key in described_keys(kind):
        if key.name != "where":
            yield f"| `{key.name}` | {key.type} | {_cell(key.meaning)} |"


def _type_name(schema: _Schema) -> str:
    if "anyOf" in schema:
        return " or ".join(dict.fromkeys(map(_type_name, schema["anyOf"])))
    if "enum" in schema:
        return " or ".join(f"`{json.dumps(value)}`" for value in schema["enum"])
    name: str = schema.get("type", "any")
    return {"array": "list", "object": "table"}.get(name, name)


def _example(op: str, example: Example) -> Iterator[str]:
    yield from ("", f"### {example.title}", "", _block("toml", example_migration(op, example)))
    before = {path: example_text(text) for path, text in example.before.items()}
    for path, text in before.items():
        if path not in example.after:
            yield from ("", f"`{path}`:", "", _block("", text))
    changes = [
        FileChange(
            path,
            encode(before[path]) if path in before else None,
            None if text is None else encode(example_text(text)),
        )
        for path, text in example.after.items()
    ]
    if changes:
        yield from ("", _block("diff", decode(unified_diff(changes, context=1000))))
    if example.refused:
        yield from ("", f"This is refused: `{example.refused}`.")


def _block(language: str, text: str) -> str:
    text = re.sub(r"(?m)^@@.*\n|^ $", "", text) if language == "diff" else text
    return f"```{language}\n{text.rstrip()}\n```"


def generated_files() -> dict[str, str]:
    return {"docs/steps.md": steps_page(), "docs/migration.schema.json": schema_text()}


if __name__ == "__main__":
    for name, content in generated_files().items():
        (Path(__file__).parents[2] / name).write_text(content, encoding="utf-8")
