proto_common = for_analysis("proto_common")
