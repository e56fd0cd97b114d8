"""What a source imports, and what it declares for sources that do not import it.

Only the nodes at a few keywords are looked at, which is far quicker than a walk of the tree.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from buildgraph.diagnostics import Span
from buildgraph.languages.language import Import, When
from buildgraph.languages.typescript.specifiers import (
    FOLDER,
    MODULE,
    PATH,
    TYPED,
    TYPES,
    is_relative,
)
from buildgraph.languages.typescript.syntax import Tree

_KEYWORD = re.compile(r"\b(?:import|from|require|module|jest|vi|URL|templateUrl|styleUrls?)\b|///")
_LOOKUP = re.compile(
    r"(?:require|import\.meta)\.resolve"
    r"|(?:jest|vi)\.(?:(?:do|dont|un|doUn|set|require|import|unstable_)?[mM]ock(?:Module)?"
    r"|(?:require|import)Actual|createMockFromModule)"
)
_REFERENCE = re.compile(r"""///\s*<reference\s+(path|types)\s*=\s*["']([^"'\n]+)["']""")
_COMPUTED = re.compile(r"""["'`](\.\.?/(?:[^"'`$\n]*/)?)[^/"'`$\n]*(?:\$\{|["']\s*\+)""")
_JSDOC = re.compile(r"""(?:(?<=@)import\s[^@'"]*\bfrom\s*|import\()["']([^"'\n]+)["']""")


class Scanner:
    def __init__(self, path: str, text: str, tree: Tree) -> None:
        self._path, self._text, self._tree = path, text, tree
        self._is_script = not path.endswith(TYPED)

    def imports(self) -> list[Import]:
        found = [self._at(*span, MODULE) for span in self._tree.masked_imports]
        for word in _KEYWORD.finditer(self._text):
            node = self._tree.root.descendant_for_byte_range(*word.span())
            if node and node.type == "comment":
                found += self._in_comment(node, word.start())
            elif node and node.byte_range == word.span() and node.type != "string_fragment":
                found += self._at_word(node, word[0])
        return sorted(set(found), key=lambda each: each.span)

    def _in_comment(self, comment: Node, offset: int) -> Iterator[Import]:
        """tsc reads the types in JSDoc only in JavaScript."""
        text, start = self._text, comment.start_byte
        if offset == start and (found := _REFERENCE.match(text, start, comment.end_byte)):
            yield self._at(*found.span(2), PATH if found[1] == "path" else TYPES)
        elif self._is_script and text.startswith("/**", start):
            found = _JSDOC.match(text, offset, comment.end_byte)
            tag = text.rfind("@", start, offset)
            if found and tag >= 0 and (tag == offset - 1 or _is_in_braces(text[tag:offset])):
                yield self._at(*found.span(1), MODULE)

    def _at_word(self, node: Node, word: str) -> Iterator[Import]:
        parent = node.parent
        if parent is None:
            return
        if node.type in ("from", "import") and (after := _next(node)) and after.type == "string":
            yield self._of(after, MODULE)
        elif source := parent.type == "import_require_clause" and _field(parent, "source"):
            yield self._of(source, MODULE)
        elif word == "module" and (name := _field(parent, "name")) and name.type == "string":
            if is_relative((augmented := self._of(name, MODULE)).name):
                yield augmented
        elif word == "URL":
            given = _arguments(parent) if parent.type == "new_expression" else []
            if len(given) == 2 and given[1].text == b"import.meta.url":
                yield from self._paths(given[:1], When.PROBED)
        elif word.endswith(("Url", "Urls")):
            if (value := _field(parent, "value")) and _is_in_decorator(parent):
                listed = value.named_children if value.type == "array" else [value]
                yield from self._paths(listed, When.ALWAYS)
        elif word in ("import", "require", "jest", "vi"):
            yield from self._in_call(node, word)

    def _in_call(self, node: Node, word: str) -> Iterator[Import]:
        function, call = node, node.parent
        while call and call.type in ("meta_property", "member_expression", "import"):
            function, call = call, call.parent
        name = self._text[function.start_byte : function.end_byte]
        is_import = name in ("import", "require")
        if call and call.type == "call_expression" and (is_import or _LOOKUP.fullmatch(name)):
            for argument in _arguments(call)[:1]:
                is_guarded = word == "require" and _is_guarded(call)
                yield self._of(argument, MODULE, When.SOMETIMES if is_guarded else When.ALWAYS)
                if start := _COMPUTED.match(self._text, *argument.byte_range):
                    yield self._at(*start.span(1), FOLDER, When.PROBED)

    def _paths(self, nodes: list[Node], when: When) -> Iterator[Import]:
        found = (self._of(node, PATH, when) for node in nodes)
        return (each for each in found if each.name and not re.match(r"/|\w+:", each.name))

    def _of(self, node: Node, style: str, when: When = When.ALWAYS) -> Import:
        parts = [child.type for child in node.named_children]
        if node.type in ("string", "template_string") and parts == ["string_fragment"]:
            return self._at(node.start_byte + 1, node.end_byte - 1, style, when)
        return Import("", style, when, Span(self._path, *node.byte_range))

    def _at(self, start: int, end: int, style: str, when: When = When.ALWAYS) -> Import:
        return Import(self._text[start:end], style, when, Span(self._path, start, end))

    def is_global(self) -> bool:
        """Whether it declares names or modules that a source can use without importing it."""
        top = [x for x in self._tree.root.named_children if x.type != "comment"]
        ambient = (x.children[1] for x in top if x.type == "ambient_declaration")
        if any(x.type in ("global", "module", "statement_block") for x in ambient):
            return True
        if any(x.type in ("import_statement", "export_statement") for x in top):
            return bool(re.search(r"\bexport\s+as\s+namespace\b", self._text))
        is_common_js = self._is_script and re.search(r"\bexports\b|\brequire\(", self._text)
        return bool(top) and not is_common_js


def _field(node: Node, name: str) -> Node | None:
    return node.child_by_field_name(name)


def _next(node: Node) -> Node | None:
    after = node.next_sibling
    while after and after.type == "comment":
        after = after.next_sibling
    return after


def _arguments(call: Node) -> list[Node]:
    given = _field(call, "arguments")
    return [x for x in given.named_children if x.type != "comment"] if given else []


def _is_in_braces(before: str) -> bool:
    return before.count("{") > before.count("}") and not before.startswith("@example")


def _is_in_decorator(pair: Node) -> bool:
    """As in `@Component({templateUrl: ...})`."""
    node: Node | None = pair
    for kind in ("object", "arguments", "call_expression", "decorator"):
        node = node.parent if node and node.parent and node.parent.type == kind else None
    return node is not None


def _is_guarded(call: Node) -> bool:
    node = call.parent
    while node and node.type != "try_statement":
        node = node.parent
    return node is not None
