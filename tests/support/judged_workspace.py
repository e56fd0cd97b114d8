"""A workspace in which each rule of `//user/...` says in its name how Bazel judges it.

A name is a verdict, two underscores and a description. The verdict is `ok` or a kind of fault.
"""

FILES = {
    "WORKSPACE": 'local_repository(name = "other", path = "other")\n',
    "other/MODULE.bazel": 'module(name = "other")',
    "MODULE.bazel": 'bazel_dep(name = "other")\n'
    'local_path_override(module_name = "other", path = "other")',
    ".bazelignore": "other\n",
    "other/WORKSPACE": "",
    "other/BUILD": """
filegroup(name = "open", visibility = ["//visibility:public"])
filegroup(name = "own_tree", visibility = ["//:__subpackages__"])
filegroup(name = "main_tree", visibility = ["@@//:__subpackages__"])
package_group(name = "everything_here", packages = ["//..."])
filegroup(name = "own_group", visibility = [":everything_here"])
""",
    "groups/BUILD": """
package_group(name = "user", packages = ["//user"])
package_group(name = "tree", packages = ["//user/..."])
package_group(name = "all", packages = ["//..."])
package_group(name = "public", packages = ["public"])
package_group(name = "private", packages = ["private"])
package_group(name = "but_user", packages = ["-//user", "//..."])
package_group(name = "but_tree", packages = ["public", "-//user/..."])
package_group(name = "includes", includes = [":user"])
package_group(name = "excludes_and_includes", packages = ["-//user"], includes = [":user"])
package_group(name = "includes_exclusion", packages = ["//user"], includes = [":but_user"])
alias(name = "alias", actual = ":user", visibility = ["//visibility:public"])
""",
    "lib/BUILD": """
load("//rules:defs.bzl", "writer")

PUBLIC = ["//visibility:public"]

filegroup(name = "private", srcs = ["named.txt"])
filegroup(name = "public", visibility = PUBLIC)
filegroup(name = "empty", visibility = [])
filegroup(name = "pkg", visibility = ["//user:__pkg__"])
filegroup(name = "tree", visibility = ["//user:__subpackages__"])
filegroup(name = "prefix", visibility = ["//use:__subpackages__"])
filegroup(name = "root_tree", visibility = ["//:__subpackages__"])
filegroup(name = "two_groups", visibility = ["//groups:but_user", "//groups:user"])
filegroup(name = "for_rules", visibility = ["//rules:__pkg__"])

[
    filegroup(name = "group_" + group, visibility = ["//groups:" + group])
    for group in "user tree all public private but_user but_tree includes".split(" ") +
                 "excludes_and_includes includes_exclusion".split(" ")
]

alias(name = "open_alias", actual = ":private", visibility = PUBLIC)
alias(name = "closed_alias", actual = ":public")

exports_files(["exported.txt", "never_written.txt"])
exports_files(["restricted.txt"], visibility = ["//rules:__pkg__"])
writer(name = "closed_gen", out = "closed.out")
writer(name = "open_gen", out = "open.out", visibility = PUBLIC)

config_setting(name = "unstated", values = {"define": "a=1"})
config_setting(name = "closed", values = {"define": "b=1"}, visibility = ["//visibility:private"])
config_setting(name = "for_tests", values = {"define": "c=1"}, testonly = True, visibility = PUBLIC)
alias(name = "setting_alias", actual = ":unstated")
alias(name = "closed_setting_alias", actual = ":unstated", visibility = [])
alias(name = "open_setting_alias", actual = ":closed", visibility = PUBLIC)
constraint_setting(name = "colour")
constraint_value(name = "red", constraint_setting = ":colour")

filegroup(name = "fake", testonly = True, visibility = PUBLIC)
alias(name = "fake_alias", actual = ":fake", visibility = PUBLIC)
alias(name = "marked_alias", actual = ":public", testonly = True, visibility = PUBLIC)
label_flag(name = "fake_flag", build_setting_default = ":fake", visibility = PUBLIC)
writer(name = "fake_gen", out = "fake.out", testonly = 1, visibility = PUBLIC)
test_suite(name = "suite", visibility = PUBLIC)
""",
    "lib/named.txt": "",
    "lib/unnamed.txt": "",
    "lib/exported.txt": "",
    "lib/restricted.txt": "",
    "shut/BUILD": """
package(default_visibility = ["//rules:__pkg__"])

config_setting(name = "unstated", values = {"define": "a=1"})
exports_files(["exported.txt"])
""",
    "shut/exported.txt": "",
    "open/BUILD": """
package(default_visibility = ["//visibility:public"], default_testonly = True)

filegroup(name = "default", srcs = ["named.txt"])
filegroup(name = "closed", visibility = ["//visibility:private"], testonly = False)
""",
    "open/named.txt": "",
    "rules/BUILD": "",
    "rules/defs.bzl": """
def _nothing(ctx):
    return []

def _write(ctx):
    ctx.actions.write(ctx.outputs.out, "")

writer = rule(implementation = _write, attrs = {"out": attr.output()})

def either(one, other):
    return select({"//lib:unstated": one, "//conditions:default": other})

def _rule(**attrs):
    return rule(implementation = _nothing, attrs = attrs)

tool_for_rules = _rule(_tool = attr.label(default = "//lib:for_rules"))
tool_for_user = _rule(_tool = attr.label(default = "//lib:pkg"))
tool_for_nobody = _rule(_tool = attr.label(default = "//lib:private"))
tool_for_tests = _rule(_tool = attr.label(default = "//lib:fake"))
tool_that_is_gone = _rule(_tool = attr.label(default = "//lib:gone"))
default_for_rules = _rule(tool = attr.label(default = "//lib:for_rules"))
""",
    "user/BUILD": """
load("//rules:defs.bzl", "default_for_rules", "either", "tool_for_nobody", "tool_for_rules")
load("//rules:defs.bzl", "tool_for_tests", "tool_for_user", "tool_that_is_gone")

[filegroup(name = name, srcs = [label]) for name, label in {
    "ok__public": "//lib:public",
    "ok__same_package": ":ok__public",
    "visibility__private": "//lib:private",
    "visibility__empty_list": "//lib:empty",
    "ok__pkg": "//lib:pkg",
    "ok__subpackages": "//lib:tree",
    "ok__subpackages_of_the_root": "//lib:root_tree",
    "visibility__prefix_of_the_name": "//lib:prefix",
    "ok__group": "//lib:group_user",
    "ok__group_of_a_tree": "//lib:group_tree",
    "ok__group_of_all": "//lib:group_all",
    "ok__public_group": "//lib:group_public",
    "visibility__private_group": "//lib:group_private",
    "visibility__excluded": "//lib:group_but_user",
    "visibility__excluded_from_public": "//lib:group_but_tree",
    "ok__included_group": "//lib:group_includes",
    "ok__exclusion_spares_includes": "//lib:group_excludes_and_includes",
    "ok__included_exclusion_stays_inside": "//lib:group_includes_exclusion",
    "ok__either_group": "//lib:two_groups",
    "ok__open_alias": "//lib:open_alias",
    "visibility__closed_alias": "//lib:closed_alias",
    "ok__exported_file": "//lib:exported.txt",
    "ok__exported_despite_the_default": "//shut:exported.txt",
    "visibility__restricted_file": "//lib:restricted.txt",
    "visibility__named_file": "//lib:named.txt",
    "ok__named_file_of_an_open_package": "//open:named.txt",
    "visibility__build_file": "//lib:BUILD",
    "ok__build_file_of_an_open_package": "//open:BUILD",
    "visibility__output": "//lib:closed.out",
    "ok__output": "//lib:open.out",
    "visibility__overridden_default": "//open:closed",
    "ok__setting_as_a_dependency": "//lib:unstated",
    "ok__other_repository": "@other//:open",
    "visibility__tree_of_another_repository": "@other//:own_tree",
    "visibility__group_of_another_repository": "@other//:own_group",
    "ok__main_tree": "@other//:main_tree",
    "testonly__direct": "//lib:fake",
    "testonly__by_default": "//open:default",
    "testonly__through_an_alias": "//lib:fake_alias",
    "testonly__through_a_flag": "//lib:fake_flag",
    "ok__mark_on_an_alias": "//lib:marked_alias",
    "ok__output_of_a_testonly_rule": "//lib:fake.out",
    "testonly__suite": "//lib:suite",
    "missing-target__name": "//lib:gone",
    "missing-target__file_that_is_not_exported": "//lib:unnamed.txt",
    "missing-package__folder": "//nowhere:lib",
    "missing-package__in_another_repository": "@other//nowhere:lib",
    "missing-file__own": "gone.txt",
    "missing-file__exported": "//lib:never_written.txt",
    "ok__folder_as_a_source": "folder",
}.items()]

[filegroup(name = name, srcs = select({key: [], "//conditions:default": []})) for name, key in {
    "ok__setting_without_visibility": "//lib:unstated",
    "ok__setting_ignores_the_default": "//shut:unstated",
    "visibility__private_setting": "//lib:closed",
    "ok__private_alias_of_a_setting": "//lib:setting_alias",
    "ok__closed_alias_of_an_open_setting": "//lib:closed_setting_alias",
    "visibility__open_alias_of_a_closed_setting": "//lib:open_setting_alias",
    "visibility__private_constraint": "//lib:red",
    "testonly__setting": "//lib:for_tests",
    "missing-target__own_setting": ":gone",
}.items()]

genquery(name = "ok__scope", expression = "set()", scope = ["//lib:private", "//lib:fake"])
filegroup(name = "ok__both_for_tests", srcs = ["//lib:fake"], testonly = True)
alias(name = "ok__alias_of_a_fake", actual = "//lib:fake")
alias(name = "visibility__actual", actual = "//lib:private")
label_flag(name = "ok__flag_of_a_private_target", build_setting_default = "//lib:private")
config_setting(name = "visibility__constraint_of_a_setting", constraint_values = ["//lib:red"])

filegroup(name = "missing-target__group", visibility = ["//groups:gone"])
filegroup(name = "missing-package__group", visibility = ["//nowhere:group"])
filegroup(name = "not-a-group__rule", visibility = ["//lib:public"])
filegroup(name = "not-a-group__alias", visibility = ["//groups:alias"])
filegroup(name = "visibility__licence", applicable_licenses = ["//lib:private"])
label_flag(name = "missing-target__default_of_a_flag", build_setting_default = "//lib:gone")
filegroup(name = "ok__absent_package_in_visibility", visibility = ["//nowhere:__pkg__"])

tool_for_rules(name = "ok__tool_visible_to_the_rule")
tool_for_user(name = "ok__tool_visible_to_the_target")
tool_for_nobody(name = "visibility__tool")
tool_for_tests(name = "testonly__tool")
tool_that_is_gone(name = "missing-target__tool")
default_for_rules(name = "visibility__default_of_a_public_attribute")

ONE = ["//lib:public"]
filegroup(name = "ok__in_two_attributes", srcs = ONE, data = ONE)
filegroup(name = "ok__in_two_branches", srcs = either(ONE, ONE))
filegroup(name = "ok__in_opposite_branches", srcs = either(ONE, []) + either([], ONE))
filegroup(name = "duplicate__with_a_branch", srcs = ONE + either([], ONE))
filegroup(name = "duplicate__in_two_selects", srcs = either([], ONE) + either([], ONE))
filegroup(name = "ok__with_its_alias", srcs = ["//lib:public", "//lib:marked_alias"])
filegroup(name = "ok__twice_in_visibility", visibility = ["//lib:__pkg__", "//lib:__pkg__"])
""",
    "user/folder/file.txt": "",
    "user/sub/BUILD": """
filegroup(name = "visibility__pkg_only", srcs = ["//lib:pkg"])
filegroup(name = "ok__subpackage", srcs = ["//lib:tree", "//lib:group_but_user"])
filegroup(name = "visibility__parent", srcs = ["//user:ok__public"])
""",
    "user/twice/BUILD": """
filegroup(name = "duplicate__spelt_twice", srcs = ["//lib:public", "@@//lib:public"])
""",
}
