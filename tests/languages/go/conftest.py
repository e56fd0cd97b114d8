import posixpath
import shutil
import subprocess

import pytest

from buildgraph.migrate.manual import example_text
from tests.support.tree import read_tree

LOAD = 'load("@rules_go//go:def.bzl", "go_binary", "go_library", "go_source", "go_test")\n'
SETUP = {
    "MODULE.bazel": """
        bazel_dep(name = "rules_go", version = "0.50.1")
        bazel_dep(name = "gazelle", version = "0.40.0")

        go_deps = use_extension("@gazelle//:extensions.bzl", "go_deps")
        go_deps.from_file(go_mod = "//:go.mod")
        use_repo(go_deps, "com_github_acme_kit", "com_github_acme_kit_sub")
        use_repo(go_deps, yaml = "in_gopkg_yaml_v3")
        """,
    "BUILD": "",
    "go.mod": """
        module x.io/m

        require (
            github.com/acme/kit v1.0.0
            github.com/acme/kit/sub v1.0.0
            github.com/acme/unnamed v1.0.0
            gopkg.in/yaml.v3 v3.0.0
        )
        """,
}


def library(folder, deps=(), more="", rest="", **sources):
    """A folder with one library. A source gets its package clause, unless it has one."""
    name = posixpath.basename(folder)
    texts = {f"{key}.go": example_text(x) if x[:1] == "\n" else x for key, x in sources.items()}
    texts = {key: x if "package " in x else f"package {name}\n\n{x}" for key, x in texts.items()}
    srcs = [key for key in texts if not key.endswith("_test.go")]
    call = (
        f'go_library(name = "{name}", srcs = {srcs}, importpath = "x.io/m/{folder}",{more}'
        f' visibility = ["//visibility:public"], deps = {list(deps)})\n'
    )
    files = {"BUILD": LOAD + call.replace("'", '"') + rest, **texts}
    return {f"{folder}/{key}": text for key, text in files.items()}


class Project:
    def __init__(self, cli, root):
        self.cli, self.root = cli, root

    def run(self, command, *parts, exit=0):
        files = {key: x for part in (SETUP, *parts) for key, x in part.items()}
        files = {key: example_text(x) if x[:1] == "\n" else x for key, x in files.items()}
        done = self.cli(command, files if parts else None)
        assert done.exit == exit, done.out + done.err
        return done.out + done.err

    def step(self, keys, *parts, exit=0):
        text = "".join(f"{key} = {value!r}\n" for key, value in keys.items())
        return self.run("migrate m.toml", {"m.toml": f"[[step]]\n{text}"}, *parts, exit=exit)

    def __getitem__(self, path):
        return read_tree(self.root)[path]

    def assert_formatted(self):
        if shutil.which("gofmt"):
            done = subprocess.run(["gofmt", "-d", self.root], capture_output=True, text=True)
            assert done.stdout + done.stderr == ""


@pytest.fixture
def go(cli, root):
    return Project(cli, root)
