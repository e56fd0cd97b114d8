"""The paths that an intent changes: of files, of programs, and of folders that move whole."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from buildgraph.edit.intent import Intent
from buildgraph.graph.known import KnownTargets, forwarding_attribute
from buildgraph.graph.references.paths import exists
from buildgraph.graph.references.text import Clue, clue_for
from buildgraph.graph.walk import reachable
from buildgraph.loading.files import folders_above, join
from buildgraph.loading.labels import folder_of, name_of, repository_of
from buildgraph.loading.model.edges import Certainty
from buildgraph.loading.model.targets import Rule

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace


class NewPaths:
    def __init__(self, workspace: Workspace, intent: Intent) -> None:
        self._workspace, self._intent = workspace, intent
        self.labels: set[str] = set()
        """The targets and files whose paths change."""
        self._new: dict[str, str | None] = {**intent.files, **dict(self._folders())}
        self.files = set(intent.files)
        """The paths of the files among them."""
        if intent.rename:
            self._add_renamed()
        for old, new in intent.replaced.items():
            lost, gained = self._provided([old]), self._provided(list(new))
            lost, gained = lost - gained, gained - lost
            self.labels.update([old] if lost else [])
            only = min(gained) if len(lost) == len(gained) == 1 else ""
            self.files |= lost
            self._new |= dict.fromkeys(lost, only if only[:1] not in ("", "@") else None)

    def __getitem__(self, path: str) -> str | None:
        """The new form of any path; None if it gives way to none, or to several."""
        top, name, *_ = [*path.split("/", 2), ""]
        if top == "external" and name and (new := repository_of(self._intent.name(f"@{name}//"))):
            return path.replace(f"external/{name}", f"external/{new}", 1)
        rest = path.partition("/")[2]
        if top and top == self._own_name[0] and (rest in self._new or self._is_ours(rest)):
            return f"{self._own_name[1]}/{self._new.get(rest) or rest}"
        return self._new.get(path, path)

    @cached_property
    def _own_name(self) -> tuple[str, str]:
        """The old and the new name of the main repository, if it gets one: runfiles start so."""
        old = self._workspace.repositories.name
        new = old and repository_of(self._intent.name(f"@{old}//"))
        return (old, new) if new != old else ("", "")

    def _is_ours(self, path: str) -> bool:
        label = self._workspace.label_at(path) if path else None
        return exists(self._workspace.files, path) or bool(label and self._workspace.target(label))

    def changes(self, path: str) -> bool:
        return self[path] != path

    @cached_property
    def may_change(self) -> Clue:
        """A quick test for the texts that may hold such a path."""
        return clue_for([*map(posixpath.basename, self._new), "external", self._own_name[0]])

    def _folders(self) -> Iterator[tuple[str, str]]:
        """Those whose files all go to one other folder."""
        pairs: Counter[tuple[str, str]] = Counter()
        for old, new in self._intent.files.items():
            while "/" in old and posixpath.basename(old) == posixpath.basename(new):
                old, new = posixpath.dirname(old), posixpath.dirname(new)
                pairs[old, new or "."] += 1
        paths = {*self._workspace.all_files(), *self._intent.files} if pairs else ()
        sizes = Counter(folder for path in paths for folder in folders_above([path]))
        return (pair for pair, count in pairs.items() if count == sizes[pair[0]])

    def _add_renamed(self) -> None:
        workspace = self._workspace
        self.labels.update(filter(None, map(workspace.label_at, self._intent.files)))
        for label in workspace.loose_labels():
            old, new = repository_of(label), self._intent.name(label)
            if old and new != label:  # Among runfiles, another repository is beside ours.
                self.labels.add(label)
                for up in ("", "../"):
                    self._new[f"{up}{old}/{_path(label)}"] = (
                        f"{up}{repository_of(new)}/{_path(new)}"
                    )
        for package in workspace.packages():
            for rule in package.rules.values() if self._own_name[0] else ():
                self.labels.update(e.target for e in rule.edges() if e.attribute == "data")
            for label in (*package.rules, *package.declared):
                if (new := self._intent.name(label)) != label and _has_path(package.target(label)):
                    self.labels.add(label)
                    path = _path(label)
                    if not exists(workspace.files, path):
                        self._new[path] = None if repository_of(new) else _path(new)

    def _provided(self, labels: list[str]) -> set[str]:
        """The paths that a target puts among its users' inputs. One that is not ours is a label."""
        known = KnownTargets(self._workspace, Certainty.LIKELY)

        def parts(label: str) -> list[str]:
            rule = known.target(label)
            if not isinstance(rule, Rule):
                return []
            is_group = forwarding_attribute(rule) or rule.rule_class.kind == "filegroup"
            held = (e.target for e in known.edges(rule) if e.attribute in ("actual", "srcs"))
            return list(held if is_group else rule.outputs if "outs" in rule.attrs else ())

        ends = (
            label
            for label in reachable(labels, parts)
            if not parts(label) and _has_path(known.target(label))
        )
        return {label if repository_of(label) else _path(label) for label in ends}


def _has_path(target: object) -> bool:
    """Nothing finds a library by the path that its label spells."""
    return not (isinstance(target, Rule) and target.rule_class.kind.endswith("library"))


def _path(label: str) -> str:
    return join(folder_of(label), name_of(label))
