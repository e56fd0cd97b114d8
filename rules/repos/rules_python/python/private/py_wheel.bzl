py_wheel = rule(
    attrs = {name: attr.label_keyed_string_dict() for name in ["data_files", "extra_distinfo_files", "extra_requires_files"]} |
            {name: attr.label(allow_single_file = True) for name in ["description_file", "requires_file"]} |
            {name: attr.string(mandatory = True) for name in ["distribution", "version"]} |
            {"deps": attr.label_list(), "strip_path_prefixes": attr.string_list()},
)
