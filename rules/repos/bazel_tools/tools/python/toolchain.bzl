py_runtime_pair = rule(attrs = {"py2_runtime": attr.label(), "py3_runtime": attr.label()})
