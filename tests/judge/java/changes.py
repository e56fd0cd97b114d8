"""Random changes to a Java project. A sound one can be made; of a blind one that is not known."""

from tests.judge.changes import MIGRATION, Change
from tests.judge.java.workspaces import JDK, NAMES, PACKAGES, ROOTS


def _folder(dice):
    return f"{dice.choice(ROOTS)}/{dice.choice(PACKAGES).replace('.', '/')}"


def _step(op, **keys):
    lines = (f"{key.rstrip('_')} = {value!r}\n" for key, value in keys.items())
    return f"[[step]]\nop = {op!r}\n{''.join(lines)}"


def _migration(*steps, sound):
    return Change(["migrate", MIGRATION], sound, "".join(steps))


def _move_tree(project, dice):
    library = dice.choice(project.libraries)
    root = library.folder.removesuffix(library.package.replace(".", "/"))
    new = dice.choice([f"{root}net/new", f"{root}size/new", f"{library.folder}_two"])
    is_split = any(x.is_bound and x.folder.startswith("javatests") for x in project.libraries)
    return Change(["move", f"//{library.folder}/...", f"//{new}/..."], sound=not is_split)


def _move_target(project, dice):
    library, folder = dice.choice(project.libraries), dice.choice([_folder(dice), "java/net/new"])
    is_sound = folder == "java/net/new" and not library.is_bound
    return Change(["move", library.label, f"//{folder}:moved"], sound=is_sound)


def _move_file(project, dice):
    each = dice.choice(project.classes)
    name = dice.choice([*NAMES, "Fresh", "Fresh", "String"])
    folder = dice.choice([each.library.folder, each.library.folder + "/sub"])
    is_sound = name == "Fresh" and (folder == each.library.folder or not each.library.is_bound)
    return Change(["move", each.path, f"{folder}/{name}.java"], sound=is_sound)


def _split(project, dice):
    library = max(dice.sample(project.libraries, 3), key=lambda x: len(x.classes))
    part = dice.choice([f"//{library.folder}:part", "//java/net/new:part"])
    into = f'into = {{ "{part}" = ["{dice.choice(library.classes).name}.java"] }}\n'
    return _migration(_step("split", target=library.label) + into, sound=False)


def _delete(project, dice):
    library = dice.choice(project.libraries[-3:])
    names = [x.name if project.programs[x] else f"run{x.number}" for x in library.classes]
    labels = [library.label, *(f"//{library.folder}:{name}" for name in names)]
    file = f"//{library.folder}:{library.classes[-1].name}.java"
    keys = dice.choice([{"target": labels}, {"file": file}])
    return _migration(_step("delete", **keys), sound=False)


def _remove_dep(project, dice):
    user = dice.choice([x for x in project.libraries if x.deps])
    label = dice.choice([*(x.label for x in user.deps), "//wrap"])
    return _migration(_step("remove_dep", label=label, where=user.label), sound=False)


def _rename_symbol(project, dice):
    each = dice.choice(project.classes)
    n = each.number
    old, new = dice.choice(
        [(f"only{n}", "sole"), (f"In{n}", "Inner"), (f"near{n}", "close"), ("secret", "mystery")]
    )
    names = {"from_": f"{each.full}.{old}", "to": f"{each.full}.{new}"}
    return _migration(_step("rename_symbol", language="java", **names), sound=True)


def _rename_class(project, dice):
    each, name = dice.choice(project.classes), dice.choice(["Fresh", "sub.Fresh", *NAMES])
    names = {"from_": each.full, "to": f"{each.library.package}.{name}"}
    is_taken = any(x.full == names["to"] for x in project.classes)
    names["to"] += "Two" * is_taken
    return _migration(_step("rename_symbol", language="java", **names), sound=name == "Fresh")


def _hides_jdk(library):
    """Without such a library a name means the JDK's class, so nothing shows that it is missing."""
    return any(each.name in JDK for each in library.classes)


def _fix(project, dice):
    """Each library loses a dependency, or gains one, before the fix."""
    deps = {}
    for number, library in enumerate(project.libraries):
        kept = [x for x in library.deps if dice.random() < 0.8 or _hides_jdk(x)]
        deps[library] = {*kept, *dice.sample(project.libraries[:number], min(number, 1))}
    change = Change(["check", "--select", "missing-dep,unused-dep", "--fix"], sound=False)
    return change, project.build_files(deps)


def random_change(project, dice):
    """With the files that are spoilt before it."""
    movers = [_move_tree, _move_target, _move_target, _move_file] * 2
    others = [_delete, _remove_dep, _rename_symbol, _rename_symbol, _rename_class, _fix, _fix]
    others += [_split] * 2
    change = dice.choice(movers + others)(project, dice)
    return (change, {}) if isinstance(change, Change) else change
