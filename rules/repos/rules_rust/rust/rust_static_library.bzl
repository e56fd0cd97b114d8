load(":defs.bzl", _rust_static_library = "rust_static_library")

rust_static_library = _rust_static_library
