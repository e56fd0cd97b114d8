"""A value that loads, and that Bazel refuses when it analyses the rule.

These faults are only likely, since the releases of Bazel differ in what they take.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.model.attributes import plain_strings
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import is_native

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

_TOKENIZED = ("args", "conlyopts", "copts", "cxxopts", "defines", "linkopts", "local_defines")
_PREFIXES = ("import_prefix", "include_prefix", "strip_import_prefix", "strip_include_prefix")
_PYTHON = ("py_binary", "py_library", "py_test")
_WITHOUT_VARIABLES = (*_PYTHON, "cc_binary", "cc_library", "filegroup", "genrule", "sh_binary")
_EXPANDED = re.compile(r"\$\([^()]*\)")
_MOST_SHARDS = 50
_WITHOUT_PYTHON_2 = 7


def find(region: Region) -> Iterator[Fault]:
    for rule in region.rules:
        old = region.delta and region.delta.old_rule(rule.label)
        for name in filter(_CHECKS.__contains__, rule.attrs):
            is_kept = old and old.attrs.get(name) == rule.attrs[name]
            if not is_kept and (reason := _CHECKS[name](region.faults, rule, name)):
                message = f"'{name}' of {rule.label} {reason}"
                yield Fault(FaultKind.VALUE, rule.label, name, "", message).likely()


def _shards(faults: Faults, rule: Rule, name: str) -> str:
    value = rule.attrs[name]
    if not rule.rule_class.test or type(value) is not int:
        return ""
    return f"is more than {_MOST_SHARDS}" if value > _MOST_SHARDS else "is negative" * (value < 0)


def _setting(faults: Faults, rule: Rule, name: str) -> str:
    if is_native(rule, "config_setting"):
        from buildgraph.graph.config.definitions import ConfigurationError

        try:
            faults.conditions.definitions.setting(rule.label)
        except ConfigurationError as error:
            return f"is not valid: {str(error).removeprefix(f'{rule.label}: ')}"
    return ""


def _tokens(faults: Faults, rule: Rule, name: str) -> str:
    features = plain_strings([rule.attrs.get("features"), rule.defaults.get("features")])
    is_whole = name.startswith("c") and "no_copts_tokenization" in features
    is_split = rule.rule_class.attributes[name].locations and not is_whole
    for text in plain_strings(rule.attrs[name]) if is_split else ():
        try:
            count = len(shlex.split(_EXPANDED.sub("x", text)))
        except ValueError:
            return f"has a quote or a backslash that nothing closes: {text}"
        if name.endswith("defines") and count != 1:
            return f"takes one word in each entry, and '{text}' has {count}"
    return ""


def _prefix(faults: Faults, rule: Rule, name: str) -> str:
    is_bazels = is_native(rule, "cc_library", "proto_library")
    for text in plain_strings(rule.attrs[name]) if is_bazels else ():
        if ".." in text.split("/"):
            return f"has '..' in {text}"
        if text.startswith("/") and not name.startswith("strip_"):
            return f"is the absolute path {text}"
    return ""


def _python(faults: Faults, rule: Rule, name: str) -> str:
    """Bazel 7 dropped Python 2. Later, rules_python took the rules over, and takes `3.11` too."""
    major, value = faults.workspace.version.release.major, rule.attrs[name]
    if not (major and isinstance(value, str) and is_native(rule, *_PYTHON)):
        return ""
    if value in ("PY2", "PY2ONLY") and major >= _WITHOUT_PYTHON_2:
        return f"is {value}, and Bazel {major} has no Python 2"
    is_unknown = major <= _WITHOUT_PYTHON_2 and not value.startswith("PY")
    return f"is {value}, where Bazel {major} takes PY3" if is_unknown else ""


def _toolchains(faults: Faults, rule: Rule, name: str) -> str:
    for target in (x for label in plain_strings(rule.attrs[name]) for x in faults.actuals(label)):
        is_ours = faults.workspace.may_edit(target.label)  # Another's may be a placeholder.
        if is_ours and isinstance(target, Rule) and is_native(target, *_WITHOUT_VARIABLES):
            return f"has {target.label}, a {target.kind}, which sets no variables"
    return ""


_CHECKS: dict[str, Callable[[Faults, Rule, str], str]] = {
    "shard_count": _shards,
    "toolchains": _toolchains,
    **dict.fromkeys(["constraint_values", "define_values", "flag_values", "values"], _setting),
    **dict.fromkeys(_TOKENIZED, _tokens),
    **dict.fromkeys(_PREFIXES, _prefix),
    **dict.fromkeys(["python_version", "srcs_version"], _python),
}
