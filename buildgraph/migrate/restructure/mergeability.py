"""What stands in the way of merging two rules, and what cannot be told.

Lists can be joined. Whatever else the rules have must be the same, since it would otherwise change
for the files of one of them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from buildgraph.diagnostics import Diagnostic, Note
from buildgraph.edit.attributes.facts import facts_of, strings_in
from buildgraph.edit.attributes.types import schema_type
from buildgraph.graph.diff import same_value
from buildgraph.graph.known import KnownTargets
from buildgraph.languages.language import Language, Option
from buildgraph.languages.libraries import Libraries
from buildgraph.loading.bazel.builder import IMPLICIT_TESTS
from buildgraph.loading.model.attributes import Value, is_partly_unknown
from buildgraph.loading.model.targets import Rule, SourceFile
from buildgraph.query.values import is_manual
from buildgraph.validate.file_sets import FileSets
from buildgraph.validate.inference import entry_point, entry_point_attribute
from buildgraph.validate.unchecked import Unchecked

_OF_THE_NAME = {"visibility", "deprecation", "importpath", "importmap", "module_name", "licenses"}
"""The rule that stays keeps its own."""
_WHOLE = ("compatible_with", "restricted_to", "constraint_values", "parents", "args")
"""How the names end of lists that mean something else when they are longer."""


def is_joined(rule: Rule, name: str) -> bool:
    is_list = schema_type(rule, name) in ("label_list", "string_list")
    is_filter = name == "tags" and rule.rule_class.kind == "test_suite"
    is_whole = is_filter or name.endswith(_WHOLE)
    return is_list and not (name in _OF_THE_NAME or name[0] == "$" or is_whole)


class Mergeability:
    def __init__(self, libraries: Libraries) -> None:
        self._libraries, self._index = libraries, libraries.index

    def clashes(self, first: Rule, second: Rule) -> Iterator[Diagnostic]:
        ours, theirs = first.rule_class.kind, second.rule_class.kind
        causes = [f"one is a {theirs}, and the other a {ours}"]
        if ours == theirs:
            causes = [*self._of_attributes(first, second), *self._of_sources(first, second)]
        note = Note(f"{first.label} is here", first.span)
        for cause in dict.fromkeys(causes):
            message = f"cannot merge {second.label} and {first.label}: {cause}"
            yield Diagnostic(message, second.span, (note,))

    def _of_attributes(self, first: Rule, second: Rule) -> Iterator[str]:
        if is_manual(first) != is_manual(second):
            yield "only one has the tag 'manual'"
        if bool(first.attrs.get(IMPLICIT_TESTS)) != bool(second.attrs.get(IMPLICIT_TESTS)):
            yield "only one names its tests"
        if entry_point_attribute(first) and entry_point_attribute(second):
            files = FileSets(KnownTargets(self._index.workspace))
            if entry_point(files, first) != entry_point(files, second):
                yield "each starts at an entry point of its own"
        for name in sorted({*first.attrs, *second.attrs, "testonly"} - _OF_THE_NAME):
            ours, theirs = first.value(name), second.value(name)
            is_made = name[0] == "$" or (
                second.macro and schema_type(second, name) == "output_list"
            )
            if is_made or same_value(ours or None, theirs or None, ordered=name == "args"):
                continue
            if is_partly_unknown(theirs):
                yield f"a symbol that is not on disk gives '{name}'"
            elif not (is_joined(first, name) or is_joined(second, name)):
                # The proof finds a user that is not `testonly`.
                if not ((name == "testonly" and ours) or self._are_twins(ours, theirs)):
                    yield f"they differ in '{name}'"
            elif name == "features":
                stated = {*strings_in(ours), *strings_in(theirs)}
                both = sorted(x for x in stated if f"-{x}" in stated)
                yield from (f"the feature '{x}' would be both on and off" for x in both)
            elif name.endswith("opts") and name != "linkopts":
                had, has = (Counter(facts_of(value)) for value in (ours, theirs))
                if had - has and has - had:
                    yield f"each has '{name}' that the other lacks"

    def _are_twins(self, *labels: Value) -> bool:
        """Whether these are files with the same content, such as each package's tsconfig.json."""
        if not all(isinstance(each, str) and each.startswith("//") for each in labels):
            return False
        workspace = self._index.workspace
        are_files = all(isinstance(workspace.target(each), SourceFile) for each in labels)
        return are_files and len({workspace.files.read(workspace.own_path(x)) for x in labels}) == 1

    def _of_sources(self, first: Rule, second: Rule) -> Iterator[str]:
        index = self._index
        for language in (views.language for views in index.views_of(first)):
            starts = (language.linkage(rule).essential for rule in (first, second))
            if first.rule_class.executable and all(starts):
                yield "each has a main function"
            mine, others = (self._macros(language, rule) for rule in (first, second))
            for rule, has, gained in (first, mine, others - mine), (second, others, mine - others):
                for name in sorted({name for name, _ in gained}):
                    paths = index.sources(language, rule)
                    users = (x for x in paths if name in language.words(index.text(language, x)))
                    if name in dict(has):
                        yield f"they define {name} differently"
                    elif user := next(users, None):
                        yield f"{user} uses {name}, which only one of them defines"

    def _macros(self, language: Language, rule: Rule) -> set[tuple[str, str]]:
        """Its own, and those that its dependencies give it."""
        below = filter(None, map(self._index.files.rule, self._libraries.closure([rule.label])))
        given = (x for each in below for x in language.options(each) if x.is_public)
        options: list[Option] = [*language.options(rule), *given]
        return {(each.name, each.value) for each in options if each.name}

    def doubts(self, rule: Rule, other: Rule) -> Iterator[Unchecked]:
        for language in (views.language for views in self._index.views_of(rule)):
            linkage = language.linkage(rule)
            for option in language.options(other) - language.options(rule):
                if linkage.implements and not option.name:
                    yield Unchecked(f"the sources of {rule.label}", f"get {option.value}")
            for words in linkage.symbols & language.linkage(other).symbols:
                yield Unchecked("::".join(sorted(words)), "may be defined twice")
