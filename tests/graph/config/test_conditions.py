import pytest

from buildgraph.diagnostics import UsageError
from buildgraph.graph.config.conditions import Conditions
from buildgraph.graph.config.invocation import read_invocation
from buildgraph.graph.config.matching import Matcher, SelectError
from buildgraph.loading.model.attributes import selects_in
from buildgraph.loading.workspace import Workspace
from tests.support.random_configurations import Generator
from tests.support.tree import write_tree


@pytest.mark.parametrize(
    ("settings", "possible"),
    [
        ("opt dbg", False),
        ("opt x", True),
        ("x spaced", True),
        ("on off", False),
        ("musl glibc", False),
        ("!opt !dbg !fastbuild", False),
        ("!cpu !gpu", True),
        ("opt_or_x !opt !x", False),
        ("opt_and_x dbg", False),
        ("release !opt", False),
    ],
)
def test_which_settings_can_hold_together(conditions, settings, possible):
    formulas = [
        (-1 if word[0] == "!" else 1) * conditions.of_setting(f"//c:{word.lstrip('!')}")
        for word in settings.split()
    ]
    assert conditions.is_possible(*formulas) is possible


@pytest.mark.parametrize(
    ("first", "second", "implied"),
    [
        ("//c:opt_on", "//c:release", True),
        ("//c:opt", "//c:opt_on", False),
        ("//c:opt_and_x", "//c:opt_or_x", True),
        ("//c:on_musl", "//c:musl", True),
        ("@absent//:a", "@absent//:a", True),
        ("@absent//:a", "@absent//:b", False),
    ],
)
def test_which_setting_implies_which(conditions, first, second, implied):
    counterexample = conditions.of_setting(first), -conditions.of_setting(second)
    assert conditions.is_possible(*counterexample) is not implied


@pytest.mark.parametrize("seed", range(4))
def test_formulas_agree_with_matching(root, seed):
    generator, compared = Generator(seed), 0
    write_tree(root, generator.build_files())
    for _ in range(5):
        files, flags = generator.configuration()
        write_tree(root, files)
        workspace = Workspace(root)
        try:
            configuration = read_invocation(workspace, flags).configuration
        except UsageError:
            continue
        conditions, matcher = Conditions(workspace), Matcher(configuration)
        for rule in workspace.package("//t").rules.values():
            for branches in selects_in(rule.attrs["srcs"]):
                try:
                    expected = [matcher.choose(rule, "srcs", branches).key]
                except SelectError:
                    expected = []
                formulas = conditions.of_branches(branches).items()
                evaluate = conditions.circuit.evaluate
                assert [k for k, f in formulas if evaluate(f, configuration.holds)] == expected
                compared += 1
    assert compared


@pytest.mark.bazel
def test_random_configurations_agree_with_bazel(root):
    from tests.support.cquery_comparison import differences

    reports, tally = differences(root, 20)
    assert not reports, "\n".join(reports)
    assert tally.keys() >= {"plain", "tool", "fails", "incompatible"}
