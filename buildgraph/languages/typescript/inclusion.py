"""`ts_project` compiles only those of its sources that its tsconfig takes in."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.languages.directives import glob_matcher
from buildgraph.languages.typescript.specifiers import TYPED

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.languages.typescript.configs import Config
    from buildgraph.languages.typescript.modules import Modules
    from buildgraph.loading.model.targets import Rule


def left_out(before: Modules, after: Modules, change: Change) -> Iterator[Diagnostic]:
    """The sources that a change takes out of `files` and `include`, or puts under `exclude`."""
    old_paths = {new: old for old, new in change.moved.items()}
    for old, new in change.rules:
        for path in after.index.sources(after, new) if "tsconfig" in new.attrs else ():
            if path.endswith(TYPED) and not _takes(after, new, path):
                was = old_paths.get(path, path)
                if not (old and was in before.files.of(old)) or _takes(before, old, was):
                    yield _fault(new, path, after.configs.of(new, path))


def _takes(language: Modules, rule: Rule, path: str) -> bool:
    config = language.configs.of(rule, path)
    is_written = language.configs.is_named(rule) and language.files.is_on_disk(config.path)
    if rule.rule_class.kind != "ts_project" or not is_written or path in config.paths("files"):
        return True

    def matches(key: str) -> bool:
        return any(not each or glob_matcher(each)(path) for each in config.paths(key))

    is_listed = config.entries("files") or config.entries("include")
    if (matches("include") or not is_listed) and not matches("exclude"):
        return True
    view = language.index.views_in(type(language)).of(rule)
    return any(path in use.found.files for use in language.index.uses(view))


def _fault(rule: Rule, path: str, config: Config) -> Diagnostic:
    entries = (x for key in ("include", "files", "exclude") for x in config.entries(key))
    span = next((entry.span for entry in entries), Span(config.path, 0, 0))
    message = f"{rule.label} would not compile {path}, which its tsconfig leaves out"
    return Diagnostic(message, span, (Note("add it to 'include' or 'files' first"),))
