"""What a move or a deletion breaks although every import keeps its file."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.languages.language import Root
from buildgraph.languages.python.modules import INIT, STANDARD
from buildgraph.languages.python.names import CONFTEST, USE, Name, kind_of
from buildgraph.loading.files import folders_above

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.languages.python.language import Python


def faults(was: Python, now: Python, change: Change) -> Iterator[Diagnostic]:
    yield from _hidden_modules(was, now, change)
    yield from _lost_fixtures(was, now, change)
    yield from _lost_folders(was, now, change)


def _hidden_modules(was: Python, now: Python, change: Change) -> Iterator[Diagnostic]:
    """The runfiles come before the standard library, also for the library's own imports."""

    def tops(language: Python, file: str) -> set[str]:
        rules = language.index.owners(file)
        roots = [root for rule in rules for root in language.views.provision(rule.label).roots]
        names = language.modules.names(file, [*roots, Root(0, "")] if rules else ())
        return {parts[0] for parts in names} & STANDARD

    for old, new in change.moved.items():
        is_suspect = now.reads(new) and not STANDARD.isdisjoint(new[:-3].split("/"))
        for top in sorted(tops(now, new) - tops(was, old)) if is_suspect else ():
            if not was.modules.find(Root(0, ""), Name((top,))):
                message = f"{new} would hide the standard library's '{top}'"
                yield Diagnostic(message, Span(now.files.disk_path(new), 0, 0))


def _lost_fixtures(was: Python, now: Python, change: Change) -> Iterator[Diagnostic]:
    """pytest loads a conftest.py only for the tests in its folder and below."""
    gone = [x for x in (*change.moved, *change.deleted) if was.reads(x)]
    has_left = any(posixpath.basename(path) == "conftest.py" for path in gone)
    for old in was.index.rules if has_left else (x for y in gone for x in was.index.owners(y)):
        new = now.files.rule(change.label(old.label))
        conftests = [x.name for x in was.implied_imports(old) if kind_of(x) == CONFTEST]
        for conftest in conftests if new else ():
            file = change.file(conftest)
            is_there = file.endswith("conftest.py") and now.files.is_on_disk(file)
            for test in was.index.sources(was, old):
                path = change.file(test)
                is_kept = is_there and Root(0, posixpath.dirname(file)).name_of(path)
                had = conftest in was.modules.provided(was.views, old.label)
                if had and not is_kept and was.dependencies.is_served(test, conftest):
                    message = f"this test would lose the fixtures of {conftest}"
                    yield Diagnostic(message, Span(now.files.disk_path(path), 0, 0))


def _lost_folders(was: Python, now: Python, change: Change) -> Iterator[Diagnostic]:
    """A bare folder is no rule's file, so nothing else tells that its importer has lost it."""
    listing = now.index.workspace.files.listing
    left = folders_above([*change.moved, *change.deleted])
    gone = {posixpath.basename(x) for x in left if not listing(now.files.disk_path(x))}
    old_paths = {new: old for old, new in change.moved.items()}
    rules = filter(now.may_build, now.index.rules) if gone else ()
    owners = {path: rule for rule in rules for path in now.index.sources(now, rule)}
    for path in now.index.scan(now, owners, gone):
        olds = was.index.owners(old_path := old_paths.get(path, path))
        for wanted in now.index.imports(now, path) if olds else ():
            if kind_of(wanted) == USE or gone.isdisjoint(now.import_stems(path, wanted)):
                continue
            before = was.resolve(was.views.of(olds[0]), old_path, wanted)
            after = now.index.meaning(now.views.of(owners[path]), path, wanted)
            is_folder = before.file.endswith(INIT) and not before.declared
            is_lost = is_folder and after.file not in (before.file, change.file(before.file))
            if is_lost and not after.declared:
                folder = posixpath.dirname(before.file)
                yield Diagnostic(f"this imports {folder}/, which would be gone", wanted.span)
