py_proto_library = rule(attrs = {"deps": attr.label_list()})
