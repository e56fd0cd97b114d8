"""A source that moves takes the package of its new folder, and one that is renamed the name of
its file. This is worked out where the files have their new places and their old texts."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.languages.change import Change, Following
from buildgraph.languages.java.classes import Qualified, split
from buildgraph.languages.java.lookup import Lookup, Step
from buildgraph.languages.java.programs import (
    default_class,
    implied_attribute,
    named_classes,
    parts_of,
)
from buildgraph.languages.java.rewriting import Renaming, Rewriter
from buildgraph.languages.java.roots import bazel_root, declared_root, is_name, package_under
from buildgraph.languages.java.unit import Name
from buildgraph.languages.rule_files import is_unseen

if TYPE_CHECKING:
    from buildgraph.loading.model.targets import Rule

_FEW = 32
"""Searching a text for more words than this takes longer than parsing it."""


class JavaMove(Renaming):
    def __init__(self, lookup: Lookup, change: Change) -> None:
        super().__init__(lookup)
        self._change, self._following = change, Following()
        self._names: dict[tuple[str, str], Qualified] = {}
        """By file and simple name, the new names of top-level classes."""
        self._sources = {
            b: a
            for a, b in change.moved.items()
            if a.endswith(".java") and self.classes.is_source(b)
        }
        self._roots = self._settled_roots() if self._sources else {}
        self.classes.read(self._sources)
        for new, old in self._sources.items():
            self._place(old, new)
        for (file, name), whole in self._names.items():
            package = self.classes.unit(file).package_name
            stays = any((x.file, name) not in self._names for x in self.classes.find(package, name))
            self.presence.setdefault((*split(package), name), stays)
            self.presence[whole] = True

    def _settled_roots(self) -> dict[str, str]:
        """For each folder with Java that stays, its source root."""
        outlines = self.classes.outlines.items()
        staying = (
            (x, y.package) for x, y in outlines if x not in self._sources and x.endswith(".java")
        )
        roots = ((posixpath.dirname(x), declared_root(x, package)) for x, package in staying)
        return {folder: root for folder, root in roots if root is not None}

    def _package_at(self, old: str, new: str, package: str) -> str:
        """One that its folder did not spell stays, as does one that no folder can spell."""
        root = declared_root(old, package)
        if root is None or posixpath.dirname(old) == posixpath.dirname(new):
            return package
        usual = bazel_root(new)
        is_usual = root == bazel_root(old) or usual != bazel_root(old)
        roots = [
            self._roots.get(posixpath.dirname(new)),
            usual
            if is_usual and not (root == bazel_root(old) != usual and declared_root(new, package))
            else None,
            root if new.startswith(root) else None,
            declared_root(new, package),
            max((x for x in self._roots.values() if new.startswith(x)), key=len, default=None),
        ]
        found = next((package_under(x, new) for x in roots if x is not None), package)
        return found if is_name(found) else package

    def _place(self, old: str, new: str) -> None:
        unit = self.classes.unit(new)
        package = self._package_at(old, new, unit.package_name) if unit.package else ""
        if package != unit.package_name:
            self.packages[new] = package
        was, now = (posixpath.basename(x).removesuffix(".java") for x in (old, new))
        for each in (x for x in unit.classes if x.outer < 0):
            name = now if each.name == was and is_name(now) else each.name
            if name != each.name or new in self.packages:
                self._names[new, each.name] = (*split(package), name)

    def new_name(self, step: Step) -> Qualified | None:
        if not step.of or (declared := self.classes.declaration(step.of)).outer >= 0:
            return None
        new = self._names.get((step.of.file, declared.name))
        # What a processor makes is named after the class, and goes with it.
        return new and (*new[:-1], new[-1].join(step.name[-1].rsplit(declared.name, 1)))

    def new_package(self, path: str, package: str) -> str:
        files = self.classes.packages.get(package, [])
        if not any(file in self.packages for file in files):
            return package
        seen = [file for file in files if self.lookup.distance(path, file) < 2] or files
        homes = [self.packages.get(file, package) for file in seen]
        return package if package in homes else max(homes, key=homes.count)

    def following(self) -> Following:
        for path in self._reached():
            rewriter = Rewriter(self, path, self._following)
            rewriter.run()
            for word, name in rewriter.unexplained.items():
                self._keep_unseen(rewriter, path, word, name)
            rewriter.finish()
            self._list_comments(rewriter, path)
        pairs = {new.label: old for old, new in self._change.rules if old}
        for rule in (
            self.classes.index.rules if self._sources else (x for _, x in self._change.rules)
        ):
            if "java" in rule.rule_class.kind or named_classes(self.classes.index.files, rule):
                old = pairs.get(rule.label) or self._change.before.files.rule(rule.label)
                self._follow_rule(old or rule, rule)
        return self._following

    def _reached(self) -> Iterator[str]:
        """The sources that may name a class which comes or goes."""
        if not (self.packages or self._names):
            return
        classes = self.classes
        packages = {*self.packages.values(), *(classes.unit(x).package_name for x in self._sources)}
        ends = {package.rpartition(".")[2] for package in packages}
        for path, outline in classes.outlines.items():
            if classes.is_source(path) and classes.index.workspace.may_edit_file(
                classes.index.files.disk_path(path)
            ):
                text = classes.text(path)
                is_near = outline.package in packages or any(end in text for end in ends)
                is_named = len(self.words) > _FEW or any(
                    x in text for x in (*self.words, ".*", "exports", "opens")
                )
                if path in self._sources or (is_near and is_named):
                    yield path

    def _keep_unseen(self, rewriter: Rewriter, path: str, word: str, name: Name) -> None:
        """A class of the old package that a jar or a generator gives stays there."""
        classpath = self.classes.classpath
        rules = classpath.providers(path)
        libraries = [x for rule in rules for x in classpath.direct(rule)]
        is_made = any(map(classpath.processors, rules)) or word in ("R", "BuildConfig")
        if not is_made and any(
            is_unseen(x) for each in libraries for x in classpath.of(each).files
        ):
            rewriter.add_import((*split(self.classes.unit(path).package_name), word))

    def _list_comments(self, rewriter: Rewriter, path: str) -> None:
        """Qualified names outside code and Javadoc's tags."""
        known = {name.starts[0] for name in self.classes.scanned(path).unit.names}
        known.update(line.name.starts[0] for line in self.classes.unit(path).imports)
        for found in re.finditer(r"(?<![\w.$])(?:[a-z]\w*\.)+[A-Z]\w*", self.classes.text(path)):
            if found.start() not in known and self.presence.get(split(found[0])) is False:
                self._following.leave(rewriter.span(*found.span()), "in a comment or a string")

    def _follow_rule(self, old: Rule, new: Rule) -> None:
        before, after = self._change.before.files, self.classes.index.files
        now, default = named_classes(after, new), default_class(after, new)
        for attribute, was in named_classes(before, old).items():
            wanted = self._renamed(was, new)
            may_imply = implied_attribute(new, new.attrs.keys() - {attribute}) == attribute
            if may_imply and wanted == default and was != default_class(before, old):
                if attribute in new.attrs and new.attrs[attribute] == old.attrs.get(attribute):
                    self._following.values[new.label, attribute] = None
            elif wanted != now.get(attribute):
                self._following.values[new.label, attribute] = wanted

    def _renamed(self, name: str, rule: Rule) -> str:
        if not self._names:
            return name
        source = next(iter(self.classes.classpath.of(rule.label).files), "")
        found = self.first(self.lookup.in_full(source, parts_of(name)))
        return ".".join(found[1]) + name[len(".".join(found[0].name)) :] if found else name
