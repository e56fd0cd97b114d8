"""The places that still spell an old label or path once a move is made."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span
from buildgraph.loading.files import folders_above, is_file, join, scan_text
from buildgraph.loading.git.repository import Repository
from buildgraph.loading.labels import LabelError, folder_of, name_of
from buildgraph.migrate.restructure.moves import Moves, top_of
from buildgraph.text.lines import line_start, next_line

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_word = re.compile(r"[\w@/:.+~-]+")
_label = re.compile(r"(?:@[\w.-]*)?(?<![:/\w])//[\w/.+:-]*|@[\w.-]+//[\w/.+:-]*")
_pieces = re.compile(r"[\w-]+").findall
_move_step = re.compile(r"""^\s*op\s*=\s*["']move["']""", re.MULTILINE)
_import = re.compile(r"\s*(?:import|from|package|use)\s")
_FEW_KEYS = 20


class Mentions:
    def __init__(self, before: Workspace, after: Workspace, moves: Moves) -> None:
        self._before, self._after, self._moves = before, after, moves
        self._gone = {path for path in moves.files if not is_file(after.files, path)}
        self._gone_folders = {
            folder for folder in folders_above(self._gone) if not after.files.listing(folder)
        }
        self._modules = {posixpath.splitext(path)[0] for path in self._gone} | self._gone_folders
        self._labels = moves.targets.keys() - moves.targets.values()
        self._repositories = moves.repositories.keys() - moves.repositories.values()
        names = {*self._repositories, *map(name_of, self._labels), *map(folder_of, moves.trees)}
        if "//" in moves.trees:
            names.update(path.partition("/")[0] for path in self._gone)
        self._keys = {key for name in names for key in _pieces(posixpath.basename(name))[:1]}
        """A piece of each old name, one of which a word must have to be worth a look."""
        self._is_suspect = cache(self._has_key)

    def find(self) -> Iterator[Diagnostic]:
        """One for each line. Their places are those of the new workspace."""
        for path in map(self._moves.path, self._tracked()):
            text = scan_text(self._after.files, path)
            if not (path.endswith(".toml") and _move_step.search(text)):
                yield from self._in_file(path, text)

    def _in_file(self, path: str, text: str) -> Iterator[Diagnostic]:
        old_name, listed = cache(self._old_name), -1
        for word in self._suspects(text):
            line = text.rfind("\n", 0, word.start()) + 1
            is_import = bool(_import.match(text, line))
            if line != listed and (old := old_name(word[0].rstrip(":"), path, is_import)):
                listed = line
                yield Diagnostic(f"still says {old}", Span(path, *word.span()))

    def _suspects(self, text: str) -> Iterator[re.Match[str]]:
        """A few keys are searched for, so that only their lines are split into words."""
        stretches: Iterable[tuple[int, int]] = ()
        if len(self._keys) < _FEW_KEYS:
            clues = [*self._keys, *["//:"] * ("//" in self._moves.trees)]
            stretches = sorted({line for clue in clues for line in _lines_with(clue, text)})
        elif any(map(self._is_suspect, set(_word.findall(text)))):
            stretches = [(0, len(text))]
        words = (word for stretch in stretches for word in _word.finditer(text, *stretch))
        return (word for word in words if self._is_suspect(word[0]))

    def _has_key(self, word: str) -> bool:
        is_root = "//" in self._moves.trees and "//:" in word
        return is_root or not self._keys.isdisjoint(_pieces(word.removeprefix("-I")))

    def _tracked(self) -> list[str]:
        try:
            repository = Repository(self._before.root)
        except BuildgraphError:  # Without git, every file counts.
            return self._before.all_files()
        tracked = [path for path in repository.tracked() if not posixpath.isabs(path)]
        return tracked or self._before.all_files()

    def _old_name(self, word: str, path: str, is_import: bool) -> str | None:
        word = word if word.endswith("/...") else word.rstrip(".")
        for name in self._repositories:
            plain = rf"(?:@|external/|^(?=.*/)){re.escape(name)}(?![\w.-])"
            if re.search(plain, word) or (word == name and path.endswith("bazelrc")):
                return f"@{name}"
        if word.isidentifier() and not is_import:
            return None
        if label := _label.search(word):
            return label[0] if self._is_old_label(label[0]) else None
        if word.startswith(":"):
            own = self._after.label_at(path) or "//:"
            return word if own.partition(":")[0] + word in self._labels else None
        if self._is_old_path(word.partition(":")[0], posixpath.dirname(path)):
            return word
        dotted = word.replace(".", "/")
        if "/" not in word and (is_import or dotted.count("/") > 1):
            parts = (dotted, *folders_above([dotted]))
            if any(each in self._modules and (is_import or "/" in each) for each in parts):
                return word
        return None

    def _is_old_label(self, text: str) -> bool:
        top = top_of(text)
        try:
            label = self._before.parse_label(text.rstrip("/") if top is None else top + ":all")
        except LabelError:
            return False
        package = label.partition(":")[0]
        if label in self._labels or folder_of(label) in self._gone:
            return not label.startswith("@")
        if self._moves.package(package) == package or label.startswith("@"):
            return False
        if top is not None:
            return not self._after.package_ids(package)
        was_there = self._before.has_package(package) or folder_of(package) in self._gone_folders
        return was_there and not self._after.has_package(package)

    def _is_old_path(self, word: str, folder: str) -> bool:
        """From the root, from the file's own folder, or after a variable such as `$ROOT/`."""
        word = word.removeprefix("-I")
        if is_file(self._after.files, posixpath.normpath(join(folder, word))):
            return False
        parts = [part for part in word.split("/") if part not in ("", ".")]
        tails = ["/".join(parts[start:]) for start in range(len(parts))]
        if len(parts) > 1 and not parts[0].isupper():
            tails.pop()  # `sys/time.h` is not `time.h`.
        for tail in [posixpath.normpath(join(folder, word)), *tails]:
            if tail in self._gone:
                return "/" in tail or "." in tail or "/" in word
            if "/" in word and not self._gone_folders.isdisjoint([tail, *folders_above([tail])]):
                return True
            if self._after.files.listing(posixpath.dirname(tail)) and "/" in tail and tail in tails:
                return False  # It is a path of the new workspace, and only ends like an old one.
        return False


def _lines_with(clue: str, text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (offset := text.find(clue, end)) >= 0:
        end = next_line(text, offset)
        yield line_start(text, offset), end
