"""cc_library, cc_binary and cc_test."""

from __future__ import annotations

from buildgraph.build.actions import File, Library, Product
from buildgraph.build.context import RuleContext
from buildgraph.build.rules.cc_compile import (
    compile_sources,
    is_source,
    libraries,
    public_interface,
)
from buildgraph.build.rules.cc_link import archive, is_prebuilt, link_program, shared_library
from buildgraph.build.toolchain import APPLE
from buildgraph.loading.labels import name_of

_HEADERS = (
    ".h", ".hh", ".hpp", ".ipp", ".hxx", ".h++", ".H", ".inc", ".inl", ".tlh", ".tli", ".tcc",
)  # fmt: skip
_UNSUPPORTED = (
    "dynamic_deps", "linkstamp", "local_includes", "module_interfaces", "nocopts", "reexport_deps",
)  # fmt: skip


def cc_library(context: RuleContext) -> Product:
    library = _library(context)
    if objects := compile_sources(context, library.interface):
        library.archive = archive(context, objects)
        if not context.value("linkstatic") and not APPLE:
            library.shared = shared_library(context, objects)
    files = [library.archive] if library.archive else []
    runfiles = context.runfiles("srcs", "deps", "implementation_deps")
    return Product(context.label, files, runfiles, library=library)


def cc_binary(context: RuleContext) -> Product:
    own = _library(context)
    if "malloc" in context.rule.attrs:
        own.dependencies = [*own.dependencies, *libraries(context, "malloc")]
    name = name_of(context.label)
    if context.value("linkshared") and ".so" not in name and not name.endswith(".dylib"):
        folder, slash, stem = name.rpartition("/")
        name = f"{folder}{slash}lib{stem}{'.dylib' if APPLE else '.so'}"
    output = context.output(f"{context.package}:{name}")
    loaded = link_program(context, output, compile_sources(context, own.interface), own)
    return context.program(output, [*loaded, *context.runfiles("srcs", "deps")])


def _library(context: RuleContext) -> Library:
    for attribute in _UNSUPPORTED:
        if context.value(attribute):
            raise context.unsupported(attribute)
    for product in context.products("srcs"):
        if product.files and not any(map(_belongs_in_srcs, product.files)):
            raise context.error(f"'srcs' holds {product.label}, which gives no C or C++ file")
    scripts = [f for each in context.products("deps") if not each.library for f in each.files]
    return Library(
        public_interface(context),
        [*libraries(context, "deps"), *libraries(context, "implementation_deps")],
        context.words("linkopts", context.value("linkopts") or ()),
        [file.path for file in [*context.files("additional_linker_inputs"), *scripts]],
        [file for file in context.files("srcs") if is_prebuilt(file)],
        alwayslink=bool(context.value("alwayslink")),
    )


def _belongs_in_srcs(file: File) -> bool:
    return is_source(file) or is_prebuilt(file) or file.path.endswith((*_HEADERS, ".o"))
