"""Migration files that users have stored must open, and mean the same, in every later release.

Never edit a file under released/. A new step or key gets a new folder there.
"""

import json
import tomllib
from pathlib import Path

import jsonschema
import msgspec

from buildgraph.migrate.file import read_migration
from buildgraph.migrate.manual import schema_text
from buildgraph.migrate.step import step_class, step_ops
from tests.support.tree import read_tree

RELEASED = Path(__file__).parents[1] / "released"
PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
BEFORE = {
    "MODULE.bazel": 'module(name = "shop")\n',
    "app/BUILD": """OLD_TAGS = ["old"]

cc_library(
    name = "app",
    srcs = ["app.cc"],
    defines = ["APP"],
    tags = OLD_TAGS,
    deps = [
        "//lib:both",
        "//lib:gone",
    ] + select({
        "//config:no_gl": [],
        "//conditions:default": ["//lib:v1"],
    }),
)

cc_test(
    name = "test",
)
""",
    "app/app.cc": """#include "old/clock.h"
#include "old/log.h"

void Task::Run(Options opts, std::unique_ptr<Timer> timer) {
  Copy(opts.from, opts.to);
  timer->Stop();
}
""",
    "config/BUILD": PUBLIC
    + 'config_setting(name = "opt", values = {"compilation_mode": "opt"})\n'
    + 'config_setting(name = "no_gl", values = {"define": "gl=no"})\n',
    "lib/BUILD": PUBLIC
    + "".join(
        f'cc_library(name = "{name}")\n'
        for name in ("both", "extra", "gone", "left", "right", "v1", "v2")
    ),
    "lib/both.txt": "",
    "lib/gone.txt": "",
    "old/BUILD": 'package(features = ["f"])\n\ncc_library(name = "old", hdrs = glob(["*.hh"]))\n',
    "old/old.hh": "",
    "old/stays.hh": "",
    "tools/BUILD": "",
    "tools/opts.bzl": 'COPTS = ["-Wall"]\nLINKOPTS = ["-lm"]\n',
    "tools/test.bzl": "def unit_test(flags, **rest):\n    native.cc_test(args = flags, **rest)\n",
}
AFTER = {
    "MODULE.bazel": """module(name = "shop")

bazel_dep(name = "rules_cc", version = "0.2.9", dev_dependency = True, repo_name = "cc")
""",
    "app/BUILD": """load("@cc//cc:cc_library.bzl", "cc_library")
load("//tools:opts.bzl", "LINKOPTS", "WARNINGS")
load("//tools:test.bzl", "unit_test")

package(features = ["strict"])

OLD_TAGS = ["old"]

cc_library(
    name = "app",
    srcs = ["app.cc"],
    copts = select({
        "//config:opt": [
            "-O2",
        ],
        "//conditions:default": [],
    }) + WARNINGS,
    data = select({
        "//config:opt": ["//lib:more"],
        "//conditions:default": [],
    }),
    linkopts = LINKOPTS,
    local_defines = ["APP"],
    deps = [
        "//lib:first",
        "//lib:more",
        "//lib:right",
        "//lib:v2",
    ],
    alwayslink = True,
)

unit_test(
    name = "test",
    env = {
        "MODE": "full",
        "NEW": "1",
    },
    flags = ["--all"],
    shard_count = 2,
)
""",
    "app/app.cc": """#include <chrono>
#include <memory>

void Task::Run(Options options, std::unique_ptr<Timer> timer) {
  Trace trace("Task_Run");
  CopyInto(options.to, options.from);
  timer->Halt();
}
""",
    "lib/BUILD": """package(default_visibility = ["//visibility:public"])
cc_library(name = "more")
cc_library(name = "first")
cc_library(name = "right")
cc_library(name = "v1")
cc_library(name = "v2")

alias(
    name = "extra",
    actual = ":more",
    deprecation = "Use //lib:more instead.",
)

# buildgraph: forwarders left by the move of //lib:extra
#   extra -> //lib:more
""",
    "lib/both.txt": None,
    "lib/gone.txt": None,
    "old/BUILD": """package(
    default_deprecation = "Going away.",
)

cc_library(name = "old", hdrs = glob(["*.hh"]) + ["old.h"])
""",
    "old/old.h": "",
    "old/old.hh": None,
    "tools/opts.bzl": """WARNINGS = ["-Wall"]
LINKOPTS = ["-lm"]
""",
}


def test_the_first_release_s_file_does_what_it_did(cli, root):
    migration = RELEASED / "version_1/migration.toml"
    result = cli(f"migrate {migration} --output=json", BEFORE)
    assert result.exit == 0, result.out + result.err
    assert all(step["count"] for step in json.loads(result.out)["steps"])
    found = read_tree(root)
    assert {path: found.get(path) for path in BEFORE | AFTER} == BEFORE | AFTER


def test_the_file_with_the_other_steps_opens_whole(make_workspace):
    path = RELEASED / "version_1/migration_reshaping.toml"
    tables = tomllib.loads(path.read_text(encoding="utf-8"))["step"]
    steps = read_migration(make_workspace({}).files, str(path)).steps
    for table, step in zip(tables, steps, strict=True):
        assert table.items() <= ({"op": step.op} | msgspec.to_builtins(step)).items()


def test_the_released_files_fit_the_schema_and_hold_every_step_and_key():
    used = set()
    for path in RELEASED.glob("*/migration*.toml"):
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        jsonschema.validate(data, json.loads(schema_text()))
        used |= {(step["op"], key) for step in data["step"] for key in step}
    keys = {
        (op, key.encode_name) for op in step_ops() for key in msgspec.structs.fields(step_class(op))
    }
    assert {op for op, _ in used} == set(step_ops())
    assert not {(op, key) for op, key in keys - used if key != "where"}
