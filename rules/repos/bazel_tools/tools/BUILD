alias(
    name = "host_platform",
    actual = "@platforms//host",
    visibility = ["//visibility:public"],
)
