load("//js/private:programs.bzl", "ATTRS", _js_binary = "js_binary", _js_test = "js_test")

js_binary = _js_binary
js_test = _js_test
js_library = rule(attrs = {name: attr.label_list() for name in ["data", "declarations", "deps", "no_copy_to_bin", "srcs", "types"]})
js_info_files = rule(attrs = {"srcs": attr.label_list()})
js_image_layer = rule(attrs = {
    "binary": attr.label(executable = True, mandatory = True),
    "compressor": attr.label(executable = True),
    "platform": attr.label(),
    "root": attr.string(),
})

_js_run_devserver = rule(attrs = ATTRS | {"command": attr.string(), "tool": attr.label(executable = True)}, executable = True)

def js_run_devserver(name, tool = None, command = None, tags = [], **kwargs):
    _js_run_devserver(
        name = name,
        command = command,
        entry_point = Label("//js/private/devserver:js_devserver_entrypoint"),
        tags = tags + ["ibazel_live_reload", "ibazel_notify_changes", "supports_incremental_build_protocol"],
        tool = tool,
        **kwargs
    )

_copy_to_bin = rule(attrs = {"srcs": attr.label_list()})
_run_binary = rule(attrs = {name: attr.output() for name in ["exit_code_out", "stderr", "stdout"]} | {
    "args": attr.string_list(),
    "chdir": attr.string(),
    "env": attr.string_dict(),
    "out_dirs": attr.string_list(),
    "outs": attr.output_list(),
    "srcs": attr.label_list(),
    "tool": attr.label(cfg = "exec", executable = True, mandatory = True),
})

def js_run_binary(name, tool, srcs = [], **kwargs):
    """The action, with helpers that gather and copy its sources and its tool's runfiles."""
    shared = {"tags": kwargs.get("tags", []) + ["manual"], "testonly": kwargs.get("testonly")}
    helpers = []
    if kwargs.get("include_transitive_sources", True) or kwargs.get("include_npm_sources", True) or kwargs.get("include_types"):
        helpers.append(name + "_js_info_files")
        js_info_files(name = helpers[-1], srcs = srcs, **shared)
    if kwargs.get("copy_srcs_to_bin", True):
        helpers.append(name + "_copy_srcs_to_bin")
        _copy_to_bin(name = helpers[-1], srcs = srcs, **shared)
    if kwargs.get("use_execroot_entry_point") != False:
        helpers.append(name + "_runfiles")
        native.filegroup(name = helpers[-1], srcs = [tool], output_group = "execroot_data_files", **shared)
    _run_binary(name = name, srcs = srcs + helpers, tool = tool, **kwargs)
