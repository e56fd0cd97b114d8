"""A value that loads, and that Bazel refuses when it analyses the rule.

These faults are only likely, since the releases of Bazel differ in what they take. Where no
release is stated, a value that only some of them take is named.
"""

from __future__ import annotations

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from buildgraph.languages.c.linking import is_shared_library
from buildgraph.loading.labels import name_of
from buildgraph.loading.model.attributes import Select, plain_strings
from buildgraph.loading.model.targets import Rule
from buildgraph.validate.fault import Fault, FaultKind
from buildgraph.validate.file_sets import is_native
from buildgraph.validate.unchecked import Unchecked

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region

_TOKENIZED = ("args", "conlyopts", "copts", "cxxopts", "defines", "linkopts", "local_defines")
_IMPORTED = ("interface_library", "shared_library", "system_provided")
_LICENSES = (
    *("by_exception_only", "none", "notice", "permissive", "reciprocal", "restricted"),
    *("restricted_if_statically_linked", "unencumbered"),
)
_PYTHON_VERSIONS = {
    "python_version": ("PY2", "PY3"),
    "srcs_version": ("PY2", "PY2AND3", "PY2ONLY", "PY3", "PY3ONLY"),
}
_PREFIXES = ("import_prefix", "include_prefix", "strip_import_prefix", "strip_include_prefix")
_PYTHON = ("py_binary", "py_library", "py_test")
_WITHOUT_VARIABLES = (*_PYTHON, "cc_binary", "cc_library", "filegroup", "genrule", "sh_binary")
_EXPANDED = re.compile(r"\$\([^()]*\)")
_is_version = re.compile(r"\d+\.\d+\S*").fullmatch
_MOST_SHARDS = 50
_WITHOUT_PYTHON_2 = 7


def find(region: Region) -> Iterator[Fault | Unchecked]:
    delta = region.delta
    for rule in region.rules:
        old = delta and delta.old_rule(rule.label)
        for name in filter(_CHECKS.__contains__, rule.attrs):
            # A combination can go wrong through another attribute, and a label through its target.
            is_kept = old and old.attrs.get(name) == rule.attrs[name] and name not in _DEPENDENT
            reason = "" if is_kept else _CHECKS[name](region.faults, rule, name)
            if isinstance(reason, Unchecked):
                model = delta and delta.before.likely.target(delta.model(rule.label))
                was = model.attrs.get(name) if isinstance(model, Rule) else None
                yield from [reason] if delta and was != rule.attrs[name] else ()
            elif reason:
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
        if "." in text.split("/") and is_native(rule, "proto_library"):
            return f"has '.' in {text}"
        if text.startswith("/") and not name.startswith("strip_"):
            return f"is the absolute path {text}"
    return ""


def _python(faults: Faults, rule: Rule, name: str) -> str | Unchecked:
    """Bazel 7 dropped Python 2. Later, rules_python took the rules over, and takes `3.11` too."""
    major, definition = faults.workspace.version.release.major, rule.rule_class.definition
    is_described = not (definition and faults.known.is_on_disk(definition))
    is_python = rule.rule_class.kind in _PYTHON and not rule.rule_class.opaque
    may_be_bazels = not definition and major <= _WITHOUT_PYTHON_2
    for value in plain_strings(rule.attrs[name]) if is_python and is_described else ():
        if (name, value) == ("python_version", "PY2"):
            if major >= _WITHOUT_PYTHON_2:
                return f"is PY2, and Bazel {major} has no Python 2"
            if not major:
                return Unchecked(rule.label, f"Bazel {_WITHOUT_PYTHON_2} and later refuse PY2")
        elif value not in _PYTHON_VERSIONS[name]:
            if may_be_bazels and (major or not _is_version(value)):
                return f"is {value}, where Bazel {major or _WITHOUT_PYTHON_2} takes PY3"
            if may_be_bazels or (value and name == "python_version"):
                return Unchecked(rule.label, f"needs a rules_python that has Python {value}")
    return ""


def _imported(faults: Faults, rule: Rule, name: str) -> str:
    if not is_native(rule, "cc_import") or not (value := rule.attrs[name]):
        return ""
    shared, is_provided = rule.attrs.get("shared_library"), rule.attrs.get("system_provided")
    if name == "shared_library":
        files = faults.files.of_value(value).labels
        wrong = next((label for label in files if not is_shared_library(label)), None)
        return f"has {wrong}, which is no .so, .dylib or .dll" if wrong else ""
    if name == "system_provided":
        # Two select()s are usually written so that they exclude each other.
        is_both = shared and not (type(shared) is Select and type(value) is Select)
        return "cannot go with 'shared_library'" if is_both else ""
    return "" if shared or is_provided else "needs 'shared_library' or 'system_provided'"


def _jars(faults: Faults, rule: Rule, name: str) -> str:
    if not is_native(rule, "java_import"):
        return ""
    value = rule.attrs[name]
    for target in (x for label in plain_strings(value) for x in faults.actuals(label)):
        if isinstance(target, Rule) and "JavaInfo" in (target.rule_class.provides or ()):
            return f"has {target.label}, a {target.kind}, which belongs in 'deps' or 'exports'"
    sets = map(faults.files.of, dict.fromkeys(value)) if type(value) is list else ()
    twice = _repeated(label for each in sets if each.is_exact for label in each.labels)
    return twice and f"has {twice} twice, through different labels"


def _resources(faults: Faults, rule: Rule, name: str) -> str:
    files = faults.files.of_value(rule.attrs[name])
    labels = files.labels if files.is_exact and is_native(rule, "java_binary", "java_test") else ()
    twice = _repeated(posixpath.basename(name_of(label)) for label in labels)
    return twice and f"has two files named {twice}"


def _repeated(texts: Iterable[str]) -> str:
    return next((text for text, count in Counter(texts).items() if count > 1), "")


def _licenses(faults: Faults, rule: Rule, name: str) -> str:
    is_typed = rule.rule_class.attributes[name].type == "license"
    for text in plain_strings(rule.attrs[name]) if is_typed else ():
        if text.lower() not in _LICENSES and not text.startswith("exception="):
            return f"has '{text}', which is no type of license, such as 'notice'"
    return ""


def _exec_groups(faults: Faults, rule: Rule, name: str) -> str:
    kind, value = rule.rule_class.kind, rule.attrs[name]
    is_known = is_native(rule, kind) and kind.startswith(("cc_", "genrule", "java_", "py_", "sh_"))
    groups = ["test"] * rule.rule_class.test + ["cpp_link"] * (not kind.startswith(("gen", "sh_")))
    for key in value if is_known and type(value) is dict else ():
        if "." in key and (group := key.partition(".")[0]) not in groups:
            return f"has {key}, and a {kind} has no exec group '{group}'"
    return ""


def _output_group(faults: Faults, rule: Rule, name: str) -> str | Unchecked:
    if not is_native(rule, "filegroup") or not rule.attrs[name]:
        return ""
    if any(text.endswith("_INTERNAL_") for text in plain_strings(rule.attrs[name])):
        return "names a group that only Bazel may use"
    return Unchecked(rule.label, "its output group may not have the files that its users need")


def _toolchains(faults: Faults, rule: Rule, name: str) -> str:
    """The attribute that all rules have. An unseen macro may mean anything by that name."""
    is_common = not rule.rule_class.opaque and rule.rule_class.attributes[name].type == "label_list"
    labels = plain_strings(rule.attrs[name]) if is_common else ()
    for target in (x for label in labels for x in faults.actuals(label)):
        is_ours = faults.workspace.may_edit(target.label)  # Another's may be a placeholder.
        if is_ours and isinstance(target, Rule) and is_native(target, *_WITHOUT_VARIABLES):
            return f"has {target.label}, a {target.kind}, which sets no variables"
    return ""


_DEPENDENT = {*_IMPORTED, "classpath_resources", "jars"}
_CHECKS: dict[str, Callable[[Faults, Rule, str], str | Unchecked]] = {
    "classpath_resources": _resources,
    "exec_properties": _exec_groups,
    "jars": _jars,
    "licenses": _licenses,
    "output_group": _output_group,
    "shard_count": _shards,
    "toolchains": _toolchains,
    **dict.fromkeys(["constraint_values", "define_values", "flag_values", "values"], _setting),
    **dict.fromkeys([*_TOKENIZED, "javacopts"], _tokens),
    **dict.fromkeys(_IMPORTED, _imported),
    **dict.fromkeys(_PREFIXES, _prefix),
    **dict.fromkeys(_PYTHON_VERSIONS, _python),
}
