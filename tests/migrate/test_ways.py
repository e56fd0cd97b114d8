"""Every step that edits a value, over every way to write one."""

import re
from collections import Counter
from typing import NamedTuple

import pytest

from buildgraph.edit.attributes.facts import SELECT, facts_of
from buildgraph.migrate.engine import plan_migration
from buildgraph.migrate.file import parse_migration
from tests.migrate.ways import COMPUTED, WHOLE
from tests.support.migration import check_step, problems

LIBRARIES = {
    "lib/BUILD": 'package(default_visibility = ["//visibility:public"])\n'
    '[cc_library(name = name) for name in ["gl", "hl", "json", "log", "vulkan"]]\n',
    "config/BUILD": 'config_setting(name = "opt", values = {"compilation_mode": "opt"})\n',
}
A = 'where = "//t:a"'
DEPS, FLAGS = ("deps", "//lib:"), ("copts", "-D")
SELECTING = 'select({"//config:opt": ["-Dgl"], "//conditions:default": ["-Djson"]})'


class Case(NamedTuple):
    keys: str
    attribute: str
    prefix: str
    expected: object
    """The stems of the entries afterwards, or else the value."""
    stem: str = ""
    """If given, the files must be what they would be with this in the place of `gl`."""
    value: str = ""
    """The code of a value that is no list of strings."""
    result: str = ""
    """The attribute that has the value afterwards, if that is another."""


CASES = {
    "replace_dep": Case('from = "//lib:gl"; to = "//lib:hl"', *DEPS, ["hl", "json"], "hl"),
    "move": Case('from = "//lib:gl"; to = "//lib:il"', *DEPS, ["il", "json"], "il"),
    "add_dep": Case(f'label = "//lib:log"; {A}', *DEPS, ["gl", "json", "log"]),
    "remove_dep": Case('label = "//lib:gl"', *DEPS, ["json"]),
    "add_value": Case(f'attr = "copts"; value = "-Dlog"; {A}', *FLAGS, ["gl", "json", "log"]),
    "add_value, to nothing": Case(
        f'attr = "copts"; value = "-Dlog"; {A}', *FLAGS, ["log"], value="[]"
    ),
    "remove_value": Case('attr = "copts"; value = "-Dgl"', *FLAGS, ["json"]),
    "replace_value": Case(
        'attr = "copts"; from = "-Dgl"; to = "-Dhl"', *FLAGS, ["hl", "json"], "hl"
    ),
    "replace_value, a label": Case(
        'attr = "deps"; from = "//lib:gl"; to = "//lib:hl"', *DEPS, ["hl", "json"], "hl"
    ),
    "set_attr": Case(f'attr = "copts"; value = ["-Dlog"]; {A}', *FLAGS, ["log"]),
    "set_attr, a flag": Case(
        f'attr = "alwayslink"; value = true; {A}', "alwayslink", "", True, value="False"
    ),
    "remove_attr": Case(f'attr = "copts"; {A}', *FLAGS, []),
    "rename_attr": Case(
        f'from = "copts"; to = "linkopts"; {A}', *FLAGS, ["gl", "json"], result="linkopts"
    ),
    "resolve_select": Case(
        'setting = "//config:opt"; value = true', *FLAGS, ["gl"], value=SELECTING
    ),
}

ONE_CALL_FOR_BOTH = {name for name in WHOLE if "table" in name or name == "zipped lists"}
REFUSED = {
    # The two targets share the keyword, and only one of them is selected.
    "rename_attr": ONE_CALL_FOR_BOTH - {"table of arguments", "table with optional keys"}
    | {"macro argument", "positional argument", "macro default"},
    "remove_attr": {"macro default"},
    # No argument says this, and the macro's parameter may not give way to a constant.
    "set_attr": {"pieces that a macro is given"},
}


def rendered(way, case, stem="gl"):
    entries = '["PREFIXSTEM", "PREFIXjson"]'
    other = '["PREFIXvulkan"]' if case.prefix else case.value
    texts = {"VALUE": case.value or entries, "OTHER": other}
    words = {"ATTR": case.attribute, "PREFIX": case.prefix, "STEM": stem}
    for table in (texts, words):
        pattern = re.compile("|".join(table))
        way = {path: pattern.sub(lambda m, t=table: t[m[0]], text) for path, text in way.items()}
    return way


def variables(text):
    return Counter(re.findall(r"(?<![\w\"])(?:n|ns|r|v|kw|rows)\b(?! =)", text))


@pytest.mark.parametrize(
    ("step", "way"),
    [
        (step, way)
        for step, case in CASES.items()
        for way in (*WHOLE, *([] if case.value else COMPUTED))
    ],
)
def test_step_and_way(make_workspace, step, way):
    case, template = CASES[step], (WHOLE | COMPUTED)[way]
    files = rendered(template, case)
    before = make_workspace(LIBRARIES | files)
    text = f'[[step]]\nop = "{step.partition(",")[0]}"\n' + case.keys.replace("; ", "\n")
    migration = parse_migration("migration.toml", text.encode())
    outcome = plan_migration(before, migration)

    assert outcome.blocked == (way in REFUSED.get(step, ())), problems(outcome)
    if outcome.blocked:
        assert re.match(r"t/(BUILD|defs\.bzl):\d+", problems(outcome))
        return
    after = outcome.draft.workspace
    value = after.target("//t:a").value(case.result or case.attribute)
    if case.prefix:
        entries = [fact.entry for fact in facts_of(value) if fact.entry != SELECT]
        assert sorted(entries) == [case.prefix + stem for stem in case.expected]
    else:
        assert value == case.expected
    assert after.target("//t:b").attrs == before.target("//t:b").attrs
    now = {path: after.read_text(path) for path in files}
    if case.stem:
        assert now == rendered(template, case, case.stem)
    elif step != "remove_attr" and (way in WHOLE or "given" in way):
        assert all(variables(files[path]) <= variables(now[path]) for path in files), now
    assert plan_migration(after, migration).is_done


def test_a_label_whose_package_and_name_are_both_pieces(root):
    user = 'filegroup(name = "u", srcs = ["//%s:%s" % (p, n) for p, n in [{}, ("a", "kept")]])\n'
    group = 'filegroup(name = "{}", visibility = ["//visibility:public"])\n'
    before = {"a/BUILD": group.format("old") + group.format("kept"), "b/BUILD": group.format("new")}
    before["u/BUILD"] = user.format('("a", "old")')
    step = 'op = "replace_dep"\nfrom = "//a:old"\nto = "//b:new"'
    check_step(root, step, before, {"u/BUILD": user.format('("b", "new")')})


def test_a_flag_in_a_row_that_a_helper_makes(root):
    build = """load(":row.bzl", "row")
ROWS = [row(name = "a", keep = False), row(name = "b", keep = {})]
[cc_library(name = each.name, alwayslink = each.keep) for each in ROWS]
"""
    helper = "def row(name, keep):\n    return struct(name = name, keep = keep)\n"
    step = 'op = "set_attr"\nattr = "alwayslink"\nvalue = true\nwhere = "//u:b"'
    before = {"u/BUILD": build.format(False), "u/row.bzl": helper}
    check_step(root, step, before, {"u/BUILD": build.format(True)})
