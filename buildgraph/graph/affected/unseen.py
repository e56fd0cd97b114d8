"""The repositories that are not on disk, and so may use a changed one where it cannot be seen.

Such a repository may use any that Bazel gives it a name for. Those of WORKSPACE see all others. An
extension's see their siblings and the modules, and a module sees the modules and the repositories
of other modules' extensions. A stand-in is taken at its word: its rules use a few common modules,
and no library except through the labels that it shows.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from buildgraph.graph.affected.declarations import ChangedDeclarations
from buildgraph.graph.affected.reached import Reason
from buildgraph.graph.affected.repositories import RepositoryUsers
from buildgraph.graph.affected.statements import MODULES, REPO_RULES, WORKSPACE, Effect
from buildgraph.loading.labels import folder_of, package_of, repository_of
from buildgraph.loading.model.targets import Rule
from buildgraph.loading.repositories import canonical
from buildgraph.loading.workspace import Workspace

_SELF_CONTAINED = (*canonical.BUILT_IN, "bazel_skylib", "platforms")
_SHARED_HUB = "maven"
"""Rule sets take their jars from the hub of this name too."""
_is_foundation = re.compile(
    r"bazel_(?:features|lib|skylib)|apple_support|rules_(?:cc|java|license|nodejs|proto|shell)$"
).search
"""The modules that rule sets are built on."""
_makes_hub = re.compile(r".*pull|(?:pip|maven|npm)[._].*").fullmatch
"""What declares packages or images for the workspace alone, which use no other repository."""
_FILES = {"http_file", "http_jar"}


class Suspect(NamedTuple):
    key: str
    reason: Reason
    """That of a changed repository which it may use."""
    rules: list[Rule]
    """Those that it implements."""


class Unseen:
    def __init__(
        self, workspace: Workspace, declared: ChangedDeclarations, users: RepositoryUsers
    ) -> None:
        self._workspace, self._declared, self._users = workspace, declared, users
        self.maker = cache(self._maker)

    def _maker(self, key: str) -> str:
        """As in `Statements.makers`; empty for a repository that nothing can have declared."""
        if found := self._declared.now.makers.get(key) or self._declared.was.makers.get(key):
            return found
        if "%" in key:  # An extension stands for all that it makes.
            return key
        if parts := self._workspace.repositories.extension_parts(key):
            known = (x for x in self._declared.now.makers.values() if x.endswith(f"%{parts[1]}"))
            return next(known, f"@{parts[0]}//%{parts[1]}")
        is_module = self._workspace.repositories.names.module(key)
        return MODULES if is_module else WORKSPACE * self._has_absent_macros

    @cached_property
    def _has_absent_macros(self) -> bool:
        return any(x.effect is Effect.EVERYTHING and x.code for x in self._declared.now.all)

    @cached_property
    def _functions(self) -> dict[str, set[str]]:
        """What declares each repository, or gives each extension a tag."""
        found = defaultdict(set)
        for statement in self._declared.now.all:
            found[statement.subject].add(statement.function)
        return found

    def _is_hub(self, key: str) -> bool:
        return any(map(_makes_hub, self._functions[key] | self._functions[self.maker(key)]))

    def suspects(self, keys: list[str], changed: dict[str, Reason]) -> Iterator[Suspect]:
        """Those of some repositories that may use one of the changed ones."""
        by_maker = defaultdict(list)
        for key in filter(self._may_be_used, changed):
            by_maker[self.maker(key)].append(key)
        for key in filter(self._may_use_others, keys) if by_maker else ():
            seen = (x for maker in by_maker if self._sees(key, maker) for x in by_maker[maker])
            if used := [x for x in seen if x != key]:
                rules = self._users.rules(key)
                if self._workspace.repositories.find(key) and not self._is_built_on(key, used):
                    rules = [x for x in rules if x.rule_class.opaque or "proto" in x.kind]
                yield Suspect(key, changed[used[0]], rules)

    def _is_built_on(self, rule_set: str, changed: list[str]) -> bool:
        """On one of these: a foundation, or what an extension of its own makes."""
        own = (
            self.maker(key).startswith(f"@{rule_set}//") for key in changed if not self._is_hub(key)
        )
        return any(own) or any(
            _is_foundation(self._users.module(x)) for x in changed if "%" not in x
        )

    def _may_be_used(self, key: str) -> bool:
        """What built before cannot have needed a new one, unless something else declared that."""
        if key in self._declared.now.makers and key not in self._declared.was.makers:
            maker = self.maker(key)
            return maker == MODULES or (maker == WORKSPACE and self._has_absent_macros)
        return key == _SHARED_HUB or not self._is_hub(key)

    def _may_use_others(self, key: str) -> bool:
        is_known = self._users.module(key) in _SELF_CONTAINED or self._workspace.has_repository(key)
        return not (is_known or self._is_hub(key) or _FILES & self._functions[key])

    def _sees(self, key: str, maker: str) -> bool:
        own = self.maker(key)
        if not own or WORKSPACE in (own, maker):
            return own == WORKSPACE
        if maker in (MODULES, own) or own == REPO_RULES or own.startswith("//"):
            return True
        return own == MODULES and maker.startswith("@")

    def is_hidden(self, label: str) -> bool:
        """Whether neither a BUILD file that the workspace gives nor a stand-in shows a target."""
        if not self._workspace.build_file(package_of(label)):
            return bool(folder_of(label)) or repository_of(label) not in self._with_content
        package = self._workspace.package(package_of(label))
        return label not in package.rules and label not in package.declared

    @cached_property
    def _with_content(self) -> set[str]:
        return {x.subject for x in self._declared.now.all if " build_file_content=" in x.text}
