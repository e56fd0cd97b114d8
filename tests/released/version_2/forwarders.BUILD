alias(
    name = "log",
    actual = "//base:log",
    deprecation = "Use //base:log instead.",
    visibility = ["//visibility:public"],
)

# buildgraph: forwarders left by the move of //log:log
#   log -> //base:log
#     //app:old
