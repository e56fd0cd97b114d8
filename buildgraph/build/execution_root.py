"""The folder of one configuration of one workspace, outside the sources, in which actions run."""

from __future__ import annotations

import fcntl
import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from buildgraph.build.actions import OUTPUT_FOLDER, ActionGraph
from buildgraph.build.console import Console
from buildgraph.build.links import lay_out, remove
from buildgraph.diagnostics import BuildgraphError, encode
from buildgraph.loading.cache.folder import cache_home
from buildgraph.loading.workspace import Workspace

_OWNER = "workspace"  # A link to the workspace, beside the folders of its configurations.
_EXTERNAL = "external"


def execution_root(workspace_root: Path, mode: str, identity: str) -> Path:
    """`identity` differs wherever two configurations would build different things."""
    real_root = workspace_root.resolve()
    return cache_home() / "builds" / _digest(str(real_root)) / f"{mode}-{_digest(identity)}"


def _digest(text: str) -> str:
    return hashlib.sha256(encode(text)).hexdigest()[:10]


@contextmanager
def locked(root: Path, workspace: Workspace, console: Console) -> Iterator[None]:
    """Create the folder, and keep other commands out of it."""
    try:
        if not root.parent.exists():
            _remove_orphans(root.parent.parent)
        root.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            (root.parent / _OWNER).symlink_to(workspace.root.resolve())
        with open(root / ".lock", "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                console.message("waiting for another build of this configuration to finish")
                fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BuildgraphError(f"cannot build in {root}: {error}") from None


def _remove_orphans(builds: Path) -> None:
    """The builds of workspaces that are gone would otherwise stay for ever."""
    for owner in [folder / _OWNER for folder in builds.glob("*")]:
        if owner.is_symlink() and not owner.exists():
            with suppress(OSError):  # Another command may be doing the same.
                remove(owner.parent)


def prepare(
    root: Path, workspace: Workspace, repositories: Iterable[str], action_graph: ActionGraph
) -> None:
    """Link the sources in, and write all that the actions need before they run."""
    sources = workspace.root.resolve()
    external = {
        workspace.canonical_name(name): (sources / path).parent
        for name in repositories
        if (path := workspace.path_of(f"@{name}//:BUILD"))
    }
    wanted = {entry.name: entry for entry in sources.iterdir() if entry.name != OUTPUT_FOLDER}
    if external:
        wanted.pop(_EXTERNAL, None)
    for entry in root.iterdir():
        if entry.is_symlink() or entry.name == _EXTERNAL:
            remove(entry)
    for name, entry in wanted.items():
        if not (root / name).exists():
            (root / name).symlink_to(entry)
    if external:
        lay_out(root / _EXTERNAL, external)

    # An earlier build may have left a file where a package of that name now needs its folder.
    outputs = [path for action in action_graph.actions for path in action.outputs]
    for parent in {parent for path in outputs for parent in Path(path).parents}:
        if (root / parent).is_file():
            remove(root / parent)
    for folder, links in action_graph.trees.items():
        lay_out(root / folder, {name: root / target for name, target in links.items()})
    for path, text in action_graph.scripts.items():
        write_if_changed(root / path, text)


def write_if_changed(path: Path, text: str) -> None:
    """An unchanged file keeps its time, so nothing is rebuilt for it."""
    data = encode(text)
    if not path.is_file() or path.read_bytes() != data:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
