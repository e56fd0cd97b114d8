"""The base of the steps on sources: which files they cover, and what they say about the rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, TypeVar

from buildgraph.diagnostics import Span, some_of
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import package_of
from buildgraph.migrate.step import BadKey, Step, about, listed
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.languages.c.source import Source
    from buildgraph.languages.index import Index
    from buildgraph.languages.language import Language
    from buildgraph.loading.model.targets import Rule
    from buildgraph.migrate.context import Context

T = TypeVar("T")

EXAMPLE_LIBRARY = {"lib/BUILD": 'cc_library(name = "lib", srcs = glob(["*.c", "*.cc", "*.h"]))'}
"""Owns the sources in the steps' examples."""


def parsed(key: str, parse: Callable[[str], T], text: str) -> T:
    try:
        return parse(text)
    except ValueError as error:
        raise BadKey(key, str(error)) from None


class Sources:
    """The files that some targets have in one language."""

    def __init__(self, index: Index, language: type[Language]) -> None:
        self.workspace, self.index = index.workspace, index
        self._views = index.views_in(language)
        self.language = self._views.language
        self.rules: dict[str, list[Rule]] = defaultdict(list)
        """By path: those of the targets that list the file."""
        self.paths: list[str] = []

    @cached_property
    def files(self) -> list[Source]:
        """As C and C++."""
        from buildgraph.languages.c.source import Source

        return [Source(path, self.workspace.read_text(path) or "") for path in self.paths]

    def add_rules(self, rules: Iterable[Rule]) -> None:
        files, language = self.index.files, self.language
        for rule in rules:
            public = files.of(rule, language.public_attributes) if language.builds(rule) else {}
            for path, entry in files.of(rule).items():
                is_bare = language.is_textual and "." not in path.rpartition("/")[2]
                is_code = language.is_code(path) or (is_bare and path in public)
                if is_code and self.workspace.may_edit(entry.label):
                    self.rules[files.disk_path(path)].append(rule)

    def resolve(self, path: str, name: str, angled: bool) -> Iterator[str | None]:
        """The file of the workspace that an include gets, in each target that compiles it."""
        from buildgraph.languages.c.imports import ANGLED, QUOTED
        from buildgraph.languages.language import Import, When

        wanted = Import(name, ANGLED if angled else QUOTED, When.ALWAYS, Span(path, 0, 0))
        rules: Sequence[Rule | None] = self.rules.get(path, ())
        for rule in rules or [None]:
            found = self.language.resolve(
                self._views.of(rule), self.index.files.path_at(path), wanted
            )
            yield found.file or None

    def read(self, paths: Iterable[str]) -> Sources:
        """Generated files are not on disk, and are passed over."""
        self.paths = [x for x in sorted(set(paths)) if is_file(self.workspace.files, x)]
        return self


class SourceStep(Step, kw_only=True):
    files: Annotated[
        str | list[str],
        about("Only the sources whose paths match, such as `*.cc` or `gemm/kernel_*`."),
    ] = "*"

    def change(self, sources: Sources) -> Proposal:
        raise NotImplementedError

    def source_language(self) -> type[Language]:
        from buildgraph.languages.c.language import C

        return C

    def plan(self, context: Context) -> Proposal:
        from buildgraph.languages.index import Index

        sources = Sources(Index(context.workspace), self.source_language())
        sources.add_rules(context.rules())
        named = (label for label in context.selection or () if context.selects(label))
        paths = [
            *sources.rules,
            *filter(sources.language.is_code, filter(None, map(context.workspace.path_of, named))),
        ]
        proposal = self.change(sources.read(filter(self._covers, paths)))
        if context.selection is None:
            self._list_unowned(sources, proposal)
        else:
            _list_shared(context, sources, proposal)
        for left in proposal.mentions:
            if left.span and left.message not in ("in a comment", "in a string"):
                proposal.unchecked.append(Unchecked(left.span.path, "code that was left"))
        if proposal.edits:
            proposal.unchecked.append(Unchecked("the edited code", "only --test compiles it"))
        if not sources.paths:
            name = sources.language.name.replace(" and ", " or ")
            proposal.notes.append(f"the targets have no {name} source that the step covers")
        return proposal

    def _covers(self, path: str) -> bool:
        return any(fnmatchcase(path, pattern) for pattern in listed(self.files))

    def _list_unowned(self, owned: Sources, proposal: Proposal) -> None:
        """A file that is in no target is left; unless its package is broken, and cannot tell."""
        workspace = owned.workspace
        is_code = owned.language.is_code
        paths = (p for p in workspace.all_files() if is_code(p) and p not in owned.rules)
        others = Sources(owned.index, self.source_language()).read(filter(self._covers, paths))
        edits = self.change(others).edits if others.paths else []
        for span in {edit.span.path: edit.span for edit in reversed(edits)}.values():
            label = workspace.label_at(span.path)
            if label and workspace.package(package_of(label)).errors:
                message = f"this may be a source of {package_of(label)}, which does not load"
                proposal.refuse(span, message)
            else:
                proposal.leave(span, "in a file that is no target's source")


def _list_shared(context: Context, sources: Sources, proposal: Proposal) -> None:
    """A file has one text for all of its targets, so say if the change reaches further."""
    workspace = context.workspace
    paths = sorted({edit.span.path for edit in proposal.edits})
    labels = {label: path for path in paths if (label := workspace.label_at(path))}
    ids = {*map(package_of, labels), *workspace.packages_using(labels)} if labels else set()
    others: dict[str, list[str]] = defaultdict(list)
    for package in workspace.packages(sorted(ids)):
        for rule in package.rules.values():
            if sources.language.builds(rule) and not context.selects(rule.label):
                for label in labels.keys() & {
                    x.label for x in sources.index.files.of(rule).values()
                }:
                    others[labels[label]].append(rule.label)
    for path, owners in sorted(others.items()):
        names = some_of(owners, 1)
        proposal.notes.append(f"{path} is also a source of {names}, outside the selection")
