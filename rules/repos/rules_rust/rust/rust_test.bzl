load(":defs.bzl", _rust_test = "rust_test")

rust_test = _rust_test
