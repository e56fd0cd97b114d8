"""A small workspace with every kind of target, edge and attribute that a query can tell apart."""

FILES = {
    "WORKSPACE": 'workspace(name = "mine")\nlocal_repository(name = "ext", path = "ext")\n',
    ".bazelignore": "ext\n",
    "ext/WORKSPACE": "",
    "ext/e/BUILD": """\
package(default_visibility = ["//visibility:public"])
filegroup(name = "e", srcs = ["e.txt", "@//c:leaf"])
filegroup(name = "unused", srcs = ["@//c:leaf"])
""",
    "defs/BUILD": """\
package(default_visibility = ["//visibility:public"])
filegroup(name = "tool", srcs = ["tool.sh"])
filegroup(name = "fallback")
""",
    "defs/inner.bzl": "SUFFIX = '_in'\n",
    "defs/defs.bzl": """\
load(":inner.bzl", "SUFFIX")

def _impl(ctx):
    pass

thing = rule(_impl, attrs = {
    "deps": attr.label_list(),
    "one": attr.label(default = "//defs:fallback"),
    "_tool": attr.label(default = "//defs:tool", cfg = "exec"),
    "generator": attr.label(cfg = "exec"),
    "number": attr.int(default = 3),
    "numbers": attr.int_list(),
    "switch": attr.bool(),
    "text": attr.string(),
    "texts": attr.string_list(),
    "table": attr.string_dict(),
    "lists": attr.string_list_dict(),
    "keyed": attr.label_keyed_string_dict(),
    "out": attr.output(),
    "outs": attr.output_list(),
})

def wrapper(name, **kwargs):
    thing(name = name + SUFFIX, **kwargs)
""",
    "g/BUILD": """\
package_group(name = "inner", packages = ["//b", "-//b/x/...", "//c/..."])
package_group(name = "outer", packages = ["//a"], includes = [":inner"])
package_group(name = "unused", packages = ["public"], includes = [":inner"])
""",
    "c/BUILD": """\
package(default_visibility = ["//g:outer"], features = ["layering"])
licenses(["notice"])
filegroup(name = "leaf", srcs = ["leaf.txt"])
config_setting(name = "on", values = {"cpu": "x"})
config_setting(name = "off", define_values = {"a": "b"})
genrule(
    name = "gen",
    srcs = ["in.txt"],
    outs = ["out.h", "spare.h"],
    tools = ["//defs:tool"],
    cmd = 'a <b> & "c"\\n',
)
exports_files(["guarded.txt"], visibility = ["//g:inner"])
exports_files(["open.txt"])
label_flag(name = "flag", build_setting_default = ":leaf")
""",
    "b/BUILD": """\
load("//defs:defs.bzl", "thing", "wrapper")
thing(
    name = "t",
    deps = ["//c:leaf"] + select({
        "//c:on": ["//c:out.h"],
        "//c:off": ["//c:guarded.txt"],
        "//conditions:default": [],
    }),
    generator = "//c:gen",
    number = -5,
    numbers = [1, 2],
    switch = True,
    text = "x" + select({"//c:on": "y", "//conditions:default": "z"}),
    texts = ["p", "q"],
    table = {"k": "v", "a": "b"},
    lists = {"k": ["1", "2"]},
    keyed = {"//c:open.txt": "w"},
    out = "t.out",
    outs = ["t.1"],
    visibility = ["//g:inner", "//a:__pkg__"],
    tags = ["z", "a"],
)
wrapper(name = "m", deps = [":t", "@ext//e"])
""",
    "a/BUILD": """\
sh_library(name = "a", srcs = ["a.sh", "dir/x.sh"], data = ["//b:t", ":z"])
sh_library(name = "z", data = ["//c:leaf"], visibility = ["//a:__subpackages__"])
sh_test(name = "quick", srcs = ["t.sh"], tags = ["fast"], size = "small", deps = [":a"])
sh_test(name = "by_hand", srcs = ["t.sh"], tags = ["manual"])
sh_test(name = "long", srcs = ["t.sh"], tags = ["slow"])
test_suite(name = "every")
test_suite(name = "fast", tags = ["fast"])
test_suite(name = "named", tests = [":by_hand", ":long", ":fast"], tags = ["-slow"])
alias(name = "nickname", actual = ":a")
""",
    "a/dir/x.sh": "",
    "env/BUILD": """\
environment(name = "big")
environment(name = "small")
environment_group(name = "size", environments = [":small", ":big"], defaults = [":big"])
""",
    "a/sub/BUILD": 'filegroup(name = "all", srcs = ["//a:z"])\nfilegroup(name = "other")\n',
    "a-b/BUILD": 'filegroup(name = "a-b", srcs = ["//defs:tool"])\n',
    "java/x/BUILD": 'filegroup(name = "x")\n',
    "javatests/x/BUILD": 'filegroup(name = "x", srcs = ["//java/x"])\n',
}
