proto_lang_toolchain = native.proto_lang_toolchain
proto_library = native.proto_library
ProtoInfo = provider()
proto_common = for_analysis("proto_common")
