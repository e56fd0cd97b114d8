"""What only the linker would refuse, and the rules of `cc_shared_library`."""

import pytest

from tests.proof.test_losses import assign, holds, move, remove

MAIN = "int main() { return 0; }\n"
PROGRAMS = {
    "p/BUILD": """
cc_library(name = "api", hdrs = ["api.h"])
cc_library(name = "impl", srcs = ["impl.cc"], deps = [":api"])
cc_library(name = "twin", srcs = ["twin.cc"], deps = [":api"])
cc_library(name = "other", srcs = ["other.cc"])
cc_library(name = "mid", srcs = ["mid.cc"], deps = [":impl", ":other"])
cc_library(name = "caller", srcs = ["caller.cc"], deps = [":api"])
cc_binary(name = "app", srcs = [":sources"], deps = [":caller", ":mid"])
cc_library(name = "spare", deps = [":impl"])
cc_binary(name = "whole", srcs = ["app.cc"], deps = [":caller", ":impl", ":spare"])
filegroup(name = "sources", srcs = ["app.cc"])
cc_library(name = "main", srcs = ["main.cc"])
cc_library(name = "runner", deps = [":main"])
cc_library(name = "same_runner", deps = [":main"])
cc_test(name = "test", srcs = ["mid.cc"], deps = [":runner"], data = [":app"])
cc_binary(name = "libx.so", srcs = ["mid.cc"], linkshared = True)
""",
    "p/api.h": "int work();\n",
    "p/impl.cc": '#include "p/api.h"\nint work() { return 0; }\n',
    "p/twin.cc": '#include "p/api.h"\nint work() { return 1; }\n',
    "p/caller.cc": '#include "p/api.h"\nint call() { return work(); }\n',
    "p/other.cc": "int other() { return 0; }\n",
    "p/mid.cc": "int mid() { return 0; }\n",
    "p/app.cc": MAIN,
    "p/main.cc": MAIN,
}


def swap(old, new, where):
    return {"op": "replace_dep", "from": f"//p:{old}", "to": f"//p:{new}", "where": f"//p:{where}"}


def add(attr, value, where):
    return {"op": "add_value", "attr": attr, "value": value, "where": f"//p:{where}"}


def rename(old, new, where):
    return {"op": "rename_attr", "from": old, "to": new, "where": f"//p:{where}"}


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        (remove("deps", "//p:impl", "//p:mid"), "//p:app (may need to link //p:impl)"),
        (remove("deps", "//p:mid", "//p:app"), "//p:app (may need to link //p:impl)"),
        (rename("deps", "data", "mid"), "//p:app (may need to link //p:impl)"),
        (swap("impl", "twin", "mid"), ""),
        (remove("deps", "//p:other", "//p:mid"), ""),
        (remove("deps", "//p:impl", "//p:spare"), ""),
        (move("//p:impl", "//p:new"), ""),
        (remove("deps", "//p:runner", "//p:test"), "//p:test (may need to link //p:main)"),
        (swap("runner", "same_runner", "test"), ""),
        (rename("srcs", "textual_hdrs", "impl"), "//p:impl.cc (other code may link"),
        (add("srcs", "main.cc", "sources"), "//p:app (may define main twice)"),
        (add("srcs", "main.cc", "whole"), "//p:whole (may define main twice)"),
        (add("srcs", "other.cc", "whole"), ""),
        (assign("alwayslink", True, "//p:main"), "its main may clash"),
        (assign("alwayslink", True, "//p:other"), ""),
        (assign("linkshared", False, "//p:libx.so"), "may have no main"),
        (assign("linkshared", True, "//p:app"), "its users may run it"),
        (assign("linkshared", True, "//p:whole"), ""),
    ],
)
def test_what_a_program_may_not_link_is_named(cli, keys, text):
    holds(cli, PROGRAMS, keys, 0, text)


OPEN = """
cc_library(name = "util", srcs = ["other.cc"])
cc_library(name = "hooked", srcs = ["hooked.cc"])
cc_library(name = "math", srcs = ["math.cc"], linkopts = ["-lm"])
cc_test(name = "dynamic", srcs = ["app.cc"], deps = [":util"])
cc_test(name = "complete", srcs = ["app.cc"], deps = [":util", ":twin"])
cc_binary(name = "static", srcs = ["app.cc"], deps = [":util"])
"""


def merge(old, new):
    return {"op": "merge", "from": f"//p:{old}", "into": f"//p:{new}"}


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        (merge("caller", "util"), ": //p:dynamic (may not link work, which //p:caller calls)."),
        (merge("util", "caller"), ": //p:dynamic (may not link work, which //p:caller calls)."),
        (merge("hooked", "util"), ": //p:complete, //p:dynamic (may not link hook"),
        (merge("twin", "util"), ""),
        (add("deps", "//p:caller", "util"), ": //p:dynamic (may not link work"),
        (add("deps", "//p:caller", "complete"), ""),
        (add("deps", "//p:caller", "static"), ""),
        (add("deps", "//p:math", "util"), ""),
        (move("//p:caller", "//p:new"), ""),
    ],
)
def test_a_test_needs_every_symbol_of_a_library_that_it_gains(cli, keys, text):
    files = {
        "p/BUILD": PROGRAMS["p/BUILD"] + OPEN,
        "p/hooked.cc": "int hook();\nint run() {\n  return hook();\n}\n",
        "p/math.cc": 'extern "C" double cos(double);\ndouble one() { return cos(0); }\n',
    }
    holds(cli, PROGRAMS | files, keys, 0, text)


SHARED = """
package(default_visibility = ["//visibility:public"])
cc_library(name = "core", srcs = ["core.cc"])
cc_library(name = "free", srcs = ["free.cc"], tags = ["LINKABLE_MORE_THAN_ONCE"])
cc_library(name = "header", hdrs = ["header.h"])
cc_library(name = "prebuilt", srcs = ["libp.so", ":headers"])
filegroup(name = "headers", srcs = ["header.h"])
cc_library(name = "archive", srcs = ["liba.a"])
cc_library(
    name = "x",
    srcs = ["x.cc"],
    deps = [":archive", ":core", ":free", ":header", ":prebuilt"],
)
cc_library(name = "y", srcs = ["y.cc"])
cc_shared_library(name = "sx", deps = [":x"], exports_filter = %s)
cc_shared_library(name = "sy", deps = [":y"])
cc_binary(name = "app", deps = [":x", ":y"] + %s, dynamic_deps = [":sx", ":sy"])
config_setting(name = "opt", values = {"compilation_mode": "opt"})
cc_library(name = "in_opt", deps = select({":opt": [":core"], "//conditions:default": []}))
"""


@pytest.mark.parametrize(
    ("exported", "keys", "code", "text"),
    [
        (False, add("deps", "//p:core", "y"), 1, "//p:core twice: in //p:sx and in //p:sy"),
        (False, add("deps", "//p:core", "app"), 1, "//p:core twice: in //p:sx and in //p:app"),
        (False, {"op": "merge", "from": "//p:y", "into": "//p:core"}, 1, "//p:core twice"),
        (False, add("deps", "//p:in_opt", "y"), 0, "//p:app (may link //p:core twice)"),
        (False, add("deps", "//p:free", "y"), 0, ""),
        (False, add("deps", "//p:header", "y"), 0, ""),
        (False, add("deps", "//p:prebuilt", "y"), 0, ""),
        (False, add("deps", "//p:archive", "y"), 1, "//p:archive twice"),
        (False, move("//p:core", "//q:core"), 0, ""),
        (False, assign("shared_lib_name", "libcore.so", "//p:sy"), 1, "both make //p:libcore.so"),
        (True, move("//p:core", "//p:base"), 0, ""),
        (True, move("//p:core", "//q:core"), 1, "//q:core twice"),
    ],
)
def test_a_library_is_in_one_shared_library(cli, exported, keys, code, text):
    names = ("core.cc", "free.cc", "header.h", "liba.a", "libp.so", "x.cc", "y.cc")
    files = {f"p/{name}": "" for name in names}
    build = SHARED % (('["//p:__pkg__"]', '[":core"]') if exported else ("[]", "[]"))
    holds(cli, files | {"p/BUILD": build}, keys, code, text)
