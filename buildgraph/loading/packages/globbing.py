"""`glob()` and `subpackages()`: Bazel's patterns over the folders of one package."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from buildgraph.loading.files import FILE, LINKED_FOLDER, join
from buildgraph.loading.labels import folder_of, package_id, repository_of
from buildgraph.loading.packages.layout import Layout

FILES, FILES_AND_FOLDERS, PACKAGES = range(3)


class GlobError(ValueError):
    pass


class Matches(NamedTuple):
    paths: list[str]
    unmatched: list[str]
    """The patterns of `include` that matched nothing."""


def _segments(pattern: str) -> list[str]:
    segments = pattern.split("/")
    if "" in segments:
        raise GlobError(f"the pattern '{pattern}' is empty, or has a '/' at an end or twice")
    if "." in segments or ".." in segments:
        raise GlobError(f"the pattern '{pattern}' has '.' or '..' as a segment")
    if "?" in pattern:
        raise GlobError(f"the pattern '{pattern}' has a '?', which is no wildcard")
    if any("**" in segment and segment != "**" for segment in segments):
        raise GlobError(f"in the pattern '{pattern}', '**' must be a whole segment")
    return segments


@lru_cache(maxsize=4096)
def _name_test(segment: str) -> Callable[[str], object]:
    """Only a lone `*`, or a leading dot, matches a hidden name. No match ever backtracks."""
    first, *others = map(re.escape, segment.split("*"))
    if not others:
        return segment.__eq__
    hidden = r"(?!\.)" if segment != "*" and not first else ""
    middle = "".join(f"(?>.*?{piece})" for piece in others[:-1])
    return re.compile(f"{hidden}{first}{middle}.*{others[-1]}", re.S).fullmatch


def _fits(segments: list[str], names: list[str]) -> bool:
    reached = {0}
    for segment in segments:
        if segment == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            test = _name_test(segment)
            reached = {at + 1 for at in reached if at < len(names) and test(names[at])}
        if not reached:
            return False
    return len(names) in reached


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Whether any of the patterns matches a path."""
    exact, ends, others = set(), [], []
    for pattern in patterns:
        head, _, tail = pattern.partition("**/*")
        if "*" not in pattern:
            exact.add(pattern)
        elif "*" not in head + tail and head != pattern:
            ends.append((head, tail))  # Bazel compares only the ends, so hidden names match too.
        else:
            others.append(_segments(pattern))
    return lambda path: (
        path in exact
        or any(path.startswith(head) and path.endswith(tail) for head, tail in ends)
        or any(_fits(segments, path.split("/")) for segments in others)
    )


def glob(
    layout: Layout, package: str, include: list[str], exclude: list[str], wanted: int
) -> Matches:
    paths: set[str] = set()
    unmatched = []
    for pattern in include:
        found = _search(layout, package, _segments(pattern), wanted)
        paths |= found
        unmatched += [] if found else [pattern]
    is_excluded = matcher(exclude)
    return Matches(
        sorted([p for p in paths if not is_excluded(p)] if exclude else paths), unmatched
    )


def _search(layout: Layout, package: str, segments: list[str], wanted: int) -> set[str]:
    repository, own, top = repository_of(package), folder_of(package), layout.folder(package)
    if top is None:
        return set()
    is_ignored = layout.setup.ignored(repository)
    found: set[str] = set()
    pending, seen = [("", 0, 0)], set()
    while pending:
        folder, index, links = pending.pop()
        if (folder, index) in seen:
            continue
        seen.add((folder, index))
        if index == len(segments):
            found.update([folder] if folder and wanted == FILES_AND_FOLDERS else [])
            continue
        segment, listing = segments[index], layout.files.listing(join(top, folder))
        if segment == "**":
            pending.append((folder, index + 1, links))
        if "*" in segment:
            test = _name_test("*" if segment == "**" else segment)
            entries = [entry for entry in listing.items() if test(entry[0])]
        else:
            entries = [(segment, listing[segment])] if segment in listing else []
        following = index if segment == "**" else index + 1
        for name, kind in entries:
            path = join(folder, name)
            if kind == FILE:
                if index == len(segments) - 1 and wanted != PACKAGES:
                    found.add(path)
            elif is_ignored(join(own, path)):
                continue
            elif layout.build_file(package_id(repository, join(own, path))):
                if wanted == PACKAGES and set(segments[index + 1 :]) <= {"**"}:
                    found.add(path)
            elif kind != LINKED_FOLDER or segment != "**":
                pending.append((path, following, links))
            elif layout.follows(join(top, path), links):
                pending.append((path, following, links + 1))
    return found
