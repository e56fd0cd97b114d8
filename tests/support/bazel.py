"""Runs the real Bazel on PATH, with no network, for the tests that carry the `bazel` mark.

    with real_bazel(root) as bazel:
        assert bazel.lines("query", "//...") == [...]

Bazel's own packages load a few rule sets that it would download. Each is replaced by the least
that lets `query`, `cquery`, `build` and `test` work. The workspace itself is left as it is.
"""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.tree import write_tree


def _native(*kinds):
    return "".join(f"def {kind}(**kwargs):\n    native.{kind}(**kwargs)\n" for kind in kinds)


def _one_file_each(folder, kinds):
    files = {f"{folder}/{kind}.bzl": _native(kind) for kind in kinds}
    return {**files, f"{folder}/defs.bzl": _native(*kinds), f"{folder}/BUILD": ""}


_COMMON_SETTINGS = """
BuildSettingInfo = provider()

def _value(ctx):
    return [BuildSettingInfo(value = ctx.build_setting_value)]

def _setting(kind, flag):
    return rule(_value, attrs = {"values": attr.string_list()}, build_setting = kind(flag = flag))
""" + "".join(
    f"{kind}_{role} = _setting(config.{kind}, {role == 'flag'})\n"
    for kind in ["bool", "int", "string", "string_list"]
    for role in ["flag", "setting"]
)

_COVERAGE_TOOLS = """
package(default_visibility = ["//visibility:public"])
filegroup(name = "coverage_report_generator")
filegroup(name = "lcov_merger")
"""

_CC = ["binary", "import", "library", "proto_library", "test", "toolchain", "toolchain_suite"]

REPOSITORIES = {
    "bazel_skylib": {
        "BUILD": "",
        "bzl_library.bzl": "def bzl_library(**kwargs):\n    pass\n",
        "rules/BUILD": "",
        "rules/common_settings.bzl": _COMMON_SETTINGS,
    },
    "remote_coverage_tools": {"BUILD": _COVERAGE_TOOLS},
    "rules_cc": _one_file_each("cc", [f"cc_{kind}" for kind in _CC]),
    "rules_python": _one_file_each("python", ["py_binary", "py_library", "py_test"]),
    "rules_shell": _one_file_each("shell", ["sh_binary", "sh_library", "sh_test"]),
}


class Bazel:
    def __init__(self, root, state):
        self.root = root
        self.command = [
            shutil.which("bazel") or "bazel",
            f"--output_base={state / 'output'}",
            "--nohome_rc",
            "--nosystem_rc",
            f"--bazelrc={state / 'bazelrc'}",
        ]

    def run(self, *arguments, folder=""):
        """Gives the finished process, whatever its exit code."""
        command = [*self.command, *arguments]
        return subprocess.run(command, cwd=self.root / folder, capture_output=True, text=True)

    def lines(self, *arguments, folder=""):
        """The standard output of a command that must succeed."""
        done = self.run(*arguments, folder=folder)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()


@contextmanager
def real_bazel(root, repositories=None):
    """A Bazel server for a workspace. `repositories` adds files, as {name: {path: text}}."""
    extra = repositories or {}
    with tempfile.TemporaryDirectory(prefix="bazel") as folder:
        state = Path(folder)
        options = ["--noenable_bzlmod", "--experimental_repository_disable_download"]
        for name in REPOSITORIES.keys() | extra.keys():
            files = {"WORKSPACE": "", **REPOSITORIES.get(name, {}), **extra.get(name, {})}
            write_tree(state / name, files)
            options.append(f"--override_repository={name}={state / name}")
        lines = [f"common {option}\n" for option in options]
        lines.append("build --experimental_convenience_symlinks=ignore\n")
        (state / "bazelrc").write_text("".join(lines))
        bazel = Bazel(Path(root), state)
        try:
            yield bazel
        finally:
            bazel.run("shutdown")
