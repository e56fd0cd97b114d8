"""A picture as DOT, and as the SVG that Graphviz makes of that."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

from buildgraph.diagnostics import BuildgraphError
from buildgraph.query.answer import Answer
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.legibility import crowding, note_fault, remedy
from buildgraph.query.outputs.picture import BACK_COLOR, COLORS, Arrow, Box, Picture, picture_of
from buildgraph.text.terminal import one_line

_FONT = 'fontname="Helvetica,Arial,sans-serif"'
_TURNED_TITLE = r'(class="edge back">\s*<title>)([^<]*?)(&#45;&gt;)([^<]*)'
_MOST_ARROWS = 3000
"""Graphviz takes minutes over more, and nobody can read the result."""


def svg(answer: Answer, form: Format) -> list[str]:
    import subprocess

    picture = picture_of(answer, form)
    if picture.arrow_count > _MOST_ARROWS:
        raise BuildgraphError(
            f"{crowding(picture)}: {remedy(answer, form)}."
            " To draw it all the same, give --output=graph to Graphviz yourself"
        )
    note_fault(answer, form, picture)
    source = "\n".join(dot(picture, turned=True)).encode(errors="replace")
    try:
        done = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, check=False)
    except FileNotFoundError:
        raise BuildgraphError(
            "--output=svg needs Graphviz, and there is no 'dot' on PATH. Install the package"
            " 'graphviz', or use --output=mermaid or --output=tree, which need nothing."
        ) from None
    if done.returncode:
        raise BuildgraphError(f"Graphviz failed: {done.stderr.decode(errors='replace').strip()}")
    text = re.sub(_TURNED_TITLE, r"\1\4\3\2", done.stdout.decode(errors="replace"))
    return text.removesuffix("\n").split("\n")


def dot(picture: Picture, *, turned: bool = False) -> Iterator[str]:
    """Back edges that are `turned` are written from head to tail, and drawn the right way round.

    Graphviz routes them far better so, but a program that reads the DOT would be misled.
    """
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
    yield from _arrows(picture, turned)
    if picture.caption:
        yield f"  label={_text(picture.caption)};"
    yield "}"


def _arrows(picture: Picture, turned: bool) -> Iterator[str]:
    boxes, arrows, _ = picture
    position = {key: number for number, key in enumerate(boxes)}
    for tail, head in ((a, b) for a in arrows for b in arrows[a]):
        style = _arrow_style(arrows[tail][head])
        ends = [quoted(tail), quoted(head)]
        if arrows[tail][head].is_back:
            if not turned:
                style.append("constraint=false")
            elif position[head] < position[tail]:
                style += ["dir=back", "class=back"]
                ends.reverse()
            style += [f'color="{BACK_COLOR}"', f'fontcolor="{BACK_COLOR}"']
        if boxes[tail].cluster != boxes[head].cluster:
            style.append("minlen=3")
        attributes = f" [{', '.join(style)}]" if style else ""
        yield f"  {' -> '.join(ends)}{attributes};"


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
