import os

import pytest

from buildgraph.loading.files import DiskFiles
from buildgraph.text.changes import FileChange


class Folder:
    """A workspace as a transaction sees it: only files."""

    def __init__(self, root):
        self.root = root

    def __truediv__(self, path):
        return self.root / path

    def write(self, files):
        for path, data in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(data)

    def change(self, path, after):
        file = self.root / path
        return FileChange(path, file.read_bytes() if file.exists() else None, after)

    def delete(self, path):
        return FileChange(path, DiskFiles(self.root).held(path), None, discards=True)

    def move(self, old, new, after=None):
        """As a draft gives it: unread, unless it is edited."""
        before = (self.root / old).read_bytes() if after else DiskFiles(self.root).held(old)
        return [FileChange(old, before, None), FileChange(new, None, after or before, old)]

    def swap(self, one, other):
        a, b = map(DiskFiles(self.root).held, (one, other))
        return [FileChange(one, a, b, other), FileChange(other, b, a, one)]

    def snapshot(self):
        """Every folder, link and file, with its mode and what it holds."""
        found, folders = {}, [self.root]
        for folder in folders:
            for entry in os.scandir(folder):
                if entry.is_symlink():
                    found[entry.path] = os.readlink(entry)
                elif entry.is_dir():
                    folders.append(entry.path)
                    found[entry.path] = entry.stat().st_mode
                else:
                    with open(entry, "rb", buffering=0) as file:
                        found[entry.path] = entry.stat().st_mode, file.read()
        return found


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (tmp_path / "my workspace").mkdir()
    return Folder(tmp_path / "my workspace")
