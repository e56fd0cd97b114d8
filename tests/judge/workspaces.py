"""Seeded workspaces in which Bazel builds everything, and every test passes."""

from random import Random

from tests.judge import scaffold
from tests.judge.kit import add_kit
from tests.judge.libraries import CALLS, HEADER_STYLES, Library, write_library
from tests.judge.project import PUBLIC, Code, Project, Thing, call

FOLDERS = ["app", "core", "core/io", "net", "net/http", "util/text"]
NAMES = ["alpha", "bravo", "codec", "delta", "event", "frame", "gauge", "io", "text"]


def generate(seed, with_kit=False, with_repositories=False):
    dice = Random(seed)
    project = Project(dice.sample(FOLDERS, 4))
    for folder in project.folders:
        project.package(folder).default_visibility = dice.choice([None, None, PUBLIC])
    scaffold.add_flags(project, dice)
    scaffold.add_toolchain(project, dice)
    scaffold.add_tools(project, dice)
    libraries = project.libraries = _library_graph(project, dice)
    tested = [libraries[-1], *dice.sample(libraries[1:-1], 2)]
    for library in tested:
        _add_test(project, library, dice)
    _add_program(project, dice.choice(libraries), dice)
    _add_local_repository(project, dice.choice(libraries[:3]), dice)
    _add_plugin(project, dice)
    _add_spares(project, dice)
    if with_kit:
        add_kit(project, dice)
    if with_repositories:
        _add_repositories(project, Random(f"{seed}/repositories"))
    for library in libraries:
        write_library(project, library, dice)
    return project


def _library_graph(project, dice):
    """In an order in which each depends only on those before it."""
    libraries = [Library("base", "base", is_public=True)]
    for name in dice.sample(NAMES, 6):
        library = Library(dice.choice(project.folders), name, dice.choice(HEADER_STYLES))
        library.function = dice.choice(CALLS)
        library.is_public = dice.random() < 0.4
        library.in_header = library.style != "generated" and dice.random() < 0.4
        library.uses = dice.sample(libraries, dice.randint(0, min(2, len(libraries))))
        indirect = [each for used in library.uses for each in used.uses if each not in library.uses]
        if indirect and dice.random() < 0.4:
            library.undeclared = indirect[:1]
        others = [each for each in libraries[1:] if each not in (*library.uses, *indirect)]
        if others and dice.random() < 0.5:
            library.unused = [dice.choice(others)]
        for each in (*library.uses, *library.unused):
            each.users.add(library.folder)
        libraries.append(library)
    return libraries


def _expecting(expression, value):
    return f"\nint main() {{ return {expression} == {value} ? 0 : 1; }}\n"


def _add_test(project, library, dice):
    folder = dice.choice([library.folder, dice.choice(project.folders)])
    build, name = project.package(folder), f"{library.name}_test"
    library.users.add(folder)
    main = _expecting(f"{library.symbol}()", library.value)
    project.files[f"{folder}/{name}.cc"] = library.include(folder, dice) + main
    subject = library.spelled(folder, dice)
    if dice.random() < 0.4:
        build.load("//tools:macros.bzl", "unit")
        build.add(call("unit", name=name, srcs=[f"{name}.cc"], subject=subject))
    else:
        srcs = dice.choice([[f"{name}.cc"], Code(f'glob(["{name}*.cc"])')])
        build.add(call("cc_test", name=name, srcs=srcs, deps=[subject]))
    project.things.append(Thing(build.label(name), "test"))


def _add_program(project, library, dice):
    """A program, and what runs it: a genrule and a script. An aspect and a transition see it."""
    folder, other = dice.choice(project.folders), dice.choice(project.folders)
    build, user = project.package(folder), project.package(other)
    library.users.add(folder)
    main = f"\nint main() {{ return {library.symbol}() == 0; }}\n"
    project.files[f"{folder}/main.cc"] = library.include(folder, dice) + main
    deps, program = [library.spelled(folder, dice)], build.label("runner")
    build.add(call("cc_binary", name="runner", srcs=["main.cc"], deps=deps, visibility=PUBLIC))

    project.files[f"{other}/input.txt"] = "1 2 3\n"
    cmd = f"$({dice.choice(['location', 'execpath'])} {program}) < $< > $@"
    srcs, outs = ["input.txt"], ["report.txt"]
    user.add(call("genrule", name="report", srcs=srcs, outs=outs, cmd=cmd, tools=[program]))

    by_path = dice.random() < 0.25
    command = f"{folder}/runner" if by_path else '"$1"'
    project.files[f"{other}/smoke.sh"] = f"#!/bin/sh\nexec {command}\n"
    args = [] if by_path else [f"$(rootpath {program})"]
    user.add(call("sh_test", name="smoke", srcs=["smoke.sh"], args=args, data=[program]))

    project.files[f"{other}/lint.py"] = "print('clean')\n"
    user.add(call("py_binary", name="lint", srcs=["lint.py"]))

    user.load("//tools:audit.bzl", "audit")
    user.add(call("audit", name="audited", targets=[program]))
    user.load("//flags:slow.bzl", "slow_build")
    user.add(call("slow_build", name="slow", targets=[program]))
    project.things += [
        Thing(program, "program"),
        Thing(user.label("smoke"), "test"),
        Thing(user.label("smoke.sh"), "script"),
        Thing(user.label("lint.py"), "script"),
        Thing(user.label("input.txt"), "data"),
        *(Thing(user.label(name), "leaf") for name in ("report", "audited", "slow", "lint")),
    ]


def _add_local_repository(project, library, dice):
    """It uses a library of the main repository, and is used by a test there."""
    library.is_public = True
    path = dice.choice(["vendor/ext", "third_party/ext"])
    project.workspace.append(call("local_repository", name="ext", path=path))
    used = dice.choice(["@", "@judged"]) + library.label
    files = {"srcs": ["ext.cc"], "hdrs": ["ext.h"]}
    project.files |= {
        ".bazelignore": f"{path}\n",
        f"{path}/WORKSPACE": 'workspace(name = "ext")\n',
        f"{path}/BUILD": call("cc_library", name="ext", **files, visibility=PUBLIC, deps=[used]),
        f"{path}/ext.h": "int ext_value();\n",
        f"{path}/ext.cc": f'#include "ext.h"\n{library.include("", dice)}\n'
        f"int ext_value() {{ return {library.symbol}() + 1; }}\n",
    }
    build = project.package(dice.choice(project.folders))
    main = _expecting("ext_value()", library.value + 1)
    project.files[f"{build.folder}/ext_test.cc"] = f'#include "ext.h"\n{main}'
    deps = [dice.choice(["@ext", "@ext//:ext"])]
    build.add(call("cc_test", name="ext_test", srcs=["ext_test.cc"], deps=deps))
    project.things.append(Thing(build.label("ext_test"), "test"))


def _add_repositories(project, dice):
    """One is used by nothing, and each other in one way: by a load, a flag or another one."""
    inner = dice.choice(["@inner//:all_files", "@idle//:all_files"])
    group = call("filegroup", name="all_files", visibility=PUBLIC)
    files = {
        "idle": {"BUILD": group},
        "inner": {"BUILD": group},
        "outer": {"BUILD": call("alias", name="outer", actual=inner, visibility=PUBLIC)},
        "loaded": {"BUILD": "", "defs.bzl": 'NAME = "imported"\n'},
        "machines": {
            "BUILD": call("platform", name="own", parents=["@local_config_platform//:host"])
        },
    }
    for name, own in files.items():
        project.workspace.append(call("local_repository", name=name, path=f"repos/{name}"))
        project.files |= {f"repos/{name}/{x}": y for x, y in {**own, "WORKSPACE": ""}.items()}
    project.files[".bazelignore"] += "repos\n"
    project.rc.append("build --host_platform=@machines//:own")
    build = project.package("imports")
    build.load("@loaded//:defs.bzl", "NAME")
    build.add(call("filegroup", name=Code("NAME"), srcs=["@outer"]))


def _add_plugin(project, dice):
    """A test with three dependencies that it needs, though it includes none of their headers."""
    build = project.package("plugin")
    project.files |= {
        "plugin/hook.h": "int hook();\n",
        "plugin/impl.h": "int version();\n",
        "plugin/impl.cc": '#include "plugin/hook.h"\nint hook() { return 5; }\n',
        "plugin/config.h": "\n",
        "plugin/extra.h": "\n",
        "plugin/plugin_test.cc": '#include "plugin/hook.h"\n'
        '#if __has_include("plugin/extra.h")\nconstexpr int extra = 1;\n#endif\n'
        + _expecting("hook() + LEVEL + extra", 9),
    }
    build.add(call("cc_library", name="hook", hdrs=["hook.h"]))
    build.add(call("cc_library", name="impl", srcs=["impl.cc"], hdrs=["impl.h"], deps=[":hook"]))
    build.add(call("cc_library", name="config", hdrs=["config.h"], defines=["LEVEL=3"]))
    build.add(call("cc_library", name="extra", hdrs=["extra.h"]))
    deps = dice.sample([":config", ":extra", ":hook", ":impl"], 4)
    build.add(call("cc_test", name="plugin_test", srcs=["plugin_test.cc"], deps=deps))
    project.things.append(Thing("//plugin:plugin_test", "test"))


def _add_spares(project, dice):
    """What nothing uses: a successor of a library, and aliases, some of which are traps."""
    old = dice.choice([each for each in project.libraries if not each.uses])
    style = dice.choice(["plain", "includes"])
    project.libraries.append(Library("next", f"new_{old.name}", style, is_public=True, copy_of=old))
    build = project.package("spare")
    build.default_visibility = PUBLIC
    old.users.add("spare")
    build.add(call("alias", name="same", actual=old.label))
    windows = ["@platforms//os:windows"]
    build.add(call("cc_library", name="windows", target_compatible_with=windows, deps=[old.label]))
    build.add(call("cc_library", name="for_tests", testonly=True, deps=[old.label]))
    build.add(call("py_library", name="python"))
    project.files |= {"spare/one.txt": "1\n", "spare/two.txt": "2\n"}
    build.add(call("filegroup", name="pair", srcs=["one.txt", "two.txt"]))
    names = ["windows", "for_tests", "python", "pair"]
    project.things += [Thing(build.label(name), "trap") for name in names]
