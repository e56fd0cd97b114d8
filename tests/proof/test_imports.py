import pytest

from buildgraph.edit.draft import Draft
from buildgraph.edit.proposal import Proposal
from buildgraph.migrate.engine import plan_migration
from buildgraph.migrate.file import parse_migration
from buildgraph.text.edits import Edit
from buildgraph.validate.delta import Delta
from buildgraph.validate.fault import FaultKind
from buildgraph.validate.validators import find_faults
from tests.support.migration import problems

LIBRARIES = """
config_setting(name = "arm", values = {"cpu": "arm"})
config_setting(name = "x86", values = {"cpu": "k8"})
cc_library(name = "old", hdrs = ["old.h"])
cc_library(name = "new", hdrs = ["new.h"], deps = ["@far//:base"])
cc_library(name = "wrapper", deps = [":old"])
cc_library(name = "hiding", hdrs = ["new.h"], implementation_deps = [":old"])
cc_library(name = "one", hdrs = ["one/conf.h"], includes = ["one"])
cc_library(name = "two", hdrs = ["two/conf.h", "two/time.h"], includes = ["two"])
cc_library(name = "loose", hdrs = ["loose.h"])
alias(name = "partly", actual = select({":arm": ":wrapper", ":x86": ":new"}))
proto_library(name = "a_proto", srcs = ["a.proto"])
proto_library(name = "b_proto", srcs = ["b.proto"], deps = [":a_proto"])
cc_proto_library(name = "a_cc", deps = [":a_proto"])
"""
FILES = {
    **{f"p/{x}": "" for x in ("old.h", "new.h", "one/conf.h", "two/conf.h", "two/time.h")},
    "p/a.proto": "",
    "p/b.proto": 'import "p/a.proto";',
    "p/loose.h": '#include "p/old.h"\n',
}
OLD, CONF = '#include "p/old.h"\n', "#include <conf.h>\n"
GUARDED = f"#ifdef ARM\n{OLD}#endif\n"
ON_ARM = 'deps = select({":arm": [":old"], ":x86": []})'
ON_BOTH = 'deps = select({":arm": [":old"], ":x86": [":old"]})'
CUT_OFF = "p/u.cc:1:10: //p:u includes p/old.h, which none of its dependencies would provide"


def step(op, where="//p:u", **keys):
    lines = (f"{key.rstrip('_')} = {value!r}\n" for key, value in keys.items())
    return f'[[step]]\nop = "{op}"\n{"".join(lines)}' + f'where = "{where}"\n' * bool(where)


def swap(old, new):
    return step("replace_dep", from_=f"//p:{old}", to=new if "@" in new else f"//p:{new}")


def remove(name, where="//p:u"):
    return step("remove_dep", where, label=f"//p:{name}")


def replace(old, new):
    return step("replace_include", from_=old, to=new)


@pytest.fixture
def plan(make_workspace):
    def run(steps, attributes, source, more="", files=()):
        build = f'{LIBRARIES}cc_library(name = "u", srcs = ["u.cc"], {attributes})\n{more}'
        workspace = make_workspace({**FILES, "p/BUILD": build, "p/u.cc": source, **dict(files)})
        return plan_migration(workspace, parse_migration("m.toml", steps.encode()))

    return run


@pytest.mark.parametrize(
    ("steps", "attributes", "source", "said"),
    [
        (swap("old", "new"), 'deps = [":old"]', OLD, CUT_OFF),
        (swap("old", "hiding"), 'deps = [":old"]', OLD, CUT_OFF),
        (swap("old", "partly"), 'deps = [":old"]', OLD, "only some configurations"),
        (swap("old", "new"), ON_ARM, GUARDED, "p/u.cc:2"),
        (remove("wrapper"), 'deps = [":wrapper"]', OLD, CUT_OFF),
        (remove("old"), 'implementation_deps = [":old"]', '#include "old.h"', "p/u.cc:1"),
        (remove("old"), 'deps = [":old"]', '#if __has_include("p/old.h")\n#endif', "p/u.cc:1"),
        (remove("old"), 'deps = [":old"]', '#define H "p/old.h"\n#include H', "p/u.cc:1"),
        (remove("old"), 'deps = [":old"], copts = ["-include", "p/old.h"]', "", "p/old.h"),
        (remove("old"), 'deps = [":loose", ":old"]', '#include "p/loose.h"', "p/loose.h:1"),
        (remove("a_cc"), 'deps = [":a_cc"]', '#include "p/a.pb.h"', "p/u.cc:1"),
        (remove("a_proto", "//p:b_proto"), "", "", "//p:b_proto imports p/a.proto"),
        (remove("one"), 'deps = [":one", ":two"]', CONF, "would get p/two/conf.h"),
        (step("add_dep", label="//p:one"), 'deps = [":two"]', CONF, "would get p/one/conf.h"),
        (step("add_dep", label="//p:two"), "", "#include <time.h>", "would get p/two/time.h"),
        (
            step("remove_value", attr="deps", value="//p:old", branch="//p:x86"),
            ON_BOTH,
            OLD,
            "p/u.cc:1",
        ),
        (step("remove_attr", "//p:one", attr="includes"), 'deps = [":one"]', CONF, "no longer"),
        (
            step("set_attr", "//p:old", attr="hdrs", value=[]),
            'deps = [":wrapper"]',
            OLD,
            CUT_OFF,
        ),
        (
            step("remove_attr", attr="copts"),
            'deps = [":old"], copts = ["-Ip"]',
            "#include <old.h>",
            "p/u.cc:1",
        ),
        (
            step("rename_attr", "//p:wrapper", from_="deps", to="implementation_deps"),
            'deps = [":wrapper"]',
            OLD,
            CUT_OFF,
        ),
        (replace("p/old.h", "p/new.h"), 'deps = [":old"]', OLD, "//p:new or //p:hiding provides"),
        (replace("p/old.h", "p/nwe.h"), 'deps = [":old"]', OLD, "names no file"),
        (step("add_include", header="p/new.h"), "", "", "includes p/new.h"),
        (
            step("move", "", from_="//p:two/conf.h", to="//p:two/other.h"),
            'deps = select({":arm": [":one"], ":x86": [":two"]})',
            CONF,
            "p/two/other.h",
        ),
    ],
)
def test_a_change_that_breaks_an_import_is_refused(plan, steps, attributes, source, said):
    assert said in problems(plan(steps, attributes, source))


@pytest.mark.parametrize(
    ("steps", "attributes", "source"),
    [
        (swap("old", "wrapper"), 'deps = [":old"]', OLD),
        (swap("one", "two"), 'deps = [":one"]', CONF),
        (swap("old", "new") + replace("p/old.h", "p/new.h"), 'deps = [":old"]', OLD),
        (replace("p/old.h", "p/new.h") + swap("old", "new"), 'deps = [":old"]', OLD),
        (remove("old") + step("remove_include", header="p/old.h"), 'deps = [":old"]', OLD),
        (remove("old"), 'deps = [":old", ":wrapper"]', OLD),
        (remove("old"), 'deps = [":old"]', f"// {OLD}#if 0\n{OLD}#endif\n"),
        (remove("old"), 'deps = [":loose", ":old"]', ""),
        (remove("two"), 'deps = [":one", ":two"]', CONF),
        (remove("new"), 'deps = [":new"]', OLD),
        (step("add_dep", label="//p:two"), 'deps = [":one"]', CONF),
        (step("add_dep", label="//p:one"), "", CONF),
        (step("move", "", from_="//p:u.cc", to="//p:v.cc"), ON_ARM, GUARDED),
        (step("move", "", from_="//p:old.h", to="//p:bold.h"), ON_ARM, GUARDED),
        (replace("p/old.h", "<optional>"), 'deps = [":old"]', OLD),
        ('[[step]]\nop = "resolve_select"\nsetting = "//p:arm"\nvalue = false', ON_ARM, GUARDED),
    ],
)
def test_a_sound_change_is_proved(plan, steps, attributes, source):
    declared = {"WORKSPACE": 'local_repository(name = "far", path = "../absent")'}
    outcome = plan(steps, attributes, source, files=declared)
    assert problems(outcome) == ""
    assert {each.subject for each in outcome.unchecked} <= {"the edited code"}
    assert outcome.changes


def test_a_user_far_above_the_change_is_proved(plan):
    files = {
        "q/BUILD": 'cc_test(name = "t", srcs = [":srcs"], deps = ["//p:mid"])\n'
        'filegroup(name = "srcs", srcs = ["t.cc"])',
        "q/t.cc": OLD,
    }
    middle = 'alias(name = "mid", actual = ":u", visibility = ["//q:__pkg__"])'
    assert "q/t.cc:1" in problems(plan(remove("old"), 'deps = [":old"]', "", middle, files))


@pytest.mark.parametrize("including", ["a", "z"])
def test_a_header_is_proved_for_the_one_of_two_like_users_that_includes_it(plan, including):
    user = 'cc_library(name = "{0}", srcs = ["{0}.cc"], deps = [":u", ":loose"])\n'
    files = {f"p/{x}.cc": '#include "p/loose.h"\n' * (x == including) for x in "az"}
    users = user.format("a") + user.format("z")
    said = problems(plan(remove("old"), 'deps = [":old"]', "", users, files))
    assert f"p/loose.h:1:10: //p:{including} includes p/old.h" in said


def test_the_include_options_of_bazelrc_count(plan):
    files = {".bazelrc": "build --copt=-isystem --copt=."}
    outcome = plan(remove("old"), 'deps = [":old"]', "#include <p/old.h>", files=files)
    assert CUT_OFF in problems(outcome)


@pytest.mark.parametrize(
    ("steps", "attributes", "source", "more", "subject"),
    [
        (swap("old", "@far//:old"), 'deps = [":old"]', OLD, "", "includes of p/old.h"),
        (remove("old"), 'deps = [":old"]', "#include NAME", "", "p/u.cc"),
        (
            step("rename_symbol", from_="a::f", to="a::g"),
            "",
            "int b = a::f() + c.f();\nusing namespace a;\nint d = f();",
            "",
            "p/u.cc",
        ),
        (
            remove("old", "//p:rs"),
            "",
            "",
            'sh_library(name = "rs", srcs = ["a.rs"], deps = [":old"])',
            "//p:rs",
        ),
    ],
)
def test_what_cannot_be_read_is_named(plan, steps, attributes, source, more, subject):
    outcome = plan(steps, attributes, source, more)
    assert not outcome.blocked, problems(outcome)
    assert subject in [each.subject for each in outcome.unchecked]


def test_the_step_that_a_refused_swap_gives_mends_it(cli, root):
    files = {
        "p/BUILD": 'cc_library(name = "old", hdrs = ["old.h"])\n'
        'cc_library(name = "new", hdrs = ["inc/aid.h", "inc/bold.h"], include_prefix = "n")\n'
        'cc_library(name = "u", srcs = ["u.cc"], deps = [":old"])\n',
        **dict.fromkeys(["p/old.h", "p/inc/aid.h", "p/inc/bold.h"], ""),
        "p/u.cc": OLD,
    }
    refused = cli("migrate --from //p:old --to //p:new", files)
    assert refused.exit == 1
    labels = cli("migrate --from //p:old --to //p:new --labels-only --dry-run")
    assert (labels.exit, "Not proved: includes (--labels-only)" in labels.err) == (0, True)

    advice = "[[step]]" + (refused.out + refused.err).partition("[[step]]")[2]
    (root / "m.toml").write_text(swap("old", "new") + advice.partition("Refused")[0])
    assert cli("migrate m.toml").exit == 0
    assert (root / "p/u.cc").read_text() == '#include "n/inc/bold.h"\n'


@pytest.mark.parametrize("text", [OLD, '#include "p/new.h"\n', "#include <p/gone.h>\n", ""])
def test_a_move_whose_include_is_wrong_is_refused(make_workspace, text):
    build = 'cc_library(name = "u", srcs = ["u.cc", "new.h"] + glob(["*ld.h"]))'
    workspace = make_workspace({"p/BUILD": build, "p/u.cc": OLD, "p/old.h": "", "p/new.h": ""})

    def faults(text):
        edit = Edit(Edit.insert("p/u.cc", 0, "").span._replace(end=len(OLD)), text)
        draft = Draft.of(workspace).applied(Proposal([edit], moved={"p/old.h": "p/bold.h"}))
        return find_faults(Delta(draft).region, [FaultKind.IMPORT])

    assert not faults('#include "p/bold.h"\n')
    assert [fault.span.path for fault in faults(text)] == ["p/u.cc"]


def test_a_library_in_every_branch_is_always_there(plan):
    attributes = ON_BOTH.replace("= ", '= [":wrapper"] + ', 1)
    assert not problems(plan(remove("wrapper"), attributes, OLD))
