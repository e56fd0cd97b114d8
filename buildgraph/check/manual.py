"""The manual's list of checks, made from their docstrings and from running their first examples.

`python -m buildgraph.check.manual` writes it into docs/.
"""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

from buildgraph.check import checks
from buildgraph.check.outputs import as_text, summary_of
from buildgraph.check.run import run_checks
from buildgraph.check.scope import Scope
from buildgraph.loading.options import Options
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.manual import example_text

PAGE = Path(__file__).parents[2] / "docs" / "check-list.md"

_INTRODUCTION = """\
# The checks

[Checks and the hook](checks.md) says how to run, choose and silence them. This page is made from
the checks' definitions by `python -m buildgraph.check.manual`, and each example runs as a test.

| Check | By default | `--fix` | What it finds |
| --- | --- | --- | --- |"""


def page() -> str:
    lines = [_INTRODUCTION]
    for name in checks.ALL:
        default = "on" if name in checks.DEFAULT else "off"
        fixes = "yes" * any(example.fixed for example in checks.check_named(name).EXAMPLES)
        lines.append(f"| [`{name}`](#{name}) | {default} | {fixes} | {summary_of(name)} |")
    for name in checks.ALL:
        lines += ["", "\n\n".join(_section(name))]
    return "\n".join(lines) + "\n"


def _section(name: str) -> Iterator[str]:
    check = checks.check_named(name)
    example = check.EXAMPLES[0]
    files = {path: example_text(text) for path, text in example.files.items()}
    yield from (f"## {name}", (check.__doc__ or "").strip(), f"Example: {example.title}.")
    shown = (f"# {path}\n{text}".rstrip() for path, text in files.items() if text)
    yield _block("\n\n".join(shown).replace("\ufeff", "<U+FEFF>"))
    with tempfile.TemporaryDirectory() as folder:
        for path, text in {"WORKSPACE": "", **files}.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(text.encode())
        workspace = Workspace(Path(folder), Options(cache=False))
        reports = run_checks(Scope(workspace), [name]).reports
        yield _block("\n".join(as_text(reports, workspace.read_text)))


def _block(text: str) -> str:
    return f"```text\n{text}\n```"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
