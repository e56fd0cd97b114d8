"""Files that a glob or a macro gives to a rule, and that are to pass to another."""

import pytest

from tests.languages.typescript.workspace import HEAD, MODULE

MACROS = """
def always(name, **kwargs):
    native.py_library(name = name, srcs = native.glob(["*.py"]), **kwargs)

def by_default(name, srcs = None, **kwargs):
    native.py_library(name = name, srcs = srcs or native.glob(["*.py"]), **kwargs)

def by_name(name, **kwargs):
    native.py_test(name = name, srcs = [name + ".py"], **kwargs)

def linted(name, srcs):
    native.py_library(name = name, srcs = srcs)
    native.sh_test(name = name + "_lint", srcs = ["//t:lint.sh"], data = srcs)
"""
GLOBBED = 'py_library(name = "%s", srcs = glob(["*.py"]))'


def python(call):
    load = f'load("//t:d.bzl", "{call.partition("(")[0]}")\n'
    files = {"a/x.py": "import a.y\n", "a/y.py": ""}
    files |= {"t/BUILD": 'exports_files(["lint.sh"])', "t/lint.sh": ""}
    return files | {"t/d.bzl": MACROS, "a/BUILD": load + call}


def split(part, file):
    return ["edit", "split", "target=//a", f'into={{"{part}" = ["{file}"]}}']


@pytest.fixture
def run(cli):
    def run_command(command, files=None, exit=0):
        result = cli(command, files)
        assert result.exit == exit, result.out + result.err
        return result.out + result.err

    return run_command


@pytest.fixture
def labels(cli):
    return lambda attribute, label: cli(["query", f"labels({attribute}, {label})"]).out.split()


@pytest.mark.parametrize(
    ("call", "part"),
    [
        ('always(name = "a")', "//b:y"),
        ('by_default(name = "a")', "//b:y"),
        ('by_default(name = "a")', "//a:y"),
        ('by_default(name = "a", srcs = ["x.py", "y.py"])', "//a:y"),
    ],
)
def test_a_split_parts_what_a_macro_globs(run, labels, call, part):
    run(split(part, "y.py"), python(call))
    assert (labels("srcs", "//a"), labels("srcs", part)) == (["//a:x.py"], [f"{part}.py"])
    assert labels("deps", "//a") == [part]


def test_a_split_that_would_leave_the_files_in_both_is_refused(run):
    said = run(split("//a:y", "y.py"), python('always(name = "a")'), exit=1)
    assert "always() gives the files of //a:y to both" in said


@pytest.mark.parametrize("srcs", ['["x.ts", "y.ts"]', 'glob(["*.ts"])', "None"])
@pytest.mark.parametrize(("name", "user", "used"), [("x", "x", "a"), ("y", "a", "y")])
def test_a_part_takes_over_outputs_and_has_helpers_of_its_own(run, labels, srcs, name, user, used):
    call = f'ts_project(name = "a", srcs = {srcs}, declaration = True)'
    files = {"a/x.ts": 'import {y} from "./y";', "a/y.ts": "export const y = 1;"}
    files |= {"MODULE.bazel": MODULE, "a/BUILD": HEAD + call, "a/tsconfig.json": "{}"}
    run(split(f"//a:{name}", f"{name}.ts"), files)
    assert labels("srcs", f"//a:{name}") == [f"//a:{name}.ts"]
    assert labels("deps", "//a:all") == labels("deps", f"//a:{user}") == [f"//a:{used}"]


def test_a_part_takes_over_all_the_outputs_of_a_library_that_goes(run, labels, root):
    call = 'ts_project(name = "a", srcs = ["x.ts"], declaration = True)'
    files = {"MODULE.bazel": MODULE, "a/BUILD": HEAD + call, "a/tsconfig.json": "{}", "a/x.ts": ""}
    run(split("//a:x", "x.ts"), files)
    assert labels("srcs", "//a:x") == ["//a:x.ts"]
    assert 'name = "a"' not in (root / "a/BUILD").read_text()


def test_an_embedded_file_goes_with_its_source(run, labels):
    source = 'package a\n\nimport _ "embed"\n\n//go:embed %s.txt\nvar %s string\n'
    files = {f"a/{x}.go": source % (x, x) for x in "xy"} | {"a/x.txt": "", "a/y.txt": ""}
    files["a/BUILD"] = (
        'load("@rules_go//go:def.bzl", "go_library")\ngo_library(name = "a", importpath = "x.io/a",'
        ' srcs = ["x.go", "y.go"], embedsrcs = ["x.txt", "y.txt"])'
    )
    run(split("//b", "y.go"), files)
    assert [labels("embedsrcs", x) for x in ("//a", "//b")] == [["//a:x.txt"], ["//b:y.txt"]]


def test_a_module_passes_from_one_glob_to_another(run, labels, root):
    files = {"a/BUILD": GLOBBED % "a", "b/BUILD": GLOBBED % "b", "b/z.py": ""}
    run("move a/y.py b/y.py", files | {"a/x.py": "import a.y\n", "a/y.py": ""})
    assert (root / "a/x.py").read_text() == "import b.y\n"
    assert (labels("srcs", "//b"), labels("deps", "//a")) == (["//b:y.py", "//b:z.py"], ["//b:b"])


@pytest.mark.parametrize(("options", "exit"), [("", 0), (', javacopts = ["-parameters"]', 1)])
def test_a_class_passes_only_to_a_library_with_the_same_options(run, options, exit):
    call = 'java_library(name = "%s", srcs = glob(["*.java"])%s)'
    files = {
        f"{x[0]}/{x[1]}.java": f"package {x[0]}; class {x[1]} {{}}" for x in ("aX", "aY", "bZ")
    }
    files |= {"a/BUILD": call % ("a", options), "b/BUILD": call % ("b", "")}
    said = run("move a/Y.java b/Y.java", files, exit)
    assert ("would fall" if exit else "//b:Y.java joins //b:b") in said


def test_a_target_that_a_glob_makes_is_deleted_with_its_file(run, root):
    call = '[py_test(name = x[:-3], srcs = [x]) for x in glob(["*.py"])]'
    run("edit delete target=//a:y with_files=true", {"a/BUILD": call, "a/x.py": "", "a/y.py": ""})
    assert sorted(x.name for x in (root / "a").iterdir()) == ["BUILD", "x.py"]
    assert (root / "a/BUILD").read_text() == call


def test_an_unowned_source_gets_a_call_of_the_macro_that_names_it(run, labels):
    files = python('by_name(name = "x_test")')
    del files["a/x.py"], files["a/y.py"]
    run("check --select unowned-source --fix", files | {"a/x_test.py": "", "a/y_test.py": ""})
    assert labels("srcs", "//a:y_test") == ["//a:y_test.py"]


@pytest.mark.parametrize(
    ("command", "left"), [("merge from=//a:x into=//a", "xyz"), ("delete file=a/z.py", "y")]
)
def test_a_helper_with_the_same_files_follows(run, labels, command, left):
    calls = 'linted(name = "a", srcs = ["y.py", "z.py"])\nlinted(name = "x", srcs = ["x.py"])'
    run(f"edit {command}", python(calls) | {"a/z.py": ""})
    assert labels("data", "//a:a_lint") == [f"//a:{x}.py" for x in left]


def test_patterns_and_a_prefix_follow_a_folder_within_its_package(run, root):
    call = (
        'cc_library(name = "a", srcs = ["a.cc"], strip_include_prefix = "inc",'
        ' hdrs = glob(["inc/**/*.h", "include/*.h"], exclude = ["inc/a/no.h"]))'
    )
    files = dict.fromkeys(["a/inc/a/x.h", "a/inc/a/no.h", "a/inc/y.h"], "")
    run("move a/inc a/api/v1", files | {"a/BUILD": call, "a/a.cc": '#include "a/x.h"\n'})
    assert (root / "a/BUILD").read_text() == call.replace('"inc/', '"api/v1/').replace(
        '"inc"', '"api/v1"'
    )
    assert (root / "a/a.cc").read_text() == '#include "a/x.h"\n'
