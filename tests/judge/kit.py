"""A generated library of several parts, with users of every kind, and changes to its shape."""

from tests.judge.project import PUBLIC, Code, call, starlark

UNITS = ["cog", "nut", "pin", "rod"]
LABEL = "//kit:kit"


def add_kit(project, dice):
    """Each unit may use a library, and the units before it: by an include, or by a declaration."""
    build, values, needed = project.package("kit"), {}, []
    for unit in UNITS:
        libraries = dice.sample(project.libraries[:-1], dice.randint(0, 1))
        earlier = dice.sample(list(values), dice.randint(0, min(1, len(values))))
        values[unit] = (
            len(values) + 1 + sum(x.value for x in libraries) + sum(map(values.get, earlier))
        )
        uses = "".join(x.include("kit", dice) for x in libraries)
        uses += "".join(_declaration(each, dice) for each in earlier)
        terms = [f"{len(values)} * ONE", *(f"{x.symbol}()" for x in libraries)]
        terms += (f"{each}_size()" for each in earlier)
        in_header = dice.random() < 0.3
        guard = f"#ifndef KIT_{unit.upper()}_H_\n#define KIT_{unit.upper()}_H_\n"
        project.files[f"kit/{unit}.h"] = f"{guard}{uses * in_header}int {unit}_size();\n#endif\n"
        project.files[f"kit/{unit}.cc"] = (
            f'#include "kit/{unit}.h"\n{uses}\n'
            f"int {unit}_size() {{ return {' + '.join(terms)}; }}\n"
        )
        needed += (each for each in libraries if each not in needed)
    for library in needed:
        library.users.add("kit")
    registers = dice.random() < 0.3
    if registers:
        project.files["kit/rod.cc"] += '#include "kit/registry/registry.h"\nint entry = enrol();\n'
    _add_registry(project)
    _add_call(build, [x.label for x in needed] + ["//kit/registry"], registers, dice)
    _add_users(project, values, int(registers), dice)


def _declaration(unit, dice):
    return dice.choice([f'#include "kit/{unit}.h"\n'] * 3 + [f"int {unit}_size();\n"])


def _add_registry(project):
    code = "inline int& enrolled() { static int n; return n; }\n"
    code += "inline int enrol() { return ++enrolled(); }\n"
    project.files["kit/registry/registry.h"] = f"#pragma once\n{code}"
    project.package("kit/registry").add(
        call("cc_library", name="registry", hdrs=["registry.h"], visibility=PUBLIC)
    )
    project.package("kit/one").add(
        call("cc_library", name="one", defines=["ONE=1"], visibility=["//kit:__pkg__"])
    )


def _add_call(build, deps, registers, dice):
    lists = {}
    for name, suffix in ("srcs", "cc"), ("hdrs", "h"):
        files = [f"{unit}.{suffix}" for unit in UNITS]
        branches = {"//flags:fast": files[:1], "//conditions:default": files[:1]}
        ways = [files, files, f'glob(["*.{suffix}"])', name.upper()]
        way = dice.choice([*ways, f"{starlark(files[1:])} + select({starlark(branches)})"])
        if way == name.upper():
            build.add(f"{way} = {starlark(files)}")
        lists[name] = Code(way) if isinstance(way, str) else way
    function = dice.choice(["cc_library", "cc_library", "listed"])
    if function != "cc_library":
        build.load("//tools:macros.bzl", function)
    options = dice.choice([{"copts": ["-DONE=1"]}, {}])
    deps = deps + ["//kit/one"] * (not options)
    chosen = {"//flags:tracing": [], "//conditions:default": deps[:1]}
    deps = dice.choice([deps, Code(f"{starlark(deps[1:])} + select({starlark(chosen)})")])
    visibility = dice.choice([PUBLIC, ["//shop:__pkg__"]])
    arguments = {"alwayslink": registers or None, "visibility": visibility, "deps": deps}
    build.add(call(function, name="kit", **lists, **options, **arguments))


def _add_users(project, values, enrolled, dice):
    build = project.package("shop")
    build.add(call("alias", name="old_kit", actual=LABEL))
    build.add(call("cc_library", name="all_kit", deps=[dice.choice([LABEL, ":old_kit"])]))
    build.add(f"KIT = {starlark([LABEL])}")
    project.files["shop/middle.h"] = f'#include "kit/{dice.choice(UNITS)}.h"\n'
    build.add(call("cc_library", name="middle", hdrs=["middle.h"], deps=[LABEL]))
    build.load("//tools:macros.bzl", "unit")
    chosen = Code(f"select({starlark({'//flags:fast': [LABEL], '//conditions:default': []})})")
    ways = [
        [LABEL],
        [":old_kit"],
        [":all_kit"],
        [":middle"],
        Code("KIT"),
        Code("KIT"),
        chosen,
        None,
    ]
    for number, deps in enumerate([*dice.sample(ways, 4), "unowned"]):
        name, units = f"use{number}_test", dice.sample(UNITS, dice.randint(1, 2))
        is_unowned = deps == "unowned"
        uses = "".join(
            f'#include "kit/{x}.h"\n' if is_unowned else _declaration(x, dice) for x in units
        )
        expected = sum(map(values.get, units)) + enrolled
        total = " + ".join(f"{unit}_size()" for unit in units)
        project.files[f"shop/{name}.cc"] = (
            f'{uses}#include "kit/registry/registry.h"\n'
            f"int main() {{ return {total} + enrolled() != {expected}; }}\n"
        )
        if deps is None:
            build.add(call("unit", name=name, srcs=[f"{name}.cc"], subject=LABEL))
        elif not is_unowned:
            build.add(call("cc_test", name=name, srcs=[f"{name}.cc"], deps=deps))
