"""What a change breaks in Java although every name keeps its file."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.languages.java.access import Parting
from buildgraph.languages.java.classes import Class, split
from buildgraph.languages.java.lookup import Lookup, Way
from buildgraph.languages.java.outline import OTHER_SOURCES
from buildgraph.languages.java.programs import named_classes, parts_of
from buildgraph.languages.java.unit import Access, Context
from buildgraph.languages.rule_files import is_unseen, strings_of
from buildgraph.loading.files import join, scan_text

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.loading.model.targets import Rule

_INPUTS = (
    "srcs",
    "resources",
    "classpath_resources",
    "manifest",
    "resource_files",
    "proguard_specs",
    "data",
)
_DOTTED = re.compile(r"(?:\w+\.)+\w+")
_RESOURCE = re.compile(
    r'(?:getClass\(\)|\b(\w+)\.class)\s*\.getResource(?:AsStream)?\(\s*"([^"/][^"]*)"\s*\)'
)


class JavaFaults:
    def __init__(self, change: Change, before: Lookup, after: Lookup) -> None:
        self._change, self._before, self._after = change, before, after
        self._old, self._new = before.classes, after.classes
        self._written = {
            x: change.old_paths.get(x, x) for x in sorted(change.edited) if self._new.is_source(x)
        }
        """With the old path of each."""
        self._deleted = sorted(filter(self._old.is_source, change.deleted))

    def _span(self, path: str, start: int) -> Span:
        return Span(self._new.index.files.disk_path(path), start, start)

    def find(self) -> Iterator[Diagnostic]:
        old, new = self._old, self._new
        self._written = {a: b for a, b in self._written.items() if old.is_source(b)}
        old.read([*self._written.values(), *self._deleted])
        new.read(self._written)
        packages = {x: old.unit(was).package_name for x, was in self._written.items()}
        packages = {x: was for x, was in packages.items() if was != new.unit(x).package_name}
        parting = Parting(self._after, packages)
        yield from parting.faults() if packages else ()
        for path, was in self._written.items():
            if new.classpath.providers(path):
                yield from self._of_declarations(path, was)
                if not any(Parting(self._before, {}).of_names(was)):
                    yield from parting.of_names(path)
        for path in packages:
            self._note_unseen(path)
            yield from self._of_resources(path)
        shrunk = [x for was, x in self._change.rules if was and self._has_shrunk(was, x)]
        left = {*packages.values(), *(old.unit(x).package_name for x in self._deleted)}
        yield from self._of_wildcards(left, shrunk)
        gone = self._gone_names()
        rules = new.index.rules if gone or shrunk else [rule for _, rule in self._change.rules]
        olds = {rule.label: was for was, rule in self._change.rules}
        for rule in rules:
            if earlier := olds.get(rule.label, self._change.before.files.rule(rule.label)):
                yield from self._of_named_classes(earlier, rule)
            if gone and ("java" in rule.kind or new.classpath.of(rule.label).files):
                yield from self._of_mentions(rule, gone)

    def _has_shrunk(self, was: Rule, rule: Rule) -> bool:
        """Whether a Java rule loses a dependency or a source."""
        old, new, change = self._old.classpath, self._new.classpath, self._change
        if not (old.of(was.label).files or "java" in was.rule_class.kind):
            return False
        had = {*map(change.label, old.links(was.label)), *map(change.file, old.of(was.label).files)}
        return not had <= {*new.links(rule.label), *new.of(rule.label).files}

    def _top(self, lookup: Lookup, path: str) -> dict[str, Class]:
        nested = lookup.classes.nested(path).items()
        return {".".join(lookup.classes.name(x)): x for (outer, _), x in nested if outer < 0}

    def _gone_names(self) -> set[str]:
        """Those of the classes that are renamed or deleted."""
        paths = (*self._written.values(), *self._deleted)
        names = ((x, split(x)) for path in paths for x in self._top(self._before, path))
        return {x for x, name in names if not self._new.find(".".join(name[:-1]), name[-1])}

    def _of_declarations(self, path: str, was: str) -> Iterator[Diagnostic]:
        new, had = self._new, self._top(self._before, was)
        stems = [posixpath.basename(x).removesuffix(".java") for x in (was, path)]
        for name, each in self._top(self._after, path).items():
            declared = new.declaration(each)
            is_misnamed = declared.name != stems[1] and (stems[0] != stems[1] or name not in had)
            if is_misnamed and declared.access is Access.PUBLIC:
                yield Diagnostic(
                    f"the public class {declared.name} must be in {declared.name}.java",
                    self._span(path, declared.start),
                )
            if name in had:
                continue
            for other in new.find(new.unit(path).package_name, declared.name):
                if other != each and self._meet(path, other.file):
                    note = Note(
                        "the other is declared here",
                        self._span(other.file, new.declaration(other).start),
                    )
                    yield Diagnostic(
                        f"there would be two classes {name}",
                        self._span(path, declared.start),
                        (note,),
                    )

    def _meet(self, one: str, other: str) -> bool:
        """Whether some program has both files."""
        classpath, users = self._new.classpath, self._new.classpath.users
        return not users(classpath.providers(one)).isdisjoint(users(classpath.providers(other)))

    def _note_unseen(self, path: str) -> None:
        """A class that a processor makes may go with the file, or stay in the old package."""
        classpath, after = self._new.classpath, self._after
        rules = classpath.providers(path)
        files = [x for rule in rules for x in classpath.of(rule).files]
        made = [x for x in files if not (is_unseen(x) or self._new.index.files.is_on_disk(x))]
        self._change.unchecked += ((x, "a generated source") for x in made)
        libraries = (x for rule in rules for x in classpath.direct(rule))
        if any(map(classpath.processors, rules)) or any(
            is_unseen(y) for x in libraries for y in classpath.of(x).files
        ):
            old = self._written[path]
            for name in self._new.unit(path).names:
                is_unknown = (
                    name.context is Context.TYPE and after.meaning(path, name).way is Way.UNKNOWN
                )
                if is_unknown and not (
                    after.unseen_packages(path) or after.inherits_unseen(path, name.scope)
                ):
                    self._change.unchecked.append(
                        (f"{name.parts[0]} in {old}", "a class that cannot be seen")
                    )

    def _of_resources(self, path: str) -> Iterator[Diagnostic]:
        """A class finds a resource with a relative name in its own package."""
        old, new = self._old.unit(self._written[path]), self._new.unit(path)
        folders = [x.package_name.replace(".", "/") for x in (old, new)]
        for found in _RESOURCE.finditer(self._new.text(path)):
            was, now = ("/" + posixpath.normpath(join(x, found[2])) for x in folders)
            had, has = (x.index.workspace.all_files() for x in (self._old, self._new))
            is_own = found[1] in (None, *(each.name for each in new.classes))
            if is_own and _any_ends(had, was) and not _any_ends(has, now):
                message = f"this would look for the resource {now[1:]}: move {was[1:]} too"
                yield Diagnostic(message, self._span(path, found.start(2)))

    def _of_wildcards(self, left: set[str], shrunk: list[Rule]) -> Iterator[Diagnostic]:
        """The compiler refuses the import of a package in which it finds no class."""
        new, sources = self._new, self._change.old_paths
        users = new.classpath.users(rule.label for rule in shrunk) if shrunk else ()
        paths = {x for label in users for x in new.classpath.of(label).files}
        for path in filter(new.is_source, sorted(new.outlines if left else paths)):
            if not (re.search(r"\.\s*\*\s*;", new.text(path)) and new.classpath.providers(path)):
                continue
            for line in new.unit(path).imports:
                package, was = line.name.text, sources.get(path, path)
                had = line.is_wildcard and self._has_classes(self._before, was, package)
                if had and not self._has_classes(self._after, path, package):
                    yield Diagnostic(
                        f"this imports {package}.*, where it would find no class",
                        self._span(path, line.start),
                    )

    def _has_classes(self, lookup: Lookup, path: str, package: str) -> bool:
        return any(lookup.distance(path, x) < 2 for x in lookup.classes.packages.get(package, ()))

    def _of_named_classes(self, was: Rule, rule: Rule) -> Iterator[Diagnostic]:
        had = named_classes(self._old.index.files, was)
        has = named_classes(self._new.index.files, rule)
        for attribute in sorted(had.keys() & has.keys()):
            old, name = had[attribute], has[attribute]
            if name != old and attribute in rule.attrs:  # It was asked for, or follows a move.
                continue
            files = set(map(self._change.file, self._linked(self._before, was, old)))
            is_kept = files & self._linked(self._after, rule, name) if files else name == old
            if not is_kept and name == old:
                message = f"is {name}, which its program would not have"
                yield Diagnostic(f"'{attribute}' of {rule.label} {message}", rule.span)
            elif not is_kept and attribute not in was.attrs:
                message = f"would change its meaning, unless it is set to {old!r}"
                yield Diagnostic(f"'{attribute}' of {rule.label} {message}", rule.span)

    def _linked(self, lookup: Lookup, rule: Rule, name: str) -> set[str]:
        """The files that give a rule's program a class of this name."""
        classpath, rivals = lookup.classes.classpath, lookup.in_full("", parts_of(name)).rivals
        linked = classpath.linked([rule.label]) if rivals else set()
        return {x.file for x in rivals if not linked.isdisjoint(classpath.providers(x.file))}

    def _of_mentions(self, rule: Rule, gone: set[str]) -> Iterator[Diagnostic]:
        """Inputs that name a class which is gone, where we cannot tell what that means."""
        new, files, unchecked = self._new, self._new.index.files, self._change.unchecked
        packages = {name.rpartition(".")[0] for name in gone}

        def named(text: str) -> bool:
            words = (x.split(".") for x in _DOTTED.findall(text))
            return any(".".join(x[:n]) in gone for x in words for n in range(2, len(x) + 1))

        if any(
            map(named, strings_of(rule, "args", "jvm_flags", "javacopts", "deploy_manifest_lines"))
        ):
            unchecked.append((rule.label, "an option names a class"))
        for path in filter(files.is_on_disk, files.of(rule, _INPUTS)):
            if path.endswith(".java"):
                text = " ".join(new.outlines[path].quoted) if path in new.outlines else ""
            else:
                text = scan_text(files.workspace.files, files.disk_path(path))
            if "META-INF/services/" in path and named(f"{posixpath.basename(path)} {text}"):
                message = "this file of services names a class that would be gone"
                yield Diagnostic(message, self._span(path, 0))
            elif path.endswith(OTHER_SOURCES) and any(package in text for package in packages):
                unchecked.append((path, "imports in a language that is not read"))
            elif named(text):
                unchecked.append((path, "a class is named in text"))


def _any_ends(paths: Iterable[str], end: str) -> bool:
    return any(f"/{path}".endswith(end) for path in paths)
