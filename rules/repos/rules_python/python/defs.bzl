load("@bazel_tools//tools/python:toolchain.bzl", _py_runtime_pair = "py_runtime_pair")

_LIBRARY = {name: attr.label_list() for name in ["data", "pyi_deps", "pyi_srcs", "srcs"]} | {
    "deps": attr.label_list(providers = [["PyInfo"], ["CcInfo"]]),
    "imports": attr.string_list(),
    "precompile": attr.string(default = "inherit"),
    "srcs_version": attr.string(default = "PY2AND3"),
}

_PROGRAM = _LIBRARY | {
    "env": attr.string_dict(locations = ["srcs", "deps", "data"]),
    "interpreter_args": attr.string_list(),
    "legacy_create_init": attr.tristate(default = -1),
    "main": attr.label(),
    "main_module": attr.string(),
    "python_version": attr.string(),
    "stamp": attr.tristate(default = -1),
}

py_library = rule(attrs = _LIBRARY, provides = ["PyInfo"])
py_binary = rule(attrs = _PROGRAM, executable = True, provides = ["PyInfo"])
py_test = rule(attrs = _PROGRAM | {"env_inherit": attr.string_list()}, provides = ["PyInfo"], test = True)
py_import = rule(attrs = {"deps": attr.label_list(), "srcs": attr.label_list()})
py_runtime = rule(
    attrs = {name + "_template": attr.label(allow_single_file = True) for name in ["bootstrap", "site_init", "stage2_bootstrap", "zip_main"]} |
            {name: attr.label_list() for name in ["files", "venv_bin_files"]} |
            {name: attr.string() for name in ["abi_flags", "interpreter_path", "pyc_tag", "stub_shebang"]} | {
        "coverage_tool": attr.label(),
        "implementation_name": attr.string(default = "cpython"),
        "interpreter": attr.label(),
        "interpreter_version_info": attr.string_dict(),
        "python_version": attr.string(default = "PY3"),
    },
)
py_runtime_pair = _py_runtime_pair
current_py_toolchain = rule()
PyInfo = provider()
PyRuntimeInfo = provider()
