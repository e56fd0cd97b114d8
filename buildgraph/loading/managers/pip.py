"""Requirements files. Their edges are the `# via` comments that pip-compile and uv write."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from packaging.requirements import InvalidRequirement, Requirement

from buildgraph.loading.labels import folder_of
from buildgraph.loading.managers.manager import Hub, Lock, Locked, LockError, Parse

_Entry = tuple[str, str, str, list[str]]
"""A package's name, version and pin, and the packages that need it."""
_CONTINUED_LINES = re.compile(r"^(?:(?![ \t]*#).*\\\r?\n)*.*", re.M)


def normalised(name: str) -> str:
    """As rules_python names a package's folder."""
    return re.sub(r"[-_.]+", "_", name.lower())


def read(hub: Hub, parse: Parse) -> Lock:
    """A package may be locked several times, for several platforms or versions of Python."""
    versions: dict[str, set[str]] = {}
    pins: dict[str, list[str]] = {}
    deps: dict[str, set[str]] = {}
    settings, has_edges = [], True
    for path in hub.paths:
        entries, options, is_annotated = parse(path, _parse)
        settings += options
        has_edges &= is_annotated
        for name, version, pin, users in entries:
            versions.setdefault(name, set()).add(version)
            pins.setdefault(name, []).append(f"{path} {version} {pin}")
            for user in users:
                deps.setdefault(user, set()).add(name)
    packages = {
        name: Locked(
            ", ".join(sorted(found)), "\n".join(sorted(pins[name])), (*sorted(deps.get(name, ())),)
        )
        for name, found in versions.items()
    }
    return Lock(packages, "\n".join(settings), has_edges)


def packages_of(hub: Hub, lock: Lock, repository: str, label: str) -> Collection[str] | None:
    if repository == hub.name:
        if folder := folder_of(label):
            return [folder.partition("/")[0]]
        return () if label.endswith(".bzl") else lock.packages
    # Under WORKSPACE each package has a repository too.
    name = repository.removeprefix(f"{hub.name}_")
    return [name] if name != repository and (name in lock.packages or not lock.packages) else None


def argument_for(text: str, old: str, new: str) -> str:
    if not text or normalised(text) != folder_of(old):
        return ""
    return folder_of(new) if "_" in text else folder_of(new).replace("_", "-")


def _parse(text: str) -> tuple[list[_Entry], list[str], bool]:
    entries: list[_Entry] = []
    options, is_annotated, in_via = [], False, False
    for offset, code, comment in _lines(text):
        if code.startswith("-"):
            options.append(code)
        elif code:
            entries.append(_entry(code, offset))
        via = re.match(r"\s*via(\s+|$)", comment)
        in_via = bool(entries and via) or (in_via and not code and comment.startswith("  "))
        if in_via:
            is_annotated = True
            users = (user.strip() for user in comment[via.end() if via else 0 :].split(","))
            # `-r requirements.in` and `app (pyproject.toml)` are no packages of the lock.
            names = (re.fullmatch(r"(\w[\w.-]*)(\[.*\])?", user) for user in users)
            entries[-1][3].extend(normalised(name[1]) for name in names if name)
    return entries, options, is_annotated


def _lines(text: str) -> Iterator[tuple[int, str, str]]:
    """The offset, code and comment of each line, joined with those that continue it."""
    for found in _CONTINUED_LINES.finditer(re.sub(r"\r(?!\n)", "\n", text)):
        code, *comment = re.split(r"(?:^|\s)#", re.sub(r"\\\r?\n", " ", found[0]), maxsplit=1)
        yield found.start(), " ".join(code.split()), "".join(comment).rstrip()


def _entry(code: str, offset: int) -> _Entry:
    written, *options = re.split(r" (?=--[a-z])", code)
    try:
        requirement = Requirement(written)
    except InvalidRequirement as error:
        raise LockError(f"this is no requirement: {str(error).splitlines()[0]}", offset) from None
    version = requirement.url or str(requirement.specifier).removeprefix("==")
    pin = [*sorted(requirement.extras), str(requirement.marker or ""), *sorted(options)]
    return normalised(requirement.name), version, " ".join(pin), []
