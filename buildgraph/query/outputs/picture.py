"""An answer as boxes and arrows, for the outputs that people look at."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from buildgraph.loading.labels import DEFAULT_CONDITION, name_of, package_of, shorten
from buildgraph.query.answer import Answer
from buildgraph.query.graph import Graph
from buildgraph.query.outputs.format import Format
from buildgraph.query.outputs.thinning import back_edges, spare_arrows, users_first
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

BACK_COLOR = "#c5221f"

_SETTINGS = ("config_setting", "constraint_", "_flag ", "_setting ", "package group", "platform ")
_MOST_CONDITIONS = 3
_BACK_EDGES = "Red arrows are back edges, which close a cycle"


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
    is_back: bool = False
    """Whether it points against the layering of groups."""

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

    @property
    def arrow_count(self) -> int:
        return sum(map(len, self.arrows.values()))

    def clusters(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for key, box in self.boxes.items():
            found.setdefault(box.cluster, []).append(key)
        return found


def picture_of(answer: Answer, form: Format) -> Picture:
    if form.group_by == "target":
        return _of_targets(answer)
    picture = of_groups(answer, form.group_by, form.all_arrows)
    if left_out := picture.caption.partition(_BACK_EDGES)[0].removesuffix(". "):
        answer.graph.notes.add(f"{left_out}; --all-arrows draws them")
    return picture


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


def groups_of(nodes: Collection[str], grouping: str) -> dict[str, str]:
    """Each package's group. Beside the main repository's, each other repository is one."""
    has_main = any(node[0] != "@" for node in nodes)
    depth = None if grouping == "package" else int(grouping.removeprefix("dir:"))

    def group(package: str) -> str:
        repository, _, folder = package.partition("//")
        if has_main and repository:
            return repository
        return f"{repository}//{'/'.join(folder.split('/')[:depth])}"

    return {package: group(package) for package in set(map(package_of, nodes))}


def of_groups(answer: Answer, grouping: str, all_arrows: bool) -> Picture:
    edges, groups = answer.edges(), groups_of(answer.nodes, grouping)
    group = {node: groups[package_of(node)] for node in edges}
    weights = Counter((group[node], group[each]) for node in edges for each in edges[node])
    for node, successors in answer.explored_edges().items():
        weights.update({(group[node], group[each]): 0 for each in successors})
    between = {(tail, head): weight for (tail, head), weight in weights.items() if tail != head}
    sizes, packages = Counter(group.values()), Counter(groups.values())
    back = back_edges(between, len(sizes))
    spare = set() if all_arrows else spare_arrows(between, back, len(sizes))
    names = users_first(list(sizes), between, back)
    boxes = {name: _group_box(name, sizes[name], packages[name]) for name in names}
    arrows: dict[str, dict[str, Arrow]] = {name: {} for name in boxes}
    for tail, head in sorted(between.keys() - spare):
        arrows[tail][head] = Arrow(weight=between[tail, head], is_back=(tail, head) in back)
    left_out = f"{len(spare)} of {len(between)} arrows are left out, since longer paths imply them"
    return Picture(boxes, arrows, ". ".join([left_out] * bool(spare) + [_BACK_EDGES] * bool(back)))


def _group_box(name: str, targets: int, packages: int) -> Box:
    detail = f"{targets} target{'s' * (targets > 1)}"
    if name[0] == "@":
        return Box(name, detail, "outside")
    return Box(name, detail + f" in {packages} packages" * (packages > 1), "library")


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
