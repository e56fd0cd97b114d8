"""Plans the `inline` step: what each alias or forwarder stands for, then the pipeline."""

from __future__ import annotations

from collections.abc import Iterator

from buildgraph.edit.proposal import Proposal
from buildgraph.edit.starlark.editors import Editors
from buildgraph.graph.users import Users
from buildgraph.languages.index import Index
from buildgraph.languages.rule_files import DEPS
from buildgraph.loading.model.edges import EdgeKind
from buildgraph.loading.model.targets import Rule
from buildgraph.migrate.context import Context
from buildgraph.migrate.mistakes import check_absent_rules
from buildgraph.migrate.restructure.moves import Refused
from buildgraph.migrate.restructure.requests import label_exists
from buildgraph.migrate.restructure.restructuring import Restructuring
from buildgraph.migrate.restructure.rules import finish, remove_rules, rule_at
from buildgraph.proof.new_faults import absence

_INERT = {"visibility", "tags", "testonly", "deprecation", "licenses", "applicable_licenses"}
_LINKING = (*DEPS, "exports", "actual")
_OTHER_LIBRARIES = ("bzl_library", "sh_library")
"""Of no language that is read. Each passes all of its `deps` on."""


def plan_inline(context: Context, named: list[str]) -> Proposal:
    """The `named` rules must go. Without any, those of the selected rules go that can."""
    workspace, table, notes = context.workspace, dict[str, list[str]](), list[str]()
    index, users = Index(workspace), Users(workspace)
    check_absent_rules(context, "target", named)
    labels = list(map(workspace.parse_label, named))
    absent = (x for x in labels if not label_exists(workspace, x))
    notes += (absence(workspace, x) or f"there is no {x}" for x in absent)
    rules = [rule_at(workspace, x, "inline") for x in labels if label_exists(workspace, x)]
    rules = rules if named else context.rules()
    for rule in rules:
        labels, obstacle = _forwarded(index, rule)
        if labels and rule.rule_class.kind != "alias":
            obstacle = obstacle or next(_other_uses(users, rule), "")
        if named and (obstacle or not labels):
            cause = obstacle or "it is neither an alias nor a library that only forwards others"
            raise Refused(rule.label, f"cannot inline {rule.label}: {cause}", rule.span)
        if obstacle:
            notes.append(f"{rule.label} stays, as {obstacle}")
        elif labels:
            table[rule.label] = labels
    if not table:
        return Proposal(notes=notes or ["no alias or forwarding library is selected"])
    change = Restructuring(Editors(workspace))
    going = [rule for rule in rules if rule.label in table]
    change.replaced = {rule.label: _resolved(table, rule) for rule in going}
    remove_rules(change, going, "inline")
    proposal = finish(change)
    proposal.count = len(table)
    proposal.notes[:0] = (f"{old} -> {', '.join(new)}" for old, new in change.replaced.items())
    proposal.notes += notes
    return proposal


def _forwarded(index: Index, rule: Rule) -> tuple[list[str], str]:
    """What a rule stands for; or else, if it is much like a forwarder, why it is none."""
    is_alias = rule.rule_class.kind == "alias" and not rule.rule_class.definition
    languages = [x for x in index.languages if x.builds(rule)]
    is_program = rule.rule_class.executable or rule.rule_class.test
    # A rule that takes no sources, such as a cc_shared_library, makes something of its `deps`.
    is_maker = is_program or "srcs" not in rule.rule_class.attributes
    is_library = (languages or rule.rule_class.kind in _OTHER_LIBRARIES) and not is_maker
    if not (is_alias or (is_library and not index.files.of(rule))):
        return [], ""
    # Where only direct dependencies count, `deps` forwards nothing.
    name = "actual" if is_alias else "exports" if "exports" in rule.attrs else "deps"
    value = rule.attrs.get(name)
    if others := sorted(x for x, v in rule.attrs.items() if v and x not in (name, *_INERT)):
        return [], f"it has '{others[0]}' too" if value else ""
    if not isinstance(value, str | list):
        return [], "what it stands for is not the same in every build" if value else ""
    if rule.rule_class.opaque:
        return [], "its definition is not on disk"
    return [value] if isinstance(value, str) else value, ""


def _other_uses(users: Users, rule: Rule) -> Iterator[str]:
    """A library's files are not those of its dependencies."""
    for edge in users.of([rule.label]):
        is_idle = edge.kind is EdgeKind.REFERENCE or edge.source in rule.outputs
        if not (is_idle or edge.attribute.endswith(_LINKING)):
            yield f"{edge.source} has it in '{edge.attribute}'"


def _resolved(table: dict[str, list[str]], rule: Rule) -> list[str]:
    """Through the other targets that go."""
    found, pending, seen = [], table[rule.label][::-1], set()
    while pending:
        if (label := pending.pop()) == rule.label:
            raise Refused(label, f"cannot inline {label}: it stands for itself", rule.span)
        if label not in seen:
            seen.add(label)
            pending += table.get(label, [])[::-1]
            found += [] if label in table else [label]
    return found
