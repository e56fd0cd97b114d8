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


def uses(count, *labels):
    return f"[filegroup(name = 'x%d' % n, srcs = {list(labels)}) for n in range({count})]\n"


def test_folders_to_a_depth(cli):
    files = {"BUILD": uses(1, "//a/b/c:x0"), "a/b/c/BUILD": uses(2, "//d:x0"), "d/BUILD": uses(1)}
    files["a/b/BUILD"] = files["a/BUILD"] = uses(1)
    assert cli("query //... --output=tree --group-by dir:2", files).out.splitlines() == [
        "// (1 target)",
        "└── //a/b (3 targets in 2 packages)",
        "    └── //d (1 target)",
        "//a (1 target)",
    ]


@pytest.mark.parametrize("grouping", ["dir", "dir:", "dir:0", "dir:-1", "dir:N", "dir:²"])
def test_a_depth_is_a_number_from_one(cli, grouping):
    done = cli(f"query //... --output=tree --group-by {grouping}", FILES)
    assert done.exit == 2
    assert "as in dir:2" in done.err


def test_the_heavier_direction_stays_and_the_lighter_is_a_back_edge(cli):
    files = {f"u{n}/BUILD": uses(12, "//base:x0", "//sync:x0", "//clock:x0") for n in range(14)}
    files["base/BUILD"] = uses(1) + "filegroup(name = 'test', srcs = ['//sync:x0'])"
    files["sync/BUILD"] = uses(3, "//base:x0", "//clock:x0")
    files["clock/BUILD"] = uses(9, "//base:x0")
    out = cli("query //... --output=graph --group-by package", files).out
    assert "arrows are left out" in out
    assert '"//sync" -> "//base" [penwidth=1.5, label="3"];' in out
    assert out.count("constraint=false") == out.count('"//base" -> "//sync" [constraint=false') == 1
    chart = cli("query //... --output=mermaid --group-by package").out
    arrows = [line for line in chart.splitlines() if "->" in line]
    (back,) = (number for number, line in enumerate(arrows) if "-.->" in line)
    assert f"linkStyle {back} stroke:" in chart
    tree = cli("query //sync:all + //base:all --output=tree --group-by package").out
    assert tree.startswith("//sync")
    assert "//sync [back edge]" in tree


@pytest.mark.parametrize("flags", ["mermaid", "graph --group-by package"])
def test_an_unreadable_picture_names_a_grouping_that_works(cli, flags):
    files = {f"t{n % 2}/m{n % 6}/p{n}/BUILD": uses(1) for n in range(120)}
    note = "120 boxes and 0 arrows is too large to read: --group-by dir:2 gives 6 boxes"
    assert note in cli(f"query //... --output={flags}", files).err
    assert cli(f"query //... --output={flags} --group-by dir:2").err == ""


def test_mermaid_has_a_limit_on_characters(cli):
    files = {"BUILD": "[filegroup(name = 'x' * 900 + str(n)) for n in range(60)]"}
    assert "note: Mermaid reads 50,000" in cli("query :all --output=mermaid", files).err


@needs_graphviz
def test_svg_puts_the_heavier_user_left_and_titles_a_back_edge_by_its_direction(cli):
    files = {"a/BUILD": uses(1, "//b:x0"), "b/BUILD": uses(2, "//a:x0")}
    svg = ElementTree.fromstring(cli("query //... --output=svg --group-by package", files).out)
    drawn = {group.findtext("{*}title"): group for group in svg.iterfind(".//{*}g")}
    assert drawn["//a->//b"].get("class") == "edge back"
    left, right = (float(drawn[name].find(".//{*}text").get("x")) for name in ("//b", "//a"))
    assert left < right
