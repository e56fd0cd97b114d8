"""The text that still spells an old label or path afterwards: in docs, comments and CI files.

No build is known to read it, or it would have been edited as a reference. So it is only listed,
unless `--mentions` names its file. If it is in the code of a Starlark file or of an input of the
build, the verdict names it too.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Set
from functools import cache, partial

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span
from buildgraph.graph.references.paths import exists
from buildgraph.graph.references.patterns import TREE
from buildgraph.graph.references.text import Word, clue_for, scan
from buildgraph.graph.users import Users
from buildgraph.languages.change import STALE_TEXT
from buildgraph.languages.index import Index
from buildgraph.languages.language import Status
from buildgraph.loading.files import folders_above, is_file, join
from buildgraph.loading.git.repository import GitRepository
from buildgraph.loading.labels import folder_of, name_of, package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.mentions import is_migration
from buildgraph.migrate.restructure.rewording import Rewording
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.starlark import syntax
from buildgraph.text.edits import Edit
from buildgraph.text.lines import line_start
from buildgraph.validate.unchecked import Unchecked

_is_remark = re.compile(r"\s*(?:/?\*|(?:.*\s)?(?:#\s|//\s|/\*))").match
_is_import = re.compile(
    r"\s*(?:import|from|package(?!\s+\w+\s*(?:/[/*].*)?$)|use)\s", re.MULTILINE
).match
"""Go's `package NAME` is none: it says nothing of a folder."""


def leftovers(stages: Stages, deleted: Set[str] = frozenset()) -> Iterator[Diagnostic]:
    """One for each line. `deleted` holds the labels that go."""
    names, after = _OldNames(stages, deleted), stages.now
    starlark, index = set(after.starlark_files()), Index(after)
    is_input = cache(partial(_is_input, after.shared(Users), after))
    text_at = cache(lambda path: after.read_text(path) or "")
    is_skipped = cache(lambda path: is_migration(path, text_at(path)))
    lines: dict[tuple[str, int], list[tuple[Word, str, str]]] = defaultdict(list)
    for word in scan(after, map(stages.moves.path, _tracked(stages.before)), names.clue):
        path, text = word.span.path, text_at(word.span.path)
        line = line_start(text, word.span.start)
        found = None if is_skipped(path) else names.spelt_by(word, bool(_is_import(text, line)))
        if found and not _is_good_import(index, word.span):
            lines[path, line].append((word, *found))
    for (path, line), words in lines.items():
        word, old, _ = words[0]
        is_code = is_input(path) and not _is_remark(text_at(path), line, word.span.start)
        if _is_in_code(after, word.span) if path in starlark else is_code:
            stages.proposal.unchecked.append(Unchecked(path, STALE_TEXT))
        mention = stages.at_start(Diagnostic(f"still says {old}", word.span))
        if all(new for _, _, new in words):
            stages.proposal.rewordings[mention] = [Edit(x.span, new) for x, _, new in words]
        yield mention


def _is_good_import(index: Index, span: Span) -> bool:
    """As `./a.js` is for a file that has become a.ts."""
    path = index.files.path_at(span.path)
    return any(
        each.span.start <= span.start < each.span.end
        and index.meaning(views.of(None), path, each).status is Status.FOUND
        for views in index.views
        if views.language.reads(path) and not views.language.imports_libraries
        for each in index.imports(views.language, path)
    )


def _is_input(users: Users, workspace: Workspace, path: str) -> bool:
    is_used = path.endswith((".diff", ".patch")) or any(users.of(workspace.labels_at(path)))
    return is_used and not path.endswith((".adoc", ".md", ".rst", ".txt"))


def _is_in_code(workspace: Workspace, span: Span) -> bool:
    try:
        file = workspace.syntax(span.path)
    except BuildgraphError:
        return False
    around = [type(x) for x in syntax.walk(file) if x.start <= span.start < x.end] if file else []
    return syntax.String in around and not {syntax.Argument, syntax.Assignment}.isdisjoint(around)


def _tracked(workspace: Workspace) -> list[str]:
    try:
        tracked = GitRepository(workspace.root).tracked()
    except BuildgraphError:  # Without git, every file counts.
        tracked = []
    return [path for path in tracked if not posixpath.isabs(path)] or workspace.all_files()


def _qualified_names(workspace: Workspace, paths: Collection[str]) -> set[str]:
    """With slashes for their dots."""
    names = (x.qualified_names(path) for x in Index(workspace).languages for path in paths)
    return {name.replace(".", "/") for each in names for name in each}


class _OldNames:
    def __init__(self, stages: Stages, deleted: Set[str]) -> None:
        self._before, self._after, self._moves = stages.before, stages.now, stages.moves
        self._new = Rewording(stages)
        moves, files = stages.moves, stages.now.files
        self._files = {x for x in (*moves.files, *stages.proposal.deleted) if not is_file(files, x)}
        self._folders = {each for each in folders_above(self._files) if not files.listing(each)}
        self._modules = {posixpath.splitext(path)[0] for path in self._files} | self._folders
        self._qualified = _qualified_names(self._before, self._files)
        if self._qualified:
            kept = _qualified_names(self._after, moves.files.values())
            self._qualified, self._modules = self._qualified - kept, self._modules - kept
        self._labels = (moves.targets.keys() - moves.targets.values()) | deleted
        rules = (rule for rule in map(stages.before.target, self._labels) if isinstance(rule, Rule))
        programs = (stages.before.own_path(x.label) for x in rules if x.rule_class.executable)
        self._files.update(path for path in programs if not exists(files, path))
        self._repositories = moves.repositories.keys() - moves.repositories.values()
        names = {*self._repositories, *map(name_of, self._labels), *map(folder_of, moves.trees)}
        if "//" in moves.trees:
            names.update(path.partition("/")[0] for path in self._files)
        stems = (posixpath.basename(name).lstrip(".").partition(".")[0] for name in names)
        self.clue = clue_for([*stems, *["//:"] * ("//" in moves.trees)], whole=True)

    def spelt_by(self, word: Word, is_import: bool) -> tuple[str, str] | None:
        """The old name in a word, and the word's new text, if it has one."""
        text, path = word.text, word.span.path
        for name in self._repositories:
            plain = rf"(?:@|external/|^(?=.*/)){re.escape(name)}(?![\w.-])"
            found = re.search(plain, text)
            if found or (text == name and path.endswith("bazelrc")):
                end = found.end() if found else len(text)
                new = text[: end - len(name)] + self._moves.repositories[name] + text[end:]
                return f"@{name}", new
        if word.is_label_like:
            is_old = word.label and self._is_old_label(word.label)
            return (text, self._new.label(word)) if is_old else None
        if text.isidentifier() and not is_import:
            return None
        written, folder = text.partition(":")[0], posixpath.dirname(path)
        if old := self._old_path(written, folder):
            return text, self._with_new_path(text, old, folder)
        return (text, self._new.module(text)) if self._is_old_module(text, is_import) else None

    def _with_new_path(self, text: str, old: str, folder: str) -> str:
        written = text.partition(":")[0].rstrip("/")
        new, rest = self._new.path(old), text.removeprefix(written)
        if new and folder and posixpath.normpath(join(folder, written)) == old:
            return "./" * text.startswith("./") + posixpath.relpath(new, folder) + rest
        return written.removesuffix(old) + new + rest if new and written.endswith(old) else ""

    def _is_old_label(self, label: str) -> bool:
        package = package_of(label)
        if label in self._labels or (label[0] != "@" and folder_of(label) in self._files):
            return True
        if self._moves.package(package) == package or not self._before.may_edit(package):
            return False
        if name_of(label) == TREE:
            return not self._after.package_ids(package)
        was_there = self._before.has_package(package) or folder_of(package) in self._folders
        return was_there and not self._after.has_package(package)

    def _is_old_module(self, word: str, is_import: bool) -> bool:
        dotted = word.replace(".", "/")
        name = dotted.partition(":")[0]
        if "/" not in word and not self._qualified.isdisjoint([name, *folders_above([name])]):
            return True
        if "/" in word or not (is_import or dotted.count("/") > 1):
            return False
        parts = (dotted, *folders_above([dotted]))
        return any(each in self._modules and (is_import or "/" in each) for each in parts)

    def _old_path(self, word: str, folder: str) -> str:
        """From the root, from the file's own folder, or after a variable such as `$ROOT/`."""
        word = word.removeprefix("-I")
        if is_file(self._after.files, posixpath.normpath(join(folder, word))):
            return ""
        parts = [part for part in word.split("/") if part not in ("", ".")]
        tails = ["/".join(parts[start:]) for start in range(len(parts))]
        if len(parts) > 1 and not parts[0].isupper():
            tails.pop()  # `sys/time.h` is not `time.h`.
        for tail in [posixpath.normpath(join(folder, word)), *tails]:
            if tail in self._files:
                return tail if "/" in tail or "." in tail or "/" in word else ""
            if "/" in word and not self._folders.isdisjoint([tail, *folders_above([tail])]):
                return tail
            if self._after.files.listing(posixpath.dirname(tail)) and "/" in tail and tail in tails:
                return ""  # It is a path of the new workspace, and only ends like an old one.
        return ""
