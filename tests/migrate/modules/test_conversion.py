"""`migrate bzlmod`: what each declaration becomes, and what stops it."""

import pytest

from buildgraph.migrate.modules import module_text
from buildgraph.migrate.modules.own_extensions import MOST_INLINED

HTTP = 'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n'
MAYBE = 'load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")\n'
RULE = (
    'http_archive = use_repo_rule("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n'
)
KIT = HTTP + 'http_archive(name = "kit", url = "https://example.org/kit-1.0.zip")\n'
KIT_DEPS = 'load("@kit//:deps.bzl", "kit_deps")\nkit_deps()\n'


def using(*labels):
    return {"app/BUILD": f'filegroup(name = "app", srcs = {list(labels)})\n'}


def test_comments_go_along(convert):
    _, module = convert({"WORKSPACE": f'''# Copyright the authors.

workspace(name = "Shop")

{HTTP}
# Fonts.
http_archive(
    name = "font",  # 2020
    # A mirror first.
    urls = ["https://a/#f", "https://b/f"],
    build_file_content = """
filegroup(name = "font")  # "\\\\d"
""",
)
# End of fonts.

register_toolchains("@Shop//tools:all", ":cc")  # In this order.
''', "BUILD": ""})  # fmt: skip
    assert module == f'''# Copyright the authors.

module(
    name = "shop",
    repo_name = "Shop",
)

{RULE}
# Fonts.
http_archive(
    name = "font",  # 2020
    build_file_content = """
filegroup(name = "font")  # "\\\\d"
""",
    # A mirror first.
    urls = [
        "https://a/#f",
        "https://b/f",
    ],
)
# End of fonts.

# In this order.
register_toolchains(
    "//tools:all",
    "//:cc",
)
'''  # fmt: skip


@pytest.mark.parametrize(
    ("body", "url"),
    [
        ('http_archive(name = "a", url = "new")', "new"),
        ('maybe(http_archive, name = "a", url = "new")', "old"),
        ('maybe(http_archive, "a", url = "new")', "old"),
        ('native.existing_rule("a") or http_archive(name = "a", url = "new")', "old"),
        (
            '[http_archive(name = x.name, url = x.url) for x in [struct(name = "a", url = "s")]]',
            "s",
        ),
        ('http_archive(**{"name": "a", "url": "é\\"\\n"})', 'é\\"\\n'),
    ],
)
def test_the_declaration_that_holds_is_converted(convert, body, url):
    _, module = convert({
        "WORKSPACE": f'{HTTP}load("//:deps.bzl", "deps")\n'
        'http_archive(name = "a", url = "old")\ndeps()',
        "BUILD": "",
        "deps.bzl": f"{HTTP}{MAYBE}def deps():\n    {body}\n",
    })  # fmt: skip
    assert module == f'{RULE}\nhttp_archive(\n    name = "a",\n    url = "{url}",\n)\n'


@pytest.mark.parametrize("version", ["6.5.0", "7.4.1", "8.0.0", "9.0.0"])
def test_it_starts_from_workspace_whatever_the_release(convert, version):
    _, module = convert({
        ".bazelversion": version,
        "WORKSPACE": 'workspace(name = "shop")\n' + KIT,
        "lib/BUILD": 'load("@shop//lib:defs.bzl", "lib")\nlib()\n',
        "lib/defs.bzl": 'def lib():\n    native.genrule(name = "a", outs = ["a.txt"], '
        'cmd = "ls " + Label("@kit//:x").workspace_root + " " + str(Label("@kit//:x")))\n',
    })  # fmt: skip
    assert 'name = "kit"' in module


def test_a_file_as_windows_saves_it_gives_the_same(convert):
    text = "\ufeff" + (KIT + "# All.\n" + 'register_toolchains("@kit//:all")').replace("\n", "\r\n")
    _, module = convert({"WORKSPACE": text})
    assert module.endswith('zip",\r\n)\r\n\r\n# All.\r\nregister_toolchains("@kit//:all")\r\n')
    assert "\n" not in module.replace("\r\n", "")


def test_an_existing_file_is_completed(convert):
    start = 'module(name = "app")\n\nbazel_dep(name = "fmt", version = "9.1")\n'
    end = f'\n{RULE.replace("http_archive =", "get =")}\nregister_toolchains("//a:x")\n'
    _, module = convert({
        "MODULE.bazel": start + end,
        "WORKSPACE": f'workspace(name = "old")\n{KIT}register_toolchains("//a:x", "//a:y")\n'
        'http_archive(name = "fmt", url = "https://example.org/fmt-9.1.tar.gz")\n',
        **using("@platforms//os:BUILD", "@old//app:BUILD"),
    })  # fmt: skip
    assert 'repo_name = "old"' in module
    assert '"9.1")\nbazel_dep(name = "platforms", version = "1.0.0")\n' + end in module
    assert module.endswith('kit-1.0.zip",\n)\n\nregister_toolchains("//a:y")\n')
    assert "\nget(\n" in module


@pytest.mark.parametrize(
    "declared",
    [
        'bazel_dep(name = "kit", version = "2.0")',
        'bazel_dep(name = "other", version = "2.0", repo_name = "kit")',
        RULE.strip() + '; http_archive(name = "kit", url = "https://example.org/fork.zip")',
    ],
)
def test_a_clash_is_refused_at_both_lines(convert, declared):
    said, _ = convert({"MODULE.bazel": f"\n{declared}\n", "WORKSPACE": KIT}, exit=1)
    assert "MODULE.bazel:2:" in said
    assert "WORKSPACE:2:1" in said


@pytest.mark.parametrize(
    ("files", "error"),
    [
        ({"WORKSPACE": KIT + "x = (\n"}, "WORKSPACE:"),
        ({"WORKSPACE": KIT + 'fail("no")\n'}, "WORKSPACE:3:1"),
        ({"WORKSPACE": KIT + 'http_archive(name = "b", url = URL)\n'}, ":3:32: 'URL' is not"),
        ({"WORKSPACE": KIT + 'load("//:gone.bzl", "f")\n'}, "WORKSPACE:3:1: gone.bzl cannot be"),
        ({"a.bzl": "g = 1"}, "WORKSPACE:1:1: a.bzl does not define 'f'"),
        ({"a.bzl": "def f():\n    [][1]"}, "a.bzl:2:"),
        ({"a.bzl": "def f(:\n"}, "a.bzl:1:"),
        ({"a.bzl": 'def f():\n    http_file(name = "a")'}, "a.bzl:2:5: 'http_file' is not defined"),
        ({"WORKSPACE": KIT, "MODULE.bazel": "\nx = 1 + 'a'\n"}, "MODULE.bazel:2:"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("flags", ["", "--partial"])
def test_what_does_not_evaluate_is_an_error_at_its_line(convert, files, error, flags):
    said, _ = convert({"WORKSPACE": 'load("//:a.bzl", "f")\nf()\n', "BUILD": "", **files}, flags, 1)
    assert error in said


def test_an_unseen_macro_that_nothing_needs_is_named_in_the_verdict(convert):
    said, _ = convert({"WORKSPACE": KIT + KIT_DEPS, **using("@kit//:x")})
    assert "Not proved: kit_deps()" in said


def test_partial_keeps_the_macro_its_source_and_what_needs_its_repositories(convert, root):
    staying = 'http_archive(name = "player", build_file = "//app:player.BUILD")\n'
    registered = 'register_toolchains("@codec//:all")\n'
    files = {
        "WORKSPACE": KIT + 'http_archive(name = "font")\n' + staying + KIT_DEPS + registered,
        "app/player.BUILD": 'filegroup(name = "x", srcs = ["@codec//:x"])',
        **using("@font//:x", "@player//:x"),
    }
    said, _ = convert(files, exit=1)
    assert "app/player.BUILD:1:" in said
    assert "WORKSPACE:6:1: kit_deps() may declare it" in said
    _, module = convert({}, "--partial", exit=3)
    assert module == f'{RULE}\nhttp_archive(name = "font")\n'
    assert (root / "WORKSPACE.bzlmod").read_text() == KIT + staying + KIT_DEPS + registered

    _, module = convert({"MODULE.bazel": module + '\nbazel_dep(name = "codec", version = "1")\n'})
    assert all(word in module for word in ('"kit"', '"player"', registered))


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ('http_archive(name = "a", url = X)', "its 'url' comes from code that is not on disk"),
        ('android_sdk_repository(name = "a")', "Bazel 9 has no android_sdk_repository"),
        ("[http_archive(name = x) for x in X]", "depends on code that is not on disk"),
        ('http_archive(name = "a"); register_toolchains(X)', "what this registers comes from"),
    ],
)
def test_what_cannot_be_known_is_refused(convert, statement, cause):
    files = {"WORKSPACE": f'{KIT}load("@kit//:x.bzl", "X")\n{statement}\n', **using("@a//:x")}
    said, _ = convert(files, exit=1)
    assert cause in said
    assert "WORKSPACE:4:" in said


def test_a_spelt_folder_is_refused_in_the_build_and_named_in_a_script(convert, root):
    files = {"WORKSPACE": KIT, "run.sh": "cat external/kit/a external/kitten/a # external/kit\n"}
    said, _ = convert(
        {**files, "a/BUILD": 'cc_library(name = "a", copts = ["-Iexternal/kit"])'}, exit=1
    )
    assert "a/BUILD:1:34: this spells the folder of @kit" in said
    said, _ = convert({"a/BUILD": "", "a/x.bzl": 'def f():\n    """As in external/kit/a."""\n'})
    assert said.count("run.sh:1:") == 1
    assert "Not proved: run.sh" in said


@pytest.mark.parametrize(
    ("path", "text", "is_named"),
    [
        ("a/x.cc", '#include "external/kit/k.h"\n', True),
        ("a/x.py", "from acme.a import y\n", True),
        ("a/x.py", "# from acme.a import y, as in external/kit/a\n", False),
    ],
)
def test_an_import_by_a_repositorys_folder_is_named(convert, path, text, is_named):
    said, _ = convert({"WORKSPACE": 'workspace(name = "acme")\n' + KIT, "a/BUILD": "", path: text})
    assert (f"Not proved: {path}" in said) == is_named


def python_workspace(text, deps=("//a",)):
    library = 'py_library(name = "%s", srcs = ["y.py"], visibility = ["//visibility:public"])\n'
    files = {
        "WORKSPACE": 'workspace(name = "acme")\nlocal_repository(name = "far", path = "far")\n'
    }
    for folder in "a", "json", "twin", "far/b", "far/twin":
        files[f"{folder}/BUILD"] = library % folder.rpartition("/")[2]
        files[f"{folder}/y.py"] = "def f(): pass\n"
    files["WORKSPACE"] += KIT
    files["BUILD"] = (
        'py_library(name = "top", srcs = ["__init__.py"], visibility = ["//app:__pkg__"])'
    )
    files["app/BUILD"] = f'py_binary(name = "app", srcs = ["app.py"], deps = {list(deps)})\n'
    return files | {"far/WORKSPACE": "", "__init__.py": "N = 1\n", "app/app.py": text}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("from acme.a import y\n", "from a import y\n"),
        ("from acme.a.y import f as g\n", "from a.y import f as g\n"),
        ("import acme.a.y\nacme.a.y.f()\n", "import a.y\na.y.f()\n"),
        ("from acme import a\n", "import a\n"),
        ("def f():\n    import acme.a.y as z\n", "def f():\n    import a.y as z\n"),
        ("from far.b import y\n", "from b import y\n"),
        ("from a import y\nimport kit\nacme = 'acme.a.y'\n", None),
    ],
)
def test_a_python_import_loses_its_repositorys_name(convert, root, old, new):
    said, _ = convert(python_workspace(old, ["//a", "@far//b", "@kit//:kit"]))
    assert (root / "app/app.py").read_text() == (new or old)
    assert "app.py" not in said.partition("Not proved")[2]


def test_so_it_does_when_modules_are_only_switched_on(convert, root):
    off = {"MODULE.bazel": "", ".bazelrc": "common --noenable_bzlmod\n"}
    convert(python_workspace("from acme.a import y\n") | off)
    assert (root / "app/app.py").read_text() == "from a import y\n"


@pytest.mark.parametrize("flags", ["", "--partial"])
@pytest.mark.parametrize(
    ("text", "deps"),
    [
        ("from acme.json import y\n", ["//json"]),
        ("from far.twin import y\n", ["//twin", "@far//twin"]),
        ("from acme import N\n", ["//:top"]),
    ],
)
def test_a_python_import_that_has_no_other_name_is_refused(convert, text, deps, flags):
    said, _ = convert(python_workspace(text, deps), flags, exit=1)
    assert "app/app.py:1:" in said
    assert "which has another name under modules" in said


def test_a_python_import_from_a_download_is_named(convert):
    said, _ = convert(python_workspace("from kit.tools.run import x\n", ["@kit//tools/run"]))
    assert "Not proved: app/app.py (spells a folder" in said


def test_a_compiled_include_by_a_repositorys_folder_is_refused(convert):
    files = {"WORKSPACE": KIT, "a/BUILD": 'cc_library(name = "a", srcs = ["x.cc"])'}
    said, _ = convert({**files, "a/x.cc": '#include "external/kit/k.h"\n'}, exit=1)
    assert "a/x.cc:1:11: this spells the folder of @kit" in said
    said, _ = convert({"a/x.cc": '#if OLD\n#include "external/kit/k.h"\n#endif\n'})
    assert "Not proved: a/x.cc" in said


def test_binds_are_replaced_where_they_are_used(convert, root):
    _, module = convert({
        "WORKSPACE": KIT + 'bind(name = "z", actual = "@kit//:z")\n'
        'bind(name = "own", actual = "//app")\n'
        'http_archive(name = "b", '
        'build_file_content = "f(\'//external:z\', \'//external:own\')")\n',
        "app/BUILD": 'Z = "//external:z"\nfilegroup(name = "app", srcs = [Z])\n',
    })  # fmt: skip
    assert (root / "app/BUILD").read_text().startswith('Z = "@kit//:z"')
    assert "f('@kit//:z', '@//app')" in module
    assert "bind" not in module


def test_what_a_rule_loads_is_in_use(convert, root):
    files = {
        ".bazelversion": "7.4.1",
        "WORKSPACE": KIT + KIT_DEPS + 'load("//app:own.bzl", "own")\nown(name = "a")\n',
        "app/own.bzl": 'load("@codec//:impl.bzl", "impl")\nown = repository_rule(impl)\n',
        **using("@a//:x"),
    }
    assert "app/own.bzl:1:6: @codec is in use" in convert(files, exit=1)[0]
    _, module = convert({"app/own.bzl": files["app/own.bzl"].replace("codec", "kit")})
    assert 'use_repo(a_extension, "a")' in module  # Bazel 7 would find a cycle in use_repo_rule.
    assert (root / "BUILD.bazel").exists()


@pytest.mark.parametrize("marker", ["MODULE.bazel", "WORKSPACE"])
def test_a_local_rule_set_is_a_module_if_it_can_be(convert, marker):
    said, module = convert({
        "WORKSPACE": 'local_repository(name = "rules_cc", path = "cc")',
        f"cc/{marker}": 'module(name = "rules_cc")' * (marker != "WORKSPACE"),
    })  # fmt: skip
    assert ("local_path_override" in module) == (marker != "WORKSPACE")
    assert ("give it a MODULE.bazel" in said) == (marker == "WORKSPACE")


def test_a_repository_cannot_have_the_name_of_the_module(convert):
    said, _ = convert({"WORKSPACE": KIT, "MODULE.bazel": 'module(name = "kit")'}, exit=1)
    assert "WORKSPACE:2:1: @kit is the name of the module itself" in said


def test_the_flag_that_turns_modules_off_goes(convert, root):
    kept = "build:old --noenable_bzlmod\n"
    convert(
        {
            "WORKSPACE": KIT,
            ".bazelrc": f"common --noenable_bzlmod\nbuild -k --enable_bzlmod=false\n{kept}",
        }
    )
    assert (root / ".bazelrc").read_text() == f"build -k\n{kept}"


def test_a_long_macro_is_kept_as_an_extension(convert, root):
    _, module = convert({
        "WORKSPACE": 'load("//third_party:deps.bzl", all = "deps")\nall()\n',
        "third_party/BUILD": "",
        "third_party/deps.bzl": f"{HTTP}def deps():\n"
        f'    [http_archive(name = "r%d" % n) for n in range({MOST_INLINED + 1})]\n',
    })  # fmt: skip
    assert "http_archive" not in module
    assert '"r20"' in module
    assert "(_ctx):\n    deps()\n" in (root / "third_party/extensions.bzl").read_text()


def test_what_bazel_has_fetched_does_not_get_in_the_way(convert):
    convert({
        "WORKSPACE": KIT,
        "buildgraph.toml": '[loading]\nvendor_dir = "vendor"\n',
        "vendor/kit/BUILD": "",
        "vendor/kit/defs.bzl": 'def pair(name):\n    native.filegroup(name = name + "_more")\n',
        "a/BUILD": 'load("@kit//:defs.bzl", "pair")\npair(name = "a")\n',
    })  # fmt: skip


@pytest.mark.parametrize(
    ("wrong", "caught"),
    [
        (("1.0.zip", "1.1.zip"), "@kit would not have the source"),
        (('"@kit//:all"', '"@kit//:some"'), "would not register the same"),
        (('"platforms"', '"other"'), "@platforms is in use, and would not be declared"),
    ],
)
def test_the_proof_catches_a_wrong_file(convert, monkeypatch, wrong, caught):
    right = module_text._value_code
    monkeypatch.setattr(module_text, "_value_code", lambda value: right(value).replace(*wrong))
    files = {
        "WORKSPACE": KIT + 'register_toolchains("@kit//:all")',
        **using("@platforms//os:BUILD"),
    }
    assert caught in convert(files, exit=1)[0]


def test_names_that_only_workspace_gives_are_respelt(convert, root):
    said, module = convert({
        "WORKSPACE": KIT + """
http_archive(name = "a", url = "u", build_file = "@__main__//lib:a.BUILD")
http_archive(name = "b", url = "u", build_file_content = "X = ['@@kit//:k', '@__main__//lib']")
register_toolchains("@__main__//lib:all")
""",
        ".bazelrc": "build --platforms=@__main__//lib:p\n",
        "lib/BUILD": 'package(default_visibility = ["//visibility:public"])\nplatform(name = "p")\n'
        'filegroup(name = "lib", srcs = ["@__main__" + "//lib:p", "@a//:a", "@b//:b"])\n'
        'TEMPLATE = "@@kit@@"\n',
        "lib/a.BUILD": 'filegroup(name = "a", data = ["@@__main__//lib:p"])\n',
        "lib/run.sh": "cat $TEST_SRCDIR/__main__/lib/a.BUILD\n",
    })  # fmt: skip
    assert 'build_file = "//lib:a.BUILD"' in module
    assert "X = ['@kit//:k', '@//lib']" in module
    assert 'register_toolchains("//lib:all")' in module
    assert (root / ".bazelrc").read_text() == "build --platforms=@//lib:p\n"
    assert '"@" + "//lib:p"' in (root / "lib/BUILD").read_text()
    assert '"@@kit@@"' in (root / "lib/BUILD").read_text()
    assert '"@//lib:p"' in (root / "lib/a.BUILD").read_text()
    assert "Not proved: lib/run.sh" in said


def test_a_path_from_the_workspace_s_folder_is_refused(convert):
    workspace = 'local_repository(name = "sub", path = __workspace_dir__ + "/sub")'
    said, _ = convert({"WORKSPACE": workspace, **using("@sub//:a")}, exit=1)
    assert "WORKSPACE:1:1: @sub cannot be converted: its 'path' comes from" in said
