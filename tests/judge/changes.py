"""Random changes to a generated workspace.

A change is `sound` if the workspace was made so that it can be done. The others are drawn blindly,
and most would break the build. Left out are those whose very purpose changes what a program
computes or links, such as the swap of one setting for another: no proof covers those.
"""

from typing import NamedTuple

from tests.judge.project import starlark

MIGRATION = "change.toml"


class Change(NamedTuple):
    command: list
    sound: bool
    steps: str = ""
    """The text of `MIGRATION`."""
    reverse: list | None = None
    deleted_tests: int | None = 0
    """None where the change itself decides."""
    proposer: list | None = None
    """A command that prints `MIGRATION`, in place of `steps`."""

    @property
    def is_proved(self):
        """Edits of C++ code other than includes are beyond the proof."""
        return "rename_symbol" not in self.steps

    def __str__(self):
        return " ".join(self.steps.split() or self.proposer or self.command)


def _migration(*steps, sound, deleted_tests=0):
    tables = (
        "[[step]]\n"
        + "".join(
            f"{key.rstrip('_')} = {str(v).lower() if isinstance(v, bool) else starlark(v)}\n"
            for key, v in step.items()
        )
        for step in steps
    )
    return Change(["migrate", MIGRATION], sound, "\n".join(tables), None, deleted_tests)


def _step(op, sound, **keys):
    return _migration({"op": op, **keys}, sound=sound)


def _move(old, new, sound=True):
    command = ["move", "--adjust-globs"]
    return Change([*command, old, new], sound, reverse=[*command, new, old])


def _other_folder(project, thing, dice):
    folders = [*project.folders, "fresh", f"{thing.folder}/inner"]
    return dice.choice([folder for folder in folders if folder != thing.folder])


def _targets(project):
    return [thing for thing in project.things if not thing.is_file]


def _files(project):
    return [thing for thing in project.things if thing.is_file]


def _not_sources(project):
    """To take a source away is to ask for a library without its definitions."""
    return [thing for thing in project.things if thing.role != "source"]


def rename_target(project, dice):
    thing = dice.choice(_targets(project))
    return _move(thing.label, f"//{thing.folder}:{dice.choice(['renamed', thing.name + '2'])}")


def move_target(project, dice):
    thing = dice.choice(dice.choice([_targets(project), project.of_role("library")]))
    name = dice.choice([thing.name, "arrived"])
    return _move(thing.label, f"//{_other_folder(project, thing, dice)}:{name}")


def rename_file(project, dice):
    thing = dice.choice(_files(project))
    stem, _, extension = thing.label.rpartition(".")
    return _move(thing.label, f"{stem}_v2.{extension}")


def move_file(project, dice):
    thing = dice.choice(_files(project))
    new = f"//{_other_folder(project, thing, dice)}:{thing.name}"
    # Such a header has its include path from a folder of its library's package.
    return _move(thing.label, new, sound=thing.role != "nested header")


def move_tree(project, dice):
    folder = dice.choice(sorted(project.builds))
    return _move(f"//{folder}/...", dice.choice(["//moved/...", f"//src/{folder}/..."]))


def rename_repository(project, dice):
    return _move(*dice.choice([("@ext//...", "@vendored//..."), ("@judged//...", "@own//...")]))


def swap_with_includes(project, dice):
    new = project.libraries[-1]
    old = new.copy_of
    swap = {"op": "replace_dep", "from_": old.label, "to": new.label}
    includes = {"op": "replace_include", "from_": old.include_path, "to": new.include_path}
    includes["where"] = f"//... + @ext//... - {old.label}"
    return _migration(*dice.sample([swap, includes], 2), sound=True)


def swap_for_alias(project, dice):
    old = project.libraries[-1].copy_of.label
    return Change(["migrate", "--from", old, "--to", "//spare:same"], sound=True)


def swap_blindly(project, dice):
    old = dice.choice([*_not_sources(project), *project.of_role("library")])
    others = [each for each in project.things if each.role != old.role or old.role == "library"]
    new = dice.choice(dice.choice([others, project.of_role("trap")]))
    if dice.random() < 0.3:
        old = project.libraries[-1].copy_of
    return Change(["migrate", "--from", old.label, "--to", new.label], sound=False)


def delete_unused(project, dice):
    thing = dice.choice(project.of_role("leaf", "test", "trap"))
    step = {"op": "delete", "target": thing.label}
    return _migration(step, sound=True, deleted_tests=int(thing.role == "test"))


def delete_blindly(project, dice):
    thing = dice.choice(_not_sources(project))
    step = {"op": "delete", "file" if thing.is_file else "target": thing.label}
    return _migration(step, sound=False, deleted_tests=int(thing.role == "test"))


def edit_soundly(project, dice):
    index = dice.randrange(1, len(project.libraries) - 1)
    library, base = project.libraries[index], project.libraries[0]
    where = library.label
    options = [
        _step("add_dep", True, label=base.label, where=where),
        _step("add_value", True, attr="copts", value="-Wextra", where=where),
        _step("add_value", True, attr="tags", value="small", where="kind(cc_test, //...)"),
        _step("set_attr", True, attr="linkstatic", value=True, where=where),
        _step("set_attr", True, attr="visibility", value=["//visibility:public"], where=where),
        _step("replace_value", True, attr="tags", from_="reviewed", to="approved"),
        _step("remove_value", True, attr="tags", value="reviewed"),
        _step("remove_attr", True, attr="tags", where="kind(cc_library, //...)"),
        _step("rename_bzl_symbol", True, file="//tools:macros.bzl", from_="module", to="component"),
        _step("rename_symbol", True, from_="hook", to="entry"),
        _step("resolve_select", True, setting="//flags:fast", value=True),
        _step("resolve_select", True, setting="//flags:tracing", value=False),
        _step("replace_rule", True, from_="cc_binary", to="cc_binary", load=_RULES_CC),
    ]
    for user in project.libraries:
        options += [_step("remove_dep", True, label=x.label, where=user.label) for x in user.unused]
    return dice.choice(options)


def edit_blindly(project, dice):
    thing, other = dice.choice(_targets(project)), dice.choice(_targets(project))
    library, used = dice.choice(project.libraries), dice.choice(project.libraries)
    program = dice.choice(project.of_role("program", "data")).label
    where = library.label
    options = [
        _step("add_dep", False, label=other.label, where=where),
        _step("add_dep", False, label=used.label, where=where),
        _step("remove_dep", False, label=used.label),
        _step("remove_dep", False, label=program),
        _step("remove_value", False, attr=["tools", "srcs"], value=program),
        _step("set_attr", False, attr="testonly", value=True, where=thing.label),
        _step("remove_attr", False, attr="visibility", where=thing.label),
        _step("remove_attr", False, attr=dice.choice(_INCLUDE_ATTRIBUTES), where=where),
        _step("rename_attr", False, from_="deps", to="implementation_deps", where=where),
        _step("replace_include", False, from_=library.include_path, to="absent/header.h"),
    ]
    return dice.choice(options)


def fix(project, dice):
    checks = dice.choice(["unused-dep", "missing-dep", "missing-dep,unused-dep"])
    return Change(["check", "--select", checks, "--fix"], sound=False)


_RULES_CC = "@rules_cc//cc:defs.bzl"
_INCLUDE_ATTRIBUTES = ["deps", "hdrs", "includes", "include_prefix", "strip_include_prefix"]
WEIGHTS = {
    rename_target: 10,
    move_target: 16,
    rename_file: 6,
    move_file: 8,
    move_tree: 8,
    rename_repository: 2,
    swap_with_includes: 4,
    swap_for_alias: 2,
    swap_blindly: 10,
    delete_unused: 3,
    delete_blindly: 6,
    edit_soundly: 11,
    edit_blindly: 10,
    fix: 4,
}


def random_change(project, dice, weights):
    (kind,) = dice.choices(list(weights), list(weights.values()))
    return kind(project, dice)
