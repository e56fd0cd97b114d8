"""Each repository that a workspace declares or names, and whether it is needed.

A repository is unused only if nothing that can be seen names it. What a repository that is not on
disk needs cannot be seen, so Go modules, which need each other, are `indirect` instead.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Span
from buildgraph.graph.repositories.uses import RepositoryUse, RepositoryUses
from buildgraph.loading.releases.modules import SHARED_WITH_BAZEL, supplied
from buildgraph.loading.repositories import canonical, stand_ins
from buildgraph.loading.repositories.calls import Call, Declaration
from buildgraph.loading.repositories.declarations import Declarations
from buildgraph.loading.repositories.downloads import Download

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

PIP_RULES = ("pip_install", "pip_parse")
_DEFAULT_NAMES = {"maven_install": "maven", "pip_install": "pip", "pip_parse": "pip_parsed_deps"}
_DECLARE_NO_OTHERS = ("go_repository", "maven_install", "npm_translate_lock", "pip_parse")
_is_macro_name = re.compile(
    r"(?:^|_)(?:deps|dependencies|init|register|repos|repositories|setup|toolchains?|workspace\d*)"
    r"(?:_|$)|^switched_rules"
).search
_RULE_PREFIXES = {"protobuf": "proto", "apple_support": "objc", "rules_python": "py"}


class RepositoryStatus(StrEnum):
    USED = "used"
    INDIRECT = "indirect"
    """Only Bazel or another repository may need it, as for a toolchain that it registers."""
    UNUSED = "unused"
    UNDECLARED = "undeclared"
    BUILT_IN = "built-in"
    """Bazel supplies it."""


class InventoryEntry(NamedTuple):
    name: str
    status: RepositoryStatus
    span: Span | None
    """Its declaration, or else its first use."""
    rule: str = ""
    """What declares it: `bazel_dep`, a repository rule, a macro or an extension."""
    version: str = ""
    source: str = ""
    uses: Sequence[RepositoryUse] = ()
    mention: Span | None = None
    """Where text that is not evaluated names it, if nothing else does."""


def declared_name(call: Call) -> str:
    return call.name or _DEFAULT_NAMES.get(call.symbol, "")


def is_unseen_macro(call: Call, declarations: Declarations) -> bool:
    """Whether a call of WORKSPACE runs code that is not on disk, and may declare any repository."""
    is_seen = not call.is_foreign or call.host in declarations.own_names
    is_on_disk = declarations.is_local(call.host)
    if call.path != declarations.workspace_file or call.extension or is_seen or is_on_disk:
        return False
    if "." in call.symbol or call.symbol in _DECLARE_NO_OTHERS:  # As `versions.check` is.
        return False
    return not declared_name(call) or bool(_is_macro_name(call.symbol))


class Inventory:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._main = workspace.repositories.main
        self.uses = RepositoryUses(workspace)

    @cached_property
    def unseen_macros(self) -> list[Call]:
        return [call for call in self._main.calls if is_unseen_macro(call, self._main)]

    @cached_property
    def _declared(self) -> dict[str, Declaration]:
        unnamed = (c for c in self._main.calls if not c.name and c.symbol in _DEFAULT_NAMES)
        found = {declared_name(call): Declaration(call.stack[-1], call=call) for call in unnamed}
        return found | self._main.repositories

    @cached_property
    def _uses(self) -> dict[str, list[RepositoryUse]]:
        """By the name of the declaration. Under WORKSPACE, pip's packages count for their hub."""
        found = {name: list(uses) for name, uses in self.uses.by_repository.items()}
        calls = (each.call for each in self._declared.values() if each.call)
        for hub in [declared_name(c) for c in calls if c.symbol in PIP_RULES]:
            for name in [x for x in found if x.startswith(f"{hub}_") and x not in self._declared]:
                found.setdefault(hub, []).extend(found.pop(name))
        return found

    def declared(self) -> list[InventoryEntry]:
        key = self._workspace.repositories.names.key
        uses = {name: self._uses.get(key(name), []) for name in self._declared}
        mentions = self.uses.mentions(name for name in uses if not uses[name])
        entries = []
        for name, declaration in self._declared.items():
            status = (
                RepositoryStatus.USED if uses[name] or name in mentions else RepositoryStatus.UNUSED
            )
            if status is RepositoryStatus.UNUSED and self._is_indirect(name, declaration):
                status = RepositoryStatus.INDIRECT
            source = self._source(declaration)
            entries.append(
                InventoryEntry(
                    name, status, declaration.span, *source, uses[name], mentions.get(name)
                )
            )
        return entries

    def undeclared(self) -> Iterator[InventoryEntry]:
        """Those that the workspace's own files name and do not declare, built in or not."""
        for name, uses in sorted(self._uses.items()):
            if name in self._declared or name.startswith("@"):
                continue
            if span := self.uses.place(uses):
                yield InventoryEntry(name, self._status_of_undeclared(name), span, uses=uses)

    def _status_of_undeclared(self, name: str) -> RepositoryStatus:
        is_given = name in canonical.BUILT_IN or (self._main.workspace_file and supplied(name))
        return RepositoryStatus.BUILT_IN if is_given else RepositoryStatus.UNDECLARED

    def _source(self, declaration: Declaration) -> tuple[str, str, str]:
        call, extension = declaration.call, declaration.extension
        if call is None:
            assert extension
            if extension.is_rule:  # Injected by a flag.
                return extension.name, "", declaration.path
            return "use_repo", "", f"@{extension.owner}//{extension.file}%{extension.name}"
        given = call.given
        if declaration.module and (override := self._main.override_of(declaration.module)):
            given |= {key: value for key, value in override.given.items() if value}
        download = Download.of(given)
        keys = (
            "path",
            "importpath",
            "image",
            "requirements_lock",
            "pnpm_lock",
            "maven_install_json",
        )
        source = next((x for x in (*download.urls, *map(given.get, keys)) if type(x) is str), "")
        version = given.get("version")
        version = download.version or (version if isinstance(version, str) else "")
        return call.symbol, version, source or declaration.module

    def _is_indirect(self, name: str, declaration: Declaration) -> bool:
        call = declaration.call
        if call and (call.symbol == "go_repository" or call in self.unseen_macros):
            return True
        module = declaration.module or stand_ins.aliases().get(name, name)
        is_legacy = bool(call) and not (declaration.module or declaration.extension)
        if is_legacy and (supplied(name) or (call and call.function.startswith("android_"))):
            return True  # It takes the place of Bazel's own.
        if not declaration.module:
            return False
        own = self._module_files.get(module)
        if own and any(call.function.startswith("register_") for call in own.calls):
            return True
        others = (each.repositories.values() for each in self._module_files.values())
        if any(each.module == module for declarations in others for each in declarations):
            return True
        if module in SHARED_WITH_BAZEL:  # It sets the version of the rules that need no load.
            prefix = _RULE_PREFIXES.get(module, module.removeprefix("rules_")[:2])
            return any(kind.startswith(prefix) for kind in self._workspace.all_kinds.values())
        return not own and bool(re.search("toolchain|sdk|ndk", module))

    @cached_property
    def _module_files(self) -> dict[str, Declarations]:
        repositories, found = self._workspace.repositories, {}
        for name, declaration in self._declared.items():
            place = repositories.find(name) if declaration.module else None
            if place and not place.stand_in and (own := repositories.declarations(place.folder)):
                found[declaration.module] = own
        return found
