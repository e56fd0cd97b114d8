"""What a rule infers from a name or a path, where that fails or a move changes it."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from buildgraph.loading.labels import folder_of, name_of
from buildgraph.loading.model.attributes import plain_strings
from buildgraph.loading.model.targets import Rule
from buildgraph.validate import inference
from buildgraph.validate.fault import Fault, FaultKind

if TYPE_CHECKING:
    from buildgraph.validate.faults import Faults
    from buildgraph.validate.region import Region


def find(region: Region) -> Iterator[Fault]:
    faults, delta = region.faults, region.delta
    for rule_class, rules, stated in region.groups:
        may_infer = rule_class.executable or not stated.isdisjoint(inference.FOLDER_ATTRIBUTES)
        for rule in rules if may_infer else ():
            old = delta.old_rule(rule.label) if delta and delta.draft.renamings else None
            changed = {}
            if delta and old:
                was, now, after = delta.before.files, faults.files, faults.workspace
                values = inference.values_to_keep(was, old, now, rule, delta.renamed, after)
                changed = dict(values)
            for attribute, value in changed.items():
                shown = f"{value!r}" if isinstance(value, str | list) else "other folders"
                yield _fault(
                    rule, attribute, f"would change its meaning, unless it is set to {shown}"
                )
            if not changed:
                yield from _of_folders(faults, rule)
                if rule_class.executable:
                    yield from _of_program(faults, rule)


def _fault(rule: Rule, attribute: str, reason: str, target: str = "") -> Fault:
    message = f"'{attribute}' of {rule.label} {reason}"
    return Fault(FaultKind.INFERENCE, rule.label, attribute, target, message)


def _of_folders(faults: Faults, rule: Rule) -> Iterator[Fault]:
    for attribute in inference.folder_attributes(rule):
        value = rule.attrs[attribute]
        if attribute.startswith("strip_"):
            for label in inference.files_outside(faults.files, rule, attribute):
                yield _fault(rule, attribute, f"is no prefix of the path of {label}", label)
        elif attribute == "resource_strip_prefix":
            for label in inference.files_outside(faults.files, rule, attribute):
                if label[0] != "@":  # The path of another repository's file differs by release.
                    reason = f"is no prefix of the path of {label}"
                    yield _fault(rule, attribute, reason, label).likely()
        elif attribute == "imports":
            for entry in plain_strings(value):
                path = posixpath.join("repository", folder_of(rule.label), entry)
                if posixpath.normpath(path).partition("/")[0] == "..":
                    yield _fault(rule, attribute, f"leaves the runfiles with {entry!r}").likely()
        elif attribute == "includes" and type(value) is list and rule.label[0] != "@":
            for entry in value:
                path = posixpath.normpath(posixpath.join(folder_of(rule.label), entry))
                if path.partition("/")[0] == "..":
                    yield _fault(rule, attribute, f"leaves the workspace with {entry!r}").likely()
                elif "$" not in entry and not inference.named_folder(rule, attribute, entry):
                    # Bazel allows it where the repository is not the main one.
                    yield _fault(rule, attribute, f"names the root with {entry!r}").likely()


def _of_program(faults: Faults, rule: Rule) -> Iterator[Fault]:
    attribute, kind = inference.entry_point_attribute(rule), rule.rule_class.kind
    main = rule.attrs.get("main") if kind in ("py_binary", "py_test") else None
    if attribute == "main" or isinstance(main, str):
        end = name_of(main) if main else name_of(rule.label) + ".py"
        files = faults.files.of_value(rule.value("srcs"))
        found = inference.matching(files.labels, end)
        if len(found) != 1 and (files.is_exact or not found):
            reason = f"is {end}, which matches {len(found) or 'none'} of its sources"
            yield _fault(rule, "main", reason).likely(not files.is_exact)
    elif attribute and not inference.entry_point(faults.files, rule):
        reason = f"cannot be inferred, as {folder_of(rule.label) or 'the root'} is in no Java root"
        yield _fault(rule, attribute, reason).likely()
