"""What is made of symbols whose repository is not on disk."""

import pytest

from buildgraph.loading.model.edges import EdgeKind

LOAD = 'load("@absent//:defs.bzl", "FLAGS", "ext_library", "ext_test", "if_x")\n'


@pytest.fixture(params=["package", "traced"])
def load(request, make_workspace):
    def run(build, bzl="", **files):
        uses = 'load(":defs.bzl", "m")\n' if bzl else ""
        workspace = make_workspace({"BUILD": LOAD + uses + build, "defs.bzl": LOAD + bzl, **files})
        return getattr(workspace, request.param)("//")

    return run


def edges(package, name):
    assert not package.errors
    found = package.rules[f"//:{name}"].edges()
    kinds = {EdgeKind.VALUE: "", EdgeKind.POSSIBLE: "?"}
    return sorted(edge.target + kinds[edge.kind] for edge in found if edge.kind in kinds)


def test_a_call_with_a_name_declares_a_target_with_its_label_like_arguments(load):
    package = load(
        """ext_library(
            name = "a", srcs = ["a.x"], runtime = "//rt", table = {"k": ":v"},
            config = "on_disk.json", title = "absent.json", copts = ["//no"],
            more = select({":c": ["//m"]}),
        )""",
        **{"on_disk.json": ""},
    )
    assert edges(package, "a") == ["//:a.x", "//:on_disk.json", "//:v", "//m:m", "//rt:rt"]
    assert (package.opaque, package.guessed) == (True, {"absent"})
    assert package.target("//:unseen").kind == "unknown target"


def test_an_opaque_rule_generates_its_outs(load):
    package = load('ext_library(name = "a", outs = ["a.h", "b"])\nfilegroup(name = "b")')
    assert package.target("//:a.h").rule == "//:a"
    assert package.target("//:b").kind == "filegroup rule"


def test_labels_passed_to_an_opaque_function_are_possible_edges(load):
    package = load('cc_library(name = "a", deps = [":b"] + if_x([":c"]) + FLAGS, copts = FLAGS)')
    assert edges(package, "a") == ["//:b", "//:c?"]
    assert not package.opaque


def test_the_usual_functions_for_third_party_packages_give_their_labels(load):
    package = load("""
load("@deps//:requirements.bzl", "requirement")
load("@rules_jvm_external//:defs.bzl", "artifact")
filegroup(name = "a", srcs = [requirement("Py-YAML"), artifact("com.a:b-c:1.0")])""")
    assert edges(package, "a") == ["@deps//py_yaml:py_yaml", "@maven//:com_a_b_c"]


def test_a_dict_keeps_what_is_known_of_it(load):
    bzl = """
TABLE = {"srcs": [":known"]} | FLAGS
def m(name):
    native.filegroup(name = name, data = TABLE["other"], **TABLE)
"""
    assert "//:known" in edges(load('m("a")', bzl), "a")


def test_a_guess_in_a_loaded_file_makes_opaque_only_the_packages_that_use_it(load):
    bzl = """
NAMES = [flag for flag in FLAGS]
def m(use):
    [native.filegroup(name = name) for name in (NAMES if use else [])]
"""
    assert load("m(True)", bzl).opaque
    assert not load("m(False)", bzl).opaque


FAILING = """
KNOWN = [flag for flag in FLAGS]
def m(name, deps, flag = None):
    if flag and flag not in KNOWN:
        fail("unknown flag")
    if not deps:
        fail("no deps")
"""


def test_a_macro_that_fails_after_a_guess_is_opaque_too(load):
    package = load('m(name = "a", deps = [":b"], flag = "x")\nfilegroup(name = "b")', FAILING)
    assert edges(package, "a") == ["//:b"]
    assert package.opaque


def test_a_macro_that_fails_without_a_guess_is_an_error(load):
    package = load('m(name = "a", deps = [":b"], flag = "x")\nm(name = "b", deps = [])', FAILING)
    assert [error.message for error in package.errors] == ["fail: no deps"]


@pytest.mark.parametrize(
    ("key", "errors"), [("vendor_dir = 'v'", 0), ("repositories.r = 'v/r'", 1)]
)
def test_a_file_that_fails_is_opaque_only_if_bazel_fetched_it(load, key, errors):
    files = {"buildgraph.toml": f"loading.{key}", "v/r/BUILD": "", "v/r/a.bzl": "x = novelty()"}
    package = load('load("@r//:a.bzl", "x")\nx(name = "a")', **files)
    assert (len(package.errors), "r" in package.guessed) == (errors, not errors)


def test_a_global_whose_value_fails_after_a_guess_is_opaque(load):
    bzl = """
FIELDS = struct(**{name: getattr(FLAGS, name) for name in dir(FLAGS)})
m = FIELDS.collection
"""
    assert edges(load('m(name = "a", deps = [":b"])', bzl), "a") == ["//:b"]


def test_an_unknown_deep_within_a_value_makes_its_encoding_unknown(make_workspace):
    build = 'load("@far//:a.bzl", "X")\nfilegroup(name = "a", tags = [json.encode([{"a": [X]}])])'
    package = make_workspace({"a/BUILD": build}).package("//a")
    assert (package.errors, list(package.rules)) == ([], ["//a:a"])
