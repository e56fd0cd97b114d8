"""The modules that rules make of protos. No rule declares them as outputs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.graph.walk import reachable
from buildgraph.languages.rule_files import RuleFiles, edges_in, is_unseen

if TYPE_CHECKING:
    from buildgraph.loading.model.targets import Rule

is_generator = re.compile(r"(?:^|_)py(?:thon)?_\w*(?:proto|grpc)").search
"""For a rule's kind."""
_INPUTS = ("srcs", "deps", "protos", "actual", "exports")


def generated(files: RuleFiles, rule: Rule, *, transitive: bool) -> list[str]:
    """Unless `transitive`, only a rule that has no protos of its own is looked through."""
    return [
        path.removesuffix(".proto") + ("_pb2_grpc.py" if "grpc" in kind else "_pb2.py")
        for kind, protos in schemas(files, rule, transitive=transitive)
        for path in files.of(protos)
        if path.endswith(".proto")
    ]


def schemas(files: RuleFiles, rule: Rule, *, transitive: bool) -> Iterator[tuple[str, Rule]]:
    """The rules with the protos of a generator, or of one in a library's `srcs`; with its kind."""
    if "py" not in rule.rule_class.kind:
        return
    listed = filter(None, map(files.rule, filter(is_unseen, files.of(rule))))
    for each in (x for x in (rule, *listed) if is_generator(x.rule_class.kind)):
        yield from ((each.rule_class.kind, x) for x in _inputs(files, each, transitive))


def _inputs(files: RuleFiles, generator: Rule, transitive: bool) -> Iterator[Rule]:
    def below(label: str) -> list[str]:
        rule = files.rule(label)
        is_open = rule and (rule is generator or transitive or not files.of(rule))
        edges = edges_in(rule, _INPUTS) if rule and is_open else ()
        found = filter(None, (files.rule(edge.target) for edge in edges))
        return [each.label for each in found if "py" not in each.rule_class.kind.split("_")]

    return filter(None, map(files.rule, sorted(reachable([generator.label], below))))
