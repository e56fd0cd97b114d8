"""A picture as a Mermaid flowchart, which forges and editors draw inside Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.query.answer import Answer
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.picture import COLORS, picture_of

_MOST_ARROWS = 500


def mermaid(answer: Answer, form: Format) -> Iterator[str]:
    picture = picture_of(answer, form)
    if (count := sum(map(len, picture.arrows.values()))) > _MOST_ARROWS:
        advice = "narrow the query" if form.group_by == "package" else "try --group-by package"
        answer.graph.notes.add(
            f"Mermaid draws {_MOST_ARROWS} arrows by default, and this has {count:,}: {advice}"
        )
    ids = {key: f"n{number}" for number, key in enumerate(picture.boxes)}
    if picture.caption:
        yield from ["---", f"title: {picture.caption}", "---"]
    yield "flowchart LR"
    for number, (cluster, keys) in enumerate(picture.clusters().items()):
        if cluster:
            yield f'  subgraph p{number}["{_escaped(cluster)}"]'
        for key in keys:
            box = picture.boxes[key]
            text = _escaped(box.name) + ("" if cluster else f"<br/>{box.detail}")
            yield f'  {"  " if cluster else ""}{ids[key]}("{text}"):::{box.role}'
        if cluster:
            yield "  end"
            yield f"  style p{number} fill:#f8f9fa,stroke:#dadce0,color:#202124"
    for key, arrows in picture.arrows.items():
        for successor, arrow in arrows.items():
            length = 1 if picture.boxes[key].cluster == picture.boxes[successor].cluster else 2
            is_dotted = arrow.conditions or not arrow.weight
            line = f"-{'.' * length}->" if is_dotted else f"-{'-' * length}>"
            caption = f'|"{_escaped(arrow.caption)}"|' if arrow.caption else ""
            yield f"  {ids[key]} {line}{caption} {ids[successor]}"
    for role in dict.fromkeys(box.role for box in picture.boxes.values()):
        fill, outline = COLORS[role]
        yield f"  classDef {role} fill:{fill},stroke:{outline},color:#202124"


def _escaped(text: str) -> str:
    """Mermaid reads HTML and Markdown in a label. An underscore within a word is safe."""
    unsafe = r"[^\w/:.@, -]|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9])|^-|(?<=[0-9])\.(?= |$)"
    return re.sub(unsafe, lambda found: f"#{ord(found[0])};", text)
