load(":defs.bzl", _py_import = "py_import")

py_import = _py_import
