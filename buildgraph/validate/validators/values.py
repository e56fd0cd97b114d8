"""A value that loads, and that Bazel refuses when it analyses the rule.

These faults are only likely, since the releases of Bazel differ in what they take.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.model.attributes import plain_strings
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import is_native

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

_TOKENIZED = ("args", "conlyopts", "copts", "cxxopts", "defines", "linkopts", "local_defines")
_MOST_SHARDS = 50


def find(region: Region) -> Iterator[Fault]:
    for rule in region.rules:
        old = region.delta and region.delta.old_rule(rule.label)
        for name, value in rule.attrs.items():
            is_kept = old and old.attrs.get(name) == value
            if not is_kept and (reason := _fault_reason(region.faults, rule, name)):
                message = f"'{name}' of {rule.label} {reason}"
                yield Fault(FaultKind.VALUE, rule.label, name, "", message).likely()


def _fault_reason(faults: Faults, rule: Rule, name: str) -> str:
    value = rule.attrs[name]
    if name == "shard_count" and rule.rule_class.test and type(value) is int:
        return f"is more than {_MOST_SHARDS}" if value > _MOST_SHARDS else ""
    if name.endswith("values") and is_native(rule, "config_setting"):
        from buildgraph.graph.config.definitions import ConfigurationError

        try:
            faults.conditions.definitions.setting(rule.label)
        except ConfigurationError as error:
            return f"is not valid: {str(error).removeprefix(f'{rule.label}: ')}"
    if name in _TOKENIZED and rule.rule_class.attributes[name].locations:
        features = plain_strings([rule.attrs.get("features"), rule.defaults.get("features")])
        is_whole = name.startswith("c") and "no_copts_tokenization" in features
        for text in () if is_whole else plain_strings(value):
            try:
                shlex.split(text)
            except ValueError:
                return f"has a quote or a backslash that nothing closes: {text}"
    return ""
