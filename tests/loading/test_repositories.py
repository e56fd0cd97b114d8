import hashlib

import pytest

from buildgraph.diagnostics import UsageError
from buildgraph.loading.files import DiskFiles
from buildgraph.loading.options import Options
from buildgraph.loading.repositories.root import Repository, find_root
from buildgraph.loading.workspace import Workspace
from buildgraph.starlark.errors import StarlarkError
from tests.support.tree import write_tree


@pytest.fixture
def repositories(root):
    def make(tree, **options):
        write_tree(root, tree)
        files = DiskFiles(root)
        return Workspace(root, Options(**options), files).repositories

    return make


@pytest.mark.parametrize(
    ("files", "own", "others", "runfiles"),
    [
        ({"WORKSPACE": ""}, ["@__main__"], [], "__main__"),
        ({"WORKSPACE": 'workspace(name = "a" + "b")'}, ["@ab", "@@ab"], ["@__main__"], "ab"),
        ({"WORKSPACE": "=", "WORKSPACE.bazel": 'workspace(name = "a")'}, ["@a"], [], "a"),
        ({"MODULE.bazel": 'module(name = "a")'}, ["@a"], [], "_main"),
        ({"MODULE.bazel": 'module(name = "a", repo_name = "b")'}, ["@b"], ["@a"], "_main"),
        (
            {"MODULE.bazel": 'module(name = "a")', "WORKSPACE": 'workspace(name = "b")'},
            ["@a", "@b"],
            [],
            "_main",
        ),
    ],
)
def test_the_main_repository_answers_to_its_own_names(repositories, files, own, others, runfiles):
    found = repositories(files)
    assert {found.names.resolve("", name) for name in ["@", "@@", *own]} == {""}
    assert [found.names.resolve("", name) for name in others] == [name[1:] for name in others]
    assert found.runfiles_name == runfiles


def keys(found, reader, spellings):
    return [found.names.resolve(reader, spelling) for spelling in spellings]


MODULES = {
    "MODULE.bazel": """
module(name = "app")
include("//deps:more.MODULE.bazel")
bazel_dep(name = "fmt", version = "1", repo_name = "com_fmt")
local_path_override(module_name = "fmt", path = "third_party/fmt")
pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")
pip.parse(name = "a_tag")
use_repo(pip, "pypi", wheels = "pypi_311")
local = use_repo_rule("@bazel_tools//tools/build_defs/repo:local.bzl", "local_repository")
[local(name = name, path = "../" + name) for name in ["beside"]]
""",
    "deps/more.MODULE.bazel": 'bazel_dep(name = "rules_go", repo_name = "go")',
    "third_party/fmt/MODULE.bazel": """
module(name = "fmt")
bazel_dep(name = "rules_go", repo_name = "io_bazel_rules_go")
bazel_dep(name = "app", repo_name = "user")
bazel_dep(name = "zlib", repo_name = "z")
""",
    "../beside/BUILD": "",
}


def test_a_module_file_declares_and_places_repositories(repositories, root):
    found = repositories(MODULES)
    assert set(found.declared) == {"go", "com_fmt", "pypi", "wheels", "beside"}
    assert found.declared["go"].path == "deps/more.MODULE.bazel"
    assert found.find("com_fmt") == Repository("third_party/fmt")
    assert found.find("beside") == Repository(str(root.parent / "beside"))
    assert found.find("go").stand_in
    assert found.find("pypi") is None


def test_every_repository_goes_by_the_name_that_the_main_one_gives_it(repositories):
    found = repositories(MODULES)
    canonical = ["@@fmt+", "@@fmt~", "@@fmt~1.0", "@@rules_python++pip+pypi_311", "@@zlib+"]
    assert keys(found, "", canonical) == [*["com_fmt"] * 3, "wheels", "@zlib~"]
    within = ["@fmt", "@io_bazel_rules_go", "@user", "@z"]
    assert keys(found, "com_fmt", within) == ["com_fmt", "go", "", "@zlib~"]
    assert found.names.resolve("go", "@rules_go") == "go"


def test_a_workspace_file_is_read_past_all_that_is_absent(repositories):
    found = repositories(
        {
            "WORKSPACE": """
workspace(name = "app")
load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")
http_archive(name = "absent", urls = [], repo_mapping = {"@old": "@new"})
load("@absent//:deps.bzl", "VERSIONS", "deps")
deps(version = VERSIONS["a"] + ".1")
load("//:missing.bzl", "missing")
missing()
fail("on another machine")
load("@app//tools:deps.bzl", "own_deps")
own_deps()
bind(name = "no_repository", actual = "//a")
new_local_repository(name = "bare", path = "bare", build_file = "//tools:bare.BUILD")
""",
            "tools/deps.bzl": """
load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
load(":deps.bzl", cycle = "own_deps")
def own_deps():
    if "absent" not in native.existing_rules():
        native.local_repository(name = "never", path = "inner")
    _inner()
def _inner():
    maybe(native.local_repository, name = "inner", path = FOLDER)
FOLDER = "inner"
""",
            "inner/WORKSPACE": "",
            "bare/a.h": "",
        }
    )
    assert set(found.declared) == {"absent", "inner", "bare"}
    assert found.find("inner") == Repository("inner")
    assert found.find("bare").build_file == "tools/bare.BUILD"
    assert found.foreign_folders == {"inner"}
    assert found.names.resolve("absent", "@old") == "new"


def test_a_module_file_that_does_not_parse_is_an_error(repositories):
    with pytest.raises(StarlarkError, match="merge conflict"):
        repositories({"MODULE.bazel": "<<<<<<< HEAD\n"}).find("a")


def test_the_places_are_tried_in_order(repositories, root):
    places = [
        ("flag", {}),
        ("set", {"buildgraph.toml": 'repositories.rules_cc = "set"\n'}),
        ("rc", {".bazelrc": "common --override_repository=rules_cc+=%workspace%/rc\n"}),
        ("local", {"MODULE.bazel": 'local_path_override(module_name="rules_cc", path="local")\n'}),
        ("v/rules_cc+", {".bazelrc": "query --vendor_dir v\n"}),
        ("base/external/rules_cc~", {"buildgraph.toml": 'output_base = "base"\n'}),
        ("own/rules_cc", {"buildgraph.toml": 'stand_ins = ["own"]\n'}),
    ]
    tree = {"buildgraph.toml": "[loading]\n", "MODULE.bazel": 'bazel_dep(name = "rules_cc")\n'}
    assert repositories(tree).find("rules_cc").folder.endswith("rules/repos/rules_cc")
    for folder, additions in reversed(places):
        tree |= {path: tree.get(path, "") + text for path, text in additions.items()}
        flags = {} if additions else {"rules_cc": str(root / folder)}
        found = repositories(tree | {f"{folder}/BUILD": ""}, repositories=flags).find("rules_cc")
        assert (found.folder, found.stand_in) == (folder, folder.startswith("own"))


def test_the_output_base_is_found_by_its_link_or_by_its_digest(repositories, root, monkeypatch):
    monkeypatch.setenv("HOME", str(root.parent))
    monkeypatch.setenv("USER", "me")
    monkeypatch.setattr("sys.platform", "linux")
    usual = root.parent / ".cache/bazel/_bazel_me" / hashlib.md5(bytes(root)).hexdigest()
    other = root.parent / "other"
    write_tree(usual, {"external/a/BUILD": ""})
    write_tree(other, {"external/a/BUILD": "", "execroot/_main/bazel-out/a": ""})
    assert repositories({}).find("a").folder == f"{usual}/external/a"
    (root / "bazel-out").symlink_to(other / "execroot/_main/bazel-out")
    assert repositories({}).find("a").folder == f"{other}/external/a"
    assert repositories({"buildgraph.toml": "loading.output_base = false"}).find("a") is None


def test_deleted_packages_come_from_three_places(repositories):
    files = {
        ".bazelrc": "import absent.rc\nquery --deleted_packages=a,b/c\nrun --deleted_packages=no",
        "buildgraph.toml": 'loading.deleted_packages = ["//d"]',
    }
    found = repositories(files, deleted_packages=frozenset({"//e"}))
    assert found.deleted_packages == {"//a", "//b/c", "//d", "//e"}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('repositories.a = "nowhere"', "the folder 'nowhere' is missing"),
        ('stand_ins = ["nowhere"]', "the folder 'nowhere' is missing"),
        ('stand_ins = "one"', "expected `array`"),
        ("standins = []", "did you mean 'stand_ins'"),
    ],
)
def test_a_wrong_setting_is_refused_at_its_line(repositories, setting, message):
    text = f"[loading]\n{setting}\n"
    with pytest.raises(UsageError, match=message) as raised:
        repositories({"buildgraph.toml": text}).find("a")
    assert raised.value.diagnostics[0].span.position(text)[0] == 2


def test_the_root_is_the_nearest_folder_with_a_marker(root):
    write_tree(root, {"WORKSPACE": "", "a/b/BUILD": "", "c/REPO.bazel": "", "a/WORKSPACE/x": ""})
    assert [find_root(root / folder) for folder in ["a/b", "c"]] == [root, root / "c"]


def test_the_users_bazelrc_places_the_output_base(repositories, root, monkeypatch):
    home, digest = root.parent / "home", hashlib.md5(bytes(root)).hexdigest()
    monkeypatch.setenv("HOME", str(home))
    rc = f"startup --output_user_root={home}/disk\ncommon --override_repository=a={home}\n"
    write_tree(home, {".bazelrc": rc, f"disk/{digest}/external/a/BUILD": ""})
    found = repositories({".bazelrc": "startup --output_user_root=/nowhere"}).find("a")
    assert found.folder == f"{home}/disk/{digest}/external/a"


def test_convenience_links_lead_to_the_output_base_and_to_no_packages(make_workspace, root):
    execution_root = root.parent / "base/execroot/_main"
    write_tree(execution_root, {"a/BUILD": "", "bazel-out/b/BUILD": ""})
    write_tree(root.parent, {"base/external/far/BUILD": "", "workspace/made/x": ""})
    (root / "made/workspace").symlink_to(execution_root)
    (root / "made/out").symlink_to(execution_root / "bazel-out")
    workspace = make_workspace({".bazelrc": "build --symlink_prefix=made/", "a/BUILD": ""})
    assert workspace.package_ids() == ["//a"]
    assert workspace.has_repository("far")
