java_proto_library = native.java_proto_library
