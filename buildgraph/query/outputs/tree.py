"""A picture as a tree, for the terminal. The answer to `rdeps` hangs from what is depended on."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from buildgraph.query.answer import Answer
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.picture import Arrow, Picture, picture_of
from buildgraph.query.syntax import Call, Node
from buildgraph.text.terminal import painted

_DEEPEST = 24
"""Below this a branch starts anew at the margin."""
_ANSI = {
    "library": "",
    "program": "32",
    "test": "33",
    "setting": "35",
    "file": "2",
    "outside": "36",
}


def tree(answer: Answer, form: Format) -> Iterator[str]:
    picture = picture_of(answer, form._replace(all_arrows=True))
    if _asks_for_users(answer.expression.root):
        picture = _reversed(picture)
    return _Tree(picture, form.color).lines()


def _asks_for_users(node: Node) -> bool:
    while isinstance(node, Call) and node.function.text in ("attr", "filter", "kind"):
        node = node.arguments[-1]
    return isinstance(node, Call) and node.function.text in ("allrdeps", "rdeps")


def _reversed(picture: Picture) -> Picture:
    arrows: dict[str, dict[str, Arrow]] = {key: {} for key in picture.boxes}
    for key, successors in picture.arrows.items():
        for successor, arrow in successors.items():
            arrows[successor][key] = arrow
    return picture._replace(arrows=arrows)


def _forward(arrows: dict[str, Arrow]) -> list[str]:
    return [key for key, arrow in arrows.items() if not arrow.is_back]


class _Tree:
    def __init__(self, picture: Picture, color: bool) -> None:
        self._boxes, self._arrows, _ = picture
        self._color = color
        self._opened: set[str] = set()

    def lines(self) -> Iterator[str]:
        children = {child for arrows in self._arrows.values() for child in _forward(arrows)}
        # What is left after the true roots is on a cycle, or under one.
        roots = deque(sorted(self._boxes, key=children.__contains__))
        shown: set[str] = set()
        while roots:
            root = roots.popleft()
            if root not in self._opened and (root not in shown or self._arrows[root]):
                yield from self._branch(root, roots, shown)

    def _branch(self, root: str, roots: deque[str], shown: set[str]) -> Iterator[str]:
        pending = [(root, Arrow(), "", "")]
        while pending:
            key, arrow, lead, indent = pending.pop()
            shown.add(key)
            children = list(self._arrows[key].items())
            remark = ""
            if children and key in self._opened:
                children, remark = [], "(see above)"
            elif children and len(indent) >= 4 * _DEEPEST:
                children, remark = [], "(see below)"
                roots.appendleft(key)
            else:
                self._opened.add(key)
            yield painted((lead, "2"), *self._describe(key, arrow, remark), color=self._color)
            for number, (child, arrow) in enumerate(reversed(children)):
                fork, stem = ("├── ", "│   ") if number else ("└── ", "    ")
                pending.append((child, arrow, indent + fork, indent + stem))

    def _describe(self, key: str, arrow: Arrow, remark: str) -> Iterator[tuple[str, str]]:
        box = self._boxes[key]
        yield key, _ANSI[box.role]
        if box.detail != "source file" and not remark:
            yield from [(" ", ""), (f"({box.detail})", "2")]
        if arrow.conditions:
            yield from [(" ", ""), (f"[if {arrow.caption}]", "35")]
        elif not arrow.weight:
            yield from [(" ", ""), (f"[{arrow.caption}]", "2")]
        if arrow.is_back:
            yield from [(" ", ""), ("[back edge]", "31")]
        if remark:
            yield from [(" ", ""), (remark, "2")]
