"""What a change breaks although every import that a dependency provided keeps its file."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.graph.walk import reachable
from buildgraph.languages.language import UNPARSED, Import, Root
from buildgraph.languages.python.modules import (
    CONFTEST_FILE,
    INIT,
    STANDARD,
    last_name,
    module_path,
)
from buildgraph.languages.python.names import CONFTEST, STRING, USE, Name, kind_of
from buildgraph.loading.files import folders_above

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.languages.python.language import Python
    from buildgraph.loading.model.targets import Rule


class PythonFaults:
    def __init__(self, was: Python, now: Python, change: Change) -> None:
        self._was, self._now, self._change = was, now, change
        self._gone = [path for path in (*change.moved, *change.deleted) if was.reads(path)]

    def find(self) -> Iterator[Diagnostic]:
        yield from self._hidden_modules()
        yield from self._namesakes()
        yield from self._lost_fixtures()
        yield from self._lost_loans()
        self._change.unchecked += self._unchecked()

    def _at(self, path: str, message: str) -> Diagnostic:
        return Diagnostic(message, Span(self._now.files.disk_path(path), 0, 0))

    def _hidden_modules(self) -> Iterator[Diagnostic]:
        """The runfiles come before the standard library, also for the library's own imports."""
        was, now = self._was, self._now
        for old, new in self._change.moved.items():
            is_suspect = now.reads(new) and not STANDARD.isdisjoint(module_path(new).split("/"))
            for top in sorted(_top_names(now, new) - _top_names(was, old)) if is_suspect else ():
                if top in STANDARD and not was.modules.find(Root(0, ""), Name((top,))):
                    yield self._at(new, f"{new} would hide the standard library's '{top}'")

    def _namesakes(self) -> Iterator[Diagnostic]:
        """A folder in the runfiles is a package, and hides the module of the same name."""
        moved = [path for path in self._change.moved.values() if self._now.reads(path)]
        for folder in sorted({*folders_above(moved), *map(module_path, moved)}):
            if _has_namesake(self._now, folder) and not _has_namesake(self._was, folder):
                old = self._change.old_paths.get(f"{folder}.py", "")
                if not (old and _has_namesake(self._was, module_path(old))):
                    yield self._at(f"{folder}.py", f"the package {folder}/ would hide this module")

    def _lost_fixtures(self) -> Iterator[Diagnostic]:
        """pytest loads a conftest.py only for the tests in its folder and below."""
        was, now, change = self._was, self._now, self._change
        has_left = any(posixpath.basename(path) == CONFTEST_FILE for path in self._gone)
        owners = (rule for path in self._gone for rule in was.index.owners(path))
        for old in was.index.rules if has_left else owners:
            conftests = [x.name for x in was.implied_imports(old) if kind_of(x) == CONFTEST]
            for conftest in conftests if now.files.rule(change.label(old.label)) else ():
                folder, name = posixpath.split(file := change.file(conftest))
                is_there = name == CONFTEST_FILE and now.files.is_on_disk(file)
                had = conftest in was.modules.provided(old.label)
                for test in was.index.sources(was, old) if had else ():
                    is_kept = is_there and Root(0, folder).name_of(change.file(test))
                    if not is_kept and was.dependencies.is_served(test, conftest):
                        message = f"this test would lose the fixtures of {conftest}"
                        yield self._at(change.file(test), message)

    def _lost_loans(self) -> Iterator[Diagnostic]:
        """An import works without a dependency if a program has the file for another reason, and
        that of a bare folder if anything in it is there."""
        was, now = self._was, self._now
        files = {*self._gone, *self._dropped_files()}
        stems = {stem for file in files for stem in was.file_stems(file)}
        stems.update(map(posixpath.basename, folders_above(files)))
        rules = filter(now.may_build, now.index.rules) if files else ()
        pairs = [(rule, path) for rule in rules for path in now.index.sources(now, rule)]
        named = set(now.index.scan(now, (path for _, path in pairs), stems))
        for rule, path in (pair for pair in pairs if pair[1] in named):
            for wanted in now.index.imports(now, path):
                ends = now.import_stems(path, wanted)
                is_near = kind_of(wanted) != USE and not stems.isdisjoint(list(ends)[-2:])
                if is_near and (message := self._loss(rule, path, wanted)):
                    yield Diagnostic(message, wanted.span)

    def _dropped_files(self) -> Iterator[str]:
        was, now, change = self._was.views, self._now.views, self._change
        dropped: list[str] = []
        for old, new in ((old.label, new.label) for old, new in change.rules if old):
            kept, has = set(now.targets(new)), now.provision(new).files
            given = was.targets(old)
            dropped += (label for label in given if change.label(label) not in kept)
            yield from (x for x in was.provision(old).files if change.file(x) not in has)
        labels = reachable(dropped, was.targets)
        yield from (x for label in labels for x in was.provision(label).files if self._was.reads(x))

    def _loss(self, rule: Rule, path: str, wanted: Import) -> str:
        was, now, change = self._was, self._now, self._change
        after = now.index.meaning(now.views.of(rule), path, wanted)
        olds = was.index.owners(old_path := self._change.old_paths.get(path, path))
        old = next((x for x in olds if change.label(x.label) == rule.label), None)
        if not old or after.file in now.modules.provided(rule.label):
            return ""
        before = was.index.meaning(was.views.of(old), old_path, wanted)
        file = before.file or self._change.old_paths.get(after.file, "")
        if not file or file in was.modules.provided(old.label):
            return ""
        folder, new_folder = posixpath.dirname(file), posixpath.dirname(after.file)
        had_folder = file.endswith(INIT) and folder in was.modules.provided(old.label)
        if had_folder and new_folder not in now.modules.provided(rule.label):
            return f"{rule.label} imports {folder}/, and would have no file there"
        had, has = self._programs(was, old, file), self._programs(now, rule, after.file)
        users = _users(now, [rule.label])
        for program in sorted({*map(change.label, had)} & users - has):
            return f"{rule.label} imports {file}, which {program} would no longer provide"
        return ""

    def _programs(self, language: Python, importer: Rule, file: str) -> set[str]:
        """Those that have both a rule and a file. A library with no users may be one's part."""
        owners = [rule.label for rule in language.dependencies.owners(file)]
        both = _users(language, [importer.label]) & _users(language, owners)
        used = {edge.target for label in both for edge in language.views.dependencies(label)}
        rules = filter(None, map(language.files.rule, both))
        return {x.label for x in rules if x.rule_class.executable or x.label not in used}

    def _unchecked(self) -> Iterator[tuple[str, str]]:
        """The sources that may import a moved or deleted module by a name that we cannot follow."""
        was, now = self._was, self._now
        owners = [rule.label for path in self._gone for rule in was.index.owners(path)]
        rules = filter(None, (now.files.rule(self._change.label(x)) for x in _users(was, owners)))
        paths = {path for rule in rules for path in now.index.sources(now, rule)}
        for path in now.index.scan(now, paths, ("import_module", "__import__", "run_module")):
            if any(not x.name and kind_of(x) == STRING for x in now.index.imports(now, path)):
                yield path, "imports a computed name"
        stems = {last_name(path) for path in self._gone}
        loose = (x for x, text in now.sources_on_disk() if any(stem in text for stem in stems))
        for path in map(now.files.path_at, loose) if stems else ():
            imports = () if now.index.owners(path) else now.index.imports(now, path)
            if any(each.style == UNPARSED for each in imports):
                yield path, "does not parse"


def _has_namesake(language: Python, folder: str) -> bool:
    if not (language.files.is_on_disk(f"{folder}.py") and language.index.owners(f"{folder}.py")):
        return False
    return any(path.startswith(f"{folder}/") for path, _ in language.sources_on_disk())


def _top_names(language: Python, file: str) -> set[str]:
    rules = language.index.owners(file)
    roots = [root for rule in rules for root in language.views.provision(rule.label).roots]
    return {x[0] for x in language.modules.names(file, [*roots, Root(0, "")] if rules else ())}


def _users(language: Python, labels: list[str]) -> set[str]:
    dependencies = language.views.dependencies
    return language.index.users.above(labels, lambda x: (edge.target for edge in dependencies(x)))
