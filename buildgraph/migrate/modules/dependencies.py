"""The `bazel_dep`s of a conversion, with the overrides that keep each one's source."""

from __future__ import annotations

from typing import Any

from buildgraph.edit.proposal import Proposal
from buildgraph.loading.releases.modules import REQUIRED_BY_BAZEL_9
from buildgraph.loading.repositories.downloads import Download, is_commit, version_order
from buildgraph.migrate.modules.comments import CommentReader, Comments
from buildgraph.migrate.modules.matching import patching, source_override
from buildgraph.migrate.modules.module_text import ModuleText, call_code
from buildgraph.migrate.modules.rule_set_deps import dependency_arguments, stated_version
from buildgraph.migrate.modules.selection import ConversionPlan
from buildgraph.validate.unchecked import Unchecked


class BazelDeps:
    def __init__(self, plan: ConversionPlan, text: ModuleText, proposal: Proposal) -> None:
        self._plan, self._text, self._proposal = plan, text, proposal
        self._modules = {k: v for k, v in plan.modules.items() if k not in plan.stays}
        stated = {k: x for k, x in plan.in_module_file.items() if x.module} | self._modules
        self._names = {each.module: name for name, each in stated.items()}
        versions = {each.module: each.version for each in stated.values() if each.version}
        registry = plan.registry
        kept = {x.module: "0" for x in plan.kept_downloads.values() if x.module not in self._names}
        self._raised = registry.raised(kept | versions) if registry else {}
        """By the modules that the workspace asks for."""
        self._required = dict(REQUIRED_BY_BAZEL_9)
        if registry:
            lowest = dict.fromkeys(versions, "0") | REQUIRED_BY_BAZEL_9
            self._required |= {name: x for name, (x, _) in registry.raised(lowest).items()}

    def add_downloads(self, comments: CommentReader) -> None:
        for name, match in self._plan.kept_downloads.items():
            if match.module in self._raised and match.module not in self._names:
                reason = "other modules use the registry's copy of it, not this one"
                self._proposal.unchecked.append(Unchecked(f"@{name}", reason))
        for name, (module, version, remark) in self._modules.items():
            call = self._plan.plain[name]
            given = self._plan.sources.arguments(call)
            override = source_override(call.symbol, given)
            if version:
                override = self._single_version(name, module, version, patching(given) or {})
                if remark:
                    self._proposal.unchecked.append(Unchecked(f"@{name}", remark))
            else:
                self._note_override(name, module, Download.of(given).version)
            found, dependency = comments.of(call), dependency_arguments(module, version, name)
            if override:
                lines = [call_code("bazel_dep", dependency, found._replace(below=()))]
                overriding = {"module_name": module, **override[1]}
                lines.append(call_code(override[0], overriding, Comments(below=found.below)))
            else:
                lines = [call_code("bazel_dep", dependency, found)]
            self._text.dependencies += lines

    def _single_version(
        self, name: str, module: str, version: str, patches: dict[str, Any]
    ) -> tuple[str, dict[str, Any]] | None:
        required, notes = self._required.get(module, version), self._proposal.notes
        is_too_old = version_order(required) > version_order(version)
        if is_too_old and not patches:
            notes.append(f"Bazel 9 raises {module} from {version} to at least {required}")
            self._proposal.unchecked.append(Unchecked(f"@{name}", "Bazel 9 raises its version"))
            return None
        if is_too_old:
            self._note_too_old(name, module, required)
        elif module in self._raised:
            higher, user = self._raised[module]
            notes.append(f"{module} is held at {version}, though {user} asks for {higher}")
        elif not patches:
            return None
        return "single_version_override", {"version": version, **patches}

    def _note_override(self, name: str, module: str, version: str) -> None:
        if not self._plan.workspace.has_repository(name):
            reason = "works only as a module, so its source must have a MODULE.bazel"
            self._proposal.unchecked.append(Unchecked(f"@{name}", reason))
            required = REQUIRED_BY_BAZEL_9.get(module)
            if required and (
                is_commit(version) or version_order(required) > version_order(version)
            ):
                self._note_too_old(name, module, required)

    def _note_too_old(self, name: str, module: str, required: str) -> None:
        self._proposal.notes.append(
            f"@{name} keeps its source; Bazel 9 asks for {module} {required}"
        )
        self._proposal.unchecked.append(Unchecked(f"@{name}", "may be too old for Bazel 9"))

    def name_of(self, module: str, name: str = "") -> str:
        """Our name for one of the modules that Bazel supplied, which is declared if it is not."""
        if module != "bazel_tools" and module not in self._names:
            version = stated_version(module, self._plan.registry)
            self._names[module] = name = name or module
            arguments = dependency_arguments(module, version, name)
            self._text.dependencies.append(call_code("bazel_dep", arguments))
            self._proposal.count += 1
            self._proposal.notes.append(f"@{name} came with Bazel; it becomes {module} {version}")
        return self._names.get(module, module)
