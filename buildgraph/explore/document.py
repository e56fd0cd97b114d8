"""Puts the page's files and its data into one document that asks for nothing else.

The data is compressed and in base64, and the scripts show it only as text, so no label can become
markup. The document's policy forbids every request, and every script but its own.
"""

from __future__ import annotations

import base64
import gzip
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from importlib.resources import files
from itertools import count
from string import Template
from typing import Any

from buildgraph.explore.view import GraphView

_PAGE = files(__package__) / "page"
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
_FOLDER_ORDER = str.maketrans("/:", "\1\0")


def document(views: Mapping[str, GraphView], hotspots: Sequence[object], **about: object) -> str:
    """`about` has the other members of `Data`."""
    data = {"graphs": {name: _columns(view) for name, view in views.items()}, "hotspots": hotspots}
    packed = gzip.compress(json.dumps(data | about, separators=(",", ":")).encode(), 6, mtime=0)
    script, style = _script(), _read("style.css")
    return Template(_read("index.html")).substitute(
        data=_base64(packed),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        style=style,
        style_hash=_base64(hashlib.sha256(style.encode()).digest()),
    )


def _columns(view: GraphView) -> dict[str, Any]:
    """In an order in which each folder's rules, and each rule's edges, are one run."""
    labels = sorted(view.nodes, key=lambda label: label.translate(_FOLDER_ORDER))
    number = {label: n for n, label in enumerate(labels)}
    nodes = [view.nodes[label] for label in labels]
    links = sorted(view.links, key=lambda link: (number[link.source], number[link.target]))
    word: dict[str, int] = defaultdict(count().__next__)
    return {
        "labels": labels,
        "kinds": [word[node.kind] for node in nodes],
        "flags": [x.is_selected + 2 * x.is_test + 4 * x.is_testonly for x in nodes],
        "files": [word[node.file] for node in nodes],
        "lines": [node.line for node in nodes],
        "marks": [word[view.marks.get(label, "")] for label in labels],
        "edges": {
            "sources": [number[link.source] for link in links],
            "targets": [number[link.target] for link in links],
            "attributes": [word[link.attribute] for link in links],
            "conditions": [word[link.condition] for link in links],
            "files": [word[view.links[link][0]] for link in links],
            "lines": [view.links[link][1] for link in links],
            "marked": [n for n, link in enumerate(links) if link in view.marked_links],
        },
        "words": list(word),
    }


def _script() -> str:
    """The modules as one, each after those that it imports. Their top-level names all differ."""
    texts = {x.name: _read(x.name) for x in _PAGE.iterdir() if x.name.endswith(".js")}
    order = TopologicalSorter({name: _IMPORT.findall(texts[name]) for name in sorted(texts)})
    return "".join(_IMPORT.sub("", texts[name]) for name in order.static_order())


def _read(name: str) -> str:
    return (_PAGE / name).read_text("utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
