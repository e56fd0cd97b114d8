"""Seeded Go workspaces that both `go` and rules_go would build, with names that like to collide."""

import posixpath
from typing import NamedTuple

MODULE = "example.com/shop"
EXTERNAL = "github.com/acme/uuid"
WORDS = ["cart", "log", "set", "store", "util", "price", "tax", "queue", "inventory", "db", "len"]
PARENTS = ["", "", "lib", "lib/deep", "pkg", "internal", "app"]
EXTERNAL_FILES = {
    "go.mod": f"module {EXTERNAL}\n\ngo 1.21\n",
    "uuid.go": "package uuid\n\nconst Size = 16\n",
}
_SETUP = {
    "MODULE.bazel": """\
bazel_dep(name = "rules_go", version = "0.50.1")
bazel_dep(name = "gazelle", version = "0.40.0")

go_deps = use_extension("@gazelle//:extensions.bzl", "go_deps")
go_deps.from_file(go_mod = "//:go.mod")
use_repo(go_deps, "com_github_acme_uuid")
""",
    "BUILD": "",
    "go.mod": f"module {MODULE}\n\ngo 1.21\n\nrequire {EXTERNAL} v1.0.0\n\n"
    f"replace {EXTERNAL} => ../uuid\n",
}
_USES = [
    "n += {q}Get{x}()",
    "n += {q}Max{x}",
    "n += {q}Box{x}{{Size: 2}}.Size",
    "n += map[int]int{{\n{q}Max{x}: 1, // first\n1000: 2, // second\n}}[1000]",
    "n += {q}Box{x}{{}}.Twice()",
    "n += {q}Pick{x}[int](3)",
    "n += func(b *{q}Box{x}) int {{ return 1 }}(nil)",
    "{{\ntype row struct {{\nb {q}Box{x} // what\nnum int // how many\n}}\nn += row{{}}.num\n}}",
    "{{\nvar (\na {q}Box{x} = {q}Box{x}{{}}\nbb int = 2\n)\nn += a.Size + bb\n}}",
]


class Package(NamedTuple):
    folder: str
    name: str
    units: list[str]
    """Each is a file, and the suffix of the names that it declares."""

    @property
    def label(self):
        return f"//{self.folder}:{posixpath.basename(self.folder)}"


class _File:
    def __init__(self, random, package):
        self.random, self.package = random, package
        self.imports, self.labels, self.lines, self.rest = {}, set(), [], []

    def use(self, other, unit=None):
        random, qualifier = self.random, ""
        if other:
            path = f"{MODULE}/{other.folder}"
            taken = {x or posixpath.basename(each) for each, x in self.imports.items()}
            alias = random.choice(["", "", "", "", f"{other.name}pkg{len(taken)}", "."])
            is_odd = other.name != posixpath.basename(path)
            alias = alias or (f"other{len(taken)}" if other.name in taken or is_odd else "")
            alias = self.imports.setdefault(path, alias)
            qualifier = "" if alias == "." else f"{alias or other.name}."
            self.labels.add(other.label)
        line = random.choice(_USES).format(q=qualifier, x=unit or random.choice(other.units))
        local = random.choice(WORDS)
        if random.random() < 0.3 and f"{local}." != qualifier:
            line = f"if {local} := 1; {local} > 0 {{\n{line}\n}}"
        self.lines.append(line)

    def text(self, signature, last="return n", head=""):
        specs = [f'{alias} "{path}"'.strip() for path, alias in self.imports.items()]
        specs = [x + self.random.choice(["", "", " // why"]) for x in specs]
        standard, others = ([x for x in specs if ("/" in x.split(" //")[0]) == y] for y in (0, 1))
        block = "\n\n".join("\n".join(group) for group in (standard, others) if group)
        imports = f"import (\n{block}\n)" if specs[1:] else "".join(f"import {x}" for x in specs)
        body = "\n".join(["n := 1", *self.lines, last])
        parts = [f"{head}package {self.package}", imports, f"func {signature} {{\n{body}\n}}"]
        return "\n\n".join([*parts, *self.rest]) + "\n"


def _rule(kind, **attributes):
    def code(value):
        if isinstance(value, str):
            return value if value.startswith("glob(") else f'"{value}"'
        entries = [f'"{each}"' for each in sorted(value)]
        lines = "".join(f"        {each},\n" for each in entries)
        return f"[\n{lines}    ]" if entries[1:] else f"[{entries[0]}]"

    lines = "".join(f"    {key} = {code(value)},\n" for key, value in attributes.items() if value)
    return f"\n{kind}(\n{lines})\n"


def _unit(random, package, unit, lower, extras):
    file = _File(random, package.name)
    earlier = package.units[: package.units.index(unit)]
    for other in random.sample(lower, min(len(lower), random.randint(0, 2))):
        for _ in range(random.randint(1, 2)):
            file.use(other)
    if earlier and random.random() < 0.6:
        file.use(None, random.choice(earlier))
    if earlier and random.random() < 0.25:
        hidden = ["n += hidden{}", "n += Box{}{{}}.secret", "n += Box{}{{}}.Extra" + unit + "()"]
        choice, other = random.choice(hidden), random.choice(earlier)
        file.lines.append(choice.format(other))
        if "Extra" in choice:
            file.rest.append(f"func (Box{other}) Extra{unit}() int {{ return 4 }}")
    if random.random() < 0.25:
        file.imports[EXTERNAL] = ""
        file.labels.add("@com_github_acme_uuid//:uuid")
        file.lines.append("n += uuid.Size")
    if random.random() < 0.2:
        extras[name := f"data/{unit.lower()}.txt"] = "x" * random.randint(1, 9)
        file.imports["embed"] = "_"
        file.rest.append(f"//go:embed {name}\nvar text{unit} string")
        file.lines.append(f"for range text{unit} {{\nn++\n}}")
    file.rest += [
        f"const (\nMax{unit} = {random.randint(2, 99)} // most\nhidden{unit} = 3 // least\n)",
        f"type Box{unit} struct {{\nSize int\nsecret int\n}}",
        f"func (b Box{unit}) Twice() int {{ return 2*b.Size + b.secret + hidden{unit} }}",
        f"func Pick{unit}[T any](x T) T {{ return x }}",
    ]
    return file


def _package_files(random, package, lower):
    files, extras, labels = {}, {}, set()
    for unit in package.units:
        file = _unit(random, package, unit, lower, extras)
        files[f"{unit.lower()}.go"], labels = file.text(f"Get{unit}() int"), labels | file.labels
    for name, tag in [("on", "fast"), ("off", "!fast")] if random.random() < 0.25 else ():
        file = _File(random, package.name)
        file.use(*([random.choice(lower)] if lower else [None, package.units[0]]))
        files[f"{name}.go"] = file.text(
            f"Mode{package.units[0]}() int", head=f"//go:build {tag}\n\n"
        )
        labels |= file.labels
    name = posixpath.basename(package.folder)
    is_globbed = random.random() < 0.2
    build = 'load("@rules_go//go:def.bzl", "go_library", "go_test")\n' + _rule(
        "go_library",
        name=name,
        srcs='glob(["*.go"], exclude = ["*_test.go"])' if is_globbed else files,
        embedsrcs=extras,
        importpath=f"{MODULE}/{package.folder}",
        visibility=["//visibility:public"],
        deps=labels,
    )
    if random.random() < 0.5:
        is_external = random.random() < 0.5
        file = _File(random, package.name + "_test" * is_external)
        file.use(package if is_external else None, random.choice(package.units))
        for other in random.sample(lower, min(len(lower), 1)):
            file.use(other)
        files["all_test.go"] = file.text("check() int")
        needed = file.labels - {package.label} - (labels if random.random() < 0.5 else set())
        build += _rule(
            "go_test", name=f"{name}_test", srcs=["all_test.go"], embed=[f":{name}"], deps=needed
        )
    return {
        f"{package.folder}/{x}": text for x, text in (files | extras | {"BUILD": build}).items()
    }


def workspace(random):
    """Its files, which gofmt has yet to format, and its packages, each above those it imports."""
    files, packages = dict(_SETUP), []
    for number in range(random.randint(4, 6)):
        word = random.choice(WORDS[:-1])
        folder = posixpath.join(random.choice(PARENTS), word)
        if all(each.folder != folder for each in packages):
            units = [f"{letter}{number}" for letter in "ABC"[: random.randint(1, 3)]]
            package = Package(folder, word if random.random() < 0.85 else f"my{word}", units)
            files |= _package_files(random, package, packages)
            packages.append(package)
    main = _File(random, "main")
    for package in random.sample(packages, len(packages) - 1):
        main.use(package)
        main.use(package)
    files["cmd/main.go"] = main.text("main()", "println(n)")
    binary = _rule("go_binary", name="cmd", srcs=["main.go"], deps=main.labels)
    files["cmd/BUILD"] = f'load("@rules_go//go:def.bzl", "go_binary")\n{binary}'
    return files, packages
