"""The files of rules, each by its path in Bazel's execution root, and what makes each."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

from buildgraph.graph.filegroups import Listed, members
from buildgraph.graph.filegroups import edges_in as edges_in
from buildgraph.graph.forwarders import forwarders_in
from buildgraph.graph.known import KnownTargets, forwarding_attribute
from buildgraph.graph.walk import reachable
from buildgraph.loading.files import folders_above, is_file, join
from buildgraph.loading.labels import (
    name_of,
    package_id,
    package_of,
    path_fault,
    repository_of,
)
from buildgraph.loading.model.attributes import is_partly_unknown, plain_strings
from buildgraph.loading.model.targets import GeneratedFile, Rule
from buildgraph.tuples import new_tuple

if TYPE_CHECKING:
    from buildgraph.languages.language import Import, Provision
    from buildgraph.loading.workspace import Workspace

PUBLIC_SOURCES = ("hdrs", "textual_hdrs")
SOURCES = ("srcs", "non_arc_srcs", "entry_point", *PUBLIC_SOURCES)
DEPS = ("deps", "implementation_deps")

SCHEMAS = (".proto", ".fbs", ".capnp", ".y", ".yy", ".l", ".ll", ".lex", ".td")
_made_from_schema = re.compile(
    r"(.*?)(?:(?:_generated|_mock)?(?:\.[^/.]+)*\.(?:h|hh|hpp|inc)|_pb2(?:_grpc)?\.py)"
).fullmatch
_is_file_name = re.compile(r"[\w+-][\w./+-]*\.\w+").fullmatch


class RuleFiles:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.known = KnownTargets(workspace)
        self._listed: dict[tuple[str, tuple[str, ...]], dict[str, Listed]] = {}
        self.provisions: dict[type, Callable[[str], Provision]] = {}
        """By language and label, for all the indexes of one workspace."""
        self.imports: dict[tuple[str, str], list[Import]] = {}
        """The same by path."""
        self.sources: dict[tuple[str, str], list[str]] = {}
        """The same by the label of their rule."""
        self.forwarded = cache(self._forwarded)
        self.label_at = cache(self._label_at)
        self._label_start = cache(self._start_of_labels)
        self._path_start = cache(self._start_of_paths)
        self._file = cache(self._listed_file)
        self.origin = cache(self._origin)
        self.rule = cache(self._rule)
        self.is_on_disk = cache(self._is_on_disk)
        self._forwarders = cache(lambda x: {y.old: y.new for y in forwarders_in(workspace, x)})
        self._makers = cache(self._makers_in)
        self._is_folder = cache(lambda x: all(map(self._has_files, accumulate(x.split("/"), join))))
        self._has_files = cache(self._holds_files)
        self._folders = cache(self._folders_in)

    def _rule(self, label: str) -> Rule | None:
        """A rule that is on disk, opaque or not."""
        package = self.known.package(package_of(label))
        return package.rules.get(label) if package else None

    def actuals(self, label: str) -> list[str]:
        """The labels at the ends of an alias, on disk or not. Any other stands for itself."""

        def forwarded(label: str) -> list[str]:
            rule = self.rule(label)
            edges = edges_in(rule, [forwarding_attribute(rule) or ""]) if rule else ()
            return [edge.target for edge in edges]

        if not forwarded(label):
            return [label]
        return sorted(x for x in reachable([label], forwarded) if not forwarded(x))

    def actual(self, label: str) -> str:
        """The label behind an alias, if that is only one."""
        ends = self.actuals(label)
        return ends[0] if len(ends) == 1 else label

    def of(self, rule: Rule, attributes: tuple[str, ...] = SOURCES) -> dict[str, Listed]:
        """A rule's files, also through filegroups, aliases and generating rules.

        Where they cannot be seen, the label of what gives them stands in place of a path.
        """
        if not (given := tuple(filter(rule.attrs.__contains__, attributes))):
            return {}
        if (files := self._listed.get((rule.label, given))) is None:
            files = self._listed[rule.label, given] = self._expand(rule, given)
        return files

    def _expand(self, rule: Rule, attributes: tuple[str, ...]) -> dict[str, Listed]:
        found: dict[str, Listed] = {}
        entries = [new_tuple(Listed, (x.target, x.condition)) for x in edges_in(rule, attributes)]
        for entry, target in members(entries, self.rule):
            if not isinstance(target, Rule):
                path, original = self._file(entry.label)
                found[path] = entry
                if original:
                    found[execution_path(original)] = Listed(original, entry.condition)
            elif target is not rule and (target.rule_class.opaque or not target.outputs):
                found[entry.label] = entry
                for path in self.named_outputs(target):
                    found[path] = Listed(self.label_at(path), entry.condition)
        return found

    def _listed_file(self, label: str) -> tuple[str, str]:
        """Its path, or its label if it cannot be seen; and what it is a copy of, if not on disk."""
        path, original = execution_path(label), self._original(label)
        is_file_name = "." in name_of(label) and self.known.is_on_disk(label)
        is_seen = is_file_name or self.known.target(label) or self.is_on_disk(path)
        return path if is_seen else label, "" if original and self.is_on_disk(path) else original

    def _original(self, label: str) -> str:
        """The source of a copy that differs only in its name's middle, as `a.spec.ts` of `a.ts`."""
        package = self.known.package(package_of(label))
        if not (package and label in package.declared):
            return ""
        made = self.known.target(label)
        rule = self.rule(made.rule) if isinstance(made, GeneratedFile) else None
        edges = edges_in(rule, ["src"]) if rule and rule.rule_class.kind == "_copy_file" else ()
        names = ((x.target, *posixpath.splitext(x.target)) for x in edges)
        copies = (x for x, start, end in names if label.startswith(start) and label.endswith(end))
        return next((x for x in copies if self.is_on_disk(execution_path(x))), "")

    def is_readable(self, path: str) -> bool:
        """Whether it is on disk, or is a copy whose original stands beside it in `of`."""
        return self.is_on_disk(path) or bool(self._original(self.label_at(path) or "//:-"))

    def named_outputs(self, rule: Rule) -> list[str]:
        """The files that an opaque macro is given the names of, and that are not on disk."""
        if not rule.rule_class.opaque:
            return []
        strings = list(plain_strings(list(rule.attrs.values())))
        if any(map(is_partly_unknown, rule.attrs.values())):  # Such as a list of tuples.
            path, start, end = rule.span
            call = (self.workspace.read_text(path) or "")[start:end]
            strings += re.findall(r"""["']([\w./+-]+)["']""", call)
        names = filter(_is_file_name, dict.fromkeys(strings))
        paths = (execution_path(f"{package_of(rule.label)}:{name}") for name in names)
        return [path for path in paths if not (path_fault(path) or self.is_on_disk(path))]

    def _label_at(self, path: str) -> str:
        """Empty for a file that is in no package."""
        repository, path = self._split(path)
        folder, _, name = path.rpartition("/")
        start = "" if path_fault(path) else self._label_start(repository, folder)
        return start and start + name

    def _start_of_labels(self, repository: str, folder: str) -> str:
        """What comes before a file's name in the labels of a folder."""
        top = folder
        while not self.workspace.has_package(package := package_id(repository, top)):
            if not top:
                return ""
            top = top.rpartition("/")[0]
        return f"{package}:" + f"{folder[len(top) :]}/".lstrip("/")

    def _forwarded(self, path: str) -> str:
        """The file that a forwarder stands for. Any other file stands for itself."""
        label = "" if is_unseen(path) else self.label_at(path)
        new = label and self._forwarders(package_of(label)).get(label)
        return execution_path(new) if new else path

    def _split(self, path: str) -> tuple[str, str]:
        if path.startswith("external/"):
            name, _, rest = path.removeprefix("external/").partition("/")
            for repository in (name, "@" + name) if name else ():
                if self.workspace.has_repository(repository):
                    return repository, rest
        return "", path

    def path_at(self, disk: str) -> str:
        """The opposite of `disk_path`."""
        folder, slash, name = disk.rpartition("/")
        return self._path_start(folder + slash) + name

    def _start_of_paths(self, disk_start: str) -> str:
        label = self.workspace.label_at(f"{disk_start}_")
        return execution_path(label)[:-1] if label else disk_start

    def disk_path(self, path: str) -> str:
        """Where the file is read from, or would be."""
        repository, rest = self._split(path)
        return self.workspace.path_of(f"@{repository}//:{rest}") or path if repository else path

    def text(self, path: str) -> str:
        """Empty if it is not on disk."""
        return self.workspace.read_text(self.disk_path(path)) or ""

    def _is_on_disk(self, path: str) -> bool:
        return is_file(self.workspace.files, self.disk_path(path))

    def _origin(self, path: str) -> str | None:
        """Empty for a source or a declared output, and None if there is no such file.

        For a file that no rule declares, it is the label of the schema that it is named after, as
        `x.pb.h` is, or of the opaque macro that names it.
        """
        if path_fault(path) or not self._is_folder(path.rpartition("/")[0]):
            return None
        if self.is_on_disk(path):
            return ""
        label = self.label_at(path)
        package = self.known.package(package_of(label)) if label else None
        if package is None:
            return None
        if isinstance(package.declared.get(label), GeneratedFile):
            return ""
        if package.opaque and (maker := self._makers(package.id).get(path)):
            return maker
        made = _made_from_schema(label)
        for schema in (made[1] + suffix for suffix in SCHEMAS) if made else ():
            is_made = isinstance(package.declared.get(schema), GeneratedFile)
            if is_made or self.is_on_disk(execution_path(schema)):
                return schema
        return "" if package.opaque and label in package.targets else None

    def _holds_files(self, folder: str) -> bool:
        """On disk or among the outputs. Most paths that a search tries are in no such folder."""
        if folder in ("", "external") or self.workspace.files.listing(self.disk_path(folder)):
            return True
        label = self.label_at(f"{folder}/_")
        return bool(label) and folder in self._folders(package_of(label))

    def _folders_in(self, package_id: str) -> set[str]:
        """Those with a file that `origin` may know of."""
        package = self.known.package(package_id)
        if package is None:
            return set()
        labels = package.targets if package.opaque else package.declared
        named = self._makers(package_id) if package.opaque else ()
        return folders_above([*map(execution_path, labels), *named])

    def _makers_in(self, package_id: str) -> dict[str, str]:
        """By file, the first opaque macro that names it."""
        rules = self.workspace.package(package_id).rules.values()
        named = [(path, rule) for rule in rules for path in self.named_outputs(rule)]
        return {path: rule.label for path, rule in reversed(named)}


def is_unseen(path_or_label: str) -> bool:
    """Whether an entry among a rule's files is a label, and so stands for any files."""
    return "//" in path_or_label


def repository_folder(label: str) -> str:
    repository = repository_of(label).lstrip("@")
    return repository and f"external/{repository}"


def execution_path(label: str) -> str:
    package, _, name = label.partition(":")
    path = join(package.partition("//")[2], name)
    return join(repository_folder(label), path) if label[0] == "@" else path


def folder_in_package(rule: Rule, folder: str) -> str:
    """As `includes` means it; from the repository's root if it starts with a slash."""
    start = repository_folder(rule.label) if folder[:1] == "/" else package_folder(rule.label)
    return normal_folder(join(start, folder.lstrip("/")))


def package_folder(label: str) -> str:
    return execution_path(package_of(label))


def normal_folder(path: str) -> str:
    return "" if (normal := posixpath.normpath(path)) == "." else normal


def strings_of(rule: Rule, *attributes: str) -> list[str]:
    if rule.attrs.keys().isdisjoint(attributes):
        return []
    return list(plain_strings([rule.attrs[name] for name in attributes if name in rule.attrs]))


def is_custom_library(rule: Rule) -> bool:
    """Whether it may compile its sources, though its kind does not say in which language."""
    kind = rule.rule_class
    return kind.opaque or bool(kind.definition and "deps" in kind.attributes)


def has_unknown(rule: Rule, attributes: tuple[str, ...]) -> bool:
    """Whether an opaque symbol adds to any of these attributes."""
    return any(map(is_partly_unknown, filter(None, map(rule.attrs.get, attributes))))
