"""Random changes to a generated workspace."""

from tests.judge.changes import MIGRATION, Change
from tests.judge.python.workspaces import FOLDERS, WORDS

_NEW_FOLDERS = ["base", "lib/deep", "shop/fresh", "src/fresh", "src/geo/inner", "kit/slug"]


def random_change(project, dice):
    kinds = [_file, _file, _target, _target, _tree, _tree, _delete, _remove, _fix, _rename, _swap]
    return dice.choice(kinds)(project, dice)


def _migration(*steps, sound=True):
    tables = ("[[step]]\n" + "".join(f'{k} = "{v}"\n' for k, v in x.items()) for x in steps)
    return Change(["migrate", MIGRATION], sound, "\n".join(tables))


def _file(project, dice):
    module = dice.choice(project.modules[3:])
    words = [x for x in [*WORDS, "fresh", "base"] if f"{module.folder}/{x}.py" not in project.files]
    folder = dice.choice([module.folder, module.folder, f"{module.folder}/inner"])
    return Change(["move", module.path, f"{folder}/{dice.choice(words)}.py"], True)


def _target(project, dice):
    module = dice.choice(project.modules[3:])
    words = [each.word for each in project.modules if each.label == module.label]
    folders = [
        folder
        for folder in FOLDERS + _NEW_FOLDERS
        if not any(f"{folder}/{word}.py" in project.files for word in words)
    ]
    return Change(["move", module.label, f"//{dice.choice(folders)}:moved"], True)


def _tree(project, dice):
    old = dice.choice(project.modules).folder
    new = dice.choice([x for x in _NEW_FOLDERS if not x.startswith(old + "/")])
    new = dice.choice([new, f"{new}/{old.rpartition('/')[2]}"])
    return Change(["move", f"//{old}/...", f"//{new}/..."], True)


def _delete(project, dice):
    module = dice.choice(project.modules[dice.choice([0, -3]) :])
    key = dice.choice([{"file": module.path}, {"target": module.label}])
    return _migration({"op": "delete", **key}, sound=False)


def _remove(project, dice):
    user, label = dice.choice(
        [(x, dep) for x, deps in project.deps.items() for dep in sorted(deps)]
    )
    return _migration({"op": "remove_dep", "label": label, "where": user}, sound=False)


def _fix(project, dice):
    checks = dice.choice(["missing-dep", "unused-dep", "missing-dep,unused-dep"])
    where = dice.choice([".", dice.choice(project.modules).folder])
    return Change(["check", "--select", checks, "--fix", where], True)


def _renaming(old, new):
    return {"op": "rename_symbol", "language": "python", "from": old, "to": new}


def _rename(project, dice):
    name = dice.choice(project.modules).name
    return _migration(_renaming(f"{name}.run", f"{name}.{dice.choice(['go', 'fresh', 'twin'])}"))


def _swap(project, dice):
    """To a function of another module, which the users may not depend on."""
    old = dice.choice(project.modules[3:])
    new = dice.choice(project.modules[: old.id])
    steps = [_renaming(f"{old.name}.run", f"{new.name}.run")]
    if dice.random() < 0.7:
        where = f"rdeps(//..., {old.label}, 1) - {new.label}"
        steps.insert(0, {"op": "add_dep", "label": new.label, "where": where})
    return _migration(*steps, sound=False)
