"""What a move to modules leaves behind, and what it can reach that its proof cannot see."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from buildgraph.edit.proposal import Proposal
from buildgraph.loading.repositories.calls import Call
from buildgraph.migrate.modules.selection import ConversionPlan
from buildgraph.migrate.modules.tags import FOLLOWING
from buildgraph.starlark import syntax
from buildgraph.validate.unchecked import Unchecked

RENAMED_FOLDER = "spells a folder that is renamed"
_OWN_NAME = re.compile(r"def\s+\w+\s*\(\s*(\w+)\b.*?\b\1\.(?:attr\.)?name\b", re.DOTALL)


def add_remarks(plan: ConversionPlan, new: Mapping[str, Call], proposal: Proposal) -> None:
    """`new` are the declarations that were converted, other than to tags."""
    unchecked, is_partial = proposal.unchecked, bool(proposal.refusals)
    unchecked += [*plan.rule_sets.unchecked, *_unseen(plan, new, is_partial)]
    for name, match in plan.kept_downloads.items():
        if name in new:
            proposal.notes.append(f"@{name} keeps its download: {match.remark}")
    for name, reason in plan.stays.items():
        if reason not in proposal.refusals and reason.span:
            proposal.leave(reason.span, reason.message)
            subject = name if name.endswith("()") else f"@{name}"
            unchecked += [] if is_partial else [Unchecked(subject, "left out of MODULE.bazel")]
    for name, span, is_built in plan.spelt_folders:
        if not is_built and name not in plan.stays:
            what = f"@{name}" if name else "the runfiles"
            proposal.leave(span, f"the folder of {what} gets another name")
            unchecked.append(Unchecked(span.path, RENAMED_FOLDER))


def _unseen(plan: ConversionPlan, new: Mapping[str, Call], is_partial: bool) -> Iterator[Unchecked]:
    has_repository = plan.workspace.has_repository
    for call in plan.macros if not is_partial else ():
        # A module declares and registers by itself what its plain setup macros did.
        is_replaced = plan.is_module(call.host) and not call.arguments
        if not (is_replaced or call.symbol in FOLLOWING):
            reason = "not on disk: what it declares or registers is left out"
            yield Unchecked(f"{call.symbol}()", reason)
    for package in plan.workspace.broken() if plan.macros else ():
        yield Unchecked(package.id, "does not load")
    for name, call in new.items():
        is_ours = call.host in plan.main.own_names
        if call.is_foreign and not (is_ours or has_repository(call.host)):
            reason = "what declares it is not on disk, and is taken for a repository rule"
            yield Unchecked(f"@{name}", reason)
        elif _reads_its_name(plan, call):
            reason = "its rule reads ctx.name, which modules make longer: use ctx.original_name"
            yield Unchecked(f"@{name}", reason)
    absent = [
        name
        for name, call in new.items()
        if not (name in plan.modules or has_repository(name) or _has_known_files(call))
    ]
    if is_partial:
        reason = "not on disk, and cannot see the repositories of WORKSPACE.bzlmod"
        yield from (Unchecked(f"@{name}", reason) for name in absent)
    for name in plan.sources.binds if absent and not is_partial else ():
        yield Unchecked(f"//external:{name}", "a download that is not on disk may use it")


def _reads_its_name(plan: ConversionPlan, call: Call) -> bool:
    if not (path := call.file and plan.rule_file(call)):
        return False
    body, text = plan.workspace.syntax(path).body, plan.workspace.read_text(path) or ""
    rules = (x for x in body if type(x) is syntax.Assignment)
    code = "".join(
        text[x.start : x.end] for x in rules if syntax.last_name(x.target) == call.symbol
    )
    words = set(re.findall(r"\w+", code))
    functions = (x for x in body if type(x) is syntax.Def and x.name.name in words)
    return any(_OWN_NAME.match(text, x.start, x.end) for x in functions)


def _has_known_files(call: Call) -> bool:
    has_own_build = any(key.startswith("build_file") for key, _ in call.arguments)
    return has_own_build or call.symbol in ("http_file", "http_jar")
