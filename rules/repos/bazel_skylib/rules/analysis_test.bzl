analysis_test = rule(attrs = {"targets": attr.label_list(mandatory = True)}, test = True)
