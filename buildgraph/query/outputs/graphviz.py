"""A picture as DOT, and as the SVG that Graphviz makes of that."""

from __future__ import annotations

import math
from collections.abc import Iterator

from buildgraph.diagnostics import BuildgraphError
from buildgraph.query.answer import Answer
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.picture import COLORS, Arrow, Box, Picture, picture_of
from buildgraph.query.outputs.thinning import arrows_against_the_flow
from buildgraph.text.terminal import one_line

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
    yield f"  graph [bgcolor=white, rankdir=LR, nodesep=0.2, ranksep=0.4, pad=0.2, {_FONT}];"
    yield f'  node [shape=box, style="rounded,filled", fontsize=13, height=0.3, {_FONT}];'
    yield f'  edge [color="#5f6368", fontcolor="#5f6368", arrowsize=0.7, fontsize=11, {_FONT}];'
    for number, (cluster, keys) in enumerate(picture.clusters().items()):
        boxes = [f"{quoted(key)} [{_box_style(key, picture.boxes[key])}];" for key in keys]
        if not cluster:
            yield from (f"  {box}" for box in boxes)
            continue
        yield f"  subgraph cluster_{number} {{"
        yield f'    graph [label={_text(cluster)}, labeljust=r, style="rounded,filled",'
        yield '      color="#dadce0", fillcolor="#f8f9fa"];'
        yield from (f"    {box}" for box in boxes)
        yield "  }"
    yield from _arrows(picture)
    if picture.caption:
        yield f"  label={_text(picture.caption)};"
    yield "}"


def _arrows(picture: Picture) -> Iterator[str]:
    boxes, arrows, _ = picture
    weights = {(tail, head): a.weight for tail in arrows for head, a in arrows[tail].items()}
    of_packages = not any(box.cluster for box in boxes.values())
    turned = arrows_against_the_flow(weights, len(boxes)) if of_packages else set()
    for tail, head in weights:
        style = _arrow_style(arrows[tail][head])
        if (tail, head) in turned:
            style.append("constraint=false")
        if boxes[tail].cluster != boxes[head].cluster:
            style.append("minlen=3")
        attributes = f" [{', '.join(style)}]" if style else ""
        yield f"  {quoted(tail)} -> {quoted(head)}{attributes};"


def quoted(*lines: str) -> str:
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"') for line in lines)
    return '"' + "\\n".join(escaped) + '"'


def _text(*lines: str) -> str:
    """Graphviz reads entities in what it shows."""
    return quoted(*(one_line(line).replace("&", "&amp;") for line in lines))


def _box_style(key: str, box: Box) -> str:
    fill, outline = COLORS[box.role]
    label = _text(box.name) if box.cluster else _text(box.name, box.detail)
    tooltip = _text(f"{key} ({box.detail})")
    return f'label={label}, tooltip={tooltip}, fillcolor="{fill}", color="{outline}"'


def _arrow_style(arrow: Arrow) -> list[str]:
    if arrow.conditions:
        return ["style=dashed", f"label={_text(arrow.caption)}"]
    if arrow.weight > 1:
        return [f"penwidth={1 + math.log10(arrow.weight):.1f}", f'label="{arrow.caption}"']
    return [] if arrow.weight else ["style=dotted"]
