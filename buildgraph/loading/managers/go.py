"""go.mod with its go.sum, and go.work. They give each module's version, but no edges."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.managers.manager import Hub, Lock, Locked, LockError, Parse
from buildgraph.starlark.values import to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.repositories.declarations import Declarations

_WORD = re.compile(r'//.*|"(?:[^"\\]|\\.)*"|`[^`]*`|[()]|=>|(?:(?!//|=>)[^\s()"`])+|\S')
_VERSION = r"v\d\S*"
_DIRECTIVES = {
    "exclude": rf"\S+ {_VERSION}",
    "go": r"\d\S*",
    "godebug": r"\S+=\S*",
    "ignore": r".+",
    "module": r"\S+",
    "replace": rf"\S+( {_VERSION})? => .+",
    "require": rf"\S+ {_VERSION}",
    "retract": r".+",
    "tool": r"\S+",
    "toolchain": r"\S+",
    "use": r".+",
}
"""What may follow each."""
_BAZEL_MODULES = {
    **dict.fromkeys(["rules_go", "io_bazel_rules_go"], "github.com/bazelbuild/rules_go"),
    **dict.fromkeys(["gazelle", "bazel_gazelle"], "github.com/bazelbuild/bazel-gazelle"),
}
"""Those that are Go modules too."""


def repository_name(module: str) -> str:
    """Gazelle's name for it: `github.com/a/b` is `com_github_a_b`."""
    host, *rest = module.split("/")
    return re.sub(r"[^a-z0-9]", "_", "_".join([*host.split(".")[::-1], *rest]).lower())


def repositories(
    main: Declarations, key: Callable[[str], str]
) -> tuple[dict[str, str], dict[str, str]]:
    """See `Workspace.go_repositories`."""
    imported = {
        found.exported_as: key(name)
        for name, found in main.repositories.items()
        if found.extension and found.extension.name == "go_deps"
    }
    declared = {
        module: key(name)
        for name, found in main.repositories.items()
        if (module := _BAZEL_MODULES.get(found.module or name))
    }
    for call in main.calls:
        texts = {word: to_unicode(x) for word, x in call.arguments if isinstance(x, str)}
        function = call.source.rpartition("%")[2]
        if function == "go_repository" and texts.get("name") in main.repositories:
            declared.setdefault(texts.get("importpath", ""), key(texts["name"]))
        elif function == "go_deps.module" and (module := texts.get("path")):
            declared[module] = imported.get(name := repository_name(module), name)
    declared.pop("", None)
    return declared, imported


def required_modules(text: str) -> dict[str, tuple[str, str]]:
    """For each module that a go.mod requires, the module and the version that are fetched."""
    directives = _parse(text)
    found = {x[1]: (x[1], x[2]) for x in directives if x[0] == "require"}
    for _, module, *rest in (x for x in directives if x[0] == "replace" and x[1] in found):
        if rest[0] in ("=>", found[module][1]):
            new, *version = rest[rest.index("=>") + 1 :]
            found[module] = new, "".join(version)
    return found


def read(hub: Hub, parse: Parse) -> Lock:
    required: dict[str, set[str]] = {}
    replaced: dict[str, list[str]] = {}
    folders: dict[str, str] = {}
    sums: dict[str, str] = {}
    settings, paths = [], list(hub.paths)
    for path in paths:
        here, directives = posixpath.dirname(path), parse(path, _parse)
        sums |= parse(_sum_file(path), _parse_sums, optional=True) or {}
        for directive, first, *rest in directives:
            if directive == "require":
                required.setdefault(first, set()).add(rest[0])
            elif directive == "replace":
                replaced.setdefault(first, []).append(" ".join(rest))
                if rest[-1].startswith((".", "/")):
                    folders[first] = posixpath.normpath(posixpath.join(here, rest[-1]))
            elif directive == "use":
                used = posixpath.normpath(posixpath.join(here, first, "go.mod"))
                paths += [used] * (used not in paths)
            elif directive in ("go", "godebug", "toolchain"):
                settings.append(f"{path} {directive} {first}")
    packages = {}
    for module, found in required.items():
        versions, replacements = sorted(found), replaced.get(module, [])
        fetched = [f"{module} {x}" for x in versions] + [x.split("=> ")[-1] for x in replacements]
        pin = " ".join([*replacements, *(sums.get(each, "") for each in fetched)])
        packages[repository_name(module)] = Locked(
            ", ".join(versions), pin, folder=folders.get(module), coordinates=module
        )
    return Lock(packages, "\n".join(settings), has_edges=False)


def packages_of(hub: Hub, lock: Lock, repository: str, label: str) -> Collection[str] | None:
    return [repository] if repository else None


def _sum_file(path: str) -> str:
    return f"{path}.sum" if path.endswith(".work") else path.removesuffix(".mod") + ".sum"


def _parse_sums(text: str) -> dict[str, str]:
    sums = {}
    for offset, words in _lines(text, comments=False):
        if len(words) != 3 or not re.fullmatch(_VERSION, words[1]):
            raise LockError("expected a module, a version and a checksum", offset)
        sums[f"{words[0]} {words[1]}"] = words[2]
    return sums


def _parse(text: str) -> list[list[str]]:
    """Each directive with its arguments. A block gives one for each of its lines."""
    directives, block, opened = [], "", 0
    for offset, words in _lines(text, comments=True):
        if block and words == [")"]:
            block = ""
            continue
        directive, *arguments = [block, *words] if block else words
        if directive not in _DIRECTIVES:
            raise LockError(f"unknown directive '{directive}'", offset)
        if not block and arguments == ["("]:
            block, opened = directive, offset
        elif arguments != ["(", ")"]:
            arguments = [word.strip('"`') for word in arguments]
            if not re.fullmatch(_DIRECTIVES[directive], " ".join(arguments)):
                raise LockError(f"this is no valid '{directive}'", offset)
            directives.append([directive, *arguments])
    if block:
        raise LockError(f"the block of this '{block}' is not closed", opened)
    return directives


def _lines(text: str, *, comments: bool) -> Iterator[tuple[int, list[str]]]:
    for line in re.finditer(r".+", text):
        words = _WORD.findall(line[0]) if comments else line[0].split()
        if words := [word for word in words if not word.startswith("//")]:
            yield line.start(), words
