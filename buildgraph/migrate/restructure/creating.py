"""Plans the `create` step: the call, its load, and the dependencies that its sources need.

The call is first evaluated without those, in memory, so that its sources can be read as its rule or
macro will have them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from buildgraph.diagnostics import Span, encode
from buildgraph.edit.attributes.facts import facts_of
from buildgraph.edit.attributes.types import (
    WrongType,
    evaluated,
    guessed_type,
    is_sortable,
    schema_type,
    spelled,
)
from buildgraph.edit.intent import Entries, Exactly
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.literals import Code, literal_code
from buildgraph.edit.starlark.loads import loads_of
from buildgraph.edit.starlark.modules import label_in
from buildgraph.edit.starlark.order import argument_order
from buildgraph.edit.starlark.scopes import global_names, global_uses
from buildgraph.graph.references.text import search
from buildgraph.languages.index import Index
from buildgraph.loading.labels import LabelError, name_of, package_of
from buildgraph.loading.model.attributes import Value
from buildgraph.loading.model.targets import Rule
from buildgraph.loading.packages.layout import BUILD_FILES
from buildgraph.migrate.file import bundled_migrations, read_migration
from buildgraph.migrate.load_keys import check_exists, module_named
from buildgraph.migrate.restructure.code import call_code, label_text, value_code
from buildgraph.migrate.restructure.inferred import Inference
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.new_packages import add_enclosed_files
from buildgraph.migrate.restructure.restructuring import Restructuring
from buildgraph.migrate.restructure.rules import check_free, finish
from buildgraph.migrate.step import BadKey
from buildgraph.starlark.errors import StarlarkError
from buildgraph.starlark.parser import parse
from buildgraph.text.edits import apply_edits
from buildgraph.validate.unchecked import undeclared

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace
    from buildgraph.migrate.steps.create import Create


class Creation:
    def __init__(self, step: Create, workspace: Workspace) -> None:
        self._step, self._workspace = step, workspace
        self._label = workspace.parse_label(step.target)
        self._home = package_of(self._label)
        self._start = f"cannot create {self._label}"

    def plan(self) -> Proposal:
        workspace, step, label = self._workspace, self._step, self._label
        if isinstance(rule := workspace.target(label), Rule) and self._is_made(rule):
            return Proposal(notes=["it has been created already"])
        check_free(workspace, [label], self._start)
        path, module = self._build_file(), self._module()
        probe = self._probed(path, module)
        had = (
            len(workspace.package(self._home).unsupported)
            if workspace.build_file(self._home)
            else 0
        )
        if not module and len(probe.package(self._home).unsupported) > had:
            probe = self._probed(path, module := _rule_set_file(workspace, step.rule))
        rule = probe.package(self._home).rules[label]
        offered = (each.initial_values(rule) for each in Index(probe).languages)
        if values := {k: x for each in offered for k, x in each.items() if k not in rule.attrs}:
            self._step = replace(step, attrs={**step.attrs, **values})
            probe = self._probed(path, module)
            rule = probe.package(self._home).rules[label]
        inference = Inference(probe, rule)
        deps = inference.dependencies(may_widen=step.may_widen)
        if inference.refusals:
            raise Refused.of("", inference.refusals)
        change = Restructuring(Editors(workspace))
        if workspace.has_package(self._home):
            self._write(change.editors[path], module, deps)
        else:
            change.created[path] = self._text(path, module, deps)
            add_enclosed_files(workspace, change.moves, [self._home])
        package = probe.package(self._home)
        declared = package.rules | package.declared
        change.added = {x for x, each in declared.items() if each.span == rule.span}
        change.added.update([self._home] if change.created else ())
        labels = (*rule.dependencies(), *deps) if step.may_widen else ()
        change.gains = [(label, each) for each in labels]
        proposal = finish(change)
        proposal.count, proposal.mentions = 1, proposal.mentions + inference.mentions
        proposal.unchecked += [
            *inference.unchecked,
            *(undeclared(workspace, module) if module else ()),
        ]
        proposal.notes += (f"its sources need {each}" for each in deps)
        for name, value in self._stated(rule) if rule.macro in ("", rule.rule_class.kind) else ():
            proposal.intent.values[label, name] = Exactly(value, ordered=False)
        if deps:
            facts = facts_of(rule.attrs.get("deps")) + facts_of(deps)
            proposal.intent.values[label, "deps"] = Entries(facts)
        return proposal

    def _stated(self, rule: Rule) -> Iterator[tuple[str, Value]]:
        for name, value in self._step.attrs.items():
            if (kind := schema_type(rule, name)) and not _has_pattern(name, value):
                try:
                    yield name, evaluated(self._workspace, self._home, value, kind)
                except (WrongType, LabelError) as error:
                    raise BadKey("attrs", f"'{name}': {error}") from None

    def _is_made(self, rule: Rule) -> bool:
        if self._step.rule not in (rule.macro, rule.rule_class.kind):
            return False
        stated = self._stated(rule)
        return all(set(facts_of(x)) <= set(facts_of(rule.value(name))) for name, x in stated)

    def _build_file(self) -> str:
        workspace = self._workspace
        if path := workspace.build_file(self._home):
            return path
        names = Counter(path.rpartition("/")[2] for path in workspace.starlark_files())
        name = max(sorted(BUILD_FILES), key=names.__getitem__)
        return workspace.own_path(f"{self._home}:{name}")

    def _module(self) -> str | None:
        """As its own BUILD file has the rule, or else as most others do."""
        workspace, name = self._workspace, self._step.rule
        own = workspace.build_file(self._home)
        if self._step.load:
            module = module_named(workspace, self._step.load)
            check_exists(workspace, "load", module, [name])
            if own and name in global_names(workspace.syntax(own)):
                if _source_of(workspace, own, name) == module:
                    return None
                message = f"{self._start}: '{name}' means something else in this file"
                raise Refused("", message, Span(own, 0, 0))
            return module
        if own and name in (*global_names(file := workspace.syntax(own)), *global_uses(file)):
            return None
        paths = filter(None, map(workspace.build_file, workspace.editable_package_ids()))
        calling = list({x.path: None for x, _ in search(workspace, paths, rf"\b{name}\(")})
        votes = Counter(_source_of(workspace, path, name) for path in calling[:50])
        return max(votes, key=lambda module: (votes[module], module or ""), default=None)

    def _probed(self, path: str, module: str | None) -> Workspace:
        probe = self._workspace.edited({path: self._text(path, module, [])})
        package = probe.package(self._home)
        for error in package.errors:
            is_unknown = self._step.rule in error.message and "defined" in error.message
            hint = "; 'load' names its file" * is_unknown
            raise BadKey("rule" if is_unknown else "attrs", f"{self._start}: {error.message}{hint}")
        if self._label not in package.rules:
            raise BadKey(
                "rule", f"{self._start}: {self._step.rule}() declares no rule of that name"
            )
        return probe

    def _text(self, path: str, module: str | None, deps: list[str]) -> bytes:
        text = self._workspace.read_text(path) or ""
        editor = Editor(path, text, parse(text, path))
        self._write(editor, None, deps)
        text = apply_edits(text, editor.edits())
        editor = Editor(path, text, parse(text, path))
        self._load(editor, module)
        return encode(apply_edits(text, editor.edits()))

    def _load(self, editor: Editor, module: str | None) -> None:
        if module:
            loads = (x.module.value for x in loads_of(editor.tree.file))
            same = (x for x in loads if label_in(self._workspace, editor.path, x) == module)
            text = next(same, None) or label_text(self._workspace, module, self._home)
            editor.add_load(text, self._step.rule)

    def _write(self, editor: Editor, module: str | None, deps: list[str]) -> None:
        values: dict[str, Value] = {"name": name_of(self._label), **self._step.attrs}
        codes = {name: self._code(editor.path, name, value) for name, value in values.items()}
        if deps:
            given = values.get("deps", [])
            new = [label_text(self._workspace, label, self._home) for label in deps]
            codes["deps"] = self._code(editor.path, "deps", [*given, *new])
        codes |= {name: Code(code) for name, code in self._step.codes().items()}
        ordered = {name: codes[name] for name in sorted(codes, key=argument_order)}
        editor.append_statement(call_code(self._step.rule, ordered))
        self._load(editor, module)

    def _code(self, path: str, name: str, value: Value) -> Code:
        kind = guessed_type(name, value)
        if _has_pattern(name, value):
            return Code(f"glob({value_code(value)})")
        if kind.startswith("label"):
            with suppress(WrongType, LabelError):  # The type is a guess. Evaluation will tell.
                value = spelled(self._workspace, path, self._home, value, kind)
        is_set = is_sortable(name, kind) and all(isinstance(each, str) for each in value)
        return Code(value_code(value) if is_set else literal_code(value, tall=True))


def _has_pattern(name: str, value: Value) -> bool:
    is_files = isinstance(value, list) and name.endswith(("srcs", "hdrs", "data", "resources"))
    return is_files and any("*" in str(each) for each in value)


def _rule_set_file(workspace: Workspace, name: str) -> str | None:
    """For a rule that the workspace's release of Bazel does not have built in."""
    path = bundled_migrations(workspace.files)["bazel9-loads"]
    tables = (getattr(step, "symbols", {}) for step in read_migration(workspace.files, path).steps)
    found = (table[name] for table in tables if isinstance(table, dict) and name in table)
    return next((module_named(workspace, module) for module in found), None)


def _source_of(workspace: Workspace, path: str, name: str) -> str | None:
    try:
        loads = loads_of(workspace.syntax(path))
    except StarlarkError:
        return None
    found = (x for x in loads for y in x.names if name == y.local == y.original.value)
    return next((label_in(workspace, path, load.module.value) for load in found), None)
