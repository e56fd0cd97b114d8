"""Turns the calls of package managers and toolchain macros into tags of their extensions."""

from __future__ import annotations

from collections.abc import Set
from functools import cached_property
from typing import TYPE_CHECKING, Any

from buildgraph.diagnostics import BuildgraphError, Diagnostic, Span
from buildgraph.graph.repositories.inventory import declared_name
from buildgraph.graph.repositories.sources import RepositorySources
from buildgraph.loading.files import is_file
from buildgraph.loading.labels import LabelError
from buildgraph.loading.managers import go
from buildgraph.loading.managers.manager import LockError
from buildgraph.loading.repositories.calls import Call, Symbol
from buildgraph.migrate.modules.go_modules import go_tags, is_as_required
from buildgraph.migrate.modules.tags import FORMS, Tag, Unconvertible, python_version, tags_of
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_USUAL_PYTHON = "3.11"
_INTERPRETER = "python_interpreter_target"


class RuleSets:
    def __init__(
        self, workspace: Workspace, sources: RepositorySources, calls: list[Call], needed: Set[str]
    ) -> None:
        """`calls` are those of WORKSPACE that have a form, and `needed` the repositories in use."""
        self._workspace, self._sources = workspace, sources
        self._calls, self._needed = calls, needed
        self.unchecked: list[Unchecked] = []
        pythons = (call for call in calls if call.symbol == "python_register_toolchains")
        self._pythons = {call.name: call.given.get("python_version") for call in pythons}

    def tags(self, call: Call) -> list[Tag]:
        """Raises `Unconvertible`."""
        form, given = FORMS[call.symbol], self._sources.arguments(call)
        if form.extension == "go_deps":
            is_listed = is_as_required(given, self._go_mod)
            if self.uses_go_mod and not is_listed:
                raise Unconvertible("go.mod does not require it")
            return go_tags(given, from_file=self.uses_go_mod)
        if form.extension == "pip":
            given = self._for_pip(call, given)
        if form.extension == "python" and len(self._pythons) > 1:
            is_default = {"is_default": True} if call.name == next(iter(self._pythons)) else {}
            return [Tag(tag.name, tag.given | is_default) for tag in tags_of(form, given)]
        return tags_of(form, given)

    @property
    def lacks_go_mod(self) -> bool:
        return self.uses_go_mod and not self._has_tag("go_deps.")

    @property
    def lacks_python(self) -> bool:
        """pip needs a toolchain for its version."""
        return not (self._pythons or self._has_tag("python.toolchain"))

    def _has_tag(self, start: str) -> bool:
        calls = self._workspace.repositories.in_any_release.calls
        return any(call.symbol.startswith(start) for call in calls)

    def exported_name(self, call: Call, name: str) -> str:
        """The extension's name for the repository that a call declares."""
        if call.symbol == "go_repository":
            return go.repository_name(call.given["importpath"])
        if call.symbol == "python_register_toolchains":
            return "python_" + str(self._pythons[name]).replace(".", "_")
        return name

    def _for_pip(self, call: Call, given: dict[str, Any]) -> dict[str, Any]:
        """The version of Python takes the place of an interpreter that a toolchain gives."""
        given.setdefault("name", declared_name(call))
        interpreter = given.get(_INTERPRETER)
        text = interpreter.source if isinstance(interpreter, Symbol) else str(interpreter)
        names = (x for x in self._pythons if text.startswith((f"@{x}//", f"@{x}_")))
        if own := next(names, None):
            del given[_INTERPRETER]
        version = self._pythons[own] if own else next(iter(self._pythons.values()), "")
        version = version or python_version(self._text_of(given.get("requirements_lock")))
        if not version:
            reason = f"nothing states its version of Python, so {_USUAL_PYTHON} is taken"
            self.unchecked.append(Unchecked(f"@{given['name']}", reason))
        return given | {"python_version": version or _USUAL_PYTHON}

    def _text_of(self, label: Any) -> str:
        try:
            path = self._workspace.own_path(self._workspace.parse_label(str(label)))
        except LabelError:
            return ""
        return (self._workspace.read_text(path) or "") if path else ""

    @cached_property
    def _go_mod(self) -> dict[str, tuple[str, str]]:
        try:
            return go.required_modules(self._workspace.read_text("go.mod") or "")
        except LockError as error:
            span = Span("go.mod", error.offset, error.offset)
            raise BuildgraphError(Diagnostic(error.message, span)) from None

    @cached_property
    def uses_go_mod(self) -> bool:
        """Whether go.mod has every Go module in use, and gives none another version."""
        modules = (call.given for call in self._calls if call.symbol == "go_repository")
        compared = [
            each
            for each in modules
            if each["name"] in self._needed or str(each.get("importpath")) in self._go_mod
        ]
        has_files = all(is_file(self._workspace.files, path) for path in ("go.mod", "go.sum"))
        return has_files and all(is_as_required(each, self._go_mod) for each in compared)
