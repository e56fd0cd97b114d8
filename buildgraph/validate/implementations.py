"""What the file of a rule in Starlark lets one guess of its implementation, which is never run.

Helpers do much of a rule's work, so the whole file is read. A guess is only ever named.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from buildgraph.loading.model.attributes import RuleClass
    from buildgraph.loading.workspace import Workspace

_FIXED_OUTPUT = re.compile(r"""\bdeclare_(?:file|directory)\(\s*["']([\w./+-]+)["']\s*\)""")


def fixed_outputs(workspace: Workspace, rule_class: RuleClass) -> set[str]:
    """The files that it may declare under one name, whatever the target is called."""
    return set(_FIXED_OUTPUT.findall(_text(workspace, rule_class)))


def takes_for_granted(workspace: Workspace, rule_class: RuleClass, provider: str) -> bool:
    """Whether it reads a provider of some target, and never asks if one has it."""
    text, name = _text(workspace, rule_class), re.escape(provider)
    is_read = re.search(rf"[\w\])]\[\s*(?:\w+\.)?{name}\s*\]", text)
    return bool(is_read) and not re.search(rf"\b{name}\s+(?:not\s+)?in\b", text)


def _text(workspace: Workspace, rule_class: RuleClass) -> str:
    path = rule_class.definition and workspace.path_of(rule_class.definition)
    return (path and workspace.read_text(path)) or ""
