"""Files under a clean filter, such as LFS, which differ from their blobs though nobody edited them.

If such a file's time has changed and its size has not, only its filter can tell. The filter runs
for those files alone, and only if it is the user's own: git has already been at work in this very
checkout (so its settings did not come out of an archive), and neither the command nor its
definition lies in the work tree. It runs in a scratch folder, where a relative path finds no
script. A file that cannot be judged so counts as changed.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from buildgraph.loading.files import DiskFiles, folders_above, join
from buildgraph.loading.git.command import FilterSetting, Git

_STATUS = re.compile(
    rb"(?s)([^\0]+)\0  ctime: (\d+):\d+\n[^\0]*?ino: (\d+)\n[^\0]*?size: (\d+)\tflags: \w+\n"
)
_FIELD = 1 << 32
"""The index keeps 32 bits of each number."""


def only_touched(git: Git, blobs: Mapping[str, str]) -> set[str]:
    """Those of these paths whose files, once cleaned, are the blobs that the index has for them."""
    drivers = {each.driver for each in git.filters}
    drivers -= {each.driver for each in git.filters if _is_workspaces(git, each)}
    if not (drivers and blobs):
        return set()
    answer = git.output("check-attr", "-z", "--stdin", "filter", paths=blobs).split(b"\0")
    named = zip(map(os.fsdecode, answer[::3]), map(os.fsdecode, answer[2::3]), strict=False)
    paths = [path for path, driver in named if driver in drivers and path.isprintable()]
    disk = DiskFiles(Path(git.top))
    if not (paths and (paths := _undecided(git, disk, paths))):
        return set()
    rules = (join(folder, ".gitattributes") for folder in {"", *folders_above(paths)})
    files: dict[str, bytes | Path] = {path: Path(git.top, path) for path in paths}
    files |= {path: content for path in rules if (content := disk.read(path))}
    request = b"".join(os.fsencode(f"./{path}\n") for path in paths)
    with git.scratch_tree(files) as env:
        done = git.run("hash-object", "--stdin-paths", request=request, env=env, drivers=drivers)
    cleaned = zip(paths, done.stdout.decode().split(), strict=False)
    return {path for path, blob in cleaned if blob == blobs[path]}


def _is_workspaces(git: Git, setting: FilterSetting) -> bool:
    kind, _, name = setting.origin.partition(":")
    file = Path(os.path.realpath(os.path.join(git.top, name)))
    is_inside = file.is_relative_to(git.top) and not file.is_relative_to(git.folder)
    return (kind == "file" and is_inside) or git.top + os.sep in setting.value


def _undecided(git: Git, disk: DiskFiles, paths: list[str]) -> list[str]:
    """Those whose size is as the index has it, or is unknown there."""
    recorded = {
        os.fsdecode(path): (int(seconds), int(inode), int(size))
        for path, seconds, inode, size in _STATUS.findall(git.output("ls-files", "-z", "--debug"))
    }

    def is_same_file(path: str) -> bool:
        status = disk.status(path)
        return bool(status and (status[1] // 10**9, status[3] % _FIELD) == recorded[path][:2])

    if not any(map(is_same_file, recorded)):
        return []
    statuses = ((path, disk.status(path)) for path in paths if path in recorded)
    return [
        path for path, status in statuses if status and recorded[path][2] in (0, status[2] % _FIELD)
    ]
