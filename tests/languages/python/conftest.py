import posixpath

import pytest

from tests.support.tree import read_tree

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'


def with_build_files(files):
    """Each folder that has none gets a library for each source. Those of app/ depend on all."""
    files = dict(files)
    sources = [path for path in files if path.endswith(".py")]
    labels = {x: "//{}:{}".format(*posixpath.split(x[:-3])) for x in sources}
    tops = tuple(path.removesuffix("BUILD") for path in files if path.endswith("BUILD"))
    given = {posixpath.dirname(path) for path in sources if path.startswith(tops)}
    for path in (x for x in sources if posixpath.dirname(x) not in given):
        folder, name = posixpath.split(path)
        others = [labels[x] for x in sources if posixpath.dirname(x) not in (*given, "app")]
        deps = others if folder == "app" else others[: others.index(labels[path])]
        call = f"py_library(name = {name[:-3]!r}, srcs = [{name!r}], deps = {deps})\n"
        files[f"{folder}/BUILD"] = files.get(f"{folder}/BUILD", PUBLIC) + call.replace("'", '"')
    return files


@pytest.fixture
def change(cli, root):
    """Runs a command that must succeed, or be refused with these words; gives all files."""

    def run(command, files, refused="", says=""):
        result = cli(command, with_build_files(files))
        assert result.exit == bool(refused), result.out + result.err
        assert (refused or says) in result.out + result.err
        return read_tree(root)

    return run
