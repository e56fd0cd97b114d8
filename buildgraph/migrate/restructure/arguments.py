"""Which argument of a rule's call gives which entries of its lists.

A macro may rename a parameter, and add entries of its own. Evaluation tells: the entries that an
argument gives are those that go when it is emptied.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.diagnostics import encode
from buildgraph.edit.starlark.editors import Editors
from buildgraph.languages.rule_files import DEPS, SOURCES
from buildgraph.loading.labels import package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.restructure.reshaping import entries_of
from buildgraph.starlark import syntax

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

LISTS = (*SOURCES, *DEPS)


class Arguments:
    def __init__(self, workspace: Workspace, rule: Rule) -> None:
        call = Editors(workspace).node(rule.span)
        assert isinstance(call, syntax.Call)
        self.call = call
        self.feeds: dict[str, str] = {}
        """By keyword, the attribute among `LISTS` that it gives entries."""
        self.fixed = {name: set(entries_of(rule.attrs.get(name))) for name in LISTS}
        """The entries that no argument gives, so that every copy of the call has them."""
        text = workspace.read_text(rule.span.path) or ""
        for _, _, keyword, value in call.arguments:
            is_other = keyword in ("name", "", "**") or keyword in rule.attrs.keys() - set(LISTS)
            left = rule._replace(attrs={**rule.attrs, keyword: []})
            if rule.macro and not is_other:
                emptied = encode(f"{text[: value.start]}[]{text[value.end :]}")
                package = workspace.edited({rule.span.path: emptied}).package(
                    package_of(rule.label)
                )
                left = package.rules.get(rule.label, left)
            for name in () if is_other else LISTS:
                had, has = (set(entries_of(each.attrs.get(name))) for each in (rule, left))
                if had - has or name == keyword:
                    self.feeds.setdefault(keyword, name)
                    self.fixed[name] &= has
