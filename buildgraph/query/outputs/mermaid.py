"""A picture as a Mermaid flowchart, which forges and editors draw inside Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator

from buildgraph.query.answer import Answer
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.legibility import crowding, note_fault
from buildgraph.query.outputs.picture import BACK_COLOR, COLORS, Picture, picture_of

_MOST_ARROWS = 500
_MOST_CHARACTERS = 50_000


def mermaid(answer: Answer, form: Format) -> Iterator[str]:
    note_fault(answer, form, picture := picture_of(answer, form), _fault)
    return _lines(picture)


def _fault(picture: Picture) -> str:
    if (count := picture.arrow_count) > _MOST_ARROWS:
        return f"Mermaid draws {_MOST_ARROWS} arrows by default, and this has {count:,}"
    if (count := sum(len(line) + 1 for line in _lines(picture))) > _MOST_CHARACTERS:
        return f"Mermaid reads {_MOST_CHARACTERS:,} characters by default, and this has {count:,}"
    return crowding(picture)


def _lines(picture: Picture) -> Iterator[str]:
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
            is_dotted = arrow.conditions or arrow.is_back or not arrow.weight
            line = f"-{'.' * length}->" if is_dotted else f"-{'-' * length}>"
            caption = f'|"{_escaped(arrow.caption)}"|' if arrow.caption else ""
            yield f"  {ids[key]} {line}{caption} {ids[successor]}"
    drawn = (arrow for arrows in picture.arrows.values() for arrow in arrows.values())
    if back := [str(number) for number, arrow in enumerate(drawn) if arrow.is_back]:
        yield f"  linkStyle {','.join(back)} stroke:{BACK_COLOR}"
    for role in dict.fromkeys(box.role for box in picture.boxes.values()):
        fill, outline = COLORS[role]
        yield f"  classDef {role} fill:{fill},stroke:{outline},color:#202124"


def _escaped(text: str) -> str:
    """Mermaid reads HTML and Markdown in a label. An underscore within a word is safe."""
    unsafe = r"[^\w/:.@, -]|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9])|^-|(?<=[0-9])\.(?= |$)"
    return re.sub(unsafe, lambda found: f"#{ord(found[0])};", text)
