"""The statements of .bazelrc, and the other files that choose Bazel and its flags."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.diagnostics import BuildgraphError, file_text
from buildgraph.graph.affected.change import RevisionChange
from buildgraph.graph.affected.statements import Effect, Statement
from buildgraph.graph.references.flags import MAPPINGS, flag_references
from buildgraph.graph.references.patterns import is_pattern, read_target
from buildgraph.graph.references.starlark_files import definitions
from buildgraph.graph.references.text import words_in
from buildgraph.loading.files import is_bzl_file, scan_text
from buildgraph.loading.flags.workspace_rc import WorkspaceRc
from buildgraph.loading.model.edges import Edge, EdgeKind

if TYPE_CHECKING:
    from buildgraph.loading.workspace import Workspace

_LISTS = (".bazeliskrc", ".bazelversion", MAPPINGS)
_WRAPPER = "tools/bazel"
_NOT_BUILDING = ("aquery", "clean", "cquery", "help", "info", "mod", "query", "version")
_is_harmless = re.compile(
    r"(?:no)?(?:announce_rc|bes_\w+|build_event_\w+|build_metadata|color|credential_helper"
    r"|curses|disk_cache|jobs|keep_going|local_\w*(?:jobs|resources)|profile|remote_cache"
    r"|remote_header|remote_timeout|remote_upload_local_results|repository_cache|show_\w+"
    r"|subcommands|test_output|test_summary|ui_\w+|verbose_failures)"
).fullmatch
"""The flags that change how Bazel works or reports, and not what it builds."""
_is_followed_elsewhere = re.compile(
    r"import|deleted_packages|flag_alias|override_\w+|vendor_dir|\w*per_file_copt|\w+_filter"
).fullmatch
_setting = re.compile(r"--(?:no)?(//[^=]+)(?:=.*)?").fullmatch


def flag_statements(workspace: Workspace) -> Iterator[Statement]:
    for edge in flag_references(workspace):
        if not (_is_harmless(edge.attribute) or _is_followed_elsewhere(edge.attribute)):
            yield from _statements(workspace, edge)


def _statements(workspace: Workspace, edge: Edge) -> Iterator[Statement]:
    path, target, flag = edge[:3]
    base = Statement(Effect.EVERYTHING, f"--{flag}" if flag else "a flag", path)
    if edge.kind is EdgeKind.PATH:
        base = base._replace(effect=Effect.STAMP) if flag == "workspace_status_command" else base
        is_script = flag in ("run_under", "workspace_status_command")
        yield base._replace(words=(target, *(_files_named(workspace, target) if is_script else ())))
    elif edge.kind is EdgeKind.REGISTERED:
        yield base._replace(effect=Effect.TOOLCHAIN, labels=(target,))
    elif is_bzl_file(target):
        own = workspace.own_path(target)
        tools = tuple(each.target for each in definitions(workspace, own)) if own else ()
        yield base._replace(code=target, labels=tools)
    elif flag.startswith(("//", "@")):
        setting = read_target(workspace, flag) or flag
        if target != setting:  # The users of the setting are affected by its value.
            is_ours = workspace.may_edit(setting)
            base = base._replace(effect=Effect.LABEL, subject=setting) if is_ours else base
            yield base._replace(labels=(target,))
    elif not is_pattern(target):
        yield base._replace(labels=(target,))


def _files_named(workspace: Workspace, script: str) -> Iterator[str]:
    """The paths that a script's words may be, from the root or from its own folder."""
    text = scan_text(workspace.files, script)
    for word in (text[start:end] for start, end in words_in(text)):
        for path in (word.lstrip("/"), word.partition("/")[2]):  # The latter after a variable.
            yield from (posixpath.normpath(posixpath.join(x, path)) for x in ("", f"{script}/.."))


def changed_flags(change: RevisionChange) -> Iterator[tuple[Statement, str]]:
    """What an edit to these files sets differently, with the reason."""
    everything = Statement(Effect.EVERYTHING, "", "")
    for path in sorted(change.paths.intersection([*_LISTS, _WRAPPER])):
        is_compared = change.is_known and path != _WRAPPER
        if not is_compared or _lines(change.before, path) != _lines(change.after, path):
            yield everything, f"{path} {change.fate(path)}"
    now = WorkspaceRc(change.after.files)
    if paths := sorted(change.paths.intersection(now.importers)):
        reason = f"{' and '.join(paths)} changed"
        try:
            old, new = _words(WorkspaceRc(change.before.files)), _words(now)
        except BuildgraphError:
            old, new = {}, {"": {}}
        if not change.is_known or old.get("") != new.get(""):
            yield everything, reason
        for setting in sorted({*old, *new} - {""}):
            if old.get(setting) != new.get(setting):
                label = read_target(change.after, setting) or setting
                yield Statement(Effect.LABEL, label, paths[0]), f"its value in {reason}"


def _lines(workspace: Workspace, path: str) -> list[str]:
    lines = file_text(workspace.files.read(path) or b"").splitlines()
    return [line for line in map(str.strip, lines) if line and not line.startswith("#")]


def _words(bazelrc: WorkspaceRc) -> dict[str, dict[str, list[str]]]:
    """By section, under each of the workspace's own build settings; the others under `""`."""
    found: dict[str, dict[str, list[str]]] = {}
    for section, words in bazelrc.sections.items():
        for text in () if section.partition(":")[0] in _NOT_BUILDING else (x.text for x in words):
            if not (text.startswith("--") and _is_harmless(text[2:].partition("=")[0])):
                setting = _setting(text)
                by_section = found.setdefault(setting[1] if setting else "", {})
                by_section.setdefault(section, []).append(text)
    return found
