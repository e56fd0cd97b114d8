load("//cargo/private:rules.bzl", "cargo_build_script_runfiles", _cargo_build_script = "cargo_build_script")
load("//rust:defs.bzl", "rust_binary")

_OF_THE_PROGRAM = ["aliases", "compile_data", "crate_name", "crate_root", "edition", "proc_macro_deps", "rustc_env", "rustc_env_files", "srcs"]
_OF_BOTH = ["crate_features", "deps", "rustc_flags", "testonly"]

def cargo_build_script(name, **kwargs):
    """The script as a program, its runfiles, and the action that runs it."""
    tags = depset((kwargs.get("tags") or []) + ["manual"]).to_list()
    program = {key: value for key, value in kwargs.items() if key in _OF_THE_PROGRAM + _OF_BOTH}
    rust_binary(name = name + "_", data = kwargs.get("tools"), tags = tags, **program)
    cargo_build_script_runfiles(name = name + "-", data = kwargs.get("data"), tags = tags, testonly = kwargs.get("testonly"))
    rest = {key: value for key, value in kwargs.items() if key not in _OF_THE_PROGRAM}
    _cargo_build_script(name = name, data_runfiles = name + "-", script = name + "_", **rest)
