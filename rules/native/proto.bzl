"""Protocol buffers."""

load(":common.bzl", "label_lists", "labels", "providing", "strings", "tools")

proto_library = rule(
    attrs = label_lists("data extension_declarations option_deps") |
            providing("deps exports", "ProtoInfo") |
            {"srcs": attr.label_list(allow_files = [".proto", ".protodevel"], flags = ["SAME_PACKAGE"])} |
            labels("allow_exports") |
            strings("import_prefix") |
            {"strip_import_prefix": attr.string(default = "/")},
    provides = ["ProtoInfo"],
)

cc_proto_library = rule(attrs = providing("deps", "ProtoInfo", allow_empty = False, flags = ["AT_MOST_ONE"]), provides = ["CcInfo"])

java_proto_library = rule(attrs = providing("deps", "ProtoInfo"), provides = ["JavaInfo"])

java_lite_proto_library = rule(attrs = providing("deps", "ProtoInfo"), provides = ["JavaInfo"])

proto_lang_toolchain = rule(
    attrs = labels("allowlist_different_package runtime toolchain_type") |
            label_lists("blacklisted_protos denylisted_protos") |
            tools("plugin protoc_minimal_do_not_use") |
            strings("plugin_format_flag") | {
        "command_line": attr.string(mandatory = True),
        "mnemonic": attr.string(default = "GenProto"),
        "output_files": attr.string(default = "legacy"),
        "progress_message": attr.string(default = "Generating proto_library %{label}"),
    },
)
