"""What sets up every build, as statements that each have some inputs and one effect.

A statement is a call of MODULE.bazel or WORKSPACE, or of a macro or extension that they run; flags
become statements too (flags.py). It takes effect if it is written differently, or if an input is
affected. Code that cannot be run here, such as a repository rule's, is an input as a whole.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.graph.references.patterns import TREE, read_target
from buildgraph.graph.references.repositories import argument_strings, call_references
from buildgraph.loading.files import is_bzl_file
from buildgraph.loading.labels import package_id, repository_of
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.repositories import canonical
from buildgraph.loading.repositories.calls import PURE
from buildgraph.loading.repositories.root import MODULE_FILE
from buildgraph.starlark.values import Bool, Object, to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.repositories.calls import Call
    from buildgraph.loading.repositories.declarations import Declarations
    from buildgraph.loading.workspace import Workspace

WORKSPACE, MODULES, REPO_RULES = "WORKSPACE", "modules", "use_repo_rule"
"""The makers of repositories, besides extensions."""
UNKNOWN = "<unknown "

labels_within = re.compile(r"""(?<![\w/])@@?[\w.~+-]*(?://[\w./:+-]*|(?=["']))""").findall
sets_up_toolchains = re.compile(r"toolchain|register|sdk|runtime|configure").search
_NAMING = ("name", "hub_name", "repo_name")


class Effect(Enum):
    REPOSITORY = auto()
    EXTENSION = auto()
    """On all the repositories of the extension."""
    LABEL = auto()
    TOOLCHAIN = auto()
    """On the users of the toolchains that its inputs register."""
    STAMP = auto()
    EVERYTHING = auto()


class Statement(NamedTuple):
    effect: Effect
    subject: str
    """The repository's key, the extension or the label; otherwise what to call the statement."""
    path: str
    labels: tuple[str, ...] = ()
    """Those that it names. Any may be a pattern."""
    words: tuple[str, ...] = ()
    """Its strings, any of which may be a path."""
    code: str = ""
    """The label of the .bzl file of what it calls, unless that was run."""
    text: str = ""
    """All that it says."""
    function: str = ""


class Statements:
    """Those of the main repository and of the local modules, in one state of the workspace."""

    def __init__(self, workspace: Workspace, lock_files: set[str]) -> None:
        self._workspace, self._lock_files = workspace, lock_files
        self._read = cache(lambda text, home: read_target(workspace, text, home))
        self.all: list[Statement] = []
        self.makers: dict[str, str] = {}
        """Of each declared repository: one of the three above, or an extension as `label%name`."""
        self.paths: dict[str, bool] = {}
        """The files that were run, each with whether any code beside it was passed over."""
        self.unread: list[str] = []
        """The folders whose files do not parse."""
        self._imports: dict[str, dict[str, str]] = defaultdict(dict)
        for key, folder in [("", ""), *sorted(workspace.repositories.local_folders.items())]:
            if declarations := workspace.repositories.declarations(folder):
                self._add(declarations, folder, package_id(key, ""))
            else:
                self.unread.append(folder)

    def _add(self, declarations: Declarations, folder: str, home: str) -> None:
        self.paths |= dict.fromkeys(declarations.paths, "" in declarations.partial)
        calls = list(filter(_has_effect, declarations.calls))
        for call in (call for call in calls if call.function == "use_repo" and call.arguments):
            self._add_imports(call, home)
        own: dict[str, str] = {}
        for call in calls:
            if call.function == "use_extension" and (extension := self._used(call, home)):
                label, _, name = extension.partition("%")
                was_run = any(each.name == name for each in declarations.generated)
                own[name] = extension if was_run else own.get(name, "")
                code = "" if was_run and name not in declarations.partial else label
                self.all.append(Statement(Effect.EXTENSION, extension, call.path, code=code))
        for call in calls:
            extension = own.get(call.extension, "")
            self.all += self._statements(call, folder, home, extension)

    def _source(self, written: str, home: str) -> tuple[str, str]:
        """The label of a .bzl file, and the name of a symbol in it."""
        file, _, name = written.rpartition("%")
        return (self._read(file, home) or "") if file else "", name

    def _used(self, call: Call, home: str) -> str:
        words = [to_unicode(value) for _, value in call.arguments if isinstance(value, str)]
        label, name = self._source("%".join(sorted(words[:2], key=lambda x: ":" not in x)), home)
        return label and f"{label}%{name}"

    def _key(self, name: str, home: str) -> str:
        return repository_of(self._read(f"@{name}//:all", home) or "//")

    def _add_imports(self, call: Call, home: str) -> None:
        extension = "%".join(self._source(getattr(call.arguments[0][1], "source", ""), home))
        for keyword, value in call.arguments[1:]:
            if isinstance(value, str) and (key := self._key(keyword or value, home)):
                self._imports[extension][value] = key
                self.makers[key] = extension
                text = f"{extension} {value}"
                self.all.append(Statement(Effect.REPOSITORY, key, call.path, text=text))

    def _statements(self, call: Call, folder: str, home: str, within: str) -> Iterator[Statement]:
        function, given = call.function, dict(call.arguments)
        code, symbol = self._source(call.source, home)
        name = next((given[x] for x in _NAMING if isinstance(given.get(x), str)), "")
        if len(call.arguments) > 1 and _is_through_maybe(call) and not call.arguments[1][0]:
            name = str(call.arguments[1][1])
        base = self._statement(call, folder, home, within)._replace(code=code)
        base = base._replace(function=symbol or function)
        extension = f"{code}%{symbol.partition('.')[0]}"
        if function == "bazel_dep" or function.endswith("_override"):
            module = canonical.of_module(str(given.get("module_name", name)))
            key = self._workspace.repositories.names.key(module)
            self.makers[key] = MODULES
            yield base._replace(effect=Effect.REPOSITORY, subject=key)
        elif function in ("inject_repo", "override_repo") and call.arguments:
            used = self._source(getattr(call.arguments[0][1], "source", ""), home)
            labels = tuple(f"@{self._key(word, home)}//:{TREE}" for word in base.words)
            yield base._replace(effect=Effect.EXTENSION, subject="%".join(used), labels=labels)
        elif function in ("register_toolchains", "register_execution_platforms"):
            yield base._replace(effect=Effect.TOOLCHAIN, subject=function)
        elif function == "bind":
            yield base._replace(effect=Effect.LABEL, subject=f"//external:{name}")
        elif function in ("workspace", "flag_alias"):
            yield base._replace(labels=())
        elif within:
            yield self._made(base, within, name)
        elif code and call.path.endswith(MODULE_FILE) and "." in symbol:  # A tag.
            key, base = self._imports[extension].get(name, ""), base._replace(code="")
            effect = Effect.REPOSITORY if key else Effect.EXTENSION
            yield base._replace(effect=effect, subject=key or extension)
            if repository_of(code) and sets_up_toolchains(symbol):
                yield base._replace(effect=Effect.REPOSITORY, subject=repository_of(code))
        elif (name or function == "maven_install") and (code or function.endswith("_repository")):
            key = self._key(name or "maven", home)
            self.makers.setdefault(
                key, REPO_RULES if call.path.endswith(MODULE_FILE) else WORKSPACE
            )
            yield base._replace(effect=Effect.REPOSITORY, subject=key)
            if sets_up_toolchains(function) and repository_of(code):
                yield base
        elif code:
            yield base

    def _made(self, base: Statement, extension: str, name: str) -> Statement:
        """For a call within one of the workspace's own extensions."""
        if not (name and base.code):
            return base._replace(effect=Effect.EXTENSION, subject=extension)
        key = self._sibling(extension, name)
        self.makers[key] = extension
        return base._replace(effect=Effect.REPOSITORY, subject=key)

    def _sibling(self, extension: str, name: str) -> str:
        made = canonical.of_extension("", extension.partition("%")[2], name)
        return self._imports[extension].get(name) or self._workspace.repositories.names.key(made)

    def _statement(self, call: Call, folder: str, home: str, within: str) -> Statement:
        words = tuple(to_unicode(x) for _, value in call.arguments for x in argument_strings(value))
        edges = call_references(self._workspace, call, folder)
        labels = [edge.target for edge in edges if edge.kind is not EdgeKind.PATH]
        inner = (text for word in words if "@" in word for text in labels_within(word))
        labels += filter(None, (self._read(text, home) for text in inner))
        for key in filter(None, map(repository_of, list(labels))) if within else ():
            labels.append(f"@{self._sibling(within, key)}//:{TREE}")
        # What a lock file pins is compared there, package by package.
        is_pinned = bool(self._lock_files) and not self._lock_files.isdisjoint(
            map(self._workspace.path_of, labels)
        )
        kept = [x for x in call.arguments if not (is_pinned and x[0] == "artifacts")]
        kept = kept[1:] if _is_through_maybe(call) else kept
        shown = [f"{key}={_shown(value)}" for key, value in sorted(kept, key=lambda x: x[0])]
        text = f"{self._source(call.source, home)} {call.function} {' '.join(shown)}"
        subject = f"{call.function}()"
        return Statement(Effect.EVERYTHING, subject, call.path, tuple(labels), words, text=text)


def _has_effect(call: Call) -> bool:
    """A call at the top of a .bzl file only defines something."""
    is_report = any(keyword.startswith("root_module_direct") for keyword, _ in call.arguments)
    return not (is_bzl_file(call.path) or call.function in PURE or is_report)


def _is_through_maybe(call: Call) -> bool:
    """Then the first argument is the repository rule."""
    return bool(call.arguments) and getattr(call.arguments[0][1], "source", None) == call.source


def _shown(value: Object, depth: int = 8) -> str:
    if isinstance(value, list | tuple | dict) and depth:
        entries = value.items() if isinstance(value, dict) else value
        return f"[{', '.join(_shown(entry, depth - 1) for entry in entries)}]"
    if isinstance(value, str):
        return f"{len(value)}:{to_unicode(value)}"
    if value is None or isinstance(value, int | float | Bool):
        return repr(bool(value) if isinstance(value, Bool) else value)
    source = getattr(value, "source", "")
    return source if source and getattr(value, "is_extension", False) else f"{UNKNOWN}{source}>"
