"""Generated C++ libraries. Each returns a number made of its dependencies' numbers, so a test
that expects that number fails on a wrong header, a lost define or another `select()` branch."""

from dataclasses import dataclass, field

from tests.judge.project import PUBLIC, Code, Thing, call, starlark

HEADER_STYLES = ["plain"] * 5 + ["includes", "prefixed", "generated"]
CALLS = ["cc_library"] * 6 + ["module"] * 3 + ["listed"]
LISTS = ["literal"] * 4 + ["variable", "constant", "sum", "select", "comprehension"]


@dataclass(eq=False)
class Library:
    folder: str
    name: str
    style: str = "plain"
    function: str = "cc_library"
    uses: list = field(default_factory=list)
    unused: list = field(default_factory=list)
    """Dependencies that nothing needs."""
    undeclared: list = field(default_factory=list)
    """Libraries that it includes, and reaches only through another."""
    in_header: bool = False
    """Whether its header includes those of its dependencies, rather than its source."""
    users: set = field(default_factory=set)
    """The packages that depend on it."""
    is_public: bool = False
    copy_of: "Library | None" = None

    @property
    def label(self):
        return f"//{self.folder}:{self.name}"

    @property
    def symbol(self):
        return f"{(self.copy_of or self).name}_value"

    @property
    def value(self):
        own = sum((self.copy_of or self).name.encode())
        return own + sum(each.value for each in (*self.uses, *self.undeclared))

    @property
    def header(self):
        """Its name as a target."""
        nested = self.style in ("includes", "prefixed")
        return f"{self.name}_api/{self.name}.h" if nested else f"{self.name}.h"

    @property
    def include_path(self):
        prefix = {"includes": "", "prefixed": "api/"}.get(self.style, f"{self.folder}/")
        return f"{prefix}{self.name}.h"

    def include(self, folder, dice):
        if self.style == "includes" and dice.random() < 0.5:
            return f"#include <{self.include_path}>\n"
        beside = self.style == "plain" and folder == self.folder and dice.random() < 0.4
        return f'#include "{self.header if beside else self.include_path}"\n'

    def spelled(self, folder, dice):
        if folder == self.folder and dice.random() < 0.8:
            return f":{self.name}"
        return f"//{self.folder}" if self.folder.endswith(self.name) else self.label


def write_library(project, library, dice):
    build, name = project.package(library.folder), library.name
    arguments = {"name": name, "srcs": [f"{name}.cc"], "hdrs": [library.header]}
    if library.style == "includes":
        arguments["includes"] = [f"{name}_api"]
    elif library.style == "prefixed":
        arguments |= {"include_prefix": "api", "strip_include_prefix": f"{name}_api"}
    setting = dice.choice([None, None, "//flags:fast", "//flags:tracing"])
    if setting:
        right, wrong = ["-DSCALE=1"], ["-DSCALE=2"]
        chosen, other = (right, wrong) if setting == "//flags:fast" else (wrong, right)
        branches = {setting: chosen, "//conditions:default": other}
        arguments["copts"] = Code(f"select({starlark(branches)})")
    if dice.random() < 0.3:
        arguments["tags"] = ["reviewed"]
    arguments["deps"] = _deps(project, library, dice)
    arguments["visibility"] = _visibility(project, library, dice)
    if library.function != "cc_library":
        build.load("//tools:macros.bzl", library.function)
    build.add(call(library.function, **arguments))
    _write_sources(project, library, dice, "SCALE" if setting else "1")
    project.things += [Thing(library.label, "library"), Thing(build.label(f"{name}.cc"), "source")]


def _write_sources(project, library, dice, scale):
    folder, name, build = library.folder, library.name, project.package(library.folder)
    needed = [*library.uses, *library.undeclared]
    is_nested = library.in_header and library.style != "plain"
    includes = "".join(each.include("" if is_nested else folder, dice) for each in needed)
    header = f"#pragma once\n{includes * library.in_header}\nint {library.symbol}();\n"
    if library.style == "generated":
        project.files[f"{folder}/{name}.in"] = header
        source = dice.choice(["$<", f"$(location {name}.in)", f"$(location :{name}.in)"])
        outs, cmd = [library.header], f"cp {source} $@"
        build.add(call("genrule", name=f"{name}_h", srcs=[f"{name}.in"], outs=outs, cmd=cmd))
        project.things.append(Thing(build.label(f"{name}_h"), "genrule"))
    else:
        project.files[f"{folder}/{library.header}"] = header
        role = "header" if library.style == "plain" else "nested header"
        project.things.append(Thing(build.label(library.header), role))
    own = library.value - sum(each.value for each in needed)
    terms = [f"{own} * {scale}", *(f"{each.symbol}()" for each in needed)]
    if library.function == "module":
        terms.append("VERSION - 110")
    project.files[f"{folder}/{name}.cc"] = (
        f"{library.include(folder, dice)}\n{includes * (not library.in_header)}\n"
        f"int {library.symbol}() {{ return {' + '.join(terms)}; }}\n"
    )


def _deps(project, library, dice):
    build, variable = project.package(library.folder), f"{library.name.upper()}_DEPS"
    needed = [*library.uses, *library.unused]
    if library.function == "module":
        needed = [each for each in needed if each.name != "base"]
    labels = [each.spelled(library.folder, dice) for each in needed]
    way = dice.choice(LISTS) if labels else "literal"
    if way == "variable":
        build.add(f"{variable} = {starlark(labels)}")
        return Code(variable)
    if way == "constant":
        text = f"{variable} = {starlark([each.label for each in needed])}\n"
        project.files["tools/deps.bzl"] = project.files.get("tools/deps.bzl", "") + text
        build.load("//tools:deps.bzl", variable)
        return Code(variable)
    if way == "sum":
        return Code(f"{starlark(labels[:1])} + {starlark(labels[1:])}")
    if way == "select":
        branches = {"//flags:fast": labels[:1], "//conditions:default": [needed[0].label]}
        return Code(f"{starlark(labels[1:])} + select({starlark(branches)})")
    if way == "comprehension":
        return Code(f'["//" + each for each in {starlark([x.label[2:] for x in needed])}]')
    return labels


def _visibility(project, library, dice):
    build, outside = project.package(library.folder), sorted(library.users - {library.folder})
    if library.is_public or build.default_visibility:
        return None if build.default_visibility else PUBLIC
    if outside and dice.random() < 0.3:
        group = f"{library.name}_users"
        build.add(call("package_group", name=group, packages=[f"//{each}" for each in outside]))
        project.things.append(Thing(build.label(group), "group"))
        return [f":{group}"]
    return [f"//{each}:__pkg__" for each in outside]
