"""Compiling the sources of a C++ rule, and what its users need in order to include its headers."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence

from buildgraph.build.actions import Compilation, File, Interface, Library
from buildgraph.build.context import RuleContext

_CXX = (".cc", ".cpp", ".cxx", ".c++", ".C")
_C = (".c",)
_ASSEMBLY = (".S", ".s", ".asm")


def is_source(file: File) -> bool:
    return file.path.endswith(_CXX + _C + _ASSEMBLY)


def libraries(context: RuleContext, attribute: str) -> list[Library]:
    for product in context.products(attribute):
        # Bazel also takes linker scripts here.
        scripts = all(file.path.endswith((".ld", ".lds", ".ldscript")) for file in product.files)
        if product.library is None and not (scripts and product.files):
            raise context.error(f"'{attribute}' holds {product.label}, which is no C++ library")
    return [product.library for product in context.products(attribute) if product.library]


def merge(interfaces: Iterable[Interface]) -> Interface:
    interfaces = list(interfaces)
    return Interface(
        {path: owner for each in reversed(interfaces) for path, owner in each.headers.items()},
        list(dict.fromkeys(define for each in interfaces for define in each.defines)),
        list(dict.fromkeys(path for each in interfaces for path in each.search_paths)),
    )


def public_interface(context: RuleContext) -> Interface:
    """Headers in `srcs` are part of it: the public ones may include them."""
    private = [file for file in context.files("srcs") if not is_source(file)]
    public = context.files("hdrs")
    headers = [file.path for file in [*public, *context.files("textual_hdrs"), *private]]
    search_paths = [("-iquote", root) for root in context.roots("")]
    if virtual := _virtual_headers(context, public):
        headers += virtual
        search_paths.append(("-I", context.private_path("_virtual_includes")))
    for entry in context.value("includes") or ():
        folder = posixpath.normpath(
            posixpath.join(context.folder, context.expand("includes", entry, shell=False))
        )
        if folder.startswith(("/", "../")) or folder == "..":
            raise context.error(f"'includes' holds '{entry}', which is outside the repository")
        search_paths += [("-isystem", root) for root in context.roots(folder)]
    own = Interface(
        dict.fromkeys(headers, context.label), _defines(context, "defines"), search_paths
    )
    return merge([own, *(library.interface for library in libraries(context, "deps"))])


def _virtual_headers(context: RuleContext, headers: Sequence[File]) -> list[str]:
    """Link each header under the name that `strip_include_prefix` and `include_prefix` give it."""
    strip, prefix = context.value("strip_include_prefix"), context.value("include_prefix")
    if not strip and not prefix:
        return []
    if ".." in f"{strip}/{prefix}".split("/") or prefix.startswith("/"):
        raise context.error(
            "an include prefix may not hold '..', and only one to strip is absolute"
        )
    stripped = posixpath.normpath(posixpath.join("/", context.folder, strip)).rstrip("/") + "/"
    links = []
    for header in headers:
        path = "/" + _path_in_repository(header)
        if not path.startswith(stripped):
            raise context.error(f"the header {path[1:]} is not under the prefix '{stripped[1:]}'")
        name = posixpath.join(
            context.private_path("_virtual_includes"), prefix, path[len(stripped) :]
        )
        links.append(posixpath.normpath(name))
        context.link(links[-1], header.path)
    return links


def _path_in_repository(file: File) -> str:
    external = file.short_path.startswith("../")
    return file.short_path.split("/", 2)[2] if external else file.short_path


def _defines(context: RuleContext, attribute: str) -> list[str]:
    defines = []
    for entry in context.value(attribute) or ():
        words = context.words(attribute, [entry])
        if len(words) != 1:
            raise context.error(f"'{attribute}' holds '{entry}', which must be exactly one word")
        defines += words
    return defines


def compile_sources(context: RuleContext, public: Interface) -> list[str]:
    """Add an action for each source, and give the object files, with those in `srcs`."""
    hidden = [library.interface for library in libraries(context, "implementation_deps")]
    extra = [file.path for file in context.files("additional_compiler_inputs")]
    local = Interface(dict.fromkeys(extra, context.label), _defines(context, "local_defines"))
    interface = merge([public, *hidden, local])
    files = context.files("srcs")
    objects = [_compile(context, file, interface, extra) for file in files if is_source(file)]
    return objects + [file.path for file in files if file.path.endswith(".o")]


def _compile(context: RuleContext, source: File, interface: Interface, extra: list[str]) -> str:
    is_cxx = source.path.endswith(_CXX)
    compiler = context.compiler(cxx=is_cxx)
    options = context.options
    output = f"{context.private_path('_objs')}/{source.short_path.removeprefix('../')}.o"
    command = [*compiler.command, *compiler.flags(options.mode)]
    command += [f"-D{define}" for define in interface.defines]
    command += [word for search_path in interface.search_paths for word in search_path]
    command += options.copts
    if is_cxx:
        command += [*options.cxxopts, *_copts(context, "copts"), *_copts(context, "cxxopts")]
    elif source.path.endswith(_C):
        command += [*options.conlyopts, *_copts(context, "copts"), *_copts(context, "conlyopts")]
    else:
        command += _copts(context, "copts")
    if source.path.endswith(".asm"):
        command += ["-x", "assembler"]
    path = f"./{source.path}" if source.path.startswith(("-", "@")) else source.path
    command += ["-MD", "-MF", f"{output}.d", "-c", path, "-o", output]
    context.add_action(
        f"Compiling {source.short_path}",
        command,
        [source.path, *extra],
        [output],
        Compilation(source.path, interface.headers),
    )
    return output


def _copts(context: RuleContext, attribute: str) -> list[str]:
    entries = context.value(attribute) or ()
    if context.has_feature("no_copts_tokenization"):
        return [context.expand(attribute, entry, shell=False) for entry in entries]
    return context.words(attribute, entries)
