"""Who owns a file: by CODEOWNERS as GitHub or GitLab reads it, or else by OWNERS files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

from codeowners import path_to_regex

from buildgraph.diagnostics import UsageError, file_text
from buildgraph.loading.files import DiskFiles, folders_above, is_file, join
from buildgraph.loading.git.checkout import work_tree_of
from buildgraph.loading.workspace import Workspace

Owners = Callable[[str], tuple[str, ...]]
PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_section = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?:\s+(.*))?").fullmatch
_is_owner = re.compile(r"@@?[\w.-]+(?:/[\w.-]+)*|[^\s@,;<>]+@[\w.-]+").fullmatch
_is_account = re.compile(r"\*|[\w.+/@-]+").fullmatch


class _Section(NamedTuple):
    rules: list[tuple[re.Pattern[str], list[str]]]
    excluded: list[re.Pattern[str]]


def read_owners(workspace: Workspace) -> Owners | None:
    """None if there is no owners file. Paths are the workspace's, wherever it lies in a clone."""
    root = workspace.root.resolve()
    top = work_tree_of(root) or root
    for folder in dict.fromkeys([top, root]):
        files = DiskFiles(folder)
        for path in (each for each in PLACES if is_file(files, each)):
            owners = _code_owners(path, file_text(files.read(path) or b""))
            return _below(root.relative_to(folder), owners)
    inner = root.relative_to(top)
    is_above = any((top / each / "OWNERS").is_file() for each in inner.parents)
    if is_above or any(posixpath.basename(path) == "OWNERS" for path in workspace.all_files()):
        return _below(inner, _OwnersFiles(DiskFiles(top)).of)
    return None


def _below(folder: Path, owners: Owners) -> Owners:
    return cache(lambda path: owners((folder / path).as_posix()))


def owners_to_show(workspace: Workspace, warn: Callable[[str], None]) -> Owners | None:
    """For a command that only names the owners, and so goes on without those it cannot read."""
    once = cache(lambda error: warn(f"note: owners are left out: {error}"))
    try:
        owners = read_owners(workspace)
    except UsageError as error:
        once(str(error))
        return None

    def shown(path: str) -> tuple[str, ...]:
        try:
            return owners(path) if owners else ()
        except UsageError as error:
            once(str(error))
            return ()

    return owners and shown


def _code_owners(path: str, text: str) -> Owners:
    """The last match counts, in each section. GitLab looks for a relative path at any depth."""
    lines = [re.sub(r"(?:^|\s)#.*", "", line).strip() for line in text.splitlines()]
    is_gitlab = path.startswith(".gitlab/") or any(map(_section, lines))
    sections = {"": (section := _Section([], []))}
    defaults: list[str] = []
    for number, line in enumerate(lines, 1):
        heading = _section(line)
        pattern, *owners = (
            ["", *(heading[2] or "").split()] if heading else re.split(r"(?<!\\)\s+", line)
        )
        if wrong := [x for x in owners if not _is_owner(x)]:
            advice = "write @user, @group/team or an e-mail address, with spaces between them"
            raise UsageError(f"{path}:{number}: '{wrong[0]}' is no owner: {advice}")
        if heading:
            section, defaults = sections.setdefault(heading[1].lower(), _Section([], [])), owners
        elif pattern:
            if cause := _fault(pattern, is_gitlab):
                raise UsageError(f"{path}:{number}: {cause}")
            bare = pattern.removeprefix("!")
            anywhere = "**/" * (is_gitlab and "/" in bare.rstrip("/") and bare[0] not in "/*")
            if bare == pattern:
                section.rules.append((path_to_regex(anywhere + bare), owners or defaults))
            else:
                section.excluded.append(path_to_regex(anywhere + bare))

    def owners_of(file: str) -> tuple[str, ...]:
        found: set[str] = set()
        for rules, excluded in sections.values():
            if not any(each.search(file) for each in excluded):
                found.update(next((own for each, own in reversed(rules) if each.search(file)), ()))
        return tuple(sorted(found))

    return owners_of


def _fault(pattern: str, is_gitlab: bool) -> str:
    if pattern[0] == "@" and _is_owner(pattern):
        return f"'{pattern}' is an owner: write a path before it"
    if pattern == "!" or (pattern[0] == "!" and not is_gitlab):
        return f"'{pattern}' excludes files, which GitHub does not take: list them with no owner"
    try:
        path_to_regex(pattern)
    except (ValueError, re.error):
        return f"'{pattern}' is no pattern or section: close or remove its brackets"
    return ""


class _OwnersFiles:
    """As Gerrit, Chromium or Kubernetes writes them. The nearest that names anyone counts."""

    def __init__(self, files: DiskFiles) -> None:
        self._files = files
        self._entries = cache(lambda path: list(self._read(path, {path})))

    def of(self, path: str) -> tuple[str, ...]:
        folder, name = posixpath.split(path)
        for each in sorted({"", *folders_above([path])}, key=len, reverse=True):
            entries = self._entries(join(each, "OWNERS"))
            own = {x for glob, x in entries if glob and each == folder and fnmatchcase(name, glob)}
            if found := own or {owner for glob, owner in entries if not glob}:
                return tuple(sorted(found))
        return ()

    def _read(self, path: str, seen: set[str]) -> Iterator[tuple[str, str]]:
        """Each owner, after the pattern of the files that it is limited to."""
        text = file_text(self._files.read(path) or b"") if is_file(self._files, path) else ""
        if re.search(r"^(?:approvers|reviewers|filters|options|labels):", text, re.MULTILINE):
            yield from (("", name) for name in _approvers(path, text))
            return
        for number, line in enumerate(text.splitlines(), 1):
            line = line.partition("#")[0].strip()
            limited = re.fullmatch(r"per-file\s+(.+?)\s*=\s*(.+)", line)
            globs, rest = (limited[1].split(","), limited[2]) if limited else ([""], line)
            names = [] if rest in ("", "set noparent") else re.split(r"\s*,\s*", rest)
            if other := re.fullmatch(r"(?:file:|include\s)\s*(\S+)", rest):
                start = "" if other[1][0] == "/" else posixpath.dirname(path)
                file = posixpath.normpath(join(start, other[1].lstrip("/")))
                is_new = file not in seen and not file.startswith("..")
                entries = self._read(file, seen | {file}) if is_new else ()
                names = [owner for glob, owner in entries if not glob]
            elif not all(map(_is_account, names)):
                cause = "write one owner, 'per-file PATTERN=OWNER', 'file:PATH' or 'set noparent'"
                raise UsageError(f"{path}:{number}: this line does not parse: {cause}")
            yield from ((glob.strip(), name) for glob in globs for name in names)


def _approvers(path: str, text: str) -> list[str]:
    import yaml

    try:
        table = yaml.safe_load(text)
        everywhere = table.get("filters", {}).get(".*", table)
        return [str(name) for name in [] + (everywhere.get("approvers") or [])]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{path}:{line}: this is not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, AttributeError, TypeError):
        raise UsageError(f"{path}:1: write 'approvers' as a list of names") from None
