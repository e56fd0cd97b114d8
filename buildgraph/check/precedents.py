"""The call that a package's other calls suggest for files which no target owns.

A *precedent* is a rule that is named after its files, as `clock` is after clock.h and clock.cc. The
answer counts as certain only if all precedents for such files call the same function.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import msgspec

from buildgraph.edit.starlark.editors import Editors
from buildgraph.languages.rule_files import DEPS, SOURCES, edges_in
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.targets import Package, Rule
from buildgraph.migrate.steps.create import Create
from buildgraph.starlark import syntax

if TYPE_CHECKING:
    from buildgraph.languages.index import Index

_is_test = re.compile(r"(?:[_.-](?:tests?|unittest|spec)|[a-z]Tests?)$|^test_").search
_MANNER = ("opts", "features", "size", "testonly", "version", "visibility")
"""The arguments that even a single precedent settles."""
_OWN = (*SOURCES, *DEPS, "name", "data", "main", "")


class _Like(Create, kw_only=True):
    arguments: dict[str, str] = msgspec.field(default_factory=dict)

    may_widen = False

    def codes(self) -> Mapping[str, str]:
        return self.arguments


def creation(index: Index, package: Package, names: list[str]) -> Create | None:
    """`names` are those of the files, which differ in their suffixes alone."""
    stem = _stem(names[0])
    label = f"{package.id}:{stem}"
    is_shared = any(_stem(name_of(each)) == stem for each in package.targets)
    rules = [x for x in package.rules.values() if x.stands_for_tests == bool(_is_test(stem))]
    attributes = {name: _attribute(rules, posixpath.splitext(name)[1]) for name in names}
    if is_shared or not all(attributes.values()):
        return None
    lists = {x: [name for name in names if attributes[name] == x] for x in attributes.values()}
    files = {x: [f"{package.id}:{name}" for name in own] for x, own in lists.items()}
    models = [x for x in rules if _is_precedent(x) and _suits(index, x, label, files)]
    editors = Editors(index.workspace)
    calls = [x for x in (editors.node(rule.span) for rule in models) if isinstance(x, syntax.Call)]
    code = editors[package.build_file].code
    functions = {code(call.function) for call in calls}
    if len(functions) != 1 or not min(functions).isidentifier():
        return None
    arguments = dict(_common([{x.keyword: code(x.value) for x in c.arguments} for c in calls]))
    arguments = {
        k: v for k, v in arguments.items() if name_of(models[0].label) not in re.split(r"\W", v)
    }
    # A macro may make the names of its files from its own.
    written = "".join(code(call) for call in calls)
    edges = (edge for rule in models for edge in edges_in(rule, SOURCES))
    is_implied = not any(name_of(edge.target) in written for edge in edges)
    is_implied = is_implied and all(x.keyword not in lists for c in calls for x in c.arguments)
    attrs = {} if is_implied else lists
    return _Like(target=label, rule=min(functions), attrs={**attrs}, arguments=arguments)


def _stem(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0]


def _attribute(rules: list[Rule], suffix: str) -> str:
    """Where such files are listed. A header is offered, if any is."""
    edges = (edge for rule in rules for edge in edges_in(rule, SOURCES))
    found = {edge.attribute for edge in edges if edge.target.endswith(suffix)}
    return "hdrs" if "hdrs" in found else min(found) if len(found) == 1 else ""


def _is_precedent(rule: Rule) -> bool:
    labels = [edge.target for edge in edges_in(rule, SOURCES)]
    names = {(package_of(x), _stem(name_of(x))) for x in labels}
    is_main = not rule.macro or rule.macro_name == name_of(rule.label)
    return is_main and names == {(package_of(rule.label), name_of(rule.label))}


def _suits(index: Index, model: Rule, label: str, files: dict[str, list[str]]) -> bool:
    """It is in the files' language, and a program only if they are one."""
    attrs = {
        name: value for name, value in model.attrs.items() if name not in (*SOURCES, "alwayslink")
    }
    rule = model._replace(label=f"{label} {name_of(model.label)}", attrs=attrs | files)
    kind = model.rule_class
    paths = index.files.of(rule) if files.keys() <= kind.attributes.keys() else {}
    for language in index.languages_of(model) if paths else ():
        if all(map(language.reads, paths)):
            view = language.views.of(model)
            found = (index.meaning(view, x, y) for x in paths for y in index.imports(language, x))
            others = {each.file for each in found if each.files} - paths.keys()
            if any(_is_unowned(index, path) for path in others):
                return False  # That file's turn comes first.
            return kind.test or kind.executable == language.linkage(rule).essential
    return False


def _is_unowned(index: Index, path: str) -> bool:
    label = index.files.label_at(path)
    is_source = index.files.is_on_disk(path) and not path.endswith("__init__.py")
    return bool(label and is_source) and index.workspace.target(label) is None


def _common(calls: list[dict[str, str]]) -> Iterator[tuple[str, str]]:
    for keyword, code in calls[0].items():
        is_settled = len(calls) > 1 or keyword.endswith(_MANNER)
        if is_settled and keyword.isidentifier() and keyword not in _OWN:
            yield from [(keyword, code)] * all(each.get(keyword) == code for each in calls)
