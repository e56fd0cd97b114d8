"""Parses TypeScript, JavaScript and tsconfig files. An offset in a tree is that in the text.

The grammar rejects some sound TypeScript, such as `export type *`. A text with an error is
therefore parsed again, with each such construct replaced by a simpler one of the same length. Only
an error that remains is the source's.
"""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

_IMPORT_TYPE = re.compile(r"""(?<![\w$.])import\(\s*(['"])([^'"\n]+)\1\s*\)""")
_NEEDLESS = re.compile(
    r"""(?<=\bexport\s)type(?=\s*\*) | (?<=\bimport\s)defer(?=\s*\*) | \bexport(?=\s+import\s)
    | (?<=['"]\s)(?:with|assert)\s*\{[^{}]*\}
    | \baccessor(?=[ ]+[\w\#$\["']) | \bunique(?=\s+symbol\b) | (?<=\bkeyof\s)readonly\b
    | (?<!declare\s)\bglobal(?=\s*\{) | (?<=[}\]])\?(?=:)
    | (?:(?<=[<,\n])|(?<=[,/\s]\s))(?:in\sout|in|out)(?=\s[A-Z]\w*\s*(?:[,>=]|extends\b))
    | (?<=[\w)])<(?>=>|[^<>`]|<[^<>`]*>)*+>(?=`)""",
    re.VERBOSE,
)
_KEYWORD_AS_NAME = re.compile(
    r"\b(?:any|bigint|boolean|never|number|object|string|symbol|unknown)\b"
    r"|\b(?:abstract|accessor|unique|using)(?=\s*[-.,:;<=>?()])"
)
_LOOP_RESOURCE = re.compile(r"(?<=\()(?:await )?using(?= \w+ of )")
_COMMENT = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
_SIGNATURE_ON_NEW_LINE = re.compile(
    rf"{_COMMENT}|(?<=[\w\])>}}])(\r?\n(?>\s|{_COMMENT})*+)(?<=[ \t])(?=<(?:[A-Z\r\n]|const ))"
)


class Tree(NamedTuple):
    root: Node
    masked_imports: list[tuple[int, int]]
    """The places of the specifiers of those `import("x")` that the tree has as plain names."""

    @property
    def error(self) -> int | None:
        """The offset of the first."""
        node = self.root
        while inner := [child for child in node.children if child.has_error]:
            if node.is_error and inner[0].start_byte > node.start_byte and node.parent:
                break
            node = inner[0]
        return node.start_byte if node.has_error else None


@cache
def _grammar(jsx: bool) -> Language:
    module = tree_sitter_typescript
    return Language(module.language_tsx() if jsx else module.language_typescript())


def parse(text: str, *, jsx: bool = False) -> Tree:
    if not text.isascii():
        text = re.sub(r"[^\0-\x7f]", "_", re.sub(r"[^\S\0-\x7f]|\ufeff", " ", text))
    parser = Parser(_grammar(jsx))
    root = parser.parse(text.encode()).root_node
    if not root.has_error:
        return Tree(root, [])
    simpler = _IMPORT_TYPE.sub(lambda found: "$" * len(found[0]), text)
    simpler = _NEEDLESS.sub(lambda found: re.sub(r"\S", " ", found[0]), simpler)
    simpler = _KEYWORD_AS_NAME.sub(lambda found: found[0].capitalize(), simpler)
    simpler = re.sub(r"default function(?= ?[(<])", "function Default", simpler)
    simpler = _LOOP_RESOURCE.sub(lambda found: "const".ljust(len(found[0])), simpler)
    if not jsx:
        simpler = _SIGNATURE_ON_NEW_LINE.sub(lambda x: x[0][:-1] + ";" if x[1] else x[0], simpler)
    root = parser.parse(simpler.encode()).root_node
    masked = (x for x in _IMPORT_TYPE.finditer(text) if simpler[x.start()] == "$")
    nodes = ((root.descendant_for_byte_range(*x.span()), x.span(2)) for x in masked)
    return Tree(root, [span for node, span in nodes if node and node.type.endswith("identifier")])


def parse_source(path: str, text: str) -> Tree:
    """Only a .ts file has casts in angle brackets, where any other may have JSX."""
    return parse(text, jsx=not path.endswith((".ts", ".mts", ".cts")))
