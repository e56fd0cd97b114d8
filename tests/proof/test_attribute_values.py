"""Values that load, and that the analysis of Bazel 7 refuses or that only a build can judge."""

import pytest

from tests.proof.test_linking import add, rename
from tests.proof.test_losses import assign, holds, move

BUILD = """
cc_import(name = "static", static_library = "a.a")
cc_import(name = "shared", shared_library = "a.so")
cc_import(name = "system", interface_library = "a.ifso", system_provided = True)
cc_library(name = "cc")
filegroup(name = "jars", srcs = ["a.jar"])
sh_test(name = "sh", srcs = ["a.sh"])
java_import(name = "import", jars = ["a.jar"])
java_library(name = "java", srcs = ["A.java"], resources = ["a.txt"])
java_plugin(name = "plugin")
java_binary(name = "app", main_class = "A", classpath_resources = ["a.txt"])
proto_library(name = "proto")
cc_proto_library(name = "cc_proto", deps = [":proto"])
py_binary(name = "py", srcs = ["py.py"])
constraint_setting(name = "axis", default_constraint_value = ":x")
constraint_value(name = "x", constraint_setting = ":axis")
constraint_value(name = "z", constraint_setting = ":axis")
platform(name = "board", constraint_values = [":z"])
config_setting(name = "fast", values = {"compilation_mode": "fastbuild"})
config_setting(name = "opt", values = {"compilation_mode": "opt"})
filegroup(name = "only_fast", srcs = select({":fast": []}))
filegroup(name = "any", srcs = select({":opt": [], "//conditions:default": ["a.txt"]}))
"""
NAMES = ["A.java", "a.a", "a.ifso", "a.jar", "a.sh", "a.so", "a.txt", "d/a.txt", "py.py"]
FILES = {"p/BUILD": BUILD, **{f"p/{name}": "" for name in NAMES}}


def put(attr, value, name):
    return assign(attr, value, f"//p:{name}")


def unset(attr, name):
    return {"op": "remove_attr", "attr": attr, "where": f"//p:{name}"}


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        (put("system_provided", True, "shared"), "cannot go with 'shared_library'"),
        (put("shared_library", "a.so", "system"), "cannot go with 'shared_library'"),
        (unset("system_provided", "system"), "needs 'shared_library' or 'system_provided'"),
        (put("interface_library", "a.ifso", "shared"), ""),
        (rename("static_library", "shared_library", "static"), "no .so, .dylib or .dll"),
        (rename("shared_library", "static_library", "shared"), "only .a"),
        (add("deps", "//p:jars", "static"), "does not provide CcInfo"),
        (add("deps", "//p:cc", "sh"), "a cc_library rule, where only sh_library"),
        (add("deps", "//p:jars", "sh"), ""),
        (add("jars", "//p:java", "import"), "belongs in 'deps'"),
        (add("jars", "//p:jars", "import"), "//p:a.jar twice"),
        (add("deps", "//p:jars", "import"), "does not provide JavaInfo"),
        (add("deps", "//p:plugin", "java"), "does not provide JavaInfo"),
        (add("plugins", "//p:plugin", "java"), ""),
        (add("deploy_env", "//p:java", "app"), "does not provide JavaRuntimeClasspathInfo"),
        (add("javacopts", '"a', "java"), "nothing closes"),
        (add("classpath_resources", "d/a.txt", "app"), "two files named a.txt"),
        (put("resource_strip_prefix", "q", "java"), "is no prefix"),
        (put("resource_strip_prefix", "p", "java"), ""),
        (unset("deps", "cc_proto"), "must not be empty"),
        (put("import_prefix", "./x", "proto"), "has '.'"),
        (add("licenses", "MIT", "cc"), "no type of license"),
        (add("licenses", "notice", "cc"), ""),
        (add("exec_properties", "1", "sh") | {"key": "link.memory"}, "no exec group 'link'"),
        (add("exec_properties", "1", "sh") | {"key": "test.memory"}, ""),
        (put("output_group", "x_INTERNAL_", "jars"), "only Bazel may use"),
        (put("python_version", "PY4", "py"), "takes PY3"),
        (put("srcs_version", "PY2", "py"), ""),
        (add("exec_properties", "1", "jars") | {"key": "a"}, "which no filegroup has"),
        (add("applicable_licenses", "//p:jars", "cc"), ""),
        (move("//p:x", "//q:x"), "own package"),
        (move("//p:x", "//p:y"), ""),
    ],
)
def test_what_analysis_refuses(cli, keys, text):
    holds(cli, FILES, keys, int(bool(text)), text)


@pytest.mark.parametrize(
    ("release", "keys", "text"),
    [
        ("", put("python_version", "PY2", "py"), "Bazel 7 and later refuse PY2"),
        ("6.5.0", put("python_version", "PY2", "py"), ""),
        ("", put("python_version", "3.11", "py"), "needs a rules_python that has Python 3.11"),
        ("", put("defines", ["A"], "static"), "Bazel 7's own cc_import has no 'defines'"),
        ("8.0.0", put("flags", ["--stamp"], "board"), ""),
        ("", add("constraint_values", "//p:z", "fast"), "//p:only_fast (a select() may match no"),
        ("", add("constraint_values", "//p:z", "opt"), ""),
        ("", unset("default_constraint_value", "axis"), "a platform may lose"),
        ("", unset("constraint_values", "board"), "a platform may lose"),
        ("", move("//p:z", "//p:y"), ""),
        ("", add("exec_compatible_with", "//p:z", "sh"), "no execution platform may meet"),
        ("", put("output_group", "x", "jars"), "its output group may not have"),
    ],
)
def test_what_rests_on_the_release_or_on_analysis_is_named(cli, release, keys, text):
    holds(cli, FILES | ({".bazelversion": release} if release else {}), keys, 0, text)


@pytest.mark.parametrize(
    ("call", "is_written"),
    [('alias(name = "a", actual = "BUILD")', False), ('cc_library(name = "a")', True)],
)
def test_a_move_writes_licenses_only_where_the_rule_has_them(cli, root, call, is_written):
    build = f'licenses(["notice"])\nexports_files(["BUILD"])\n{call}\n'
    holds(cli, {"p/BUILD": build, "q/BUILD": ""}, move("//p:a", "//q:a"), 0, "")
    assert ("notice" in (root / "q/BUILD").read_text()) == is_written
