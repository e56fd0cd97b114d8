load(":defs.bzl", _rust_library = "rust_library")

rust_library = _rust_library
