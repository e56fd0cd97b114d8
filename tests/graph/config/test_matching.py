import pytest


def select(*pairs, extra=""):
    branches = {key: [f"//l:{leaf}"] for key, leaf in pairs}
    return f"filegroup(name = 't', srcs = select({branches}{extra}))"


@pytest.mark.parametrize(
    ("key", "flags", "expected"),
    [
        ("fastbuild", "", True),
        ("opt", "-c opt", True),
        ("opt", "-c opt --compilation_mode=dbg", False),
        ("release", "--compilation_mode OPT", True),
        ("x", "--copt=-O2 --copt -DX --copt=-g", True),
        ("x", "--cxxopt=-DX", False),
        ("on", "--define mode=off --define=mode=on --define other=1", True),
        ("on", "--define mode=on --define mode=off", False),
        ("lto", "--features=lto", True),
        ("lto", "--features=-lto --features=lto", False),
        ("stamped", "--stamp", True),
        ("stamped", "--stamp=yes --nostamp", False),
        ("ppc", "--cpu=ppc --jobs 3 --verbose_failures", True),
        ("cpu", "", True),
        ("gpu", "--//c:backend=gpu", True),
        ("gpu", "--flag_alias=backend=//c:backend --backend=gpu", True),
        ("traced", "", True),
        ("traced", "--no//c:trace", False),
        ("traced", "--//c:trace=0 --//c:trace", True),
        ("level_16", "--//c:level=0x10", True),
        ("opt_or_x", "--copt=-DX", True),
        ("opt_or_x", "", False),
        ("opt_and_x", "--copt=-DX", False),
        ("opt_and_x", "--copt=-DX -c opt", True),
        ("glibc", "", True),
        ("musl", "--platforms=//c:alpine_edge", True),
        ("on_musl", "--platforms=//c:alpine", True),
        ("on_musl", "--platforms=//c:hybrid", False),
    ],
)
def test_a_setting_under_flags(holds, key, flags, expected):
    assert holds(f"//c:{key}", flags) is expected


def test_platform_mappings_choose_a_platform_for_flags(holds):
    files = {"platform_mappings": "flags:\n  --cpu=ppc\n    //c:alpine\n"}
    assert holds("//c:musl", "--cpu=ppc", files)
    assert not holds("//c:musl", "", files)


def test_the_more_specialised_setting_wins(ask):
    build = select(("//c:opt", "a"), ("//c:opt_on", "b"), ("//c:on", "c"))
    assert ask("cquery 'labels(srcs, //t)' -c opt --define mode=on", build).out == "//l:b\n"


def test_two_matches_may_give_one_value(ask):
    build = select(("//c:opt", "a"), ("//c:on", "a"))
    assert ask("cquery 'labels(srcs, //t)' -c opt --define mode=on", build).out == "//l:a\n"


def test_an_ambiguous_match_names_both_settings_and_the_select(ask):
    files = {"t/defs.bzl": "\nSRCS = select({'//c:opt': ['//l:a'], '//c:on': ['//l:b']})"}
    build = "load(':defs.bzl', 'SRCS')\nfilegroup(name = 't', srcs = SRCS)"
    result = ask("cquery //t -c opt --define mode=on", build, files)
    assert (result.exit, result.out) == (1, "")
    assert "t/defs.bzl:2:8: " in result.err
    assert "ambiguous match between //c:opt and //c:on" in result.err


def test_no_match_prints_its_message_and_the_conditions(ask):
    build = select(("//c:opt", "a"), ("//c:gpu", "b"), extra=", no_match_error = 'pick one'")
    result = ask("cquery //t", build)
    assert result.exit == 1
    for part in ["pick one", "//c:opt needs --compilation_mode=opt", "--//c:backend=gpu"]:
        assert part in result.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--//c:bakend=gpu", "did you mean '//c:backend'"),
        ("--//nowhere:flag=1", "there is no package //nowhere"),
        ("--//c:opt=1", "is a config_setting rule, not a build setting"),
        ("--//c:backend=npu", "'npu' is not one of cpu, gpu, dsp"),
        ("--//c:level=high", "'high' is not an integer"),
        ("--//c:trace=perhaps", "'perhaps' is not a boolean"),
        ("--no//c:backend", "is not a boolean"),
        ("-c quick", "'quick' is not one of"),
        ("--define=mode", "not of the form name=value"),
        ("--platforms=//c:opt", "is not a platform"),
        ("--cpus=arm", "unknown flag --cpus"),
        ("--copt", "needs a value"),
    ],
)
def test_a_wrong_flag_exits_2(ask, flags, message):
    result = ask(f"cquery //l:a {flags}")
    assert result.exit == 2
    assert message in result.err


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("//c:optt", "does not exist (did you mean '//c:opt'?)"),
        ("//l:a", "is not a valid select() condition"),
        (":loop", "cycle of aliases"),
        (":typo", "unknown option 'cpus'"),
    ],
)
def test_a_faulty_key_exits_1(ask, key, message):
    build = select((key, "b")) + (
        "\nalias(name = 'loop', actual = ':loop')"
        "\nconfig_setting(name = 'typo', values = {'cpus': 'arm'})"
    )
    result = ask("cquery //t", build)
    assert result.exit == 1
    assert message in result.err


def test_a_setting_that_is_not_on_disk_is_named(ask):
    build = select(("@absent//:gpu", "a"), ("//conditions:default", "b"))
    result = ask("cquery 'labels(srcs, //t)'", build)
    assert result.out == "//l:b\n"
    assert "taken not to hold, as @absent is not on disk: @absent//:gpu" in result.err
