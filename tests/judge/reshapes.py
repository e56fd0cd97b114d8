"""Random splits, merges, inlinings and creations."""

from tests.judge.changes import MIGRATION, Change
from tests.judge.kit import LABEL, UNITS

_GUARDS = ["guards=true", "adjust_globs=true"]


def _edit(*words, sound, new_tests=0):
    return Change(["edit", *words], sound, deleted_tests=-new_tests)


def _part(project, name, dice):
    folders = ["kit", "kit", "kit", "fresh", "kit/inner", "shop", project.folders[0]]
    return f"//{dice.choice(folders)}:{name}"


def split_soundly(project, dice):
    """A unit uses only those before it, so the first ones can always leave."""
    first, second = sorted(dice.choices(range(1, len(UNITS) + 1), k=2))
    parts = {
        _part(project, "low", dice): UNITS[:first],
        _part(project, "high", dice): UNITS[first:second],
    }
    words = [f"into.{label}={unit}.*" for label, units in parts.items() for unit in units]
    return _edit("split", f"target={LABEL}", *words, *_GUARDS, sound=True)


def split_as_proposed(project, dice):
    return Change(["migrate", MIGRATION], True, proposer=["edit", "split", f"target={LABEL}"])


def split_blindly(project, dice):
    files = dice.sample(
        [f"{x}.{suffix}" for x in UNITS for suffix in ("*", "h", "cc")], dice.randint(1, 3)
    )
    labels = [_part(project, name, dice) for name in ("low", "high")]
    words = [f"into.{dice.choice(labels)}={name}" for name in files]
    return _edit("split", f"target={LABEL}", *words, *_GUARDS[: dice.randint(0, 2)], sound=False)


def merge_libraries(project, dice):
    labels = [each.label for each in project.libraries[:-1]] + [
        LABEL,
        "//shop:middle",
        "//plugin:impl",
        "//plugin:config",
    ]
    into, *others = dice.sample(labels, dice.choice([2, 2, 2, 3]))
    words = [f"from={label}" for label in others]
    if dice.random() < 0.2:
        into, words = "//fresh:both", [f"from={into}", *words]
    return _edit("merge", *words, f"into={into}", *_GUARDS, sound=False)


def merge_soundly(project, dice):
    old, into = dice.sample(["//plugin:hook", dice.choice(["//plugin:impl", "//plugin:extra"])], 2)
    old, into = dice.choice([(old, into), ("//kit/registry", "//base")])
    return _edit("merge", f"from={old}", f"into={into}", *_GUARDS, sound=True)


def merge_trees(project, dice):
    old, new = dice.sample(sorted(project.builds), 2)
    command = ["move", f"//{old}/...", f"//{new}/...", "--merge", "--guards", "--adjust-globs"]
    return Change(command, sound=False)


def inline(project, dice):
    where = dice.choice(["//shop:all", "//shop:old_kit", "//shop:all_kit", "//spare:all", "//..."])
    return _edit("inline", f"where={where}", sound=True)


def create(project, dice):
    if dice.random() < 0.4:
        return Change(["check", "--select", "unowned-source", "--fix"], False, deleted_tests=-1)
    words = ["target=//shop:use4_test", "rule=cc_test", "attrs.srcs=use4_test.cc"]
    return _edit("create", *words, sound=True, new_tests=1)


RESHAPES = {
    split_soundly: 8,
    split_as_proposed: 2,
    split_blindly: 6,
    merge_libraries: 7,
    merge_soundly: 1,
    merge_trees: 5,
    inline: 2,
    create: 1,
}
