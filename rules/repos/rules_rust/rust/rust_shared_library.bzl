load(":defs.bzl", _rust_shared_library = "rust_shared_library")

rust_shared_library = _rust_shared_library
