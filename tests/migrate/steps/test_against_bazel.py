"""Random `select()`s, resolved by a real Bazel before and after the step."""

import random
import re

import pytest

from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.engine import plan_migration
from buildgraph.migrate.file import parse_migration
from tests.support.bazel import real_bazel
from tests.support.tree import write_tree

SETTINGS = {
    "a": {"a": "1"},
    "not_a": {"a": "0"},
    "b": {"b": "1"},
    "a_b": {"a": "1", "b": "1"},
    "a_c": {"a": "1", "c": "1"},
    "a_b_c": {"a": "1", "b": "1", "c": "1"},
}
FREE = [[], ["--define=b=1"], ["--define=c=1"], ["--define=b=1", "--define=c=1"]]


def build_file(rng):
    def term():
        keys = rng.sample([f":{name}" for name in SETTINGS], rng.randint(1, 3))
        keys += ["//conditions:default"] * (rng.random() < 0.8)
        branches = {key: rng.choice([[], ["x"], ["y", "x"]]) for key in keys}
        return rng.choice([f"select({branches})"] * 3 + ["['z']", "[]"])

    lines = [f"config_setting(name = '{n}', define_values = {v})" for n, v in SETTINGS.items()]
    for number in range(150):
        terms = " + ".join(term() for _ in range(rng.randint(1, 3)))
        lines.append(f"cc_library(name = 't{number}', linkopts = {terms})")
    return "\n".join(lines) + "\n"


def resolved(bazel, flags):
    """The options of each target that resolves."""
    text = bazel.run("cquery", "kind(cc_library, //:all)", "-k", "--output=build", *flags).stdout
    found = re.findall(r'name = "(t\d+)",\n(?:.*linkopts = \[(.*)\],\n)?', text)
    return dict(found)


@pytest.mark.bazel
@pytest.mark.parametrize(("value", "fixed"), [("true", "--define=a=1"), ("false", "--define=a=0")])
def test_every_remaining_configuration_resolves_as_before(root, value, fixed):
    write_tree(root, {"WORKSPACE": "", "BUILD": build_file(random.Random(1))})
    step = f'[[step]]\nop = "resolve_select"\nsetting = "//:a"\nvalue = {value}\n'
    outcome = plan_migration(Workspace(root), parse_migration("m", step.encode()), partial=True)
    assert outcome.steps[0].proposal.count > 50
    with real_bazel(root) as bazel:
        before = [resolved(bazel, [fixed, *flags]) for flags in FREE]
        outcome.write("a test")
        for flags, old in zip(FREE, before, strict=True):
            assert sum(map(bool, old.values())) > 30
            assert old.items() <= resolved(bazel, [fixed, *flags]).items()
