"""Seeded TypeScript workspaces that compile.

Each module exports its own number as a type, and each import checks that number. So an import that
finds another file of the same name is an error too.
"""

import json
import posixpath
import zlib
from dataclasses import dataclass, field
from random import Random

PACKAGES = {
    "pad": 'export declare const id: "pad";',
    "@acme/kit": 'export declare const id: "@acme/kit";',
}
NAMES = ["index", "index", "util", "model", "view", "store", "a.b", "tip"]
FOLDERS = ["app", "app/page", "lib", "lib/util", "lib/tip", "ui", "ui/tip", "ui/tip/model", "core"]

_FORMS = [
    "import {{id as v{n}}} from '{name}';\nexport const c{n}: {id} = v{n};",
    'import {{\n  id as v{n},\n}} from "{name}"; // why\nexport const c{n}: {id} = v{n};',
    "import * as v{n} from '{name}';\nexport const c{n}: {id} = v{n}.id;",
    "import type * as v{n} from '{name}';\nexport const c{n}: typeof v{n}.id = {id};",
    "export {{id as r{n}}} from '{name}';",
    "export type * as r{n} from '{name}';",
    "import '{name}';",
    "export const c{n}: Promise<{{id: {id}}}> = import('{name}');",
    "export const c{n}: typeof import('{name}').id = {id};",
    "import v{n} = require('{name}');\nexport const c{n}: {id} = v{n}.id;",
]
_SCRIPT_FORMS = [
    "/** @type {{{id}}} */\nexport const c{n} = require('{name}').id;",
    "/** @type {{typeof import('{name}').id}} */\nexport const c{n} = {id};",
    "export {{id as r{n}}} from '{name}';",
]
_LOAD = 'load("@aspect_rules_ts//ts:defs.bzl", "{}")\n'
_PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
_MODULE = """bazel_dep(name = "aspect_rules_js", version = "2.1.0")
bazel_dep(name = "aspect_rules_ts", version = "3.4.0")

npm = use_extension("@aspect_rules_js//npm:extensions.bzl", "npm")
npm.npm_translate_lock(name = "npm", pnpm_lock = "//:pnpm-lock.yaml")
use_repo(npm, "npm")
"""
_MACRO = """
def library(name, deps = [], **kwargs):
    ts_project(name = name, deps = deps, tsconfig = "//:tsconfig", **kwargs)
"""


@dataclass
class Library:
    folder: str
    name: str
    files: list = field(default_factory=list)
    deps: set = field(default_factory=set)

    @property
    def label(self):
        return f"//{self.folder}:{self.name}"


class Project:
    def __init__(self, seed):
        self._dice = dice = Random(seed)
        self.folders = dice.sample(FOLDERS, dice.randint(4, 7))
        self.libraries, self.texts, self._owners = [], {}, {}
        self._has_base_url = dice.random() < 0.5
        self._aliases = {f"@{x}/*": f"{x}/*" for x in ("lib", "ui") if dice.random() < 0.7}
        for folder in self.folders:
            for name in [posixpath.basename(folder), "more"][: dice.choice([1, 1, 2])]:
                self._add_library(Library(folder, name))

    def _add_library(self, library):
        dice = self._dice
        for _ in range(dice.randint(1, 3)):
            inner = dice.choice(["", "", "", "parts/"]) + dice.choice(NAMES)
            bare = f"{library.folder}/{inner}"
            if bare not in FOLDERS and not any(x.rpartition(".")[0] == bare for x in self.texts):
                self._add_module(library, bare + dice.choice([".ts"] * 4 + [".tsx", ".js"]))
        if library.files:
            if self.libraries and dice.random() < 0.4:
                library.deps.add(dice.choice(self.libraries).label)
            if dice.random() < 0.2:
                library.deps.add(f"//:node_modules/{dice.choice(list(PACKAGES))}")
            self.libraries.append(library)

    def _add_module(self, library, path):
        dice, is_script = self._dice, path.endswith(".js")
        known = [*self._owners, *PACKAGES]
        statements = []
        for n, other in enumerate(dice.sample(known, min(len(known), dice.randint(0, 4)))):
            form = dice.choice(_SCRIPT_FORMS if is_script else _FORMS)
            name = other if other in PACKAGES else self._specifier(path, other)
            statements.append((name, form.format(n=n, name=name, id=_id(other))))
            self._depend(library, other)
        statements.sort(key=lambda x: x[0] if dice.random() < 0.9 else "")
        parts = [text.partition("\nexport const") for _, text in statements]
        parts = [(a + b + c, "") if is_script else (a, (b + c).strip()) for a, b, c in parts]
        lines = [*(head for head, _ in parts), *(rest for _, rest in parts if rest)]
        text = "\n".join(["// Größe", *lines, f"export const id = {_id(path)};", ""])
        self.texts[path] = text.replace("\n", dice.choice(["\n", "\n", "\r\n"]))
        self._owners[path] = library
        library.files.append(path)
        if dice.random() < 0.15:
            self._aliases[f"@exact{len(self._aliases)}"] = dice.choice(
                [path, path.rpartition(".")[0]]
            )

    def _depend(self, library, other):
        """Some imports rest on a dependency's dependency."""
        label = f"//:node_modules/{other}" if other in PACKAGES else self._owners[other].label
        is_given = any(label in x.deps for x in self.libraries if x.label in library.deps)
        if label != library.label and not (is_given and self._dice.random() < 0.7):
            library.deps.add(label)

    def _specifier(self, importer, file):
        dice, bare = self._dice, file.rpartition(".")[0]
        place = dice.choice([bare, bare, bare + ".js", bare.removesuffix("/index")])
        if any(x.rpartition(".")[0] == place != bare for x in self.texts) or place.endswith(
            "/parts"
        ):
            place = bare
        near = posixpath.relpath(place, posixpath.dirname(importer))
        names = [near if near.split("/")[0] in (".", "..") else f"./{near}"] * 2
        names += [place] * self._has_base_url
        for pattern, target in self._aliases.items():
            if "*" in target and place.startswith(target[:-1]):
                names.append(pattern[:-1] + place.removeprefix(target[:-1]))
            names += [pattern] * 3 * (target in (file, bare))
        return dice.choice(names)

    def tree(self):
        dice = Random(len(self.texts))
        files = {**self.texts, **self._settings(dice), "MODULE.bazel": _MODULE}
        files["tools/BUILD"] = ""
        files["tools/defs.bzl"] = _LOAD.format("ts_project") + _MACRO
        for folder in sorted({x.folder for x in self.libraries}):
            own = [x for x in self.libraries if x.folder == folder]
            is_macro, is_glob = dice.random() < 0.3, len(own) == 1 and dice.random() < 0.3
            head = (
                'load("//tools:defs.bzl", "library")\n' if is_macro else _LOAD.format("ts_project")
            )
            calls = (_call(x, is_macro, is_glob) for x in own)
            files[f"{folder}/BUILD"] = "\n".join([head, _PUBLIC, *calls])
        return files

    def _settings(self, dice):
        options = {"module": "preserve", "lib": ["es5", "es2015.promise"], "types": []}
        options |= {"jsx": "preserve", "noUncheckedSideEffectImports": True}
        options |= dict.fromkeys(["allowJs", "checkJs", "noEmit", "noImplicitAny"], True)
        options |= {"baseUrl": ".."} if self._has_base_url else {}
        start = "" if self._has_base_url else "../"
        options["paths"] = {name: [start + target] for name, target in self._aliases.items()}
        own = {"extends": dice.choice(["./config/base.json", "./config/base"])}
        if dice.random() < 0.3:
            own["include"] = sorted({x.split("/")[0] + "/**/*" for x in self.texts})
        entries = "".join(f"      '{x}':\n        version: 1.0.0\n" for x in PACKAGES)
        locked = "".join(f"  '{x}@1.0.0': {{}}\n" for x in PACKAGES)
        return {
            "config/base.json": "// Shared.\n" + json.dumps({"compilerOptions": options}, indent=2),
            "config/BUILD": _LOAD.format("ts_config")
            + _PUBLIC
            + 'ts_config(name = "base", src = "base.json")\n',
            "tsconfig.json": json.dumps(own, indent=2),
            "BUILD": _LOAD.format("ts_config")
            + 'load("@npm//:defs.bzl", "npm_link_all_packages")\n'
            + _PUBLIC
            + 'npm_link_all_packages(name = "node_modules")\n'
            + 'ts_config(name = "tsconfig", src = "tsconfig.json", deps = ["//config:base"])\n',
            "pnpm-lock.yaml": "lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n"
            + f"{entries}packages:\n{locked}snapshots:\n{locked}",
        }


def _id(path):
    """It must not look like a path, which a move would follow."""
    return json.dumps(path if path in PACKAGES else f"m{zlib.crc32(path.encode())}")


def _call(library, is_macro, is_glob):
    names = [x.removeprefix(library.folder + "/") for x in sorted(library.files)]
    srcs = 'glob(["**/*.js", "**/*.ts", "**/*.tsx"], allow_empty = True)'
    lines = [f'name = "{library.name}"', f"srcs = {srcs if is_glob else json.dumps(names)}"]
    lines += [] if is_macro else ['tsconfig = "//:tsconfig"']
    lines += [f"deps = {json.dumps(sorted(library.deps))}"] * bool(library.deps)
    body = "".join(f"    {line},\n" for line in lines)
    return f"{'library' if is_macro else 'ts_project'}(\n{body})\n"
