"""maven_install.json, in the three formats that rules_jvm_external has written."""

from __future__ import annotations

import json
import re
from collections.abc import Collection

import msgspec

from buildgraph.loading.labels import name_of
from buildgraph.loading.managers.manager import Hub, Lock, Locked, LockError, Parse
from buildgraph.loading.managers.shapes import offset_of, shaped

_PLAIN_PACKAGINGS = (
    "aar", "bundle", "dll", "dylib", "eclipse-plugin", "exe", "hk2-jar", "jar", "json",
    "maven-plugin", "orbit", "pom", "scala-jar", "so", "test-jar",
)  # fmt: skip
"""These are no part of a target's name."""


class _Artifact(msgspec.Struct):
    version: str
    shasums: dict[str, str | None] = {}


class _Current(msgspec.Struct):
    artifacts: dict[str, _Artifact]
    dependencies: dict[str, list[str]] = {}
    repositories: dict[str, list[str]] = {}
    packages: dict[str, list[str]] | None = None
    services: dict[str, dict[str, list[str]]] = {}


class _FirstArtifact(msgspec.Struct):
    coord: str
    sha256: str | None = None
    url: str | None = None
    directDependencies: list[str] | None = None
    dependencies: list[str] = []
    packages: list[str] | None = None


class _First(msgspec.Struct):
    dependencies: list[_FirstArtifact]


_Artifacts = dict[str, tuple[str, str, list[str], str, list[str] | None, bool]]
"""Each artifact's version, pin, dependencies, key, packages and services, by its target's name."""


def read(hub: Hub, parse: Parse) -> Lock:
    found: _Artifacts = {}
    for path in hub.paths:
        found |= parse(path, _parse)
    packages = {
        name: Locked(
            version,
            " ".join([pin, *deps]),
            tuple(deps),
            None,
            key,
            None if java is None else tuple(java),
            serves,
        )
        for name, (version, pin, deps, key, java, serves) in found.items()
    }
    return Lock(packages)


def packages_of(hub: Hub, lock: Lock, repository: str, label: str) -> Collection[str] | None:
    """A target's name may go on with the version, or with the class of a plug-in."""
    if repository != hub.name:
        return None
    name = name_of(label)
    while name and name not in lock.packages:
        name = name.rpartition("_")[0]
    return [name] if name else ()


def argument_for(text: str, old: str, new: str, lock: Lock) -> str:
    """Without the lock, the coordinates can be told from a label only within the same group."""
    group, _, rest = text.partition(":")
    if not rest or _target(f"{group}:{rest.partition(':')[0]}") != name_of(old):
        return ""
    if name_of(new) in lock.packages:
        return lock.packages[name_of(new)].coordinates
    artifact = name_of(new).removeprefix(_target(group) + "_")
    return "" if artifact == name_of(new) else f"{group}:{artifact.replace('_', '-')}"


def _parse(text: str) -> _Artifacts:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise LockError(f"this is not JSON: {error.msg}", error.pos) from None
    tree = data.get("dependency_tree", data) if isinstance(data, dict) else None
    version = tree.get("version") if isinstance(tree, dict) else None
    within = ["dependency_tree"] * (tree is not data)
    if version in ("2", "3"):
        return _current(shaped(tree, _Current, text, "Maven", within))
    if version == "0.1.0":
        return _first(shaped(tree, _First, text, "Maven", within))
    message = f"the lock file's version is {json.dumps(version)}, and not 0.1.0, 2 or 3"
    raise LockError(message, offset_of(text, [*within, "version"]) if version else 0)


def _current(lock: _Current) -> _Artifacts:
    sources: dict[str, list[str]] = {}
    for url, keys in lock.repositories.items():
        for key in keys:
            sources.setdefault(key, []).append(url)
    found: _Artifacts = {}
    for root, artifact in lock.artifacts.items():
        for classifier, checksum in (artifact.shasums or {"jar": None}).items():
            packaging = ":jar" * (root.count(":") == 1)
            key = root if classifier == "jar" else f"{root}{packaging}:{classifier}"
            pin = " ".join([checksum or "", *sources.get(key, ())])
            java = None if lock.packages is None else lock.packages.get(key, [])
            deps = lock.dependencies.get(key, [])
            _add(found, key, artifact.version, pin, deps, java, key in lock.services)
    return found


def _first(lock: _First) -> _Artifacts:
    found: _Artifacts = {}
    for each in lock.dependencies:
        key, _, version = each.coord.rpartition(":")
        deps = each.dependencies if each.directDependencies is None else each.directDependencies
        deps = [x.rpartition(":")[0] for x in deps]
        _add(found, key, version, f"{each.sha256} {each.url}", deps, each.packages, False)
    return found


def _add(
    found: _Artifacts,
    key: str,
    version: str,
    pin: str,
    deps: list[str],
    java: list[str] | None,
    serves: bool,
) -> None:
    """A jar and its sources are one target."""
    name = _target(key)
    _, other_pin, other_deps, _, other_java, served = found.get(name, ("", "", [], "", None, False))
    names = sorted({*other_deps, *map(_target, deps)} - {name})
    pin = " ".join(sorted([*other_pin.split(), *pin.split()]))
    found[name] = version, pin, names, _plain(key), other_java or java, serves or served


def _plain(key: str) -> str:
    """Empty if the group and the artifact alone would name another target."""
    short = ":".join(key.split(":")[:2])
    return short if _target(short) == _target(key) else ""


def _target(key: str) -> str:
    """For `group:artifact[:packaging[:classifier]]`."""
    parts = key.split(":")
    parts[3:] = [x for x in parts[3:] if x not in ("sources", "natives")]
    parts[2:3] = [x for x in parts[2:3] if x not in _PLAIN_PACKAGINGS]
    return re.sub(r"[-.:/+$]", "_", "_".join(parts))
