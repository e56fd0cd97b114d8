"""Every sort of target in every sort of place, for Bazel to judge."""

DEFS = """
OwnInfo = provider()

def _nothing(ctx):
    return []

def _own(ctx):
    return [OwnInfo()]

def _taking(**constraints):
    return rule(_nothing, attrs = {"given": attr.label(**constraints)})

bare = rule(_nothing)
own = rule(_own)
flag = rule(_nothing, build_setting = config.bool(flag = True))
no_files = _taking()
one_file = _taking(allow_single_file = True)
text_files = _taking(allow_files = [".txt"])
tool = _taking(allow_files = True, executable = True, cfg = "exec")
needs_own = _taking(providers = [OwnInfo])
needs_either = _taking(providers = [[OwnInfo], [CcInfo]], allow_files = True)
only_groups = _taking(allow_rules = ["filegroup"])
some = rule(_nothing, attrs = {"given": attr.label_list(allow_empty = False)})

def _visit(target, ctx):
    return []

def _aspect(tool):
    return aspect(_visit, attrs = {"_tool": attr.label(default = tool)})

def _visiting(visit):
    return rule(_nothing, attrs = {"given": attr.label(aspects = [visit])})

def _using(tool):
    return rule(_nothing, attrs = {"_tool": attr.label(default = tool)})

_a = _aspect("//hidden:for_none")
aspect_for_none = _visiting(_a)
_b = _aspect("//hidden:for_given")
aspect_for_given = _visiting(_b)
_c = _aspect("//hidden:for_user")
aspect_for_user = _visiting(_c)
_d = _aspect("//hidden:for_tests")
aspect_for_tests = _visiting(_d)
tool_for_none = _using("//hidden:for_none")
tool_for_given = _using("//hidden:for_given")
tool_for_user = _using("//hidden:for_user")
tool_for_tests = _using("//hidden:for_tests")
_TYPE = config_common.toolchain_type("//hidden:type", mandatory = False)
typed = rule(_nothing, toolchains = [_TYPE])
"""
HIDDEN = """
filegroup(name = "for_none")
filegroup(name = "for_given", visibility = ["//given:__pkg__"])
filegroup(name = "for_user", visibility = ["//user:__pkg__"])
filegroup(name = "for_tests", testonly = True, visibility = ["//visibility:public"])
toolchain_type(name = "type")
"""
_WITH_TOOLS = [
    f"{x}_for_{y}" for x in ["aspect", "tool"] for y in ["none", "given", "user", "tests"]
]
_KINDS = "bare flag needs_either needs_own no_files one_file only_groups own some text_files tool"
LOAD = f'load("//given:defs.bzl", {str([*_KINDS.split(), "typed", *_WITH_TOOLS])[1:-1]})\n'
SOURCES = ["a.txt", "b.txt", "a.cc", "a.sh", "a.py", "run.py", "a.ld"]
GIVEN = {
    "cc": "cc_library(%s)",
    "program": 'cc_binary(%s, srcs = ["a.cc"])',
    "py": "py_library(%s)",
    "run": 'py_binary(%s, srcs = ["run.py"])',
    "sh": "sh_library(%s)",
    "script": 'sh_binary(%s, srcs = ["a.sh"])',
    "test": 'sh_test(%s, srcs = ["a.sh"], testonly = False)',
    "none": "filegroup(%s)",
    "one": 'filegroup(%s, srcs = ["a.txt"])',
    "two": 'filegroup(%s, srcs = [":one", "b.txt"])',
    "code": 'filegroup(%s, srcs = ["a.cc", "a.py"])',
    "made": 'genrule(%s, outs = ["made.txt"], cmd = "")',
    "made_two": 'genrule(%s, outs = ["1.txt", "2.cc"], cmd = "")',
    "made_tool": 'genrule(%s, outs = ["tool.sh"], cmd = "", executable = True)',
    "to_py": 'alias(%s, actual = ":py")',
    "to_file": 'alias(%s, actual = "a.txt")',
    "to_test": 'alias(%s, actual = ":test")',
    "setting": 'config_setting(%s, values = {"compilation_mode": "opt"})',
    "to_setting": 'alias(%s, actual = ":setting")',
    "axis": 'constraint_setting(%s, default_constraint_value = ":value")',
    "value": 'constraint_value(%s, constraint_setting = ":axis")',
    "bare": "bare(%s)",
    "own": "own(%s)",
    "flag": "flag(%s, build_setting_default = False)",
}
_GENRULE = 'genrule(name = "NAME", outs = ["NAME.o"], '
PLACES = {
    "cc_deps": 'cc_library(name = "NAME", deps = ["X"])',
    "cc_srcs": 'cc_library(name = "NAME", srcs = ["X"])',
    "cc_twice": 'cc_library(name = "NAME", srcs = ["//given:also", "X"])',
    "cc_private": 'cc_library(name = "NAME", implementation_deps = ["X"])',
    "binary_deps": 'cc_binary(name = "NAME", deps = ["X"])',
    "py_deps": 'py_library(name = "NAME", deps = ["X"])',
    "py_srcs": 'py_library(name = "NAME", srcs = ["X"])',
    "py_main": 'py_binary(name = "NAME", srcs = ["X"], main = "a.py")',
    "sh_srcs": 'sh_binary(name = "NAME", srcs = ["X"])',
    "key": 'filegroup(name = "NAME", srcs = select({"X": [], "//conditions:default": []}))',
    "flag_values": 'config_setting(name = "NAME", flag_values = {"X": "true"})',
    "constraints": 'config_setting(name = "NAME", constraint_values = ["X"])',
    "compatible": 'filegroup(name = "NAME", target_compatible_with = ["X"])',
    "input": _GENRULE + 'srcs = ["X"], cmd = "cat $<")',
    "location": _GENRULE + 'srcs = ["X"], cmd = "cat $(location X)")',
    "locations": _GENRULE + 'srcs = ["X"], cmd = "cat $(execpaths X)")',
    "tool_location": _GENRULE + 'tools = ["X"], cmd = "$(location X)")',
    **{
        kind: f'{kind}(name = "NAME", given = "X")'
        for kind in [
            "no_files",
            "one_file",
            "text_files",
            "tool",
            "needs_own",
            "needs_either",
            "only_groups",
        ]
    },
}
_FILE = '["//given:a.txt"]'
_TEXT = '"$(location //given:a.txt)"'
_HOLDERS = ["data", "hdrs", "additional_compiler_inputs", "additional_linker_inputs"]
OTHERS = [
    *(
        f'cc_library(name = "NAME", {holder} = {_FILE}, {text} = [{_TEXT}])'
        for holder in _HOLDERS
        for text in ["copts", "defines", "local_defines", "linkopts"]
    ),
    *(
        f'{kind}(name = "NAME", srcs = ["//given:{source}"], {text}{more}{data})'
        for kind, source, more in [
            ("cc_binary", "a.cc", ""),
            ("cc_test", "a.cc", ""),
            ("sh_test", "a.sh", ""),
            ("py_binary", "a.py", ', main = "a.py"'),
        ]
        for text in [f"args = [{_TEXT}]", f'env = {{"A": {_TEXT}}}']
        for data in ["", f", data = {_FILE}"]
    ),
    _GENRULE + f"cmd = {_TEXT})",
    _GENRULE + f'cmd = "$" + {_TEXT})',
    _GENRULE + f'cmd = {_TEXT}, srcs = ["//given:to_file"])',
    _GENRULE + f'cmd = {_TEXT}, srcs = ["//given:one"])',
    _GENRULE + 'cmd = "touch $(location NAME.o) $@ $(@D)")',
    _GENRULE + 'cmd = "cat $<")',
    _GENRULE + 'cmd = "$(UNSET)")',
    'genrule(name = "NAME", outs = ["NAME.1", "NAME.2"], cmd = "touch $@")',
    'sh_binary(name = "NAME", srcs = [])',
    'some(name = "NAME")',
    'typed(name = "NAME")',
    *(f'{kind}(name = "NAME", given = "//given:none")' for kind in _WITH_TOOLS[:4]),
    *(f'{kind}(name = "NAME")' for kind in _WITH_TOOLS[4:]),
    'cc_library(name = "NAME", srcs = ["//given:shared"])',
    'some(name = "NAME", given = ["//given:cc"])',
    'py_binary(name = "NAME", srcs = ["//given:a.py"])',
    'cc_library(name = "NAME", hdrs = ["//given:a.txt"], strip_include_prefix = "/given")',
    'cc_library(name = "NAME", hdrs = ["//given:a.txt"], strip_include_prefix = "inc")',
    'cc_library(name = "NAME", includes = [".."])',
]


def _rules():
    for place, call in PLACES.items():
        for given in [*GIVEN, *SOURCES, "made.txt"]:
            yield f"{place}__{given.replace('.', '_')}", call.replace("X", f"//given:{given}")
    yield from ((f"other__{number}", call) for number, call in enumerate(OTHERS))


RULES = {f"//user:{name}": call.replace("NAME", name) for name, call in _rules()}
FILES = {
    "WORKSPACE": "",
    "hidden/BUILD": HIDDEN,
    "given/defs.bzl": DEFS,
    "given/BUILD": LOAD
    + f'package(default_visibility = ["//visibility:public"])\nexports_files({SOURCES})\n'
    + 'cc_binary(name = "shared", linkshared = True)\n'
    + 'filegroup(name = "also", srcs = [":code"])\n'
    + "\n".join(call % f'name = "{name}"' for name, call in GIVEN.items()),
    **{f"given/{name}": "" for name in SOURCES},
    "user/BUILD": LOAD + "\n".join(RULES.values()),
}
