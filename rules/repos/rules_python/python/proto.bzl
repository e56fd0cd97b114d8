load("@protobuf//bazel:py_proto_library.bzl", _py_proto_library = "py_proto_library")

py_proto_library = _py_proto_library
