"""The dependencies that a rule's imports call for, and those that nothing in it uses."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgraph.graph.walk import reachable
from buildgraph.languages.language import Import, Linkage, Need, Status, When
from buildgraph.languages.python.generated import generated
from buildgraph.languages.python.modules import CONFTEST_FILE, INIT, STANDARD, module_path
from buildgraph.languages.python.names import (
    CONFTEST,
    IMPORT,
    USE,
    Name,
    dotted,
    is_relative,
    kind_of,
)
from buildgraph.languages.rule_files import edges_in, is_unseen, strings_of
from buildgraph.loading.files import folders_above, join
from buildgraph.loading.labels import LabelError, folder_of, package_of, repository_of
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.languages.index import ResolvedImport
    from buildgraph.languages.python.language import Python
    from buildgraph.languages.views import View

_ANNOTATION = re.compile(r"#[ \t]*gazelle:(ignore|include_dep)[ \t]+([^\r\n]*)")
_is_tool = re.compile(r"pytest(_\w+)?|coverage|setuptools|types_\w+|\w+_stubs").fullmatch
"""Distributions that act without being imported."""


class Dependencies:
    def __init__(self, language: Python) -> None:
        self._language, self._index, self._files = language, language.index, language.files
        self._pip = language.distributions
        self._annotations = cache(self._annotations_in)
        self._borrowed = cache(self._borrowed_by)
        self._wrapped = cache(self._wrapped_by)
        self._quoted = cache(self._quoted_in)

    def needs(self, use: ResolvedImport) -> list[Need]:
        view, path, wanted, found = use
        name, rule = Name.of(wanted), view.rule
        if not (rule and wanted.name) or kind_of(wanted) == USE or self._is_ignored(use, rule):
            return []
        if kind_of(wanted) == CONFTEST:
            return self._of_files(use, rule)
        if path in self._wrapped(rule.label):
            return []
        prefixes = [dotted(name.parts[:n]) for n in range(len(name.parts), 0, -1)]
        is_file = bool(found.files) and self._is_module(use)
        # A directive for a package does not hold for a module of it that the workspace has.
        depth = self._language.modules.depth_of(path, name, found) if is_file else 1
        resolved = self._index.directives.resolved
        for prefix in prefixes[: len(prefixes) + 1 - depth]:
            if label := resolved(rule.label, self._language.gazelle_names, prefix):
                return [Need(prefix, (label,))]
        if is_file:
            return self._of_files(use, rule)
        labels = self._distributions(use)
        return [self._of_distributions(dotted(name.module), labels, rule)] if labels else []

    def _of_distributions(self, module: str, labels: list[str], rule: Rule) -> Need:
        """A library of the same name from elsewhere will do too, as `@com_google_protobuf` does."""
        direct = [edge.target for edge in self._language.views.dependencies(rule.label)]
        others = [*labels, *(x for label in labels for x in self._pip.spellings(label))]
        names = {*map(folder_of, labels), module.partition(".")[0].lower()} - {"google"}
        unread = (x for x in direct if not (self._files.rule(x) or self._pip.locked(x)))
        others += (x for x in unread if any(name in x.lower() for name in names))
        hubs = set(map(repository_of, direct))
        best = [label for label in labels if repository_of(label) in hubs] or labels
        return Need(module, tuple(best), tuple(others))

    def _wrapped_by(self, label: str) -> set[str]:
        """The sources that a rule shares with a dependency, which answers for their imports."""
        views = self._language.views
        own = views.provision(label).files
        theirs = (views.provision(edge.target).files for edge in views.dependencies(label))
        return {path for files in theirs for path in own.keys() & files.keys()}

    def _is_module(self, use: ResolvedImport) -> bool:
        """Not a bare folder, nor a package that lacks the name."""
        found = use.found
        if found.declared or not found.file.endswith(INIT):
            return True
        module = found.root and self._language.modules.find(found.root, Name.of(use.wanted))
        return bool(module and module.is_sure)

    def _of_files(self, use: ResolvedImport, rule: Rule) -> list[Need]:
        found = use.found
        owners = [x for file in found.files for x in self.owners(file)]
        libraries = [x for x in owners if "library" in x.rule_class.kind]
        if len(libraries) > 1 and self._files.origin(found.file):
            libraries = self._usual_generators(libraries)
        best = libraries or [x for x in owners if not x.rule_class.test] or owners
        if not best or self._is_made_by_bazel(found.file, rule):
            return []
        label = self._files.label_at(found.file)
        subject = use.wanted.name if found.status is Status.AMBIGUOUS else label
        # A target that only an opaque macro declares may be the one that provides the file.
        direct = self._language.views.dependencies(rule.label)
        unknown = [x.target for x in direct if not self._files.rule(x.target)]
        others = (
            *(x.label for x in owners),
            *(x for x in unknown if package_of(x) == package_of(label)),
        )
        return [Need(subject, tuple(dict.fromkeys(x.label for x in best)), others)]

    def _is_made_by_bazel(self, file: str, rule: Rule) -> bool:
        """As an empty `__init__.py` is, in a folder that has any other file."""
        modules = self._language.modules
        is_empty = file.endswith(INIT) and not modules.global_names(file)
        return is_empty and posixpath.dirname(file) in modules.provided(rule.label)

    def _usual_generators(self, rules: list[Rule]) -> list[Rule]:
        """All give the same module: one in use comes first, then the smallest, then a wrapper."""

        def rank(rule: Rule) -> tuple[bool, int, bool]:
            size = len(generated(self._files, rule, transitive=False))
            return not self._is_in_use(rule), size, not self._language.builds(rule)

        best = min(map(rank, rules))
        return [rule for rule in rules if rank(rule) == best]

    def _is_in_use(self, rule: Rule) -> bool:
        pairs = self._index.users.in_attributes([rule.label])
        return any(edge.attribute == "deps" and self._language.builds(x) for x, edge in pairs)

    def owners(self, file: str) -> list[Rule]:
        owners = [x for x in self._index.owners(file) if self._language.builds(x)]
        return owners or (self._generators.get(file, []) if "_pb2" in file else [])

    @cached_property
    def _generators(self) -> dict[str, list[Rule]]:
        found = defaultdict(list)
        for rule in self._index.rules:
            for file in generated(self._files, rule, transitive=False):
                found[file].append(rule)
        return found

    def _distributions(self, use: ResolvedImport) -> list[str]:
        parts = Name.of(use.wanted).parts
        if not parts or is_relative(parts) or parts[0] in STANDARD:
            return []
        return self._pip.providing(posixpath.dirname(use.path), parts)

    def _is_ignored(self, use: ResolvedImport, rule: Rule) -> bool:
        def listed(key: str) -> list[str]:
            directives = self._index.directives.at(package_of(rule.label), key)
            return [word.strip() for each in directives for word in each.value.split(",")]

        ignored = [*listed("python_ignore_dependencies"), *self._annotations(use.path)["ignore"]]
        is_named = any(f"{use.wanted.name}.".startswith(f"{each}.") for each in ignored)
        return is_named or posixpath.basename(use.path) in listed("python_ignore_files")

    def _annotations_in(self, path: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        text = self._index.text(self._language, path) if path else ""
        for key, words in _ANNOTATION.findall(text) if "gazelle:" in text else ():
            found[key] += filter(None, re.split(r"[,\s]+", words))
        return found

    def conftests(self, rule: Rule) -> Iterator[Import]:
        """Those that pytest loads for a test: as Gazelle has it, the one beside it is needed."""
        sources = self._index.sources(self._language, rule)
        own = {posixpath.dirname(path) for path in sources}
        for folder in sorted({"", *folders_above(sources)}):
            path = join(folder, CONFTEST_FILE)
            if self._files.is_on_disk(path) and path not in sources:
                is_needed = folder in own or any(self.is_served(x, path) for x in sources)
                yield Import(path, CONFTEST, When.ALWAYS if is_needed else When.PROBED, rule.span)

    def is_served(self, test: str, conftest: str) -> bool:
        """Whether a test names one of a conftest.py's fixtures, or has them all the same."""
        text = self._index.text(self._language, conftest)
        names = re.findall(r"^@[\w.]*fixture\b.*?^(?:async )?def (\w+)", text, re.M | re.S)
        words = set(re.findall(r"\w+", self._index.text(self._language, test))) if names else ()
        return "autouse" in text or any(name in words for name in names)

    def is_idle(self, view: View, label: str, uses: Sequence[ResolvedImport]) -> bool:
        rule = view.rule
        assert rule
        sources = self._index.sources(self._language, rule)
        # A package's empty `__init__.py` with dependencies is there to bundle them.
        is_bundle = not uses and all(path.endswith(INIT) for path in sources)
        if is_bundle or any(label in self._included(rule, path) for path in sources):
            return False
        actuals = self._files.known.actuals(label) if self._files.known.is_on_disk(label) else []
        if locked := self._pip.locked(self._files.actual(label)):
            return self._is_idle_distribution(rule, locked, uses)
        libraries = [each for each in actuals if isinstance(each, Rule)]
        provisions = [view.views.provision(each.label) for each in libraries]
        files = {file for each in provisions for file in each.files}
        if not (actuals and libraries == actuals and all(each.files for each in provisions)):
            return False
        imported = {file for use in uses for file in use.found.files}
        # Importing a module runs the `__init__.py` of each package above it.
        packages = {join(x, INIT) for x in folders_above([*imported, *sources])}
        if any(map(is_unseen, files)) or not files.isdisjoint({*imported, *packages, *sources}):
            return False
        roots = {root for x in provisions for root in x.roots if root.rank}
        if any(use.found.root in roots for use in uses):
            return False
        if self._is_borrowed(rule, label, files):
            return False
        unknown = {x for use in uses if not use.found.declared for x in Name.of(use.wanted).parts}
        modules = [module_path(file).split("/") for file in files]
        return not any(
            parts[-1] in unknown or ".".join(parts[-2:]) in self._quoted(rule.label)
            for parts in modules
        )

    def _is_borrowed(self, rule: Rule, label: str, files: set[str]) -> bool:
        """Whether another of the rule's libraries imports one of the files, and leaves it to its
        users to provide that."""
        language, views = self._language, self._language.views
        others = (each for each in views.targets(rule.label) if each != label)
        kept = reachable(others, views.targets)
        lost = {x for each in views.libraries(label) - kept for x in views.provision(each).files}
        return any(
            not (files | lost).isdisjoint(self._borrowed(library))
            for library in kept
            if (each := self._files.rule(library)) and language.may_build(each)
        )

    def _borrowed_by(self, label: str) -> set[str]:
        view = self._language.views.of(self._files.rule(label))
        imported = {file for use in self._index.uses(view) for file in use.found.files}
        return imported and imported - self._language.modules.provided(label)

    def _included(self, rule: Rule, path: str) -> Iterator[str]:
        for text in self._annotations(path)["include_dep"]:
            try:
                yield self._index.workspace.parse_label(text, package_of(rule.label))
            except LabelError:
                continue

    def _quoted_in(self, label: str) -> set[str]:
        """The names in a rule's strings, and each two neighbouring parts of them."""
        rule = self._files.rule(label)
        assert rule
        texts = [self._index.text(self._language, x) for x in self._files.of(rule)]
        names = [x for text in texts for x in re.findall(r"""["']([\w.]+)(?::[\w.]+)?["']""", text)]
        names += re.findall(r"[\w.]+", " ".join(strings_of(rule, "args", "env")))
        parts = [name.split(".") for name in names]
        pairs = (".".join(each[n : n + 2]) for each in parts for n in range(len(each)))
        return {*names, *pairs}

    def _is_idle_distribution(self, rule: Rule, label: str, uses: Sequence[ResolvedImport]) -> bool:
        """Without a manifest, a module that we cannot place may be in any distribution."""
        mapping = self._pip.manifest(folder_of(rule.label))[0]
        for use in uses:
            name = Name.of(use.wanted)
            if use.found.declared or self._language.is_standard(use.wanted):
                continue
            labels = self._distributions(use)
            is_unplaced = not labels and kind_of(use.wanted) == IMPORT and not use.found.files
            if label in labels or (is_unplaced and not is_relative(name.parts) and not mapping):
                return False
        folder, quoted = folder_of(rule.label), self._quoted(rule.label)
        named = (self._pip.providing(folder, tuple(each.split("."))) for each in quoted)
        return not (_is_tool(folder_of(label)) or any(label in each for each in named))

    def linkage(self, rule: Rule) -> Linkage:
        """Its data and its `__init__.py` may serve a user that imports nothing of it."""
        files = self._files.of(rule)
        names = self._language.modules.global_names
        effects = {x for x in files if x.endswith((INIT, CONFTEST_FILE)) and names(x)}
        effects.update(edge.target for edge in edges_in(rule, ("data",)))
        return Linkage(effects=frozenset(effects))
