load(":defs.bzl", _rust_library_group = "rust_library_group")

rust_library_group = _rust_library_group
