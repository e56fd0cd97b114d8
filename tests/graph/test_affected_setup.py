"""What `affected` makes of repositories, toolchains and flags."""

import json

import pytest

from tests.support.git import change, commit

HTTP = '"@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive"'
LOAD = f"load({HTTP})\n"
REPO_RULE = f"http_archive = use_repo_rule({HTTP})\n"
MAYBE = 'load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")\n'
USERS = """
filegroup(name = "flour", srcs = ["@flour//:sack"])
filegroup(name = "yeast", srcs = ["@yeast//:cube"])
filegroup(name = "plain")
"""
BOTH, ALL = "flour yeast", "flour plain yeast"
NEW_FLOUR = ("WORKSPACE", "flour-1", "flour-2")


def archive(name, more=""):
    return f'http_archive(name = "{name}", url = "{name}-1.zip", {more})\n'


def workspace(flour="", yeast="", more=""):
    return {"WORKSPACE": LOAD + archive("flour", flour) + archive("yeast", yeast) + more}


def lock(version, spec="a"):
    specs = {"general": {"generatedRepoSpecs": {"yeast": spec, "other": "b"}}}
    return json.dumps({
        "registryFileHashes": {f"file:///modules/flour/{version}/source.json": "0"},
        "moduleExtensions": {"@@shop+//:shop.bzl%shop": specs},
    })  # fmt: skip


MODULES = """bazel_dep(name = "flour", version = "1")
bazel_dep(name = "shop", version = "7")
shop = use_extension("@shop//:shop.bzl", "shop")
shop.buy(name = "yeast", grams = 10)
use_repo(shop, "yeast")
"""
UNLOCKED = {"MODULE.bazel": MODULES}
LOCKED = {**UNLOCKED, "MODULE.bazel.lock": lock(1)}
OWN_EXTENSION = {
    "MODULE.bazel": 'use_repo(use_extension("//:shop.bzl", "shop"), "flour", "yeast")',
    "shop.bzl": LOAD + """def _buy(ctx):
    for name, size in {"flour": "big", "yeast": "small"}.items():
        http_archive(name = name, url = size, patches = [Label("//:%s.patch" % name)])
shop = module_extension(implementation = _buy)
""",
    "flour.patch": "old",
}  # fmt: skip
OWN_RULE = {
    "WORKSPACE": LOAD + 'load("//:mill.bzl", "mill")\nmill(name = "flour")\n' + archive("yeast"),
    "mill.bzl": """def _grind(ctx):
    ctx.template("BUILD", Label("//templates:%s.tpl" % ctx.name))
    ctx.read(ctx.workspace_root.get_child("grain.txt"))
mill = repository_rule(implementation = _grind)
""",
    "templates/flour.tpl": "old",
    "grain.txt": "old",
}
MACRO = 'load("@yeast//:deps.bzl", "yeast_deps")\nyeast_deps(fresh = True)\n'
GUARDED = 'load("@yeast//:v.bzl", "OLD")\n[' + archive("salt") + " for _ in OLD]"
SUPPLIED = {
    **workspace(yeast='build_file = "//:yeast.BUILD"'),
    "yeast.BUILD": 'filegroup(name = "cube")',
}

# Each row: the files, the edit as (path, old, new), the direct users, and the safe answer.
REPOSITORIES = {
    "a version": (workspace(), NEW_FLOUR, "flour", BOTH),
    "a name given to maybe()": (
        {"WORKSPACE": LOAD + MAYBE + 'maybe(http_archive, "flour", url = "flour-1")'},
        NEW_FLOUR, "flour", "flour",
    ),
    "a file that did not parse": ({"WORKSPACE": "bind("}, ("WORKSPACE", "bind(", ""), ALL, ALL),
    "only layout": (workspace(), ("WORKSPACE", '"flour-1.zip"', '"flour" + "-1.zip"'), "", ""),
    "a new download": (workspace(), ("WORKSPACE", LOAD, LOAD + archive("salt")), "", ""),
    "a new download that a macro may have declared": (
        workspace(more=MACRO), ("WORKSPACE", LOAD, LOAD + archive("salt")), "", BOTH,
    ),
    "a removal": (workspace(), ("WORKSPACE", archive("flour"), ""), "flour", BOTH),
    "a patch": (
        {**workspace('patches = ["//:a.patch"]'), "a.patch": "old"},
        ("a.patch", "old", "new"), "flour", BOTH,
    ),
    "a target that a patch names": (
        {**workspace('patches = ["//:a.patch"]'), "a.patch": '+ deps = ["@//:plain"]'},
        ("BUILD", '"plain"', '"plain", tags = ["x"]'), "flour plain", ALL,
    ),
    "a given BUILD file shows what is used": (SUPPLIED, NEW_FLOUR, "flour", "flour"),
    "a glob in it": (SUPPLIED, ("yeast.BUILD", '")', '", srcs = glob(["*"]))'), "yeast", BOTH),
    "a comment in it": (SUPPLIED, ("yeast.BUILD", ")", ")  # Fresh"), "", ""),
    "a given text uses it": (
        workspace(yeast="""build_file_content = 'alias(name = "cube", actual = "@flour//:a")'"""),
        NEW_FLOUR, BOTH, BOTH,
    ),
    "an absent macro": (workspace(more=MACRO), ("WORKSPACE", "True", "False"), ALL, ALL),
    "the order beside an absent macro": (
        {"WORKSPACE": LOAD + archive("yeast") + archive("flour") + MACRO},
        ("WORKSPACE", archive("flour") + MACRO, MACRO + archive("flour")), "flour", BOTH,
    ),
    "code that cannot run": (workspace(more=GUARDED), ("WORKSPACE", "salt-1", "salt-2"), ALL, ALL),
    "code beside it": (workspace(more=GUARDED), NEW_FLOUR, "flour", BOTH),
    "a registered repository": (
        workspace(more='register_toolchains("@yeast//:all")'),
        NEW_FLOUR, "flour", ALL,
    ),
    "a repository rule's code": (OWN_RULE, ("mill.bzl", "ctx.name", "ctx.os"), "flour", BOTH),
    "its template": (OWN_RULE, ("templates/flour.tpl", "old", "new"), "flour", BOTH),
    "a file that it reads": (OWN_RULE, ("grain.txt", "old", "new"), "flour", BOTH),
    "a BUILD file of the same name": (OWN_RULE, ("BUILD", '"plain"', '"new"'), "new", "new"),
    "a module": (UNLOCKED, ("MODULE.bazel", '"1"', '"2"'), "flour", BOTH),
    "an override": (
        {"MODULE.bazel": MODULES + 'git_override(module_name = "flour", commit = "abc")'},
        ("MODULE.bazel", "abc", "def"), "flour", BOTH,
    ),
    "a tag": (UNLOCKED, ("MODULE.bazel", "10", "20"), "yeast", BOTH),
    "an extension's module": (UNLOCKED, ("MODULE.bazel", '"7"', '"8"'), "yeast", BOTH),
    "a download that no module sees": (
        {"MODULE.bazel": 'bazel_dep(name = "flour")\n' + REPO_RULE + archive("yeast")},
        ("MODULE.bazel", "yeast-1", "yeast-2"), "yeast", "yeast",
    ),
    "a resolved module": (
        LOCKED,
        ("MODULE.bazel.lock", lock(1), lock(2)), "flour", BOTH,
    ),
    "a resolved repository": (
        LOCKED,
        ("MODULE.bazel.lock", lock(1), lock(1, "b")), "yeast", BOTH,
    ),
    "a broken module lock": (
        LOCKED, ("MODULE.bazel.lock", "{", "<"), ALL, ALL,
    ),
    "our extension": (OWN_EXTENSION, ("shop.bzl", "small", "tiny"), "yeast", BOTH),
    "our extension's patch": (OWN_EXTENSION, ("flour.patch", "old", "new"), "flour", BOTH),
    "a local repository's file": (
        {
            "WORKSPACE": LOAD + 'local_repository(name = "flour", path = "f")\n' + archive("yeast"),
            "f/WORKSPACE": "", "f/BUILD": 'filegroup(name = "sack", srcs = ["a"])', "f/a": "old",
        },
        ("f/a", "old", "new"), "flour", BOTH,
    ),
    "a local repository's given BUILD file": (
        {
            "WORKSPACE": 'new_local_repository(name = "flour", path = "f", '
            'build_file = "//:f.BUILD")',
            "f/a": "", "f.BUILD": 'filegroup(name = "sack")\nfilegroup(name = "bag")',
        },
        ("f.BUILD", "bag", "box"), "", "",
    ),
    "what a name is bound to": (
        {
            **workspace(more='bind(name = "b", actual = "@flour//:sack")'),
            "BUILD": 'filegroup(name = "bound", srcs = ["//external:b"])',
        },
        NEW_FLOUR, "bound", "bound",
    ),
}  # fmt: skip


def edit(root, files, path, old, new):
    commit(root, files)
    assert old in files[path]
    change(root, {path: files[path].replace(old, new)})


def names(result):
    assert result.exit == 0, result.err
    return " ".join(label.partition(":")[2] for label in result.out.split())


@pytest.mark.parametrize(
    ("files", "how", "direct", "safe"), REPOSITORIES.values(), ids=REPOSITORIES
)
def test_a_repository_affects_its_users(cli, root, files, how, direct, safe):
    edit(root, {"BUILD": USERS, **files}, *how)
    assert (names(cli("affected --direct-users")), names(cli("affected"))) == (direct, safe)


def test_explain_says_why_a_repository_may_be_used(cli, root):
    edit(root, {"BUILD": USERS, **workspace()}, "WORKSPACE", "flour-1", "flour-2")
    assert cli("affected --explain").out.splitlines() == [
        "//:flour  # depends on @flour//:sack: its declaration in WORKSPACE changed",
        "//:yeast  # depends on @yeast//:cube: @yeast is not on disk, and may use @flour: "
        "its declaration in WORKSPACE changed",
    ]


@pytest.mark.parametrize(
    ("module", "direct", "safe"),
    [
        ("rules_go", "go", "far go"),
        ("rules_cc", "cc", "cc far go"),
        ("far", "far", "far"),
        ("unused", "", "far"),
    ],
)
def test_a_rule_set_affects_its_rules(cli, root, module, direct, safe):
    modules = ("rules_go", "rules_cc", "far", "unused")
    build = """load("@rules_go//go:def.bzl", "go_library")
load("@far//:defs.bzl", "far")
go_library(name = "go")
far(name = "far")
filegroup(name = "plain")
cc_library(name = "cc")
"""
    declared = "".join(f'bazel_dep(name = "{name}", version = "1")\n' for name in modules)
    files = {"BUILD": build, "MODULE.bazel": declared}
    edit(root, files, "MODULE.bazel", f'{module}", version = "1', f'{module}", version = "2')
    assert names(cli("affected --direct-users")) == direct
    assert names(cli("affected")) == safe


PIP = {
    "MODULE.bazel": """bazel_dep(name = "rules_python")
pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(hub_name = "pypi", python_version = "3.11", requirements_lock = "//:lock.txt")
use_repo(pip, "pypi")
""",
    "lock.txt": "bread==1\n    # via -r in\nflour==2\n    # via bread\nsalt==3\n    # via -r in\n",
    "BUILD": """load("@pypi//:requirements.bzl", "requirement")
load("@rules_python//python:defs.bzl", "py_test")
[py_test(name = x, deps = [requirement(x)]) for x in ["bread", "flour", "salt"]]
py_test(name = "plain")
""",
}
GO = {
    "MODULE.bazel": """bazel_dep(name = "gazelle")
go_deps = use_extension("@gazelle//:extensions.bzl", "go_deps")
go_deps.from_file(go_mod = "//:go.mod")
use_repo(go_deps, flour = "test_mill_flour", yeast = "test_mill_yeast")
""",
    "go.mod": "module shop\nrequire mill.test/flour v1.0.0\nrequire mill.test/yeast v3.0.0\n",
    "BUILD": USERS,
}


@pytest.mark.parametrize(
    ("files", "how", "direct", "safe"),
    [
        (PIP, ("lock.txt", "==2", "==4"), "bread flour", "bread flour"),
        (PIP, ("lock.txt", "salt", "# Pinned\nsalt"), "", ""),
        (PIP, ("MODULE.bazel", "3.11", "3.12"), "bread flour salt", "bread flour salt"),
        (GO, ("go.mod", "v1.0.0", "v1.1.0"), "flour", BOTH),
        (GO, ("go.mod", "shop\n", "shop\nrequire mill.test/salt v1.0.0\n"), "", ""),
    ],
)
def test_a_locked_package_affects_its_users(cli, root, files, how, direct, safe):
    edit(root, files, *how)
    assert (names(cli("affected --direct-users")), names(cli("affected"))) == (direct, safe)


def test_maven_artifacts_count_through_their_lock(cli, root):
    def files(version):
        jars = {"x:bread": "1", "x:flour": version, "x:salt": "1"}
        artifacts = {name: {"version": x, "shasums": {"jar": x}} for name, x in jars.items()}
        lock = {"artifacts": artifacts, "dependencies": {"x:bread": ["x:flour"]}, "version": "2"}
        module = f"""bazel_dep(name = "rules_jvm_external")
maven = use_extension("@rules_jvm_external//:extensions.bzl", "maven")
maven.install(artifacts = {[f"{name}:{x}" for name, x in jars.items()]}, lock_file = "//:m.json")
use_repo(maven, "maven")
"""
        return {"MODULE.bazel": module, "m.json": json.dumps(lock)}

    build = """load("@rules_jvm_external//:defs.bzl", "artifact")
[java_test(name = x, deps = [artifact("x:" + x)]) for x in ["bread", "flour", "salt"]]
"""
    commit(root, {"BUILD": build, **files("1")})
    change(root, files("2"))
    assert names(cli("affected")) == "bread flour"


def test_a_lock_that_is_broken_or_merely_named_affects_all_its_users(cli, root):
    commit(root, PIP)
    assert names(cli("affected lock.txt")) == "bread flour salt"
    change(root, {"lock.txt": PIP["lock.txt"] + "<<<<<<< ours\n"})
    result = cli("affected")
    assert (names(result), "lock.txt:7" in result.err) == ("bread flour salt", True)


TOOLS = {
    "WORKSPACE": 'register_toolchains("//kit:all")',
    ".bazelrc": """build --workspace_status_command=tools/status.sh --//:size=small
build:lint --aspects=//tools:lint.bzl%lint
build --//:choice=//:chosen
""",
    "kit/BUILD": """toolchain_type(name = "type")
filegroup(name = "oven", srcs = ["oven.sh"])
toolchain(name = "ours", toolchain = ":oven", toolchain_type = ":type")
filegroup(name = "gcc", srcs = ["gcc.sh"])
CPP = "@bazel_tools//tools/cpp:toolchain_type"
toolchain(name = "cc", toolchain = ":gcc", toolchain_type = CPP)
""",
    "defs.bzl": """bake = rule(lambda ctx: [], toolchains = ["//kit:type"])
size = rule(lambda ctx: [], build_setting = config.string(flag = True))
""",
    "BUILD": """load(":defs.bzl", "bake", "size")
bake(name = "baked")
size(name = "size", build_setting_default = "")
label_flag(name = "choice", build_setting_default = ":plain")
filegroup(name = "chosen", srcs = ["chosen.txt"])
genrule(name = "stamped", outs = ["v"], cmd = "", stamp = 1)
filegroup(name = "plain")
""",
    "tools/BUILD": 'filegroup(name = "linter", srcs = ["lint.sh"])',
    "tools/lint.bzl": 'lint = aspect(lambda t, c: [], attrs = {"_t": attr.label('
    'default = ":linter")})',
    **dict.fromkeys(["kit/oven.sh", "kit/gcc.sh", "VERSION", "tools/lint.sh"], "old"),
    "tools/status.sh": "echo old $(cat VERSION)",
    "chosen.txt": "old",
}  # fmt: skip
ALL_TOOLS = "baked choice chosen plain size stamped"


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        (("kit/oven.sh", "old", "new"), "baked"),
        (("kit/gcc.sh", "old", "new"), ALL_TOOLS),
        (("WORKSPACE", '"//kit:all"', '"//kit:all", "//kit:ours"'), "baked"),
        (("WORKSPACE", "//kit:all", "//kit:ours"), ALL_TOOLS),
        (("tools/status.sh", "old", "new"), "stamped"),
        (("VERSION", "old", "new"), "stamped"),
        (("tools/lint.sh", "old", "new"), ALL_TOOLS),
        (("tools/lint.bzl", "[]", "[DefaultInfo()]"), ALL_TOOLS),
        (("tools/lint.bzl", "lint =", "# A comment\nlint ="), ""),
        (("chosen.txt", "old", "new"), "choice chosen"),
        ((".bazelrc", "small", "large"), "size"),
    ],
)
def test_what_no_attribute_names(cli, root, how, expected):
    edit(root, TOOLS, *how)
    assert names(cli("affected --within //:all")) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"lockFileVersion": 999}', "2:1: the lock file's version is 999"),
        ('{"moduleExtensions": {\n"a": {},\n"b": []}}', "3:1: this is no module lock file"),
    ],
)
def test_a_module_lock_of_another_shape_is_named_with_its_line(cli, root, text, message):
    commit(root, LOCKED | {"BUILD": 'filegroup(name = "a")'})
    (root / "MODULE.bazel.lock").write_text(text)
    result = cli("affected")
    assert (result.out, f"MODULE.bazel.lock:{message}" in result.err) == ("//:a\n", True)
