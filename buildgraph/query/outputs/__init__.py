"""The output formats. Each is a function that gives lines, and is imported only when it is used."""

from __future__ import annotations

import importlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from buildgraph.query.outputs.format import Format

if TYPE_CHECKING:
    from buildgraph.query.answer import Answer

__all__ = ["BINARY", "CONFIGURED", "ESCAPED", "OUTPUTS", "PICTURES", "Format", "render"]

OUTPUTS = {
    "label": "lists.label",
    "label_kind": "lists.label_kind",
    "location": "lists.location",
    "package": "lists.package",
    "minrank": "ranks.minrank",
    "maxrank": "ranks.maxrank",
    "graph": "graph.graph",
    "build": "build.build",
    "xml": "xml.xml",
    "streamed_jsonproto": "messages.streamed_jsonproto",
    "proto": "wire.proto",
    "streamed_proto": "wire.streamed_proto",
    "tree": "tree.tree",
    "mermaid": "mermaid.mermaid",
    "svg": "graphviz.svg",
}
CONFIGURED = {name: f"configured.{name}" for name in ("jsonproto", "proto", "streamed_proto")}
"""Those that `cquery` has in their place, or besides."""
PICTURES = ("tree", "mermaid", "svg", "graph")
"""The outputs that take --group-by."""
ESCAPED = ("tree", "jsonproto", "streamed_jsonproto")
"""The outputs that may be escaped for a terminal. In the others, labels must stay exact."""
BINARY = ("proto", "streamed_proto")
"""The outputs that give no lines, but pieces to be written with nothing between them."""


def render(answer: Answer, form: Format) -> Iterable[str]:
    outputs = OUTPUTS if answer.graph.unconfigured else OUTPUTS | CONFIGURED
    module, _, function = outputs[form.output].partition(".")
    lines: Iterable[str] = getattr(importlib.import_module(f"{__name__}.{module}"), function)(
        answer, form
    )
    return lines
