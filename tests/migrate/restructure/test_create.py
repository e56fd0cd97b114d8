"""Creating a target, by the step and by the fix of unowned-source."""

import pytest

FILES = {
    "lib/BUILD": 'cc_library(name = "lib", hdrs = ["lib.h"])\n',
    "lib/lib.h": "",
    "new/new.cc": '#include <vector>\n#include "lib/lib.h"\n',
}
NEW = "create target=//new rule=cc_library attrs.srcs=new.cc"


def test_a_new_package_with_the_load_of_the_others_and_a_grant(reshape):
    load = 'load("@rules_cc//cc:defs.bzl", "cc_library")\n'
    reshape(NEW, {**FILES, "lib/BUILD": load + FILES["lib/BUILD"]})
    call = 'cc_library(\n    name = "new",\n    srcs = ["new.cc"],\n    deps = ["//lib"],\n)\n'
    assert reshape.text("new/BUILD") == f"{load}\n{call}"
    assert reshape.value("//lib", "visibility") == ["//new:__pkg__"]


def test_a_rule_that_the_release_lacks_is_loaded_from_its_rule_set(reshape):
    files = {".bazelversion": "9.0.0\n", "new/new.cc": ""}
    reshape(NEW, files | {"MODULE.bazel": 'bazel_dep(name = "rules_cc", version = "0.2.14")\n'})
    assert reshape.text("new/BUILD").startswith(
        'load("@rules_cc//cc:cc_library.bzl", "cc_library")'
    )


def test_a_macro_a_glob_and_given_dependencies(reshape):
    macro = """
        def pair(name, **kwargs):
            native.cc_library(name = name, **kwargs)
            native.filegroup(name = name + "_files")
        """
    words = "create target=//new rule=pair load=//lib:m.bzl attrs.srcs=*.cc attrs.deps=@zlib"
    reshape(words, {**FILES, "lib/m.bzl": macro, "new/BUILD": "# Nothing yet."})
    assert reshape.value("//new") == ["//lib:lib", "@zlib//:zlib"]
    assert 'srcs = glob(["*.cc"])' in reshape.text("new/BUILD")


def test_a_new_package_takes_over_the_files_in_its_folder(reshape):
    reshape(NEW, {**FILES, "BUILD": 'filegroup(name = "d", srcs = ["new/d.txt"])', "new/d.txt": ""})
    assert reshape.value("//:d", "srcs") == ["//new:d.txt"]


def test_a_generated_header_needs_the_library_that_is_made_from_its_schema(reshape):
    build = """
        proto_library(name = "p", srcs = ["p.proto"])
        cc_proto_library(name = "p_cc", deps = [":p"])
        """
    reshape(NEW, {"lib/BUILD": build, "lib/p.proto": "", "new/new.cc": '#include "lib/p.pb.h"\n'})
    assert reshape.value("//new") == ["//lib:p_cc"]


def test_python(reshape):
    files = {"lib/BUILD": 'py_library(name = "lib", srcs = ["a.py"])', "lib/a.py": ""}
    files["lib/a_test.py"] = "import os\nfrom lib import a\n"
    reshape("create target=//lib:a_test rule=py_test attrs.srcs=a_test.py", files)
    assert reshape.value("//lib:a_test") == ["//lib:lib"]


@pytest.mark.parametrize(
    ("words", "exit", "message"),
    [
        ("target=//lib rule=cc_test", 1, "lib/BUILD:1:1: cannot create //lib:lib: the name"),
        ("target=//new rule=cc_libary", 2, "'load' names its file"),
        ("target=//new rule=cc_library attrs.src=new.cc", 2, "'src'"),
        ("target=//new rule=cc_library attrs.srcs=gone.cc", 1, "gone.cc"),
        ("target=//new rule=cc_library attrs.name=x", 2, "'target' gives the name"),
        ("target=//new rule=cc_library load=//lib:no.bzl", 2, "there is no file //lib:no.bzl"),
    ],
)
def test_bad_input(reshape, words, exit, message):
    assert message in reshape.refusal(f"create {words}", FILES, exit)


def test_nothing_is_guessed_between_two_libraries(reshape):
    build = FILES["lib/BUILD"] + FILES["lib/BUILD"].replace('"lib"', '"twin"')
    assert "new/new.cc:2:" in reshape.refusal(NEW, {**FILES, "lib/BUILD": build})
    reshape(f"{NEW} attrs.deps=//lib:twin")
    assert reshape.value("//new") == ["//lib:twin"]


FIX = "check --select unowned-source --fix"
PACKAGE = {
    "a/BUILD": """\
OPTS = ["-Wall"]

cc_library(name = "one", srcs = ["one.cc"], hdrs = ["one.h"], copts = OPTS, defines = ["ONE"])

cc_test(name = "one_test", srcs = ["one_test.cc"], deps = [":one", "@gtest//:gtest_main"])
""",
    "a/one.h": "",
    "a/one.cc": "",
    "a/one_test.cc": '#include "a/one.h"\n#include "gtest/gtest.h"\n',
}


def test_the_fix_writes_a_library_and_its_test_like_their_neighbours(cli, reshape):
    files = {"a/alpha_test.cc": '#include "a/two.h"\n#include "gtest/gtest.h"\n'}
    files |= {"a/two.h": '#include "a/one.h"\n', "a/two.cc": '#include "a/two.h"\n'}
    result = cli(FIX, PACKAGE | files)
    assert result.exit == 0, result.out
    assert reshape.value("//a:two") == ["//a:one"]
    assert reshape.value("//a:two", "hdrs") == ["//a:two.h"]
    assert reshape.value("//a:alpha_test") == ["//a:two", "@gtest//:gtest_main"]
    assert (reshape.text("a/BUILD").count("= OPTS"), reshape.value("//a:two", "defines")) == (2, [])


@pytest.mark.parametrize(
    "files",
    [
        {"a/main.cc": "int main() { return 0; }\n"},
        {"a/x.py": ""},
        {"a/one.hpp": ""},
        {"a/two.cc": '#include "unknown/thing.h"\n'},
        {"a/two.cc": '#include "lib/lib.h"\n', "lib/BUILD": FILES["lib/BUILD"], "lib/lib.h": ""},
    ],
    ids=["a program", "another language", "a taken name", "an unknown import", "a private library"],
)
def test_the_fix_leaves_what_is_not_certain(cli, reshape, files):
    assert cli(FIX, PACKAGE | files).exit == 1
    assert reshape.text("a/BUILD") == PACKAGE["a/BUILD"]


def test_the_fix_gives_a_typescript_file_a_project(cli, root):
    build = (
        'load("@aspect_rules_ts//ts:defs.bzl", "ts_project")\n\n'
        'ts_project(name = "one", srcs = ["one.ts"])\n'
    )
    files = {
        "MODULE.bazel": 'bazel_dep(name = "aspect_rules_ts", version = "3.0.0")\n',
        "a/BUILD": build,
        "a/tsconfig.json": "{}",
        "a/one.ts": "export const one = 1;\n",
        "a/two.ts": 'import { one } from "./one";\nexport const two = one + 1;\n',
    }
    done = cli(FIX, files)
    assert done.exit == 0, done.out + done.err
    new = '\nts_project(\n    name = "two",\n    srcs = ["two.ts"],\n    deps = [":one"],\n)\n'
    assert (root / "a/BUILD").read_text() == build + new
