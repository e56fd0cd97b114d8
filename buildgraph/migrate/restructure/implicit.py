"""Keeps what a rule has without saying so: its package's defaults, and what its name implies.

A value that the new place would not give is written out. One that only the old place needed
written is taken out, so that the reverse of a move restores the text.
"""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.edit.attributes.arguments import remove_goal, set_goal
from buildgraph.edit.attributes.field import Fields
from buildgraph.edit.attributes.types import guessed_type, schema_type
from buildgraph.edit.labels.values import subject_name
from buildgraph.edit.planner.chooser import find_edits
from buildgraph.edit.proposal import Proposal
from buildgraph.graph.diff import Subject, same_value
from buildgraph.graph.known import KnownTargets
from buildgraph.graph.visibility import is_setting
from buildgraph.loading.bazel.builder import IMPLICIT_TESTS
from buildgraph.loading.files import join
from buildgraph.loading.labels import PRIVATE, folder_of, name_of, package_of
from buildgraph.loading.model.attributes import PACKAGE_ARGUMENTS, Value
from buildgraph.loading.model.targets import Rule
from buildgraph.loading.releases.attributes import absent_attributes
from buildgraph.migrate.restructure.glob_folders import renamed_folders
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.reshaping import entries_of, filtered
from buildgraph.migrate.restructure.stages import Stages
from buildgraph.validate.file_sets import FileSets
from buildgraph.validate.inference import entry_point, named_folder, values_to_keep

_INHERITED: dict[str, tuple[str, Value]] = {
    "visibility": ("default_visibility", [PRIVATE]),
    "testonly": ("default_testonly", False),
    "deprecation": ("default_deprecation", ""),
    "compatible_with": ("default_compatible_with", []),
    "restricted_to": ("default_restricted_to", []),
    "applicable_licenses": ("default_package_metadata", []),
    "licenses": ("licenses", []),
}
"""For each attribute, the package's default, and the value that says there is none."""
_OPTIONAL = ("visibility", "deprecation", "applicable_licenses", "licenses")
"""Where a macro passes none of these on, the move goes ahead: no build needs them kept exactly."""

NewValue = tuple[Subject, str, Value]
"""A value to write, or None for one to take out."""


def keep_implicit_values(stages: Stages) -> None:
    before, moves = stages.before, stages.moves
    # Bazel makes what is under javatests/ testonly, so a tree that moves can change its defaults.
    changes: list[NewValue] = []
    for old in before.packages([x for x in stages.near if moves(x) != x and x not in moves.joined]):
        was, new = bool(old.defaults.get("default_testonly")), stages.now.package(moves(old.id))
        if was != bool(new.defaults.get("default_testonly")) and not new.errors:
            changes.append((new, "default_testonly", was))
    write_values(stages, changes)
    users = (
        before.packages_naming(stages.near) if moves.trees else before.packages_using(moves.targets)
    )
    pairs = list(stages.rules(sorted({*stages.near, *users})))
    write_values(
        stages, [*_inherited(stages, pairs), *_inferred(stages, pairs), *_suites(stages, pairs)]
    )


def _inherited(stages: Stages, pairs: list[tuple[Rule, Rule]]) -> Iterator[NewValue]:
    moves = stages.moves
    for old, new in pairs:
        if not moves.changes_package(old.label, new.label):
            continue
        ours, theirs = (
            each.package(package_of(rule.label)).defaults
            for each, rule in [(stages.before, old), (stages.now, new)]
        )
        absent = absent_attributes(stages.now.version.release, new.rule_class)
        for name, (default, unset) in _INHERITED.items():
            was, now = (each.get(default) or unset for each in (ours, theirs))
            was = (
                list(map(moves, was)) if PACKAGE_ARGUMENTS[default].endswith("label_list") else was
            )
            if same_value(was, now, ordered=False) or name in absent or not _inherits(new, name):
                continue
            if name in new.attrs:
                if same_value(new.attrs[name], now, ordered=False):
                    yield new, name, None
            elif name == "restricted_to" and not was:
                message = f"{old.label} would get the default_restricted_to of its new package"
                raise Refused(moves.cause(old.label), message, old.span)
            elif was or name != "licenses":
                yield new, name, was
        own = new.attrs.get("features") or []
        features = _features(own, ours.get("features", []), theirs.get("features", []))
        if isinstance(own, list) and features != own:
            yield new, "features", features or None


def _inherits(rule: Rule, name: str) -> bool:
    if rule.rule_class.opaque:
        return name in ("visibility", "testonly", "deprecation")
    is_fixed = (
        is_setting(rule) if name == "visibility" else name == "testonly" and rule.rule_class.test
    )
    return name in rule.rule_class.attributes and not is_fixed


def _features(own: Value, ours: list[str], theirs: list[str]) -> list[str]:
    """A rule's features add to its package's, and `-name` turns one off."""
    own = own if isinstance(own, list) else []
    stated = {each.removeprefix("-") for each in own}
    kept = [each for each in own if each in ours or each not in theirs]
    kept += (x for x in ours if x not in theirs and x.removeprefix("-") not in stated)
    decided = stated | {each.removeprefix("-") for each in ours}
    return kept + [f"-{each}" for each in theirs if each[:1] != "-" and each not in decided]


def _suites(stages: Stages, pairs: list[tuple[Rule, Rule]]) -> Iterator[NewValue]:
    """A `test_suite` that names no tests has those of its package. One that moves keeps them."""
    for old, new in pairs:
        had = set(map(stages.moves, old.attrs.get(IMPLICIT_TESTS, ())))
        if changed := sorted(had.symmetric_difference(new.attrs.get(IMPLICIT_TESTS, ()))):
            if had and stages.moves.changes_package(old.label, new.label):
                yield new, "tests", sorted(had)
            else:
                stages.proposal.notes.append(f"{new.label} loses or gains: {', '.join(changed)}")


def _inferred(stages: Stages, pairs: list[tuple[Rule, Rule]]) -> Iterator[NewValue]:
    was, now = FileSets(KnownTargets(stages.before)), FileSets(KnownTargets(stages.now))
    for old, new in pairs:
        for name, value in values_to_keep(
            was, _share(stages, old, new), now, new, stages.moves, stages.now
        ):
            # A file that leaves a prefix would change how the others are imported: see validate/.
            is_moved = new.label != old.label or stages.moves.trees
            if not name.startswith("strip_") or is_moved or _is_renamed(stages, old, name):
                yield new, name, value
        is_implied = "main" in new.attrs and new.attrs["main"] == entry_point(now, new)
        if is_implied and old.value("main") != entry_point(was, old):
            yield new, "main", None


def _is_renamed(stages: Stages, rule: Rule, attribute: str) -> bool:
    """Whether the folder of a prefix has only got another name in the rule's package."""
    home, entry = package_of(rule.label), rule.attrs[attribute]
    folders = (join(folder_of(home), x) for x in renamed_folders(stages).get(home, ()))
    return isinstance(entry, str) and named_folder(rule, attribute, entry) in folders


def _share(stages: Stages, old: Rule, new: Rule) -> Rule:
    """Of a rule that is split, only the files that this part takes."""
    if (reshaped := stages.reshaped.get(new.label)) is None:
        return old
    kept = {entry for value in reshaped.values.values() for entry in entries_of(value)}
    lists = old.attrs.keys() & reshaped.values.keys()
    own = {x: filtered(old.attrs[x], lambda label: stages.moves(label) in kept) for x in lists}
    return old._replace(attrs={**old.attrs, **own})


def write_values(stages: Stages, changes: list[NewValue]) -> None:
    fields, goals, verbs = Fields(stages.now), [], {}
    for subject, name, value in changes:
        field = fields.of(subject, name, schema_type(subject, name) or guessed_type(name, value))
        verbs[subject_name(subject), name] = "rewrote" if field.is_stated else "wrote out"
        is_own_file = name == "main" and value and package_of(value) == field.package
        written = name_of(value) if is_own_file else value
        if goal := remove_goal(field) if value is None else set_goal(field, written, value):
            goal.optional = value is None or name in _OPTIONAL
            goals.append(goal)
    if goals:
        proposal = find_edits(fields.editors, goals, Proposal())
        wanted = {(subject_name(subject), name): value for subject, name, value in changes}
        failed = [key[0] for key in wanted if key not in proposal.intent.values]
        stages.proposal.mentions += map(stages.at_start, proposal.mentions)
        stages.adopt(proposal, stages.moves.cause_of_new(failed[0]) if failed else "")
        stages.proposal.notes += (
            f"{'took out' if value is None else verbs[subject, name]} '{name}' of {subject}"
            for (subject, name), value in wanted.items()
            if (subject, name) in proposal.intent.values
        )
