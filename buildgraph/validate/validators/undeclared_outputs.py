"""An import of a file that a rule in Starlark makes without declaring it, when that rule moves.

Such a file lies in the rule's package and is often named after it, but only the implementation
knows. So an import that resolves to nothing, and looks like one, is named.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.languages.index import Index, ResolvedImport
from buildgraph.languages.language import Status
from buildgraph.languages.rule_files import DEPS, SOURCES, execution_path
from buildgraph.loading.labels import name_of, package_of
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Unchecked]:
    """Where a whole folder goes, any text that still spells it is named already."""
    if (delta := region.delta) is None or not delta.draft.renamings:
        return
    olds = (delta.old_rule(x.label) for x in delta.rules if x.rule_class.definition)
    makers = [
        old.label
        for old in olds
        if old and not old.rule_class.provides and delta.renamed(old.label) != old.label
        if delta.renamed(package_of(old.label)) == package_of(old.label)
    ]
    index = Index(delta.draft.original)
    for maker in makers:
        # The rules that compile or offer its files, through one group, and their direct users.
        labels = {maker}
        for _ in range(3):
            uses = index.users.in_attributes(sorted(labels))
            labels |= {x.label for x, edge in uses if edge.attribute in (*SOURCES, *DEPS, "actual")}
        for rule in filter(None, map(index.files.rule, sorted(labels - {maker}))):
            for use in (x for views in index.views_of(rule) for x in index.uses(views.of(rule))):
                if _may_be_output(use, maker, delta.renamed(maker)):
                    yield Unchecked(use.wanted.span.path, f"may import a file that {maker} makes")


def _may_be_output(use: ResolvedImport, old: str, new: str) -> bool:
    view, path, wanted, found = use
    if found.status is not Status.OUTSIDE or view.language.is_standard(wanted):
        return False
    name = wanted.name if view.language.is_textual else wanted.name.replace(".", "/")
    if "/" not in name and view.language.may_be_outside(wanted):
        return name.startswith(name_of(old))  # Else it is the like of `numpy` or `<zlib.h>`.
    folder = posixpath.dirname(execution_path(old))
    is_beside = "/" not in name and posixpath.dirname(path) == folder
    is_inside = bool(folder) and name.startswith(folder + "/")
    if package_of(old) != package_of(new) and (is_inside or is_beside):
        return True
    is_near = is_inside or "/" not in name
    return is_near and name_of(old) in name.removeprefix(folder + "/")
