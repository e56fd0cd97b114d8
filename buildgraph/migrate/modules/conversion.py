"""Writes what selection.py has decided, and says what the proof must find.

WORKSPACE itself is never changed: older releases go on reading it, and the user deletes it. Where
some of it cannot be converted, a copy without the rest becomes WORKSPACE.bzlmod.
"""

from __future__ import annotations

import re
from collections import defaultdict

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Note, Span, counted, encode
from buildgraph.edit.intent import Conversion
from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editor import Editor
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.literals import Code, literal_code
from buildgraph.edit.starlark.scopes import global_names
from buildgraph.edit.starlark.text import reindent
from buildgraph.graph.repositories.inventory import declared_name
from buildgraph.graph.repositories.sources import registered
from buildgraph.languages.python.repository_names import drop_repository_names
from buildgraph.loading.labels import repository_of
from buildgraph.loading.releases.modules import supplied
from buildgraph.loading.releases.table import READS_BOTH
from buildgraph.loading.releases.version import find_version
from buildgraph.loading.repositories.calls import PURE, Call, is_known
from buildgraph.loading.repositories.errors import setup_errors
from buildgraph.loading.repositories.registry import Registry, is_module_name
from buildgraph.loading.repositories.root import MODULE_FILE
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.modules import surroundings
from buildgraph.migrate.modules.comments import CommentReader, Comments
from buildgraph.migrate.modules.dependencies import BazelDeps
from buildgraph.migrate.modules.module_text import ModuleText, call_code, mapping_arguments
from buildgraph.migrate.modules.needs import REGISTERING
from buildgraph.migrate.modules.old_labels import bound_targets, portable_spellings
from buildgraph.migrate.modules.own_extensions import OwnExtensions
from buildgraph.migrate.modules.remarks import RENAMED_FOLDER, add_remarks
from buildgraph.migrate.modules.selection import ConversionPlan
from buildgraph.migrate.modules.tags import FOLLOWING, FORMS, PYTHON
from buildgraph.starlark import syntax
from buildgraph.text.edits import Edit, apply_edits, line_ending
from buildgraph.validate.unchecked import Unchecked

_REMAINDER = "WORKSPACE.bzlmod"
_LOCAL_RULES = "@bazel_tools//tools/build_defs/repo:local.bzl"
_BAZELS_RULES = (
    "git_repository", "http_archive", "http_file", "http_jar", "jvm_import_external",
    "local_repository", "new_git_repository", "new_local_repository",
)  # fmt: skip
"""Whatever else @bazel_tools has is a macro, which `use_repo_rule` does not take."""
_ALWAYS_IMPORTED = ("maven", "npm", "oci", "pip")


def convert(workspace: Workspace, registry: Registry | None) -> Proposal:
    main = workspace.repositories.in_any_release
    if errors := setup_errors(workspace, main):
        raise BuildgraphError(*errors)
    if not main.workspace_file:
        return Proposal(notes=["this workspace has no WORKSPACE file"])
    return _Writer(ConversionPlan(workspace, registry)).proposal()


class _Writer:
    def __init__(self, plan: ConversionPlan) -> None:
        self._plan, self._workspace, self._main = plan, plan.workspace, plan.main
        self._editors, self._proposal = Editors(self._workspace), Proposal()
        has_file = self._main.has_module_file
        self._editor = (
            self._editors[MODULE_FILE]
            if has_file
            else Editor(MODULE_FILE, "", syntax.File(0, 0, []))
        )
        self._text, self._comments = ModuleText(self._editor), CommentReader(self._editors)
        self._dependencies = BazelDeps(plan, self._text, self._proposal)
        self._extensions = OwnExtensions(plan, self._editors)
        self._intent = self._proposal.intent.conversion = Conversion(bool(plan.refusals))
        self._done: set[int] = set()
        """The `id` of each call that MODULE.bazel stands for."""
        self._public_names: dict[str, str] = {}
        self._new = {
            name: call
            for name, call in plan.plain.items()
            if name not in plan.stays and name not in plan.in_module_file
        }

    def proposal(self) -> Proposal:
        plan, proposal = self._plan, self._proposal
        proposal.refusals += plan.refusals
        self._add_module()
        self._dependencies.add_downloads(self._comments)
        self._add_supplied()
        self._add_tags()
        self._add_repositories()
        self._add_registrations()
        for name, call in self._new.items():
            match = plan.modules.get(name)
            self._intent.sources[name] = call, match.version if match else ""
        self._done.update(map(id, self._new.values()))
        proposal.count += len(self._new)
        self._write()
        if proposal.changes_files:
            self._respell_imports()
            add_remarks(plan, self._new, proposal)
        return proposal

    def _add_module(self) -> None:
        """Labels go on naming the main repository as WORKSPACE does."""
        main = self._main
        name = next((x.name for x in self._plan.calls if x.function == "workspace"), "")
        stated = next((x for x in main.calls if x.function == "module"), None)
        if not main.has_module_file:
            self._text.header = self._comments.header(main.workspace_file)
        if not name or (stated and main.own_names[0] == name and len(main.own_names) > 1):
            return
        if not stated:
            module = re.sub(r"^[^a-z]+|[^a-z0-9]+$", "", name.lower())
            self._text.module = {"name": module} if is_module_name(module) else {}
            self._text.module |= {"repo_name": name} if module != name else {}
        elif use := self._plan.mentions([name]).get(name):
            if "repo_name" in stated.given or self._plan.mentions([stated.name]):
                message = (
                    f"the workspace is @{name} here, and @{main.own_names[0]} in {MODULE_FILE}"
                )
                notes = Note("a module has one name: use it throughout", stated.stack[-1])
                self._proposal.refusals.append(Diagnostic(message, use, (notes,)))
                return
            call = self._editor.tree.at(stated.stack[-1])
            assert isinstance(call, syntax.Call)
            self._editor.add_argument(call, "repo_name", literal_code(name, tall=False))

    def _add_supplied(self) -> None:
        """The repositories that Bazel gave to WORKSPACE unasked."""
        plan = self._plan
        declared = {*plan.declared, *plan.in_module_file}
        calls = (x for x in plan.managed if id(x) in plan.tags and x.host not in declared)
        hosts = {call.host: call.stack[-1] for call in calls}
        names = {*plan.undeclared, *hosts}
        # Modules go first, so that an extension finds its module under the name in use.
        for name in sorted(names, key=lambda x: ("local_" in x or "remote" in x, x)):
            if (given := supplied(name)) and given.extension:
                file, _, extension = given.extension.partition("%")
                host = self._dependencies.name_of(given.module)
                self._text.extension(f"@{host}{file}", extension).imports[name] = name
            elif given and (other := self._dependencies.name_of(given.module, name)) != name:
                message = f"@{name} came with Bazel, and that module is declared as @{other}"
                span = plan.place(name) or hosts.get(name)
                self._proposal.refuse(span, message, Note("use one of the names"))
                continue
            elif not given and name not in plan.stays and (span := plan.place(name)):
                self._proposal.leave(span, f"nothing declares @{name}")
            self._intent.needed |= {name} if given else set()

    def _add_tags(self) -> None:
        plan = self._plan
        for call in plan.managed:
            name, form = declared_name(call), FORMS[call.symbol]
            if id(call) not in plan.tags or {name, call.host} & plan.stays.keys():
                continue
            usage = self._text.extension(f"@{call.host}{form.file}", form.extension)
            is_first, comments = not usage.has_tags, self._comments.of(call)
            if is_first and form.extension == "go_deps" and plan.rule_sets.lacks_go_mod:
                usage.tag("from_file", {"go_mod": "//:go.mod"})
            for number, tag in enumerate(plan.tags[id(call)]):
                usage.tag(tag.name, tag.given, Comments() if number else comments)
            if is_first and form.extension == "pip" and plan.rule_sets.lacks_python:
                version = {"python_version": plan.tags[id(call)][0].given["python_version"]}
                self._text.extension(f"@{call.host}{PYTHON.file}", "python").tag(
                    "toolchain", version
                )
            self._done.add(id(call))
            self._proposal.count += bool(name)
            if name in plan.needed or form.extension in _ALWAYS_IMPORTED:
                usage.imports[name] = plan.rule_sets.exported_name(call, name)
                self._intent.sources[name] = call, ""

    def _add_repositories(self) -> None:
        plan, own = self._plan, self._extensions
        calls = {name: call for name, call in self._new.items() if name not in plan.modules}
        for file, macro, made in list(own.kept_macros(calls)):
            usage = self._text.extension(own.label, own.add(macro, file, macro, {}, Comments()))
            usage.imports |= {calls.pop(call.name).name: call.name for call in made}
        major = find_version(self._workspace.files).release.major
        for name, call in calls.items():
            file, rule = self._rule(call)
            given, comments = plan.sources.arguments(call), self._comments.of(call)
            mapping = call.given.get("repo_mapping") or {}
            renames = {k.lstrip("@"): v.lstrip("@") for k, v in mapping.items() if k != v}
            renames = {old: new for old, new in renames.items() if self._is_declared(new)}
            # Bazel 7 takes all of `use_repo_rule` for one extension, which cannot load from itself.
            is_nested = major <= int(READS_BOTH) and bool(plan.loaded_for(call) & calls.keys())
            is_macro = call.host == "bazel_tools" and rule not in _BAZELS_RULES
            if renames or is_macro or (is_nested and major):
                usage = self._text.extension(own.label, own.add(name, file, rule, given, comments))
                usage.imports[name] = name
                first = [Code(usage.variable), *mapping_arguments(renames)]
                if renames:
                    usage.after.append(call_code("inject_repo", {}, first=first))
            else:
                self._text.repository(file, rule, given, comments)
                if is_nested:
                    self._proposal.notes.append(
                        f"@{name} needs Bazel 8: its rule loads from another download"
                    )

    def _is_declared(self, name: str) -> bool:
        plan = self._plan
        is_new = name in plan.declared and name not in plan.stays
        others = (plan.in_module_file, self._intent.needed, self._main.own_names)
        return is_new or any(name in each for each in others)

    def _rule(self, call: Call) -> tuple[str, str]:
        """Its file and its name there. A private rule is given a public name."""
        if not call.source:
            return _LOCAL_RULES, call.function
        if call.symbol.startswith("_") and call.source not in self._public_names:
            editor = self._editors[self._plan.rule_file(call)]
            name, taken = call.symbol.lstrip("_"), global_names(editor.tree.file)
            statements = {editor.code(node) for node in editor.tree.file.body}
            if name in taken and f"{name} = {call.symbol}" not in statements:
                name += "_rule"
            if f"{name} = {call.symbol}" not in statements:
                editor.append_statement(f"{name} = {call.symbol}")
            self._public_names[call.source] = name
        file = self._plan.sources.label(call.file)
        return file, self._public_names.get(call.source, call.symbol)

    def _add_registrations(self) -> None:
        plan, wanted = self._plan, defaultdict[str, list[str]](list)
        for call in (x for x in self._main.calls if x.function in REGISTERING):
            patterns = registered(call, plan.sources)
            known = wanted[call.function]
            if call.path != self._main.workspace_file:
                known += patterns
            elif is_known(patterns) and not plan.is_guessed(call):
                if any(x.lstrip("@").partition("//")[0] in plan.stays for x in patterns):
                    continue
                if new := [each for each in dict.fromkeys(patterns) if each not in known]:
                    code = call_code(call.function, {}, self._comments.of(call), new)
                    self._text.registrations.append(code)
                known += new
                self._done.add(id(call))
        self._intent.registered = dict(wanted)

    def _respell_imports(self) -> None:
        names = [self._plan.old_runfiles_name, *self._new]
        imports, proposal = drop_repository_names(self._workspace, names), self._proposal
        if imports.refusals:  # No part of the conversion keeps the main repository's folder.
            raise BuildgraphError(*imports.refusals, *proposal.refusals)
        proposal.edits += imports.edits
        proposal.mentions += imports.mentions
        paths = (each.span.path for each in imports.mentions if each.span)
        proposal.unchecked += (Unchecked(path, RENAMED_FOLDER) for path in paths)
        if imports.count:
            files = counted(imports.count, "file")
            proposal.notes.append(f"Python imports lose their repository's name in {files}")

    def _write(self) -> None:
        workspace, proposal, main = self._workspace, self._proposal, self._main
        proposal.edits += [*self._editors.edits(), *surroundings.turn_modules_on(workspace)]
        proposal.edits += portable_spellings(workspace, self._plan.sources)
        bound = bound_targets(workspace).items()
        self._intent.bound = {x: new for x, new in bound if repository_of(x) in self._new}
        edits = list(self._text.edits())
        if main.has_module_file:
            proposal.edits += edits
        else:
            newline = line_ending(workspace.read_text(main.workspace_file) or "", 0)
            text = apply_edits("", edits)
            proposal.created[MODULE_FILE] = encode(
                text if newline == "\n" else reindent(text, "", "", newline)
            )
        if text := self._extensions.text():
            proposal.created[self._extensions.path] = encode(text)
        named = "".join(each.text for each in edits)
        if '"//:' in named and not workspace.build_file("//"):
            proposal.created["BUILD.bazel"] = b""
            proposal.intent.added.add("//")
        repositories = workspace.repositories
        folders = {
            folder: bool(call.given.get("repo_mapping"))
            for name, call in self._new.items()
            if (folder := repositories.local_folders.get(name, "")) in repositories.foreign_folders
        }
        self._intent.folders = list(folders)
        surroundings.ignore_folders(workspace, folders, proposal)
        self._intent.needed |= self._plan.needed.intersection(self._intent.sources)
        self._intent.is_partial = bool(proposal.refusals)
        if proposal.refusals:
            self._write_remainder()

    def _write_remainder(self) -> None:
        plan, path = self._plan, self._main.workspace_file

        def is_converted(call: Call) -> bool:
            name = declared_name(call)
            if call.function in PURE:
                return True
            if call.symbol in FOLLOWING:
                return self._is_declared(call.host)
            if call.symbol in FORMS and call.symbol.endswith("_toolchains"):
                return False  # The macros that stay may ask for its repositories.
            is_elsewhere = name in plan.in_module_file or name in self._new
            return id(call) in self._done or (is_elsewhere and call.function != "bind")

        text = surroundings.remainder(Editors(self._workspace)[path], plan.calls, is_converted)
        if path != _REMAINDER:
            self._proposal.created[_REMAINDER] = encode(text)
        elif text != (old := self._workspace.read_text(path) or ""):
            self._proposal.edits.append(Edit(Span(path, 0, len(old)), text))
