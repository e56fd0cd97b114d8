"""Corners of the rules, each a package with a test `t`. Bazel is the judge of which ones pass."""

import re

import pytest

from tests.support.bazel import real_bazel
from tests.support.tree import write_tree


def c_test(attributes="", more="", code="", holds="1"):
    return {
        "BUILD": f'{more}\ncc_test(name = "t", srcs = ["t.c"], {attributes})',
        "t.c": f"{code}\nint main(void) {{ return !({holds}); }}\n",
    }


def with_library(attributes, code="", holds="1", more="", test=""):
    return c_test(
        f'deps = [":l"], {test}', f'{more}\ncc_library(name = "l", {attributes})', code, holds
    )


def sh_test(script, attributes="", more=""):
    return {
        "BUILD": f'{more}\nsh_test(name = "t", srcs = ["t.sh"], {attributes})',
        "t.sh": f"#!/bin/sh\nset -ex\n{script}\n",
    }


def generates(attributes, text, more=""):
    rule = f'{more}\ngenrule(name = "g", {attributes})'
    return sh_test(
        f'[ "$(cat "$@")" = \'{text}\' ]', 'data = [":g"], args = ["$(locations :g)"]', rule
    )


MADE = 'genrule(name = "g", outs = ["d/m.h", "m.c"], cmd = "echo \'int one = 1;\' | tee $(OUTS)")'
TOOL = 'cc_binary(name = "tool", srcs = ["tool.c"], data = ["a.txt"])'
COMMON = {
    "a.txt": "A",
    "d/h.h": "#define H 1\n",
    "one.c": "int one = 1;\n",
    "loose.c": "int absent(void); int loose(void) { return absent(); }\n",
    "tool.c": '#include <stdio.h>\nint main(void) { printf("T"); }\n',
    "tool.sh": "#!/bin/sh\nprintf S\n",
    "v.lds": "{ local: *; };\n",
}

PASSING = {
    "copts_search_path": with_library(
        'hdrs = ["d/h.h"]', "#include <h.h>", test='copts = ["-I%/d"]'
    ),
    "includes_dot": with_library('hdrs = ["d/h.h"], includes = ["."]', "#include <d/h.h>"),
    "includes_generated": with_library(
        'hdrs = ["d/m.h"], includes = ["d"]', "#include <m.h>", more=MADE
    ),
    "strip_dot": with_library('hdrs = ["d/h.h"], strip_include_prefix = "."', "#include <d/h.h>"),
    "strip_slash": with_library('hdrs = ["d/h.h"], strip_include_prefix = "d/"', "#include <h.h>"),
    "strip_root": with_library(
        'hdrs = ["d/h.h"], strip_include_prefix = "/"', "#include <%/d/h.h>"
    ),
    "strip_generated": with_library(
        'hdrs = ["d/m.h"], strip_include_prefix = "d"', "#include <m.h>", more=MADE
    ),
    "strip_keeps_the_path": with_library(
        'hdrs = ["d/h.h"], strip_include_prefix = "d"', '#include "%/d/h.h"'
    ),
    "private_header": with_library('srcs = ["d/h.h"]', '#include "d/h.h"'),
    "textual_source": with_library('textual_hdrs = ["one.c"]', '#include "one.c"', "one"),
    "generated_source": with_library('srcs = [":g"]', "extern int one;", "one", MADE),
    "define_with_space": with_library("""defines = ["'SUM=1 + 1'"]""", holds="SUM == 2"),
    "unused_undefined_symbol": with_library('srcs = ["loose.c"]', test="linkstatic = True"),
    "version_script": c_test(
        'deps = ["v.lds"], linkopts = ["-Wl,--version-script,$(location v.lds)"]'
    ),
    "linker_input": c_test(
        'additional_linker_inputs = ["v.lds"], '
        'linkopts = ["-Wl,--version-script=$(execpath v.lds)"]'
    ),
    "math": c_test(code="#include <math.h>\nvolatile double x = 4;", holds="sqrt(x) == 2"),
    "data_of_a_library": with_library(
        'data = ["a.txt"]', "#include <stdio.h>", 'fopen("%/a.txt", "r")'
    ),
    "data_of_a_hidden_library": with_library(
        'implementation_deps = [":m"]',
        "#include <stdio.h>",
        'fopen("%/a.txt", "r")',
        'cc_library(name = "m", data = ["a.txt"])',
    ),
    "folder_as_data": sh_test("cat %/d/h.h", 'data = ["d"]'),
    "program_in_a_filegroup": sh_test(
        "%/tool", 'data = [":f"]', TOOL + '\nfilegroup(name = "f", srcs = [":tool"])'
    ),
    "location_of_an_alias": sh_test(
        '"$1"',
        'data = [":a"], args = ["$(location :a)"]',
        TOOL + '\nalias(name = "a", actual = ":tool")',
    ),
    "location_in_env": sh_test(
        '[ "$A" = %/tool ] && "$TEST_SRCDIR/$B"',
        'data = [":tool"], env = {"A": "$(location :tool)", "B": "$(rlocationpath :tool)"}',
        TOOL,
    ),
    "environment": sh_test(
        '[ "$TEST_BINARY $TEST_SIZE $TEST_TIMEOUT $TZ" = "%/t large 900 UTC" ]', 'size = "large"'
    ),
    "arguments": sh_test(
        """[ "$#:$1:$2:$3" = '3:a b:$c:fastbuild' ]""",
        """args = ["'a b'", "$$c $(COMPILATION_MODE)"]""",
    ),
    "script_as_tool": generates(
        'outs = ["o"], tools = ["tool.sh"], cmd = "$(location tool.sh) > $@"', "S"
    ),
    "program_as_source": generates('outs = ["o"], srcs = [":tool"], cmd = "$< > $@"', "T", TOOL),
    "folder_of_one_output": generates('outs = ["x/y/o"], cmd = "basename $(@D) > $@"', "y"),
    "folder_of_two_outputs": generates(
        'outs = ["x/o", "x/p"], cmd = "basename $(@D) > $(RULEDIR)/x/o; touch $(OUTS)"', "%"
    ),
    "order_of_sources": generates(
        'outs = ["o"], srcs = ["tool.sh", "a.txt"], cmd = "echo $(SRCS) > $@"', "%/tool.sh %/a.txt"
    ),
}

FAILING = {
    "angled_without_includes": with_library('hdrs = ["d/h.h"]', "#include <%/d/h.h>"),
    "unlisted_header": c_test(code='#include "d/h.h"'),
    "header_as_data": c_test('data = ["d/h.h"]', code='#include "d/h.h"'),
    "included_source": with_library(
        'srcs = ["one.c"]', '#include "one.c"', test="linkstatic = True"
    ),
    "forced_include": c_test('copts = ["-include %/d/h.h"]'),
    "hidden_define": with_library(
        'implementation_deps = [":m"]', holds="M", more='cc_library(name = "m", defines = ["M"])'
    ),
    "strip_of_a_private_header": with_library(
        'srcs = ["d/h.h"], strip_include_prefix = "d"', "#include <h.h>"
    ),
    "whole_undefined_symbol": with_library(
        'srcs = ["loose.c"], alwayslink = True', test="linkstatic = True"
    ),
    "shared_undefined_symbol": with_library('srcs = ["loose.c"]'),
    "text_as_source": with_library('srcs = ["a.txt"]'),
    "genrule_as_dependency": c_test('deps = [":g"]', MADE),
    "unlisted_data": sh_test("cat %/a.txt"),
    "sources_are_no_data": sh_test(
        "cat %/a.txt",
        'data = [":g"]',
        'genrule(name = "g", srcs = ["a.txt"], outs = ["o"], cmd = "touch $@")',
    ),
    "unset_variable": generates('outs = ["o"], cmd = "echo $$UNSET > $@"', ""),
    "inherited_variable": generates('outs = ["o"], cmd = "echo $$OUTSIDE > $@"', "seen"),
}

FILES = {
    f"{name}/{path}": text.replace("%", name)
    for name, files in (PASSING | FAILING).items()
    for path, text in (COMMON | files).items()
}


@pytest.fixture(autouse=True)
def _workspace(root, monkeypatch):
    monkeypatch.setenv("OUTSIDE", "seen")
    write_tree(root, {"WORKSPACE": "", **FILES})


def passed(summary):
    return set(re.findall(r"^//(\w+):t +PASSED", summary, re.MULTILINE))


def test_buildgraph(cli):
    result = cli("test -k //...")
    assert passed(result.out) == set(PASSING), result.err


@pytest.mark.bazel
def test_bazel(root):
    with real_bazel(root) as bazel:
        done = bazel.run("test", "-k", "//...", "--test_output=errors")
    assert passed(done.stdout) == set(PASSING), done.stderr
