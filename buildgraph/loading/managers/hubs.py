"""Finds the hubs among the calls of MODULE.bazel and WORKSPACE."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.loading.labels import (
    LabelError,
    parse_label,
    path_in_repository,
    repository_of,
)
from buildgraph.loading.managers.manager import Hub
from buildgraph.starlark.values import Object, to_unicode

if TYPE_CHECKING:
    from buildgraph.loading.repositories.calls import Call


class _Form(NamedTuple):
    manager: str
    name_argument: str
    default_name: str
    lock_arguments: tuple[str, ...]
    """How their keywords start."""


_PIP = _Form("pip", "name", "pip_parsed_deps", ("requirements",))
_NPM = _Form("pnpm", "name", "npm", ("pnpm_lock",))
_FORMS = {
    "go_deps.from_file": _Form("go", "", "", ("go_mod", "go_work")),
    "maven.install": _Form("maven", "name", "maven", ("lock_file",)),
    "maven_install": _Form("maven", "name", "maven", ("maven_install_json",)),
    "npm.npm_translate_lock": _NPM,
    "npm_translate_lock": _NPM,
    "pip.parse": _PIP._replace(name_argument="hub_name"),
    "pip_install": _PIP._replace(default_name="pip"),
    "pip_parse": _PIP,
}


def find_hubs(calls: Iterable[Call], own_names: Collection[str]) -> list[Hub]:
    """Calls of one name, such as a `pip.parse` for each version of Python, make one hub.

    One whose lock files are not all in the workspace is left out.
    """
    hubs: dict[tuple[str, str], Hub] = {}
    for call in calls:
        function = call.source.rpartition("%")[2]
        if not (form := _FORMS.get(function)):
            continue
        options = {key: to_unicode(x) for key, x in call.arguments if isinstance(x, str)}
        name = options.get(form.name_argument, form.default_name)
        given = [x for key, x in call.arguments if key.startswith(form.lock_arguments) and x]
        paths = list(_paths(given, own_names)) or [""]
        extension = function.rpartition(".")[0] or call.extension
        known = hubs.get((form.manager, name), Hub(form.manager, name, extension, (), {}))
        hubs[form.manager, name] = known._replace(
            paths=tuple(dict.fromkeys([*known.paths, *paths])), options={**known.options, **options}
        )
    return [hub for hub in hubs.values() if all(hub.paths)]


def find_manifests(calls: Iterable[Call], own_names: Collection[str]) -> dict[str, str]:
    """The package.json of each repository that rules_nodejs fills."""
    found: dict[str, str] = {}
    for call in calls:
        given = dict(call.arguments)
        if call.source.endswith(("%yarn_install", "%npm_install")) and "package_json" in given:
            name, path = given.get("name"), next(_paths([given["package_json"]], own_names), "")
            found |= {to_unicode(name): path} if isinstance(name, str) and path else {}
    return found


def _paths(values: list[Object], own_names: Collection[str]) -> Iterator[str]:
    """Empty for a file that is elsewhere. `requirements_by_platform` has labels as its keys."""
    for value in values:
        for entry in value if isinstance(value, dict | list) else [value]:
            try:
                label = parse_label(to_unicode(entry), "//") if isinstance(entry, str) else ""
            except LabelError:
                label = ""
            is_ours = label and repository_of(label) in ("", *own_names)
            yield path_in_repository(label) if is_ours else ""
