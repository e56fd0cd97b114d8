import json
import shutil
import subprocess

import pytest

from tests.support.tree import read_tree, write_tree, write_workspace


@pytest.fixture
def convert(cli, root):
    """Runs `migrate bzlmod`, and gives what it said and MODULE.bazel. A refusal must write nothing,
    a second run must change nothing, and buildifier must leave the result as it is."""

    def run(files, flags="", exit=0):
        write_workspace(root, files)
        before, result = read_tree(root), cli(f"migrate bzlmod {flags}")
        said, after = result.out + result.err, read_tree(root)
        assert result.exit == exit, said
        assert after.get("WORKSPACE") == before.get("WORKSPACE")
        if exit in (1, 2):
            assert after == before
            return said, None
        again = cli(f"migrate bzlmod {flags}")
        assert (again.exit, read_tree(root)) == (exit, after), again.err
        module = after["MODULE.bazel"]
        if shutil.which("buildifier") and "\r" not in module:
            command = ["buildifier", "--type=module"]
            tidy = subprocess.run(command, input=module, capture_output=True, text=True, check=True)
            assert tidy.stdout == module
        return said, module

    return run


@pytest.fixture
def registry(tmp_path):
    """Writes `{"name@version": source.json}`, where `deps` go to MODULE.bazel. Gives the flag."""

    def write(modules):
        files = {}
        for key, source in modules.items():
            name, version = key.split("@")
            deps = (each.split("@") for each in source.pop("deps", ()))
            text = f'module(name = "{name}", version = "{version}")\n'
            text += "".join(f'bazel_dep(name = "{x}", version = "{y}")\n' for x, y in deps)
            files[f"modules/{name}/{version}/MODULE.bazel"] = text
            files[f"modules/{name}/{version}/source.json"] = json.dumps(source)
        write_tree(tmp_path / "registry", files)
        return f"--registry {tmp_path / 'registry'}"

    return write
