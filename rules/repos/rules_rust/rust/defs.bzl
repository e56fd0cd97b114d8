_CRATE = {name: attr.label_list() for name in ["compile_data", "data", "deps", "link_deps", "proc_macro_deps", "rustc_env_files"]} | {
    "aliases": attr.label_keyed_string_dict(),
    "crate_features": attr.string_list(),
    "crate_name": attr.string(),
    "crate_root": attr.label(allow_single_file = [".rs"]),
    "edition": attr.string(),
    "lint_config": attr.label(),
    "rustc_env": attr.string_dict(),
    "rustc_flags": attr.string_list(),
    "srcs": attr.label_list(allow_files = [".rs"]),
}
_LINKED = _CRATE | {"malloc": attr.label(), "platform": attr.label()}
_PROGRAM = _LINKED | {"env": attr.string_dict()}
_OF_A_CRATE = {"crate": attr.label(allow_files = False, mandatory = True), "rustdoc_flags": attr.string_list()}

rust_library = rule(attrs = _CRATE)
rust_proc_macro = rule(attrs = _CRATE)
rust_static_library = rule(attrs = _LINKED)
rust_shared_library = rule(attrs = _LINKED)
rust_binary = rule(attrs = _PROGRAM | {"linker_script": attr.label(allow_single_file = True)}, executable = True)
rust_test = rule(attrs = _PROGRAM | {"crate": attr.label(), "env_inherit": attr.string_list()}, test = True)
rust_library_group = rule(attrs = {"deps": attr.label_list(allow_files = False)})
rust_doc = rule(
    attrs = {name: attr.label() for name in ["html_after_content", "html_before_content", "html_in_header"]} |
            _OF_A_CRATE | {"markdown_css": attr.label_list()},
    outputs = {"rust_doc_zip": "%{name}.zip"},
)
rust_doc_test = rule(attrs = _OF_A_CRATE | {"deps": attr.label_list(), "proc_macro_deps": attr.label_list()}, test = True)
rust_clippy = rule(attrs = {"deps": attr.label_list()})
rust_clippy_test = rule(attrs = {"targets": attr.label_list()}, test = True)
rustfmt_test = rule(attrs = {"targets": attr.label_list()}, test = True)
rust_common = for_analysis("rust_common")

def rust_test_suite(name, srcs, shared_srcs = [], tags = [], **kwargs):
    """A test for each source that is not shared."""
    tags, tests = ["restrict_" + name] + tags, []
    for src in srcs:
        if not src.endswith(".rs"):
            fail("'%s' is no Rust source" % src)
        if src not in shared_srcs:
            tests.append("%s_%s_test" % (name, src.removesuffix(".rs")))
            crate = tests[-1].replace("-", "_").replace("/", "_").replace(".", "_")
            rust_test(name = tests[-1], srcs = [src] + shared_srcs, crate_name = crate, crate_root = src, tags = tags, **kwargs)
    native.test_suite(name = name, tags = tags, tests = tests)
