import json

import pytest

APP = 'cc_binary(name = "app", srcs = ["app.cc"], deps = [":api", ":idle"])\n'
FILES = {
    "p/api.h": "int Api();\n",
    "p/idle.h": "int Idle();\n",
    "p/idle.cc": '#include "p/idle.h"\nint Idle() { return 0; }\n',
    "p/leaf.h": "",
    "p/app.cc": '#include "p/api.h"\nint main() { return Api(); }\n',
}
LEAF = 'cc_library(name = "leaf", hdrs = ["leaf.h"]%s)\n'
ON_ARM = 'select({"@far//:arm": [":leaf"], "//conditions:default": []})'
USER = 'cc_test(name = "t", srcs = ["t.cc"], deps = [":lib"])\n'
LIB = 'cc_library(name = "lib", srcs = ["app.cc"], deps = [":api", ":idle"])\n'


def build(idle="", api="", more=APP):
    return (
        f'cc_library(name = "api", hdrs = ["api.h"], {api})\n'
        f'cc_library(name = "idle", srcs = ["idle.cc"], hdrs = ["idle.h"], {idle})\n{more}'
    )


@pytest.fixture
def verdict(cli):
    """What becomes of the dependencies on :idle."""

    def run(text, files=()):
        result = cli(
            "check --select unused-dep --output json", {**FILES, "p/BUILD": text, **dict(files)}
        )
        found = [x for x in json.loads(result.out)["findings"] if x["detail"] == "//p:idle"]
        return "used" if not found else "removed" if found[0]["fixable"] else "reported"

    return run


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("int Idle() { return Api(); }", "removed"),
        ("namespace { int Api() { return 0; } }\nstatic int main() {}", "removed"),
        ("namespace a { const int kA = 1; int Thing::Api() const { return 0; } }", "removed"),
        ("int Api();\nextern int main;\nstruct Api { int a; };\n// int Api() {}", "removed"),
        ("int Api() { return 0; }", "used"),
        ('extern "C" {\nEXPORT int Api(void) { return 0; }\n}', "used"),
        ("namespace a::b { int NODISCARD(x) Api() noexcept { return 0; } }", "used"),
        ("template class Api<int>;", "used"),
        ("int Api(a) int a; { return a; }", "used"),
        ("define_handler(Idle);", "reported"),
        ("template <> int Api<int>() { return 0; }", "used"),
        ("const Registrar registrar{1};", "reported"),
        ("REGISTER(Idle)\nnamespace a {}", "reported"),
        ("const char *other = 0, *Api = 0;", "used"),
        ("int Api[] = {1, 2};", "used"),
        ("int (*Api)(void) = 0;", "used"),
        ("int main(int argc, char** argv) { return 0; }", "used"),
        ("REGISTER(Idle);", "reported"),
        ("TEST(A, B) { Idle(); }", "reported"),
        ('static Registrar registrar("idle");', "reported"),
        ("namespace { bool done = Register(); }", "reported"),
        ("__attribute__((constructor)) static void Start() {}", "reported"),
        ("void* operator new(unsigned long size) { return 0; }", "reported"),
        ("void* malloc(unsigned long size) { return 0; }", "reported"),
        ("#if A\nvoid f() {\n#else\nvoid f(int) {\n#endif\n}\nint Api() { return 0; }", "reported"),
    ],
)
def test_what_a_library_defines(verdict, source, expected):
    assert verdict(build(), {"p/idle.cc": source}) == expected


@pytest.mark.parametrize(
    ("text", "files", "expected"),
    [
        (build('linkopts = ["-lm"]'), {}, "reported"),
        (build('linkopts = ["-lm"]', 'linkopts = ["-lm"]'), {}, "removed"),
        (build('defines = ["FAST=1"]'), {}, "reported"),
        (build('defines = ["FAST=1"]'), {"p/api.h": "int a = FAST;"}, "used"),
        (build('local_defines = ["FAST=1"]'), {"p/api.h": "int a = FAST;"}, "removed"),
        (build('data = ["leaf.h"]'), {}, "reported"),
        (build('target_compatible_with = ["@platforms//os:windows"]'), {}, "reported"),
        (build('deps = ["@far//:lib"]'), {}, "reported"),
        (build('deps = ["@far//:lib"]', 'deps = ["@far//:lib"]'), {}, "removed"),
        (
            build('deps = [":leaf"]') + LEAF % ', srcs = ["libleaf.a"]',
            {"p/libleaf.a": ""},
            "reported",
        ),
        (build('implementation_deps = [":leaf"]') + LEAF % ", alwayslink = 1", {}, "used"),
        (build('deps = [":leaf"]', 'deps = [":leaf"]') + LEAF % ", alwayslink = 1", {}, "removed"),
        (build('deps = [":leaf"]', f"deps = {ON_ARM}") + LEAF % ", alwayslink = 1", {}, "used"),
        (build('deps = [":leaf"]') + LEAF % "", {"p/api.h": '#include "p/leaf.h"'}, "reported"),
        (build(), {"p/api.h": "int Idle();\ninline int Api() { return Idle(); }"}, "used"),
        (build(more=LIB + USER), {"p/t.cc": ""}, "removed"),
        (build(more=LIB + USER), {"p/t.cc": "int Idle(); int a = Idle();"}, "used"),
        (build(more=LIB + USER), {"p/t.cc": '#include "p/idle.h"'}, "reported"),
        (build(more=LIB + USER), {"p/t.cc": "#include HEADER"}, "reported"),
        (build(more=LIB + USER), {}, "reported"),
        (build(more=APP.replace("deps", 'copts = ["-include p/idle.h"], deps')), {}, "used"),
    ],
)
def test_what_else_a_dependency_gives(verdict, text, files, expected):
    assert verdict(text, files) == expected


def test_of_two_ways_to_a_needed_library_one_stays(cli, root):
    text = build('deps = [":leaf"]', more=APP.replace('":idle"', '":idle", ":spare"'))
    text += 'cc_library(name = "spare", hdrs = ["spare.h"], deps = [":leaf"])\n'
    text += LEAF % ', srcs = ["leaf.cc"]'
    files = {**FILES, "p/BUILD": text, "p/spare.h": "", "p/leaf.cc": "int Api() { return 0; }"}
    assert cli("check --select unused-dep --fix", files).exit == 0
    assert "//p:leaf" in cli("query deps(//p:app)").out
    assert (root / "p/BUILD").read_text().count(":leaf") == 1


@pytest.mark.parametrize(
    ("app", "is_kept"),
    [
        ('# keep\ncc_binary(\n    NAME,\n    deps = [":idle"],\n)', True),
        ('cc_binary(\n    NAME,\n    deps = [":idle"],\n)  # keep', True),
        ('cc_binary(\n    NAME,\n    # keep: a plug-in\n    deps = [\n ":idle",\n ],\n)', True),
        ('cc_binary(\n    NAME,\n    deps = [  # keep\n ":idle",\n ],\n)', True),
        ('cc_binary(\n    NAME,\n    deps = [\n ":idle",\n ],  #keep\r\n)', True),
        ('cc_binary(\n    NAME,\n    deps = [\n # keep\n ":idle",\n ],\n)', True),
        ('D = [\n ":idle",\n]\ncc_binary(\n    NAME,\n    deps = D,  # keep\n)', True),
        ('D = [\n ":idle",\n]  # keep\n\ncc_binary(\n    NAME,\n    deps = D,\n)', True),
        ('cc_binary(NAME, deps = select({\n ":a": [\n ":idle",\n ],  # keep\n}))', True),
        ('cc_binary(\n    NAME,\n    # keep sorted\n    deps = [\n ":idle",\n ],\n)', False),
        ('cc_binary(\n    NAME,  # keep\n    deps = [\n ":idle",\n ],\n)', False),
        ('cc_binary(\n    NAME,\n    deps = [\n ":api",  # keep\n ":idle",\n ],\n)', False),
        ('# We keep this small.\ncc_binary(\n    NAME,\n    deps = [":idle"],\n)', False),
    ],
)
def test_where_keep_holds(verdict, app, is_kept):
    text = build(more=app.replace("NAME", 'name = "app", srcs = ["app.cc"]'))
    assert verdict(text) == ("used" if is_kept else "removed")


def test_an_accepted_dependency_still_makes_its_rule_a_user(cli):
    text = build(more=LIB.replace('"lib",', '"lib", hdrs = ["leaf.h"],') + USER)
    files = {**FILES, "p/BUILD": text, "p/t.cc": '#include "p/idle.h"\n', "p/app.cc": ""}
    files["p/BUILD"] = "\n".join(reversed(files["p/BUILD"].splitlines()))
    files["buildgraph-baseline.toml"] = 'version = 1\n[unused-dep]\n"//p:t" = ["//p:lib"]\n'
    result = cli("check --select unused-dep p/BUILD", files)
    assert "no fix, as //p:t gets a file of //p:idle only through it" in result.out
    assert "//p:t depends on" not in result.out


def test_nothing_is_added_to_a_kept_list(cli, root):
    text = build(more='cc_binary(name = "app", srcs = ["app.cc"], deps = [])  # keep\n')
    assert cli("check --select missing-dep --fix", {**FILES, "p/BUILD": text}).exit == 1
    assert (root / "p/BUILD").read_text() == text


def test_the_dependencies_of_protos_follow_their_imports(cli, root):
    text = (
        'proto_library(name = "a", srcs = ["a.proto"], deps = ["%s"])\n'
        'proto_library(name = "b", srcs = ["b.proto"])\n'
        'proto_library(name = "c", srcs = ["c.proto"])\n'
    )
    files = {
        "p/BUILD": text % ":c",
        "p/a.proto": 'import "p/b.proto";',
        "p/b.proto": "",
        "p/c.proto": "",
    }
    assert cli("check --select missing-dep,unused-dep --fix", files).exit == 0
    assert cli(["query", "labels(deps, //p:a)"]).out == "//p:b\n"


@pytest.mark.parametrize(("more", "says_so"), [("", True), (LEAF % "", False)])
def test_a_check_that_can_read_no_source_says_so(cli, more, says_so):
    files = {
        "p/BUILD": 'sh_library(name = "a", srcs = ["a.rs"])\n' + more,
        "p/a.rs": "",
        "p/leaf.h": "",
    }
    result = cli("check --select unused-dep", files)
    assert (result.exit, "unused-dep can read none" in result.err) == (0, says_so)
