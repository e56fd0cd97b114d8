"""The part of a generated workspace that is not C++: flags, a toolchain, an aspect and macros.

Each thing is written in one of the ways that people write it, by the throw of a die.
"""

from tests.judge.project import PUBLIC, Thing, call

FLAG_RULES = """\
Mode = provider(fields = ["value"])

def _flag(ctx):
    return [Mode(value = ctx.build_setting_value)]

string_flag = rule(implementation = _flag, build_setting = config.string(flag = True))

bool_flag = rule(implementation = _flag, build_setting = config.bool(flag = True))
"""

TRANSITION = """\
def _slowly(_settings, _attr):
    return {"//flags:mode": "slow"}

slowly = transition(implementation = _slowly, inputs = [], outputs = ["//flags:mode"])

def _slow_build(ctx):
    return [DefaultInfo(files = depset(ctx.files.targets))]

slow_build = rule(implementation = _slow_build, attrs = {"targets": attr.label_list(cfg = slowly)})
"""

TOOLCHAIN_RULES = """\
TYPE = %s

def _greeter(ctx):
    return [platform_common.ToolchainInfo(word = ctx.attr.word)]

greeter = rule(implementation = _greeter, attrs = {"word": attr.string()})

def _greeting(ctx):
    out = ctx.actions.declare_file(ctx.label.name + ".txt")
    ctx.actions.write(out, ctx.toolchains[TYPE].word)
    return [DefaultInfo(files = depset([out]))]

greeting = rule(implementation = _greeting, toolchains = [TYPE])
"""

ASPECT = """\
def _stamp(target, ctx):
    out = ctx.actions.declare_file(target.label.name + ".stamp")
    ctx.actions.run_shell(
        outputs = [out],
        tools = [ctx.executable._stamper],
        command = ctx.executable._stamper.path + " > " + out.path,
    )
    return [OutputGroupInfo(stamps = depset([out]))]

stamp = aspect(
    implementation = _stamp,
    attrs = {"_stamper": attr.label(default = %s, executable = True, cfg = "exec")},
)

def _audit(ctx):
    stamps = [each[OutputGroupInfo].stamps for each in ctx.attr.targets]
    return [DefaultInfo(files = depset(ctx.files._notice, transitive = stamps))]

audit = rule(
    implementation = _audit,
    attrs = {
        "targets": attr.label_list(aspects = [stamp]),
        "_notice": attr.label(default = "//tools:notice", allow_files = True),
    },
)
"""

MACROS = """\
BASE = %s

def module(name, deps = [], copts = [], **kwargs):
    native.cc_library(
        name = name,
        copts = copts + ["-DMODULE=" + name, "-DVERSION=110"],
        deps = deps + [BASE],
        **kwargs
    )

def unit(name, subject, **kwargs):
    native.cc_test(name = name, deps = [subject], **kwargs)

def listed(name, **kwargs):
    native.cc_library(name = name, **kwargs)
    native.filegroup(name = name + "_headers", srcs = kwargs["hdrs"])
"""


def add_flags(project, dice):
    """Under .bazelrc, `fast` holds and `tracing` does not. Without it, both are the other way."""
    project.files["flags/rules.bzl"] = FLAG_RULES
    project.files["flags/slow.bzl"] = TRANSITION
    build = project.package("flags")
    build.load(":rules.bzl", "bool_flag", "string_flag")
    build.default_visibility = PUBLIC
    build.add(call("string_flag", name="mode", build_setting_default="slow"))
    build.add(call("bool_flag", name="trace", build_setting_default=True))
    build.add(call("config_setting", name="fast", flag_values={":mode": "fast"}))
    build.add(call("config_setting", name="tracing", flag_values={"//flags:trace": "true"}))
    project.things += [Thing(f"//flags:{name}", "flag") for name in ("mode", "trace")]
    project.things += [Thing(f"//flags:{name}", "setting") for name in ("fast", "tracing")]
    project.things += [Thing(f"//flags:{name}.bzl", "bzl") for name in ("rules", "slow")]

    mode = dice.choice(["--//flags:mode=fast", "--@//flags:mode=fast", '"--//flags:mode=fast"'])
    project.rc += dice.choice([[f"build {mode}"], [f"build:ci {mode}", "build --config=ci"]])
    trace = dice.choice(["--no//flags:trace", "--//flags:trace=false"])
    if dice.random() < 0.5:
        project.files["tools/common.bazelrc"] = f"build {trace}\n"
        project.rc.append("import %workspace%/tools/common.bazelrc")
    else:
        project.rc.append(f"build {trace}")


def add_toolchain(project, dice):
    spelling = dice.choice(['"//toolchain:type"', 'Label("//toolchain:type")', 'Label(":type")'])
    project.files["toolchain/greet.bzl"] = TOOLCHAIN_RULES % spelling
    build = project.package("toolchain")
    build.load(":greet.bzl", "greeter")
    build.add(call("toolchain_type", name="type", visibility=PUBLIC))
    build.add(call("greeter", name="english", word="hello", visibility=PUBLIC))
    build.add(call("toolchain", name="default", toolchain=":english", toolchain_type=":type"))
    registered = dice.choice(["//toolchain:default", "//toolchain:all", "//toolchain/..."])
    if dice.random() < 0.7:
        project.workspace.append(f'register_toolchains("{registered}")')
    else:
        project.rc.append(f"build --extra_toolchains={registered}")
    project.things += [
        Thing("//toolchain:type", "toolchain type"),
        Thing("//toolchain:english", "greeter"),
        Thing("//toolchain:default", "toolchain"),
        Thing("//toolchain:greet.bzl", "bzl"),
    ]
    user = project.package(dice.choice(project.folders))
    user.load("//toolchain:greet.bzl", "greeting")
    user.add(call("greeting", name="welcome"))
    project.things.append(Thing(user.label("welcome"), "leaf"))


def add_tools(project, dice):
    project.files["tools/stamper.sh"] = "#!/bin/sh\necho stamped\n"
    project.files["tools/NOTICE"] = "No warranty.\n"
    spelling = dice.choice(['"//tools:stamper"', 'Label("//tools:stamper")', '":stamper"'])
    project.files["tools/audit.bzl"] = ASPECT % spelling
    base = dice.choice(['"//base"', '"@judged//base:base"', 'Label("//base")'])
    project.files["tools/macros.bzl"] = MACROS % base
    build = project.package("tools")
    # Bazel lets a rule use a private target of the package that defines it.
    build.add(call("filegroup", name="notice", srcs=["NOTICE"]))
    build.add(call("sh_binary", name="stamper", srcs=["stamper.sh"], visibility=PUBLIC))
    project.things += [
        Thing("//tools:stamper", "program"),
        Thing("//tools:notice", "data"),
        Thing("//tools:stamper.sh", "script"),
        Thing("//tools:audit.bzl", "bzl"),
        Thing("//tools:macros.bzl", "bzl"),
    ]
