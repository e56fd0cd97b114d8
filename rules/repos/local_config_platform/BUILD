alias(
    name = "host",
    actual = "@platforms//host",
    visibility = ["//visibility:public"],
)
