"""Splitting a library by its files."""

import json
import tomllib

import pytest

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
LIBRARY = """\
cc_library(
    name = "io",
    srcs = [
        "file.cc",
        "net.cc",
    ],
    hdrs = [
        "file.h",
        "net.h",
    ],
    deps = ["//dns"],
)
"""
FILES = {
    "dns/BUILD": PUBLIC + 'cc_library(name = "dns", hdrs = ["dns.h"])\n',
    "dns/dns.h": "",
    "flags/BUILD": PUBLIC + 'config_setting(name = "on", values = {"define": "on=1"})\n',
    "io/BUILD": PUBLIC + LIBRARY,
    "io/file.h": "int read_file();\n",
    "io/file.cc": '#include "io/file.h"\nint read_file() { return 1; }\n',
    "io/net.h": "int fetch();\n",
    "io/net.cc": '#include "io/net.h"\n#include "dns/dns.h"\nint fetch() { return 2; }\n',
    "app/BUILD": 'cc_library(name = "app", srcs = ["app.cc"], deps = ["//io"])\n',
    "app/app.cc": '#include "io/file.h"\n',
}
FILE = "split target=//io into.//io:file=file.*"
NET = "split target=//io into.//io:net=net.*"
AWAY = "split target=//io into.//net=net.*"
ON = 'select({"//flags:on": %s, "//conditions:default": []})'


def library(old, new, start=PUBLIC):
    assert old in LIBRARY
    return {**FILES, "io/BUILD": start + LIBRARY.replace(old, new)}


def test_a_part_that_imports_another_depends_on_it(reshape):
    reshape(FILE, {**FILES, "io/net.h": '#include "io/file.h"\nint fetch();\n'})
    assert reshape.value("//io") == ["//dns:dns", "//io:file"]
    assert reshape.value("//io:file") == []
    assert reshape.value("//app") == ["//io:file"]
    assert "Not proved" not in reshape.said


@pytest.mark.parametrize("words", [NET, AWAY])
def test_conditions_are_kept(reshape, words):
    files = library('["//dns"]', ON % '["//dns"]')
    files["io/BUILD"] = files["io/BUILD"].replace('"net.cc",\n    ]', "] + " + ON % '["net.cc"]')
    files["app/BUILD"] = FILES["app/BUILD"].replace('["//io"]', ON % '["//io"]')
    files["app/app.cc"] = '#ifdef ON\n#include "io/net.h"\n#endif\n'
    reshape(words, files)
    part, package = ("//io:net", "//io") if words == NET else ("//net:net", "//net")
    assert reshape.value(part) == ["//dns:dns if //flags:on"]
    assert reshape.value(part, "srcs") == [f"{package}:net.cc if //flags:on"]
    assert reshape.value("//app") == [f"{part} if //flags:on"]
    assert reshape.text("io/BUILD").count("select") == 2 * (words == NET)


@pytest.mark.parametrize("words", [NET, AWAY])
@pytest.mark.parametrize(
    "build",
    [
        'cc_library(name = "io", srcs = glob(["*.cc"]), hdrs = glob(["*.h"]), deps = ["//dns"])',
        'S = ["file.cc", "net.cc"]\n'
        + LIBRARY.replace('[\n        "file.cc",\n        "net.cc",\n    ]', "S"),
        'load("//m:m.bzl", "lib")\n' + LIBRARY.replace("cc_library", "lib").replace("deps", "uses"),
        "["
        + LIBRARY.replace('"io"', "n").replace('["//dns"]', "d")
        + ' for n, d in [("io", ["//dns"])]]',
    ],
    ids=["glob", "variable", "macro", "loop"],
)
def test_each_way_to_write_the_library(reshape, build, words):
    macro = """
        def lib(name, uses = [], **kwargs):
            native.cc_library(name = name, deps = uses + ["//m"], **kwargs)
        """
    files = {"m/m.bzl": macro, "m/BUILD": PUBLIC + 'cc_library(name = "m")\n'}
    reshape(
        words,
        {**FILES, **files, "io/BUILD": f"{build}\n{PUBLIC}" if "load" in build else PUBLIC + build},
    )
    part = "//io:net" if words == NET else "//net:net"
    assert reshape.value("//io", "srcs") == ["//io:file.cc"]
    assert reshape.value(part, "hdrs") == [f"{part}.h"]
    assert "//dns:dns" in set(reshape.value(part)) - set(reshape.value("//io"))


def test_a_list_that_another_rule_reads_too_stays_as_it_is(reshape):
    build = (
        'S = ["file.cc", "net.cc"]\nfilegroup(name = "rest", srcs = glob(["*.cc"], exclude = S))\n'
    )
    build += 'cc_library(name = "io", srcs = S, hdrs = ["file.h", "net.h"], deps = ["//dns"])\n'
    reshape(NET, {**FILES, "io/BUILD": PUBLIC + build})
    assert reshape.value("//io", "srcs") == ["//io:file.cc"]
    assert reshape.value("//io:rest", "srcs") == []


def test_a_part_elsewhere_keeps_its_attributes_comments_and_defaults(reshape):
    start = 'load("//dns:d.bzl", "WARN")\npackage(default_visibility = ["//app:__pkg__"])\n'
    start += 'OPTS = WARN + ["-O2"]\nfilegroup(name = "conf")\n'
    more = '# Hot code.\n    copts = OPTS,\n    data = [":conf"],\n'
    more += '    deps = [\n        "//dns",  # Names.\n    ]'
    files = library('deps = ["//dns"]', more, start)
    reshape(AWAY, {**files, "dns/d.bzl": 'WARN = ["-Wall"]\n', "net/BUILD": PUBLIC})
    assert reshape.value("//net", "copts") == ["-O2", "-Wall"]
    assert reshape.value("//net", "data") == ["//io:conf"]
    assert reshape.value("//net", "visibility") == ["//app:__pkg__"]
    assert "# Hot code.\n    copts = OPTS," in reshape.text("net/BUILD")
    assert '"//dns",  # Names.' in reshape.text("net/BUILD")


@pytest.mark.parametrize(
    "dns",
    [
        'cc_library(name = "dns", hdrs = ["dns.h"], defines = ["IPV6"])',
        'cc_library(name = "dns", hdrs = ["dns.h"], srcs = ["dns.cc"], alwayslink = True)',
        'cc_library(name = "dns", hdrs = ["dns.h"], linkopts = ["-lm"])',
    ],
)
def test_a_dependency_that_acts_unimported_goes_to_every_part(reshape, dns):
    reshape(FILE, {**FILES, "dns/BUILD": PUBLIC + dns, "dns/dns.cc": ""})
    assert reshape.value("//io:file") == ["//dns:dns"]


@pytest.mark.parametrize("entry", ['"@zlib",', '"//dns",  # keep'])
def test_so_does_one_that_is_unseen_or_marked(reshape, entry):
    files = library('["//dns"]', f"[\n        {entry}\n    ]") | {"io/net.cc": ""}
    reshape(FILE, files)
    assert len(reshape.value("//io:file")) == 1


@pytest.mark.parametrize(
    "files",
    [
        {"io/net.cc": "REGISTER(net);\n"},
        {"app/app.cc": '#include "io/file.h"\nint fetch();\nint f() { return fetch(); }\n'},
        {"app/app.cc": '#include "io/file.h"\n#include HEADER\n'},
        {
            "app/BUILD": FILES["app/BUILD"].replace('"//io"', '":hook", "//io"')
            + 'cc_library(name = "hook", srcs = ["hook.cc"])',
            "app/hook.cc": "int fetch();\nint g() { return fetch(); }\n",
        },
    ],
    ids=["registration", "declaration", "computed include", "a library beside it"],
)
def test_a_user_keeps_what_it_links_without_an_include(reshape, files):
    reshape(FILE, FILES | files)
    assert {"//io:file", "//io:io"} <= set(reshape.value("//app"))


def test_a_namesake_keeps_nothing(reshape):
    reshape(FILE, {**FILES, "app/app.cc": '#include "io/file.h"\nvoid f() { int fetch = 0; }\n'})
    assert reshape.value("//app") == ["//io:file"]


def test_a_part_needs_the_source_that_defines_what_it_declares(reshape):
    reshape(FILE, {**FILES, "io/file.cc": "int fetch();\nint read_file() { return fetch(); }\n"})
    assert reshape.value("//io:file") == ["//io:io"]


def test_the_users_of_headers_alone_keep_their_sources(reshape):
    reshape("split target=//io into.//io:api=file.h", FILES)
    assert reshape.value("//io") == ["//dns:dns", "//io:api"]
    assert reshape.value("//app") == ["//io:api", "//io:io"]


def test_a_private_header_that_another_part_includes_becomes_public(reshape):
    files = library('"net.cc",', '"net.cc",\n        "path.h",')
    reshape(FILE, files | {"io/path.h": "", "io/file.cc": '#include "io/path.h"\n'})
    assert reshape.value("//io", "hdrs") == ["//io:net.h", "//io:path.h"]


def test_a_rule_further_up_gets_what_it_had_through_a_user(reshape):
    top = 'cc_library(name = "top", srcs = ["top.cc"], deps = [":app"])\n'
    files = {"app/top.cc": '#include "dns/dns.h"\n#include "io/net.h"\n'}
    reshape(FILE, {**FILES, **files, "app/BUILD": FILES["app/BUILD"] + top})
    assert reshape.value("//app") == ["//io:file"]
    assert reshape.value("//app:top") == ["//app:app", "//dns:dns", "//io:io"]


@pytest.mark.parametrize("include", ['"io/net.h"', "COMPUTED"])
def test_if_it_may_have_had_that_the_user_passes_it_on(reshape, include):
    top = 'cc_library(name = "top", srcs = ["top.cc"], deps = %s)\n' % (ON % '[":app"]')
    files = {"app/top.cc": f"#if ON\n#include {include}\n#endif\n"}
    reshape(FILE, {**FILES, **files, "app/BUILD": FILES["app/BUILD"] + top})
    assert reshape.value("//app") == ["//io:file", "//io:io"]
    assert reshape.value("//app:top") == ["//app:app if //flags:on"]


def test_forwarders_aliases_and_data(reshape):
    build = """
        alias(name = "old", actual = "//io")
        cc_library(name = "all_io", deps = ["//io"])
        cc_library(name = "app", srcs = ["app.cc"], deps = [":old"])
        filegroup(name = "shipped", srcs = [":old"])
        """
    reshape(FILE, {**FILES, "app/BUILD": build})
    assert reshape.value("//app:all_io") == ["//io:file", "//io:io"]
    assert reshape.value("//app") == ["//io:file"]
    assert reshape.value("//app:shipped", "srcs") == ["//app:old", "//io:file"]


@pytest.mark.parametrize(
    ("build", "other"),
    [
        (
            'D = ["//io"]\ncc_library(name = "app", srcs = ["app.cc"], deps = D)\n'
            'cc_library(name = "b", srcs = ["b.cc"], deps = D)\n',
            ["//io:io"],
        ),
        (
            '[cc_library(name = n, srcs = [n + ".cc"], deps = ["//io"]) for n in ("app", "b")]\n',
            ["//io:file", "//io:io"],
        ),
    ],
    ids=["variable", "loop"],
)
def test_users_that_share_a_list(reshape, build, other):
    reshape(FILE, {**FILES, "app/BUILD": build, "app/b.cc": '#include "io/net.h"\n'})
    assert "//io:file" in reshape.value("//app")
    assert reshape.value("//app:b") == other


def test_the_library_serves_a_user_outside_the_scope(reshape):
    reshape(f"{FILE} --scope //io:all", FILES)
    assert reshape.value("//app") == ["//io:io"]
    assert reshape.value("//io") == ["//dns:dns", "//io:file"]


@pytest.mark.parametrize("rc", ["", "build --//x:lib=//io\n"])
def test_a_library_without_files_goes_unless_it_is_named(reshape, rc):
    files = {".bazelrc": rc, "x/BUILD": 'label_flag(name = "lib", build_setting_default = "//dns")'}
    reshape(f"{FILE} into.//io:net=net.*", FILES | files)
    assert reshape.value("//io:net") == ["//dns:dns"]
    if rc:
        assert reshape.value("//io") == ["//io:file", "//io:net"]
    else:
        assert 'name = "io"' not in reshape.text("io/BUILD")


def test_a_part_elsewhere_keeps_the_names_of_its_headers(reshape):
    files = library("deps", 'include_prefix = "x",\n    strip_include_prefix = "/io",\n    deps')
    reshape(AWAY, files | {"app/app.cc": '#include "x/net.h"\n'})
    assert reshape.value("//net", "strip_include_prefix") == ["/net"]
    assert reshape.text("app/app.cc") == '#include "x/net.h"\n'


def test_a_generated_header_is_named_and_keeps_no_user(reshape):
    files = library('"net.h",', '"net.h",\n        "made.h",')
    files["io/BUILD"] += 'genrule(name = "g", outs = ["made.h"], cmd = "touch $@")\n'
    reshape(FILE, files)
    assert reshape.value("//app") == ["//io:file"]
    assert "//io:made.h (not all that it imports can be read)" in reshape.said


def test_line_ends_are_kept(reshape):
    reshape(
        FILE, {**FILES, "io/BUILD": "\ufeff" + FILES["io/BUILD"].rstrip().replace("\n", "\r\n")}
    )
    text = reshape.text("io/BUILD")
    assert text[0] == "\ufeff"
    assert text.count("\n") == text.count("\r\n")


def test_python(reshape):
    files = {
        "lib/BUILD": PUBLIC + 'py_library(name = "lib", srcs = ["a.py", "b.py", "c.py"])\n',
        "lib/a.py": "from lib import b\n",
        "lib/b.py": "",
        "lib/c.py": "",
        "app/BUILD": 'py_binary(name = "app", srcs = ["app.py"], deps = ["//lib"])\n',
        "app/app.py": "import lib.b\n",
    }
    reshape("split target=//lib into.//base=b.py", files)
    assert reshape.value("//app") == reshape.value("//lib") == ["//base:base"]
    assert reshape.text("lib/a.py") == "from base import b\n"


@pytest.mark.parametrize(
    ("words", "exit", "message"),
    [
        ("into.//io:a=file.* into.//io:b=*.h", 2, "file.h is in two parts, //io:a and //io:b"),
        ("into.//io:a=fiel.h", 2, "'fiel.h' matches no file of //io:io (did you mean 'file.h'?)"),
        ("into.//io:all=file.h", 2, "is a pattern"),
        ("into.//io:a=[]", 2, "//io:a has no files"),
        (
            "into.//dns=file.*",
            1,
            "dns/BUILD:2:1: cannot split //io:io: the name //dns:dns is taken",
        ),
        ("into.//io:net.h=file.*", 1, "the name //io:net.h is taken"),
        ("into.@far//a=file.*", 1, "is outside the workspace"),
        ("into.//io:a=file.cc into.//io:a=net.h", 1, "would be a cycle"),
    ],
)
def test_bad_input(reshape, words, exit, message):
    assert message in reshape.refusal(f"split target=//io {words}", FILES, exit)


def test_each_wrong_pattern_has_a_message_at_its_line(cli):
    step = '[[step]]\nop = "split"\ntarget = "//io"\n[step.into]\n'
    step += '"//io:a" = ["file.*"]\n"//io:b" = [\n  "nothing",\n  "file.h",\n]\n'
    said = cli("migrate m.toml", FILES | {"m.toml": step}).err
    assert "m.toml:7:4: step 1 (split): 'into': 'nothing' matches no file" in said
    assert "m.toml:8:4: step 1 (split): 'into': file.h is in two parts" in said


def test_a_second_run_knows_that_later_steps_took_the_part_further(cli):
    steps = """
        [[step]]
        op = "split"
        target = "//io"
        into = { "//io:net" = "net.*" }
        [[step]]
        op = "merge"
        from = "//dns"
        into = "//io:net"
        [[step]]
        op = "move"
        from = "//io:net"
        to = "//net"
        """
    assert cli("migrate m.toml", FILES | {"m.toml": steps}).exit == 0
    assert cli("migrate m.toml --check").exit == 0


def test_a_missing_target(reshape):
    said = reshape.refusal("split target=//io:oi into.//io:a=file.*", FILES)
    assert "cannot split //io:oi: there is no such rule" in said


def test_the_proposal_is_a_migration_file_with_what_each_part_spares(cli, reshape, root):
    test = 'cc_test(name = "t", srcs = ["t.cc"], deps = ["//io"])\n'
    files = library('"net.cc",', '"net.cc",\n        "dial.h",') | {"io/dial.h": ""}
    files["io/net.cc"] += '#include "io/dial.h"\n'
    files |= {"app/BUILD": FILES["app/BUILD"] + test, "app/t.cc": '#include "io/net.h"\n'}
    result = cli("edit split target=//io", files)
    assert tomllib.loads(result.out)["step"][0]["into"] == {"//io:file": ["file.cc", "file.h"]}
    assert "This part spares 1 of 2 users and 1 of 1 tests" in result.out
    assert "What stays spares 1 of 2 users and 0 of 1 tests: dial.h, net.cc, net.h" in result.out
    report = json.loads(cli("edit split target=//io --output=json").out)
    assert report["steps"][0]["proposed"] == result.out
    (root / "m.toml").write_text(result.out)
    assert cli("migrate m.toml").exit == 0
    assert reshape.value("//app") == ["//io:file"]
    assert "no split is proposed" in cli("edit split target=//io").out


@pytest.mark.parametrize("has_third", [False, True])
def test_no_part_is_proposed_that_a_user_of_one_label_would_put_in_a_cycle(cli, root, has_third):
    macro = 'def unit(name, of):\n    native.cc_test(name = name, srcs = ["t.cc"], deps = [of])\n'
    files = library('"net.h",', '"net.h",\n        "url.h",') | {"io/url.h": ""}
    files["io/net.cc"] += '#include "io/file.h"\n'
    files["io/BUILD"] = files["io/BUILD"].replace("file.", "io.")
    files = {x.replace("file.", "io."): y.replace("file.", "io.") for x, y in files.items()}
    files["app/app.cc"] += '#include "io/url.h"\n' * has_third
    files["app/BUILD"] += 'load(":m.bzl", "unit")\nunit(name = "t", of = "//io")\n'
    files["app/BUILD"] += 'unit(name = "u", of = "//dns")\n'
    files |= {"app/m.bzl": macro, "app/t.cc": '#include "io/io.h"\n#include "io/net.h"\n'}
    if not has_third:
        files["io/BUILD"] = files["io/BUILD"].replace('        "url.h",\n', "")
    result = cli("edit split target=//io", files)
    if has_third:
        assert tomllib.loads(result.out)["step"][0]["into"] == {"//io:url": ["url.h"]}
        (root / "m.toml").write_text(result.out)
        assert cli("migrate m.toml").exit == 0
    else:
        assert "no split is proposed" in result.out


JAVA = {
    "java/shop/BUILD": PUBLIC
    + 'java_library(name = "shop", srcs = glob(["*.java"]), deps = ["//java/log", "//java/num"])\n',
    "java/shop/Cart.java": "package shop;\n\nimport log.Log;\n\nclass Cart { Price p; Log l; }\n",
    "java/shop/Price.java": "package shop;\n\nimport num.Num;\n\npublic class Price { Num n; }\n",
    "java/log/BUILD": PUBLIC + 'java_library(name = "log", srcs = ["Log.java"])\n',
    "java/log/Log.java": "package log;\n\npublic class Log {}\n",
    "java/num/BUILD": PUBLIC + 'java_library(name = "num", srcs = ["Num.java"])\n',
    "java/num/Num.java": "package num;\n\npublic class Num {}\n",
    "java/app/BUILD": 'java_library(name = "app", srcs = ["App.java"], deps = ["//java/shop"])\n',
    "java/app/App.java": "package app;\n\nimport shop.Price;\n\nclass App { Price p; }\n",
}


@pytest.mark.parametrize("part", ["//java/shop:price", "//java/money:money"])
def test_java(reshape, part):
    reshape(f"split target=//java/shop into.{part}=Price.java", JAVA)
    assert reshape.value(part) == ["//java/num:num"]
    assert reshape.value("//java/shop") == ["//java/log:log", part]
    assert reshape.value("//java/app") == [part]
    reshape(f"merge from={part} into=//java/shop")
    assert all(reshape.text(path) == JAVA[path] for path in JAVA if path.endswith(".java"))


def test_the_jar_of_a_library_cannot_lose_classes(reshape):
    user = {"BUILD": 'filegroup(name = "ship", srcs = ["//java/shop:libshop.jar"])'}
    said = reshape.refusal("split target=//java/shop into.//java/shop:p=Price.java", JAVA | user)
    assert "//:ship uses //java/shop:libshop.jar, which is made of all its files" in said


def test_a_class_that_is_found_by_its_annotation_stays_linked(reshape):
    plugin = "package shop;\n\n@AutoService(Runnable.class)\npublic class Cart {}\n"
    reshape(
        "split target=//java/shop into.//java/shop:price=Price.java",
        JAVA | {"java/shop/Cart.java": plugin},
    )
    assert reshape.value("//java/app") == ["//java/shop:price", "//java/shop:shop"]


def go_library(folder, srcs, deps):
    load = 'load("@io_bazel_rules_go//go:def.bzl", "go_library")\n'
    keys = f'name = "{folder}", srcs = {srcs}, importpath = "x.io/{folder}", deps = {deps}'
    return f"{load}{PUBLIC}go_library({keys})\n"


GO = {
    "go.mod": "module x.io\n",
    "log/BUILD": go_library("log", ["log.go"], []),
    "log/log.go": "package log\n\nfunc Say() {}\n",
    "shop/BUILD": go_library("shop", ["cart.go", "price.go"], ["//log"]),
    "shop/cart.go": 'package shop\n\nimport "x.io/log"\n\nvar T, S = Price(), log.Say\n',
    "shop/price.go": "package shop\n\nfunc Price() int { return 1 }\n",
    "app/BUILD": go_library("app", ["app.go"], ["//shop"]),
    "app/app.go": 'package app\n\nimport "x.io/shop"\n\nvar P = shop.Price()\n',
}


def test_go(reshape):
    reshape("split target=//shop into.//money=price.go", GO)
    assert reshape.value("//money", "importpath") == ["x.io/money"]
    assert reshape.value("//money") == []
    assert reshape.value("//shop") == ["//log:log", "//money:money"]
    assert reshape.value("//app") == ["//money:money"]
    assert "money.Price()" in reshape.text("shop/cart.go")
    reshape("merge from=//money into=//shop")
    assert "= Price()" in reshape.text("shop/cart.go")
    assert reshape.text("app/app.go") == GO["app/app.go"]


def test_the_files_of_one_go_package_cannot_be_parted_in_place(reshape):
    reshape.refusal("split target=//shop into.//shop:money=price.go", GO)


@pytest.mark.parametrize("part", ["//ui:tip", "//tip:tip"])
def test_typescript(reshape, part):
    load = 'load("@aspect_rules_ts//ts:defs.bzl", "ts_project")\n' + PUBLIC
    files = {
        "ui/BUILD": load + 'ts_project(name = "ui", srcs = ["menu.ts", "tip.ts"])\n',
        "ui/menu.ts": "import {tip} from './tip';\n",
        "ui/tsconfig.json": "{}",
        "tip/tsconfig.json": "{}",
        "app/tsconfig.json": "{}",
        "ui/tip.ts": "export const tip = 1;\n",
        "app/BUILD": load + 'ts_project(name = "app", srcs = ["app.ts"], deps = ["//ui"])\n',
        "app/app.ts": "import {tip} from '../ui/tip';\n",
    }
    reshape(f"split target=//ui into.{part}=tip.ts", files)
    assert reshape.value("//app") == reshape.value("//ui") == [part]
    reshape(f"merge from={part} into=//ui")
    assert all(reshape.text(path) == files[path] for path in files if path.endswith(".ts"))


def test_proto(reshape):
    files = {
        "p/BUILD": """
            proto_library(name = "p", srcs = ["a.proto", "b.proto"])
            cc_proto_library(name = "p_cc", deps = [":p"])
            cc_library(name = "user", srcs = ["user.cc"], deps = [":p_cc"])
            proto_library(name = "q", srcs = ["q.proto"], deps = [":p"])
            """,
        "p/a.proto": 'import "p/b.proto";\n',
        "p/b.proto": "",
        "p/q.proto": 'import "p/b.proto";\n',
        "p/user.cc": '#include "p/b.pb.h"\n',
    }
    reshape("split target=//p into.//p:b=b.proto", files)
    assert reshape.value("//p:q") == reshape.value("//p") == ["//p:b"]
    assert reshape.value("//p:p_cc") == ["//p:p"]


GO_TESTS = GO | {
    "shop/BUILD": GO["shop/BUILD"].replace('"go_library")', '"go_library", "go_test")')
    + 'go_test(name = "shop_test", srcs = ["cart_test.go", "price_test.go"], embed = [":shop"])\n',
    "shop/price.go": GO["shop/price.go"] + "\nfunc round() {}\n",
    "shop/cart_test.go": "package shop\n\nvar total = T\n",
    "shop/price_test.go": "package shop\n\nvar rounds = round\n",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (GO_TESTS["shop/price_test.go"], "package money\n\nvar rounds = round\n"),
        (
            'package shop_test\n\nimport "x.io/shop"\n\nvar p = shop.Price\n',
            'package money_test\n\nimport "x.io/money"\n\nvar p = money.Price\n',
        ),
    ],
)
def test_go_tests_go_with_their_part(reshape, text, expected):
    reshape("split target=//shop into.//money=price*.go", GO_TESTS | {"shop/price_test.go": text})
    assert reshape.value("//money:money_test", "embed") == ["//money:money"]
    assert reshape.value("//shop:shop_test", "srcs") == ["//shop:cart_test.go"]
    assert reshape.text("money/price_test.go") == expected


def test_a_go_test_that_is_left_without_files_goes(reshape):
    build = GO_TESTS["shop/BUILD"].replace('"cart_test.go", ', "")
    files = {x: text for x, text in GO_TESTS.items() if x != "shop/cart_test.go"}
    reshape("split target=//shop into.//money=price*.go", files | {"shop/BUILD": build})
    assert "go_test" not in reshape.text("shop/BUILD")
    assert reshape.value("//money:money_test", "srcs") == ["//money:price_test.go"]


def test_go_tests_alone_are_no_part(reshape):
    said = reshape.refusal("split target=//shop into.//money=price_test.go", GO_TESTS, exit=2)
    assert "matches no file of //shop" in said


def expanding(kind):
    command = 'cmd = "cat $(locations lib) > $@"'
    build = f'{kind}(name = "lib", srcs = ["a.py", "b.py"])\n'
    build += f'genrule(name = "g", srcs = [":lib"], outs = ["o"], {command})\n'
    return {"p/BUILD": build, "p/a.py": "", "p/b.py": ""}


def test_a_command_keeps_all_the_files_of_a_group(reshape):
    reshape("split target=//p:lib into.//p:b=b.py", expanding("filegroup"))
    assert reshape.value("//p:lib", "srcs") == ["//p:a.py", "//p:b"]
    assert reshape.value("//p:g", "srcs") == ["//p:lib"]


def test_a_command_cannot_lose_the_files_of_a_library(reshape):
    said = reshape.refusal("split target=//p:lib into.//p:b=b.py", expanding("py_library"))
    assert "a command of //p:g takes the paths" in said


def test_a_mistyped_pattern_is_not_taken_for_a_second_run(reshape):
    said = reshape.refusal("split target=//p:lib into.//p:g=c.py", expanding("filegroup"), exit=2)
    assert "'c.py' matches no file" in said


def test_a_call_without_a_rule_of_its_name(reshape):
    files = {
        "p/defs.bzl": 'def group(name):\n    native.filegroup(name = name + "_files")\n',
        "p/BUILD": 'load(":defs.bzl", "group")\ngroup(name = "p")\n',
    }
    said = reshape.refusal("split target=//p into.//p:a=a.txt", files)
    assert "p/BUILD:2:1: cannot split //p:p: group() makes no rule of that name" in said


@pytest.mark.parametrize("way", ["deps = DEPS", "wrapped"])
def test_a_mark_in_a_bzl_file_holds_too(reshape, way):
    macros = (
        'DEPS = [\n    "//dns",  # keep\n]\n\n'
        "def wrapped(**kwargs):\n"
        '    native.cc_library(\n        deps = [\n            "//io",  # keep\n        ],\n'
        "        **kwargs\n    )\n"
    )
    files = FILES | {"flags/defs.bzl": macros}
    load = 'load("//flags:defs.bzl", "DEPS", "wrapped")\n'
    if way == "wrapped":
        reshape(FILE, files | {"app/BUILD": load + 'wrapped(name = "app", srcs = ["app.cc"])\n'})
        assert reshape.value("//app") == ["//io:file", "//io:io"]
    else:
        build = load + FILES["io/BUILD"].replace('deps = ["//dns"]', way)
        reshape(FILE, files | {"io/BUILD": build})
        assert reshape.value("//io:file") == ["//dns:dns"]
