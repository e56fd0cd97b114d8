"""Edits the labels that `relabel` passes over, as no target's attribute shows that they change."""

from __future__ import annotations

from buildgraph.edit.labels.occurrences import expansions
from buildgraph.edit.labels.unreached import is_anchored, keyword_around
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.literals import strings_in
from buildgraph.edit.starlark.tree import called_name
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import LabelError, package_of, shorten
from buildgraph.migrate.restructure.moves import Moves
from buildgraph.migrate.restructure.respelling import Respelling
from buildgraph.migrate.restructure.scanning import definition_files
from buildgraph.starlark import syntax
from buildgraph.starlark.errors import StarlarkError


class OtherLabels:
    def __init__(self, editors: Editors, moves: Moves, respelling: Respelling) -> None:
        self._editors, self._moves, self._respelling = editors, moves, respelling
        self._workspace = editors.workspace
        self._evaluated = set(self._workspace.starlark_files())
        self._own_names = [
            f"@{old}//" for old in moves.repositories if respelling.is_own(f"@{old}")
        ]

    def edit(self) -> None:
        for path in filter(self._may_hold_one, definition_files(self._workspace)):
            try:
                editor = self._editors[path]
            except StarlarkError:
                if path in self._evaluated or "BUILD" not in path:
                    raise
                continue  # A template for a BUILD file, which is listed with the mentions.
            for string, text in strings_in(editor.tree.file):
                span = editor.span(string)
                if span not in self._respelling.handled and (
                    "/" in text or ":" in text or "@" in text or ".bzl" in text
                ):
                    chain = editor.tree.covering(string)
                    if (new := self._new_text(editor, chain, text)) is not None:
                        self._respelling.handled.add(span)
                        if new != text:
                            editor.replace_string(
                                string, new, sort=keyword_around(chain) == "packages"
                            )

    def _may_hold_one(self, path: str) -> bool:
        text = self._workspace.read_text(path) or ""
        signs = ("package_group", "\nvisibility(", *self._own_names)
        is_special = path not in self._evaluated or any(sign in "\n" + text for sign in signs)
        is_special |= any(is_bzl_file(old) for old in self._moves.targets)
        return bool(self._new_home(path)) or (is_special and self._respelling.may_spell(path, text))

    def _new_home(self, path: str) -> str | None:
        """The package to which a .bzl file goes without its neighbours, if it does."""
        label = self._workspace.label_at(path) if path in self._moves.files else None
        home = package_of(self._moves(label)) if label else None
        return home if label and home != self._moves(package_of(label)) else None

    def _new_text(self, editor: Editor, chain: list[syntax.Node], text: str) -> str | None:
        """None for a string that is not one of these."""
        path, respelling = editor.path, self._respelling
        calls = [called_name(node) for node in chain if isinstance(node, syntax.Call)]
        if calls == ["visibility"] or (
            "package_group" in calls and keyword_around(chain) == "packages"
        ):
            package = respelling.respelt(text.removeprefix("-") + ":").removesuffix(":")
            return "-" * text.startswith("-") + package
        if any(found[1].startswith(tuple(self._own_names)) for found in expansions(text)):
            return respelling.respelt_everywhere(text)
        if path not in self._evaluated:
            # In the files of another repository, `//a` is a package of that one.
            is_ours = path.startswith(("WORKSPACE", "MODULE.")) or path.endswith(".MODULE.bazel")
            return self._whole(text) if text.startswith(("@", "//") if is_ours else "@") else None
        home, is_load = self._new_home(path), isinstance(chain[-2], syntax.Load)
        is_bare = is_load and not text.startswith((":", "@", "/"))
        if is_bare or (home and text.startswith(":") and is_anchored(chain)):
            package = package_of(self._workspace.label_at(path) or "//")
            label = self._moves(f"{package}:{text.removeprefix(':')}")
            return respelling.spelling(label, shorten(label, home or self._moves(package)), text)
        return None

    def _whole(self, text: str) -> str:
        try:
            label = self._workspace.parse_label(text)
        except LabelError:
            return self._respelling.respelt(text)
        new = self._moves(label)
        if new == label:
            return self._respelling.respelt(text)
        return self._respelling.spelling(new, shorten(new), text)
