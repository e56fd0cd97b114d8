"""How often a step loads a package must not depend on how many targets the package has."""

import pytest

from buildgraph.edit.planner.experiments import Experiments
from tests.migrate.steps.cases import macro, run

TARGETS = 40


@pytest.fixture
def experiments(monkeypatch):
    made, edited = [], Experiments.run

    def counted(self, changes, *others):
        made.append(changes)
        return edited(self, changes, *others)

    monkeypatch.setattr(Experiments, "run", counted)
    return made


def test_targets_that_want_different_values_in_one_macro(root, experiments):
    defs = macro("", 'native.cc_library(name = name, **{"deps": [name + ".a"«→, "//lib:log"»]})')
    build = "".join(f'macro(name = "t{n}")\n' for n in range(TARGETS))
    step = 'op = "add_dep"; label = "//lib:log"; where = "//t:all"'
    run(root, step, build=build, defs=defs)
    assert len(experiments) < 5


def test_one_of_two_changes_to_each_call_does_harm(root, experiments):
    defs = macro(
        "tags, deps",
        "native.cc_library(name = name, tags = tags, deps = deps)",
        "native.filegroup(name = name + '_files', srcs = deps)",
    )
    call = 'macro(name = "t{}", tags = ["//lib:gl"«, "x"→»], deps = ["//lib:gl", "x"])\n'
    build = "".join(map(call.format, range(TARGETS)))
    step = 'op = "remove_value"; attr = ["tags", "deps"]; value = "x"; where = "//t:all"'
    run(root, step, build=build, defs=defs, refused="change 'srcs' of //t:t7_files", partial=True)
    assert len(experiments) < 10


def test_each_call_would_declare_another_target(root, experiments):
    defs = macro(
        "tags = []",
        "native.filegroup(name = name, tags = tags)",
        "[native.filegroup(name = name + tag) for tag in tags]",
    )
    build = "".join(f'macro(name = "t{n}", tags = [])\n' for n in range(TARGETS))
    where = " + ".join(f"//t:t{n}" for n in range(TARGETS))
    after = defs.replace("tags = tags)", 'tags = tags«→ + ["x"]»)')
    run(
        root,
        f'op = "add_value"; attr = "tags"; value = "x"; where = "{where}"',
        build=build,
        defs=after,
    )
    assert len(experiments) < 10


def test_a_macro_that_fails_on_each_edited_call(root, experiments):
    branch = '«→ + select({"//config:opt": ["//lib:log"], "//conditions:default": []})»'
    defs = macro("deps", f"native.cc_library(name = name, deps = sorted(deps){branch})")
    build = "".join(f'macro(name = "t{n}", deps = ["//lib:gl"])\n' for n in range(TARGETS))
    step = 'op = "add_dep"; label = "//lib:log"; branch = "//config:opt"; where = "//t:all"'
    run(root, step, build=build, defs=defs)
    assert len(experiments) < 15


def test_the_blame_for_a_target_that_another_call_declares(root):
    defs = macro(
        "**kwargs",
        "native.filegroup(name = name, **kwargs)",
        'if "x" in native.existing_rule("a")["tags"]:',
        '    native.filegroup(name = "extra")',
    )
    build = 'filegroup(name = "a")\nmacro(name = "b", tags = [«→"x"»])\n'
    step = 'op = "add_value"; attr = "tags"; value = "x"; where = "//t:all"'
    run(root, step, build=build, defs=defs, refused="not done for //t:a", partial=True)


def test_edits_that_do_harm_only_together_spare_those_of_other_files(root):
    defs = macro(
        "",
        'native.filegroup(name = name, tags = [«→"x"»])',
        'if all([native.existing_rule(each)["tags"] for each in ["a", "b"]]):',
        '    native.filegroup(name = "extra")',
    )
    build = 'filegroup(name = "a")\nfilegroup(name = "b")\nmacro(name = "c")\n'
    step = 'op = "add_value"; attr = "tags"; value = "x"; where = "//t:all"'
    run(root, step, build=build, defs=defs, refused="not done for //t:a", partial=True)
