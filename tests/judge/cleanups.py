"""Random deletions of targets and repositories, tightenings of visibility, and bulk renamings."""

from tests.judge.changes import Change


def _tree(project, dice):
    return f"//{dice.choice(sorted(project.builds))}/..."


def delete_what_is_unused(project, dice):
    pattern = dice.choice(["//...", "//...", _tree(project, dice)])
    roots = f"kind(binary, //...) + {dice.choice(project.libraries).label}"
    options = dice.choice([[], ["--keep-files"], ["--roots", roots]])
    return Change(["unused", pattern, "--delete", *options], True, deleted_tests=None)


def delete_by_query(project, dice):
    """With all its users, which a query finds only where they are attributes."""
    label = dice.choice([each for each in project.things if not each.is_file]).label
    where = f"kind(rule, rdeps(//..., {label}))"
    if dice.random() < 0.3:
        where = dice.choice([label, _tree(project, dice)])
    words = [f"where={where}", f"with_files={dice.random() < 0.7}"]
    return Change(["edit", "delete", *words], False, deleted_tests=None)


def delete_trees(project, dice):
    trees = {_tree(project, dice), dice.choice(["//spare/...", "//plugin/...", "//next/..."])}
    key = dice.choice(["file", "target"])
    return Change(
        ["edit", "delete", *(f"{key}={x}" for x in sorted(trees))], False, deleted_tests=None
    )


def delete_repositories(project, dice):
    return Change(["check", "--select", "unused-repository", "--fix"], True)


def tighten(project, dice):
    where = dice.choice(["//...", _tree(project, dice), dice.choice(project.libraries).label])
    return Change(["edit", "tighten_visibility", f"where={where}"], True)


def rename_parameter(project, dice):
    function, old = dice.choice([("module", "deps"), ("module", "copts"), ("unit", "subject")])
    new = dice.choice(["libs", "libs", "options", "hdrs", "srcs"])
    words = ["file=//tools:macros.bzl", f"function={function}", f"from={old}", f"to={new}"]
    return Change(["edit", "rename_bzl_parameter", *words], new in ("libs", "options"))


def swap_patterns(project, dice):
    if dice.random() < 0.4:
        return Change(
            ["migrate", "--from", _tree(project, dice), "--to", _tree(project, dice)], False
        )
    old = project.libraries[-1].copy_of
    words = [
        f"pattern=//{old.folder}:({old.name})",
        dice.choice([r"to=//next:new_\1", "to=//spare:same"]),
    ]
    return Change(["edit", "replace_dep", *words], False)


def move_with_mentions(project, dice):
    old = _tree(project, dice)
    return Change(["move", "--adjust-globs", old, f"//src/{old[2:]}", "--mentions", "*"], True)


CLEANUPS = {
    delete_what_is_unused: 6,
    delete_by_query: 6,
    delete_trees: 3,
    delete_repositories: 1,
    tighten: 5,
    rename_parameter: 2,
    swap_patterns: 2,
    move_with_mentions: 1,
}
