"""The patterns of a `glob` follow a folder that gets another name within its package."""

from __future__ import annotations

from buildgraph.graph.diff import existing
from buildgraph.loading.files import join
from buildgraph.loading.labels import name_of, package_of
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.starlark import syntax


def follow_folders(stages: Stages) -> None:
    """Only in BUILD files, since other packages may share a macro's patterns."""
    with stages.editing() as editors:
        for home, folders in renamed_folders(stages).items():
            for package in (x for x in existing(stages.now, [home]) if x.globs):
                spans = {x.span for x in stages.now.traced(home).globs}
                for span in sorted(x for x in spans if x.path == package.build_file):
                    for node in syntax.walk(editors.node(span)):
                        if isinstance(node, syntax.String) and (new := _pattern(node, folders)):
                            editors[span.path].replace_string(node, new, sort=False)


def _pattern(node: syntax.String, folders: dict[str, str]) -> str:
    old = max((x for x in folders if node.value.startswith(f"{x}/")), key=len, default="")
    return old and folders[old] + node.value[len(old) :]


def renamed_folders(stages: Stages) -> dict[str, dict[str, str]]:
    """By package, the folders that are gone, with the one place to which all their files go."""
    found: dict[tuple[str, str], set[str]] = {}
    for old, new in stages.moves.targets.items():
        home, name = package_of(old), name_of(old)
        if stages.before.own_path(old) not in stages.moves.files:
            continue
        for end in (n for n, char in enumerate(name) if char == "/"):
            is_kept = package_of(new) == home and name_of(new).endswith(name[end:])
            folder = name_of(new).removesuffix(name[end:]) if is_kept else ""
            found.setdefault((home, name[:end]), set()).add(folder)
    renamed: dict[str, dict[str, str]] = {}
    for (home, folder), places in found.items():
        is_gone = not stages.now.files.listing(join(stages.before.own_path(home), folder))
        if is_gone and len(places) == 1 and all(places):
            renamed.setdefault(home, {})[folder] = min(places)
    return renamed
