import pytest

from buildgraph.languages.c.headers import Headers

FILES = {
    "WORKSPACE": 'local_repository(name = "ext", path = "ext")',
    "ext/WORKSPACE": "",
    "ext/BUILD": 'cc_library(name = "ext", hdrs = ["ext/e.h"])',
    "ext/ext/e.h": "",
    "lib/BUILD": """
genrule(name = "make", outs = ["made.h"], cmd = "")
filegroup(name = "files", srcs = ["inc/public.h", ":make"])
cc_library(name = "lib", srcs = ["inc/private.h"], hdrs = [":files"], includes = ["inc"])
cc_library(name = "virtual", hdrs = ["src/v.h"], strip_include_prefix = "/lib/src")
cc_library(name = "hides", implementation_deps = [":virtual"], deps = [":loop"])
alias(name = "loop", actual = select({":x": ":hides", "//conditions:default": ":lib"}))
""",
    "app/BUILD": 'cc_library(name = "app", deps = ["//lib:hides", "@ext"])',
    **dict.fromkeys(["lib/inc/public.h", "lib/inc/private.h", "lib/src/v.h", "lib/src/w.h"], ""),
    "app/public.h": "",
}


@pytest.mark.parametrize(
    ("rule", "spelling", "label"),
    [
        ("//app:app", '"public.h"', "//app:public.h"),
        ("//app:app", "<public.h>", "//lib:inc/public.h"),
        ("//app:app", '"lib/made.h"', "//lib:made.h"),
        ("//app:app", "<lib/made.h>", None),
        ("//app:app", '"ext/e.h"', "@ext//:ext/e.h"),
        ("//app:app", '"v.h"', None),
        ("//app:app", '"../../outside.h"', None),
        ("//lib:hides", '"v.h"', "//lib:src/v.h"),
        ("//lib:hides", '"w.h"', None),
    ],
)
def test_resolve(make_workspace, rule, spelling, label):
    workspace = make_workspace(FILES)
    angled = spelling.startswith("<")
    found = Headers(workspace).resolve(workspace.target(rule), "app/a.cc", spelling[1:-1], angled)
    assert (found and found.label) == label


def test_owners_and_guesses(make_workspace):
    headers = Headers(make_workspace(FILES))
    (owner,) = headers.owners("//lib:made.h")
    assert owner.label == "//lib:lib"
    assert headers.is_public("//lib:inc/public.h", owner)
    assert not headers.is_public("//lib:inc/private.h", owner)
    assert [each.label for each in headers.guess("v.h")] == ["//lib:src/v.h"]
