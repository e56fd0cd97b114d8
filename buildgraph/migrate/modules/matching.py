"""Which module a download is, and how it is declared as one without changing its source."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from buildgraph.loading.repositories import stand_ins
from buildgraph.loading.repositories.downloads import Download, is_commit, short_version
from buildgraph.loading.repositories.registry import Registry

_DOWNLOADS = ("git_repository", "http_archive", "new_git_repository")
_HARMLESS = {
    "name", "url", "urls", "sha256", "integrity", "strip_prefix", "type", "canonical_id", "remote",
    "commit", "tag", "shallow_since", "patches", "patch_args", "patch_strip", "patch_cmds",
}  # fmt: skip
"""The arguments that a registry's entry and an override can stand for."""


class ModuleMatch(NamedTuple):
    module: str = ""
    version: str = ""
    """Empty if the download stays."""
    remark: str = ""
    """Why it stays, or how the registry's source differs."""


def module_name(name: str) -> str:
    return stand_ins.aliases().get(name, name)


def likely_modules(name: str) -> list[str]:
    """Less the reversed domain with which names in WORKSPACE often start."""
    return [
        module_name(name),
        name.lower(),
        re.sub("^(?:build_bazel|io_bazel|com_google)_", "", name),
    ]


def obstacle(rule: str, given: Mapping[str, Any]) -> str:
    """The argument for which a module has no place, if there is one."""
    if rule not in _DOWNLOADS:
        return rule
    others = sorted(key for key, value in given.items() if value and key not in _HARMLESS)
    return next(iter(others), "" if patching(given) is not None else "patch_args")


def patching(given: Mapping[str, Any]) -> dict[str, Any] | None:
    """The arguments of an override that applies the same patches; None if none can."""
    found = {key: given[key] for key in ("patches", "patch_cmds") if given.get(key)}
    level = re.fullmatch(r"(?:(?:-p|--strip=) ?(\d{1,3}))?", " ".join(given.get("patch_args", [])))
    if "patches" not in found:
        return found
    if not level or not all(str(label).startswith("//") for label in found["patches"]):
        return None
    strip = int(level[1] or given.get("patch_strip", 0))
    return found | ({"patch_strip": strip} if strip else {})


def source_override(rule: str, given: Mapping[str, Any]) -> tuple[str, dict[str, Any]] | None:
    """The override that takes a module from where a declaration does."""
    if rule == "local_repository":
        return "local_path_override", {"path": given.get("path")}
    if obstacle(rule, given):
        return None
    download = Download.of(given)
    found: dict[str, Any]
    if rule == "http_archive":
        kind = "archive_override"
        found = {"urls": [*download.urls], "integrity": download.integrity}
    else:
        kind, found = "git_override", {key: given.get(key) for key in ("remote", "commit", "tag")}
    found |= {"strip_prefix": download.strip_prefix, **(patching(given) or {})}
    return kind, {key: value for key, value in found.items() if value}


def find_module(registry: Registry, rule: str, given: Mapping[str, Any]) -> ModuleMatch:
    """A fork is another source, even at the same version."""
    if rule not in _DOWNLOADS:
        return ModuleMatch()
    download, name = Download.of(given), str(given["name"])
    named = [*likely_modules(name), *(each.lower() for each in download.names)]
    modules = [x for x in dict.fromkeys(named) if registry.versions(x)]
    modules = list(dict.fromkeys([*modules, *registry.modules_from(download)]))
    found = [_as_module(registry, module, download) for module in modules]
    best = min(
        found, key=lambda x: (not x.version, bool(x.version and x.remark)), default=ModuleMatch()
    )
    if best.version and (argument := obstacle(rule, given)):
        why = f"{best.module} {best.version} of the registry cannot take its '{argument}'"
        return ModuleMatch(best.module, remark=why)
    return best


def _as_module(registry: Registry, module: str, download: Download) -> ModuleMatch:
    sources = {version: registry.source(module, version) for version in registry.versions(module)}
    sources = {x: source for x, source in sources.items() if source.subfolder == download.subfolder}
    same = [version for version, source in sources.items() if _is_same_file(source, download)]
    projects = registry.projects(module)
    if not same and download.projects and projects and projects.isdisjoint(download.projects):
        return ModuleMatch(remark=f"the registry's {module} is another project, {min(projects)}")
    commits = [
        x for x, y in sources.items() if is_commit(y.version) and y.version == download.version
    ]
    alike = commits or [x for x in sources if x.partition(".bcr.")[0] == download.version]
    same = [x for x in same if x in alike] or same
    offered = [x for x in same or alike if not registry.is_yanked(module, x)]
    if offered:
        version = download.version if download.version in offered else offered[-1]
        differs = not same and sources[version].urls
        return ModuleMatch(
            module, version, "the registry has another archive of it" if differs else ""
        )
    lack = "has yanked" if same or alike else "lacks"
    nearest = ", ".join(registry.nearest(module, download.version)) or "none"
    wanted = short_version(download.version)
    return ModuleMatch(
        module,
        remark=f"the registry {lack} {module} {wanted or 'at this version'} (nearest: {nearest})",
    )


def _is_same_file(first: Download, second: Download) -> bool:
    if first.integrity and second.integrity:
        return first.integrity == second.integrity
    return first.revision == second.revision and not set(first.urls).isdisjoint(second.urls)
