import pytest

from buildgraph.graph.known import KnownTargets
from buildgraph.validate.faults import Faults
from buildgraph.validate.file_sets import FileSets
from buildgraph.validate.inference import entry_point, values_to_keep


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("java/com/shop", "com.shop.Main"),
        ("app/javatests/shop", "shop.Main"),
        ("app/src/main/java/org/shop", "org.shop.Main"),
        ("src/app/java/com/shop", "com.shop.Main"),
        ("src/shop", "shop.Main"),
        ("shop", None),
    ],
)
def test_the_class_of_a_java_program(make_workspace, folder, name):
    workspace = make_workspace({f"{folder}/BUILD": 'java_binary(name = "Main")'})
    assert entry_point(Faults(workspace).files, workspace.target(f"//{folder}:Main")) == name


@pytest.mark.parametrize(
    ("call", "file", "moved", "kept"),
    [
        ('py_binary(srcs = ["FILE"]', "//a:x.py", "//a:y.py", {"main": "//a:y.py"}),
        ('py_binary(srcs = ["FILE"]', "//a:x.py", "//b:x.py", {}),
        ('py_library(srcs = ["FILE"], imports = ["."]', "//a:x.py", "//b:x.py", {}),
        (
            'py_library(srcs = ["FILE"], imports = ["."]',
            "//a:x.py",
            "//a:x.py",
            {"imports": ["../a"]},
        ),
        (
            'cc_library(hdrs = ["FILE"], strip_include_prefix = "inc"',
            "//a:inc/x.h",
            "//a:inc/x.h",
            {"strip_include_prefix": "/a/inc"},
        ),
        (
            'cc_library(hdrs = ["FILE"], strip_include_prefix = "/a"',
            "//a:x.h",
            "//b:x.h",
            {"strip_include_prefix": "/b"},
        ),
    ],
)
def test_what_a_rule_needs_in_its_new_package(make_workspace, call, file, moved, kept):
    def build(label):
        return call.replace("FILE", label) + ', name = "x")'

    export = 'exports_files(["x.py", "y.py", "x.h", "inc/x.h"])\n'
    before = make_workspace({"a/BUILD": export + build(file), "b/BUILD": ""})
    after = before.edited({"a/BUILD": export.encode(), "b/BUILD": (export + build(moved)).encode()})
    names = {"//a:x": "//b:x", file: moved}
    old, new = before.target("//a:x"), after.target("//b:x")
    was, now = FileSets(KnownTargets(before)), FileSets(KnownTargets(after))
    assert dict(values_to_keep(was, old, now, new, lambda x: names.get(x, x), after)) == kept
