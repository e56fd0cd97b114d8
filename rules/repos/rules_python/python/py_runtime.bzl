load(":defs.bzl", _py_runtime = "py_runtime")

py_runtime = _py_runtime
