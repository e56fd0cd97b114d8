import pytest

GOOD = {"good/BUILD": 'cc_library(name = "good", srcs = ["good.c"])', "good/good.c": "int good;"}


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ('cc_binary(name = "x", srcs = ["broken.c"])', "undeclared"),
        ('cc_binary(name = "x", srcs = ["unlinked.c"])', "absent"),
        ('cc_binary(name = "x", srcs = ["gone.c"])', "missing input file '//p:gone.c'"),
        ('cc_library(name = "x", deps = ["//good:god"])', "did you mean '//good:good'"),
        ('cc_library(name = "x", deps = ["//good"])', "not visible"),
        ('cc_library(name = "x", deps = ["@far//lib"])', "not on disk"),
        ('cc_library(name = "x", deps = [":y"])\ncc_library(name = "y", deps = [":x"])', "cycle"),
        ('cc_library(name = "x", deps = [":y"])\nfilegroup(name = "y")', "no C++ library"),
        ('cc_library(name = "x", defines = ["A B"])', "exactly one word"),
        ('cc_library(name = "x", includes = ["../.."])', "outside the repository"),
        ('cc_library(name = "x", hdrs = ["h.h"], strip_include_prefix = "i")', "not under"),
        ('cc_library(name = "x", linkstamp = "broken.c")', "'linkstamp': use Bazel"),
        ('py_library(name = "x")', "does not build py_library rules: use Bazel"),
        ('filegroup(name = "x", data = [":y"])\njava_library(name = "y")', "java_library"),
    ],
)
def test_a_fault_names_its_target_and_its_cause(cli, rules, message):
    files = {
        "p/BUILD": rules,
        "p/broken.c": "int main(void) { return undeclared; }",
        "p/unlinked.c": "int absent(void); int main(void) { return absent(); }",
        "p/h.h": "",
    }
    result = cli("build //p:x", files={**GOOD, **files})
    assert result.exit == 1
    assert "//p:x" in result.err
    assert message in result.err


def test_a_missing_compiler_stops_only_what_needs_one(cli, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    files = {**GOOD, "BUILD": 'genrule(name = "g", outs = ["o"], cmd = "touch $@")'}
    assert cli("build :g", files=files).exit == 0
    result = cli("build //good")
    assert result.exit == 1
    assert "//good:good: the compiler 'no-such-compiler' does not run" in result.err


def test_keep_going_builds_the_rest(cli):
    rules = 'py_library(name = "py")\ncc_library(name = "c", srcs = ["c.c"])'
    result = cli("build -k //...", files={**GOOD, "p/BUILD": rules, "p/c.c": "nonsense"})
    assert result.exit == 1
    assert "//p:py" in result.err
    assert "//p:c" in result.err
    assert "Archiving good/libgood.a" in result.err


def test_wildcards_pass_over_manual_and_incompatible_targets_but_labels_do_not(cli):
    rules = """
py_library(name = "manual", tags = ["manual"])
cc_library(name = "nowhere", srcs = ["gone.c"],
           target_compatible_with = ["@platforms//:incompatible"])
cc_library(name = "user", deps = [":nowhere"])"""
    assert cli("build //...", files={**GOOD, "p/BUILD": rules}).exit == 0
    assert cli("build //p:manual").exit == 1
    result = cli("build //p:user")
    assert result.exit == 1
    assert "incompatible" in result.err


@pytest.mark.parametrize(
    "arguments",
    ["build", "build //a:b:c", "test //... --test_output=loud", "test //... --test_timeout=soon"],
)
def test_a_wrong_command_line(cli, arguments):
    files = {"BUILD": 'sh_test(name = "t", srcs = ["t.sh"])', "t.sh": ""}
    assert cli(arguments, files=files).exit == 2


@pytest.mark.parametrize(
    "arguments", ["p/", "//p/", "//p:*", "p/...", "--target_pattern_file=list"]
)
def test_ways_to_name_a_target(cli, arguments):
    files = {
        "p/BUILD": 'cc_binary(name = "p", srcs = ["p.c"])',
        "p/p.c": "int main(void) { return 0; }",
        "list": "# A comment.\r\n//p  # Another.\r\n",
    }
    assert cli(f"build {arguments}", files=files).err.endswith("Built 1 target: ran 2 actions.\n")


def test_a_flag_that_only_bazel_acts_on_is_noted(cli):
    result = cli("build //good --per_file_copt=.*@-O1", files=GOOD)
    assert (result.exit, "only Bazel acts on --per_file_copt" in result.err) == (0, True)
