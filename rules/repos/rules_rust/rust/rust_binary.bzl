load(":defs.bzl", _rust_binary = "rust_binary")

rust_binary = _rust_binary
