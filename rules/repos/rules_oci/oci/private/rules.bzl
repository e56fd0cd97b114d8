def _files(*names):
    return {name: attr.label(allow_single_file = True) for name in names}

_IMAGE = {"image": attr.label(mandatory = True)}

oci_image = rule(attrs = _files("annotations", "cmd", "created", "entrypoint", "env", "exposed_ports", "labels", "volumes") | {
    "base": attr.label(),
    "tars": attr.label_list(),
    "workdir": attr.string(),
})
oci_image_index = rule(attrs = _files("annotations") | {"images": attr.label_list(mandatory = True), "platforms": attr.label_list()})
oci_push = rule(attrs = _IMAGE | _files("remote_tags", "repository_file") | {"repository": attr.string()}, executable = True)
oci_load = rule(attrs = _IMAGE | _files("repo_tags") | {"loader": attr.label()}, executable = True)

# The helpers, which the real macros take from other rule sets.
_write_file = rule(attrs = {"content": attr.string_list(), "out": attr.output()})
_copy_file = rule(attrs = {"out": attr.output(), "src": attr.label()})
directory_path = rule(attrs = {"directory": attr.label(), "path": attr.string()})
_jq_rule = rule(attrs = {"out": attr.output(), "srcs": attr.label_list()})

def _shared(kwargs, **more):
    passed_on = ["compatible_with", "exec_compatible_with", "restricted_to", "tags", "target_compatible_with", "testonly", "visibility"]
    return {key: kwargs[key] for key in passed_on if key in kwargs} | more

def as_files(name, kwargs, attributes):
    """The arguments, after each of these attributes that is a list or dict has gone into a file."""
    written = {}
    for attribute in attributes:
        value = kwargs.get(attribute)
        if type(value) in ["dict", "list"]:
            stem = attribute.removeprefix("remote_").removeprefix("repo_")
            written[attribute] = "%s_write_%s" % (name, stem)
            _write_file(
                name = written[attribute],
                out = "%s.%s.txt" % (name, stem),
                content = ["%s=%s" % pair for pair in value.items()] if type(value) == "dict" else value,
                **_shared(kwargs, tags = ["manual"])
            )
    return kwargs | written

def digest(name, kwargs):
    helper = _shared(kwargs, tags = ["manual"])
    directory_path(name = name + "_index_json", directory = name, path = "index.json", **helper)
    _copy_file(name = name + "_index_json_cp", src = name + "_index_json", out = name + "_index.json", **helper)
    _jq_rule(name = name + ".digest", srcs = [name + "_index.json"], out = name + ".json.sha256", **_shared(kwargs))
