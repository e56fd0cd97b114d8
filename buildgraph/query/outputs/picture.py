"""An answer as boxes and arrows, for the outputs that people look at."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from buildgraph.loading.labels import DEFAULT_CONDITION, name_of, package_of, shorten
from buildgraph.query.answer import Answer
from buildgraph.query.graph import Graph
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.thinning import spare_arrows
from buildgraph.text.terminal import one_line

COLORS = {
    "library": ("#dbe9f6", "#3d6f9e"),
    "program": ("#dcf0dc", "#3f8545"),
    "test": ("#fdeccc", "#b07a18"),
    "setting": ("#ebe0f5", "#7d5aa6"),
    "file": ("#ffffff", "#9aa0a6"),
    "outside": ("#eeeeee", "#80868b"),
}
"""The fill and the outline of a box of each role."""

_SETTINGS = ("config_setting", "constraint_", "_flag ", "_setting ", "package group", "platform ")
_MOST_CONDITIONS = 3


class Box(NamedTuple):
    name: str
    """Within its cluster, if it has one."""
    detail: str
    role: str
    cluster: str = ""


class Arrow(NamedTuple):
    conditions: tuple[str, ...] = ()
    """The keys of the `select()` branches that hold it; none if it always holds."""
    weight: int = 1
    """How many direct dependencies it stands for: none, if it leads through what is not shown."""

    @property
    def caption(self) -> str:
        if not self.weight:
            return "indirect"
        shown = list(self.conditions[:_MOST_CONDITIONS])
        if more := len(self.conditions) - len(shown):
            shown.append(f"{more} more")
        return ", ".join(shown) or (str(self.weight) if self.weight > 1 else "")


class Picture(NamedTuple):
    boxes: dict[str, Box]
    arrows: dict[str, dict[str, Arrow]]
    """From each box, by the box that they lead to."""
    caption: str = ""

    def clusters(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for key, box in self.boxes.items():
            found.setdefault(box.cluster, []).append(key)
        return found


def picture_of(answer: Answer, form: Format) -> Picture:
    if form.group_by == "package":
        return _of_packages(answer, form.all_arrows)
    return _of_targets(answer)


def _of_targets(answer: Answer) -> Picture:
    graph, edges = answer.graph, answer.edges()
    boxes = {
        node: Box(name_of(node), _kind(graph, node), _role(graph, node), package_of(node))
        for node in edges
    }
    arrows = {node: _arrows(graph, node, edges[node]) for node in edges}
    for node, successors in answer.explored_edges().items():
        for successor in successors:
            arrows[node].setdefault(successor, Arrow(weight=0))
    return Picture(boxes, arrows)


def _arrows(graph: Graph, node: str, successors: list[str]) -> dict[str, Arrow]:
    conditions: dict[str, dict[str | None, None]] = {}
    for link in graph.links(node) if successors else ():
        conditions.setdefault(link.node, {})[link.condition] = None

    def arrow(keys: dict[str | None, None]) -> Arrow:
        if None in keys:
            return Arrow()
        return Arrow(tuple(_short_key(key, package_of(node)) for key in filter(None, keys)))

    return {successor: arrow(conditions.get(successor, {})) for successor in successors}


def _short_key(key: str, package: str) -> str:
    return "default" if key == DEFAULT_CONDITION else shorten(key, package)


def _of_packages(answer: Answer, all_arrows: bool) -> Picture:
    """Beside packages of the main repository, each other repository is one box."""

    def group(node: str) -> str:
        package = package_of(node)
        return package.partition("//")[0] if has_main and node[0] == "@" else package

    edges = answer.edges()
    has_main = any(node[0] != "@" for node in edges)
    weights = Counter((group(node), group(each)) for node in edges for each in edges[node])
    for node, successors in answer.explored_edges().items():
        weights.update({(group(node), group(each)): 0 for each in successors})
    between = {(tail, head): weight for (tail, head), weight in weights.items() if tail != head}
    boxes = {
        name: Box(
            name, f"{size} target{'s' * (size > 1)}", "outside" if name[0] == "@" else "library"
        )
        for name, size in Counter(map(group, edges)).items()
    }
    spare = set() if all_arrows else set(spare_arrows(between, len(boxes)))
    arrows: dict[str, dict[str, Arrow]] = {name: {} for name in boxes}
    for tail, head in sorted(between.keys() - spare):
        arrows[tail][head] = Arrow(weight=between[tail, head])
    if not spare:
        return Picture(boxes, arrows)
    caption = f"{len(spare)} of {len(between)} arrows are left out, since longer paths imply them"
    answer.graph.notes.add(f"{caption}; --all-arrows draws them")
    return Picture(boxes, arrows, caption)


def _kind(graph: Graph, node: str) -> str:
    return one_line(graph.kind(node).removesuffix(" rule"))


def _role(graph: Graph, node: str) -> str:
    kind = graph.kind(node)
    if kind.endswith(" file"):
        return "file"
    if any(word in kind for word in _SETTINGS):
        return "setting"
    if node[0] == "@" or not kind.endswith(" rule"):
        return "outside"
    if kind.endswith(("_test rule", "test_suite rule")):
        return "test"
    return "program" if kind.endswith("_binary rule") else "library"
