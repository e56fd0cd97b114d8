"""The names that each kind of file starts with."""

from __future__ import annotations

from buildgraph.loading.bazel import (
    analysis,
    analysis_tests,
    depsets,
    encodings,
    existing,
    hubs,
    label,
    macros,
    native,
    rules,
    schema,
    selects,
    specifications,
    structs,
)
from buildgraph.loading.bazel.catalogue import Catalogue
from buildgraph.loading.flags.host import this_host
from buildgraph.starlark.builtin import Builtin
from buildgraph.starlark.values import Object

_NATIVE = native.FUNCTIONS | existing.FUNCTIONS
_EVERYWHERE: dict[str, Object] = {
    **depsets.FUNCTIONS,
    **selects.FUNCTIONS,
    **{name: structs.Namespace(name, each) for name, each in encodings.MODULES.items()},
}
_IN_BZL_FILES: dict[str, Object] = {
    **_EVERYWHERE,
    **analysis.FUNCTIONS,
    **label.FUNCTIONS,
    **macros.FUNCTIONS,
    **rules.FUNCTIONS,
    **schema.MODULES,
    **specifications.FUNCTIONS,
    **structs.FUNCTIONS,
    "testing": analysis_tests.Testing("testing"),
}


def in_the_catalogue(catalogue: Catalogue) -> dict[str, Object]:
    variants = tuple(catalogue.features.release.native_rules.split())
    return _IN_BZL_FILES | {"attr": schema.CATALOGUE_ATTR, "VARIANTS": variants}


def in_build_files(catalogue: Catalogue) -> dict[str, Object]:
    return {**_EVERYWHERE, **_NATIVE, **native.BUILD_ONLY, **catalogue.rules}


def in_bzl_files(catalogue: Catalogue) -> dict[str, Object]:
    return {
        **{name: analysis.Inert(name) for name in catalogue.analysis_names},
        **_IN_BZL_FILES,
        "native": structs.Namespace("native", {**_NATIVE, **catalogue.rules_of_release}),
    }


def in_stand_ins(catalogue: Catalogue) -> dict[str, Object]:
    host = this_host()._asdict()
    return in_bzl_files(catalogue) | {
        **hubs.FUNCTIONS,
        "UNKNOWN": hubs.UNKNOWN,
        "attr": schema.CATALOGUE_ATTR,
        "for_analysis": Builtin(lambda thread, name: analysis.Inert(str(name)), "for_analysis"),
        "native": structs.Namespace("native", {**_NATIVE, **catalogue.rules}),
        "host": structs.Struct(host),
    }
