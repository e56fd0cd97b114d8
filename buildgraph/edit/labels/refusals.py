"""Why a use cannot change, in words."""

from __future__ import annotations

from collections.abc import Iterable

from buildgraph.diagnostics import Diagnostic, Note, Span, some_of
from buildgraph.edit.labels.duplicates import Clash
from buildgraph.edit.labels.occurrences import Role
from buildgraph.edit.labels.sites import Site, Sites
from buildgraph.edit.labels.uses import Use
from buildgraph.starlark.origins import origin_of

_MOST_NAMED = 8


def written_at(use: Use) -> Span:
    origin = origin_of(use.found.string)
    return origin.span if origin else use.slot.span


def names(uses: Iterable[Use]) -> str:
    return some_of(sorted({use.slot.name for use in uses}), _MOST_NAMED)


def shared(site: Site, use: Use, objectors: list[Use]) -> Diagnostic:
    """The site feeds other uses, which must not change."""
    if excused := [o for o in objectors if o.excuse and o.found.label == use.found.label]:
        excuse = excused[0].excuse
        message = f"feeds {names(o for o in excused if o.excuse == excuse)}, {excuse}"
    elif texts := [other for other in objectors if not other.found.label]:
        attribute = texts[0].slot.attribute
        users = names(other for other in texts if other.slot.attribute == attribute)
        message = f"feeds '{attribute}' of {users}, which is no label"
    else:
        label = min(other.found.label for other in objectors)
        users = names(other for other in objectors if other.found.label == label)
        more = ", and other labels" * any(other.found.label != label for other in objectors)
        message = f"gives {label} to {users}{more}"
    return Diagnostic(f"this also {message}", site.span)


def siteless(use: Use, sites: Sites) -> Diagnostic:
    origin = origin_of(use.found.string)
    if sites.of(use):
        is_entry = use.found.role in (Role.ENTRY, Role.POSSIBLE)
        what = "no entry of a list" if is_entry else use.found.role.value
        message = f"several labels cannot stand here, as this is {what}"
    elif origin is None or origin.span.path not in sites.editable:
        message = f"the label in '{use.slot.attribute}' is not written in this workspace"
        notes = (Note("it is written here", origin.span),) if origin else ()
        return Diagnostic(message, use.slot.span, notes)
    elif use.found.role is Role.EXPANSION:
        message = f"the label in $(location {use.found.spelling}) is put together from pieces"
    else:
        message = "the label comes out of this expression, and is not written out in the workspace"
    return Diagnostic(message, written_at(use))


def duplicate(clash: Clash) -> Diagnostic:
    slot = clash.changing.slot
    message = f"{slot.name} would have {clash.label} twice in '{slot.attribute}'"
    if clash.changing.found.role is Role.KEY:
        message += ", as a key with two different values"
    else:
        message += ", and neither can go: each is needed for a target or configuration"
    other = Note("the other one", written_at(clash.other))
    return Diagnostic(message, written_at(clash.changing), (other,))


def held_back(use: Use) -> Diagnostic:
    message = "this must change along with a place that is refused, for the sake of a $(location)"
    return Diagnostic(message, written_at(use))
