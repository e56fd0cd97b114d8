"""A picture as DOT, and as the SVG that Graphviz makes of that."""

from __future__ import annotations

import math
from collections.abc import Iterator

from buildgraph.diagnostics import BuildgraphError
from buildgraph.query.answer import Answer
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.picture import COLORS, Arrow, Box, Picture, picture_of

_FONT = 'fontname="Helvetica,Arial,sans-serif"'
_MOST_ARROWS = 3000
"""Graphviz takes minutes over more, and nobody can read the result."""


def svg(answer: Answer, form: Format) -> list[str]:
    import subprocess

    picture = picture_of(answer, form)
    if (count := sum(map(len, picture.arrows.values()))) > _MOST_ARROWS:
        hint = "use --group-by package, or " if form.group_by != "package" else ""
        raise BuildgraphError(
            f"a picture of {len(picture.boxes):,} boxes and {count:,} arrows cannot be read:"
            f" {hint}narrow the query, or give --output=graph to Graphviz yourself"
        )
    source = "\n".join(dot(picture)).encode(errors="replace")
    try:
        done = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, check=False)
    except FileNotFoundError:
        raise BuildgraphError(
            "--output=svg needs Graphviz, and there is no 'dot' on PATH. Install the package"
            " 'graphviz', or use --output=mermaid or --output=tree, which need nothing."
        ) from None
    if done.returncode:
        raise BuildgraphError(f"Graphviz failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace").removesuffix("\n").split("\n")


def dot(picture: Picture) -> Iterator[str]:
    yield "digraph buildgraph {"
    yield f"  graph [rankdir=LR, nodesep=0.2, ranksep=0.6, pad=0.2, fontsize=12, {_FONT}];"
    yield f'  node [shape=box, style="rounded,filled", fontsize=11, height=0.3, {_FONT}];'
    yield f'  edge [color="#5f6368", fontcolor="#5f6368", arrowsize=0.7, fontsize=9, {_FONT}];'
    for number, (cluster, keys) in enumerate(picture.clusters().items()):
        boxes = [f"{quoted(key)} [{_box_style(key, picture.boxes[key])}];" for key in keys]
        if not cluster:
            yield from (f"  {box}" for box in boxes)
            continue
        yield f"  subgraph cluster_{number} {{"
        yield f'    graph [label={_text(cluster)}, labeljust=l, style="rounded,filled",'
        yield '      color="#dadce0", fillcolor="#f8f9fa"];'
        yield from (f"    {box}" for box in boxes)
        yield "  }"
    for key, arrows in picture.arrows.items():
        for successor, arrow in arrows.items():
            yield f"  {quoted(key)} -> {quoted(successor)}{_arrow_style(arrow)};"
    yield "}"


def quoted(*lines: str) -> str:
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"') for line in lines)
    return '"' + "\\n".join(escaped) + '"'


def _text(*lines: str) -> str:
    """Graphviz reads entities in what it shows."""
    return quoted(*(line.replace("&", "&amp;") for line in lines))


def _box_style(key: str, box: Box) -> str:
    fill, outline = COLORS[box.role]
    label = _text(box.name) if box.cluster else _text(box.name, box.detail)
    tooltip = _text(f"{key} ({box.detail})")
    return f'label={label}, tooltip={tooltip}, fillcolor="{fill}", color="{outline}"'


def _arrow_style(arrow: Arrow) -> str:
    if arrow.conditions:
        return f" [style=dashed, label={_text(arrow.caption)}]"
    if not arrow.weight:
        return " [style=dotted]"
    if arrow.weight > 1:
        return f' [penwidth={1 + math.log10(arrow.weight):.1f}, label="{arrow.caption}"]'
    return ""
