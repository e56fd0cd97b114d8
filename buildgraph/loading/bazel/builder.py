"""Collects the targets of one package while its BUILD file runs."""

from __future__ import annotations

import re
from collections.abc import Callable

from buildgraph.diagnostics import Diagnostic, Note, Span
from buildgraph.loading.bazel.conversion import Converter
from buildgraph.loading.bazel.macro_calls import MacroCall
from buildgraph.loading.files import is_file, join
from buildgraph.loading.labels import DEFAULT_CONDITION, name_fault, name_of
from buildgraph.loading.model.attributes import RuleClass, Value, known_items, plain_values
from buildgraph.loading.model.label_strings import ATTRIBUTES, label_strings
from buildgraph.loading.model.targets import (
    CallSite,
    GeneratedFile,
    Package,
    PackageGroup,
    Rule,
    SourceFile,
)
from buildgraph.loading.packages.layout import Layout
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.functions import Function, called_name
from buildgraph.starlark.origins import with_origin_of
from buildgraph.starlark.thread import Thread
from buildgraph.starlark.values import Object, to_unicode, type_name
from buildgraph.tuples import new_tuple

IMPLICIT_TESTS = "$implicit_tests"
_Chain = tuple[tuple[str, int, int], ...]
_MOST_ERRORS = 1000
_has_folder_in_a_name = re.compile(r":[^/\n]*+/").search


class NameTakenError(StarlarkError):
    pass


class PackageBuilder:
    def __init__(
        self, package: Package, layout: Layout, converter: Converter, *, trace: bool
    ) -> None:
        self.package = package
        self.layout = layout
        self.converter = converter
        self.trace = trace
        self.has_package_call = False
        self.default_labels: set[str] = set()
        """The labels in the defaults of its rules' attributes."""
        self.computed_defaults: dict[str, dict[str, Value]] = {}
        self.unused_results: set[str] = set()
        """The opaque symbols that were called: one whose result goes nowhere is a macro."""
        self._namesakes: dict[str, int] = {}
        self._chains: dict[_Chain, _Chain] = {}
        self.described: dict[str, Object] = {}
        """What `existing_rules()` has given so far."""
        self.macros: list[MacroCall] = []
        """The symbolic macros under way."""
        self.macro_names: set[str] = set()
        """The labels that the names of their calls would be."""
        self.finalizers: list[Callable[[], None]] = []
        self.finalized: dict[str, Rule] | None = None
        """The rules that finalizers see, once they run."""

    def label(self, name: Object) -> str:
        """The label of a target that is being declared."""
        if not isinstance(name, str):
            raise StarlarkError(f"a target's name must be a string, not a {type_name(name)}")
        text = self.converter.string(name)
        if fault := name_fault(text):
            raise StarlarkError(f"invalid name '{text}': a target name {fault}")
        return with_origin_of(name, f"{self.package.id}:{text}")

    def calls(self, thread: Thread) -> tuple[CallSite, ...]:
        if not self.trace:
            return ()
        return tuple(CallSite(span, called_name(function)) for span, function in thread.calls)

    def new_rule(
        self, thread: Thread, label: str, rule_class: RuleClass, attrs: dict[str, Value]
    ) -> Rule:
        """A rule that the current call declares, as yet without its outputs."""
        (span, caller), macro, name = thread.calls[0], "", ""
        if type(caller) is Function or self.macros:
            macro, given = caller.name, thread.outer_arguments.get("name")
            name = to_unicode(str(given)) if isinstance(given, str) else ""
        if self.macros:
            own = self.computed_defaults.setdefault(label, {})
            own |= self.macros[-1].defaults_for(rule_class, attrs)
        defaults, calls = self.package.defaults, self.calls(thread)
        inner = self.inner_calls(thread) if len(thread.calls) > 1 else ()
        fields = label, rule_class, attrs, defaults, (), span, macro, name, calls, inner
        return new_tuple(Rule, fields)

    def inner_calls(self, thread: Thread) -> _Chain:
        """Plain tuples, which the rules of one macro share, so that the cache holds them once."""
        spans = tuple([span[:] for span, _ in thread.calls[1:]])
        return self._chains.setdefault(spans, spans)

    def report(self, thread: Thread, message: str) -> None:
        """Record a fault after which evaluation goes on, as Bazel's does."""
        thread.spend(2000)
        if len(self.package.errors) < _MOST_ERRORS:
            self.package.errors.append(diagnostic_at_call(thread, message))

    def add_rule(self, rule: Rule) -> None:
        rules, declared = self.package.rules, self.package.declared
        if rule.label in rules or rule.label in declared:
            self._free(rule.label)
        if self.macro_names:
            self._check_name(rule.label)
        for output in rule.outputs:
            if output != rule.label:
                self.declare(GeneratedFile(output, rule.span, rule.label))
        rules[rule.label] = rule

    def declare(self, target: SourceFile | GeneratedFile | PackageGroup) -> None:
        self._free(target.label)
        if self.macro_names:
            self._check_name(target.label)
        self.package.declared[target.label] = target

    def _check_name(self, label: str) -> None:
        name, macro = name_of(label), self.macros[-1] if self.macros else None
        if label in self.macro_names and (macro is None or macro.name != name):
            raise NameTakenError(f"the name '{name}' is taken by a symbolic macro")
        if macro and not macro.may_declare(name):
            self.package.misnamed[label] = macro.name

    def _free(self, label: str) -> None:
        taken = self.package.rules.get(label) or self.package.declared.get(label)
        if isinstance(taken, Rule) and taken.rule_class.opaque:
            self.described.clear()
            self.add_opaque(self.package.rules.pop(label), displaced=True)
        elif taken:
            message = f"the name '{name_of(label)}' is taken by a {taken.kind}"
            raise NameTakenError(message, notes=(Note("which is declared here", taken.span),))

    def add_opaque(self, rule: Rule, *, displaced: bool = False) -> None:
        """An opaque macro need not make a target of its name, so it yields that name to others."""
        label, rules = rule.label, self.package.rules
        while label in rules or label in self.package.declared or displaced:
            count = self._namesakes[rule.label] = self._namesakes.get(rule.label, 1) + 1
            label, displaced = f"{rule.label}~{count}", False
        rules[label] = rule._replace(label=label)

    def finish(self) -> None:
        package = self.package
        package.opaque |= bool(self.unused_results - self.converter.unknowns)
        for label, computed in self.computed_defaults.items():
            if rule := package.rules.get(label):
                package.rules[label] = rule._replace(defaults=package.defaults | computed)
        for label in self.macro_names:
            package.macro_inputs.pop(label, None)
        self._fill_test_suites()
        self._check_output_folders()
        if package.opaque:
            self._guess_outputs()
        self._check_boundaries()

    def named(self) -> set[str]:
        """At least the labels that the package names, but for its own targets."""
        package, converter = self.package, self.converter
        prefix = package.id + ":"
        for rule in package.rules.values():
            if rule.rule_class.kind in ATTRIBUTES:  # The converter notes each label.
                converter.valid_labels([x.string[x.start : x.end] for x in label_strings(rule)])
        found = {label for label in converter.labels if not label.startswith(prefix)}
        found |= self.default_labels | converter.select_keys.difference(package.rules)
        for target in package.declared.values():
            if type(target) is PackageGroup:
                within = (
                    x.removeprefix("-").removesuffix("...") for x in target.packages if "//" in x
                )
                found.update(
                    (x if x.endswith("//") else x.rstrip("/")) + ":__pkg__" for x in within
                )
        return found - {DEFAULT_CONDITION}

    def _fill_test_suites(self) -> None:
        rules = self.package.rules
        suites = [r for r in rules.values() if IMPLICIT_TESTS in r.rule_class.attributes]
        for suite in suites:
            if not suite.attrs.get("tests"):
                tests = [
                    test.label
                    for test in rules.values()
                    if test.rule_class.test and suite.admits(test)
                    if "manual" not in known_items(test.value("tags"))
                ]
                attrs = {**suite.attrs, IMPLICIT_TESTS: sorted(map(str.__str__, tests))}
                rules[suite.label] = suite._replace(attrs=attrs)

    def has_file(self, name: str) -> bool:
        folder = self.layout.folder(self.package.id) or ""
        return not name_fault(name) and is_file(self.layout.files, join(folder, name))

    def _guess_outputs(self) -> None:
        """An opaque rule makes what its `out` and `outs` name, unless that is something else."""
        rules, declared = self.package.rules, self.package.declared
        for rule in [rule for rule in rules.values() if rule.rule_class.opaque]:
            values = [x for key in ("out", "outs") for x in plain_values(rule.attrs.get(key))]
            for name in (
                x for value in values for x in (value if type(value) is list else [value])
            ):
                if isinstance(name, str) and not name_fault(name) and not self.has_file(name):
                    label = with_origin_of(name, f"{self.package.id}:{name}")
                    if label not in rules and label not in declared:
                        declared[label] = GeneratedFile(label, rule.span, rule.label)
                        rule = rules[rule.label] = rule._replace(outputs=(*rule.outputs, label))

    def _check_output_folders(self) -> None:
        declared = self.package.declared
        for label, target in declared.items():
            folder = name_of(label) if type(target) is GeneratedFile else ""
            while folder := folder.rpartition("/")[0]:
                if type(declared.get(f"{self.package.id}:{folder}")) is GeneratedFile:
                    message = f"the output '{name_of(label)}' lies within the output '{folder}'"
                    self.package.errors.append(Diagnostic(message, target.span))

    def _check_boundaries(self) -> None:
        package, prefix = self.package, self.package.id + ":"
        named = [*self.converter.labels, *package.rules, *package.declared]
        if not _has_folder_in_a_name("\n".join(named)):
            return
        folders: dict[str, list[str]] = {}
        for label in sorted(x for x in named if x.startswith(prefix) and "/" in name_of(x)):
            folders.setdefault(label.rpartition("/")[0], []).append(label)
        for labels in folders.values():
            inner = self.layout.subpackage_of(labels[0])
            if inner and (target := next(filter(None, map(package.targets.get, labels)), None)):
                message = f"the label '{target.label}' reaches into the package {inner}"
                package.errors.append(Diagnostic(message, target.span))


def diagnostic_at_call(thread: Thread, message: str) -> Diagnostic:
    *outer, (span, _) = thread.calls
    notes = (Note(f"in this call of {called_name(f)}()", at) for at, f in reversed(outer))
    return Diagnostic(message, span, tuple(notes))


def call_span(thread: Thread) -> Span:
    """The call in the BUILD file that led to the current one."""
    return thread.calls[0][0]
