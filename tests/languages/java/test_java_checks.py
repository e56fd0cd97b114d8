import io
import json
import zipfile

import pytest

BASE = {
    "java/lib/Base.java": "public class Base { public static class Part {} }",
    "java/lib/Heir.java": "public class Heir extends Base {}",
    "java/app/Process.java": "class Process {}\nclass Second {}",
}
LOCK = {
    "version": "2",
    "artifacts": {x: {"version": "1"} for x in ("org.a:one", "org.a:two", "org.db:driver")},
    "packages": {
        "org.a:one": ["net.one", "net.both"],
        "org.a:two": ["net.two", "net.both"],
        "org.db:driver": ["org.db"],
    },
    "services": {"org.db:driver": {"java.sql.Driver": ["org.db.Driver"]}},
}
MAVEN = {
    "MODULE.bazel": 'bazel_dep(name = "rules_jvm_external", version = "6.0")\n'
    'maven = use_extension("@rules_jvm_external//:extensions.bzl", "maven")\n'
    'maven.install(lock_file = "//:lock.json")\nuse_repo(maven, "maven")\n',
    "BUILD": "",
    "lock.json": json.dumps(LOCK),
}


@pytest.fixture
def findings(java):
    """Those of //java/app:u, as `+` what it lacks, `?` if that has no fix, and `-` what is idle."""

    def run(body, deps=(), more=()):
        sources = {**BASE, "java/app/U.java": body, **dict(more)}
        command = "check java/app --select missing-dep,unused-dep --output json"
        result, _ = java(command, sources, U=list(deps))
        assert result.out, result.err
        return sorted(
            f"-{x['detail']}"
            if x["check"] == "unused-dep"
            else "?+"[x["fixable"]] + x["message"].partition("depend on ")[2]
            for x in json.loads(result.out)["findings"]
        )

    return run


@pytest.mark.parametrize(
    ("body", "lacking"),
    [
        ("import lib.Base;\nclass U { Base b; }", ["base"]),
        ("import static lib.Base.*;\nclass U {}", ["base"]),
        ("import lib.*;\nclass U { Heir h; }", ["heir"]),
        ("class U extends lib.Heir { Part p; }", ["base", "heir"]),
        ("class U { Second s; }", ["process"]),
        ("import java.util.*;\nclass U { List<Second> s; }", ["process"]),
        ("import other.*;\nclass U { Second s; }", []),
        ("class U { Process p; }", []),
        ('/** {@link lib.Base} */ class U { Object o = Class.forName("lib.Heir"); }', []),
        ("import javax.crypto.Mac;\nimport no.Such;\nclass U {}", []),
    ],
)
def test_missing(findings, body, lacking):
    assert [x.rpartition(":")[2] for x in findings(body)] == lacking


def _library(name, keys):
    return f'java_library(name = "{name}", {keys}, visibility = ["//visibility:public"])\n'


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ('exports = ["//java/lib:base"]', []),
        ('srcs = ["X.java"], exports = ["//java/lib:base"]', []),
        ('srcs = ["X.java"], deps = ["//java/lib:base"]', ["+//java/lib:base", "-//w:w"]),
        ('runtime_deps = ["//java/lib:base"]', ["+//java/lib:base"]),
    ],
)
def test_only_exports_pass_a_library_on(findings, keys, expected):
    more = {"w/BUILD": _library("w", keys)}
    assert findings("class U { lib.Base b; }", ["//w"], more) == expected


@pytest.mark.parametrize(
    ("body", "keys", "is_idle"),
    [
        ("class U {}", "", True),
        ("/** {@link x.X} */ class U {}", "", True),
        ("import x.*;\nclass U {}", "", False),
        ('class U { String s = "x.X"; }', "", False),
        ("class U { ( }", "", False),
        ("class U {}", 'resources = ["r.txt"], ', False),
        ("class U {}", 'exported_plugins = [":p"], ', False),
        ("class U {}", 'runtime_deps = ["//java/lib:base"], ', False),
    ],
)
def test_unused(findings, body, keys, is_idle):
    build = _library("w", f'{keys}srcs = ["//java/x:X.java"]') + 'java_plugin(name = "p")'
    more = {"w/BUILD": build, "java/x/X.java": "public class X {}"}
    assert findings(body, ["//w"], more) == ["-//w:w"] * is_idle


def test_the_library_of_a_supertype_is_in_use(findings):
    assert findings("class U { lib.Heir h; }", ["//java/lib:base", "//java/lib:heir"]) == []


def test_a_library_with_the_main_class_of_a_user_is_in_use(findings):
    rule = 'java_binary(name = "b", main_class = "lib.Base", runtime_deps = ["//java/app:u"%s])'
    assert findings("class U {}", ["//java/lib:heir"], {"b/BUILD": rule % ""}) == []
    more = {"b/BUILD": rule % ', "//java/lib:base"'}
    assert findings("class U {}", ["//java/lib:heir"], more) == ["-//java/lib:heir"]


def test_without_strict_deps_a_user_may_rest_on_it(findings):
    more = {
        "v/BUILD": _library("v", 'srcs = ["//java/v:V.java"], deps = ["//java/app:u"]'),
        "java/v/V.java": "class V { lib.Base b; }",
    }
    assert findings("class U {}", ["//java/lib:base"], more) == ["-//java/lib:base"]
    more[".bazelrc"] = "build --strict_java_deps=off\n"
    assert findings("class U {}", ["//java/lib:base"], more) == []


@pytest.mark.parametrize(
    ("body", "deps", "expected"),
    [
        ("import net.one.A;", ["two"], ["+@maven//:org_a_one", "-@maven//:org_a_two"]),
        ("import static net.one.A.B.c;", ["one_1"], []),
        ("import net.two.*;", [], ["+@maven//:org_a_two"]),
        ("import net.both.A;", [], ["?any of @maven//:org_a_one, @maven//:org_a_two"]),
        ("import net.both.A;", ["two"], []),
    ],
)
def test_artifacts_come_from_the_lock_file(findings, body, deps, expected):
    labels = [f"@maven//:org_a_{name}" for name in deps]
    assert findings(body + " class U {}", labels, MAVEN) == expected


def test_an_artifact_with_services_is_in_use(findings):
    assert findings("class U {}", ["@maven//:org_db_driver"], MAVEN) == []


@pytest.mark.parametrize(
    ("name", "artifact"),
    [("com.google.common.base.X", "com_google_guava_guava"), ("org.jsoup.a.X", "org_jsoup_jsoup")],
)
def test_without_a_lock_file_an_artifact_goes_by_its_name(findings, name, artifact):
    more = {"w/BUILD": _library("w", f'exports = ["@maven//:{artifact}"]')}
    assert findings(f"class U {{ {name} x; }}", [], more) == ["+//w:w"]
    assert findings(f"class U {{ {name} x; }}", ["@other//lib"], more) == []


def test_of_two_libraries_with_one_file_the_smaller_is_added(findings):
    sources = 'srcs = ["//java/lib:Base.java"%s]'
    more = {"w/BUILD": _library("w", sources % ', "//java/lib:Heir.java"')}
    assert findings("class U { lib.Base b; }", [], more) == ["+//java/lib:base"]
    more = {"w/BUILD": _library("w", sources % "")}
    assert findings("class U { lib.Base b; }", [], more) == ["?any of //java/lib:base, //w:w"]


@pytest.mark.parametrize(
    ("written", "idle"), [("lib.Base", "-@maven//:org_a_one"), ("net.one.A", "-//java/lib:base")]
)
def test_what_a_processor_writes_is_in_use(findings, written, idle):
    plugin = 'java_plugin(name = "p", srcs = ["//java/p:P.java"])\n'
    more = {
        **MAVEN,
        "w/BUILD": plugin + _library("w", 'exported_plugins = [":p"]'),
        "java/p/P.java": f'class P {{ String code = "import {written};"; }}',
    }
    assert findings("class U {}", ["//w", "//java/lib:base", "@maven//:org_a_one"], more) == [idle]


def test_a_jar_on_disk_is_looked_into(findings, root):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as jar:
        jar.writestr("old/code/A.class", "")
    (root / "j").mkdir()
    (root / "j/a.jar").write_bytes(content.getvalue())
    rule = 'java_import(name = "j", jars = ["a.jar"], visibility = ["//visibility:public"])'
    assert findings("class U { old.code.A a; }", [], {"j/BUILD": rule}) == ["+//j:j"]
    assert findings("class U {}", ["//j"], {"j/BUILD": rule}) == ["-//j:j"]


def test_the_classes_of_a_proto(findings):
    more = {
        "p/BUILD": 'proto_library(name = "p", srcs = ["a.proto"])\n'
        'java_proto_library(name = "j", deps = [":p"], visibility = ["//visibility:public"])',
        "p/a.proto": "package wire;\noption java_multiple_files = true;\nmessage Ping {}",
    }
    assert findings("class U { wire.Ping p; }", [], more) == ["+//p:j"]
    assert findings("class U {}", ["//p:j"], more) == ["-//p:j"]


def test_gazelle_resolves_a_package(findings):
    more = {"BUILD": "# gazelle:resolve java odd.name @far//:odd\n"}
    assert findings("import odd.name.A;\nclass U {}", [], more) == ["+@far//:odd"]
    assert findings("import odd.name.A;\nclass U {}", ["@far//:odd"], more) == []
