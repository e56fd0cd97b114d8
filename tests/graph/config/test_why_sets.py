import pytest

FILES = {
    "BUILD": 'config_setting(name = "opt", values = {"compilation_mode": "opt"})',
    "vault/BUILD": """
cc_library(name = "vault", hdrs = ["vault.h"], deps = [":keys"])
cc_library(name = "keys", hdrs = ["keys.h"])
genrule(name = "make", outs = ["made.txt"], cmd = "")
""",
    "mid/BUILD": """
cc_library(name = "mid", srcs = ["mid.cc"], deps = ["//vault"])
cc_library(name = "side", data = select({"//:opt": ["//vault:made.txt"],
    "//conditions:default": []}))
""",
    "app/BUILD": '[cc_library(name = n, deps = ["//mid", "//mid:side"]) for n in ["a", "b", "c"]]',
    "mid/mid.cc": '#include <set>\n#include "vault/vault.h"\n#include "vault/keys.h"\n',
    "vault/vault.h": "",
    "vault/keys.h": "",
}


def test_patterns_give_the_shortest_chain_of_any_pair(cli):
    assert cli("why //app/... //vault:all", FILES).out.splitlines() == [
        "//app:a",
        "  -> //mid:mid (deps) at app/BUILD:1:31",
        "  -> //vault:vault (deps) at mid/BUILD:2:53",
        "",
        "//app/... depends on //vault:all in every configuration.",
    ]
    assert "with --compilation_mode=opt" in cli("why //app/... //vault:make").out
    assert "does not depend" in cli("why //app/... //vault:make -c dbg").out


@pytest.mark.parametrize("ends", ["//... //vault/...", "//mid:all //..."])
def test_what_both_patterns_name_belongs_to_the_narrower(cli, ends):
    assert cli(f"why {ends}", FILES).out.startswith("//mid:mid\n  -> //vault:vault (deps)")


def test_a_cut_has_the_fewest_edges_with_their_lines_and_imports(cli):
    assert cli("why --cut //app/... //vault/...", FILES).out.splitlines() == [
        "//mid:mid -> //vault:vault (deps) at mid/BUILD:2:53",
        "  mid/mid.cc:2:10 includes vault/vault.h",
        "  mid/mid.cc:3:10 includes vault/keys.h",
        "//mid:side -> //vault:made.txt (data, if //:opt) at mid/BUILD:3:53",
        "  no import was found that needs it",
        "",
        "To part //app/... from //vault/..., remove 2 edges.",
    ]


def test_a_cut_in_one_configuration(cli):
    assert "remove 1 edge." in cli("why //app/... //vault/... --cut -c dbg", FILES).out
    assert "remove 2 edges." in cli("why //app/... //vault/... --cut -c opt").out


@pytest.mark.parametrize(
    ("ends", "files", "code", "message"),
    [
        ("//vault/... //app/...", {}, 0, "nothing to cut"),
        ("//mid //mid", {}, 2, "are the same targets"),
        ("//vault:made.txt //vault:make", {}, 2, "the rule that generates it"),
        ("//empty:all //mid", {"empty/BUILD": ""}, 7, "'//empty:all' matches no target"),
        ("//none/... //mid", {}, 7, "no targets found beneath"),
        ("//app/... //mid", {"app/bad/BUILD": "fail('no')"}, 3, "app/bad/BUILD:1"),
    ],
)
def test_bad_input(cli, ends, files, code, message):
    done = cli(f"why --cut {ends}", FILES | files)
    assert done.exit == code
    assert message in done.out + done.err
