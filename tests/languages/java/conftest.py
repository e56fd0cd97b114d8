import posixpath
import re

import pytest

from tests.support.tree import read_tree


def _workspace(sources, deps):
    """A library for each source, named after it in lower case."""
    files, labels = {}, {}
    for path in sources:
        folder, name = posixpath.split(path)
        if name.endswith(".java"):
            labels[name[:-5]] = f"//{folder}:{name[:-5].lower()}"
    for path, text in sources.items():
        folder, name = posixpath.split(path)
        if not name.endswith(".java"):
            files[path] = files.get(path, "") + text
            continue
        package = folder.partition("java/")[2].replace("/", ".")
        files[path] = text if "package " in text else f"package {package};\n\n{text}\n"
        named = [
            x for word, x in labels.items() if word != name[:-5] and re.search(rf"\b{word}\b", text)
        ]
        given = deps.get(name[:-5], named)
        rule = (
            f'java_library(name = "{name[:-5].lower()}", srcs = ["{name}"], deps = {given},'
            ' visibility = ["//visibility:public"])\n'
        )
        files[f"{folder}/BUILD"] = files.get(f"{folder}/BUILD", "") + rule.replace("'", '"')
    return files


@pytest.fixture
def java(cli, root):
    """Runs a command on sources, which get `package` lines and libraries where they lack them.

    Gives the result and the files afterwards. A library depends on the classes that it mentions,
    unless a keyword with its class's name gives its labels.
    """

    def run(command, sources, **deps):
        return cli(command, _workspace(sources, deps)), read_tree(root)

    return run
