load(":defs.bzl", _rust_proc_macro = "rust_proc_macro")

rust_proc_macro = _rust_proc_macro
