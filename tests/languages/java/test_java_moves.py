import pytest

RATE = "public class Rate { public static int LOW; public static class Kind {} }"
LEAVE = "move //java/shop:rate //java/tax:rate"
TREE = "move //java/shop/... //java/mall/shop/..."


def proved(result):
    assert result.exit == 0, result.out + result.err
    return result.out + result.err


@pytest.mark.parametrize(
    "use",
    [
        "import shop.Rate;\nclass U {}",
        "import shop.Rate.Kind;\nclass U {}",
        "import static shop.Rate.LOW;\nclass U {}",
        "import static shop.Rate.*;\nclass U {}",
        "import shop.*;\nclass U { Rate r; }",
        "class U extends shop.Rate { shop.Rate.Kind k = new shop.Rate.Kind(); }",
        "class U { int é = shop.Rate.LOW; Object o = (Supplier<?>) shop.Rate::new; }",
        "class U { java.util.List<? extends shop.Rate> all; Class<?> c = shop.Rate.class; }",
        'class U { Object o = Class.forName("shop.Rate$Kind"); }',
        "/** {@link shop.Rate#f(int, shop.Rate) it}\n * @see shop.Rate.Kind */ class U {}",
        "class U { int f(Object o) { return o instanceof shop.Rate.Kind(int x) ? x : 0; } }",
    ],
)
def test_every_form_of_name_follows(java, use):
    result, files = java(TREE, {"java/shop/Rate.java": RATE, "java/app/U.java": use})
    proved(result)
    assert files["java/app/U.java"] == f"package app;\n\n{use.replace('shop.', 'mall.shop.')}\n"
    assert files["java/mall/shop/Rate.java"].startswith("package mall.shop;\n")


@pytest.mark.parametrize(
    "use",
    [
        "class U { int f(Thing shop) { return shop.Rate.LOW; } }",
        "class U { Thing shop; int i = shop.Rate.LOW; }",
        "class U { other.shop.Rate r; } // Not shop.Rate.",
        'class U { String s = "shop.Rate"; }',
    ],
)
def test_what_only_looks_like_the_name_stays(java, use):
    result, files = java(TREE, {"java/shop/Rate.java": RATE, "java/app/U.java": use})
    proved(result)
    assert files["java/app/U.java"] == f"package app;\n\n{use}\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "import tax.Rate;\n\n"),
        ("import a.A;\nimport z.Z;\n\n", "import a.A;\nimport tax.Rate;\nimport z.Z;\n\n"),
        ("import z.Z;  // Last.\n\n", "import tax.Rate;\nimport z.Z;  // Last.\n\n"),
        ("import z.Z;\nimport a.A;\n\n", "import z.Z;\nimport a.A;\nimport tax.Rate;\n\n"),
        ("import static a.A.f;\n\n", "import static a.A.f;\n\nimport tax.Rate;\n\n"),
        ("import a.A;\n\nimport tax.Z;\n\n", "import a.A;\n\nimport tax.Rate;\nimport tax.Z;\n\n"),
        (
            "import shop.Rate.Kind; // Why.\nimport sun.S;\n\n",
            "import sun.S;\nimport tax.Rate;\nimport tax.Rate.Kind; // Why.\n\n",
        ),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_neighbour_gains_an_import_in_its_place(java, before, after, newline):
    text = "\ufeffpackage shop;\n\n%sclass U { Rate r; }".replace("\n", newline)
    sources = {
        "java/shop/Rate.java": RATE,
        "java/shop/U.java": text % before.replace("\n", newline),
    }
    result, files = java(LEAVE, sources)
    proved(result)
    assert files["java/shop/U.java"] == text % after.replace("\n", newline)


@pytest.mark.parametrize(
    "body",
    [
        "class U { class Rate {} Rate r; }",
        "class U<Rate> { Rate r; }",
        "class U { void f() { class Rate {} Rate r; } }",
        "class U extends Base { Rate r; }",
        "import other.Rate;\nclass U { Rate r; }",
        "class U { int f(int[] Rate) { return Rate.length; } }",
    ],
)
def test_a_name_that_means_something_else_gains_no_import(java, body):
    base = "class Base { static class Rate {} }"
    sources = {"java/shop/Rate.java": RATE, "java/shop/U.java": body, "java/shop/Base.java": base}
    result, files = java(LEAVE, sources)
    proved(result)
    assert files["java/shop/U.java"] == f"package shop;\n\n{body}\n"


def test_moving_back_restores_the_sources(java, cli, root):
    sources = {
        "java/shop/Unit.java": "public class Unit {}",
        "java/shop/Rate.java": "public class Rate extends Unit {}",
        "java/shop/U.java": "import a.A;\n\nclass U { Rate r; }",
    }
    result, files = java(LEAVE, sources)
    proved(result)
    assert files["java/tax/Rate.java"].startswith("package tax;\n\nimport shop.Unit;\n\npublic")
    proved(cli("move //java/tax:rate //java/shop:rate"))
    for path, text in sources.items():
        assert (root / path).read_text() == f"package shop;\n\n{text}\n"


def test_javadoc_gets_the_full_name_and_no_import(java):
    sources = {"java/shop/Rate.java": RATE, "java/shop/U.java": "/** {@link Rate} */ class U {}"}
    _, files = java(LEAVE, sources, U=[])
    assert files["java/shop/U.java"] == "package shop;\n\n/** {@link tax.Rate} */ class U {}\n"


def test_a_wildcard_stays_while_its_package_has_a_class(java):
    user = "import shop.*;\n\nclass U { Rate r; Unit u; }"
    sources = {"java/shop/Rate.java": RATE, "java/shop/Unit.java": "public class Unit {}"}
    _, files = java(LEAVE, {**sources, "java/app/U.java": user})
    assert "import shop.*;\nimport tax.Rate;\n" in files["java/app/U.java"]


@pytest.mark.parametrize(
    ("name", "imports", "gained"),
    [("Process", "", "java.lang"), ("List", "java.util", "java.util"), ("Gson", "g", "g")],
)
def test_a_class_that_arrives_hides_no_other(java, name, imports, gained):
    user = f"import {imports}.*;\n" * bool(imports) + f"class U {{ {name} x; }}"
    sources = {f"java/shop/{name}.java": f"public class {name} {{}}", "java/tax/U.java": user}
    result, files = java(f"move //java/shop:{name.lower()} //java/tax:new", sources, U=[])
    proved(result)
    assert f"import {gained}.{name};" in files["java/tax/U.java"]


@pytest.mark.parametrize(
    ("old", "new", "package"),
    [
        ("java/org/a", "javatests/org/a", "org.a"),
        ("java/org/a", "core/src/main/java/org/b", "org.b"),
        ("x/src/main/java/org/a", "y/src/main/java/org/a", "org.a"),
        ("org/a", "org/b/c", "org.b.c"),
        ("org/a", "java/org/a", "org.a"),
        ("code/org/a", "code/net/b", "net.b"),
        ("code/org/a", "other/org/a", "org.a"),
        ("flat", "level", "org.a"),
        ("java/org/a", "java/org/my-lib", "org.a"),
        ("java/org/a", "java/org/new", "org.a"),
    ],
)
def test_the_new_package_is_that_of_the_folder_where_it_can_be(java, old, new, package):
    result, files = java(f"move //{old}/... //{new}/...", {f"{old}/A.java": "package org.a;\n"})
    proved(result)
    assert files[f"{new}/A.java"] == f"package {package};\n"


def test_a_class_takes_the_name_of_its_file(java):
    sources = {
        "java/shop/Rate.java": "public class Rate { Rate() {} static Rate one = new Rate(); }",
        "java/app/U.java": "import shop.Rate;\nclass U { Rate r; }",
        "java/app/V.java": "import b.Toll;\nimport shop.Rate;\nclass V { Rate r; Toll t; }",
    }
    result, files = java("move java/shop/Rate.java java/shop/Toll.java", sources)
    proved(result)
    assert "class Toll { Toll() {} static Toll one = new Toll(); }" in files["java/shop/Toll.java"]
    assert files["java/app/U.java"].endswith("import shop.Toll;\nclass U { Toll r; }\n")
    assert files["java/app/V.java"].endswith("import b.Toll;\nclass V { shop.Toll r; Toll t; }\n")


def test_a_renamed_class_hides_none_that_its_file_uses(java):
    sources = {"java/shop/Rate.java": "import b.Toll;\n\nclass Rate { Toll t; Rate r; }"}
    _, files = java("move java/shop/Rate.java java/shop/Toll.java", sources, Rate=["@b//b"])
    assert files["java/shop/Toll.java"] == "package shop;\n\nclass Toll { b.Toll t; Toll r; }\n"


@pytest.mark.parametrize(
    ("path", "text", "code", "said"),
    [
        ("beans.xml", '<bean class="shop.Rate"/>', 0, "r/beans.xml (a class is named in text)"),
        ("U.kt", "import shop.*", 0, "r/U.kt (imports in a language that is not read)"),
        ("META-INF/services/a.B", "shop.Rate", 1, "file of services"),
    ],
)
def test_an_input_that_names_a_moved_class(java, path, text, code, said):
    build = f'java_library(name = "r", resources = ["{path}"])'
    result, _ = java(TREE, {"java/shop/Rate.java": RATE, "r/BUILD": build, f"r/{path}": text})
    assert result.exit == code
    assert said in result.out + result.err


def test_a_class_of_a_jar_in_the_old_package_is_imported(java):
    sources = {"java/shop/Rate.java": "public class Rate { Unit u; String s; }"}
    result, files = java(LEAVE, sources, Rate=["@far//:units"])
    proved(result)
    assert files["java/tax/Rate.java"].startswith("package tax;\n\nimport shop.Unit;\n\npublic")


def test_generated_classes_go_with_their_origin_and_those_of_a_proto_stay(java):
    rules = 'proto_library(name = "p", srcs = ["price_list.proto"])\n'
    sources = {
        "java/shop/Rate.java": "@AutoValue public class Rate { AutoValue_Rate a; PriceList p; }",
        "java/shop/U.java": "class U { AutoValue_Rate.Builder b; }",
        "java/shop/price_list.proto": 'option java_package = "shop";\nmessage M {}',
        "java/shop/BUILD": rules + 'java_proto_library(name = "j", deps = [":p"])\n',
    }
    result, files = java(LEAVE, sources, Rate=[":j"], U=[":rate"])
    proved(result)
    assert files["java/tax/Rate.java"].startswith("package tax;\n\nimport shop.PriceList;\n\n@")
    assert "import tax.AutoValue_Rate;" in files["java/shop/U.java"]


@pytest.mark.parametrize(
    ("rule", "after"),
    [
        ('java_binary(name = "b", main_class = "shop.Rate$Kind", %s)', '"tax.Rate$Kind"'),
        ('java_test(name = "t", test_class = "shop.Rate", %s)', 'test_class = "tax.Rate"'),
        ('java_binary(name = "Rate", %s)', 'main_class = "tax.Rate"'),
        ('C = "shop.Rate"\njava_binary(name = "b", main_class = C, %s)', '"tax.Rate"'),
    ],
)
def test_a_rule_keeps_the_class_that_it_names(java, rule, after):
    build = rule % 'runtime_deps = [":rate"]' + "\n"
    result, files = java(LEAVE, {"java/shop/Rate.java": RATE, "java/shop/BUILD": build})
    proved(result)
    assert after in files["java/shop/BUILD"]


def test_an_implied_class_moves_with_its_tree(java):
    build = 'java_test(name = "Rate", runtime_deps = [":rate"])\n'
    result, files = java(TREE, {"java/shop/Rate.java": RATE, "java/shop/BUILD": build})
    proved(result)
    assert "test_class" not in files["java/mall/shop/BUILD"]


def test_a_module_exports_the_new_package(java):
    module = "module m { exports shop; uses shop.Rate; } // In no package at all."
    _, files = java(TREE, {"java/shop/Rate.java": RATE, "java/m/module-info.java": module})
    assert "exports mall.shop; uses mall.shop.Rate;" in files["java/m/module-info.java"]


@pytest.mark.parametrize(
    ("rate", "user", "said"),
    [
        ("class Rate {}", "Rate r;", "uses tax.Rate, which is package-private"),
        ("public class Rate { static class K {} }", "Rate.K k;", "tax.Rate.K"),
        ("public class Rate { static int low; }", "int i = Rate.low;", "tax.Rate.low"),
        (
            "public class Rate { static class K { public int n; } public static K k() {} }",
            "int i = Rate.k().n;",
            "uses tax.Rate.K,",
        ),
        ("public class Rate { Rate() {} }", "Object o = new Rate();", "a constructor of"),
        ("public class Rate { Rate() {} }", "class H extends Rate {}", "a constructor of"),
        ("public class Rate { void f() {} }", "void g(Rate r) { r.f(); }", "tax.Rate.f"),
        ("public class Rate { int n; }", "int g() { var r = new Rate(); return r.n; }", "Rate.n"),
        ("public class Rate { void f() {} }", "Rate r; Runnable x = r::f;", "tax.Rate.f"),
        ("public class Rate { void f() {} }", "class H extends Rate { void f() {} }", "overrides"),
        ("public class Rate { int n; }", "class H extends Rate { int m = n; }", "tax.Rate.n"),
        ("public class Rate { protected int n; }", "int g(Rate r) { return r.n; }", "protected"),
        ("public class Rate { void f() {} }", "void g(L<Rate> l) { l.get().f(); }", "may use"),
        ("public sealed class Rate permits U.H {}", "final class H extends Rate {}", "sealed"),
        (
            "public class Rate { interface I { void f(); } public static void g(I i) {} }",
            "{ Rate.g(() -> {}); }",
            "implements tax.Rate.I",
        ),
    ],
)
def test_cutting_off_what_is_not_public_is_refused(java, rate, user, said):
    sources = {"java/shop/Rate.java": rate, "java/shop/U.java": f"public class U {{ {user} }}"}
    result, files = java(LEAVE, sources, Rate=[])
    assert result.exit == 1
    assert said in result.out + result.err
    assert "java/shop/Rate.java" in files


@pytest.mark.parametrize(
    "user",
    [
        "int size(String s, Rate r) { return s.size() + size(s, r); }",
        "int g(Rate r) { return r.size(1); }",
        "class H extends Rate { int m = kin + this.kin + super.kin; }",
        "Rate r; int size() { return size() + this.size(); }",
    ],
)
def test_a_namesake_of_a_hidden_member_is_no_obstacle(java, user):
    rate = "public class Rate { int size() {} public int size(int i) {} protected int kin; }"
    sources = {"java/shop/Rate.java": rate, "java/shop/U.java": f"class U {{ {user} }}"}
    proved(java(LEAVE, sources)[0])


@pytest.mark.parametrize(("member", "code"), [("Maker make();", 0), ("L<Maker> all();", 1)])
def test_an_unknown_object_is_only_of_a_class_that_can_get_there(java, member, code):
    rate = f"public interface Rate {{ {member} class Maker {{ void build() {{}} }} }}"
    user = "class U { Rate r; { Far.builder().build(); } }"
    assert java(LEAVE, {"java/shop/Rate.java": rate, "java/shop/U.java": user})[0].exit == code


@pytest.mark.parametrize(
    ("ending", "code"),
    [("// caf\udce9\nclass U { Rate r; }", 0), ("class U { Rate r; Caf\udce9 c; }", 1)],
)
def test_bytes_that_are_no_utf_8(java, ending, code):
    result, files = java(LEAVE, {"java/shop/Rate.java": RATE, "java/shop/U.java": ending})
    assert result.exit == code
    assert files["java/shop/U.java"].endswith(ending + "\n")
    assert ("java/shop/U.java:3" in result.out + result.err) == bool(code)


def test_a_package_and_its_tests_move_in_one_migration(java):
    step = '[[step]]\nop = "move"\nfrom = "//{0}/shop/..."\nto = "//{0}/mall/..."\n'
    sources = {
        "java/shop/Rate.java": "class Rate {}",
        "javatests/shop/T.java": "package shop;\n\nclass T { Rate r; }\n",
        "m.toml": step.format("java") + step.format("javatests"),
    }
    result, files = java("migrate m.toml", sources)
    proved(result)
    assert files["javatests/mall/T.java"] == "package mall;\n\nclass T { Rate r; }\n"


def test_two_classes_of_one_name_are_refused(java):
    sources = {
        "java/shop/Rate.java": RATE,
        "java/tax/Pair.java": "class Pair { shop.Rate r; }\nclass Rate {}",
    }
    result, _ = java(LEAVE, sources)
    assert result.exit == 1
    assert "two classes tax.Rate" in result.out + result.err


def test_a_source_that_does_not_parse_blocks_what_may_reach_it(java):
    sources = {"java/shop/Rate.java": RATE, "java/app/U.java": "import shop.Rate;\nclass U { ( }"}
    result, _ = java(TREE, sources)
    assert result.exit == 1
    assert "java/app/U.java:4" in result.out + result.err
    proved(java(TREE, {**sources, "java/app/U.java": "class U { ( }"})[0])


@pytest.mark.parametrize(
    ("other", "said"),
    [
        ({"java/shop/U.java": "class U { Rate r; }"}, "java/shop/U.java:3"),
        ({"java/app/U.java": "import shop.*; // Rate\nclass U {}"}, "would find no class"),
        (
            {"java/shop/BUILD": 'java_binary(name = "Rate", runtime_deps = [":rate"])\n'},
            "its program would not have",
        ),
    ],
)
def test_a_class_in_use_is_not_deleted(java, other, said):
    step = '[[step]]\nop = "delete"\nfile = "java/shop/Rate.java"\n'
    result, _ = java("migrate m.toml", {"java/shop/Rate.java": RATE, "m.toml": step, **other})
    assert result.exit == 1
    assert said in result.out + result.err


def test_a_globbed_file_moves_within_a_package_that_does_not_load(cli):
    files = {"java/p/BUILD": "broken()\n", "java/p/a/A.java": "package p.a;\n"}
    assert "does not load" in proved(cli("move java/p/a java/p/b", files))
    files["java/p/BUILD"] = 'broken(["a/A.java"])\n'
    assert cli("move java/p/a java/p/c", files).exit == 1
