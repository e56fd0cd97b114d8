"""`//go:embed`: its patterns follow the files that they match, or the change is refused.

A pattern starts from its source's folder and cannot leave it. Under Bazel it matches only
`embedsrcs`. An `embed.FS` is read by the same names, so these follow in the calls on it.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from buildgraph.diagnostics import Diagnostic, Span
from buildgraph.languages.go.header import NAME
from buildgraph.languages.rule_files import is_unseen
from buildgraph.loading.files import is_under, join
from buildgraph.text.edits import Edit

if TYPE_CHECKING:
    from buildgraph.languages.change import Change
    from buildgraph.languages.go.packages import Packages
    from buildgraph.text.text_proposal import TextProposal

_PATTERN = re.compile(r'"(?:all:)?([^"]+)"|`(?:all:)?([^`]+)`|(?:all:)?(\S+)')
_VARIABLE = re.compile(rf"(?>\s|//.*)*+(?:var\s+)?({NAME})\s+(\w+\.FS\b)?")
_STRING = re.compile(r'"([^"\n]+)"|`([^`\n]+)`')


class Pattern(NamedTuple):
    text: str
    span: Span
    tree: str
    """The variable, if it is an `embed.FS`."""
    files: list[str]


def patterns(packages: Packages, path: str) -> Iterator[Pattern]:
    source, files = packages.source(path), packages.index.files
    if "//go:embed" not in source.text:
        return
    labels = [x for label in packages.owners.get(path, ()) for x in packages.libraries.parts(label)]
    rules = filter(None, map(files.rule, labels))
    listed = [x for rule in rules for x in files.of(rule, ("embedsrcs",))]
    known = listed if labels and not any(map(is_unseen, listed)) else packages.all_files
    folder = posixpath.dirname(path)
    for line in source.directives(r"embed[ \t]([^\r\n]*)"):
        variable = _VARIABLE.match(source.text, line.end())
        for word in _PATTERN.finditer(source.text, *line.span(1)):
            text, span = word[word.lastindex or 0], word.span(word.lastindex or 0)
            found = [x for x in dict.fromkeys(known) if _matches(join(folder, text), x)]
            tree = variable[1] if variable and variable[2] else ""
            yield Pattern(text, Span(source.path, *span), tree, found)


def _matches(pattern: str, path: str) -> bool:
    """A folder stands for all that is in it."""
    wanted, parts = pattern.replace("[^", "[!").split("/"), path.split("/")
    return len(wanted) <= len(parts) and all(map(fnmatchcase, parts, wanted))


def _below(folder: str, path: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def _renamed(change: Change, path: str, pattern: Pattern) -> dict[str, str]:
    """The names of the embedded files, before and after."""
    old, new = posixpath.dirname(path), posixpath.dirname(change.file(path))
    kept = (x for x in pattern.files if x not in change.deleted)
    return {_below(old, x): _below(new, change.file(x)) for x in kept}


def follow_embeds(change: Change, before: Packages, after: Packages, result: TextProposal) -> None:
    for old in before.home:
        path = change.file(old)
        for pattern in patterns(before, old) if path in after.home else ():
            names = _renamed(change, old, pattern)
            if any(new.startswith("../") for new in names.values()):
                continue  # The proof names it.
            changed = _changed_parts(names)
            starts = (x for x in changed if is_under(pattern.text, x))
            tried = [pattern.text, *(changed[x] + pattern.text[len(x) :] for x in starts)]
            text = next((x for x in tried if all(_matches(x, y) for y in names.values())), "")
            if text and text != pattern.text:
                source = after.source(path)
                is_bare = source.text[pattern.span.end : pattern.span.end + 1] not in ('"', "`")
                text = f'"{text}"' if " " in text and is_bare else text
                result.edits.append(Edit(pattern.span._replace(path=source.path), text))
            if pattern.tree and changed:
                _follow_names(after, path, pattern.tree, changed, result)


def _changed_parts(names: dict[str, str]) -> dict[str, str]:
    """With the folders that move whole."""
    found = {old: new for old, new in names.items() if old != new}
    for old, new in list(found.items()):
        while "/" in old and "/" in new and posixpath.basename(old) == posixpath.basename(new):
            old, new = posixpath.dirname(old), posixpath.dirname(new)
            inside = (x for x in names if x.startswith(f"{old}/")) if old not in found else ()
            if old != new and all(names[x] == new + x[len(old) :] for x in inside):
                found[old] = new
    return found


def _follow_names(
    packages: Packages, path: str, tree: str, changed: dict[str, str], result: TextProposal
) -> None:
    key = packages.home[path]
    for source in map(packages.source, (*packages.members(key), *packages.importers(key))):
        for found in _STRING.finditer(source.text):
            text, span = found[found.lastindex or 0], found.span(found.lastindex or 0)
            old = max((x for x in changed if is_under(text, x)), key=len, default="")
            node = source.node_at(*span) if old else None
            if node and "string" in node.type and span[0] > source.header.package_end:
                while node.parent and node.type not in ("call_expression", "statement_list"):
                    node = node.parent
                if node.type == "call_expression" and re.search(rf"\b{tree}\b", source.of(node)):
                    result.edits.append(
                        Edit(Span(source.path, *span), changed[old] + text[len(old) :])
                    )
                elif "/" in text or "." in text:
                    result.refuse(
                        Span(source.path, *span), f"this may name a file of {tree}, which moves"
                    )


def lost_files(change: Change, before: Packages, after: Packages) -> Iterator[Diagnostic]:
    for old in before.home:
        path = change.file(old)
        were = list(patterns(before, old)) if path in after.home else []
        for was, now in zip(were, patterns(after, path), strict=False) if were else ():
            kept = (change.file(x) for x in was.files if x not in change.deleted)
            if lost := sorted(set(kept).difference(now.files)):
                yield Diagnostic(f"this would no longer embed {lost[0]}", now.span)
            elif was.files and not now.files:
                yield Diagnostic(f"this embeds {was.files[0]}, which would be gone", now.span)
            elif len(now.files) > 1 >= len(was.files) and not now.tree:
                yield Diagnostic("this would match several files, and takes one", now.span)
            for gone in change.deleted.intersection(was.files) if now.tree and now.files else ():
                name = f'"{_below(posixpath.dirname(old), gone)}"'
                for source in map(after.source, after.members(after.home[path])):
                    if (at := source.text.find(name)) >= 0:
                        message = f"this names the embedded {gone}, which would be gone"
                        yield Diagnostic(message, Span(source.path, at, at + len(name)))
