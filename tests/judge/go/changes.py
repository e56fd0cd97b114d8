"""Random changes. A sound one must be proved; the others may be refused."""

import json
import posixpath
import re
from typing import NamedTuple

from tests.judge.go.workspaces import MODULE, PARENTS, WORDS


class Change(NamedTuple):
    arguments: list[str]
    sound: bool = False
    steps: list[dict] = []  # noqa: RUF012
    spoilt: dict[str, str] = {}  # noqa: RUF012
    """Files to write first, for `--fix` to mend."""
    keeps_output: bool = True

    @property
    def migration(self):
        lines = ("".join(f"{k} = {json.dumps(v)}\n" for k, v in x.items()) for x in self.steps)
        return "".join(f"[[step]]\n{each}" for each in lines)


def _migrate(*steps, **options):
    return Change(["migrate", "../change.toml"], steps=list(steps), **options)


def _new_folder(random, files):
    while True:
        word = random.choice([*WORDS, "v2", "two-words", "type"])
        folder = posixpath.join(random.choice([*PARENTS, "lib/internal"]), word)
        if not any(path.startswith(f"{folder}/") for path in files):
            return folder


def _source(random, files, package):
    return random.choice([x for x in files if re.fullmatch(rf"{package.folder}/.*\.(go|txt)", x)])


def tree(random, files, packages):
    folder = random.choice(packages).folder
    old, new = random.choice([folder, folder.partition("/")[0]]), _new_folder(random, files)
    return Change(["move", old, new], sound="internal" not in old + new)


def target(random, files, packages):
    package, new = random.choice(packages), _new_folder(random, files)
    new = random.choice(packages).folder if random.random() < 0.2 else new
    return Change(["move", package.label, f"//{new}:moved"])


def file(random, files, packages):
    old = _source(random, files, random.choice(packages))
    folder = random.choice(packages).folder
    return Change(["move", old, f"{folder}/new_{posixpath.basename(old)}"])


def file_name(random, files, packages):
    old = _source(random, files, random.choice(packages))
    start, suffix = posixpath.splitext(old)
    new = random.choice(["_x", "_x", "_windows", "_test"])
    return Change(["move", old, start + new + suffix], sound=new == "_x" and "_test" not in old)


def delete(random, files, packages):
    package = random.choice(packages)
    key = (
        {"file": _source(random, files, package)}
        if random.random() < 0.8
        else {"target": package.label}
    )
    return _migrate({"op": "delete", **key})


def rename(random, files, packages):
    package, word = random.choice(packages), random.choice(["Get", "Max", "Box", "Pick", "hidden"])
    path = f"{MODULE}/{package.folder}"
    fresh = ["Z", "ConsiderablyLonger"]
    new = random.choice([*fresh, *fresh, "n", "Size", random.choice(WORDS)])
    old = f"{path}.{word}{random.choice(package.units)}"
    step = {"op": "rename_symbol", "language": "go", "from": old, "to": f"{path}.{new}"}
    return _migrate(step, sound=new in fresh)


def swap(random, files, packages):
    """The uses of a function go to another package's, whose library the users may lack."""
    one, other = random.sample(packages, 2)
    old, new = (f"{MODULE}/{x.folder}.Get{random.choice(x.units)}" for x in (one, other))
    adding = {
        "op": "add_dep",
        "label": other.label,
        "where": f"rdeps(//..., {one.label}, 1) - deps({other.label})",
    }
    step = {"op": "rename_symbol", "language": "go", "from": old, "to": new}
    return _migrate(*[adding] * (random.random() < 0.7), step, keeps_output=False)


def split(random, files, packages):
    package = max(random.sample(packages, 2), key=lambda each: len(each.units))
    into = f"//{_new_folder(random, files)}:part"
    name = f"{random.choice(package.units).lower()}.go"
    return _migrate({"op": "split", "target": package.label, f'into."{into}"': [name]})


def merge(random, files, packages):
    one, other = random.sample(packages, 2)
    return _migrate({"op": "merge", "from": one.label, "into": other.label})


def dependency(random, files, packages):
    label = random.choice([*(x.label for x in packages), "@com_github_acme_uuid//:uuid"])
    where = f"//{random.choice(packages).folder}:all"
    return _migrate({"op": "remove_dep", "label": label, "where": where})


def fix(random, files, packages):
    def spoil(text):
        text = re.sub(r' {8}"[/@].*\n', lambda x: x[0] * (random.random() < 0.6), text)
        return re.sub(r"    deps = \[.+\],\n", lambda x: x[0] * (random.random() < 0.5), text)

    spoilt = {path: spoil(text) for path, text in files.items() if path.endswith("/BUILD")}
    path, idle = f"{random.choice(packages[1:]).folder}/BUILD", f'"{packages[0].label}"'
    if idle not in spoilt[path]:
        spoilt[path] = spoilt[path].replace("deps = [", f"deps = [{idle},", 1)
    return Change(["check", "--select", "missing-dep,unused-dep", "--fix"], True, spoilt=spoilt)


KINDS = [
    tree,
    tree,
    target,
    file,
    file,
    file,
    file_name,
    delete,
    rename,
    rename,
    swap,
    split,
    merge,
    dependency,
    fix,
]
