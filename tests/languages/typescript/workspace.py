"""Small TypeScript workspaces."""

import json

HEAD = """load("@aspect_rules_js//js:defs.bzl", "js_binary", "js_library")
load("@aspect_rules_ts//ts:defs.bzl", "ts_config", "ts_project")

package(default_visibility = ["//visibility:public"])

"""
MODULE = """bazel_dep(name = "aspect_rules_js", version = "2.1.0")
bazel_dep(name = "aspect_rules_ts", version = "3.4.0")
"""
_NPM = """npm = use_extension("@aspect_rules_js//npm:extensions.bzl", "npm")
npm.npm_translate_lock(name = "npm", pnpm_lock = "//:pnpm-lock.yaml")
use_repo(npm, "npm")
"""
LINK = 'load("@npm//:defs.bzl", "npm_link_all_packages")\nnpm_link_all_packages()\n'


def package(folder, sources, *deps, kind="ts_project", more=""):
    """One library, named after its folder."""
    name = folder.rpartition("/")[2]
    more += f", deps = {json.dumps(deps)}" if deps else ""
    call = f'{kind}(name = "{name}", srcs = {json.dumps(sorted(sources))}{more})\n'
    files = {f"{folder}/{path}": text for path, text in sources.items()}
    return {"MODULE.bazel": MODULE, f"{folder}/BUILD": HEAD + call, **files}


def locked(projects):
    """`projects` gives each folder's npm packages. These files go last, to replace MODULE.bazel."""
    text = "lockfileVersion: '9.0'\nimporters:\n"
    for folder, names in projects.items():
        text += f"  {folder}:\n    dependencies:\n"
        text += "".join(f"      '{name}': {{version: 1.0.0}}\n" for name in names)
    names = sorted({name for each in projects.values() for name in each})
    text += "snapshots:\n" + "".join(f"  '{name}@1.0.0': {{}}\n" for name in names)
    links = {f"{folder}/BUILD".removeprefix("./"): LINK for folder in projects}
    return {"MODULE.bazel": MODULE + _NPM, "pnpm-lock.yaml": text, **links}


def yarn(*names):
    """With rules_nodejs, whose rules are not on disk."""
    return {
        "MODULE.bazel": "",
        "WORKSPACE": 'workspace(name = "shop")\n'
        'load("@build_bazel_rules_nodejs//:index.bzl", "yarn_install")\n'
        'yarn_install(name = "npm", package_json = "//:package.json")\n',
        "BUILD": "",
        "package.json": json.dumps({"dependencies": dict.fromkeys(names, "1")}),
    }


def strict(folder, sources, *deps, more=""):
    files = package(folder, sources, *deps, kind="ts_library", more=more)
    load = 'load("@npm//@bazel/concatjs:index.bzl", "ts_library")\n'
    return files | {f"{folder}/BUILD": load + files[f"{folder}/BUILD"].split("\n", 2)[2]}
