_PLUGIN = {"data": attr.label_list(), "deps": attr.label_list()}

kt_javac_options = rule()
kt_kotlinc_options = rule()
kt_compiler_plugin = rule(attrs = _PLUGIN | {"id": attr.string()})
kt_ksp_plugin = rule(attrs = _PLUGIN | {"processor_class": attr.string(mandatory = True)})
kt_plugin_cfg = rule(attrs = _PLUGIN | {"plugin": attr.label(mandatory = True)})
