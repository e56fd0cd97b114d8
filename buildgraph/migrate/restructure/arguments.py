"""Which argument of a rule's call gives which entries of its lists.

A macro may rename a parameter, and add entries of its own. Evaluation tells: the entries that an
argument gives are those that go when it is emptied.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from buildgraph.diagnostics import encode
from buildgraph.edit.starlark.editors import Editors
from buildgraph.edit.starlark.tree import argument
from buildgraph.languages.rule_files import DEPS, SOURCES
from buildgraph.loading.labels import name_of, package_of
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.restructure.code import value_code
from buildgraph.migrate.restructure.reshaping import entries_of
from buildgraph.starlark import syntax
from buildgraph.text.edits import apply_edits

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
        text, home = workspace.read_text(rule.span.path) or "", package_of(rule.label)
        for _, _, keyword, value in call.arguments:
            is_other = keyword in ("name", "", "**") or keyword in rule.attrs.keys() - set(LISTS)
            left = rule._replace(attrs={**rule.attrs, keyword: []})
            if rule.macro and not is_other:
                emptied = encode(f"{text[: value.start]}[]{text[value.end :]}")
                package = workspace.edited({rule.span.path: emptied}).package(home)
                left = package.rules.get(rule.label, left)
            for name in () if is_other else LISTS:
                had, has = (set(entries_of(each.attrs.get(name))) for each in (rule, left))
                if had - has or name == keyword:
                    self.feeds.setdefault(keyword, name)
                    self.fixed[name] &= has
        self.globbed: set[str] = set()
        """Those of `fixed` that a glob gives, and so only in their own package."""
        for name in SOURCES if rule.macro else ():
            if own := [x for x in self.fixed[name] if package_of(x) == home]:
                self._note_globs(workspace, rule, name, f"other/{name_of(min(own))}")

    def _note_globs(self, workspace: Workspace, rule: Rule, name: str, file: str) -> None:
        """A macro's glob may be a mere default, which any list in the call replaces."""
        editor, home = Editors(workspace)[rule.span.path], package_of(rule.label)
        text, code = editor.text, value_code([file])
        if given := argument(self.call, name):
            text = f"{text[: given.value.start]}{code}{text[given.value.end :]}"
        else:
            editor.add_argument(self.call, name, code)
            text = apply_edits(text, editor.edits())
        probe = workspace.edited({rule.span.path: encode(text)}).package(home)
        self.fixed[name] &= set(entries_of(probe.rules.get(rule.label, rule).attrs.get(name)))
        matches = {f"{home}:{x}" for glob in workspace.package(home).globs for x in glob.matches}
        self.globbed |= self.fixed[name] & matches
