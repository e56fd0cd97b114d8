import pytest

OLD = """public class Log { public static final int MAX = 1; public static void say(int i) {}
  public void flush() {} public static class Line {} }"""
NEW = "public class Logger { public static int TOP; public static void info(int i) {} }"


@pytest.fixture
def rename(java):
    def run(old, new, user, **deps):
        step = f'[[step]]\nop = "rename_symbol"\nlanguage = "java"\nfrom = "{old}"\nto = "{new}"\n'
        sources = {"java/v1/Log.java": OLD, "java/v2/Logger.java": NEW, "java/app/U.java": user}
        deps = {"U": ["//java/v1:log", "//java/v2:logger"], **deps}
        result, files = java("migrate m.toml", {**sources, "m.toml": step}, **deps)
        return result, files["java/app/U.java"].removeprefix("package app;\n\n")[:-1], files

    return run


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        (
            "v1.Log",
            "v2.Logger",
            "import v1.Log;\nclass U { Log l; v1.Log m; }",
            "import v2.Logger;\nclass U { Logger l; v2.Logger m; }",
        ),
        (
            "v1.Log",
            "v2.Logger",
            "import v1.*;\nclass U { Log l; }",
            "import v2.Logger;\nclass U { Logger l; }",
        ),
        (
            "v1.Log",
            "v2.Logger",
            "import v1.Log;\nclass U<T> { class Logger {} Log l; }",
            "class U<T> { class Logger {} v2.Logger l; }",
        ),
        (
            "v1.Log.say",
            "v2.Logger.info",
            "import v1.Log;\nclass U {{ Log.say(1); f(Log::say); }}",
            "import v2.Logger;\nclass U {{ Logger.info(1); f(Logger::info); }}",
        ),
        (
            "v1.Log#say",
            "v2.Logger#info",
            "import static v1.Log.say;\nclass U {{ say(1); }}",
            "import static v2.Logger.info;\nclass U {{ info(1); }}",
        ),
        (
            "v1.Log.MAX",
            "v2.Logger.TOP",
            "/** {@link v1.Log#MAX} */ class U { int i = v1.Log.MAX; }",
            "/** {@link v2.Logger#TOP} */ class U { int i = v2.Logger.TOP; }",
        ),
        (
            "v1.Log.say",
            "v2.Logger.info",
            "import static v1.Log.*;\nclass U {{ say(1); }}",
            "import static v2.Logger.info;\nclass U {{ info(1); }}",
        ),
        (
            "x.Old.run",
            "y.New.go",
            "import static x.Old.*;\nclass U {{ run(); }}",
            "import static x.Old.*;\nimport static y.New.go;\nclass U {{ go(); }}",
        ),
        (
            "x.Old.run",
            "y.New.go",
            "import x.Old;\nclass U { Old o; { Old.run(); }}",
            "import x.Old;\nimport y.New;\nclass U { Old o; { New.go(); }}",
        ),
        (
            "javax.inject",
            "jakarta.inject",
            "import java.a.B;\nimport javax.inject.*;\nclass U { @javax.inject.Named int i; }",
            "import jakarta.inject.*;\nimport java.a.B;\nclass U { @jakarta.inject.Named int i; }",
        ),
    ],
)
def test_uses_pass_to_another_symbol(rename, old, new, before, after):
    result, text, files = rename(old, new, before, U=["//java/v1:log", "//java/v2:logger", "@x//y"])
    assert (result.exit, text) == (0, after), result.out + result.err
    assert OLD in files["java/v1/Log.java"]


@pytest.mark.parametrize(
    ("old", "new", "user"),
    [
        ("say", "tell", "import static v1.Log.*;\nclass U {{ say(1); v1.Log.say(2); }}"),
        ("MAX", "MOST", "class U extends v1.Log { int i = MAX + this.MAX; }"),
        ("Line", "Row", "import v1.Log.Line;\nclass U extends v1.Log { Line a; U.Line b; }"),
        ("flush", "sync", "class U extends v1.Log { public void flush() { super.flush(); } }"),
        ("flush", "sync", "class U { void f(v1.Log log) { log.flush(); new v1.Log().flush(); } }"),
    ],
)
def test_a_declaration_is_renamed_with_its_uses(rename, old, new, user):
    result, text, files = rename(f"v1.Log.{old}", f"v1.Log.{new}", user)
    assert (result.exit, text) == (0, user.replace(old, new)), result.out + result.err
    assert OLD.replace(old, new) in files["java/v1/Log.java"]


def test_a_use_on_an_object_of_an_unknown_class_is_listed(rename):
    user = "class U { void f(L<v1.Log> all, Writer w) { all.get().flush(); w.flush(); } }"
    result, text, _ = rename("v1.Log.flush", "v1.Log.sync", user)
    assert text == user
    assert (result.out + result.err).count("on an object whose class is not known") == 1


def test_a_class_takes_its_file_along(rename):
    result, text, files = rename("v1.Log", "v1.Diary", "class U { v1.Log l; }")
    assert (result.exit, text) == (0, "class U { v1.Diary l; }")
    assert OLD.replace("Log", "Diary") in files["java/v1/Diary.java"]
    assert '["Diary.java"]' in files["java/v1/BUILD"]


def test_a_field_is_not_renamed_to_a_variable_that_would_hide_it(rename):
    user = "class U extends v1.Log { int f(int most) { return MAX; } }"
    result, text, _ = rename("v1.Log.MAX", "v1.Log.most", user)
    assert (result.exit, text) == (1, user)


def test_a_swap_takes_its_code_along(java):
    steps = """[[step]]\nop = "replace_dep"\nfrom = "//java/v1:log"\nto = "//java/v2:logger"
        [[step]]\nop = "rename_symbol"\nlanguage = "java"
        from = "v1.Log.say"\nto = "v2.Logger.info"
    """
    user = "import v1.Log;\n\nclass U {{ Log.say(1); }}"
    sources = {"java/v1/Log.java": OLD, "java/v2/Logger.java": NEW, "java/app/U.java": user}
    result, files = java("migrate m.toml", {**sources, "m.toml": steps})
    assert result.exit == 0, result.out + result.err
    assert files["java/app/U.java"].endswith("import v2.Logger;\n\nclass U {{ Logger.info(1); }}\n")


def test_the_new_symbol_needs_its_dependency(rename):
    result, _, _ = rename("v1.Log", "v2.Logger", "class U { v1.Log l; }", U=["//java/v1:log"])
    assert result.exit == 1
    assert "//java/v2:logger provides it" in result.out + result.err


def test_a_name_must_be_one(rename):
    result, _, _ = rename("v1::Log", "v2.Logger", "class U {}")
    assert result.exit == 2
    assert "no qualified name" in result.err
