"""Imports follow a step that changes the names under which a rule provides its files."""

import pytest

from tests.support.migration import check_step

_BUILD = """proto_library(name = "a", srcs = ["a.proto"]%s)

proto_library(name = "m", srcs = ["m.proto"])

proto_library(name = "user", srcs = ["user.proto"], deps = [":a", ":m"])

cc_proto_library(name = "a_cc", deps = [":a"])

cc_library(name = "c", srcs = ["c.cc"], deps = [":a_cc"])
"""


def files(attributes, folder):
    names = sorted([f"{folder}a.proto", "p/m.proto"])
    return {
        "p/BUILD": _BUILD % attributes,
        "p/a.proto": "",
        "p/m.proto": "",
        "p/user.proto": "".join(f'import "{x}";{" // A." * ("/m." not in x)}\r\n' for x in names),
        "p/c.cc": f'#include "{folder}a.pb.h"\n',
    }


def step(op, **keys):
    lines = "".join(f'{key.rstrip("_")} = "{value}"\n' for key, value in keys.items())
    return f'[[step]]\nop = "{op}"\n{lines}'


PREFIXED, STRIPPED = ', import_prefix = "v1"', ', strip_import_prefix = "/p"'
SET = step("set_attr", attr="import_prefix", value="v1", where="//p:a")


@pytest.mark.parametrize(
    ("steps", "before", "after"),
    [
        (SET, ("", "p/"), (PREFIXED, "v1/p/")),
        (SET, (PREFIXED.replace("v1", "a/b"), "a/b/p/"), (PREFIXED, "v1/p/")),
        (step("remove_attr", attr="import_prefix"), (PREFIXED, "v1/p/"), ("", "p/")),
        (step("remove_attr", attr="strip_import_prefix"), (STRIPPED, ""), ("", "p/")),
        (
            step("set_attr", attr="strip_import_prefix", value="/p", where="//p:a"),
            ("", "p/"),
            (STRIPPED, ""),
        ),
        (
            step("remove_attr", attr="strip_import_prefix") + SET,
            (STRIPPED, ""),
            (PREFIXED, "v1/p/"),
        ),
    ],
)
def test_a_proto_and_its_header_follow(root, steps, before, after):
    check_step(root, steps, files(*before), files(*after))


def test_a_name_that_another_file_has_is_refused(root):
    before = files(', import_prefix = "v1"', "v1/p/")
    before["p/BUILD"] = before["p/BUILD"].replace('["m.proto"]', '["p/a.proto"]' + STRIPPED)
    before |= {"p/p/a.proto": "", "p/user.proto": 'import "p/a.proto";\nimport "v1/p/a.proto";\n'}
    check_step(root, step("remove_attr", attr="import_prefix"), before, refused="p/user.proto:")


_HEADER = """cc_library(name = "h", hdrs = ["h.h"]%s)

cc_library(name = "c", srcs = ["c.cc"], deps = [":h"])
"""


@pytest.mark.parametrize(
    ("more", "name"), [("", "p/h.h"), (step("replace_include", from_="x/h.h", to="h.h"), "h.h")]
)
def test_an_include_follows_unless_the_next_step_mends_it(root, more, name):
    before = {"p/BUILD": _HEADER % ', include_prefix = "x"', "p/h.h": ""}
    check_step(
        root,
        step("remove_attr", attr="include_prefix") + more,
        before | {"p/c.cc": '#include "x/h.h"\n'},
        {"p/BUILD": _HEADER % "", "p/c.cc": f'#include "{name}"\n'},
    )
