go_proto_library = rule(
    attrs = {name: attr.label_list(allow_files = False, providers = ["GoInfo"]) for name in ["deps", "embed"]} | {
        "compiler": attr.label(),
        "compilers": attr.label_list(default = ["//proto:go_proto"]),
        "gc_goopts": attr.string_list(),
        "importmap": attr.string(),
        "importpath": attr.string(),
        "proto": attr.label(allow_files = False, providers = ["ProtoInfo"]),
        "protos": attr.label_list(allow_files = False, providers = ["ProtoInfo"]),
    },
)

def go_grpc_library(name, **kwargs):
    kwargs.setdefault("compilers", [Label("//proto:go_proto"), Label("//proto:go_grpc_v2")])
    go_proto_library(name = name, **kwargs)
