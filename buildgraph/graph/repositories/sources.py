"""When a declaration of MODULE.bazel gives the same source as one of WORKSPACE."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING, Any

from buildgraph.loading.files import is_file
from buildgraph.loading.labels import folder_of, name_of, package_of, repository_of
from buildgraph.loading.repositories import canonical
from buildgraph.loading.repositories.calls import Call, plain
from buildgraph.loading.repositories.declarations import Declarations
from buildgraph.loading.repositories.downloads import Download

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

EXTENSIONS = {
    "go_repository": "go_deps",
    "maven_install": "maven",
    "npm_translate_lock": "npm",
    "nodejs_register_toolchains": "node",
    "go_download_sdk": "go_sdk",
    "oci_pull": "oci",
    "pip_install": "pip",
    "pip_parse": "pip",
    "python_register_toolchains": "python",
}
"""The extension that has taken the place of each of these functions."""
_FILES = ("build_file", "patches", "workspace_file")
_BOUND = re.compile(r"(?<![\w-])@?//external:([\w./+-]+)")
_REPOSITORY = re.compile(r"""(?<![\w@])@@?([\w.~+-]+)(?=//|['"]|\Z)""")
_LOAD = re.compile(r'^load\("@[\w.-]+//[\w/]*:\w+\.bzl", "\w+"\)\n', re.MULTILINE)


def bound_labels(workspace: Workspace) -> dict[str, str]:
    """The name of the `bind` for each label in use. Every repository's `//external` has them."""
    labels = {*workspace.labels_named_in("//external"), *workspace.loose_labels()}
    return {
        label: name_of(label)
        for label in sorted(labels)
        if folder_of(label) == "external"
        if not (repository_of(label) and workspace.build_file(package_of(label)))
    }


def _without_loads(given: dict[str, Any]) -> dict[str, Any]:
    content = given.get("build_file_content")
    return given | ({"build_file_content": _LOAD.sub("", content)} if type(content) is str else {})


class RepositorySources:
    def __init__(self, workspace: Workspace, old: Declarations) -> None:
        self._workspace = workspace
        self._own = re.compile(rf"@@?(?:{'|'.join(map(re.escape, old.own_names))})?//").match
        stated = [call.name for call in old.calls if call.function == "workspace"]
        # The names of modules such as `platforms` stay canonical.
        names = [x for x in (*old.in_workspace_file, *stated) if not canonical.module_of(x)]
        self._canonical, self._is_unnamed = set(names), not stated
        calls = (call for call in old.calls if call.function == "bind")
        given = {call.name: call.given.get("actual") for call in calls}
        self.binds: dict[str, str] = {}
        """The label that each `bind` ends at, as the main repository writes it."""
        for name, actual in given.items():
            for _ in given:
                if isinstance(actual, str) and (inner := _BOUND.fullmatch(actual)):
                    actual = given.get(inner[1])
            if isinstance(actual, str) and not _BOUND.fullmatch(actual):
                self.binds[name] = self.label(actual)

    def portable(self, text: str) -> str:
        """With no `@@name` or `@__main__` that only WORKSPACE gives."""

        def respelt(found: re.Match[str]) -> str:
            if found[1] == "__main__" and self._is_unnamed:
                return "@"
            return f"@{found[1]}" if found[1] in self._canonical else found[0]

        return _REPOSITORY.sub(respelt, text)

    def label(self, text: str) -> str:
        """A label of WORKSPACE, as MODULE.bazel writes it. Any other text stays."""
        text = self.portable(text)
        if own := self._own(text):
            return "//" + text[own.end() :]
        return "//" + text if re.fullmatch(r":[\w./+-]+", text) else text

    def arguments(self, call: Call) -> dict[str, Any]:
        """Those of a declaration, in the spelling of MODULE.bazel."""
        given = {key: self._value(key, x) for key, x in call.given.items() if x is not None}
        dropped = ["repo_mapping"]
        if call.symbol == "new_local_repository":
            dropped += ["workspace_file", "workspace_file_content"]
        return {key: value for key, value in given.items() if key not in dropped}

    def _value(self, keyword: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._value(keyword, entry) for entry in value]
        if isinstance(value, dict):
            return {self._value("", key): self._value("", entry) for key, entry in value.items()}
        if not isinstance(value, str):
            return value
        value = self.portable(value)
        if keyword.endswith("_content"):
            actual = {name: "@" + x.removeprefix("@") for name, x in self.binds.items()}
            return _BOUND.sub(lambda found: actual.get(found[1], found[0]), value)
        if keyword in _FILES and "//" not in value and not value.startswith(("@", "/")):
            path = posixpath.normpath(value.removeprefix(":"))
            if is_file(self._workspace.files, inner := f"external/{path}"):
                path = inner
            return self._workspace.label_at(path, main_only=True) or f"//:{path}"
        return self.label(value) if self._own(value) or keyword in _FILES else value

    def is_same(
        self, old: Call, new: Declarations, name: str, version: str = "", *, exact: bool = True
    ) -> bool:
        """`version` is the one under which a registry has the old download. Unless `exact`, the
        new one may have gained loads in its BUILD file since."""
        declaration = new.repositories.get(name)
        if declaration is None:
            return False
        if declaration.module:
            return self._is_module(
                old, new.override_of(declaration.module), declaration.version, version
            )
        call, extension = declaration.call, declaration.extension
        if call is None and extension:
            if extension.owner:
                return EXTENSIONS.get(old.symbol) == extension.name
            made = new.generated.get(extension, {}).get(declaration.exported_as)
            call = made.call if made else None
        if call is None or _rule(call) != _rule(old):
            return False
        now, was = (self.arguments(each) | {"name": ""} for each in (call, old))
        return now == was or (not exact and _without_loads(now) == _without_loads(was))

    def _is_module(self, old: Call, override: Call | None, stated: str, version: str) -> bool:
        was, now = self.arguments(old), self.arguments(override) if override else {}
        if any((was.get(key) or []) != (now.get(key) or []) for key in ("patches", "patch_cmds")):
            return False
        if "path" in was or "path" in now:
            return posixpath.normpath(str(was.get("path"))) == posixpath.normpath(
                str(now.get("path"))
            )
        before, after = Download.of(was), Download.of(now)
        if after.urls:
            is_same_file = bool(before.integrity) and before.integrity == after.integrity
            is_same_url = not set(before.urls).isdisjoint(after.urls)
            return before[2:] == after[2:] and (is_same_file or is_same_url)
        stated = str(now.get("version") or stated)
        has_own_build = "build_file" in was or "build_file_content" in was
        is_same = stated == version or stated.partition(".bcr.")[0] == before.version
        return bool(stated) and is_same and not has_own_build


def registered(call: Call, sources: RepositorySources) -> list[Any]:
    """The patterns of `register_toolchains` or `register_execution_platforms`."""
    patterns = (plain(value) for keyword, value in call.arguments if not keyword)
    return [sources.label(each) if isinstance(each, str) else each for each in patterns]


def _rule(call: Call) -> str:
    """A private rule is used through a public name for it."""
    return call.symbol.lstrip("_").removesuffix("_rule")
