"""References that are no label attributes. In each file, `<<before|after>>` marks a change."""

import json
import re
from dataclasses import replace

import pytest

from buildgraph.diagnostics import BuildgraphError, Span
from buildgraph.edit.draft import Draft
from buildgraph.edit.intent import Intent
from buildgraph.edit.proposal import Proposal
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.engine import plan_migration
from buildgraph.migrate.file import parse_migration
from buildgraph.text.edits import Edit
from tests.support.migration import check_step, mentions
from tests.support.proof import prove
from tests.support.tree import write_workspace

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n\n'
ANY = 'load("@far//:defs.bzl", any = "thing")\n'
"""A macro that is not on disk, so that its targets may stand anywhere."""
ASPECT = 'a = aspect(print, attrs = {"_tool": attr.label(default = "%s")})\n'


def side(text, number):
    return re.sub(r"<<(.*?)\|(.*?)>>", lambda found: found[number], text, flags=re.DOTALL)


def move(old, new):
    return f'op = "move"\nfrom = "{old}"\nto = "{new}"'


def swap(old, new):
    return f'op = "replace_dep"\nfrom = "{old}"\nto = {json.dumps(new)}'


def states(files):
    """A path may be marked too. One that is empty on a side is not there."""
    before, after = ({side(p, n): side(text, n) for p, text in files.items()} for n in (1, 2))
    before.pop("", None)
    return before, dict.fromkeys(before.keys() - after.keys()) | after


def check(root, step, files, **options):
    return check_step(root, step, *states(files), **options)


NAMING_ONE_TARGET = {
    "registered": {"WORKSPACE": 'register_toolchains("//t:<<old|new>>")\n'},
    "own name": {
        "MODULE.bazel": 'module(name = "m")\nregister_execution_platforms("@m//t:<<old|new>>")\n'
    },
    "bind": {"WORKSPACE": "bind(name = 'b', actual = '//t:<<old|new>>')\n"},
    "computed": {"WORKSPACE": '[register_toolchains("//t:" + x) for x in ["<<old|new>>", "z"]]\n'},
    "tag": {"MODULE.bazel": 'use_extension("@e//:e.bzl", "e").tag(x = ["//t:<<old|new>>"])\n'},
    "included": {
        "MODULE.bazel": 'include("//t:a.MODULE.bazel")\n',
        "t/a.MODULE.bazel": 'register_toolchains("//t:<<old|new>>")\n',
    },
    "macro": {
        "WORKSPACE": 'load("//t:w.bzl", "w")\nw()\n',
        "t/w.bzl": 'def w():\n    native.register_toolchains(str(Label(":<<old|new>>")))\n',
    },
    "content": {"WORKSPACE": 'far(name = "f", build_file_content = "x([\'@//t:<<old|new>>\'])")\n'},
    "template": {"t/zip.BUILD": 'cc_library(name = "z", deps = ["@//t:<<old|new>>", "//t:old"])\n'},
    "flags": {
        ".bazelrc": "build:a --platforms //t:<<old|new>> --no//t:<<old|new>>\r\n"
        'build --extra_toolchains="//t:z,//t:<<old|new>>" --flag_alias=x=//t:<<old|new>>\r\n'
        "build --//t:flag=//t:<<old|new>> --define=a=//t:old # //t:old"
    },
    "imported": {
        ".bazelrc": "try-import %workspace%/t/more\n",
        "t/more": "\ufefftest --run_under='//t:<<old|new>> -v'\n",
    },
    "mappings": {"platform_mappings": "# //t:old\nplatforms:\n  //t:<<old|new>>\n    --cpu=k8\n"},
    "aspect": {"t/a.bzl": ASPECT % ":<<old|new>>"},
    "toolchain types": {
        "t/r.bzl": 'def _r(ctx):\n    ctx.toolchains[":<<old|new>>"]\n\n'
        'r = rule(_r, toolchains = [config_common.toolchain_type(":<<old|new>>")])\n'
    },
    "execution group": {"t/g.bzl": 'g = exec_group(exec_compatible_with = [":<<old|new>>"])\n'},
    "transition": {
        "t/s.bzl": 'def _s(settings, attr):\n    return {"//t:<<old|new>>": 1}\n\n'
        's = transition(implementation = _s, inputs = [], outputs = ["//t:<<old|new>>"])\n'
    },
    "flag_values": {
        "u/BUILD": 'config_setting(name = "c", flag_values = {"//t:flag": "//t:<<old|new>>"})\n'
    },
    "values": {
        "u/BUILD": 'config_setting(name = "c", values = {"platforms": "//t:<<old|new>>"})\n'
    },
    "platform": {"u/BUILD": 'platform(name = "p", flags = ["--//t:flag=//t:<<old|new>>"])\n'},
    "genquery": {
        "u/BUILD": 'genquery(name = "q", expression = "deps(//t:<<old|new>>)",'
        ' scope = ["//t:<<old|new>>"])\n'
    },
}
OTHERS = 'filegroup(name = "z")\n\nlabel_flag(name = "flag", build_setting_default = ":z")\n'
EACH_WAY = pytest.mark.parametrize("files", NAMING_ONE_TARGET.values(), ids=NAMING_ONE_TARGET)


@EACH_WAY
def test_a_reference_follows_a_move(root, files):
    targets = {"t/BUILD": PUBLIC + 'filegroup(name = "<<old|new>>")\n\n' + OTHERS}
    check(root, move("//t:old", "//t:new"), targets | files)


@EACH_WAY
def test_a_reference_follows_a_swap(root, files):
    targets = {"t/BUILD": ANY + PUBLIC + 'any(name = "old")\nany(name = "new")\n' + OTHERS}
    check(root, swap("//t:old", "//t:new"), targets | files)


@EACH_WAY
def test_a_reference_stops_a_deletion(root, files):
    before, _ = states({"t/BUILD": PUBLIC + 'filegroup(name = "old")\n' + OTHERS} | files)
    place = next(path for path, text in files.items() if "<<" in text)
    check_step(root, 'op = "delete"\ntarget = "//t:old"', before, refused=f"{place}:")


@EACH_WAY
def test_the_proof_refuses_a_move_that_misses_a_reference(root, files):
    before, _ = states({"t/BUILD": PUBLIC + 'filegroup(name = "old")\n\n' + OTHERS} | files)
    write_workspace(root, before)
    migration = parse_migration("m.toml", f"[[step]]\n{move('//t:old', '//t:new')}".encode())
    workspace = Workspace(root)
    proposal = plan_migration(workspace, migration).steps[0].proposal
    assert len(proposal.edits) > 1
    for edit in proposal.edits:
        fewer = replace(proposal, edits=[each for each in proposal.edits if each != edit])
        with pytest.raises(BuildgraphError):
            prove(Draft.of(workspace), fewer)


def test_the_value_of_a_string_flag_is_no_label(root):
    files = {
        "t/f.bzl": "flag = rule(print, build_setting = config.string(flag = True))\n",
        "t/BUILD": 'load(":f.bzl", "flag")\n\nfilegroup(name = "<<old|new>>")\n\n'
        'flag(name = "f", build_setting_default = "")\n\n'
        'config_setting(name = "c", flag_values = {":f": "old"})\n',
        ".bazelrc": "build --//t:f=//t:old\n",
    }
    outcome = check(root, move("//t:old", "//t:new"), files)
    assert ".bazelrc:1:15: still says //t:old" in mentions(outcome)


def test_a_swap_for_some_targets_leaves_the_settings(root):
    files = {
        "t/BUILD": PUBLIC + 'filegroup(name = "old")\nfilegroup(name = "new")\n',
        "u/BUILD": 'filegroup(name = "u", srcs = ["//t:<<old|new>>"])\n',
        ".bazelrc": "build --platforms=//t:old\n",
    }
    check(root, swap("//t:old", "//t:new"), files, scope="//u:all")


def test_a_swap_leaves_the_policy(root):
    files = {
        "t/BUILD": PUBLIC + 'filegroup(name = "old")\nfilegroup(name = "new")\n',
        "u/BUILD": 'filegroup(name = "u", srcs = ["//t:<<old|new>>"])\n',
        "buildgraph.toml": '[[check.forbid]]\nfrom = "//u/..."\nto = "//t:old"\n',
    }
    check(root, swap("//t:old", "//t:new"), files)


def test_a_swap_into_several_needs_a_list(root):
    targets = {"t/BUILD": ANY + '[any(name = name) for name in ("a", "b", "c")]\n'}
    step = swap("//t:a", ["//t:b", "//t:c"])
    bound = {"WORKSPACE": 'bind(name = "b", actual = "//t:a")\n'}
    check(root, step, targets | bound, refused=["WORKSPACE:1:27", "one label must stand here"])
    listed = {"WORKSPACE": 'register_toolchains(\n    <<"//t:a"|"//t:b",\n    "//t:c">>,\n)\n'}
    check(root, step, targets | listed)


def test_patterns_policies_and_the_baseline_follow_a_tree(root):
    files = {
        "<<a|b/c>>/BUILD": 'filegroup(name = "a")\n\nplatform(name = "p")\n',
        "<<a|b/c>>/status.sh": "",
        "<<a|b/c>>/more.rc": "build --per_file_copt=//<<a|b/c>>/.*@-O0\n",
        "WORKSPACE": 'register_execution_platforms("//<<a|b/c>>/...", "//<<a|b/c>>:all")\n',
        ".bazelrc": "import %workspace%/<<a|b/c>>/more.rc\n"
        "build --workspace_status_command=<<a|b/c>>/status.sh\n"
        "test:all -- //<<a|b/c>>/... -//<<a|b/c>>:p\n",
        "buildgraph.toml": '[check]\nexclude = ["//<<a|b/c>>"]\n\n[[check.forbid]]  # //a\n'
        'from = "//<<a|b/c>>/... - <<//a|//b/c:a>>"\nto = "//z/..."\nreason = "see //a"\n',
        "buildgraph-baseline.toml": '[testonly]\n"//<<a|b/c>>:a" = ["//<<a|b/c>>:p"]\n',
        "z/BUILD": 'filegroup(name = "z")\n',
    }
    check(root, move("//a/...", "//b/c/..."), files)


def test_a_policy_is_not_left_with_a_pattern_that_matches_nothing(root):
    files = {
        "a/sub/BUILD": 'filegroup(name = "x")\n',
        "buildgraph.toml": '[[check.forbid]]\nfrom = "//a/..."\nto = "//a/..."\n',
    }
    check(root, move("//a/sub/...", "//b/..."), files, refused="buildgraph.toml:2")


def test_the_relative_labels_of_a_module_follow_it(root):
    files = {
        "t/BUILD": PUBLIC + 'filegroup(name = "tool")\n\ntoolchain_type(name = "type")\n',
        "t/b.bzl": "B = 1\n",
        "u/BUILD": "",
        "<<t|u>>/a.bzl": 'load("<<b.bzl|//t:b.bzl>>", "B")\n\n'
        + ASPECT % "<<|//t>>:tool"
        + 'def _r(ctx):\n    return Label("<<|//t>>:tool"), B, ":text"\n\n'
        'r = rule(_r, toolchains = ["<<|//t>>:type"])\n',
        ".bazelrc": "build --aspects=//<<t|u>>:a.bzl%a\n",
        "MODULE.bazel": 'use_extension("//<<t|u>>:a.bzl", "e")\n',
    }
    check(root, move("//t:a.bzl", "//u:a.bzl"), files)


def toolchain(name, kind="type"):
    return f'toolchain(name = "{name}", toolchain = "//k:impl", toolchain_type = "//k:{kind}")\n'


KINDS = {
    "k/BUILD": PUBLIC + 'toolchain_type(name = "type")\ntoolchain_type(name = "other")\n'
    'filegroup(name = "impl")\n'
}


@pytest.mark.parametrize(
    "files",
    [
        {"WORKSPACE": 'register_toolchains("//t:all"<<|, "//u:x">>)\n'},
        {"WORKSPACE": 'register_toolchains("//t:all", "//u:all")\n'},
        {"WORKSPACE": 'register_toolchains("//...")\n'},
        {"WORKSPACE": 'register_toolchains(<<"//u:all"|"//u:y">>)\n'},
        {".bazelrc": "build --extra_toolchains=<<|//u:x,>>//t/...\n"},
    ],
)
def test_a_pattern_registers_the_same_after_a_move(root, files):
    other = toolchain("y", "other")
    packages = {"t/BUILD": f"<<{toolchain('x')}|>>", "u/BUILD": f"{other}<<|\n{toolchain('x')}>>"}
    check(root, move("//t:x", "//u:x"), KINDS | packages | files)


def test_toolchains_of_one_type_keep_their_order(root):
    files = {
        "t/BUILD": toolchain("<<a|z>>") + "\n" + toolchain("b"),
        "WORKSPACE": 'register_toolchains(<<|"//t:z", "//t:b", >>"//t:all")\n',
    }
    check(root, move("//t:a", "//t:z"), KINDS | files)


def test_a_toolchain_that_a_pattern_registers_is_not_deleted(root):
    files = KINDS | {"t/BUILD": toolchain("x"), "WORKSPACE": 'register_toolchains("//t/...")\n'}
    check(root, 'op = "delete"\ntarget = "//t:x"', files, refused="this registers //t:x")


TESTED = 'sh_test(name = "t", srcs = ["t.sh"], data = [":%s"])\n'


@pytest.mark.parametrize(
    "script",
    [
        "p/<<old|new>> --help\n# p/old\necho old p/older q/p/old $tmp/p/old",
        'exec "$TEST_SRCDIR/_main/p/<<old|new>>" "${RUNFILES_DIR}"/_main/p/<<old|new>>',
        "$(rlocation _main/p/<<old|new>>) ./p/<<old|new>>",
        "$TEST_SRCDIR/$TEST_WORKSPACE/p/<<old|new>>",
        '"$(dirname "$0")/<<old|new>>"',
        'here=$(dirname "$0")\n$here/<<old|new>>',
    ],
)
def test_a_script_follows_the_program_that_it_runs(root, script):
    files = {
        "p/BUILD": 'sh_binary(name = "<<old|new>>", srcs = ["m.sh"])\n\n' + TESTED % "<<old|new>>",
        "p/m.sh": "",
        "p/t.sh": script,
        "p/unused.sh": "p/old\n",
    }
    outcome = check(root, move("//p:old", "//p:new"), files)
    assert "p/unused.sh:1:1: still says p/old" in mentions(outcome)


def test_a_test_follows_the_file_that_it_opens(root):
    files = {
        "p/BUILD": 'filegroup(name = "d", srcs = ["<<a|b>>.txt"])\n\n'
        'cc_test(name = "t", srcs = ["t.cc"], args = ["--in=p/<<a|b>>.txt"], data = [":d"])\n',
        "p/<<a|b>>.txt": "",
        "p/t.cc": 'auto path = Rlocation("_main/p/<<a|b>>.txt");\n',
    }
    check(root, move("//p:a.txt", "//p:b.txt"), files)


def test_a_command_follows_its_input(root):
    rule = 'genrule(name = "g", srcs = ["in"], outs = ["o"], cmd = "cat $(location in) %s/in")\n'
    files = {"t/BUILD": f"<<{rule % 't'}|>>", "u/BUILD": f"<<|{rule % 'u'}>>", "<<t|u>>/in": ""}
    check(root, move("//t:g", "//u:g"), files)


def test_a_script_follows_a_swap_of_its_program(root):
    programs = '[sh_binary(name = name, srcs = ["m.sh"]) for name in ("old", "new")]\n\n'
    files = {"p/BUILD": programs + TESTED % "<<old|new>>", "p/m.sh": "", "p/t.sh": "p/<<old|new>>"}
    check(root, swap("//p:old", "//p:new"), files)


def test_a_script_blocks_a_swap_to_a_program_whose_path_is_not_known(root):
    files = {
        "p/BUILD": 'sh_binary(name = "old", srcs = ["m.sh"])\n\n' + TESTED % "old",
        "p/m.sh": "",
        "p/t.sh": "p/old",
    }
    check(root, swap("//p:old", "@far//:new"), files, refused="p/t.sh:1:1")


def test_a_name_that_needs_quoting_is_not_put_into_a_script(root):
    files = {"p/BUILD": TESTED % "a.txt", "p/a.txt": "", "p/t.sh": "cat p/a.txt"}
    check(root, move("//p:a.txt", "//p:a;b.txt"), files, refused="p/t.sh:1:5")


def test_a_file_that_a_script_or_an_option_names_is_not_deleted(root):
    files = {
        "p/BUILD": 'sh_library(name = "s", srcs = ["a.sh", "b.sh"])\n\n'
        'cc_library(name = "c", srcs = ["b.sh"], copts = ["-include p/b.sh"])\n',
        "p/a.sh": ". p/b.sh\n",
        "p/b.sh": "",
    }
    step = 'op = "delete"\nfile = "p/b.sh"'
    check(root, step, files, refused="p/a.sh:1:3")
    check(root, step, files | {"p/a.sh": ""}, refused="'copts'")


def test_a_relative_constant_is_written_out_when_the_module_that_reads_it_moves(root):
    files = {
        "k/BUILD": PUBLIC + 'toolchain_type(name = "type")\n',
        "k/c.bzl": 'T = "<<|//k>>:type"\nL = Label(":type")\n',
        "r/BUILD": "",
        "<<k|r>>/r.bzl": 'load("<<|//k>>:c.bzl", "T", "L")\n'
        "r = rule(print, toolchains = [T], exec_compatible_with = [L])\n",
    }
    check(root, move("//k:r.bzl", "//r:r.bzl"), files)


def test_the_files_of_repository_rules_follow(root):
    files = {
        "t/BUILD": "",
        "t/<<a|b>>.patch": "",
        "MODULE.bazel": 'single_version_override(patches = ["//t:<<a|b>>.patch"])\n',
        "t/e.bzl": 'def _e(ctx):\n    ctx.path(Label("<<:a|//t:b>>.patch"))\n',
    }
    check(root, move("//t:a.patch", "//t:b.patch"), files)


def test_a_pattern_that_would_match_no_package_gives_way(root):
    files = {
        "<<t/sub|u>>/BUILD": toolchain("x"),
        "MODULE.bazel": 'register_toolchains("<<//t/...|//u:x>>")\n',
    }
    check(root, move("//t/sub/...", "//u/..."), KINDS | files)


def test_a_macro_that_may_make_toolchains_is_named_when_it_leaves_their_pattern(root):
    call = 'load("@far//:defs.bzl", "go_toolchains")\n\ngo_toolchains(name = "x")\n'
    files = {
        "t/BUILD": f"<<{call}|>>",
        "u/BUILD": f"<<|{call}>>",
        "WORKSPACE": 'register_toolchains("//t:all")\n',
    }
    outcome = check(root, move("//t:x", "//u:x"), files)
    assert "//t:x" in [each.subject for each in outcome.steps[0].proposal.unchecked]


def test_the_tool_of_an_aspect_in_bazelrc_must_stay_visible(root):
    files = {
        "t/BUILD": 'filegroup(name = "tool")\n',
        "t/a.bzl": ASPECT % ":tool",
        "u/BUILD": 'filegroup(name = "hidden")\n',
        ".bazelrc": "build --aspects=//t:a.bzl%a\n",
    }
    check(root, swap("//t:tool", "//u:hidden"), files, refused="visible to this aspect")
    files |= {
        "t/BUILD": '<<filegroup(name = "tool")\n|>>',
        "t/a.bzl": ASPECT % "<<|//u>>:tool",
        "u/BUILD": '<<|filegroup(\n    name = "tool",\n    visibility = ["//t:__pkg__"],\n)\n>>',
    }
    check(root, move("//t:tool", "//u:tool"), files)


def test_paths_in_options_and_in_computed_text_follow_a_tree(root):
    files = {
        "<<p|q>>/m.bzl": 'def t(name):\n    native.sh_test(name = name, srcs = ["t.sh"], args = [\n'
        '        native.package_name() + "/t.sh", "<<p|q>>/t.sh", "-DX=" + native.package_name()\n'
        "    ])\n",
        "<<p|q>>/BUILD": 'load(":m.bzl", "t")\nt(name = "t")\n',
        "<<p|q>>/t.sh": "",
        ".bazelrc": "build --copt=-I<<p|q>> --test_arg=<<p|q>>/t.sh\n",
    }
    check(root, move("//p/...", "//q/..."), files)


def test_a_swap_changes_a_location_and_a_path_in_one_command(root):
    files = {
        "p/BUILD": '[sh_binary(name = n, srcs = ["m.sh"]) for n in ("old", "new")]\n'
        'genrule(name = "g", tools = [":<<old|new>>"], outs = ["o"],\n'
        '        cmd = "$(location :<<old|new>>) $(BINDIR)/p/<<old|new>>")\n',
        "p/m.sh": "",
    }
    check(root, swap("//p:old", "//p:new"), files)


def test_a_file_is_known_by_its_name_alone(root):
    files = {
        "p/BUILD": 'cc_test(name = "t", srcs = ["t.cc"], data = glob(["*/*.txt"]))\n',
        "p/in/<<a|b>>.txt": "",
        "p/in/z.txt": "",
        "p/t.cc": 'auto path = Join("p/in/", "<<a|b>>.txt");\n',
    }
    check(root, move("//p:in/a.txt", "//p:in/b.txt"), files)
    _, after = states(files)
    after.pop("p/in/a.txt")
    check(root, move("//p:in/b.txt", "//p:out/b.txt"), after, refused="p/t.cc:1:28")


def test_runfiles_follow_the_name_of_their_repository(root):
    files = {
        "WORKSPACE": 'workspace(name = "<<us|we>>")\nhttp_archive(name = "<<old|new>>")\n',
        "p/BUILD": 'sh_test(name = "t", srcs = ["t.sh"], data = ["a", "@<<old|new>>//b:c"])\n',
        "p/a": "",
        "p/t.sh": "external/<<old|new>>/b/c ../<<old|new>>/b/c $TEST_SRCDIR/<<us|we>>/p/a us/z\n",
    }
    check(root, 'op = "move"\nnames = {"@old//..." = "@new//...", "@us//..." = "@we//..."}', files)


def test_the_path_of_a_local_repositorys_file_follows(root):
    files = {
        "WORKSPACE": 'local_repository(name = "ext", path = "far/e")\n',
        "far/e/WORKSPACE": "",
        "far/e/lib/BUILD": 'exports_files(["<<a|b>>.txt"])\n',
        "far/e/lib/<<a|b>>.txt": "",
        "p/BUILD": 'genrule(name = "g", srcs = ["t.sh", "@ext//lib:<<a|b>>.txt"], outs = ["o"],\n'
        '        cmd = "cat external/ext/lib/<<a|b>>.txt")\n',
        "p/t.sh": "cat ../ext/lib/<<a|b>>.txt $TEST_SRCDIR/ext/lib/<<a|b>>.txt\n",
    }
    check(root, move("@ext//lib:a.txt", "@ext//lib:b.txt"), files)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"m"', '"n"'),
        ('"1"', '"2"'),
        (', repo_name = "r"', ""),
        ("bazel_dep", "# bazel_dep"),
        ("bazel_dep", 'bazel_dep(name = "n")\nbazel_dep'),
    ],
)
def test_a_module_must_be_declared_as_asked(root, right, wrong):
    write_workspace(root, {"MODULE.bazel": 'bazel_dep(name = "a", version = "1")\n'})
    step = b'[[step]]\nop = "add_bazel_dep"\nname = "m"\nversion = "1"\nrepo_name = "r"'
    outcome = plan_migration(Workspace(root), parse_migration("m.toml", step))
    assert not outcome.blocked
    proposal = outcome.steps[0].proposal
    edits = [edit._replace(text=edit.text.replace(right, wrong)) for edit in proposal.edits]
    with pytest.raises(BuildgraphError, match="not declare m as asked"):
        prove(Draft.of(Workspace(root)), replace(proposal, edits=edits))


def test_a_later_step_cannot_hide_the_tool_of_an_aspect_in_bazelrc(root):
    files = {
        ".bazelrc": "build --aspects=//t:a.bzl%a\n",
        "t/BUILD": "",
        "t/a.bzl": ASPECT % "//u:tool",
        "u/BUILD": 'filegroup(name = "tool", visibility = ["//t:__pkg__"])\n',
    }
    step = 'op = "remove_attr"\nattr = "visibility"\nwhere = "//u:tool"'
    check_step(root, step, files, refused="visible to this aspect")


def test_a_computed_reference_changes_by_a_piece_that_nothing_else_needs(root):
    files = {
        "WORKSPACE": 'load("//t:n.bzl", "N")\nregister_toolchains("//t:<<a|b>>_" + N)\n',
        "t/n.bzl": 'N = "x"\n',
        "t/BUILD": ANY + 'any(name = "<<a|b>>_x")\n',
    }
    check(root, move("//t:a_x", "//t:b_x"), files)
    files = {
        "WORKSPACE": 'load("//t:n.bzl", "N")\nregister_toolchains("//t:a_" + N)\n',
        "t/BUILD": ANY + 'load(":n.bzl", "N")\nany(name = "a_x")\nany(name = "c_" + N)\n',
    }
    check(root, move("//t:a_x", "//t:a_y"), files, refused="also declare or remove //t:c_")


def test_what_dangled_before_does_not_stop_a_move(root):
    files = {
        "WORKSPACE": 'register_toolchains("//<<t|u>>:none", "//<<t|u>>/none/...")\n',
        "<<t|u>>/BUILD": 'filegroup(name = "x")\n',
        "<<t|u>>/a.bzl": ASPECT % ":none",
        "v/BUILD": "",
        "v/b.bzl": ASPECT % "//<<t|u>>:none",
    }
    check(root, move("//t/...", "//u/..."), files)


def test_a_dangling_reference_is_reported_once(root):
    rule = 'platform(name = "p")\n'
    files = {".bazelrc": "build --platforms=//t:p\n", "t/BUILD": rule, "t/a.bzl": ASPECT % ":p"}
    write_workspace(root, files | {"WORKSPACE": ""})
    edit = Edit(Span("t/BUILD", 0, len(rule)), "")
    with pytest.raises(BuildgraphError) as error:
        prove(Draft.of(Workspace(root)), Proposal([edit], intent=Intent(removed={"//t:p"})))
    assert sorted(each.span.path for each in error.value.diagnostics) == [".bazelrc", "t/a.bzl"]
