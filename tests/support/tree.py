"""Folders as dictionaries from path to content."""

from pathlib import Path

from buildgraph.loading.repositories.root import ROOT_MARKERS


def write_tree(root, files):
    """Text is written as UTF-8, with its line ends as they are. A script is made executable."""
    for path, content in files.items():
        data = content.encode("utf-8", "surrogateescape") if isinstance(content, str) else content
        file = Path(root, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        if data.startswith(b"#!"):
            file.chmod(0o755)


def write_workspace(root, files):
    """With an empty WORKSPACE, unless another file marks the root."""
    write_tree(root, files)
    if not any(Path(root, marker).exists() for marker in ROOT_MARKERS):
        Path(root, "WORKSPACE").touch()


def read_tree(root):
    """Every file outside .git, as text that keeps all its bytes and line ends."""
    paths = (file.relative_to(root) for file in sorted(Path(root).rglob("*")) if file.is_file())
    return {
        path.as_posix(): Path(root, path).read_bytes().decode("utf-8", "surrogateescape")
        for path in paths
        if ".git" not in path.parts
    }
