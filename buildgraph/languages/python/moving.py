"""What follows a move besides imports: the attributes that name folders and modules."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.languages.change import Change, Following
from buildgraph.languages.language import Root
from buildgraph.languages.python.names import IMPORT, dotted, kind_of
from buildgraph.languages.rule_files import folder_in_package, package_folder

if TYPE_CHECKING:
    from buildgraph.languages.python.language import Python
    from buildgraph.loading.model.targets import Rule

_QUOTED_NAME = re.compile(r"""(?<=["'])\w+(?:\.\w+)*(?=["':])""")


def follow(was: Python, now: Python, change: Change) -> Following | None:
    found = Following()
    for old in change.before.rules:
        has_names = "imports" in old.attrs or "main_module" in old.attrs
        if has_names and was.may_build(old) and (new := now.files.rule(change.label(old.label))):
            entries, roots = old.attrs.get("imports"), []
            if isinstance(entries, list) and all(isinstance(each, str) for each in entries):
                entries = [_entry(change, old, new, each) for each in entries]
                roots = [Root(1, folder_in_package(new, each)) for each in entries]
                if entries != new.attrs.get("imports"):
                    found.values[new.label, "imports"] = entries
            for name in _main_module(was, now, change, old, new, roots):
                found.values.setdefault((new.label, "main_module"), name)
    _list_strings(was, now, change, found)
    return found if found.values or found.mentions else None


def _entry(change: Change, old: Rule, new: Rule, text: str) -> str:
    """An entry of `imports` goes on naming its folder, unless the rule's own files leave that."""
    root, home = Root(1, folder_in_package(old, text)), package_folder(old.label)
    own = [x for x in change.before.files.of(old) if root.name_of(x)]
    is_left = bool(change.after.workspace.files.listing(change.after.files.disk_path(root.folder)))
    stays_inside = all(root.name_of(change.file(x)) for x in own)
    folder = root.folder
    if not (is_left and stays_inside and root.name_of(home)):
        moved = own if is_left else [x for x in change.moved if root.name_of(x)]
        pairs = [("/" + change.file(x), f"/{root.name_of(x)}") for x in moved]
        tops = {
            path.removesuffix(name)[1:] if path.endswith(name) else None for path, name in pairs
        }
        if len(tops) == 1 and None not in tops:
            folder = tops.pop() or ""
        elif not stays_inside and (root.name_of(home) or root.folder == home):
            return text
    if folder_in_package(new, text) == folder or folder.startswith(".."):
        return text
    return posixpath.relpath(folder or ".", package_folder(new.label) or ".")


def _main_module(
    was: Python, now: Python, change: Change, old: Rule, new: Rule, roots: list[Root]
) -> Iterator[str]:
    """Its new names, the best first, if the old one would not do."""
    for wanted in (x for x in was.implied_imports(old) if kind_of(x) == IMPORT):
        found = was.resolve(was.views.of(old), "", wanted)
        view, file = now.views.of(new), change.file(found.file)
        view = view._replace(roots=(*roots, *view.roots))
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
