"""A moved rule means what it meant, and the reverse of a move restores the text."""

import pytest

from tests.support.tree import read_tree

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'


def call(kind, name, *arguments):
    lines = "".join(f"    {each},\n" for each in (f'name = "{name}"', *arguments))
    return f"{kind}(\n{lines})\n"


@pytest.fixture
def there_and_back(move, root):
    def run(names, before, after):
        outcome = move(names, before, after)
        restored = {path: before.get(path) for path in after}
        move(" ".join(names.split()[::-1]), read_tree(root), restored)
        return outcome

    return run


@pytest.mark.parametrize(
    ("here", "there", "added"),
    [
        (PUBLIC, "", 'visibility = ["//visibility:public"]'),
        ("", PUBLIC, 'visibility = ["//visibility:private"]'),
        ("package(default_testonly = True)\n", "", "testonly = True"),
        ("", "package(default_testonly = True)\n", "testonly = False"),
        ('package(default_deprecation = "Old.")\n', "", 'deprecation = "Old."'),
        ('package(features = ["lto"])\n', "", 'features = ["lto"]'),
        ('licenses(["notice"])\n', "", 'licenses = ["notice"]'),
        ('package(default_restricted_to = ["//e"])\n', "", 'restricted_to = ["//e"]'),
        ('package(default_compatible_with = ["//e"])\n', "", 'compatible_with = ["//e"]'),
        ('package(default_package_metadata = ["//e"])\n', "", 'applicable_licenses = ["//e"]'),
    ],
)
def test_a_default_is_written_out_and_taken_out_again(there_and_back, here, there, added):
    before = {
        "e/BUILD": PUBLIC + 'environment(name = "e")\n',
        "t/BUILD": here + "\n" * bool(here) + call("cc_library", "a"),
        "n/BUILD": there,
    }
    after = {
        "t/BUILD": here,
        "n/BUILD": there + "\n" * bool(there) + call("cc_library", "a", added),
    }
    there_and_back("//t:a //n:a", before, after)


def test_a_feature_of_the_new_package_is_turned_off(move):
    there = 'package(features = ["layering_check"])\n'
    moved = call("cc_library", "a", 'features = ["-layering_check"]')
    before = {"t/BUILD": call("cc_library", "a"), "n/BUILD": there}
    move("//t:a //n:a", before, {"t/BUILD": "", "n/BUILD": f"{there}\n{moved}"})


def test_a_restriction_that_cannot_be_lifted_is_refused(move):
    before = {
        "t/BUILD": call("cc_library", "a"),
        "n/BUILD": 'package(default_restricted_to = ["//e"])',
    }
    move("//t:a //n:a", before, refused="t/BUILD:1:1: //t:a would get the default_restricted_to")


def test_a_new_package_gets_the_defaults_of_the_old(move):
    head = 'package(default_visibility = ["{}:__subpackages__"])\n\nlicenses(["notice"])\n'
    before = {
        "t/m.bzl": "def lib(name):\n    native.cc_library(name = name)\n",
        "t/BUILD": 'load(":m.bzl", "lib")\n\n' + head.format("") + '\nlib("a")\n',
    }
    after = {
        "t/BUILD": head.format(""),
        "n/BUILD": 'load("//t:m.bzl", "lib")\n\n' + head.format("//t") + '\nlib("a")\n',
    }
    move("//t:a //n:a", before, after)


@pytest.mark.parametrize(
    ("old", "new", "value"), [("java", "javatests", False), ("javatests", "java", True)]
)
def test_a_tree_keeps_its_testonly_in_and_out_of_javatests(move, old, new, value):
    rule = call("java_library", "x")
    after = {
        f"{old}/x/BUILD": None,
        f"{new}/x/BUILD": f"package(default_testonly = {value})\n\n{rule}",
    }
    move(f"//{old}/x/... //{new}/x/...", {f"{old}/x/BUILD": rule}, after)


def test_a_program_keeps_its_main_file_when_it_is_renamed(there_and_back):
    before = {"t/BUILD": call("py_binary", "a", 'srcs = ["a.py"]'), "t/a.py": ""}
    after = {"t/BUILD": call("py_binary", "b", 'srcs = ["a.py"]', 'main = "a.py"')}
    there_and_back("//t:a //t:b", before, after)


def test_a_test_keeps_its_main_file_when_that_is_renamed(there_and_back):
    before = {"t/BUILD": call("py_test", "a", 'srcs = ["a.py"]'), "t/a.py": ""}
    build = call("py_test", "a", 'srcs = ["b.py"]', 'main = "b.py"')
    there_and_back("//t:a.py //t:b.py", before, {"t/BUILD": build, "t/a.py": None, "t/b.py": ""})


@pytest.mark.parametrize(
    ("kind", "key"), [("java_binary", "main_class"), ("java_test", "test_class")]
)
def test_a_java_program_keeps_its_class(there_and_back, kind, key):
    before = {"java/p/BUILD": call(kind, "A", 'srcs = ["A.java"]'), "java/p/A.java": ""}
    after = {"java/p/BUILD": call(kind, "b", 'srcs = ["A.java"]', f'{key} = "p.A"')}
    there_and_back("//java/p:A //java/p:b", before, after)


def test_a_search_path_out_of_a_tree_names_the_same_folder(there_and_back):
    rule = call("cc_library", "x", 'includes = ["{}/inc"]')
    before = {"a/x/BUILD": rule.format(".."), "a/inc/c.h": ""}
    after = {"a/x/BUILD": None, "a/b/x/BUILD": rule.format("../..")}
    there_and_back("//a/x/... //a/b/x/...", before, after)


def test_what_a_move_grants_its_reverse_takes_back(there_and_back):
    for_b, for_t = 'visibility = ["//b:__pkg__"]', 'visibility = ["//t:__pkg__"]'
    both = "".join(f'        "//{name}:__pkg__",\n' for name in "abt")
    both = f"visibility = [\n{both}    ]"
    user, own = call("filegroup", "user", 'srcs = ["{}:x"]'), 'srcs = ["f.txt"]'
    rule = call("filegroup", "x", 'srcs = ["{}f.txt"]', 'data = ["{}:own"] + ["//far"]')
    before = {
        "far/BUILD": call("filegroup", "far", both.replace('        "//b:__pkg__",\n', "")),
        "t/BUILD": "\n".join([call("filegroup", "own", own), user.format(""), rule.format("", "")]),
        "t/f.txt": "",
        "b/BUILD": "",
    }
    export = f'exports_files(\n    ["f.txt"],\n    {for_b},\n)\n'
    after = {
        "far/BUILD": call("filegroup", "far", both),
        "t/BUILD": "\n".join([call("filegroup", "own", own, for_b), user.format("//b"), export]),
        "b/BUILD": rule.format("//t:", "//t").replace("\n)", f"\n    {for_t},\n)"),
    }
    there_and_back("//t:x //b:x", before, after)


def test_a_file_comes_home_without_its_export(there_and_back):
    rule = call("cc_library", "t", 'hdrs = ["{}x.h"]')
    after = {
        "t/BUILD": rule.format("//u:"),
        "u/BUILD": 'exports_files(\n    ["x.h"],\n    visibility = ["//t:__pkg__"],\n)\n',
        "t/x.h": None,
        "u/x.h": "",
    }
    there_and_back(
        "//t:x.h //u:x.h", {"t/BUILD": rule.format(""), "t/x.h": "", "u/BUILD": ""}, after
    )


def test_a_suite_of_all_tests_keeps_its_tests(move):
    test = call("cc_test", "t")
    after = {"t/BUILD": test, "n/BUILD": call("test_suite", "s", 'tests = ["//t"]')}
    move("//t:s //n:s", {"t/BUILD": f"{call('test_suite', 's')}\n{test}"}, after)


COPY = call("genrule", "g", 'srcs = ["i"]', 'outs = ["o"]', 'cmd = "cp %s/i $@" % package_name()')


def test_a_file_that_is_found_by_package_name_goes_along(move):
    other = f"{PUBLIC}\n" + call("filegroup", "f", 'srcs = ["{}i"]')
    before = {"t/BUILD": f"{other.format('')}\n{COPY}", "t/i": ""}
    after = {
        "t/BUILD": other.format("//n:"),
        "n/BUILD": f"{PUBLIC}\n{COPY}",
        "t/i": None,
        "n/i": "",
    }
    move("//t:g //n:g", before, after)


def test_an_output_that_is_found_by_package_name_cannot_stay_behind(move):
    before = {"t/BUILD": COPY + call("genrule", "maker", 'outs = ["i"]', 'cmd = "touch $@"')}
    move("//t:g //n:g", before, refused="t/BUILD:1:1: cannot move //t:g without //t:maker")
