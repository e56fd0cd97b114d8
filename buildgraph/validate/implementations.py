"""What the text of a rule in Starlark lets one guess of its implementation, which is never run.

Helpers do much of a rule's work, so all that its definition uses in the same file is read. A guess
is only ever named.
"""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from buildgraph.graph.walk import reachable
from buildgraph.starlark import syntax

if TYPE_CHECKING:
    from buildgraph.loading.model.attributes import RuleClass
    from buildgraph.loading.workspace import Workspace

_FIXED_OUTPUT = re.compile(r"""\bdeclare_(?:file|directory)\(\s*["']([\w./+-]+)["']\s*\)""")
_OWN_NAME = re.compile(r"\.outputs\.executable\b|\bdeclare_file\(\s*\w+\.(?:attr|label)\.name\s*\)")


class Implementations:
    """One for each state: see `Workspace.shared`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._text = workspace, cache(self._read)

    def fixed_outputs(self, rule_class: RuleClass) -> set[str]:
        """The files that it may declare under one name, whatever the target is called."""
        return set(_FIXED_OUTPUT.findall(self._of(rule_class)))

    def may_make_own_name(self, rule_class: RuleClass) -> bool:
        """Whether it may make a file of just the target's name."""
        return bool(_OWN_NAME.search(self._of(rule_class)))

    def takes_for_granted(self, rule_class: RuleClass, provider: str) -> bool:
        """Whether it reads a provider of some target, and never asks if one has it."""
        text, name = self._of(rule_class), re.escape(provider)
        is_read = re.search(rf"[\w\])]\[\s*(?:\w+\.)?{name}\s*\]", text)
        return bool(is_read) and not re.search(rf"\b{name}\s+(?:not\s+)?in\b", text)

    def _of(self, rule_class: RuleClass) -> str:
        return self._text(rule_class.definition, rule_class.kind) if rule_class.definition else ""

    def _read(self, definition: str, kind: str) -> str:
        path = self._workspace.path_of(definition)
        if not (path and (text := self._workspace.read_text(path))):
            return ""
        codes: dict[str, str] = {}
        for each in self._workspace.syntax(path).body:
            if type(each) is syntax.Def:
                codes[each.name.name] = text[each.start : each.end]
            elif type(each) is syntax.Assignment:
                names = re.findall(r"\w+", text[each.start : each.target.end])
                codes |= dict.fromkeys(names, text[each.start : each.end])
        if kind not in codes:
            return text
        used = reachable([kind], lambda x: codes.keys() & re.findall(r"\w+", codes[x]))
        return "\n".join(codes[name] for name in used)
