"""Runs the real Bazel 7, 8 or 9, with no network, for the tests that carry the `bazel` mark.

    with real_bazel(root, release=9) as bazel:
        assert bazel.lines("query", "//...") == [...]

Bazel's own packages load a few rule sets that it would download. Each is replaced by the least
that lets `query`, `cquery`, `build` and `test` work. The workspace itself is left as it is.

Bazel 7 is `bazel` on PATH, and reads WORKSPACE. The others are those of .ci/install-bazel. They
read MODULE.bazel, and their only registry is one on disk, which has the rule sets at `VERSION`.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.tree import write_tree

RELEASES = (7, 8, 9)
VERSION = "99"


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


# Bazel 8 and 9 have no shell rules of their own. These can be queried, and build nothing.
_SHELL_RULES = """
_ATTRS = {name: attr.label_list(allow_files = True) for name in ["data", "deps", "srcs"]}
_ENV = {"env": attr.string_dict()}

def _nothing(ctx):
    return []

sh_binary = rule(_nothing, attrs = _ATTRS | _ENV)
sh_library = rule(_nothing, attrs = _ATTRS)
sh_test = rule(_nothing, attrs = _ATTRS | _ENV, test = True)
"""
_HOST_PLATFORM = """
load(":constraints.bzl", "HOST_CONSTRAINTS")

package(default_visibility = ["//visibility:public"])

platform(name = "host", constraint_values = HOST_CONSTRAINTS)
"""


def files_for(release, module=""):
    """What tells both Bazel and buildgraph to read a workspace by the rules of a release.

    The shell rules need no load there, and the other rule sets do.
    """
    if release == 7:
        return {".bazelversion": "7.7.1\n"}
    return {
        ".bazelrc": "common --incompatible_autoload_externally=@rules_shell"
        " --noincompatible_disable_autoloads_in_main_repo\n",
        ".bazelversion": f"{release}.x\n",
        "MODULE.bazel": module,
    }


class Bazel:
    def __init__(self, root, state, release):
        self.root = root
        self.release = release
        self.output_base = state / "output"
        self.command = [
            _program(release),
            f"--output_base={self.output_base}",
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


def _program(release):
    name = "bazel" if release == 7 else f"bazel-{release}"
    path = shutil.which(name)
    assert path, f"{name} is not on PATH: see .ci/install-bazel"
    return path


def _merged(own, extra):
    return {name: {**own.get(name, {}), **extra.get(name, {})} for name in {*own, *extra}}


def _overrides(state, extra):
    options = ["--noenable_bzlmod", "--experimental_repository_disable_download"]
    for name, files in _merged(REPOSITORIES, extra).items():
        write_tree(state / name, {"WORKSPACE": "", **files})
        options.append(f"--override_repository={name}={state / name}")
    return options


def _built_in_modules(release):
    """The versions that Bazel's own module asks for, and the files of the `platforms` in it."""
    with zipfile.ZipFile(Path(_program(release)).resolve().with_name("bazel-real")) as program:
        declared = program.read("embedded_tools/MODULE.bazel").decode()
        paths = (path for path in program.namelist() if path.startswith("platforms/"))
        platforms = {path.partition("/")[2]: program.read(path).decode() for path in paths}
    constraints = [f"@platforms//cpu:{os.uname().machine}", "@platforms//os:linux"]
    platforms["host/constraints.bzl"] = f"HOST_CONSTRAINTS = {constraints}\n"
    platforms["host/BUILD"] = _HOST_PLATFORM
    wanted = re.findall(r'bazel_dep\(name = "(.*?)", version = "(.*?)"', declared)
    return [*wanted, ("platforms", "0.0.7")], platforms  # For Bazel 8's local_config_platform.


def _registry(state, extra, release):
    wanted, platforms = _built_in_modules(release)
    own = {name: {} for name, _ in wanted} | REPOSITORIES | {"platforms": platforms}
    own["rules_shell"] = {"shell/BUILD": "", "shell/rules.bzl": _SHELL_RULES} | {
        f"shell/{kind}.bzl": f'load(":rules.bzl", _rule = "{kind}")\n{kind} = _rule\n'
        for kind in ["sh_binary", "sh_library", "sh_test"]
    }
    modules, registry = _merged(own, extra), {"bazel_registry.json": "{}"}
    for name, files in modules.items():
        write_tree(state / name, {"REPO.bazel": "", **files})
    for name, version in [*wanted, *((name, VERSION) for name in modules)]:
        folder, source = f"modules/{name}/{version}", {"type": "local_path"}
        registry[f"{folder}/MODULE.bazel"] = f'module(name = "{name}", version = "{version}")\n'
        registry[f"{folder}/source.json"] = json.dumps(source | {"path": str(state / name)})
    write_tree(state / "registry", registry)
    tools = f"bazel_tools+remote_coverage_tools_extension+remote_coverage_tools={state}"
    return [
        f"--registry={(state / 'registry').as_uri()}",
        "--lockfile_mode=off",
        "--repository_disable_download",
        "--repo_contents_cache=",
        f"--override_repository={tools}/remote_coverage_tools",
        "--incompatible_autoload_externally=@rules_shell",
    ]


@contextmanager
def real_bazel(root, repositories=None, release=7):
    """A Bazel server for a workspace. `repositories` adds files, as {name: {path: text}}."""
    with tempfile.TemporaryDirectory(prefix="bazel") as folder:
        state, extra = Path(folder), repositories or {}
        options = _overrides(state, extra) if release == 7 else _registry(state, extra, release)
        lines = [f"common {option}\n" for option in options]
        lines.append("build --experimental_convenience_symlinks=ignore\n")
        lines.append("build --sandbox_add_mount_pair=/tmp\n")  # Bazel may be installed there.
        (state / "bazelrc").write_text("".join(lines))
        bazel = Bazel(Path(root), state, release)
        try:
            yield bazel
        finally:
            bazel.run("shutdown")
