"""A source may include only what its target or a dependency lists."""

import pytest

LIBRARIES = {
    "lib/BUILD": """
package(default_visibility = ["//visibility:public"])
cc_library(name = "plain", hdrs = ["plain.h"], srcs = ["private.h"])
cc_library(name = "hiding", implementation_deps = [":plain"], srcs = ["hiding.c"])
cc_library(name = "careless", hdrs = ["careless.h"])
cc_library(name = "prefixed", hdrs = ["inc/p.h"],
           strip_include_prefix = "inc", include_prefix = "x")
cc_library(name = "made", hdrs = ["made.h"])
genrule(name = "make", outs = ["made.h"], cmd = "touch $@")""",
    "lib/plain.h": '#include "private.h"',
    "lib/private.h": "",
    "lib/hiding.c": '#include "lib/plain.h"',
    "lib/careless.h": '#include "lib/plain.h"',
    "lib/inc/p.h": "",
    "lib/stray.h": "",
}


def build(cli, header, deps=()):
    files = {
        "app/BUILD": f'cc_library(name = "app", srcs = ["app.c"], deps = {list(deps)})',
        "app/app.c": f'// First line.\n#include "{header}"\n',
    }
    return cli("build //app", files={**LIBRARIES, **files})


@pytest.mark.parametrize(
    ("header", "deps", "place", "advice"),
    [
        ("lib/plain.h", [], "app/app.c:2", "add //lib:plain to the deps of //app:app"),
        ("../lib/plain.h", [], "app/app.c:2", "add //lib:plain to the deps of //app:app"),
        ("lib/plain.h", ["//lib:hiding"], "app/app.c:2", "add //lib:plain to the deps"),
        ("lib/careless.h", ["//lib:careless"], "lib/careless.h:1", "deps of //lib:careless"),
        ("x/p.h", [], "app/app.c:2", "add //lib:prefixed to the deps of //app:app"),
        ("lib/made.h", [], "app/app.c:2", "add //lib:made to the deps of //app:app"),
        ("lib/stray.h", [], "app/app.c:2", "no target lists it"),
    ],
)
def test_the_error_names_the_include_and_the_target_to_add(cli, header, deps, place, advice):
    result = build(cli, header, deps)
    assert result.exit == 1
    assert place in result.err
    assert advice in result.err
    assert "private.h" not in result.err


def test_removing_a_dependency_is_noticed_with_nothing_to_recompile(cli):
    assert build(cli, "lib/plain.h", ["//lib:plain"]).exit == 0
    for _ in range(2):
        result = cli("build //app", files={"app/BUILD": 'cc_library(name="app", srcs=["app.c"])'})
        assert result.exit == 1
        assert "add //lib:plain" in result.err
    assert cli("build //app", files={"app/app.c": "int mended;"}).exit == 0


def test_a_generated_header_left_by_an_earlier_build_is_no_excuse(cli):
    assert build(cli, "lib/made.h", ["//lib:made"]).exit == 0
    assert "add //lib:made" in build(cli, "lib/made.h").err
