"""What a rule can lose without a label going wrong: macros, toolchains, variables, scope, paths."""

import json

import pytest


def holds(cli, workspace, keys, code, text):
    """With no text, the verdict must leave nothing open."""
    step = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    result = cli("migrate m.toml", {**workspace, "m.toml": "[[step]]\n" + step})
    said = result.out + result.err
    assert result.exit == code, said
    assert text in (said if code else said.partition("Not proved")[2]), said
    assert text or "Not proved" not in said, said


def remove(attr, value, where="//p:all"):
    return {"op": "remove_value", "attr": attr, "value": value, "where": where}


def assign(attr, value, where):
    return {"op": "set_attr", "attr": attr, "value": value, "where": where}


def move(old, new):
    return {"op": "move", "from": old, "to": new}


MACROS = {
    "p/BUILD": """
cc_library(name = "low", defines = ["SIZE=1", "IDLE", "BOTH"])
cc_library(name = "other", defines = ["SIZE=2", "BOTH"])
cc_library(name = "mid", hdrs = ["mid.h"], deps = [":low"], alwayslink = True)
cc_binary(
    name = "app",
    srcs = ["app.cc"],
    copts = ["-DOWN=1", "-Wall", "-std=c++20", "-D_GNU_SOURCE"],
    local_defines = ["BOTH", "FOR_HEADER"],
    deps = [":mid"],
    additional_linker_inputs = ["app.lds"],
)
""",
    "p/app.lds": "",
    "p/mid.h": "#ifdef FOR_HEADER\n#endif\n",
    "p/app.cc": '#include "p/mid.h"\nint a = SIZE + OWN + BOTH;  // IDLE\n',
}


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        (remove("defines", "SIZE=1"), "p/app.cc (uses SIZE,"),
        (remove("defines", "IDLE"), ""),
        (remove("defines", "BOTH"), ""),
        (remove("local_defines", "BOTH"), ""),
        (remove("local_defines", "FOR_HEADER"), "p/mid.h (uses FOR_HEADER,"),
        (remove("copts", "-DOWN=1"), "uses OWN"),
        (remove("copts", "-Wall"), ""),
        (remove("copts", "-std=c++20"), "may need -std=c++20"),
        (remove("copts", "-D_GNU_SOURCE"), "the system's headers"),
        (remove("deps", "//p:low"), "uses SIZE"),
        ({"op": "add_dep", "label": "//p:other", "where": "//p:mid"}, "uses SIZE"),
        (assign("alwayslink", False, "//p:mid"), "may need alwayslink"),
        (remove("additional_linker_inputs", "app.lds"), "the linker may open it"),
        ({"op": "replace_dep", "from": "//p:low", "to": "//p:other"}, "uses SIZE"),
        (
            {"op": "rename_attr", "from": "deps", "to": "implementation_deps", "where": "//p:mid"},
            "uses SIZE",
        ),
        (move("//p:low", "//p:base"), ""),
        (move("//p:app.cc", "//p:app.c"), "another language"),
        (move("//p:app.cc", "//p:app.cpp"), ""),
    ],
)
def test_macros_and_options(cli, keys, text):
    holds(cli, MACROS, keys, 0, text)


TOOLS = """
def _impl(ctx):
    return [platform_common.ToolchainInfo()]
impl = rule(_impl)
user = rule(_impl, toolchains = [%s])
"""
TOOLCHAINS = """
load(":defs.bzl", "impl", "user")
toolchain_type(name = "type")
toolchain_type(name = "spare")
impl(name = "impl")
toolchain(name = "chain", toolchain = ":impl", toolchain_type = ":type")
user(name = "user")
"""
RETYPE, DELETE = (
    assign("toolchain_type", ":spare", "//p:chain"),
    {"op": "delete", "target": "//p:chain"},
)
NEEDED, OPTIONAL = '"//p:type"', 'config_common.toolchain_type("//p:type", mandatory = False)'
SECOND = 'toolchain(name = "second", toolchain = ":impl", toolchain_type = ":type")'
SPARE = SECOND.replace(":type", ":spare")
SWAP = {"op": "replace_dep", "from": "//p:chain", "to": "//p:second"}


@pytest.mark.parametrize(
    ("need", "more", "registered", "keys", "code", "text"),
    [
        (NEEDED, "", '"//p:chain"', RETYPE, 1, "//p:user needs a toolchain of //p:type"),
        (NEEDED, SPARE, '"//p:chain"', SWAP, 1, "needs a toolchain"),
        (NEEDED, SECOND, '"//p:all"', RETYPE, 0, ""),
        (NEEDED, SECOND, '"//p:chain"', RETYPE, 1, "needs a toolchain"),
        (NEEDED, "", '"//p:all", "@far//:all"', RETYPE, 0, "without a toolchain"),
        (NEEDED, "", "", DELETE, 0, "without a toolchain"),
        (OPTIONAL, "", '"//p:all"', RETYPE, 0, "without a toolchain"),
        ("", "", '"//p:all"', RETYPE, 0, ""),
        (NEEDED, "", '"//p:all"', move("//p:type", "//p:kind"), 0, ""),
        (
            NEEDED,
            "",
            '"//p:all"',
            {"op": "replace_dep", "from": "//p:type", "to": "//p:spare"},
            0,
            "",
        ),
        (
            NEEDED,
            "",
            '"//p:all"',
            assign("exec_compatible_with", ["@platforms//os:linux"], "//p:chain"),
            0,
            "without a toolchain",
        ),
    ],
)
def test_toolchains(cli, need, more, registered, keys, code, text):
    workspace = {
        "p/BUILD": TOOLCHAINS + more,
        "p/defs.bzl": TOOLS % need,
        "WORKSPACE": f"register_toolchains({registered})",
    }
    holds(cli, workspace, keys, code, text)


VARIABLES = {
    "p/defs.bzl": """
def _impl(ctx):
    return [platform_common.TemplateVariableInfo(ctx.attr.values)]
variables = rule(_impl, attrs = {"values": attr.string_dict()})
""",
    "p/BUILD": """
load(":defs.bzl", "variables")
variables(name = "one", values = {"ONE": "1"})
variables(name = "two", values = {"TWO": "2"})
cc_library(name = "lib", copts = ["-O$(ONE)"], toolchains = [":one", ":two"])
cc_library(name = "far", copts = ["-O$(FAR)"], toolchains = ["@far//:a", "@far//:b"])
cc_library(name = "bare", defines = ["A=$(GIVEN)"])
cc_library(name = "paths", includes = ["$(TWO)/x"], toolchains = [":two"])
""",
    ".bazelrc": "build:release --define VERSION=1",
}


@pytest.mark.parametrize(
    ("keys", "code", "text"),
    [
        (remove("toolchains", ":one"), 1, "$(ONE) in 'copts' of //p:lib"),
        (remove("toolchains", ":two", "//p:lib"), 0, ""),
        (remove("toolchains", ":two"), 1, "$(TWO) in 'includes'"),
        ({"op": "rename_attr", "from": "defines", "to": "local_defines"}, 0, ""),
        ({"op": "remove_attr", "attr": "values", "where": "//p:one"}, 0, "may not get $(ONE)"),
        (remove("toolchains", "@far//:a"), 0, "may not get $(FAR)"),
        ({"op": "remove_attr", "attr": "toolchains", "where": "//p:lib"}, 1, "$(ONE)"),
        (assign("linkopts", ["$(NOWHERE)"], "//p:bare"), 1, "$(NOWHERE)"),
        (assign("copts", ["$(VERSION) $(GENDIR) $(STACK_FRAME_UNLIMITED)"], "//p:bare"), 0, ""),
    ],
)
def test_make_variables(cli, keys, code, text):
    holds(cli, VARIABLES, keys, code, text)


QUERY = """
filegroup(name = "leaf")
filegroup(name = "idle")
filegroup(name = "top", srcs = [":leaf"])
genquery(name = "q", expression = "deps(//p:leaf)", scope = [":top", ":idle"])
genrule(name = "g", outs = ["a", "b"], cmd = "touch $(OUTS)")
filegroup(name = "folder", srcs = ["data"])
config_setting(name = "c", values = {"compilation_mode": "opt"})
"""


@pytest.mark.parametrize(
    ("keys", "code", "text"),
    [
        (remove("scope", ":top"), 1, "//p:q queries //p:leaf"),
        (remove("srcs", ":leaf"), 1, "//p:q queries //p:leaf"),
        (assign("expression", "//p:g", "//p:q"), 1, "//p:q queries //p:g"),
        (remove("scope", ":idle"), 0, ""),
        (assign("expression", "attr(srcs, //p:g, //p:top)", "//p:q"), 0, ""),
        (move("//p:leaf", "//p:end"), 0, ""),
        (assign("executable", True, "//p:g"), 1, "takes only one file"),
        ({"op": "delete", "file": "p/data/x.txt"}, 1, "//p:data"),
        ({"op": "replace_value", "attr": "values", "from": "opt", "to": "quick"}, 1, "not one of"),
    ],
)
def test_scopes_and_the_limits_of_native_rules(cli, keys, code, text):
    holds(cli, {"p/BUILD": QUERY, "p/data/x.txt": ""}, keys, code, text)


@pytest.mark.parametrize(
    ("script", "keys", "is_named"),
    [
        ('cd tables; cat "$1"', move("//p:tables/x.txt", "//p:rows/x.txt"), True),
        ('cat "$HERE/x.txt"', move("//p:tables/x.txt", "//p:tables/y.txt"), True),
        ('cat "$HERE/x.txt"', remove("data", "tables/x.txt"), True),
        ('"$BIN/tool"', move("//p:tool", "//p:helper"), True),
        ("cd tables", move("//p:tables/x.txt", "//p:tables/y.txt"), False),
        ("cat p/tables/x.txt\n# in tables", move("//p:tables/x.txt", "//p:rows/x.txt"), False),
    ],
)
def test_a_path_in_pieces(cli, script, keys, is_named):
    build = 'cc_binary(name = "tool")\n'
    build += 'sh_test(name = "t", srcs = ["t.sh"], data = ["tables/x.txt", ":tool"])'
    workspace = {"p/BUILD": build, "p/t.sh": script, "p/tables/x.txt": ""}
    holds(cli, workspace, keys, 0, "may put together" * is_named)


def test_of_the_paths_with_one_piece_the_first_is_named(cli):
    build = 'sh_test(name = "t", srcs = ["t.sh"], data = ["//tables"])'
    tables = 'filegroup(name = "tables", srcs = glob(["*.txt"]), visibility = ["//p:__pkg__"])'
    workspace = {"p/BUILD": build, "p/t.sh": "cd tables", "tables/BUILD": tables}
    workspace |= {f"tables/{letter}.txt": "" for letter in "abcdefghijklmnop"}
    holds(cli, workspace, move("//tables/...", "//rows/..."), 0, "the path tables/a.txt)")


EMBEDDING = """
cc_library(name = "table", textual_hdrs = ["table.inc"])
cc_library(name = "app", srcs = ["app.c"], deps = [":table"])
"""


@pytest.mark.parametrize(
    ("source", "flags", "is_needed"),
    [
        ('char a[] = {\n#embed "p/table.inc"\n};', "", True),
        (r'asm(".incbin \"p/table.inc\"");', "", True),
        ("", "build --copt=-include --copt=p/table.inc", True),
        ('INCBIN(data, "p/table.inc");', "", True),
        ("", "build --copt=-Wp,-include,p/table.inc", True),
        ("", "build --copt=-Xclang --copt=-include --copt=-Xclang --copt=p/table.inc", True),
        ("", "build:ci --conlyopt -includep/table.inc", True),
        ("", "build --per_file_copt=app@-include,p/table.inc", True),
        ('// #embed "p/table.inc"', "", False),
    ],
)
def test_a_file_that_is_embedded_or_forced(cli, root, source, flags, is_needed):
    workspace = {"p/BUILD": EMBEDDING, "p/table.inc": "", "p/app.c": source, ".bazelrc": flags}
    cli("check --select unused-dep --fix", workspace)
    assert ('":table"' in (root / "p/BUILD").read_text()) == is_needed
    if is_needed:
        holds(cli, {}, remove("deps", ":table"), 1, "p/table.inc")
    if is_needed and source:
        assert cli("move p/table.inc p/rows.inc").exit == 0
        assert (root / "p/app.c").read_text() == source.replace("table", "rows")


def test_a_header_that_is_forced_by_its_label_keeps_its_library(cli):
    forcing = 'copts = ["-include $(location //p:table.inc)"], data = ["table.inc"], deps'
    workspace = {"p/BUILD": EMBEDDING.replace("deps", forcing), "p/table.inc": "", "p/app.c": ""}
    assert cli("check --select unused-dep", workspace).exit == 0


@pytest.mark.parametrize(("kind", "text"), [("py_library", "may not suit"), ("cc_binary", "")])
def test_the_tool_of_an_aspect_that_only_flags_apply(cli, kind, text):
    workspace = {
        "p/BUILD": f'cc_binary(name = "old")\n{kind}(name = "new")',
        "p/lint.bzl": "def _impl(target, ctx):\n    return []\n"
        'TOOL = attr.label(default = "//p:old", executable = True, cfg = "exec")\n'
        'lint = aspect(_impl, attrs = {"_tool": TOOL})',
        ".bazelrc": "build --aspects=//p:lint.bzl%lint",
    }
    holds(cli, workspace, {"op": "replace_dep", "from": "//p:old", "to": "//p:new"}, 0, text)
