"""What rules infer from a name or a path, and what must be written for that to outlive a move.

A Python program runs the source that is named after it, and a Java program the class that its name
and folder spell. `imports`, `includes` and the strip prefixes name folders, mostly from the rule's
package. Evaluation shows none of this: the attributes stay the same while their meaning changes.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.languages.java.programs import implied_attribute, implied_class
from buildgraph.loading.labels import (
    folder_of,
    name_of,
    package_id,
    package_of,
    path_in_repository,
    repository_of,
)
from buildgraph.loading.model.attributes import Branches, Select, Unknown, Value
from buildgraph.loading.model.edges import EdgeKind, edges_of
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.file_sets import FileSets

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

FOLDER_ATTRIBUTES: dict[str, tuple[str | tuple[str, ...], str]] = {
    "imports": ("py_", "srcs"),
    "includes": (("cc_", "objc_"), "hdrs textual_hdrs srcs"),
    "local_includes": ("cc_", "hdrs textual_hdrs srcs"),
    "strip_include_prefix": ("cc_", "hdrs"),
    "strip_import_prefix": ("proto_", "srcs"),
    "resource_strip_prefix": ("java_", "resources"),
}
"""Attributes that name folders: how their rules' kinds start, and where the folders' files are."""


def values_to_keep(
    was: FileSets,
    old: Rule,
    now: FileSets,
    new: Rule,
    renamed: Callable[[str], str],
    after: Workspace,
) -> Iterator[tuple[str, Value]]:
    """What to write in a rule, once it or its files have moved, for it to mean what it did.

    Nothing if it does already. `main` is a canonical label. An attribute whose value was changed on
    purpose is left out. The class of a Java program is kept by its language.
    """
    is_implied = entry_point_attribute(new) == entry_point_attribute(old) == "main"
    if is_implied and (entry := entry_point(was, old)):
        entry = renamed(entry)
        if entry != entry_point(now, new) and entry in sources(now, new, "srcs"):
            yield "main", entry
    for attribute in folder_attributes(new):
        value = new.attrs[attribute]
        if value == old.attrs.get(attribute):
            files = sources(was, old, FOLDER_ATTRIBUTES[attribute][1])
            moves = {
                path_in_repository(label): path_in_repository(renamed(label)) for label in files
            }
            kept = _mapped(value, _Folders(old, new, attribute, moves, renamed, after).entry)
            if kept != value:
                yield attribute, kept


def entry_point_attribute(rule: Rule) -> str | None:
    """The attribute that a program leaves out, and whose value it takes from its name."""
    if rule.rule_class.kind not in ("py_binary", "py_test"):
        return implied_attribute(rule)
    return None if any(map(rule.attrs.get, ["main", "main_module"])) else "main"


def entry_point(files: FileSets, rule: Rule) -> str | None:
    """The label of a Python program's main file, or the name of a Java program's class."""
    name, labels = name_of(rule.label), sources(files, rule, "srcs")
    if rule.rule_class.kind.startswith("py_"):
        found = matching(labels, name + ".py")
        return found[0] if len(found) == 1 else None
    return implied_class(rule, labels)


def matching(labels: Iterable[str], end: str) -> list[str]:
    """The files whose paths end in these segments."""
    return [label for label in labels if f"/{path_in_repository(label)}".endswith(f"/{end}")]


def sources(files: FileSets, rule: Rule, attributes: str) -> list[str]:
    """The known files of some attributes, in any branch."""
    described = filter(None, map(rule.rule_class.attributes.get, attributes.split()))
    edges = (e for a in described for e in edges_of(rule.label, a, rule.attrs.get(a.name)))
    labels = (edge.target for edge in edges if edge.kind is EdgeKind.VALUE)
    return list(dict.fromkeys(file for label in labels for file in files.of(label).labels))


def folder_attributes(rule: Rule) -> list[str]:
    named = FOLDER_ATTRIBUTES.keys() & rule.attrs.keys()
    return sorted(
        name for name in named if rule.rule_class.kind.startswith(FOLDER_ATTRIBUTES[name][0])
    )


def files_outside(files: FileSets, rule: Rule, attribute: str) -> list[str]:
    """The files that do not lie under a rule's strip prefix."""
    entry = rule.attrs[attribute]
    if not isinstance(entry, str) or not entry or "$" in entry:
        return []
    folder = named_folder(rule, attribute, entry)
    labels = sources(files, rule, FOLDER_ATTRIBUTES[attribute][1])
    return [label for label in labels if not _is_under(path_in_repository(label), folder)]


class _Folders:
    def __init__(
        self,
        old: Rule,
        new: Rule,
        attribute: str,
        moves: dict[str, str],
        renamed: Callable[[str], str],
        after: Workspace,
    ) -> None:
        self._old, self._new, self._attribute = old, new, attribute
        self._moves, self._renamed, self._after = moves, renamed, after

    def entry(self, entry: str) -> str:
        """The entry that names the folder in which the files of this one are afterwards."""
        if not entry or "$" in entry:
            return entry
        was, now = (named_folder(rule, self._attribute, entry) for rule in (self._old, self._new))
        folder = self._destination(was, now)
        if folder == now:
            return entry
        if self._attribute == "resource_strip_prefix":
            return folder
        relative = posixpath.relpath(f"/{folder}", f"/{folder_of(self._new.label)}")
        is_prefix = self._attribute.startswith("strip_")
        return f"/{folder}" if is_prefix and (entry[0] == "/" or relative[:2] == "..") else relative

    def _destination(self, was: str, now: str) -> str:
        moves = {old: new for old, new in self._moves.items() if _is_under(old, was)}
        if not moves:
            # A folder that the rule only points to may have moved by itself.
            was = self._new_place(was)
            return was if self._exists(was) and not self._exists(now) else now
        # A Python root above the package is shared with others, so modules are renamed within it.
        is_above = self._attribute == "imports" and _is_under(folder_of(self._old.label), was)
        is_kept = was and self._new_place(was) == was
        if is_above and is_kept and all(_is_under(new, was) for new in moves.values()):
            return was
        rests = {new: f"/{old}".removeprefix(f"/{was}".rstrip("/")) for old, new in moves.items()}
        roots = {f"/{new}".removesuffix(r)[1:] for new, r in rests.items() if f"/{new}".endswith(r)}
        # Files that leave a folder, or move up out of it, do not take it along.
        is_left = self._exists(was) or any(_is_under(was, root) for root in roots)
        stays = was == now and package_of(self._old.label) == package_of(self._new.label)
        if now in roots or (stays and is_left):
            return now
        for folder in (*sorted(roots), now, was):
            if all(_is_under(new, folder) for new in moves.values()):
                return folder
        return was if was in roots else now

    def _new_place(self, folder: str) -> str:
        return folder_of(self._renamed(package_id(repository_of(self._old.label), folder)))

    def _exists(self, folder: str) -> bool:
        path = self._after.path_of(f"{package_id(repository_of(self._new.label), '')}:{folder}")
        return path is not None and bool(self._after.files.listing(path.rstrip("/")))


def named_folder(rule: Rule, attribute: str, entry: str) -> str:
    """The folder that an entry names, from the root of the rule's repository."""
    base = "" if attribute == "resource_strip_prefix" else folder_of(rule.label)
    return posixpath.normpath(posixpath.join(f"/{base}", entry)).lstrip("/")


def _is_under(path: str, folder: str) -> bool:
    return not folder or path.startswith(folder + "/")


def _mapped(value: Value, change: Callable[[str], str]) -> Value:
    if type(value) is Select:
        return Select(tuple(_mapped(part, change) for part in value.parts))
    if type(value) is Branches:
        return value._replace(choices={k: _mapped(v, change) for k, v in value.choices.items()})
    if value is None or type(value) is Unknown:
        return value
    return change(value) if isinstance(value, str) else [_mapped(each, change) for each in value]
