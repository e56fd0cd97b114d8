import pytest

from buildgraph.diagnostics import Span
from buildgraph.languages.c.imports import scan_imports
from buildgraph.languages.index import Index, Stems
from buildgraph.languages.language import Import, When
from buildgraph.loading.files import DiskFiles
from buildgraph.loading.workspace import Workspace

FILES = {
    "WORKSPACE": 'local_repository(name = "ext", path = "ext")',
    "ext/WORKSPACE": "",
    "ext/BUILD": 'cc_library(name = "ext", hdrs = ["ext/e.h"])',
    "lib/BUILD": """
genrule(name = "make", outs = ["made.h"], cmd = "")
filegroup(name = "files", srcs = ["inc/public.h", "inc/both.h", ":make"])
cc_library(name = "lib", srcs = ["inc/private.h"], hdrs = [":files"], includes = ["inc"])
cc_library(name = "virtual", hdrs = ["src/v.h", "src/both.h"], strip_include_prefix = "/lib/src")
cc_library(name = "hides", implementation_deps = [":virtual"], deps = [":loop"])
alias(name = "loop", actual = select({":x": ":hides", "//conditions:default": ":lib"}))
cc_library(name = "arm", textual_hdrs = ["arm/cpu.h"], includes = ["arm"])
cc_library(name = "x86", textual_hdrs = ["x86/cpu.h"], includes = ["x86"])
""",
    "msg/BUILD": """
proto_library(name = "far", srcs = ["far.proto"])
proto_library(name = "shown", srcs = ["shown.proto"], import_prefix = "v1")
proto_library(name = "near", srcs = ["near.proto"], deps = [":far"], exports = [":shown"])
proto_library(name = "top", srcs = ["top.proto"], deps = [":near"])
cc_proto_library(name = "cc", deps = [":top"])
""",
    "app/BUILD": """
cc_library(name = "app", hdrs = ["public.h"], deps = ["//lib:hides", "@ext", "//msg:cc"])
cc_library(name = "flags", deps = ["//lib"], copts = ["-iquote lib/inc", "-Iexternal/ext/ext"],
           implementation_deps = ["@ext", "//lib:virtual"])
cc_library(name = "either", deps = select({"//lib:x": ["//lib:arm"], "//lib:y": ["//lib:x86"]}))
""",
    **dict.fromkeys(
        [
            "ext/ext/e.h",
            "lib/inc/public.h",
            "lib/inc/private.h",
            "lib/inc/both.h",
            "lib/src/v.h",
            "lib/src/w.h",
            "lib/src/both.h",
            "lib/arm/cpu.h",
            "lib/x86/cpu.h",
            "app/public.h",
            "app/private.h",
            "msg/far.proto",
            "msg/shown.proto",
            "msg/near.proto",
            "msg/top.proto",
        ],
        "",
    ),
}


@pytest.mark.parametrize(
    ("rule", "spelling", "answer"),
    [
        ("//app:app", '"public.h"', "found app/public.h"),
        ("//app:app", "<public.h>", "found lib/inc/public.h"),
        ("//app:app", '"private.h"', "found lib/inc/private.h"),
        ("//app:app", '"lib/made.h"', "found lib/made.h"),
        ("//app:app", "<lib/made.h>", "unowned lib/made.h"),
        ("//app:app", '"ext/e.h"', "found external/ext/ext/e.h"),
        ("//app:app", '"external/ext/ext/e.h"', "found external/ext/ext/e.h"),
        ("//app:app", '"v.h"', "unowned lib/src/v.h"),
        ("//app:app", "<v.h>", "outside"),
        ("//app:app", '"cpu.h"', "ambiguous lib/arm/cpu.h lib/x86/cpu.h"),
        ("//app:app", '"../../outside.h"', "outside"),
        ("//app:app", '"msg/far.pb.h"', "found msg/far.pb.h"),
        ("//app:app", '"v1/msg/shown.pb.h"', "found msg/shown.pb.h"),
        ("//app:flags", '"msg/far.pb.h"', "unowned msg/far.pb.h"),
        ("//app:flags", '"both.h"', "found lib/inc/both.h"),
        ("//app:flags", "<both.h>", "found lib/src/both.h"),
        ("//app:flags", "<e.h>", "found external/ext/ext/e.h"),
        ("//app:either", "<cpu.h>", "ambiguous lib/arm/cpu.h lib/x86/cpu.h"),
        ("//lib:hides", '"v.h"', "found lib/src/v.h"),
        ("//lib:hides", '"w.h"', "outside"),
        ("//msg:top", '"msg/near.proto"', "found msg/near.proto"),
        ("//msg:top", '"msg/far.proto"', "unowned msg/far.proto"),
        ("//msg:top", '"v1/msg/shown.proto"', "found msg/shown.proto"),
        ("//msg:top", '"msg/shown.proto"', "outside"),
    ],
)
def test_what_an_import_means(make_workspace, rule, spelling, answer):
    index = Index(make_workspace(FILES), stems := Stems())
    stems.add_files(index, [spelling[1:-1]])
    rule = index.files.rule(rule)
    (views,) = index.views_of(rule)
    wanted = Import(spelling[1:-1], spelling[0], When.ALWAYS, Span("app/a.cc", 0, 0))
    found = index.meaning(views.of(rule), "app/a.cc", wanted)
    assert " ".join([found.status.value, *found.files]) == answer


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_two_libraries_in_a_cycle_see_each_other(make_workspace, order):
    build = 'cc_library(name = "{0}", hdrs = ["{0}.h"], deps = [":{1}"])\n'
    files = {"BUILD": build.format(*"ab") + build.format(*"ba"), "a.h": "", "b.h": ""}
    index = Index(make_workspace(files), stems := Stems())
    stems.add_files(index, ["a.h", "b.h"])
    for rule in (index.files.rule(f"//:{name}") for name in order):
        (views,) = index.views_of(rule)
        assert [views.of(rule).sees(x) for x in ("a.h", "b.h", "sub/a.h")] == [True, True, False]


def test_the_ways_in_which_c_names_a_file():
    text = """
#include "always.h"
#ifdef X
#include_next <sometimes.h>
#endif
#if __has_include("probed.h")
#endif
#if 0
#include "never.h"
#endif
#define NAME "macro.h"
#include NAME
"""
    assert [(each.name, each.style, each.when.name) for each in scan_imports("a.cc", text)] == [
        ("always.h", '"', "ALWAYS"),
        ("sometimes.h", "<next", "SOMETIMES"),
        ("never.h", '"', "NEVER"),
        ("probed.h", '"', "PROBED"),
        ("", "", "SOMETIMES"),
        ("macro.h", '"', "SOMETIMES"),
    ]


def test_imports_are_cached_by_content(make_workspace, root, monkeypatch):
    make_workspace({"BUILD": "", "a.cc": '#include "one.h"', "b.cc": '#include "two.h"'})

    def scanned():
        index, read = Index(Workspace(root)), []
        language = index.views[0].language
        scan = language.imports
        monkeypatch.setattr(language, "imports", lambda *file: read.append(file[0]) or scan(*file))
        paths = index.scan(language, ["a.cc", "b.cc"])
        return read, [each.name for path in paths for each in index.imports(language, path)]

    assert scanned() == (["a.cc", "b.cc"], ["one.h", "two.h"])
    (root / "b.cc").write_text('#include "six.h"')
    assert scanned() == (["b.cc"], ["one.h", "six.h"])


def test_a_settled_source_is_read_again_only_if_it_is_written(make_workspace, root, monkeypatch):
    monkeypatch.setattr(DiskFiles, "is_settled", lambda *_: True)
    read = []

    def text():
        workspace = make_workspace({})
        original = workspace.files.read
        workspace.files.read = lambda path: read.append(path) or original(path)
        return workspace.by_content("text", ["a.txt"], workspace.read_text)["a.txt"]

    (root / "a.txt").write_text("one")
    assert text() == "one"
    read.clear()
    assert (text(), "a.txt" in read) == ("one", False)
    (root / "a.txt").write_text("three")
    assert text() == "three"
