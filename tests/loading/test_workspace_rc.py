import pytest

from buildgraph.loading.files import DiskFiles, EditedFiles
from buildgraph.loading.flags.mentions import mentions
from buildgraph.loading.flags.workspace_rc import WorkspaceRc


@pytest.fixture
def read(tmp_path):
    def read(text, **others):
        changes = {path: each.encode() for path, each in {".bazelrc": text, **others}.items()}
        return WorkspaceRc(EditedFiles(DiskFiles(tmp_path), changes))

    return read


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--//a:b --no//a:c --@r//:d=1", ["label //a:b", "label //a:c", "label @r//:d"]),
        ("--//a:b=//c", ["label //a:b", "text //c"]),
        ("--platforms //a:b,c:d --host_platform=@r", ["label //a:b", "label c:d", "label @r"]),
        ("--aspects=//a:b.bzl%one,//c:d.bzl%two", ["label //a:b.bzl", "label //c:d.bzl"]),
        ("--flag_alias=x=//a:b --x=//c", ["label //a:b", "text //c"]),
        ("--run_under='//a:b --fast'", ["label //a:b"]),
        ("--run_under='bash tools/a.sh'", ["path tools/a.sh"]),
        ("--extra_toolchains=//a:all,-//b/...", ["pattern //a:all", "pattern //b/..."]),
        ("-- //... -//a/...", ["pattern //...", "pattern //a/..."]),
        ("--deleted_packages=a,b/c", ["package a", "package b/c"]),
        ("--override_module=z=%workspace%/z --override_module=y=/y", ["path z"]),
        ("--of_the_future=//a --remote_cache=grpc://host//x # //b", ["text //a"]),
        ("--credential_helper=%workspace%/tools/key", ["path tools/key"]),
    ],
)
def test_what_a_line_mentions(read, words, expected):
    text = f"build:any {words}\n"
    found = list(mentions(read(text)))
    assert [f"{each.kind} {each.text}" for each in found] == expected
    assert all(text[each.span.start : each.span.end] == each.text for each in found)


@pytest.mark.parametrize(
    "written",
    ['"//a:b",//k', "'//a':b,//k", '//a":b,//k"', "//a\\\n:b,//k", "\\//a\\\r\n:\\b,'//k'"],
)
@pytest.mark.parametrize("new", ["//c:d", "//c:it's #1"])
def test_a_label_is_replaced_however_it_is_quoted(read, written, new):
    text = f"build --platforms={written} -k\r\n"
    old, _ = mentions(read("\ufeff" + text))
    assert old.text == "//a:b"
    edited = text[: old.span.start] + old.replacement(new) + text[old.span.end :]
    assert [str(flag) for flag in read(edited).flags("build").flags] == [
        f"--platforms={new},//k",
        "--keep_going",
    ]


def test_values_follow_imports_and_configs(read):
    rc = read(
        "import %workspace%/ci\ntry-import mine\ncommon --config=at_home --config=ci --nocopt\n"
        "startup --batch --output_base /base",
        ci="build:ci --nocheck_visibility\nquery:ci --deleted_packages a",
    )
    assert not rc.flags("build").enabled("check_visibility", default=True)
    assert rc.flags("query").enabled("check_visibility", default=True)
    assert rc.flags("query").all("deleted_packages") == ["a"]
    assert rc.startup_flags().text("output_base") == "/base"
    assert list(rc.importers) == [".bazelrc", "ci", "mine"]
