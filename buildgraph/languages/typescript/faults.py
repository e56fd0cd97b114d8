"""What a change can break although every import that we can resolve keeps its file."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.languages.directives import glob_matcher
from buildgraph.languages.language import When
from buildgraph.languages.typescript.configs import ERROR, beside
from buildgraph.languages.typescript.modules import Modules, is_copying
from buildgraph.languages.typescript.specifiers import FOLDER, MODULE, TYPED
from buildgraph.loading.labels import package_of

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.loading.model.targets import Rule

_COPIED = ("assets", "entry_point", "src", "srcs", "tsconfig", "types")
_may_compute = re.compile(r"""\b(?:import|require)\b[.\w]*\(\s*+(?!(['"])[^'"\n]*\1\s*\))""").search


class TypeScriptFaults:
    def __init__(self, before: Modules, after: Modules, change: Change) -> None:
        self._before, self._after, self._change = before, after, change
        self._was, self._now = before.views, after.views
        self._gone = [x for x in (*change.moved, *change.deleted) if before.file_stems(x)]

    def faults(self) -> Iterator[Diagnostic]:
        for old, new in self._change.rules:
            if is_copying(new):
                yield from self._foreign_files(old, new)
            if self._after.builds(new):
                yield from self._left_out(old, new)
                yield from self._lost_packages(old, new) if old and self._gone else ()
        for rule in self._reached:
            config = self._after.configs.of(rule, "") if "tsconfig" in rule.attrs else None
            for error in config.entries(ERROR) if config else ():
                message = f"does not parse, and the change may reach what {rule.label} imports"
                yield Diagnostic(f"this tsconfig {message}", error.span)

    @cached_property
    def _reached(self) -> list[Rule]:
        """The rules that change, and the users of those that lose or rename a file."""
        language = self._after
        rules = [new for _, new in self._change.rules if language.may_build(new)]
        if not (rules and self._gone):
            return rules
        edges = language.index.users.walk(rule.label for rule in rules)
        labels = dict.fromkeys([*(x.label for x in rules), *(edge.source for edge in edges)])
        found = (language.files.rule(label) for label in labels if ":" in label)
        return [rule for rule in found if rule and language.may_build(rule)]

    def _foreign_files(self, old: Rule | None, new: Rule) -> Iterator[Diagnostic]:
        had = set(map(self._change.file, _foreign(self._before, old))) if old else set()
        for path in sorted(_foreign(self._after, new) - had):
            message = f"{new.label} would take {path} from another package, which rules_js refuses"
            yield Diagnostic(message, new.span)

    def _left_out(self, old: Rule | None, new: Rule) -> Iterator[Diagnostic]:
        """`ts_project` compiles only those of its sources that its tsconfig takes in."""
        before, after = self._before, self._after
        for path in after.index.sources(after, new):
            if path.endswith(TYPED) and not _takes(after, new, path):
                was = self._change.old_paths.get(path, path)
                if not (old and was in before.files.of(old)) or _takes(before, old, was):
                    config = after.configs.of(new, path)
                    keys = "include", "files", "exclude"
                    spans = (entry.span for key in keys for entry in config.entries(key))
                    yield Diagnostic(
                        f"{new.label} would not compile {path}, which this tsconfig leaves out",
                        next(spans, Span(config.path, 0, 0)),
                        (Note("add it to 'include' or 'files' first"),),
                    )

    def _lost_packages(self, old: Rule, new: Rule) -> Iterator[Diagnostic]:
        """A link to a package serves only the folders below it."""
        if old.label == new.label:
            return
        before, after = self._before.index, self._after.index
        had = self._was.libraries(old.label)
        kept = {x.subject for use in after.uses(self._now.of(new)) for x in after.needs(use)}
        for use in before.uses(self._was.of(old)):
            path = use.path and self._change.file(use.path)
            is_outside = use.wanted.when is When.ALWAYS and not use.found.files
            for need in before.needs(use) if is_outside and path in after.files.of(new) else ():
                if need.subject not in kept and (links := had.intersection(need.libraries)):
                    imports = after.imports(self._after, path)
                    span = next((x.span for x in imports if x[:2] == use.wanted[:2]), new.span)
                    message = f"imports {need.subject}, and would be outside the project of"
                    yield Diagnostic(f"{new.label} {message} {min(links)}", span)

    def computed(self) -> Iterator[str]:
        """The sources with a computed name that may mean a file which moves or goes."""
        language, index = self._after, self._after.index
        for rule in self._reached if self._gone else ():
            for path in filter(index.files.is_on_disk, index.sources(language, rule)):
                if _may_compute(index.text(language, path)) and self._may_lose(path):
                    yield path

    def _may_lose(self, path: str) -> bool:
        """A name that starts with a folder holds if that folder moves whole."""
        was = self._change.old_paths.get(path, path)
        folders = [
            [beside(at, x.name) for x in language.index.imports(language, at) if x.style == FOLDER]
            for language, at in ((self._before, was), (self._after, path))
        ]
        imports = self._after.index.imports(self._after, path)
        if sum(x[:2] == ("", MODULE) for x in imports) > len(folders[1]):
            return True
        for old, new in zip(*folders, strict=False):
            inside = [x for x in self._gone if not old or x.startswith(old + "/")]
            moved = (posixpath.join(new, posixpath.relpath(x, old or ".")) for x in inside)
            if [self._change.moved.get(x) for x in inside] != list(moved):
                return True
        return False


def _foreign(language: Modules, rule: Rule) -> set[str]:
    files = language.files
    copies_data = rule.attrs.get("copy_data_to_bin", True)
    listed = files.of(rule, (*_COPIED, "data") if copies_data else _COPIED)
    paths = {x for x, each in listed.items() if package_of(each.label) != package_of(rule.label)}
    return set(filter(files.is_on_disk, paths)) - files.of(rule, ("no_copy_to_bin",)).keys()


def _takes(language: Modules, rule: Rule, path: str) -> bool:
    if rule.rule_class.kind != "ts_project" or not language.configs.is_named(rule):
        return True
    config = language.configs.of(rule, path)
    if not language.files.is_on_disk(config.path) or path in config.paths("files"):
        return True

    def matches(key: str) -> bool:
        return any(not each or glob_matcher(each)(path) for each in config.paths(key))

    is_listed = config.entries("files") or config.entries("include")
    if (matches("include") or not is_listed) and not matches("exclude"):
        return True
    view = language.views.of(rule)
    return any(path in use.found.files for use in language.index.uses(view))
