"""What follows a move besides imports: `main_module`, and a list of the strings that may."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.languages.change import Change, Following
from buildgraph.languages.language import Root
from buildgraph.languages.python.names import IMPORT, dotted, kind_of

if TYPE_CHECKING:
    from buildgraph.languages.python.language import Python
    from buildgraph.loading.model.targets import Rule

_QUOTED_NAME = re.compile(r"""(?<=["'])\w+(?:\.\w+)*(?=["':])""")


def follow(was: Python, now: Python, change: Change) -> Following | None:
    found = Following()
    for old in (rule for rule in change.before.rules if "main_module" in rule.attrs):
        if new := now.files.rule(change.label(old.label)):
            for name in _main_module(was, now, change, old, new):
                found.values.setdefault((new.label, "main_module"), name)
    _list_strings(was, now, change, found)
    return found if found.values or found.mentions else None


def _main_module(was: Python, now: Python, change: Change, old: Rule, new: Rule) -> Iterator[str]:
    """Its new names, the best first, if the old one would not do."""
    for wanted in (x for x in was.implied_imports(old) if kind_of(x) == IMPORT):
        found = was.resolve(was.views.of(old), "", wanted)
        view, file = now.views.of(new), change.file(found.file)
        if found.files and now.resolve(view, "", wanted).file != file:
            yield from (each.name for each in now.spellings(view, "", wanted, found, file))


def _list_strings(was: Python, now: Python, change: Change, found: Following) -> None:
    """A string that is a moved module's name may be imported by code that we do not know."""
    roots = [Root(0, ""), *change.before.offered_roots(was.views)]
    names = {
        dotted(parts)
        for old, new in change.moved.items()
        if was.reads(old)
        for parts in was.modules.names(old, roots)
        if len(parts) > 1 and parts not in now.modules.names(new, roots)
    }
    for disk in filter(now.reads, change.after.workspace.all_files()) if names else ():
        text = change.after.workspace.read_text(disk) or ""
        for each in _QUOTED_NAME.finditer(text):
            parts = each[0].split(".")
            if any(".".join(parts[:n]) in names for n in range(2, len(parts) + 1)):
                span = Span(disk, *each.span())
                imports = change.after.imports(now, now.files.path_at(disk))
                is_docs = text.endswith(('""', "''"), 0, span.start)
                if not (is_docs or any(_overlap(x.span, span) for x in imports)):
                    found.leave(span, "a string that names a moved module")


def _overlap(first: Span, second: Span) -> bool:
    return first.start < second.end and second.start < first.end
