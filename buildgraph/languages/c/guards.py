"""Include guards that spell their file's path, and what they become when the file moves.

A guard spells the last parts of the path, in any case and with `_` for each other character. It
may have a prefix, such as the project's name, and a suffix, such as `_` or `_INCLUDED`. One that
spells the folders which change, and the next part, follows those whatever its end.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import Span
from buildgraph.graph.references.text import clue_for
from buildgraph.languages.change import Change, Following
from buildgraph.loading.files import scan_text
from buildgraph.loading.labels import path_in_repository
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.languages.language import Language

_guard = re.compile(
    r"^[ \t]*#[ \t]*(?:ifndef[ \t]+|if[ \t]*![ \t]*defined[ \t(]*)(\w+).*\s*"
    r"(?://.*\s*)*#[ \t]*define[ \t]+\1\b",
    re.MULTILINE,
).search
_NAME = re.compile(r"\w+")


def follow_guards(language: Language, change: Change) -> Following:
    """A guard is renamed in all sources, which may test it. It stays if a build file has it."""
    files, workspace = change.after.files, change.after.workspace
    following, names, places = Following(), dict[str, str](), dict[str, Span]()
    for was, now, disk in _paths(language, change):
        found = _guard(scan_text(workspace.files, disk))
        if found and (name := followed(found[1], was, now)) != found[1]:
            names[found[1]], places[found[1]] = name, Span(disk, *found.span(1))
    settings = {*workspace.starlark_files(), ".bazelrc"}
    moved = set(map(files.disk_path, change.moved.values()))
    sources = (path for path in workspace.all_files() if language.reads(path) or path in moved)
    clue, uses = clue_for([*names, *names.values()]), []
    for path in sorted({*settings, *sources}) if names else ():
        text = scan_text(workspace.files, path)
        for word in _NAME.finditer(text) if clue(text) or path in settings else ():
            name = (
                word[0].removeprefix("D") if word[0] not in names and path in settings else word[0]
            )
            if name in names and path in settings:
                following.leave(places[name], f"this guard stays, as {path} has it")
                del names[name]
            elif clue(name):
                uses.append((Span(path, *word.span()), name))
    taken = Counter(names.values()) + Counter({name for _, name in uses} - names.keys())
    for old, new in names.items():
        if taken[new] > 1:
            following.refuse(places[old], f"cannot rename this guard to {new}: that name is taken")
    following.edits += (Edit(span, names[name]) for span, name in uses if name in names)
    return following


def _paths(language: Language, change: Change) -> Iterator[tuple[str, str, str]]:
    """The old and the new path of each file in its repository, and where it is on disk. Where a
    folder goes into another, the files that were there already count as if they had come along."""
    files, workspace, folders = change.after.files, change.after.workspace, set()
    for old, new in change.moved.items():
        was = path_in_repository(change.before.files.label_at(old) or f"//:{old}")
        now = path_in_repository(files.label_at(new) or f"//:{new}")
        yield was, now, files.disk_path(new)
        folders.add(tuple("/".join(head) for head in _heads(old.split("/"), new.split("/"))))
    arrived = set(change.moved.values())
    for old, new in sorted(x for x in folders if all(x) and not workspace.files.listing(x[0])):
        for path in workspace.all_files() if workspace.files.listing(new) else ():
            if path.startswith(f"{new}/") and path not in arrived and language.reads(path):
                yield old + path.removeprefix(new), path, path


def _heads(was: list[str], now: list[str]) -> tuple[list[str], list[str]]:
    """Two paths without the parts that both end in."""
    while was and now and was[-1] == now[-1]:
        was, now = was[:-1], now[:-1]
    return was, now


def followed(guard: str, old: str, new: str) -> str:
    """Where the guard leaves out the first folders, such as `src/`, so does the new one."""
    was, now = old.split("/"), new.split("/")
    head, new_head = _heads(was, now)
    if head and new_head and len(head) < len(was):
        start = rf"(?i)(|\w*?_)({_spelling(head)})(_{_spelling(was[len(head) :][:1])}(?:|_\w*))"
        if found := re.fullmatch(start, guard):
            return _replaced(found, new_head)
    for skipped in range(len(was)):
        spelt = _spelling(was[skipped:])
        if found := re.fullmatch(rf"(?i)(|\w*_)({spelt})(|_\w*)", guard):
            break
    else:
        return guard
    if skipped and len(was) - skipped == 1:
        kept = now[-1:]
    elif skipped and now[skipped - len(was) :] == was[skipped:] and now[:skipped] != was[:skipped]:
        kept = was[skipped:]
    else:
        kept = now[min(skipped, len(now) - 1) :]
    return _replaced(found, kept)


def _replaced(found: re.Match[str], parts: list[str]) -> str:
    name = _spelling(parts)
    name = name.upper() if found[2].isupper() else name.lower() if found[2].islower() else name
    return re.sub(r"^(?=\d)", "_", f"{found[1]}{name}{found[3]}")


def _spelling(parts: list[str]) -> str:
    return re.sub(r"\W", "_", "_".join(parts), flags=re.ASCII)
