"""Seeded Python workspaces, whose modules reach each other by every form of import.

Each module has an `ID`, and a function `run` whose result tells which code it has reached.
"""

import posixpath
from dataclasses import dataclass, field
from random import Random

FOLDERS = [
    "shop",
    "shop/cart",
    "shop/cart/rules",
    "shop/pay",
    "kit",
    "kit/text",
    "src/geo",
    "src/geo/maps",
]
WORDS = ["slug", "case", "total", "rate", "wrap", "unit", "clock", "route", "tile", "coin", "note"]


@dataclass
class Module:
    id: int
    folder: str
    word: str
    target: str
    imports: list["Module"] = field(default_factory=list)

    @property
    def path(self):
        return f"{self.folder}/{self.word}.py"

    @property
    def label(self):
        return f"//{self.folder}:{self.target}"

    @property
    def package(self):
        return self.folder.removeprefix("src/").replace("/", ".")

    @property
    def name(self):
        return self.package if self.word == "__init__" else f"{self.package}.{self.word}"


@dataclass
class Project:
    modules: list[Module]
    files: dict[str, str]
    deps: dict[str, set[str]]


def generate(seed):
    dice, modules = Random(seed), []
    places = dice.sample([(folder, word) for folder in FOLDERS for word in WORDS], 14)
    # A package's code runs before that of its modules, so it comes first and imports nothing.
    inits = [(folder, "__init__") for folder in dice.sample(FOLDERS, 3)]
    for number, (folder, word) in enumerate(inits + places):
        last = modules[-1] if modules else None
        is_joined = last and last.folder == folder and dice.random() < 0.7
        module = Module(
            number, folder, word, last.target if is_joined else f"{word.strip('_')}_lib"
        )
        if word != "__init__":
            module.imports = dice.sample(modules, min(len(modules), dice.randint(1, 3)))
        modules.append(module)
    deps = {module.label: set() for module in modules}
    for module in modules:
        deps[module.label] |= {each.label for each in module.imports} - {module.label}
    _loosen(dice, deps)
    files = {module.path: _source(dice, module) for module in modules}
    for folder in {module.folder for module in modules}:
        files[f"{folder}/BUILD"] = _build_file(folder, modules, deps)
    return Project(modules, files | {"WORKSPACE": ""}, deps)


def _loosen(dice, deps):
    """Some dependencies are spare, and some are left to come through others."""
    labels = list(deps)
    for number, label in enumerate(labels):
        if number > 3 and dice.random() < 0.3:
            deps[label].add(dice.choice(labels[:number]))
        indirect = sorted(deps[label] & {x for each in deps[label] for x in deps[each]})
        if indirect and dice.random() < 0.5:
            deps[label].remove(dice.choice(indirect))


def _build_file(folder, modules, deps):
    calls = ['package(default_visibility = ["//visibility:public"])\n']
    for label in (each for each in deps if each.startswith(f"//{folder}:")):
        lists = {"srcs": [f"{x.word}.py" for x in modules if x.label == label]}
        if folder.startswith("src/"):
            lists["imports"] = [posixpath.relpath("src", folder)]
        lists["deps"] = sorted(
            each.removeprefix(f"//{folder}") if f"//{folder}:" in each else each
            for each in deps[label]
        )
        lines = "".join(f"    {key} = {value},\n" for key, value in lists.items() if value)
        calls.append(f'py_library(\n    name = "{label.partition(":")[2]}",\n{lines})\n')
    return "\n".join(calls).replace("'", '"')


def _forms(module, other):
    """Each is a statement, the expression that then gives `other.run`, and the name it binds."""
    name, alias = other.name, f"m{other.id}"
    package, _, word = name.rpartition(".")
    yield f"import {name}", f"{name}.run", name.split(".")[0]
    yield f"import {name} as {alias}", f"{alias}.run", alias
    yield f"from {name} import run as {alias}", alias, alias
    yield (
        f"from {name} import (\n    ID as id{other.id},  # Why.\n    run as {alias},\n)",
        alias,
        alias,
    )
    yield "import importlib", f'importlib.import_module("{name}").run', alias
    yield f"from {name} import *", f"star{other.id}", alias
    if package:
        yield from [(f"from {package} import {word}", f"{word}.run", word)] * 3
        yield f"import {name}\nimport {package}", f"{name}.run", name.split(".")[0]
        yield (
            f"try:\n    from {package} import {word}\nexcept ImportError:\n    {word} = None",
            f"{word}.run",
            word,
        )
    if package.split(".")[0] == module.package.split(".")[0]:
        near = posixpath.relpath(package.replace(".", "/"), module.package.replace(".", "/"))
        steps = [each for each in near.split("/") if each != "."]
        source = "." * (1 + steps.count("..")) + ".".join(x for x in steps if x != "..")
        yield from [(f"from {source} import {word}", f"{word}.run", word)] * 3
        inner = source + word if source.endswith(".") else f"{source}.{word}"
        yield from [(f"from {inner} import run as {alias}", alias, alias)] * 2


def _source(dice, module):
    top, body, taken, extra = [], [], {}, []
    for other in module.imports:
        forms = [
            x
            for x in _forms(module, other)
            if taken.get(x[2], x[0][:7]) == "import " or x[2] not in taken
        ]
        forms = [x for x in forms if x[2] not in taken or x[0].startswith("import ")]
        statement, call, bound = dice.choice(forms)
        taken[bound] = statement[:7]
        is_local = (
            "*" not in statement and not statement.startswith("import ") and dice.random() < 0.2
        )
        if is_local:
            body += statement.split("\n")
        else:
            top.append(statement)
        body.append(
            dice.choice(
                ["seen.append({}())", 'seen.append(f"{{{}()}}")', "seen += [{}() for _ in 'x']"]
            ).format(call.replace('"', "'"))
        )
        if dice.random() < 0.3:  # The same word, for something else.
            extra.append(f"def shadow{other.id}({bound}):\n    return {bound}.title()\n")
            body.append(f"seen.append(shadow{other.id}('text'))")
        if dice.random() < 0.25:
            top.append("from unittest import mock")
            body.append(f'with mock.patch("{other.name}.ID", -1):\n        seen.append({call}())')
    if dice.random() < 0.4:  # A name that a move may want.
        word = dice.choice([x for x in ["base", "lib", "fresh", *WORDS] if x not in taken])
        body = [f"{word} = 'local'", *body, f"seen.append({word})"]
    lines = ["seen = []", *body, 'return f"{ID}({seen})"']
    code = f"def run():\n    {(chr(10) + '    ').join(lines)}\n"
    names = f'__all__ = ["star{module.id}"]\nID = {module.id}\n'
    twins = f"star{module.id} = twin = run\n"
    text = "\n\n".join(["\n".join(sorted(set(top))) + "\n", names, code, *extra, twins]).lstrip()
    return text.replace("\n", "\r\n") if dice.random() < 0.1 else text
