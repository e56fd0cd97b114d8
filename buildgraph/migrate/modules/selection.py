"""Decides, for each thing that WORKSPACE declares, what it becomes, or why it has to stay.

A repository of MODULE.bazel cannot see those of WORKSPACE.bzlmod, though they can see it. So
whatever names a repository that stays has to stay too, and so does the source of a macro that
stays, since it may need what its macro declares.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Diagnostic, Note, Span, some_of
from buildgraph.graph.repositories.inventory import declared_name
from buildgraph.graph.repositories.sources import bound_labels, registered
from buildgraph.graph.users import Users
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import repository_of
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.releases.modules import SHARED_WITH_BAZEL, supplied
from buildgraph.loading.repositories.calls import Call, is_known
from buildgraph.loading.repositories.registry import Registry
from buildgraph.loading.repositories.root import MODULE_FILE
from buildgraph.migrate.modules.matching import (
    ModuleMatch,
    find_module,
    likely_modules,
    module_name,
    source_override,
)
from buildgraph.migrate.modules.needs import REGISTERING, NeededRepositories
from buildgraph.migrate.modules.rule_sets import RuleSets
from buildgraph.migrate.modules.tags import FOLLOWING, FORMS, Tag, Unconvertible, require_known

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_MOST_MACROS = 8


class ConversionPlan(NeededRepositories):
    def __init__(self, workspace: Workspace, registry: Registry | None) -> None:
        super().__init__(workspace)
        self.registry = registry
        self.stays: dict[str, Diagnostic] = {}
        """The repositories that are not converted, each with the reason."""
        self.refusals: list[Diagnostic] = []
        self.modules: dict[str, ModuleMatch] = {}
        """The downloads that become modules. One without a version gets an override."""
        self.kept_downloads: dict[str, ModuleMatch] = {}
        """Why the registry does not serve for a download."""
        self.tags: dict[int, list[Tag]] = {}
        """By the `id` of each call that is converted to them."""
        self.rule_sets = RuleSets(workspace, self.sources, self.managed, self.needed)
        self._find_modules()
        self._find_obstacles()

    # What becomes a module

    def _find_modules(self) -> None:
        taken = {each.module for each in self.in_module_file.values()} | {self.main.module}
        hosts = {call.host: FORMS[call.symbol].module for call in self.managed}
        for name, call in self.plain.items():
            given = self.sources.arguments(call)
            if not is_known(given) or call.is_foreign:
                continue
            match = (
                find_module(self.registry, call.symbol, given) if self.registry else ModuleMatch()
            )
            module = hosts.get(name) or match.module or module_name(name)
            is_bound = name in hosts or module in SHARED_WITH_BAZEL
            if name in self.in_module_file:
                self.modules[name] = match
            elif is_bound and self._lacks_module_file(name):
                self.kept_downloads[name] = ModuleMatch(
                    remark=f"give it a {MODULE_FILE} to make it {module}"
                )
            elif module in taken and (match.version or is_bound):
                self.kept_downloads[name] = ModuleMatch(
                    remark=f"{module} is declared under another name"
                )
            else:
                self.kept_downloads |= {name: match} if match.remark and not match.version else {}
                if match.version or (is_bound and source_override(call.symbol, given)):
                    self.modules[name] = match._replace(
                        module=match.module if match.version else module
                    )
                    taken.add(self.modules[name].module)

    def _lacks_module_file(self, name: str) -> bool:
        path = self.workspace.path_of(f"@{name}//:{MODULE_FILE}")
        return self.workspace.has_repository(name) and not is_file(self.workspace.files, path or "")

    def is_module(self, name: str) -> bool:
        if name in self.in_module_file:
            return bool(self.in_module_file[name].module)
        return name in self.modules or (name not in self.declared and bool(supplied(name)))

    # What stays

    def _find_obstacles(self) -> None:
        for name, call in self.declared.items():
            if name in self.in_module_file:
                self._check_clash(name, call)
            elif name in self.main.own_names[:1]:
                message = f"@{name} is the name of the module itself in {MODULE_FILE}"
                self._stay(name, Diagnostic(message, call.stack[-1]), is_needed=True)
        for call in (*self.plain.values(), *self.managed):
            name = declared_name(call)
            try:
                if not (name in self.in_module_file or self._has_tag(call)):
                    self._check(call)
            except Unconvertible as error:
                what = f"@{name}" if name else f"{call.symbol}()"
                self._stay(
                    name or what, Diagnostic(f"{what} cannot be converted: {error}", call.stack[-1])
                )
        for name, span, _ in (each for each in self.spelt_folders if each.is_built):
            message = f"this spells the folder of @{name}, which has another name under modules"
            hints = (
                Note(f'in a rule, use $(execpath ...) or Label("@{name}").workspace_root'),
                Note("in an import, use the path within that repository"),
            )
            self._stay(name, Diagnostic(message, span, hints), is_needed=True)
        for name in self.undeclared:
            if not supplied(name) and (makers := self._makers(name)):
                self._stay(name, self._only_unseen(name, makers))
        self._check_foreign_binds()
        self.refusals += self._unknown_code()
        self._keep_dependents()

    def _check_foreign_binds(self) -> None:
        for label, name in bound_labels(self.workspace).items():
            owner, actual = repository_of(label), self.sources.binds.get(name)
            if actual and owner in self.plain and not self.workspace.may_edit(f"@{owner}//:all"):
                message = f"@{owner} uses //external:{name}, and its files are not the workspace's"
                hint = Note(f"write @{actual.removeprefix('@')} there, and run this again")
                self._stay(owner, Diagnostic(message, self.plain[owner].stack[-1], (hint,)))

    def _check_clash(self, name: str, call: Call) -> None:
        version = self.modules.pop(name, ModuleMatch()).version
        if not self.sources.is_same(call, self.main, name, version, exact=False):
            notes = Note("WORKSPACE's is here", call.stack[-1]), Note("delete one of the two")
            message = f"{MODULE_FILE} gives @{name} another source than {self.main.workspace_file}"
            self.refusals.append(Diagnostic(message, self.in_module_file[name].span, notes))

    def _has_tag(self, call: Call) -> bool:
        """Whether MODULE.bazel has a tag for a call whose repository it need not import."""
        form = FORMS.get(call.symbol) if call.host else None
        if not form or form.extension not in ("go_deps", "go_sdk", "node", "python"):
            return False
        tags = (x for x in self.main.calls if x.symbol.startswith(f"{form.extension}."))
        if form.extension != "go_deps":
            return any(tags)
        path, is_needed = call.given.get("importpath"), call.name in self.needed
        return not is_needed and any(x.given.get("path", path) == path for x in tags)

    def _check(self, call: Call) -> None:
        if call.host and call.symbol in FORMS:
            if not self.is_module(call.host):
                raise Unconvertible(f"@{call.host} has to be a module: give it a bazel_dep")
            self.tags[id(call)] = self.rule_sets.tags(call)
            return
        require_known(call.given)
        if not call.source and not call.function.endswith("local_repository"):
            raise Unconvertible(f"Bazel 9 has no {call.function}: use its rule set's extension")
        if call.source.endswith("%") or "." in call.symbol:
            raise Unconvertible("its repository rule has no name of its own")
        if call.symbol.startswith("_") and not self.rule_file(call):
            raise Unconvertible(f"its repository rule, {call.symbol}, is private")
        is_declared = call.host in (*self.main.own_names, *self.declared, *self.in_module_file)
        if call.is_foreign and not (is_declared or supplied(call.host)):
            raise Unconvertible(f"only a macro that is not on disk declares @{call.host}")

    def rule_file(self, call: Call) -> str:
        """The path of the file that defines its rule, if that may be edited."""
        return self.workspace.own_path(self.workspace.parse_label(call.file))

    def _stay(self, name: str, reason: Diagnostic, *, is_needed: bool = False) -> None:
        self.stays.setdefault(name, reason)
        if is_needed or name in self.needed:
            self.refusals.append(reason)

    def _makers(self, name: str) -> list[tuple[str, Span]]:
        """The unseen code that may declare a repository, the likeliest first."""
        foreign = (x for x in self.declared.values() if x.is_foreign)
        calls = [*(x for x in foreign if name.startswith(declared_name(x))), *self.macros]
        words = set(name.split("_")) - {"rules", "bazel", "com", "org", "io"}
        calls.sort(key=lambda x: words.isdisjoint(f"{x.symbol}_{x.host}_{x.name}".split("_")))
        found = [(f"{call.symbol}()", call.stack[-1]) for call in calls]
        return found + [("this statement", span) for span in self._guessing]

    def _only_unseen(self, name: str, makers: list[tuple[str, Span]]) -> Diagnostic:
        names = some_of(list(dict.fromkeys(what for what, _ in makers)), 3)
        message = f"@{name} is in use, and only code that is not on disk can declare it: {names}"
        notes = [Note(f"{what} may declare it", span) for what, span in makers[:_MOST_MACROS]]
        registry = self.registry
        known = (
            [f"{x} {v}" for x in likely_modules(name) for v in registry.versions(x)]
            if registry
            else []
        )
        hint = f"; the registry has {known[-1]}" if known else ""
        notes.append(Note(f"declare it in {MODULE_FILE} or in WORKSPACE, and run this again{hint}"))
        return Diagnostic(message, self.place(name), tuple(notes))

    @cached_property
    def _guessing(self) -> list[Span]:
        return [span for span in self.main.doubts if span.path == self.main.workspace_file]

    def _unknown_code(self) -> Iterator[Diagnostic]:
        for span in self._guessing:
            yield Diagnostic("what this declares depends on code that is not on disk", span)
        for call in self.calls:
            if call.function in REGISTERING and not is_known(registered(call, self.sources)):
                yield Diagnostic(
                    "what this registers comes from code that is not on disk", call.stack[-1]
                )
        bound, binds = bound_labels(self.workspace), self.sources.binds
        unbound = [label for label in bound if bound[label] not in binds] if self.macros else []
        users = Users(self.workspace)
        for edge in users.traced(users.of(unbound, {EdgeKind.VALUE, EdgeKind.SELECT_KEY})):
            makers = some_of([f"{call.symbol}()" for call in self.macros], 3)
            message = f"{edge.target} is in use, and only code that is not on disk can bind it"
            yield Diagnostic(f"{message}: {makers}", edge.origin.span if edge.origin else None)

    def is_guessed(self, call: Call) -> bool:
        return any(span.contains(call.stack[0]) for span in self._guessing)

    def _keep_dependents(self) -> None:
        def keep(name: str, why: str) -> bool:
            is_new = name in self.declared and name not in (*self.stays, *self.in_module_file)
            if is_new:
                self.stays[name] = Diagnostic(
                    f"@{name} stays, as {why}", self.declared[name].stack[-1]
                )
            return is_new

        for name, call in self.declared.items():
            if self.is_guessed(call):
                keep(name, "its statement depends on code that is not on disk")
        for call in self.macros if self.refusals else ():
            if not (self.is_module(call.host) or call.symbol in FOLLOWING):
                keep(call.host, f"it may need what {call.symbol}() declares")
        pending = list(self.stays)
        for name in pending:
            owners = [use.owner for use in self.uses.get(name, ()) if use.owner not in self.modules]
            owners += (declared_name(call) for call in self.managed if call.host == name)
            pending += [
                x for x in dict.fromkeys(owners) if keep(x, f"it needs @{name}, which stays")
            ]
