"""Lock files as edges of the graph, and the differences between two states of them."""

# ruff: noqa: E501
import json

import pytest

from buildgraph.loading.managers.changes import LockChanges

PIP_MODULE = """
bazel_dep(name = "rules_python")
pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(hub_name = "hub", requirements_lock = "//:lock.txt")
use_repo(pip, py = "hub")
"""
PIP_WORKSPACE = """
load("@rules_python//python:pip.bzl", "pip_parse")
pip_parse(name = "py", requirements_by_platform = {"//:lock.txt": "linux_*"})
"""
REQUIREMENTS = """\
# A header, via nothing
--index-url https://wheels.invalid/simple

alone==1.0 \\
    --hash=sha256:aa
    # via -r requirements.in
Base.Lib==2.0 ; python_version < "4" and (os_name == "posix" or os_name == "nt") \\
    --hash=sha256:bb \\
    --hash=sha256:cc
    # via
    #   -c constraints.txt
    #   middle
middle[fast]==3.0  # via web-app, app (pyproject.toml)
web_app @ https://wheels.invalid/web_app-4.0.whl#sha256=dd
    # via -r requirements.in

# The following packages are considered to be unsafe in a requirements file:
# alone
"""
MAVEN_MODULE = """
bazel_dep(name = "rules_jvm_external")
maven = use_extension("@rules_jvm_external//:extensions.bzl", "maven")
maven.install(lock_file = "//:jars.json")
use_repo(maven, "maven")
"""
JARS = json.dumps(
    {
        "artifacts": {
            "org.a:alone": {"shasums": {"jar": "aa"}, "version": "1.0"},
            "org.a:base": {"shasums": {"jar": "bb", "linux": "cc"}, "version": "2.0"},
            "org.a:ui-kit:aar": {"shasums": {"jar": "dd", "sources": "ee"}, "version": "3.0"},
        },
        "dependencies": {"org.a:ui-kit:aar": ["org.a:base:jar:linux"]},
        "version": "2",
    },
    indent=1,
)
FIRST_JARS = json.dumps(
    {
        "dependency_tree": {
            "dependencies": [
                {"coord": "org.a:alone:1.0"},
                {"coord": "org.a:base:jar:linux:2.0"},
                {"coord": "org.a:ui-kit:aar:3.0", "dependencies": ["org.a:base:jar:linux:2.0"]},
            ],
            "version": "0.1.0",
        }
    }
)
NPM_MODULE = """
bazel_dep(name = "aspect_rules_js")
npm = use_extension("@aspect_rules_js//npm:extensions.bzl", "npm")
npm.npm_translate_lock(name = "npm", pnpm_lock = "//js:pnpm-lock.yaml")
use_repo(npm, "npm")
"""
LINK = 'load("@npm//:defs.bzl", "npm_link_all_packages")\nnpm_link_all_packages()\n'
PNPM_9 = """\
lockfileVersion: '9.0'
importers:
  .: {}
  app:
    dependencies:
      kit: {specifier: 'workspace:*', version: 'link:../kit'}
    devDependencies:
      other: {specifier: 'npm:alone@1', version: alone@1.0.0}
  kit:
    dependencies:
      '@s/ui': {specifier: ^3, version: 3.0.0(base@2.0.0)}
packages:
  '@s/ui@3.0.0': {resolution: {integrity: aa}}
  alone@1.0.0: {resolution: {integrity: bb}}
  base@2.0.0: {resolution: {integrity: cc}}
snapshots:
  '@s/ui@3.0.0(base@2.0.0)':
    dependencies: {base: 2.0.0}
  alone@1.0.0: {}
  base@2.0.0: {}
"""
PNPM_6 = """\
lockfileVersion: '6.0'
importers:
  .: {}
  app:
    dependencies:
      kit: {specifier: 'workspace:*', version: 'link:../kit'}
    devDependencies:
      other: {specifier: 'npm:alone@1', version: /alone@1.0.0}
  kit:
    dependencies:
      '@s/ui': {specifier: ^3, version: 3.0.0(base@2.0.0)}
packages:
  /@s/ui@3.0.0(base@2.0.0):
    resolution: {integrity: aa}
    dependencies: {base: 2.0.0}
  /alone@1.0.0: {resolution: {integrity: bb}}
  /base@2.0.0: {resolution: {integrity: cc}}
"""
PNPM_5 = """\
lockfileVersion: 5.4
importers:
  .: {}
  app:
    dependencies: {kit: 'link:../kit'}
    devDependencies: {other: /alone/1.0.0}
  kit:
    dependencies: {'@s/ui': 3.0.0_base@2.0.0}
packages:
  /@s/ui/3.0.0_base@2.0.0:
    resolution: {integrity: aa}
    dependencies: {base: 2.0.0}
  /alone/1.0.0: {resolution: {integrity: bb}}
  /base/2.0.0: {resolution: {integrity: cc}}
"""
PNPM_11 = "---\nlockfileVersion: '9.0'\nimporters: {.: {}}\n---\n" + PNPM_9
GO_MODULE = """
bazel_dep(name = "gazelle")
go_deps = use_extension("@gazelle//:extensions.bzl", "go_deps")
go_deps.from_file(go_work = "//:go.work")
use_repo(go_deps, "invalid_example_near", "invalid_example_other", log = "invalid_example_go_log_v2")
"""
GO_MOD = """\
module example.invalid/app // A comment.

go 1.22

require (
    "example.invalid/go-Log/v2" v2.0.0
    example.invalid/near v0.0.0
    example.invalid/other v1.0.0 // indirect
)

replace example.invalid/near => ../near
"""

PIP = {"MODULE.bazel": PIP_MODULE, "BUILD": "", "lock.txt": REQUIREMENTS}
MAVEN = {"MODULE.bazel": MAVEN_MODULE, "BUILD": "", "jars.json": JARS}
NPM = {
    "MODULE.bazel": NPM_MODULE,
    "js/BUILD": LINK,
    "js/app/BUILD": LINK,
    "js/kit/BUILD": LINK + 'filegroup(name = "pkg", visibility = ["//visibility:public"])',
    "js/pnpm-lock.yaml": PNPM_9,
}
GO = {
    "MODULE.bazel": GO_MODULE,
    "go.work": "go 1.22\nuse (\n\t./app\n)",
    "app/go.mod": GO_MOD,
    "app/go.sum": "example.invalid/other v1.0.0 h1:aa//a=\n",
    "near/a.go": "package near",
}
PIP_LABELS = ["@py//alone", "@py//base_lib:pkg", "@py//middle:whl", "@py//web_app"]
MAVEN_LABELS = [f"@maven//:org_a_{x}" for x in ["alone", "base", "ui_kit", "ui_kit_3_0"]]
NPM_LABELS = [
    "//js/app:node_modules",
    "//js/app:node_modules/kit/dir",
    "//js/app:node_modules/other",
    "//js/kit:node_modules/@s",
    "@npm//js/kit:@s/ui/package_json.bzl",
]
GO_LABELS = ["@invalid_example_near//:a", "@invalid_example_other//:a", "@log//:a"]
STORE = "//js:.aspect_rules_js/node_modules/"

SAVED = pytest.mark.parametrize(
    "saved",
    [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip()],
    ids=["clean", "windows"],
)


def lines(cli, query, files=None):
    result = cli(["query", query], files)
    assert (result.exit, result.err) == (0, "")
    return result.out.split()


@SAVED
@pytest.mark.parametrize(
    "setup", [{}, {"MODULE.bazel": "", "WORKSPACE": PIP_WORKSPACE}], ids=["module", "workspace"]
)
def test_requirements_lead_to_what_they_need(cli, setup, saved):
    build = """
load("@py//:requirements.bzl", "all_requirements", "requirement")
py_library(name = "one", deps = [requirement("Web-App")])
py_library(name = "every", deps = all_requirements)
"""
    files = PIP | setup | {"BUILD": build, "lock.txt": saved(REQUIREMENTS)}
    needed = ["@py//base_lib:base_lib", "@py//middle:middle", "@py//web_app:web_app"]
    assert lines(cli, "deps(//:one) - //:one", files) == needed
    assert lines(cli, "labels(deps, //:every)") == ["@py//alone:alone", *needed]
    assert lines(cli, r"attr(version, '^2\.0$', deps(//:every))") == needed[:1]


def test_packages_that_need_each_other_make_no_cycle_of_targets(cli):
    lock = "a==1\n  # via b\nb==1\n  # via a\nc==1\n  # via a\n"
    files = PIP | {"BUILD": 'py_library(name = "x", deps = ["@py//b"])', "lock.txt": lock}
    reached = ["@py//a:no_deps", "@py//b:b", "@py//b:no_deps", "@py//c:c"]
    assert lines(cli, "deps(//:x) - //:x", files) == reached


def test_a_cached_package_follows_its_lock_file(cli):
    files = PIP | {"BUILD": 'py_library(name = "x", deps = ["@py//alone"])'}
    assert lines(cli, "deps(//:x) - //:x", files) == ["@py//alone:alone"]
    more = {"lock.txt": REQUIREMENTS + "new==1\n  # via alone\n"}
    assert lines(cli, "deps(//:x) - //:x", more) == ["@py//alone:alone", "@py//new:new"]


@pytest.mark.parametrize("lock", [JARS, JARS.replace('"2"', '"3"'), FIRST_JARS], ids=range(3))
def test_artifacts_lead_to_what_they_need(cli, lock):
    build = """
load("@rules_jvm_external//:defs.bzl", "artifact")
java_library(name = "x", exports = [artifact("org.a:ui-kit:aar:3.0")])
"""
    found = lines(cli, "deps(//:x) - //:x", MAVEN | {"BUILD": build, "jars.json": lock})
    assert found == ["@maven//:org_a_base_linux", "@maven//:org_a_ui_kit"]


@pytest.mark.parametrize(
    ("arguments", "label"),
    [
        ('"g.h:a-b"', "@maven//:g_h_a_b"),
        ('"g:a:1.0", "jars"', "@jars//:g_a"),
        ('"g:a:jar:linux:1.0"', "@maven//:g_a_linux"),
        ('"g:a:1.0:linux@jar"', "@maven//:g_a_linux"),
        ('"g:a:1.0:linux"', "@maven//:g_a_linux"),
        ('"g:a:zip:1.0"', "@maven//:g_a_zip"),
        ('{"group": "g", "artifact": "a", "version": "1"}', "@maven//:g_a"),
    ],
)
def test_the_label_of_an_artifact(make_workspace, arguments, label):
    build = f"""
load("@rules_jvm_external//:defs.bzl", "artifact")
filegroup(name = "x", srcs = [artifact({arguments})])
"""
    assert make_workspace({"BUILD": build}).target("//:x").dependencies() == [label]


@SAVED
@pytest.mark.parametrize("lock", [PNPM_5, PNPM_6, PNPM_9, PNPM_11], ids=[5, 6, 9, 11])
def test_a_link_leads_to_its_project_and_to_what_that_needs(cli, lock, saved):
    files = NPM | {"js/pnpm-lock.yaml": saved(lock)}
    assert set(lines(cli, "deps(//js/app:node_modules/kit)", files)) == {
        "//js/app:node_modules/kit",
        "//js/kit:pkg",
        *(STORE + name for name in ["kit@0.0.0", "@s+ui@3.0.0_base@2.0.0", "base@2.0.0"]),
    }
    assert lines(cli, "labels(src, //js/app:node_modules/other)") == [STORE + "alone@1.0.0"]
    assert cli("check").exit == 0


def changes_of(make_workspace, files, path, old, new):
    before = make_workspace(files)
    assert old in files[path]
    after = before.edited({path: files[path].replace(old, new).encode()})
    return LockChanges(before, after, [path])


@pytest.mark.parametrize(
    ("files", "labels", "path", "old", "new", "expected"),
    [
        (PIP, PIP_LABELS, "lock.txt", "==2.0", "==2.1", "-+++"),
        (PIP, PIP_LABELS, "lock.txt", "sha256:aa", "sha256:ab", "+---"),
        (PIP, PIP_LABELS, "lock.txt", "[fast]", "[slow]", "--++"),
        (PIP, PIP_LABELS, "lock.txt", "A header", "Another", "----"),
        (PIP, PIP_LABELS, "lock.txt", "alone==", "unused==1\nalone==", "----"),
        (PIP, PIP_LABELS, "lock.txt", "/simple", "/other", "++++"),
        (PIP | {"lock.txt": "alone==1\nmiddle==1"}, PIP_LABELS[::2], "lock.txt", "ne==1", "ne==2", "+?"),
        (PIP | {"MODULE.bazel": "", "WORKSPACE": PIP_WORKSPACE}, ["@py_alone//:pkg", "@py_middle//:pkg"], "lock.txt", "==2.0", "==2.1", "-+"),
        (MAVEN, MAVEN_LABELS, "jars.json", '"2.0"', '"2.1"', "-+++"),
        (MAVEN, MAVEN_LABELS, "jars.json", '"cc"', '"cd"', "--++"),
        (MAVEN, MAVEN_LABELS, "jars.json", "\n ", "\n    ", "----"),
        (NPM, NPM_LABELS, "js/pnpm-lock.yaml", "integrity: cc", "integrity: cd", "++-++"),
        (NPM, NPM_LABELS, "js/pnpm-lock.yaml", "1.0.0", "1.1.0", "+-+--"),
        (NPM, NPM_LABELS, "js/pnpm-lock.yaml", "^3", "^3.0", "-----"),
        (GO, GO_LABELS, "app/go.mod", "v2.0.0", "v2.1.0", "??+"),
        (GO, GO_LABELS, "app/go.mod", " // indirect", "", "---"),
        (GO, GO_LABELS, "app/go.mod", "go 1.22", "go 1.23", "+++"),
        (GO, GO_LABELS, "app/go.sum", "h1:aa", "h1:ab", "?+?"),
        (GO, GO_LABELS, "near/a.go", "near", "far", "+??"),
    ],
)  # fmt: skip
def test_a_change_reaches_what_depends_on_it(
    make_workspace, files, labels, path, old, new, expected
):
    changes = changes_of(make_workspace, files, path, old, new)
    found = [changes.of(label) for label in [*labels, "//js/app:a", "@elsewhere//:a"]]
    assert "".join("-" if x is None else "?+"[x.certain] for x in found) == expected + "--"
    assert changes.faults == []


def test_the_go_line_may_choose_the_toolchain_so_its_file_is_not_explained(make_workspace):
    assert "app/go.mod" in changes_of(make_workspace, GO, "app/go.mod", "v2.0.0", "v2.1.0").files
    assert "app/go.mod" not in changes_of(make_workspace, GO, "app/go.mod", "1.22", "1.23").files


@pytest.mark.parametrize(
    ("files", "labels", "path", "old", "new", "message"),
    [
        (PIP, PIP_LABELS, "lock.txt", "middle[", "<<<<<<< HEAD\nmiddle[", "13:1: this is no requirement"),
        (MAVEN, MAVEN_LABELS, "jars.json", '"aa"', "aa", "5:12: this is not JSON"),
        (MAVEN, MAVEN_LABELS, "jars.json", '"2"', '"7"', '29:2: the lock file\'s version is "7"'),
        (MAVEN, MAVEN_LABELS, "jars.json", '"1.0"', "[]", "7:4: this is no Maven lock file"),
        (NPM, NPM_LABELS[:4], "js/pnpm-lock.yaml", ".: {}", ".: {}\n  x:\n    dependencies:\n      a: b\n      c: []", "7:7: this is no pnpm lock file"),
        (NPM, NPM_LABELS[:4], "js/pnpm-lock.yaml", "'9.0'", "'12.0'", "1:1: the lock file's version is 12.0"),
        (NPM, NPM_LABELS[:4], "js/pnpm-lock.yaml", "\npackages:", "\n=======\npackages:", "12:1: this is not YAML"),
        (NPM, NPM_LABELS[:4], "js/pnpm-lock.yaml", ".: {}", ".: &a [*a]", "3:1: pnpm writes no aliases"),
        (NPM, NPM_LABELS[:4], "js/pnpm-lock.yaml", ".: {}", ".: \1", "3:6: this is not text"),
        (GO, GO_LABELS, "app/go.mod", "v0.0.0", "", "7:1: this is no valid 'require'"),
        (GO, GO_LABELS, "go.work", "\n)", "", "2:1: the block of this 'use' is not closed"),
        (GO, GO_LABELS, "app/go.sum", " h1", "h1", "1:1: expected a module"),
    ],
)  # fmt: skip
def test_a_lock_that_cannot_be_read_is_named_and_changes_all(
    make_workspace, root, files, labels, path, old, new, message
):
    changes = changes_of(make_workspace, files, path, old, new)
    [fault] = changes.faults
    assert fault.render(lambda _: files[path].replace(old, new)).startswith(f"{path}:{message}")
    assert all(changes.of(label).certain for label in labels)
    assert changes.of("@elsewhere//:a") is None


def test_a_query_names_a_lock_that_cannot_be_read_and_goes_on(cli):
    result = cli("query //js/kit:pkg", NPM | {"js/pnpm-lock.yaml": "\nlockfileVersion: 3"})
    assert (result.exit, result.out) == (0, "//js/kit:pkg\n")
    assert "js/pnpm-lock.yaml:2:1: the lock file's version is 3" in result.err
    assert cli("--strict query //js/kit:pkg").exit == 1


LOADS = """\
load("@py//:requirements.bzl", "requirement")
load("@rules_jvm_external//:defs.bzl", "artifact")
"""
ALL = PIP | MAVEN | NPM | {"MODULE.bazel": PIP_MODULE + MAVEN_MODULE + NPM_MODULE}


def user(entries):
    return (
        f'{LOADS}filegroup(name = "x", srcs = {entries}, tags = [str([artifact, requirement])])\n'
    )


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("@py//web_app", "@py//base_lib", '[requirement(x) for x in ["Web-App"]]', '[requirement(x) for x in ["base-lib"]]'),
        ("@py//alone:pkg", "@py//middle", '[requirement("alone")]', '[requirement("middle")]'),
        ("@py//alone", "@py//middle", '["@py//alone:pkg"]', '["@py//middle"]'),
        ("@py//alone", "@maven//:org_a_base", '[requirement("alone")]', '["@maven//:org_a_base"]'),
        ("@maven//:org_a_base", "@maven//:org_a_ui_kit", '[artifact("org.a:base:2.0")]', '[artifact("org.a:ui-kit")]'),
        ("@j//:g_a", "@j//:g_b_c", '[artifact(x, "j") for x in ["g:a"]]', '[artifact(x, "j") for x in ["g:b-c"]]'),
        ("//js/app:node_modules/other", "//js/app:node_modules/kit", '["//js/app:node_modules/other"]', '["//js/app:node_modules/kit"]'),
    ],
)  # fmt: skip
def test_a_swap_keeps_the_way_in_which_a_package_is_named(cli, root, old, new, before, after):
    result = cli(f"migrate --from {old} --to {new}", ALL | {"BUILD": user(before)})
    assert result.exit == 0, result.err
    assert (root / "BUILD").read_text() == user(after)
    assert ("Not proved" in result.out + result.err) == new.startswith("@j")


@pytest.mark.parametrize("new", ["@py//absent", "@maven//:org_a_absent"])
def test_a_swap_to_a_package_that_is_not_locked_is_refused(cli, new):
    files = ALL | {"BUILD": user('[requirement("alone")]')}
    result = cli(f"migrate --from @py//alone --to {new}", files)
    assert result.exit == 1
    assert "does not exist" in result.err


def test_check_finds_a_package_that_is_not_locked(cli):
    entries = (
        '[requirement("absent"), "@py//:requirements.bzl", "@maven//:pin", artifact("org.a:base")]'
    )
    result = cli("check", ALL | {"BUILD": user(entries)})
    assert result.out.count("but the lock file of @py has no such package") == 1
    assert "1 finding" in result.out + result.err


@pytest.mark.parametrize(
    ("label", "entry"),
    [
        ("@py//web_app", 'requirement("Web.App")'),
        ("@py//web_app", '"@py//web_app:pkg"'),
        ("@maven//:org_a_base", 'artifact("org.a:base")'),
        ("//js/app:node_modules/other", '"//js/app:node_modules/other"'),
    ],
)
def test_remove_dep_reaches_a_package(cli, root, label, entry):
    files = {
        "BUILD": user(f'[{entry}, "BUILD"]'),
        "m.toml": f'[[step]]\nop = "remove_dep"\nlabel = "{label}"',
    }
    assert cli("migrate m.toml", ALL | files).exit == 0
    assert (root / "BUILD").read_text() == user('["BUILD"]')


@pytest.mark.parametrize(
    ("to", "entry", "chain"),
    [
        ("@py//base_lib", 'requirement("middle")', "@py//middle:middle -> @py//base_lib:base_lib"),
        ("@py//alone:pkg", 'requirement("alone")', "@py//alone:alone"),
        ("@maven//:org_a_base_linux", 'artifact("org.a:ui-kit")', "@maven//:org_a_ui_kit -> @maven//:org_a_base_linux"),
        ("//js/kit:pkg", '"//js/app:node_modules/kit"', f"//js/app:node_modules/kit -> {STORE}kit@0.0.0 -> //js/kit:pkg"),
    ],
)  # fmt: skip
def test_a_policy_follows_the_edges_of_a_lock_file(cli, to, entry, chain):
    policy = f'[[check.forbid]]\nfrom = "//:x"\nto = "{to}"'
    result = cli("check", ALL | {"BUILD": user(f"[{entry}]"), "buildgraph.toml": policy})
    assert f"//:x -> {chain} [forbidden-dep]" in result.out


def test_a_folder_that_is_a_package_links_from_where_it_is(cli):
    lock = PNPM_9.replace("alone@1.0.0: {}", "alone@1.0.0: {dependencies: {kit: 'link:../kit'}}")
    lock = lock.replace("{integrity: bb}", "{directory: app}")
    found = lines(cli, f'labels(deps, "{STORE}alone@1.0.0")', NPM | {"js/pnpm-lock.yaml": lock})
    assert found == [STORE + "kit@0.0.0"]


@pytest.mark.parametrize(
    "lock", ["requirements_linux = '@other//:lock.txt'", "uv_lock = '//:uv.lock'"]
)
def test_a_hub_with_a_lock_file_that_is_not_read_may_hold_any_package(cli, lock):
    others = "bazel_dep(name = 'other')\nbazel_dep(name = 'rules_jvm_external')"
    module = f"{others}{PIP_MODULE}pip.parse(hub_name = 'hub', {lock})"
    files = PIP | {"MODULE.bazel": module, "BUILD": user('[requirement("absent")]')}
    assert cli("check", files).exit == 0


@pytest.mark.parametrize("command", ["check", "query deps(//:x)"])
def test_whatever_would_follow_a_faulty_lock_names_it(cli, command):
    build = 'filegroup(name = "x", srcs = ["@py//alone", "@maven//:org_a_base"])'
    result = cli(command, ALL | {"BUILD": build, "lock.txt": "a==1\n=b", "jars.json": "{\n,}"})
    assert "lock.txt:2:1: this is no requirement" in result.err
    assert "jars.json:2:1: this is not JSON" in result.err


def test_a_carriage_return_alone_ends_a_requirement(cli):
    files = PIP | {"lock.txt": REQUIREMENTS.replace("\n", "\r")}
    assert lines(cli, "labels(deps, @py//middle)", files) == ["@py//base_lib:base_lib"]
