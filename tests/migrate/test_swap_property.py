"""Random workspaces are migrated, and compared with a graph that is worked out without Starlark.

The generator knows each target's dependencies in each configuration before it chooses how to write
them. So the graph after a swap follows from its model by set arithmetic alone.
"""

import random
from itertools import product

import pytest

from buildgraph.loading.model.attributes import Branches, Select
from buildgraph.loading.workspace import Workspace
from buildgraph.migrate.engine import plan_migration
from buildgraph.migrate.file import Migration
from buildgraph.migrate.steps.replace_dep import ReplaceDep
from tests.support.migration import problems
from tests.support.tree import read_tree, write_tree

OLD, NEW, EXTRA = "//log:v1", "//trace:api", "//trace:sink"
LABELS = [OLD, NEW, EXTRA, "//log:v1_lite", "//conf:base"]
CONFIGURATIONS = [
    frozenset(pair) for pair in product(["//conf:arm", "//conf:x86"], ["//conf:fast", ""])
]
MACROS = """
def resolved(label):
    return str(Label(label))

def when(condition, deps):
    return select({condition: deps, "//conditions:default": []})

def library(name, **kwargs):
    native.cc_library(name = name, **kwargs)
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.constants = []
        """Name, code, and the labels as (label, condition)."""
        self.model = {}
        self.files = {}
        self.is_shared = False
        for number in range(self.random.randint(1, 4)):
            self._package(f"p{number}")
        definitions = "".join(f"{name} = {code}\n" for name, code, _ in self.constants)
        self.files["conf/defs.bzl"] = MACROS + definitions

    def _package(self, name):
        variables, calls = [], []
        for number in range(self.random.randint(1, 4)):
            entries, terms = [], []
            labels = self.random.sample(LABELS, self.random.randint(1, len(LABELS)))
            while labels:
                code, more = self._term(labels, variables)
                terms.append(code)
                entries += more
            self.model[f"//{name}:t{number}"] = entries
            function = self.random.choice(["cc_library", "library"])
            calls.append(
                f'{function}(\n    name = "t{number}",\n    deps = {" + ".join(terms)},\n)'
            )
        symbols = ["library", "resolved", "when", *(name for name, _, _ in self.constants)]
        lines = [f'load("//conf:defs.bzl", {", ".join(map(repr, symbols))})', "# KEEP //log:v1"]
        lines += [f"{name} = {code}" for name, code, _ in variables]
        self.files[f"{name}/BUILD"] = "\n".join(lines + calls) + "\n"

    def _term(self, labels, variables):
        """Takes some of the labels, and writes them as one operand of a sum."""
        for name, _, entries in variables + self.constants:
            if {label for label, _ in entries} <= set(labels) and self.random.random() < 0.4:
                labels[:] = [label for label in labels if label not in dict(entries)]
                self.is_shared = True
                return name, entries
        taken = [labels.pop() for _ in range(self.random.randint(1, len(labels)))]
        code, condition = self._list(taken), None
        if self.random.random() < 0.4:
            condition = self.random.choice(["//conf:arm", "//conf:x86", "//conf:fast"])
            templates = ['when("%s", %s)', 'select({"%s": %s, "//conditions:default": []})']
            code = self.random.choice(templates) % (condition, code)
        entries = [(label, condition) for label in taken]
        home = self.random.choice([None, None, variables, self.constants])
        if home is None:
            return code, entries
        name = f"{'V' if home is variables else 'C'}{len(home)}"
        home.append((name, code, entries))
        return name, entries

    def _list(self, labels):
        entries = [self._label(label) for label in self.random.choice([sorted, list])(labels)]
        if self.random.random() < 0.5:
            return f"[{', '.join(entries)}]"
        comments = ["", "", "  # note", "\n        # KEEP", "\n"]
        lines = (f"        {entry},{self.random.choice(comments)}\n" for entry in entries)
        return f"[\n{''.join(lines)}    ]"

    def _label(self, label):
        package, name = label.split(":")
        plain = [f'"{label}"'] * 6 + [f"'{label}'", f'"@{label}"', f'"@shop{label}"']
        computed = [
            f'"{package}" + ":{name}"',
            f'"{package}:%s" % "{name}"',
            f'resolved("{label}")',
        ]
        return self.random.choice(plain + computed)


def modelled(entries, configuration):
    return {label for label, condition in entries if condition in (None, *configuration)}


def resolved(value, configuration):
    labels = []
    for part in value.parts if isinstance(value, Select) else [value]:
        if isinstance(part, Branches):
            key = next((k for k in part.choices if k in configuration), "//conditions:default")
            part = part.choices[key]
        labels += part
    return sorted(labels)


def check(root, libraries, seed):
    generator = Generator(seed)
    choose = generator.random.choice
    new = choose([[NEW], [NEW], [NEW, EXTRA]])
    scope = choose([None, None, "//p0/...", "//p0:t0"])
    write_tree(root, libraries | generator.files)
    migration = Migration([ReplaceDep(old=OLD, new=new)])
    outcome = plan_migration(Workspace(root), migration, scope, partial=True)
    assert not outcome.faults, problems(outcome)
    outcome.write("a test")

    after, unchanged = Workspace(root), []
    for label, entries in generator.model.items():
        before = [modelled(entries, each) for each in CONFIGURATIONS]
        swapped = [(deps - {OLD}) | set(new) if OLD in deps else deps for deps in before]
        found = [resolved(after.target(label).value("deps"), each) for each in CONFIGURATIONS]
        in_scope = scope is None or label.startswith(scope.removesuffix("/..."))
        if not in_scope or found != list(map(sorted, swapped)):
            assert found == list(map(sorted, before)), label
            unchanged += [label] * in_scope
    assert bool(unchanged) == bool(outcome.refusals)
    assert all(label in problems(outcome) for label in unchanged)
    has_conditions = any(c for entries in generator.model.values() for _, c in entries)
    assert generator.is_shared or has_conditions or not unchanged, problems(outcome)

    for path, text in generator.files.items():
        assert read_tree(root)[path].count("# KEEP") == text.count("# KEEP")
    assert not plan_migration(after, migration, scope, partial=True).changes


@pytest.mark.parametrize("seed", range(40))
def test_swap_gives_the_modelled_graph(root, libraries, seed):
    check(root, libraries, seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40, 300))
def test_many_more(root, libraries, seed):
    check(root, libraries, seed)
