"""Where a target is declared and named, and what else is named after it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Note, Span, some_of
from buildgraph.edit.attributes.facts import strings_in
from buildgraph.edit.planner.places import spans_of
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.tree import argument
from buildgraph.loading.files import folders_above, is_file
from buildgraph.loading.labels import folder_of, name_of, package_of
from buildgraph.loading.model.attributes import OUTPUT_TYPES, labels_in, plain_values
from buildgraph.loading.model.targets import GeneratedFile, Package, PackageGroup, Rule, SourceFile
from buildgraph.migrate.restructure.declarations import Declaration, entry_at, statement_at
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.starlark import syntax
from buildgraph.starlark.origins import ancestry, literals_of, origin_of
from buildgraph.starlark.values import to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

Named = Rule | PackageGroup


class NameSite(NamedTuple):
    span: Span
    """The expression to replace."""
    old: str
    new: str

    def applied(self, name: str) -> str:
        """A name in the pattern `lib%{name}.a` has the prefix, even if the rule is called `lib`."""
        prefix = "lib" if name.startswith("lib" + self.old) else ""
        return prefix + name.removeprefix(prefix).replace(self.old, self.new, 1)


class Naming:
    """For one package, which must be traced."""

    def __init__(self, editors: Editors, package: Package) -> None:
        self.package = package
        self._editors = editors
        self._made_from: dict[Span, dict[str, None]] = {}
        for label in self._names():
            for span in spans_of(label):
                self._made_from.setdefault(span, {})[str(label)] = None

    def _names(self) -> Iterator[str]:
        """Of all that the package declares, and of the files whose names are computed."""
        for target in (self.package.rules | self.package.declared).values():
            yield self.output(target) if isinstance(target, GeneratedFile) else target.label
        workspace = self._editors.workspace
        for edge in (edge for rule in self.package.rules.values() for edge in rule.edges()):
            is_source = isinstance(self.package.targets.get(edge.target), SourceFile)
            path = workspace.own_path(edge.target) if is_source else ""
            if edge.origin and not edge.origin.literal and is_file(workspace.files, path):
                yield edge.target

    def made_from_match(self, file: str) -> Iterator[str]:
        """The targets that are named after a file of the package, as a loop over a glob does."""
        globs = {glob.span for glob in self.package.globs if name_of(file) in glob.matches}
        for label in self._names() if globs else ():
            matches = (x for x in ancestry(label) if x.origin.span in globs)
            if label != file and any(each == name_of(file) for each in matches):
                yield str(label)

    def outputs_made_from(self, file: str) -> Iterator[str]:
        """The outputs and rules whose names a macro computes from that of the rule's input."""
        for rule in self.package.rules.values():
            if rule.outputs and file in rule.dependencies():
                for output in (rule.label, *stated_outputs(rule)):
                    if any(x.rpartition(":")[2] == name_of(file) for x in ancestry(output)):
                        yield str(output)

    def found_by_package_name(self, rule: Rule) -> Iterator[str]:
        """The files of its package that a rule finds by a path made with `package_name()`."""
        folder, texts = folder_of(rule.label), []
        for string in (x for value in rule.attrs.values() for x in strings_in(value)):
            made = (x for x in ancestry(string) if not (x.origin.literal or x.origin.parts))
            if any(each == folder for each in made):
                texts.append(string)
        for label in rule.dependencies() if texts else ():
            other = self.package.rules.get(label)
            if other is None and label not in self.package.targets:
                continue
            for file in other.outputs if other else [label]:
                paths = (
                    f"{folder}/{x}" for x in (name_of(file), *folders_above([name_of(file)])) if x
                )
                if any(path in text for path in paths for text in texts):
                    yield str(file)

    def output(self, file: GeneratedFile) -> str:
        """Its label with an origin, if its rule's call gives it."""
        return next(
            (each for each in stated_outputs(self.package.rules[file.rule]) if each == file.label),
            str(file.label),
        )

    def named_after(self, site: NameSite) -> list[str]:
        """The labels that change with a site, implicit outputs included."""
        labels = list(self._made_from.get(site.span, ()))
        for rule in filter(None, map(self.package.rules.get, list(labels))):
            labels += sorted(set(map(str, rule.outputs)).difference(stated_outputs(rule), labels))
        return labels

    def site(self, target: Named, name: str) -> NameSite:
        was, origin = name_of(target.label), origin_of(target.label)
        call = self._editors.node(target.span)
        given = argument(call, "name") if isinstance(call, syntax.Call) else None
        if origin and given and not isinstance(given.value, syntax.String):
            place = self._editors[self.package.build_file].span(given.value)
            if self._has_own_call(target) and place in (origin.span, *origin.uses):
                return NameSite(place, was, name)
        for string in ancestry(target.label):
            span, text = string.origin.span, was if string is target.label else to_unicode(string)
            if string.origin.literal and text and text in was:
                before, _, after = was.partition(text)
                new = name[len(before) : len(name) - len(after)]
                is_editable = span.path == self.package.build_file or text == was
                if new and before + new + after == name and is_editable:
                    return NameSite(span, text, new)
        message = f"cannot rename {target.label} to {name}: no edit of this call gives that name"
        raise Refused(str(target.label), message, target.span, *macro_notes(target))

    def declaration(
        self, target: Named, asked: Container[str], only_helpers: bool = False
    ) -> Declaration:
        """The text that declares it. Other targets come with it if they are `asked` for, or if its
        call is named after none of them; in a loop, or with `only_helpers`, they must have its
        name in theirs."""
        name, others = name_of(target.label), []
        main = f"{self.package.id}:{target.macro_name}" if isinstance(target, Rule) else ""
        is_main = not macro_notes(target) or main == target.label
        is_main |= not only_helpers and main not in self.package.rules
        for found in self._declarations(target):
            others = [
                label
                for label in found.labels
                if label not in asked
                and isinstance(self.package.targets[label], Named)
                and not (
                    is_main and (name in name_of(label) or not (only_helpers or found.is_entry))
                )
            ]
            if not others:
                return found
        cause = "its call is part of a larger statement; give it a call of its own first"
        if others:
            cause = f"this call declares not only {target.label}, but also {some_of(others)}"
        raise Refused(str(target.label), cause, target.span, *macro_notes(target))

    def _declarations(self, target: Named) -> Iterator[Declaration]:
        spans = list(spans_of(target.label))
        places = [(target.span, False)] if self._has_own_call(target) else []
        for span in (literal.origin.span for literal in literals_of(target.label)):
            if self._editors.workspace.label_at(span.path):
                editor = self._editors[span.path]
                # A list in a macro's body serves all its callers.
                in_macro = isinstance(editor.tree.file.body[statement_at(editor, span)], syntax.Def)
                entry = None if in_macro else entry_at(editor, span)
                places += [(editor.span(entry), True)] if entry else []
        targets = self.package.rules | self.package.declared
        for place, is_entry in places:
            labels = {str(target.label): None}
            labels |= {str(x): None for x, each in targets.items() if place.contains(each.span)}
            for span in filter(place.contains, spans):
                labels |= self._made_from.get(span, {})
            for rule in filter(None, map(self.package.rules.get, list(labels))):
                labels |= dict.fromkeys(map(str, rule.outputs))
            calls = {targets[label].span for label in labels if label in targets}
            yield Declaration(place, is_entry, tuple(sorted(calls)), tuple(sorted(labels)))

    def _has_own_call(self, target: Named) -> bool:
        return is_own_call(self._editors, target.span._replace(path=self.package.build_file))


class Declarations:
    """Finds the text that declares the targets that are to go. It traces only where it must."""

    def __init__(self, editors: Editors) -> None:
        workspace = editors.workspace
        self._editors = editors
        self.naming = cache(lambda name: Naming(editors, workspace.traced(name)))
        self._calls = cache(self._calls_in)
        self._reads_rules = cache(lambda path: "existing_rule" in (workspace.read_text(path) or ""))

    def of(self, label: str, asked: Container[str]) -> Declaration:
        """See `Naming.declaration`, with `only_helpers`."""
        package = self._editors.workspace.package(package_of(label))
        span = package.span_of(label)
        labels = self._calls(package.id).get(span, [])
        named = (x for x in labels if isinstance(package.declaration(x), Named))
        if labels and all(x in asked for x in named) and is_own_call(self._editors, span):
            return Declaration(span, False, (span,), tuple(sorted(labels)))
        naming = self.naming(package.id)
        target = naming.package.declaration(label)
        if not isinstance(target, Named):  # Tracing takes more steps, and so may meet a limit.
            raise Refused.of(label, naming.package.errors)
        return naming.declaration(target, asked, only_helpers=True)

    def _calls_in(self, package_id: str) -> dict[Span, list[str]]:
        """Empty if one call may make targets after those of another."""
        workspace, calls = self._editors.workspace, defaultdict(list)
        package = workspace.package(package_id)
        paths = filter(None, (package.build_file, *map(workspace.path_of, package.loads)))
        if not any(map(self._reads_rules, paths)):
            for label, target in (package.rules | package.declared).items():
                owner = package.rules[target.rule] if isinstance(target, GeneratedFile) else target
                calls[owner.span].append(label)
        return calls


def is_own_call(editors: Editors, span: Span) -> bool:
    """Whether a call of a BUILD file is in a statement that is only a call."""
    editor = editors[span.path]
    statement = editor.tree.file.body[statement_at(editor, span)]
    return isinstance(statement, syntax.ExpressionStatement) and type(statement[-1]) is syntax.Call


def stated_outputs(rule: Rule) -> Iterator[str]:
    for name, value in rule.attrs.items():
        if (kind := rule.rule_class.attributes[name].type) in OUTPUT_TYPES:
            yield from (label for part in plain_values(value) for label in labels_in(part, kind))


def macro_notes(target: Named) -> list[Note]:
    origin = origin_of(target.label)
    if origin is None or origin.span.path == target.span.path:
        return []
    return [Note(f"the macro makes the name '{name_of(target.label)}' here", origin.span)]


def likely_maker(package: Package, label: str) -> Rule | None:
    """The opaque call with the longest name that is part of a name which nothing declares."""
    opaque = (rule for rule in package.rules.values() if rule.rule_class.opaque)
    makers = (rule for rule in opaque if name_of(rule.label) in name_of(label))
    return max(makers, key=lambda rule: len(rule.label), default=None)


def likely_made_by(workspace: Workspace, rule: Rule) -> list[str]:
    """The names in use that an opaque call probably declares besides its own."""
    if not rule.rule_class.opaque:
        return []
    package = workspace.package(package_of(rule.label))
    return [
        label
        for label in sorted({*package.targets, *workspace.labels_named_in(package.id)})
        if name_of(rule.label) in name_of(label)
        and label not in package.rules
        and label not in package.declared
        and not is_file(workspace.files, workspace.own_path(label))
        and (likely_maker(package, label) or rule).label == rule.label
    ]
