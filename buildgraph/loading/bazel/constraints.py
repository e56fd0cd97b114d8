"""What an attribute allows, read from the arguments of its function in `attr`.

Whatever is opaque constrains nothing. rules/native/common.bzl lists the further arguments that
the descriptions of native rules, and stand-ins, may give.
"""

from __future__ import annotations

from collections.abc import Mapping

from buildgraph.loading.bazel.analysis import Inert
from buildgraph.loading.bazel.structs import Provider
from buildgraph.loading.model.attributes import Attribute, Constraint
from buildgraph.starlark.values import FALSE, TRUE, Bool, Object

DESCRIBED_PROVIDERS = frozenset({
    "BootClassPathInfo", "CcInfo", "CcSharedLibraryInfo", "ConstraintSettingInfo",
    "ConstraintValueInfo", "GoInfo", "JavaInfo", "JavaPluginInfo", "JavaRuntimeClasspathInfo",
    "PlatformInfo", "ProtoInfo", "PyInfo", "ToolchainInfo", "ToolchainTypeInfo",
})  # fmt: skip
"""A described rule's `provides` is complete for these, and for those of the main repository."""


def constrained(attribute: Attribute, given: Mapping[str, Object]) -> Attribute:
    """A description constrains only what it states; a real rule takes no file unless it says so."""
    single = given.get("allow_single_file")
    files = given.get("allow_files") if single is None else single
    if files is None and not attribute.modelled:
        files = FALSE
    flags = {
        Constraint.EXECUTABLE: given.get("executable") is TRUE,
        Constraint.NON_EMPTY: given.get("allow_empty") is FALSE,
        Constraint.SINGLE_FILE: single is TRUE or bool(_strings(single)),
    }
    stated = _strings(given.get("flags")) if attribute.modelled else None
    providers = given.get("providers")
    return attribute._replace(
        files=("",) * bool(files) if type(files) is Bool else _strings(files),
        rules=_strings(given.get("allow_rules")) or (),
        # An aspect may add what the attribute asks for.
        providers=_alternatives(None if given.get("aspects") else providers) if providers else (),
        flags=(*(flag.value for flag, holds in flags.items() if holds), *(stated or ())),
        locations=_strings(given.get("locations")) or (),
    )


def provider_names(providers: Object) -> tuple[str, ...]:
    """Of those that a rule can be known to lack."""
    names = []
    for provider in providers if isinstance(providers, list | tuple) else ():
        name = provider.name if isinstance(provider, Provider | Inert) else provider
        is_own = isinstance(provider, Provider) and provider.definition.startswith("//")
        if isinstance(name, str) and (is_own or name in DESCRIBED_PROVIDERS):
            names.append(str(name))
    return tuple(names)


def _alternatives(providers: Object) -> tuple[tuple[str, ...], ...]:
    is_nested = isinstance(providers, list | tuple) and any(
        isinstance(each, list | tuple) for each in providers
    )
    return tuple(map(provider_names, providers if is_nested else [providers]))


def _strings(value: Object) -> tuple[str, ...] | None:
    is_plain = isinstance(value, list | tuple) and all(isinstance(each, str) for each in value)
    return tuple(map(str.__str__, value)) if is_plain else None
