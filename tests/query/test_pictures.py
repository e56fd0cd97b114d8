import shutil
import xml.etree.ElementTree as ElementTree

import pytest

FILES = {
    "app/BUILD": """
cc_binary(name = "app", deps = ["//lib", ":ui"] + select({"//lib:fast": ["//lib:simd"]}))
cc_library(name = "ui", deps = ["//lib"])
""",
    "lib/BUILD": """
cc_library(name = "lib", srcs = ["lib.cc"])
cc_library(name = "simd")
config_setting(name = "fast", values = {"cpu": "k8"})
""",
}
AWKWARD = {"BUILD": """filegroup(name = 'x', srcs = ['a"<b>&amp;#1;`*c*`.txt'])"""}

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def test_tree(cli):
    assert cli("query deps //app --output=tree", FILES).out == (
        "//app:app (cc_binary)\n"
        "├── //app:ui (cc_library)\n"
        "│   └── //lib:lib (cc_library)\n"
        "│       └── //lib:lib.cc\n"
        "├── //lib:fast (config_setting)\n"
        "├── //lib:lib (see above)\n"
        "└── //lib:simd (cc_library) [if //lib:fast]\n"
    )


def test_the_tree_of_rdeps_hangs_from_the_dependency(cli):
    assert cli("query rdeps //lib --output=tree --group-by package", FILES).out == (
        "//lib (1 target)\n└── //app (2 targets)\n"
    )


def test_a_tree_shows_a_cycle_that_has_no_root(cli):
    files = {"BUILD": "alias(name = 'a', actual = 'b')\nalias(name = 'b', actual = 'a')"}
    assert cli("query :all --output=tree", files).out == (
        "//:a (alias)\n└── //:b (alias)\n    └── //:a (see above)\n"
    )


def test_a_deep_tree_returns_to_the_margin(cli):
    files = {"BUILD": "[alias(name = 'n%d' % n, actual = 'n%d' % (n + 1)) for n in range(60)]"}
    lines = cli("query deps :n0 --output=tree", files).out.splitlines()
    assert lines[24].endswith("//:n24 (see below)")
    assert lines[25] == "//:n24 (alias)"
    assert lines[-1].endswith("//:n60")


def test_a_tree_has_colour_on_request_only(cli):
    assert "\x1b[" in cli("query //app --output=tree --color=yes", FILES).out
    assert "\x1b[" not in cli("query //app --output=tree").out


def test_mermaid(cli):
    lines = cli("query deps //app --output=mermaid", FILES).out.splitlines()
    assert lines[:3] == ["flowchart LR", '  subgraph p0["//app"]', '    n0("app"):::program']
    assert '  n0 -..->|"//lib:fast"| n5' in lines
    assert '  n0 -->|"4"| n1' in cli("query deps //app --output=mermaid --group-by package").out


def test_mermaid_keeps_names_as_text(cli):
    text = cli("query deps :x --output=mermaid", AWKWARD).out
    assert '("a#34;#60;b#62;#38;amp#59;#35;1#59;#96;#42;c#42;#96;.txt")' in text


def shown_texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iterfind(".//{*}text")]


@needs_graphviz
def test_svg(cli):
    texts = shown_texts(cli("query deps //app --output=svg --group-by package", FILES).out)
    assert sorted(texts) == ["//app", "//lib", "2 targets", "4", "4 targets"]


@needs_graphviz
def test_svg_keeps_names_as_text(cli):
    assert 'a"<b>&amp;#1;`*c*`.txt' in shown_texts(cli("query deps :x --output=svg", AWKWARD).out)


def test_svg_without_graphviz(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    done = cli("query //app --output=svg", FILES)
    assert done[:2] == (1, "")
    assert "needs Graphviz" in done.err


def test_a_picture_too_large_to_read_suggests_packages(cli):
    files = {"BUILD": "filegroup(name = 'x', srcs = [str(n) for n in range(3001)])"}
    assert "--group-by package" in cli("query deps :x --output=svg", files).err
    assert "--group-by package" in cli("query deps :x --output=mermaid").err


def test_a_crowded_picture_of_packages_loses_only_arrows_that_a_path_implies(cli):
    files = {
        f"p{n}/BUILD": f"filegroup(name = 'x', srcs = {[f'//p{m}:x' for m in range(n)]})"
        for n in range(12)
    }
    done = cli("query //... --output=graph --group-by package", files)
    assert done.out.count("->") == 40
    assert all(f'"//p{n + 1}" -> "//p{n}"' in done.out for n in range(11))
    assert "26 of 66 arrows are left out" in done.out
    assert "--all-arrows" in done.err
    assert cli("query //... --output=graph --group-by package --all-arrows").out.count("->") == 66


def test_another_repository_is_one_box(cli):
    files = {"BUILD": "filegroup(name = 'x', srcs = ['@far//a', '@far//b'])"}
    done = cli("query deps --output=tree --group-by package", files)
    assert done.out == "// (1 target)\n└── @far (2 targets)\n"
