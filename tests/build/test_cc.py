"""The attributes of the C++ rules. The sources are C where they can be, which compiles fastest."""

import os
import shutil

import pytest

MAIN = "int main(void) { return 0; }\n"


def returning(expression, *lines):
    return "\n".join([*lines, f"int main(void) {{ return !({expression}); }}\n"])


def passes(cli, build, files, flags=""):
    result = cli(f"test //p:t {flags}", files={"p/BUILD": build, **files})
    assert result.exit == 0, result.out + result.err


def test_defines_reach_users_and_local_defines_and_copts_do_not(cli):
    build = """
cc_library(name = "l", srcs = ["l.c"], defines = ["SHARED=1"], local_defines = ["LOCAL=2"],
           copts = ["-DFIRST=3 -DSECOND=4"])
cc_test(name = "t", srcs = ["t.c"], deps = [":l"])"""
    leak = "#if defined(LOCAL) || defined(FIRST)\n#error leaked\n#endif"
    files = {
        "p/l.c": "int sum(void) { return SHARED + LOCAL + FIRST + SECOND; }",
        "p/t.c": returning("sum() == 10 && SHARED", leak, "int sum(void);"),
    }
    passes(cli, build, files)


def test_options_are_expanded_and_split_as_a_shell_would_but_never_run(cli):
    build = r"""
cc_test(name = "t", srcs = ["t.c"], data = ["in.txt"],
        local_defines = ["MODE=\\\"$(COMPILATION_MODE)-$(flavour)\\\""],
        copts = ["'-DTEXT=\"a $$b; `c`\"'", "-DDATA=\\\"$(rootpath in.txt)\\\""])"""
    same = '!strcmp(MODE " " TEXT " " DATA, "dbg-mint a $b; `c` p/in.txt")'
    files = {"p/t.c": returning(same, "#include <string.h>"), "p/in.txt": ""}
    passes(cli, build, files, "-c dbg --define flavour=mint")


def test_each_language_gets_its_own_flags_and_the_rule_has_the_last_word(cli):
    build = 'cc_test(name = "t", srcs = ["t.c", "x.cc", "y.S"], copts = ["-UWHO", "-DWHO=2"])'
    files = {
        "p/t.c": returning("C_ONLY && x() && WHO == 2", "int x(void);", "int CXX_ONLY;"),
        "p/x.cc": 'int C_ONLY;\nextern "C" int x() { delete new int; return CXX_ONLY; }',
        "p/y.S": "#if WHO != 2\n#error no options\n#endif\n",
    }
    passes(cli, build, files, "--copt=-DWHO=1 --conlyopt=-DC_ONLY --cxxopt=-DCXX_ONLY")


@pytest.mark.parametrize(
    ("attributes", "spelling"),
    [
        ('includes = ["include"]', "<deep/h.h>"),
        ('strip_include_prefix = "include"', "<deep/h.h>"),
        ('strip_include_prefix = "/p/include/deep"', '"h.h"'),
        ('include_prefix = "acme"', '"acme/include/deep/h.h"'),
        ('strip_include_prefix = "include/deep", include_prefix = "acme"', "<acme/h.h>"),
    ],
)
def test_other_names_for_a_header(cli, attributes, spelling):
    build = f"""
cc_library(name = "l", hdrs = ["include/deep/h.h"], {attributes})
cc_library(name = "between", deps = [":l"])
cc_test(name = "t", srcs = ["t.c"], deps = [":between"])"""
    files = {"p/t.c": returning("H == 1", f"#include {spelling}")}
    passes(cli, build, {**files, "p/include/deep/h.h": "#define H 1"})
    assert cli("test //p:t", files={"p/include/deep/h.h": "#define H 2"}).exit == 1


def test_libraries_link_in_dependency_order_with_their_linkopts(cli):
    build = """
cc_library(name = "base", srcs = ["base.c"], linkopts = ["-Wl,--defsym=renamed=base"])
cc_library(name = "top", srcs = ["top.c"], implementation_deps = [":base"])
cc_test(name = "t", srcs = ["t.c"], deps = [":base", ":top"], linkstatic = True)"""
    files = {
        "p/base.c": "int base(void) { return 7; }",
        "p/top.c": "int base(void), renamed(void); int top(void) { return base() + renamed(); }",
        "p/t.c": returning("top() == 14", "int top(void);"),
    }
    passes(cli, build, files)


@pytest.mark.parametrize(
    ("alwayslink", "linkstatic", "registers"),
    [(True, True, True), (False, True, False), (False, False, True)],
)
def test_unreferenced_code_is_kept_by_alwayslink_or_a_shared_library(
    cli, alwayslink, linkstatic, registers
):
    build = f"""
cc_library(name = "plugin", srcs = ["plugin.c"], alwayslink = {alwayslink})
cc_test(name = "t", srcs = ["t.c"], deps = [":plugin"], linkstatic = {linkstatic})"""
    files = {
        "p/plugin.c": "extern int seen; __attribute__((constructor)) void add(void) { seen = 1; }",
        "p/t.c": returning(f"seen == {int(registers)}", "int seen;"),
    }
    passes(cli, build, files)


def test_a_linkshared_binary_can_be_linked_as_a_source(cli):
    build = """
cc_binary(name = "plugin", srcs = ["plugin.c"], linkshared = True)
cc_test(name = "t", srcs = ["t.c", ":plugin"])"""
    files = {"p/plugin.c": "int one = 1;", "p/t.c": returning("one", "extern int one;")}
    passes(cli, build, files)


def test_sources_through_aliases_filegroups_and_selects(cli):
    build = """
config_setting(name = "fast", define_values = {"fast": "yes"})
filegroup(name = "sources", srcs = ["a/same.c", "b/same.c"])
cc_library(name = "real", srcs = [":sources"])
cc_library(name = "broken", srcs = ["missing.c"])
alias(name = "chosen", actual = select({":fast": ":real", "//conditions:default": ":broken"}))
cc_test(name = "t", srcs = ["t.c"], deps = [":chosen"])"""
    files = {
        "p/a/same.c": "int a = 1;",
        "p/b/same.c": "int b = 2;",
        "p/t.c": returning("a + b == 3", "extern int a, b;"),
    }
    passes(cli, build, files, "--define=fast=yes")


def test_a_library_of_another_repository(cli):
    build = 'cc_test(name = "t", srcs = ["t.c"], deps = ["@other//lib"])'
    files = {
        "WORKSPACE": 'local_repository(name = "other", path = "vendor")',
        "vendor/WORKSPACE": "",
        "vendor/lib/BUILD": 'cc_library(name = "lib", srcs = ["l.c"], hdrs = ["l.h"], '
        'visibility = ["//visibility:public"])',
        "vendor/lib/l.h": "extern int one;",
        "vendor/lib/l.c": '#include "lib/l.h"\nint one = 1;',
        "p/t.c": returning("one", '#include "lib/l.h"'),
    }
    passes(cli, build, files)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_compiler_setting_follows_cc_through_a_launcher(cli, monkeypatch, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    monkeypatch.setenv("CC", f"env {compiler}")
    monkeypatch.delenv("CXX", raising=False)
    build = """
config_setting(name = "gcc", flag_values = {"@bazel_tools//tools/cpp:compiler": "gcc"})
cc_test(name = "t", srcs = ["t.c"],
        local_defines = select({":gcc": ["CLANG=0"], "@rules_cc//cc/compiler:clang": ["CLANG=1"]}))
"""
    check = "#if CLANG != defined(__clang__)\n#error wrong branch\n#endif\n"
    passes(cli, build, {"p/t.c": check + MAIN})


def test_awkward_paths_build_and_stay_built(cli):
    name = "a b$c'd"
    build = f"""
genrule(name = "g", srcs = ["{name}.in"], outs = ["{name}.h"], cmd = 'cp $< "$@"')
cc_library(name = "{name}", srcs = ["{name}|.c"], hdrs = ["{name}.h"])
cc_test(name = "t $x", srcs = ["-t.c"], deps = [":{name}"])"""
    files = {
        "x $y/BUILD": build,
        f"x $y/{name}.in": "extern int one;",
        f"x $y/{name}|.c": "int one = 1;",
        "x $y/-t.c": returning("one", f'#include "x $y/{name}.h"'),
    }
    first = cli("test //...", files=files)
    assert first.exit == 0, first.out + first.err
    assert "Compiling x $y/-t.c" not in cli("test //...").err


def test_nothing_is_written_among_the_sources(cli, root):
    files = {"BUILD": 'cc_binary(name = "app", srcs = ["app.c"])', "app.c": MAIN}
    result = cli("build :app", files=files)
    assert os.access(result.out.split()[-1], os.X_OK)
    assert sorted(os.listdir(root)) == ["BUILD", "WORKSPACE", "app.c"]
